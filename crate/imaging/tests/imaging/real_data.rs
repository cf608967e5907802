//! Real DICOM files against the hashes that pydicom gave. tests/cli/pixels.test.mjs covers lossy ones and recipes.

use std::path::{Path, PathBuf};

use cxr_imaging::{Image, ImageError, decode};
use sha2::{Digest, Sha256};

/// The transfer syntaxes whose decoders may differ in rounding.
const LOSSY: [&str; 3] = ["1.2.840.10008.1.2.4.50", "1.2.840.10008.1.2.4.51", "1.2.840.10008.1.2.4.91"];

fn data_folder(name: &str) -> Option<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folder = root.join(std::env::var_os("CXR_EVAL_DATA").unwrap_or("../shared/data".into())).join(name);
    if !folder.exists() {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "{} is missing", folder.display());
        eprintln!("SKIPPED: {} is missing. Set CXR_EVAL_DATA.", folder.display());
    }
    folder.exists().then_some(folder)
}

fn stored_hash(image: &Image) -> String {
    let bytes: Vec<u8> = image.stored().values.iter().flat_map(|value| value.to_le_bytes()).collect();
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn an_open_ended_tile_and_a_padded_scan_give_pydicoms_pixels() {
    let Some(folder) = data_folder("dicom-codecs") else { return };
    for (name, hash) in [("DX_11_levels.dcm", "4033c58019b67b58"), ("MR1_JLSL", "46c65722c079f08b")] {
        let image = decode(&std::fs::read(folder.join(name)).unwrap()).unwrap();
        assert_eq!(&stored_hash(&image)[..16], hash, "{name}");
    }
}

#[test]
fn stored_pixels_equal_pydicoms_and_the_rest_open_or_have_a_reason() {
    let Some(folder) = data_folder("dicom") else { return };
    let inventory = std::fs::read_to_string(folder.join("inventory.csv")).unwrap();
    let (mut opened, mut hashed) = (0, 0);
    for row in inventory.lines().skip(1) {
        // The quoted cells, which hold commas, all lie between those that are needed.
        let cells: Vec<_> = row.split(',').collect();
        let (name, syntax, hash) = (cells[0], cells[2], cells[cells.len() - 1]);
        let decoded = decode(&std::fs::read(folder.join(name)).unwrap());
        let reason = match name {
            "pydicom/DICOMDIR" => Some(ImageError::DicomDirectory),
            "pydicom/reportsi.dcm" => Some(ImageError::DicomReport),
            "pydicom-data/emri_small.dcm" => Some(ImageError::MultiFrame),
            _ => None,
        };
        assert_eq!(decoded.as_ref().err(), reason.as_ref(), "{name}");
        let Ok(image) = decoded else { continue };
        opened += 1;
        if !hash.is_empty() && !LOSSY.contains(&syntax) {
            assert_eq!(stored_hash(&image), hash, "{name}");
            hashed += 1;
        }
    }
    assert_eq!((opened, hashed), (36, 25));
}
