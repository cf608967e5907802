//! Windows bitmaps.

use std::io::Cursor;

use image::ImageDecoder;
use image::codecs::bmp::BmpDecoder;

use super::Frame;
use crate::ImageFormat::Bmp;
use crate::{Image, ImageError};

pub(crate) fn decode(bytes: &[u8]) -> Result<Image, ImageError> {
    let decoder = BmpDecoder::new(Cursor::new(bytes)).map_err(explain)?;
    let (width, height) = decoder.dimensions();
    let channels = decoder.color_type().channel_count().into();
    let frame = Frame { width: width as usize, height: height as usize, channels }.check(Bmp)?;
    let mut samples = vec![0; frame.samples()];
    decoder.read_image(&mut samples).map_err(explain)?;
    Ok(frame.image_of_bytes(Bmp, samples))
}

pub(crate) fn stated_frame(bytes: &[u8]) -> Option<Frame> {
    let (width, height) = BmpDecoder::new(Cursor::new(bytes)).ok()?.dimensions();
    Some(Frame { width: width as usize, height: height as usize, channels: 3 })
}

fn explain(error: image::ImageError) -> ImageError {
    match error {
        image::ImageError::Unsupported(_) => Bmp.unsupported("a rare header, size or compression"),
        image::ImageError::IoError(_) => Bmp.damaged("it ends early"),
        _ => Bmp.damaged("its header or pixels are invalid"),
    }
}
