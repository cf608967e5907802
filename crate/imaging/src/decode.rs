//! Telling a file's format from its content, and decoding it.

use crate::limits::{MAX_FILE_BYTES, MAX_PIXELS};
use crate::{Header, Image, ImageError, ImageFormat, codec, dicom};

/// How many of a file's first bytes [`recognise`] needs.
pub const RECOGNISE_BYTES: usize = 512;

/// The format that a file starts as, from its first [`RECOGNISE_BYTES`] or more. The name plays no part.
pub fn recognise(first_bytes: &[u8]) -> Option<ImageFormat> {
    // DICOM comes first, since its preamble may hold a TIFF header.
    if dicom::first_element(first_bytes).is_some() {
        return Some(ImageFormat::Dicom);
    }
    match first_bytes {
        [0x89, b'P', b'N', b'G', ..] => Some(ImageFormat::Png),
        [0xFF, 0xD8, 0xFF, ..] => Some(ImageFormat::Jpeg),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Some(ImageFormat::Tiff),
        // Text can start with "BM" too, so the length of the second header must also fit.
        [b'B', b'M', ..] if matches!(first_bytes.get(14..18), Some([12..=124, 0, 0, 0])) => {
            Some(ImageFormat::Bmp)
        }
        _ => None,
    }
}

/// Decodes a whole file, of any modality. [`admit_image`](crate::Recipe::admit_image) says whether to score it.
pub fn decode(bytes: &[u8]) -> Result<Image, ImageError> {
    match checked_format(bytes)? {
        ImageFormat::Dicom => dicom::decode(bytes),
        ImageFormat::Png => codec::png::decode(bytes),
        ImageFormat::Jpeg => codec::jpeg::decode(bytes),
        ImageFormat::Tiff => codec::tiff::decode(bytes),
        ImageFormat::Bmp => codec::bmp::decode(bytes),
    }
}

/// Reads a DICOM header without decoding pixels. Other formats have an empty one.
pub fn read_header(bytes: &[u8]) -> Result<Header, ImageError> {
    match checked_format(bytes)? {
        ImageFormat::Dicom => dicom::read_header(bytes),
        _ => Ok(Header::default()),
    }
}

/// A generous estimate of the bytes needed to decode and prepare a file, from its header alone.
pub fn memory_needed(bytes: &[u8]) -> u64 {
    const BYTES_PER_SAMPLE: u64 = 20;
    let frame = checked_format(bytes).ok().and_then(|format| match format {
        ImageFormat::Dicom => dicom::stated_frame(bytes),
        ImageFormat::Png => codec::png::stated_frame(bytes),
        ImageFormat::Jpeg => codec::jpeg::stated_frame(bytes),
        ImageFormat::Tiff => codec::tiff::stated_frame(bytes),
        ImageFormat::Bmp => codec::bmp::stated_frame(bytes),
    });
    let samples =
        frame.map_or(0, |frame| frame.width.saturating_mul(frame.height).min(MAX_PIXELS) * frame.channels);
    samples as u64 * BYTES_PER_SAMPLE + 2 * bytes.len() as u64
}

fn checked_format(bytes: &[u8]) -> Result<ImageFormat, ImageError> {
    match bytes.len() {
        0 => Err(ImageError::Empty),
        1..=MAX_FILE_BYTES => recognise(bytes).ok_or(ImageError::NotAnImage),
        _ => Err(ImageError::PastLimit { limit: MAX_FILE_BYTES >> 20, unit: "MB" }),
    }
}
