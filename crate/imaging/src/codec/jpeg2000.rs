//! JPEG 2000 and its high-throughput form, inside DICOM.
//!
//! The usual kinds have a decoder of our own, and the rest go to libraries. All allocate for whatever the
//! codestream's headers call for, so those are read here first.

mod grey;

use std::borrow::Cow;

use hayro_jpeg2000::{
    DecodeError, DecodeSettings, DecoderContext, DecodingError, MarkerError, ValidationError,
};
use oxideav_jpeg2000::Jpeg2000Error;

use super::{Frame, Samples, interleave};
use crate::ImageError;
use crate::ImageFormat::Dicom;
use crate::limits::MAX_JPEG2000_PARTS;

const START: [u8; 4] = [0xFF, 0x4F, 0xFF, 0x51];
const CODING_STYLE: u8 = 0x52;
const COMPONENT_STYLE: u8 = 0x53;
const START_OF_TILE: u8 = 0x90;
const START_OF_DATA: u8 = 0x93;
const END: u8 = 0xD9;

/// What the headers of a codestream say (ITU-T T.800 annex A).
#[derive(Default)]
struct Survey {
    bits: u32,
    signed: bool,
    high_throughput: bool,
    colour_transform: bool,
    tiles: [u64; 2],
    /// Where the last tile starts, and where the end marker is, unless that tile states no length.
    last_tile: usize,
    end: Option<usize>,
    /// The most under any one coding style, for one channel.
    layers: u64,
    precincts: u64,
    code_blocks: u64,
}

fn damaged() -> ImageError {
    Dicom.damaged("its JPEG 2000 data is invalid or ends early")
}

fn rare() -> ImageError {
    Dicom.unsupported("a rare kind of JPEG 2000")
}

fn explain(error: DecodeError) -> ImageError {
    match error {
        DecodeError::Marker(MarkerError::Unsupported)
        | DecodeError::Validation(ValidationError::ImageTooLarge)
        | DecodeError::Decoding(DecodingError::TooManyBitplanes) => rare(),
        _ => damaged(),
    }
}

/// The codestream cut at `end`, with the length of its last tile written to fit.
fn ending_at(codestream: &[u8], last_tile: usize, end: usize) -> Result<Vec<u8>, ImageError> {
    let mut cut = [&codestream[..end], &[0xFF, END]].concat();
    let length = cut.get_mut(last_tile + 6..last_tile + 10).ok_or_else(damaged)?;
    length.copy_from_slice(&((end - last_tile) as u32).to_be_bytes());
    Ok(cut)
}

pub(crate) fn decode(data: &[u8], frame: Frame) -> Result<Samples, ImageError> {
    // DICOM forbids the JP2 wrapper, but some writers add it.
    let start = data.windows(START.len()).position(|bytes| bytes == START).ok_or_else(damaged)?;
    let codestream = &data[start..];
    let survey = Survey::of(codestream, frame)?;
    // In a tile that states no length, hayro would take the end marker and any padding after it for data.
    let last_marker = || codestream.windows(2).rposition(|pair| pair == [0xFF, END]);
    let end = survey.end.or_else(last_marker).ok_or_else(damaged)?;
    let codestream = &*match survey.end {
        Some(_) => Cow::Borrowed(codestream),
        None => ending_at(codestream, survey.last_tile, end)?.into(),
    };

    let half = 1_i32 << (survey.bits - 1);
    let lowest = if survey.signed { -half } else { 0 };
    let word = |value: i32| value.clamp(lowest, lowest + 2 * half - 1) as u16;
    let mut planar = Vec::new();
    if let Some(words) = grey::decode(codestream) {
        planar = words;
    } else if survey.high_throughput {
        let image = oxideav_jpeg2000::decode_j2k(codestream).map_err(|error| match error {
            Jpeg2000Error::Unsupported(_) | Jpeg2000Error::LimitExceeded(_) => rare(),
            _ => damaged(),
        })?;
        image
            .components
            .iter()
            .for_each(|plane| planar.extend(plane.samples.iter().map(|&value| word(value))));
    } else {
        let settings = DecodeSettings { strict: true, ..DecodeSettings::default() };
        let mut read = |codestream: &[u8]| {
            let image = hayro_jpeg2000::Image::new(codestream, &settings)?;
            for plane in image.decode(&mut DecoderContext::default())?.components() {
                // This library shifts signed samples up as it does unsigned ones.
                planar.extend(
                    plane.samples().iter().map(|&value| word(((value + 0.5) as i32).saturating_add(lowest))),
                );
            }
            Ok(())
        };
        match read(codestream) {
            // Some writers reach an even length with a zero inside the last tile, which reads as one packet too many.
            Err(DecodeError::Tile(_)) if codestream[end - 1] == 0 => {
                read(&ending_at(codestream, survey.last_tile, end - 1)?)
            }
            first => first,
        }
        .map_err(explain)?;
    }
    if planar.len() != frame.samples() {
        return Err(damaged());
    }
    let words = if frame.channels == 1 { planar } else { interleave(&planar, frame.channels) };
    Ok(Samples { words, bits: survey.bits, made_rgb: survey.colour_transform })
}

fn big_endian(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |number, &byte| number << 8 | usize::from(byte))
}

