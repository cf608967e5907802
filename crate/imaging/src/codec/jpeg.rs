//! JPEG in its own file or inside DICOM: baseline, progressive, 12-bit, lossless and JPEG-LS.

use std::borrow::Cow;

use libjpeg_turbo_rs::precision::{decompress_12bit, decompress_lossless_arbitrary};
use libjpeg_turbo_rs::{ColorSpace, DecodeLimits, DecodeWarning, Decoder, JpegError, PixelFormat};

use super::{Frame, Samples, cmyk_to_rgb, exif_orientation, jpeg_ls};
use crate::ImageFormat::{self, Dicom, Jpeg};
use crate::limits::MAX_JPEG_SCANS;
use crate::tone::Tone;
use crate::{Image, ImageError};

const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
const CUT_SHORT: &str = "its JPEG data ends before the image does";

/// A JPEG stream whose size has been checked.
struct Stream<'a> {
    bytes: Cow<'a, [u8]>,
    /// The file that holds it, for errors.
    format: ImageFormat,
    frame: Frame,
    bits: u32,
    lossless: bool,
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Image, ImageError> {
    let stream = Stream::new(bytes, Jpeg)?;
    let decoder = stream.decoder()?;
    let image = if let Some(luma) = stream.neutral_luma() {
        Image { stored_as_colour: true, ..Frame { channels: 1, ..stream.frame }.image_of_bytes(Jpeg, luma) }
    } else if stream.is_ordinary() {
        stream.frame.image_of_bytes(Jpeg, stream.bytes(&decoder)?)
    } else {
        stream.frame.image_of_words(Jpeg, stream.words()?, Tone::plain(stream.bits))
    };
    Ok(Image { orientation: exif_orientation(decoder.exif_data()), ..image })
}

pub(crate) fn stated_frame(bytes: &[u8]) -> Option<Frame> {
    Some(Stream::new(bytes, Jpeg).ok()?.frame)
}

/// `stated_rgb` is whether the DICOM header says RGB, which holds unless the stream says JFIF.
pub(crate) fn decode_frame(bytes: &[u8], frame: Frame, stated_rgb: bool) -> Result<Samples, ImageError> {
    let stream = Stream::new(bytes, Dicom)?;
    frame.check_same(stream.frame)?;
    if !stream.is_ordinary() {
        return Ok(Samples { words: stream.words()?, bits: stream.bits, made_rgb: false });
    }
    let mut decoder = stream.decoder()?;
    if stated_rgb && decoder.jpeg_color_space() == ColorSpace::YCbCr && !decoder.saw_jfif_marker() {
        decoder.set_output_colorspace(ColorSpace::YCbCr);
    }
    let words = stream.bytes(&decoder)?.into_iter().map(u16::from).collect();
    Ok(Samples { words, bits: 8, made_rgb: true })
}

pub(crate) fn decode_ls_frame(bytes: &[u8], frame: Frame) -> Result<Samples, ImageError> {
    let stream = Stream::new(bytes, Dicom)?;
    frame.check_same(stream.frame)?;
    if frame.channels != 1 {
        return Err(jpeg_ls::unsupported());
    }
    let mut headers = Vec::new();
    let scan =
        segments(&stream.bytes).inspect(|&segment| headers.push(segment)).find(|segment| segment.0 == 0xDA);
    let (_, scan) = scan.ok_or_else(|| Dicom.damaged(CUT_SHORT))?;
    let coded = &stream.bytes[scan.as_ptr_range().end.addr() - stream.bytes.as_ptr().addr()..];
    let words = jpeg_ls::decode(&headers, coded, [frame.width, frame.height], stream.bits)?;
    Ok(Samples { words, bits: stream.bits, made_rgb: false })
}

/// The marker segments of a stream, as (marker, contents), up to its end or to the first that is cut short.
fn segments(mut rest: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        // Restart markers, start of image, fill bytes and the escapes of coded data have no segment.
        let is_marker = |pair: &[u8]| pair[0] == 0xFF && matches!(pair[1], 0xC0..=0xCF | 0xD9..=0xFE);
        rest = &rest[rest.windows(2).position(is_marker)? + 1..];
        match *rest {
            [0xD9, ..] => Some((std::mem::take(&mut rest)[0], &[][..])),
            [marker, high, low, ..] => {
                let segment = rest.split_off(..=usize::from(u16::from_be_bytes([high, low])))?;
                Some((marker, segment.get(3..)?))
            }
            _ => None,
        }
    })
}

/// Whether a stream with no end marker has the scans for every bit of every channel.
fn has_every_scan(bytes: &[u8], channels: usize, progressive: bool) -> bool {
    let mut finished = 0;
    for (marker, contents) in segments(bytes) {
        if let (0xDA, &[in_scan, .., first, last, bit_positions]) = (marker, contents) {
            let coefficients = match (progressive, bit_positions & 0x0F) {
                (false, _) => 64,
                (true, 0) => (usize::from(last) + 1).saturating_sub(first.into()),
                (true, _) => 0,
            };
            finished += usize::from(in_scan) * coefficients;
        }
    }
    finished >= 64 * channels
}

fn is_harmless(warning: &DecodeWarning) -> bool {
    matches!(warning, DecodeWarning::ExtraneousData { .. })
}

