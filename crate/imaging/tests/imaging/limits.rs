//! Small files that ask for too much are refused before anything large is allocated.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;

use cxr_imaging::{ImageError, Recipe, Resize, Square, Target, decode, prepare};

use crate::files::file;

struct Counting;

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: every call goes straight to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get().wrapping_add(layout.size()));
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[track_caller]
fn assert_refused(bytes: &[u8], reason: &str) {
    ALLOCATED.set(0);
    let error = decode(bytes).expect_err("a refusal").to_string();
    assert!(error.contains(reason), "{error}");
    assert!(ALLOCATED.get() < 1 << 20, "{} bytes were allocated", ALLOCATED.get());
}

/// Writes `new` at an offset from the first place that holds `mark`.
fn patched(bytes: &[u8], mark: &[u8], offset: usize, new: &[u8]) -> Vec<u8> {
    let at = bytes.windows(mark.len()).position(|window| window == mark).expect("the mark") + offset;
    [&bytes[..at], new, &bytes[at + new.len()..]].concat()
}

fn png_of_side(side: u32) -> Vec<u8> {
    let bytes = patched(file("interlaced.png"), b"IHDR", 4, &side.to_be_bytes().repeat(2));
    let mut checksum = flate2::Crc::new();
    checksum.update(&bytes[12..29]);
    patched(&bytes, b"IHDR", 17, &checksum.sum().to_be_bytes())
}

fn dicom_of_side(name: &str, side: u16) -> Vec<u8> {
    let rows = patched(file(name), b"\x28\x00\x10\x00US", 8, &side.to_le_bytes());
    patched(&rows, b"\x28\x00\x11\x00US", 8, &side.to_le_bytes())
}

/// A file's preamble and meta information.
fn dicom_start(name: &str) -> Vec<u8> {
    file(name)[..144 + usize::from(file(name)[140])].to_vec()
}

#[test]
fn a_huge_stated_size() {
    let side = 60_000_u32.to_le_bytes();
    let tiff =
        patched(file("grey.tif"), b"\x00\x01\x04\x00\x01\x00\x00\x00", 8, &4_000_000_u32.to_le_bytes());
    for bytes in [
        png_of_side(60_000),
        png_of_side(i32::MAX as u32),
        patched(file("progressive.jpg"), b"\xFF\xC2", 5, &[0xEA; 4]),
        patched(file("rgb.bmp"), b"BM", 18, &side.repeat(2)),
        patched(file("jpeg-lossless.dcm"), b"\xFF\xC3", 5, &[0xEA; 4]),
        dicom_of_side("rle.dcm", 60_000),
        tiff,
    ] {
        assert_refused(&bytes, "the limit is 64 million pixels");
    }
}

#[test]
fn a_stated_size_that_the_data_cannot_have() {
    assert_refused(&png_of_side(7000), "too short");
    assert_refused(&dicom_of_side("explicit.dcm", 7000), "does not fit its rows and columns");
    for name in ["jpeg.dcm", "jpeg-ls.dcm", "j2k.dcm", "htj2k.dcm"] {
        assert_refused(&dicom_of_side(name, 7000), "another size");
    }
    assert_refused(
        &patched(file("explicit.dcm"), b"\x08\x00\x60\x00CS", 4, b"UT\0\0\xF0\xFF\xFF\xFF"),
        "ends in",
    );
}

#[test]
fn jpeg_2000_with_millions_of_packets() {
    let tiny_tiles = patched(file("j2k.dcm"), b"\xFF\x4F\xFF\x51", 24, &1_u32.to_be_bytes().repeat(2));
    assert_refused(&patched(&tiny_tiles, b"\xFF\x52\x00\x0C", 6, &[0xFF; 2]), "blocks and packets");
}

#[test]
fn jpeg_with_endless_scans() {
    let whole = file("grey-progressive.jpg");
    let last_scan = whole.windows(2).rposition(|marker| marker == b"\xFF\xDA").unwrap();
    let (body, end) = whole.split_at(whole.len() - 2);
    let bytes = [body, &body[last_scan..].repeat(1000), end].concat();
    assert_eq!(decode(&bytes).err(), Some(ImageError::PastLimit { limit: 100, unit: "JPEG scans" }));
}

#[test]
fn deeply_nested_or_endless_dicom() {
    let sequence_and_item = b"\x08\x00\x40\x11SQ\0\0\xFF\xFF\xFF\xFF\xFE\xFF\x00\xE0\xFF\xFF\xFF\xFF";
    assert_refused(
        &[dicom_start("explicit.dcm"), sequence_and_item.repeat(100_000)].concat(),
        "levels of DICOM nesting",
    );
    assert_refused(&[dicom_start("explicit.dcm"), vec![0; 9_000_000]].concat(), "DICOM elements");
}

#[test]
fn a_deflate_bomb() {
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
    let mut megabyte_of_zeros = || {
        encoder.write_all(&vec![0; 1 << 20]).and_then(|()| encoder.flush()).unwrap();
        std::mem::take(encoder.get_mut())
    };
    let bomb = [dicom_start("deflated.dcm"), megabyte_of_zeros(), megabyte_of_zeros().repeat(1000)].concat();
    assert_refused(&bomb, "256 MB when unpacked");
}

#[test]
fn an_image_too_thin_to_pad_or_resize() {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, 60_000, 1).write_header().unwrap();
    writer.write_image_data(&[9; 60_000]).and_then(|()| writer.finish()).unwrap();
    let image = decode(&bytes).unwrap();
    for recipe in [
        Recipe { square: Square::Pad, ..Recipe::default() },
        Recipe { resize: Resize::ShorterSide { pixels: 256 }, ..Recipe::default() },
    ] {
        assert_eq!(prepare(&image, &recipe, &Target::default()), Err(ImageError::TooThin));
    }
}
