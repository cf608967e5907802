//! Our own decoder, for JPEG 2000 as radiographs have it: one channel, lossless or high-throughput, with none of the
//! optional modes (ITU-T T.800 and T.814). The libraries in Rust are slower than OpenJPEG and OpenJPH.
//!
//! It declines anything else, and anything that is damaged, so that a library reads it or says what is wrong. Rows are
//! pulled through the wavelet one at a time, and code blocks decoded as they are needed, so the work stays in cache.

mod arithmetic;
mod bit_planes;
mod codewords;
mod high_throughput;
mod packets;
mod wavelet;

use std::ops::Range;

use self::wavelet::{Coefficient, Rows};
use super::big_endian;

/// A part of the image's grid, or of a coarser one: across, and down.
type Area = [Range<usize>; 2];

/// Bits of a magnitude beyond this are left to the libraries.
const MAX_PLANES: u32 = 28;

/// What the main header says.
#[derive(Default)]
struct Style {
    size: [usize; 2],
    tile: [usize; 2],
    bits: u32,
    signed: bool,
    order: u8,
    layers: usize,
    levels: usize,
    /// The logarithms of a code block's sides, and of a precinct's at each resolution.
    block: [u32; 2],
    precincts: Vec<[u32; 2]>,
    high_throughput: bool,
    reversible: bool,
    guard_bits: u32,
    /// Each band's exponent, and its mantissa of 11 bits.
    steps: Vec<(u32, u32)>,
}

/// The samples of a codestream whose sizes and counts are known to be within the limits.
pub(super) fn decode(codestream: &[u8]) -> Option<Vec<u16>> {
    let (style, mut rest) = Style::read(codestream)?;
    let ([width, height], across) = (style.size, style.size[0].div_ceil(style.tile[0]));
    let mut tiles = vec![Vec::new(); across * height.div_ceil(style.tile[1])];
    while !rest.starts_with(&[0xFF, 0xD9]) {
        let (0x90, start @ [_, _, _, _, _, _, _, _], _) = segment(rest)? else { return None };
        let mut part;
        (part, rest) = rest.split_at_checked(big_endian(&start[2..6]))?;
        while !part.starts_with(&[0xFF, 0x93]) {
            let (0x90 | 0x58 | 0x64, _, after) = segment(part)? else { return None };
            part = after;
        }
        tiles.get_mut(big_endian(&start[..2]))?.push(&part[2..]);
    }
    let mut words = vec![0; width * height];
    for (at, parts) in tiles.into_iter().enumerate() {
        let span = |axis: usize, index: usize| {
            let start = index * style.tile[axis];
            start..start + style.tile[axis].min(style.size[axis] - start)
        };
        let area = [span(0, at % across), span(1, at / across)];
        match style.reversible {
            true => decode_tile::<i32>(&style, area, parts, &mut words),
            false => decode_tile::<f64>(&style, area, parts, &mut words),
        }?;
    }
    Some(words)
}

fn decode_tile<T: Coefficient>(
    style: &Style,
    area: Area,
    parts: Vec<&[u8]>,
    words: &mut [u16],
) -> Option<()> {
    let mut rows = Rows::<T>::new(style, packets::read(style, &area, parts)?);
    let (half, mut row) = (1 << (style.bits - 1), vec![T::default(); area[0].len()]);
    let offset = if style.signed { 0 } else { half };
    for y in area[1].clone() {
        rows.next(&mut row)?;
        for (word, value) in words[y * style.size[0]..][area[0].clone()].iter_mut().zip(&row) {
            *word = (value.rounded().max(-half).min(half - 1) + offset) as u16;
        }
    }
    Some(())
}

/// A marker, the contents of its segment, and what follows.
fn segment(bytes: &[u8]) -> Option<(u8, &[u8], &[u8])> {
    let &[0xFF, marker, high, low, ref rest @ ..] = bytes else { return None };
    let (contents, rest) = rest.split_at_checked(big_endian(&[high, low]).checked_sub(2)?)?;
    Some((marker, contents, rest))
}

impl Style {
    /// Also gives the bytes from the first tile on.
    fn read(codestream: &[u8]) -> Option<(Self, &[u8])> {
        let (mut style, mut rest) = (Self::default(), codestream.get(2..)?);
        loop {
            let (marker, contents, after) = segment(rest)?;
            match (marker, contents) {
                (0x90, _) => break,
                (0x51, [.., 0, 1, form, 1, 1]) if contents.len() == 39 && style.bits == 0 => {
                    let field = |index: usize| big_endian(&contents[2 + 4 * index..][..4]);
                    (style.size, style.tile) = ([field(0), field(1)], [field(4), field(5)]);
                    (style.bits, style.signed) = (u32::from(form & 0x7F) + 1, *form >= 0x80);
                }
                (0x52, _) => style.read_coding(contents)?,
                (0x5C, [kind, steps @ ..]) => {
                    style.guard_bits = u32::from(kind >> 5);
                    style.steps = match kind & 0x1F {
                        0 => steps.iter().map(|&step| (u32::from(step >> 3), 0)).collect(),
                        2 => steps
                            .chunks(2)
                            .map(|step| big_endian(step) as u32)
                            .map(|step| (step >> 11, step & 0x7FF))
                            .collect(),
                        _ => return None,
                    };
                }
                // Capabilities, profiles, lengths of tiles and packets, and comments.
                (0x50 | 0x59 | 0x55 | 0x57 | 0x64, _) => {}
                _ => return None,
            }
            rest = after;
        }
        let is_whole = style.bits > 0 && style.layers > 0 && style.steps.len() == 1 + 3 * style.levels;
        is_whole.then_some((style, rest))
    }

    fn read_coding(&mut self, contents: &[u8]) -> Option<()> {
        let (&[flags @ 0..=7, order @ 0..=4, high, low, 0], rest) = contents.split_first_chunk()? else {
            return None;
        };
        let (&[levels @ 0..=12, width @ 0..=8, height @ 0..=8, mode @ (0 | 0x40), wavelet @ 0..=1], sizes) =
            rest.split_first_chunk()?
        else {
            return None;
        };
        (self.order, self.layers, self.levels) = (order, big_endian(&[high, low]), levels.into());
        (self.high_throughput, self.reversible) = (mode != 0, wavelet == 1);
        self.block = [width, height].map(|side| u32::from(side) + 2);
        let sizes = if flags & 1 == 1 { sizes.get(..=self.levels)? } else { &[0xFF; 13][..=self.levels] };
        self.precincts = sizes.iter().map(|size| [size & 15, size >> 4].map(u32::from)).collect();
        let is_valid = width + height <= 8 && !self.precincts[1..].as_flattened().contains(&0);
        (is_valid && (self.high_throughput || (self.reversible && width <= 4))).then_some(())
    }
}
