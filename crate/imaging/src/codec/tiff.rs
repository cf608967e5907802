//! TIFF: 8 or 16 bits, in strips or tiles, raw or with LZW, deflate or PackBits.

use std::io::Cursor;

use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::{Frame, cmyk_to_rgb, interleave};
use crate::ImageFormat::Tiff;
use crate::image::with_planes;
use crate::plane::check_size;
use crate::tone::Tone;
use crate::{Image, ImageError};

pub(crate) fn decode(bytes: &[u8]) -> Result<Image, ImageError> {
    if has_text_past_its_end(bytes) {
        return Err(Tiff.damaged("a tag states more text than the file holds"));
    }
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(explain)?;
    let (width, height) = decoder.dimensions().map_err(explain)?;
    let colour = decoder.colortype().map_err(explain)?;
    let channels = match colour {
        ColorType::Gray(8 | 16) => 1,
        ColorType::Multiband { bit_depth: 8 | 16, num_samples: 2 } => 2,
        ColorType::RGB(8 | 16) => 3,
        ColorType::RGBA(8 | 16) | ColorType::CMYK(8) => 4,
        _ => return Err(Tiff.unsupported("pixels other than grey or RGB of 8 or 16 bits")),
    };
    let frame = Frame { width: width as usize, height: height as usize, channels }.check(Tiff)?;
    let (chunk_width, chunk_height) = decoder.chunk_dimensions();
    let is_tiled = decoder.tile_count().is_ok();
    check_size(chunk_width as usize, if is_tiled { chunk_height as usize } else { 1 })?;
    let orientation =
        decoder.find_tag_unsigned(Tag::Orientation).ok().flatten().filter(|n| (2..=8).contains(n));

    let mut samples = DecodingResult::U8(Vec::new());
    let planar = decoder.read_image_to_buffer(&mut samples).map_err(explain)?.planes > 1;
    // A second page of another size is a thumbnail.
    if decoder.more_images()
        && decoder.next_image().is_ok()
        && decoder.dimensions().ok() == Some((width, height))
    {
        return Err(ImageError::MultiFrame);
    }
    let mut image = match samples {
        DecodingResult::U8(samples) => {
            let mut samples = interleaved(samples, frame, planar)?;
            if colour == ColorType::CMYK(8) {
                cmyk_to_rgb(&mut samples);
            }
            frame.image_of_bytes(Tiff, samples)
        }
        DecodingResult::U16(samples) => {
            frame.image_of_words(Tiff, interleaved(samples, frame, planar)?, Tone::plain(16))
        }
        DecodingResult::I16(samples) => {
            let codes = samples.into_iter().map(|value| value as u16 ^ 0x8000).collect();
            frame.image_of_words(
                Tiff,
                interleaved(codes, frame, planar)?,
                Tone { signed: true, ..Tone::plain(16) },
            )
        }
        _ => return Err(Tiff.unsupported("floating-point or signed 8-bit samples")),
    };
    if let Some(orientation) = orientation {
        with_planes!(&mut image.planes, planes => {
            planes.iter_mut().for_each(|plane| *plane = plane.whole().oriented(orientation));
        });
    }
    Ok(image)
}

pub(crate) fn stated_frame(bytes: &[u8]) -> Option<Frame> {
    let mut decoder = (!has_text_past_its_end(bytes)).then(|| Decoder::new(Cursor::new(bytes)))?.ok()?;
    let (width, height) = decoder.dimensions().ok()?;
    let channels = if matches!(decoder.colortype().ok()?, ColorType::Gray(_)) { 1 } else { 3 };
    Some(Frame { width: width as usize, height: height as usize, channels })
}

/// Looks at the tags of the first two pages, which are all that are read. On a text that is stated to be very
/// long the library prints to the terminal, already as it opens the file.
fn has_text_past_its_end(bytes: &[u8]) -> bool {
    const ASCII: usize = 2;
    let number = |at: usize, size: usize| {
        let (field, append) =
            (bytes.get(at..)?.get(..size)?.iter(), |all: u64, &byte| all << 8 | u64::from(byte));
        let number = if bytes[0] == b'M' { field.fold(0, append) } else { field.rev().fold(0, append) };
        Some(usize::try_from(number).unwrap_or(usize::MAX))
    };
    // BigTIFF has wider offsets and counts.
    let (offset, count) = if number(2, 2) == Some(43) { (8, 8) } else { (4, 2) };
    let (entry, mut link) = (4 + 2 * offset, offset);
    for _page in 0..2 {
        let Some(start) = number(link, offset).filter(|&start| start > 0) else { break };
        let Some(tags) = number(start, count) else { break };
        link = start + count;
        for _ in 0..tags.min(bytes.len() / entry) {
            let length = number(link + 4, offset).filter(|_| number(link + 2, 2) == Some(ASCII));
            if length.is_some_and(|length| length > bytes.len().min(Limits::default().decoding_buffer_size)) {
                return true;
            }
            link += entry;
        }
    }
    false
}

fn interleaved<T: Copy>(samples: Vec<T>, frame: Frame, planar: bool) -> Result<Vec<T>, ImageError> {
    if samples.len() != frame.samples() {
        return Err(Tiff.unsupported("extra or oversized channels"));
    }
    Ok(if planar { interleave(&samples, frame.channels) } else { samples })
}

fn explain(error: TiffError) -> ImageError {
    match error {
        TiffError::UnsupportedError(_) => Tiff.unsupported("a palette, or a rare compression or colour form"),
        TiffError::LimitsExceeded => ImageError::PastLimit {
            limit: Limits::default().decoding_buffer_size >> 20,
            unit: "MB when unpacked, or half that in one strip",
        },
        TiffError::IoError(_) => Tiff.damaged("its pixels end early or are invalid"),
        _ => Tiff.damaged("its tags or pixels are invalid"),
    }
}