impl<'a> Stream<'a> {
    fn new(bytes: &'a [u8], format: ImageFormat) -> Result<Self, ImageError> {
        let is_frame_header =
            |marker| matches!(marker, 0xC0..=0xC3 | 0xC5..=0xC7 | 0xC9..=0xCB | 0xCD..=0xCF | 0xF7);
        let mut headers = segments(bytes).take_while(|&(marker, _)| marker != 0xDA);
        let Some((marker, &[bits @ 2..=16, h0, h1, w0, w1, channels @ (1 | 3 | 4), ..])) =
            headers.find(|&(marker, _)| is_frame_header(marker))
        else {
            return Err(format.damaged("its JPEG frame header is missing or invalid"));
        };
        if headers.any(|(marker, _)| is_frame_header(marker)) {
            return Err(format.damaged("its JPEG data has two frame headers"));
        }
        let [width, height] = [[w0, w1], [h0, h1]].map(|pair| u16::from_be_bytes(pair).into());
        let frame = Frame { width, height, channels: channels.into() }.check(format)?;

        let mut bytes = Cow::Borrowed(bytes);
        let ended = bytes.ends_with(&END_OF_IMAGE) || segments(&bytes).any(|(marker, _)| marker == 0xD9);
        if !ended {
            // Arithmetic decoding reads on past the end without complaint, so only the marker shows that it is whole.
            let arithmetic = matches!(marker, 0xC9..=0xCF);
            // A copy that was broken off may be filled out with zeros, which would decode as a pattern.
            let zero_filled = bytes.ends_with(&[0; 32]);
            if arithmetic || zero_filled || !has_every_scan(&bytes, frame.channels, marker == 0xC2) {
                return Err(format.damaged(CUT_SHORT));
            }
            bytes.to_mut().extend(END_OF_IMAGE);
        }
        Ok(Self { bytes, format, frame, bits: bits.into(), lossless: matches!(marker, 0xC3 | 0xCB) })
    }

    fn is_ordinary(&self) -> bool {
        self.bits == 8 && !self.lossless
    }

    fn decoder(&self) -> Result<Decoder<'_>, ImageError> {
        let Frame { width: max_width, height: max_height, .. } = self.frame;
        let limits =
            DecodeLimits { max_width, max_height, max_scans: MAX_JPEG_SCANS, ..DecodeLimits::default() };
        Decoder::new_with_limits(&self.bytes, limits).map_err(|error| self.explain(error))
    }

    /// The luma of a colour stream that has no colour in it, which is then exactly its red, green and blue.
    ///
    /// Most radiographs saved in colour are so, and are spared upsampling and conversion. The rest decode twice.
    fn neutral_luma(&self) -> Option<Vec<u8>> {
        let decoder = self.decoder().ok()?;
        if !self.is_ordinary() || decoder.jpeg_color_space() != ColorSpace::YCbCr {
            return None;
        }
        let (raw, warnings) = decoder.decode_raw_with_warnings().ok()?;
        let [mut luma, blue, red] = <[Vec<u8>; 3]>::try_from(raw.planes).ok()?;
        let is_neutral = |chroma: &[u8]| chroma.iter().fold(0, |seen, level| seen | (level ^ 128)) == 0;
        let (Frame { width, height, .. }, stride) = (self.frame, raw.plane_widths[0]);
        let is_full_size = stride >= width && luma.len() >= stride * height;
        if !(is_full_size && is_neutral(&blue) && is_neutral(&red) && warnings.iter().all(is_harmless)) {
            return None;
        }
        (1..height).for_each(|y| luma.copy_within(y * stride..y * stride + width, y * width));
        luma.truncate(width * height);
        Some(luma)
    }

    /// Grey, RGB, or RGB and an unused channel.
    fn bytes(&self, decoder: &Decoder) -> Result<Vec<u8>, ImageError> {
        let mut decoded = decoder.decode_image().map_err(|error| self.explain(error))?;
        if !decoded.warnings.iter().all(is_harmless) {
            return Err(self.format.damaged(CUT_SHORT));
        }
        if decoded.pixel_format == PixelFormat::Cmyk {
            // Adobe stores the inks inverted, and Pillow assumes that everyone does.
            decoded.data.iter_mut().for_each(|ink| *ink = !*ink);
            cmyk_to_rgb(&mut decoded.data);
        }
        self.complete(decoded.data)
    }

    fn words(&self) -> Result<Vec<u16>, ImageError> {
        let words = if self.lossless {
            decompress_lossless_arbitrary(&self.bytes).map(|image| image.data)
        } else if (self.bits, self.frame.channels) == (12, 1) {
            decompress_12bit(&self.bytes)
                .map(|image| image.data.into_iter().map(|value| value as u16).collect())
        } else {
            return Err(self.format.unsupported("lossy JPEG other than 8-bit or 12-bit grey"));
        };
        let mut words = words.map_err(|error| self.explain(error))?;
        let mask = u16::MAX >> (16 - self.bits);
        words.iter_mut().for_each(|word| *word &= mask);
        self.complete(words)
    }

    fn complete<T>(&self, samples: Vec<T>) -> Result<Vec<T>, ImageError> {
        if samples.len() == self.frame.samples() { Ok(samples) } else { Err(self.format.damaged(CUT_SHORT)) }
    }

    fn explain(&self, error: JpegError) -> ImageError {
        match error {
            JpegError::Unsupported(_) => self.format.unsupported("a rare kind of JPEG"),
            JpegError::UnexpectedEof => self.format.damaged(CUT_SHORT),
            JpegError::LimitExceeded { .. } => {
                ImageError::PastLimit { limit: MAX_JPEG_SCANS, unit: "JPEG scans" }
            }
            _ => self.format.damaged("its JPEG data is invalid"),
        }
    }
}
