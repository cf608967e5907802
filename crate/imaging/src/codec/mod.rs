//! One module for each encoding. Each checks the stated size before its library allocates.

pub(crate) mod bmp;
pub(crate) mod jpeg;
pub(crate) mod jpeg2000;
mod jpeg_ls;
pub(crate) mod png;
pub(crate) mod rle;
pub(crate) mod tiff;

use image::metadata::Orientation;

use crate::image::Planes;
use crate::plane::{PlaneSplitter, check_size};
use crate::tone::Tone;
use crate::{Image, ImageError, ImageFormat};

/// The size that a DICOM header states, which its compressed data must also have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Frame {
    pub width: usize,
    pub height: usize,
    pub channels: usize,
}

impl Frame {
    pub fn samples(self) -> usize {
        self.width * self.height * self.channels
    }

    pub fn check(self, format: ImageFormat) -> Result<Self, ImageError> {
        check_size(self.width, self.height)?;
        if self.width == 0 || self.height == 0 {
            return Err(format.damaged("its width or height is zero"));
        }
        Ok(self)
    }

    fn check_same(self, found: Self) -> Result<(), ImageError> {
        if found != self {
            return Err(
                ImageFormat::Dicom.damaged("its compressed image has another size than its header states")
            );
        }
        Ok(())
    }

    /// An image of interleaved 8-bit samples.
    fn image_of_bytes(self, format: ImageFormat, samples: Vec<u8>) -> Image {
        let planes = Planes::Bytes(PlaneSplitter::split(samples, self.width, self.channels));
        Image::new(format, planes, self.channels >= 3, Tone::plain(8))
    }

    /// An image of interleaved deeper samples, none above what the tone's bits can hold.
    fn image_of_words(self, format: ImageFormat, samples: Vec<u16>, tone: Tone) -> Image {
        let planes = Planes::Words(PlaneSplitter::split(samples, self.width, self.channels));
        Image::new(format, planes, self.channels >= 3, tone)
    }
}

/// Interleaved samples from a DICOM file's pixel data. Signed values are in two's complement.
pub(crate) struct Samples {
    pub words: Vec<u16>,
    /// How many bits of each word the encoding holds.
    pub bits: u32,
    /// Whether the decoder has itself turned three channels into RGB.
    pub made_rgb: bool,
}

/// Puts the channels of each pixel together, from one whole plane after another.
pub(crate) fn interleave<T: Copy>(planar: &[T], channels: usize) -> Vec<T> {
    let pixels = planar.len() / channels;
    (0..pixels).flat_map(|pixel| (0..channels).map(move |channel| planar[channel * pixels + pixel])).collect()
}

fn exif_orientation(exif: Option<&[u8]>) -> u8 {
    exif.and_then(Orientation::from_exif_chunk).map_or(1, Orientation::to_exif)
}

/// Turns CMYK into RGB and an unused fourth channel, as Pillow does.
fn cmyk_to_rgb(samples: &mut [u8]) {
    for [cyan, magenta, yellow, black] in samples.as_chunks_mut::<4>().0 {
        let light = u32::from(255 - *black);
        for ink in [cyan, magenta, yellow] {
            *ink = (light - (u32::from(*ink) * light + 127) / 255) as u8;
        }
    }
}
