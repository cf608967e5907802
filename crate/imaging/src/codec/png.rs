//! PNG. Gamma and colour profiles are passed over, as in Pillow and OpenCV.

use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, DecodingError, Reader, Transformations};

use super::{Frame, exif_orientation};
use crate::ImageFormat::Png;
use crate::image::Planes;
use crate::plane::PlaneSplitter;
use crate::tone::Tone;
use crate::{Image, ImageError};

/// The most that deflate can shrink its input.
const DEFLATE_RATIO: u64 = 1032;

pub(crate) fn decode(bytes: &[u8]) -> Result<Image, ImageError> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let info = decoder.read_header_info().map_err(explain)?;
    let (width, height) = (info.width as usize, info.height as usize);
    Frame { width, height, channels: 1 }.check(Png)?;
    if (width * height) as u64 * info.bits_per_pixel() as u64 / 8 > bytes.len() as u64 * DEFLATE_RATIO {
        return Err(Png.damaged("it is too short for the size that it states"));
    }

    let mut reader = decoder.read_info().map_err(explain)?;
    if reader.info().animation_control.is_some_and(|animation| animation.num_frames > 1) {
        return Err(ImageError::MultiFrame);
    }
    let (colour, depth) = reader.output_color_type();
    let channels = colour.samples();
    let (planes, bits) = if depth == BitDepth::Sixteen {
        let mut splitter = PlaneSplitter::new(width, height, channels);
        let mut words = Vec::new();
        read_rows(&mut reader, |row| {
            words.clear();
            words.extend(row.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)));
            splitter.push_row(&words);
        })?;
        (Planes::Words(splitter.finish()), 16)
    } else {
        let mut splitter = PlaneSplitter::new(width, height, channels);
        read_rows(&mut reader, |row| splitter.push_row(row))?;
        (Planes::Bytes(splitter.finish()), 8)
    };
    // EXIF may follow the pixels. Damage there does not touch them.
    reader.finish().ok();
    let orientation = exif_orientation(reader.info().exif_metadata.as_deref());
    Ok(Image { orientation, ..Image::new(Png, planes, channels >= 3, Tone::plain(bits)) })
}

pub(crate) fn stated_frame(bytes: &[u8]) -> Option<Frame> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    let info = decoder.read_header_info().ok()?;
    let channels = if info.color_type == ColorType::Grayscale { 1 } else { 3 };
    Some(Frame { width: info.width as usize, height: info.height as usize, channels })
}

/// Hands over each row. Only an interlaced image is ever held whole with all its channels.
fn read_rows(reader: &mut Reader<Cursor<&[u8]>>, mut take: impl FnMut(&[u8])) -> Result<(), ImageError> {
    if reader.info().interlaced {
        let mut whole = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let layout = reader.next_frame(&mut whole).map_err(explain)?;
        whole.chunks_exact(layout.line_size).for_each(take);
        return Ok(());
    }
    while let Some(row) = reader.next_row().map_err(explain)? {
        take(row.data());
    }
    Ok(())
}

fn explain(error: DecodingError) -> ImageError {
    Png.damaged(match error {
        DecodingError::IoError(_) => "it ends early",
        _ => "a chunk is invalid or fails its checksum",
    })
}