impl Survey {
    fn of(codestream: &[u8], frame: Frame) -> Result<Self, ImageError> {
        let segment = |at: usize| {
            let length = big_endian(codestream.get(at + 2..at + 4)?);
            codestream.get(at + 4..at + 2 + length)
        };
        let size = segment(2).ok_or_else(damaged)?;
        let mut survey = Self::of_size(size, frame)?;
        let mut at = 6 + size.len();
        let mut tile_end = 0;
        let mut tiles_seen = std::collections::BTreeSet::new();
        loop {
            let Some(&[0xFF, marker, ..]) = codestream.get(at..) else { return Err(damaged()) };
            match marker {
                END => {
                    survey.end = Some(at);
                    break;
                }
                // A length of zero means that the last tile runs to the end.
                START_OF_DATA if tile_end == 0 => break,
                START_OF_DATA if tile_end > at => at = tile_end,
                _ => {
                    let contents = segment(at).ok_or_else(damaged)?;
                    if marker == START_OF_TILE {
                        let length = big_endian(contents.get(2..6).ok_or_else(damaged)?);
                        tile_end = if length == 0 { 0 } else { at.saturating_add(length) };
                        survey.last_tile = at;
                        tiles_seen.insert(big_endian(&contents[..2]));
                    }
                    survey.note_style(marker, contents, frame).ok_or_else(damaged)?;
                    at += 4 + contents.len();
                }
            }
        }
        let parts = survey.precincts.saturating_mul(survey.layers).saturating_add(survey.code_blocks);
        if parts > (MAX_JPEG2000_PARTS / frame.channels) as u64 {
            return Err(ImageError::PastLimit {
                limit: MAX_JPEG2000_PARTS,
                unit: "JPEG 2000 blocks and packets",
            });
        }
        if tiles_seen.len() as u64 != survey.tiles[0] * survey.tiles[1] {
            return Err(damaged());
        }
        Ok(survey)
    }

    fn of_size(size: &[u8], frame: Frame) -> Result<Self, ImageError> {
        let (fields, channels) = size.split_at_checked(36).ok_or_else(damaged)?;
        let [width, height, left, top, tile_width, tile_height, tile_left, tile_top] =
            std::array::from_fn(|index| big_endian(&fields[2 + 4 * index..][..4]));
        if tile_width == 0 || tile_height == 0 || channels.len() != 3 * big_endian(&fields[34..]) {
            return Err(damaged());
        }
        let form = *channels.first().ok_or_else(damaged)?;
        let bits = u32::from(form & 0x7F) + 1;
        if [left, top, tile_left, tile_top] != [0; 4]
            || bits > 16
            || channels.chunks(3).any(|c| c != [form, 1, 1])
        {
            return Err(Dicom.unsupported("JPEG 2000 with an offset, unequal channels or more than 16 bits"));
        }
        frame.check_same(Frame { width, height, channels: channels.len() / 3 })?;
        let tiles = [width.div_ceil(tile_width) as u64, height.div_ceil(tile_height) as u64];
        Ok(Self { bits, signed: form >= 0x80, tiles, ..Self::default() })
    }

    /// Counts what a coding style calls for, as if it held for the whole image. Other segments are passed over.
    fn note_style(&mut self, marker: u8, contents: &[u8], frame: Frame) -> Option<()> {
        let style = match marker {
            CODING_STYLE => {
                self.layers = self.layers.max(big_endian(contents.get(2..4)?) as u64);
                self.colour_transform |= *contents.get(4)? != 0;
                &contents[5..]
            }
            COMPONENT_STYLE => contents.get(2..)?,
            _ => return Some(()),
        };
        let &[levels @ 0..=32, block_width @ 0..=8, block_height @ 0..=8, block_style, _, ref sizes @ ..] =
            style
        else {
            return None;
        };
        self.high_throughput |= block_style & 0x40 != 0;
        let count = |[across, down]: [u8; 2]| {
            ((frame.width as u64 >> across) + self.tiles[0]) * ((frame.height as u64 >> down) + self.tiles[1])
        };
        let precincts = (0..=levels).map(|resolution| {
            let size = sizes.get(usize::from(resolution)).copied().unwrap_or(0xFF);
            count([size & 0x0F, size >> 4].map(|exponent| exponent + levels - resolution))
        });
        let (precincts, code_blocks) = (precincts.sum(), count([block_width + 2, block_height + 2]));
        self.precincts = self.precincts.max(precincts);
        self.code_blocks = self.code_blocks.max(code_blocks);
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A library would give the same pixels, only slower, so no test of pixels could tell.
    #[test]
    fn our_own_decoder_takes_the_usual_kinds_and_declines_the_rest() {
        let usual =
            ["j2k", "j2k-signed", "j2k-jp2", "htj2k", "htj2k-signed", "htj2k-lossy"].map(|name| (name, true));
        for (name, is_taken) in usual.into_iter().chain([("j2k-lossy", false), ("j2k-colour", false)]) {
            let file = std::fs::read(format!(
                "{}/../../tests/fixtures/imaging/files/{name}.dcm",
                env!("CARGO_MANIFEST_DIR")
            ))
            .unwrap();
            let start = file.windows(START.len()).position(|bytes| bytes == START).unwrap();
            assert_eq!(grey::decode(&file[start..]).is_some(), is_taken, "{name}");
        }
    }
}
