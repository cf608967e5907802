//! From a data set's pixel data, in any transfer syntax, to an image.

use std::borrow::Cow;

use dicom_core::VR;
use dicom_dictionary_std::{tags, uids};

use super::data_set::{DataSet, Encoding};
use super::depth::{Compression, Depth};
use super::presentation;
use crate::ImageFormat::Dicom;
use crate::codec::{Frame, Samples, interleave, jpeg, jpeg2000, rle};
use crate::image::Planes;
use crate::plane::PlaneSplitter;
use crate::tone::Tone;
use crate::{Image, ImageError};

/// The JPEG family's transfer syntaxes are this and a number (PS3.6 annex A).
const JPEG_FAMILY: &str = "1.2.840.10008.1.2.4.";

/// The Image Pixel module (PS3.3 C.7.6.3).
struct Description<'a> {
    frame: Frame,
    photometric: &'a str,
    depth: Depth,
}

pub(super) fn decode(data_set: &DataSet, transfer_syntax: &str) -> Result<Image, ImageError> {
    let description = Description::read(data_set)?;
    let Description { mut frame, photometric, depth } = description;
    let (mut samples, compression) = description.samples(data_set, transfer_syntax)?;
    let (mut stored, doubt) = depth.make_codes(&mut samples, compression);
    let mut warnings = Vec::from_iter(doubt);

    let mut tone = Tone { signed: depth.signed, ..Tone::plain(stored) };
    if photometric == "PALETTE COLOR" {
        stored = presentation::apply_palette(data_set, &tone, &mut samples.words, &mut warnings)?;
        (tone, frame.channels) = (Tone::plain(stored), 3);
    } else if frame.channels == 1 {
        tone = presentation::read(data_set, tone, &mut warnings)?;
    } else if photometric.starts_with("YBR_FULL") && !samples.made_rgb {
        ybr_to_rgb(&mut samples.words, stored);
    }
    let planes = if stored <= 8 {
        let bytes = samples.words.iter().map(|&code| code as u8).collect();
        Planes::Bytes(PlaneSplitter::split(bytes, frame.width, frame.channels))
    } else {
        Planes::Words(PlaneSplitter::split(samples.words, frame.width, frame.channels))
    };
    let mut image = Image::new(Dicom, planes, frame.channels == 3, tone);
    image.warnings.extend(warnings);
    Ok(image)
}

impl<'a> Description<'a> {
    fn read(data_set: &DataSet<'a>) -> Result<Self, ImageError> {
        if data_set.code(tags::NUMBER_OF_FRAMES).parse().is_ok_and(|frames: f64| frames > 1.0) {
            return Err(ImageError::MultiFrame);
        }
        let required =
            |tag, name| data_set.word(tag).ok_or_else(|| Dicom.damaged(format!("it has no {name}")));
        let frame = Frame {
            width: required(tags::COLUMNS, "Columns")?.into(),
            height: required(tags::ROWS, "Rows")?.into(),
            channels: data_set.word(tags::SAMPLES_PER_PIXEL).unwrap_or(1).into(),
        }
        .check(Dicom)?;
        let photometric = data_set.code(tags::PHOTOMETRIC_INTERPRETATION);
        match (photometric, frame.channels) {
            ("MONOCHROME1" | "MONOCHROME2" | "PALETTE COLOR", 1)
            | ("RGB" | "YBR_FULL" | "YBR_FULL_422" | "YBR_ICT" | "YBR_RCT", 3) => {}
            ("YBR_PARTIAL_420" | "YBR_PARTIAL_422" | "HSV" | "ARGB" | "CMYK" | "XYB", _) => {
                return Err(Dicom.unsupported(photometric));
            }
            _ => {
                return Err(
                    Dicom.damaged("its Photometric Interpretation is missing or does not fit its pixels")
                );
            }
        }
        let allocated = u32::from(required(tags::BITS_ALLOCATED, "Bits Allocated")?);
        if !matches!(allocated, 8 | 16) {
            return Err(Dicom.unsupported(format!("{allocated}-bit pixels")));
        }
        let stored = data_set.word(tags::BITS_STORED).map_or(allocated, u32::from);
        if !(1..=allocated).contains(&stored) {
            return Err(Dicom.damaged("its Bits Stored does not fit its Bits Allocated"));
        }
        let top = data_set.word(tags::HIGH_BIT).map_or(stored, |bit| u32::from(bit) + 1);
        let shift = if (stored..=allocated).contains(&top) { top - stored } else { 0 };
        let signed = data_set.word(tags::PIXEL_REPRESENTATION) == Some(1);
        Ok(Self { frame, photometric, depth: Depth { allocated, stored, shift, signed } })
    }

