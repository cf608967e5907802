//! Headers, warnings, hashes and the reasons that the ledger shows.

use cxr_imaging::ImageWarning::{
    ConflictingPolarity, DeeperThanStated, LowBitsOnly, MisstatedHighBit, MisstatedTableDepth,
    SixteenBitGrey, UnusableWindow, UnusedBitsSet,
};
use cxr_imaging::{Header, ImageError, Laterals, Modalities, Recipe, decode, read_header};

use crate::files::{file, image};

#[test]
fn a_header_gives_keys_and_subgroups_and_no_name_or_birth_date() {
    let text = |text: &str| Some(text.to_owned());
    let expected = Header {
        sop_uid: text("2.25.1"),
        series_uid: text("2.25.22"),
        study_uid: text("2.25.333"),
        accession: text("A-7"),
        patient: text("0042a"),
        view: text("PA"),
        sex: text("F"),
        age: Some(66),
        manufacturer: text("Synthetic"),
        institution: text("Hôpital synthétique"),
        month: text("2024-03"),
        modality: text("DX"),
    };
    let bytes = file("header.dcm");
    assert_eq!(read_header(&bytes[..bytes.len() - 100]).as_ref(), Ok(&expected));
    let image = image("header.dcm");
    assert_eq!(image.header(), &expected);
    let kept = format!("{image:?}");
    assert!(!kept.contains("MARKER") && !kept.contains("1957"));
    assert_eq!(read_header(file("grey8.png")), Ok(Header::default()));
}

#[test]
fn the_recipe_decides_on_modalities_and_laterals() {
    let (ct, lateral) = (image("ct.dcm"), image("lateral.dcm"));
    assert_eq!((lateral.header().view.as_deref(), lateral.header().age), (Some("LEFT LATERAL"), Some(1)));
    let usual = Recipe::default();
    assert_eq!(usual.admit(ct.header()), Err(ImageError::OtherModality { modality: "CT".into() }));
    assert_eq!(usual.admit(lateral.header()), Ok(()));
    let other = Recipe { modalities: Modalities::Any, laterals: Laterals::LeaveOut, ..usual };
    assert_eq!(other.admit(ct.header()), Ok(()));
    assert_eq!(other.admit(lateral.header()), Err(ImageError::Lateral));

    for (view, expected) in [
        ("LL", true),
        ("RL", true),
        ("LAT", true),
        ("AP", false),
        ("LLD", false),
        ("LEFT LATERAL DECUBITUS", false),
    ] {
        assert_eq!(Header { view: Some(view.into()), ..Header::default() }.is_lateral(), expected, "{view}");
    }
}

#[test]
fn what_is_no_single_image_has_its_own_reason() {
    for (bytes, expected) in [
        (file("refused-dicomdir.dcm"), ImageError::DicomDirectory),
        (file("refused-report.dcm"), ImageError::DicomReport),
        (file("refused-frames.dcm"), ImageError::MultiFrame),
        (file("refused-pages.tif"), ImageError::MultiFrame),
        (file("refused-animated.png"), ImageError::MultiFrame),
        (b"", ImageError::Empty),
        (b"id,label\n", ImageError::NotAnImage),
    ] {
        assert_eq!(decode(bytes).err(), Some(expected));
    }
}

#[test]
fn doubts_are_warnings() {
    for (name, expected) in [
        ("grey8.png", &[][..]),
        ("grey16.png", &[SixteenBitGrey]),
        ("low-bits.png", &[SixteenBitGrey, LowBitsOnly]),
        ("monochrome1-inverse.dcm", &[]),
        ("monochrome2-inverse.dcm", &[ConflictingPolarity]),
        ("bad-window.dcm", &[UnusableWindow]),
        ("lut-depth.dcm", &[MisstatedTableDepth]),
        ("overlay-bits.dcm", &[UnusedBitsSet]),
        ("overlay-signed.dcm", &[UnusedBitsSet]),
        ("signed.dcm", &[]),
        ("signed-unextended.dcm", &[]),
        ("high-bit.dcm", &[]),
        ("low-under-high-bit.dcm", &[MisstatedHighBit]),
        ("low-under-high-bit-signed.dcm", &[MisstatedHighBit]),
        ("j2k-deeper.dcm", &[]),
        ("j2k-over.dcm", &[DeeperThanStated]),
        ("j2k-over-lossy.dcm", &[DeeperThanStated]),
        ("j2k-over-signed.dcm", &[DeeperThanStated]),
        ("jpeg-ls-over.dcm", &[DeeperThanStated]),
        ("palette.dcm", &[]),
    ] {
        assert_eq!(image(name).warnings(), expected, "{name}");
    }
}

#[test]
fn the_pixel_hash_follows_the_pixels_and_not_the_file() {
    let hash = |name: &str| image(name).pixel_hash();
    for same in ["grey-as-rgb.png", "grey.tif", "grey.bmp", "8-bit.dcm", "header.dcm"] {
        assert_eq!(hash(same), hash("grey8.png"), "{same}");
    }
    for same in ["big-endian.dcm", "rle.dcm", "j2k.dcm", "jpeg-ls.dcm", "low-bits.png"] {
        assert_eq!(hash(same), hash("explicit.dcm"), "{same}");
    }
    for other in ["coloured-late.png", "grey.jpg", "turned.tif"] {
        assert_ne!(hash(other), hash("grey8.png"), "{other}");
    }
}

#[test]
fn an_unprocessed_image_is_left_out_unless_asked_for() {
    let any = Recipe { modalities: Modalities::Any, ..Recipe::default() };
    for name in ["unprocessed.dcm", "unprocessed-class.dcm"] {
        assert_eq!(Recipe::default().admit_image(&image(name)), Err(ImageError::Unprocessed));
        assert_eq!(any.admit_image(&image(name)), Ok(()));
    }
    assert_eq!(Recipe::default().admit_image(&image("header.dcm")), Ok(()));
}

#[test]
fn text_is_read_in_every_character_set() {
    let mut cases: Vec<(String, Vec<u8>, String)> =
        serde_json::from_str(include_str!("../../../../tests/fixtures/imaging/texts.json")).unwrap();
    // The first is from PS3.5 annex K, and the second from the table of ISO 8859-15.
    cases.push(("\\ISO 2022 IR 58".into(), b"\x1b$)A\xd5\xc5".to_vec(), "张".into()));
    cases.push(("ISO_IR 203".into(), b"\xa4\xbd".to_vec(), "€œ".into()));
    cases.push((String::new(), b"a\0b\x1b".to_vec(), "a b".into()));
    for (character_set, bytes, text) in cases {
        let element =
            |number: u8, value: &[u8]| [&[8, 0, number, 0, value.len() as u8, 0, 0, 0], value].concat();
        let file = [element(0x05, character_set.as_bytes()), element(0x80, &bytes)].concat();
        assert_eq!(read_header(&file).unwrap().institution, Some(text), "{character_set}");
    }
}

#[test]
fn the_memory_for_every_file_is_known_from_its_header() {
    for (name, bytes) in crate::files::FILES.iter().filter(|(name, _)| !name.starts_with("refused")) {
        let values = image(name).stored().values.len() as u64;
        let needed = cxr_imaging::memory_needed(bytes) - 2 * bytes.len() as u64;
        assert!((8 * values..=80 * values).contains(&needed), "{name}: {needed} for {values}");
    }
}