    /// The decoded samples, and what their compression did to them.
    fn samples(
        &self,
        data_set: &DataSet,
        transfer_syntax: &str,
    ) -> Result<(Samples, Compression), ImageError> {
        let data = match data_set.fragments[..] {
            [] if transfer_syntax.starts_with(JPEG_FAMILY) => {
                return Err(Dicom.damaged("its pixels are not compressed as its transfer syntax states"));
            }
            [] => return Ok((self.native(data_set)?, Compression::default())),
            [only] | [_, only] => Cow::Borrowed(only),
            [_, ref several @ ..] => Cow::Owned(several.concat()),
        };
        let number: Option<u32> =
            transfer_syntax.strip_prefix(JPEG_FAMILY).and_then(|number| number.parse().ok());
        let samples = match number {
            Some(50..=70) => jpeg::decode_frame(&data, self.frame, self.photometric == "RGB"),
            Some(80 | 81) => jpeg::decode_ls_frame(&data, self.frame),
            Some(90 | 91 | 201..=203) => jpeg2000::decode(&data, self.frame),
            Some(100..=108) => Err(ImageError::MultiFrame),
            Some(110..=112) => Err(Dicom.unsupported("JPEG XL")),
            None if transfer_syntax == uids::RLE_LOSSLESS => {
                rle::decode(&data, self.frame, self.depth.allocated)
            }
            _ => Err(Dicom.unsupported("a private or rare compression")),
        }?;
        let lossy = matches!(number, Some(50..=56 | 81 | 91 | 203));
        Ok((samples, Compression { lossy, has_own_depth: matches!(number, Some(80..)) }))
    }

    fn native(&self, data_set: &DataSet) -> Result<Samples, ImageError> {
        let Frame { width, height, channels } = self.frame;
        let bytes = data_set.bytes(tags::PIXEL_DATA);
        let present = bytes.len() / (self.depth.allocated as usize / 8);
        // Some files keep this name after their colour was brought back to full size.
        let halved =
            self.photometric == "YBR_FULL_422" && width.is_multiple_of(2) && present < self.frame.samples();
        let needed = width * height * if halved { 2 } else { channels };
        if present < needed || present > 2 * needed {
            return Err(Dicom.damaged("the length of its pixel data does not fit its rows and columns"));
        }
        if present == 2 * needed && needed > 1 {
            return Err(ImageError::MultiFrame);
        }
        let in_words =
            data_set.encoding == Encoding::BigEndian && data_set.vr(tags::PIXEL_DATA) == Some(VR::OW);
        let mut words: Vec<u16> = match self.depth.allocated {
            16 => data_set.words(tags::PIXEL_DATA).take(needed).collect(),
            _ if in_words => {
                data_set.words(tags::PIXEL_DATA).flat_map(|word| [word & 0xFF, word >> 8]).collect()
            }
            _ => bytes.iter().map(|&byte| byte.into()).collect(),
        };
        words.resize(needed, 0);
        if halved {
            words =
                words.as_chunks().0.iter().flat_map(|&[y0, y1, cb, cr]| [y0, cb, cr, y1, cb, cr]).collect();
        } else if channels == 3 && data_set.word(tags::PLANAR_CONFIGURATION) == Some(1) {
            words = interleave(&words, channels);
        }
        Ok(Samples { words, bits: self.depth.allocated, made_rgb: false })
    }
}

/// The inverse of the equations in PS3.3 C.7.6.3.1.2.
fn ybr_to_rgb(samples: &mut [u16], bits: u32) {
    let (half, white) = ((1_u32 << (bits - 1)) as f32, ((1_u32 << bits) - 1) as f32);
    for pixel in samples.as_chunks_mut::<3>().0 {
        let (y, cb, cr) = (f32::from(pixel[0]), f32::from(pixel[1]) - half, f32::from(pixel[2]) - half);
        let rgb = [y + 1.402 * cr, y - 0.344_136 * cb - 0.714_136 * cr, y + 1.772 * cb];
        *pixel = rgb.map(|value| (value + 0.5).clamp(0.0, white) as u16);
    }
}
