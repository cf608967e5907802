//! The cleanup pass of a high-throughput code block (ITU-T T.814 clause 7).
//!
//! Samples go in quads of two by two, down and then across. Three streams share a block's bytes: magnitudes and signs,
//! runs of empty quads, and from the end backwards, each quad's codeword and offset.

use std::hint::black_box;

use wide::bytemuck::cast;
use wide::u32x4;

use super::MAX_PLANES;
use super::codewords::LOOKUPS;

/// Work space that one block leaves to the next.
#[derive(Default)]
pub(super) struct Streams {
    magnitudes: Vec<u8>,
    codewords: Vec<u8>,
    /// For each quad of a row: its entry of the lookup, and above that its offset.
    quads: Vec<u32>,
    /// The coded values of the lower samples in the last row of quads.
    lower: Vec<u32>,
}

/// Packs bits without their stuffing, the first one lowest.
struct Packer<'a> {
    bytes: &'a mut [u8],
    place: usize,
    held: u64,
}

impl<'a> Packer<'a> {
    /// Makes room for so many bytes, and for as far as any read can start beyond them.
    fn new(bytes: &'a mut Vec<u8>, length: usize) -> Self {
        bytes.resize(length + 24, 0);
        Self { bytes, place: 0, held: 0 }
    }

    /// At most 56 bits.
    #[inline(always)]
    fn push(&mut self, bits: u64, count: usize) {
        let held = self.held | bits << (self.place % 8);
        self.bytes[self.place / 8..][..8].copy_from_slice(&held.to_le_bytes());
        (self.held, self.place) = (held >> ((self.place % 8 + count) & !7), self.place + count);
    }

    /// Fills the rest with ones or with zeros.
    fn finish(mut self, fill: u8) {
        self.push(fill.into(), 8);
        self.bytes[self.place / 8..].fill(fill);
    }
}

/// At least 57 bits from this one on.
#[inline(always)]
fn peek(bytes: &[u8], place: usize) -> u64 {
    let start = (place / 8).min(bytes.len() - 8);
    bytes[start..].first_chunk().map_or(0, |&eight| u64::from_le_bytes(eight)) >> (place % 8)
}

const LOW_BITS: u64 = 0x0001_0101_0101_0101;

/// Whether any of the low seven bytes has all the bits of `mask`.
#[inline(always)]
fn any_has(bytes: u64, mask: u64) -> bool {
    let lacking = !bytes & (LOW_BITS * mask);
    lacking.wrapping_sub(LOW_BITS) & !lacking & LOW_BITS << 7 != 0
}

impl Streams {
    /// A magnitude's byte after 0xFF has seven bits. So has a codeword's whose seven are ones, after one above 0x8F.
    fn unstuff(&mut self, mut forward: &[u8], mut backward: &[u8], first: u8) {
        let (mut packer, mut last) = (Packer::new(&mut self.magnitudes, forward.len()), 0);
        while let Some(&byte) = forward.first() {
            match forward.first_chunk().map(|&eight| u64::from_le_bytes(eight) << 8 >> 8) {
                Some(seven) if last != 0xFF && !any_has(seven, 0xFF) => {
                    packer.push(seven, 56);
                    forward = &forward[7..];
                }
                _ => {
                    let count = 8 - usize::from(last == 0xFF);
                    packer.push(u64::from(byte) & ((1 << count) - 1), count);
                    (last, forward) = (byte, &forward[1..]);
                }
            }
        }
        packer.finish(0xFF);

        let (mut packer, mut last) = (Packer::new(&mut self.codewords, backward.len()), first | 0xF);
        let count = if first >> 4 & 7 == 7 { 3 } else { 4 };
        packer.push(u64::from(first >> 4) & ((1 << count) - 1), count);
        while let Some(&byte) = backward.last() {
            match backward.last_chunk().map(|&eight| u64::from_be_bytes(eight) << 8 >> 8) {
                Some(seven) if !any_has(seven, 0x7F) => {
                    packer.push(seven, 56);
                    (last, backward) = ((seven >> 48) as u8, &backward[..backward.len() - 7]);
                }
                _ => {
                    let count = 8 - usize::from(last > 0x8F && byte & 0x7F == 0x7F);
                    packer.push(u64::from(byte) & ((1 << count) - 1), count);
                    (last, backward) = (byte, &backward[..backward.len() - 1]);
                }
            }
        }
        packer.finish(0);
    }
}

/// The adaptive run-length code that says which quads without a significant neighbour are empty.
struct Runs<'a> {
    /// Without the last byte. The low half of the one before is read as ones.
    rest: &'a [u8],
    byte: u8,
    left: u32,
    state: usize,
    zeros: u32,
    ends_in_one: bool,
}

impl Runs<'_> {
    fn bit(&mut self) -> u32 {
        if self.left == 0 {
            self.left = 8 - u32::from(self.byte == 0xFF);
            let next = self.rest.split_off_first().map_or(0xFF, |&byte| byte);
            self.byte = if self.rest.is_empty() { next | 0xF } else { next };
        }
        self.left -= 1;
        u32::from(self.byte >> self.left & 1)
    }

    #[inline(never)]
    fn next(&mut self) -> bool {
        if self.zeros == 0 && !self.ends_in_one {
            let order = [0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5][self.state];
            self.ends_in_one = self.bit() == 0;
            (self.zeros, self.state) = match self.ends_in_one {
                true => ((0..order).fold(0, |run, _| run << 1 | self.bit()), self.state.saturating_sub(1)),
                false => (1 << order, (self.state + 1).min(12)),
            };
        }
        if self.zeros > 0 {
            self.zeros -= 1;
            return false;
        }
        std::mem::take(&mut self.ends_in_one)
    }
}

/// An offset's first value, and the lengths of its prefix and its suffix.
const fn prefix(bits: u64) -> [u32; 3] {
    [[1, 1, 0], [2, 2, 0], [3, 3, 1], [5, 3, 5]][(bits | 8).trailing_zeros() as usize]
}

/// The offsets of two quads, by which of them have one and the next six bits: each one's first value, the length of both
/// prefixes, and that of the first suffix. Then come the masks of the suffixes, and the whole length. The fifth kind is the
/// first row's short form.
static OFFSETS: [[u8; 8]; 512] = {
    let (mut offsets, mut at) = ([[0; 8]; 512], 0);
    while at < 320 {
        let (kind, bits) = (at >> 6, at as u64 & 63);
        let one = if kind & 1 == 1 || kind == 4 { prefix(bits) } else { [0; 3] };
        let other = match kind {
            4 if one[0] > 2 => [1 + (bits >> 3 & 1) as u32, 1, 0],
            2.. => prefix(bits >> one[1]),
            _ => [0; 3],
        };
        let (prefixes, suffixes) = (one[1] + other[1], one[2] + other[2]);
        let fields =
            [one[0], other[0], prefixes, one[2], (1 << one[2]) - 1, (1 << other[2]) - 1, prefixes + suffixes];
        let mut field = 0;
        while field < fields.len() {
            offsets[at][field] = fields[field] as u8;
            field += 1;
        }
        at += 1;
    }
    offsets
};

/// Gives twice each magnitude, plus 1 if it is negative. `out` has rows of a multiple of four values.
pub(super) fn decode(
    bytes: &[u8],
    [width, height]: [usize; 2],
    streams: &mut Streams,
    out: &mut [u32],
) -> Option<()> {
    let &[.., before, last] = bytes else { return None };
    let suffix = usize::from(last) << 4 | usize::from(before & 0xF);
    let (forward, shared) =
        bytes.split_at(bytes.len().checked_sub(suffix).filter(|_| (2..=4079).contains(&suffix))?);
    streams.unstuff(forward, &shared[..suffix - 2], before);
    let mut runs =
        Runs { rest: &shared[..suffix - 1], byte: 0, left: 0, state: 0, zeros: 0, ends_in_one: false };
    let (stride, count) = (width.next_multiple_of(4), width.div_ceil(2));
    let Streams { magnitudes, codewords, quads, lower } = streams;
    for (own, length) in [(&mut *quads, stride / 2 + 2), (&mut *lower, stride + 2)] {
        own.clear();
        own.resize(length, 0);
    }
    let (mut in_codewords, mut in_magnitudes) = (0, 0);
    for (at, rows) in out.chunks_exact_mut(2 * stride).take(height.div_ceil(2)).enumerate() {
        in_codewords = match at {
            0 => read_quads::<true>(codewords, in_codewords, &mut runs, quads, count),
            _ => read_quads::<false>(codewords, in_codewords, &mut runs, quads, count),
        };
        in_magnitudes = read_magnitudes(magnitudes, in_magnitudes, &quads[..count], lower, rows)?;
    }
    Some(())
}

/// Replaces the last row's quads with the next one's, two at a time, and gives the place after their bits.
#[inline(never)]
fn read_quads<const FIRST: bool>(
    bytes: &[u8],
    mut place: usize,
    runs: &mut Runs,
    quads: &mut [u32],
    count: usize,
) -> usize {
    let lookup = &LOOKUPS[usize::from(!FIRST)];
    // The quad to the left, and the one above that.
    let (mut left, mut above_left) = (0, 0);
    for at in (0..count).step_by(2) {
        let Some([above, above_next, above_last]) = quads[at..].first_chunk_mut() else { break };
        let (mut bits, mut used) = (peek(bytes, place), 0);
        let mut read = |left: u32, [before, over, after]: [u32; 3]| {
            // Bits 4 to 7 are the upper left, lower left, upper right and lower right samples.
            let context = match FIRST {
                true => (left & 0x10) << 3 | (left & 0xE0) << 2,
                false => {
                    (before | over << 2) & 0x80
                        | (left << 2 | left << 1) & 0x100
                        | (over << 2 | after << 4) & 0x200
                }
            };
            let is_empty = context == 0 && !runs.next();
            let quad = if is_empty {
                0
            } else {
                u32::from(lookup[(context as usize | bits as usize & 0x7F) % 1024])
            };
            (bits, used) = (bits >> (quad & 7), used + (quad & 7));
            quad
        };
        let one = read(left, [above_left, *above, *above_next]);
        let other = if at + 1 < count { read(one, [*above, *above_next, *above_last]) } else { 0 };
        let (mut kind, mut extra) = ((one & 8) << 3 | (other & 8) << 4, 0);
        if FIRST && kind == 3 << 6 {
            (kind, extra) = if runs.next() { (kind, 2) } else { (4 << 6, 0) };
        }
        let form = &OFFSETS[(kind as usize | bits as usize & 63) % 512];
        let (field, suffixes) = (|at: usize| u32::from(form[at]), (bits >> form[2]) as u32);
        (left, above_left) = (other, *above_next);
        *above = one | (extra + field(0) + (suffixes & field(4))) << 16;
        *above_next = other | (extra + field(1) + (suffixes >> field(3) & field(5))) << 16;
        place += (used + field(6)) as usize;
    }
    place
}

/// Decodes one row of quads into two rows of samples, and gives the place after their bits. `lower[1]` is column 0.
#[inline(never)]
fn read_magnitudes(
    bytes: &[u8],
    mut place: usize,
    quads: &[u32],
    lower: &mut [u32],
    rows: &mut [u32],
) -> Option<usize> {
    let (top, bottom) = rows.split_at_mut(rows.len() / 2);
    // A WebAssembly engine would build a vector constant anew at each use.
    let [samples, ones] = black_box([u32x4::from_array([1, 4, 2, 8]), u32x4::ONE]);
    let mut above_left = 0;
    let columns = top.as_chunks_mut::<2>().0.iter_mut().zip(bottom.as_chunks_mut::<2>().0);
    for (at, (&quad, (top, bottom))) in quads.iter().zip(columns).enumerate() {
        let [first, second, after] = lower[2 * at + 1..].first_chunk_mut()?;
        let significant = quad >> 4 & 15;
        // With several samples, the exponents above predict the bits that each takes.
        let has_several = significant & significant.wrapping_sub(1) != 0;
        let near = (above_left | *first | *second | *after) & u32::from(has_several).wrapping_neg();
        let most = (near | 2).ilog2() + (quad >> 16);
        if most > MAX_PLANES {
            return None;
        }
        // A byte for each sample: the bits of the samples up to it.
        let spread = |four: u32| (four * 0x0020_4081) & 0x0101_0101;
        let ends = (most * spread(significant) - spread(quad >> 12 & 15)).wrapping_mul(0x0101_0101);
        let (left, right) = (peek(bytes, place), peek(bytes, place + (ends >> 8 & 0xFF) as usize));
        let (lower_left, lower_right) =
            (left >> (ends & 63), right >> ((ends >> 16).wrapping_sub(ends >> 8) & 63));
        place += (ends >> 24) as usize;

        let is_set = |lowest: u32| (u32x4::splat(quad >> lowest) & samples).simd_eq(samples);
        let (is_significant, whole) = (is_set(4), u32x4::splat(1 << most));
        let beyond = is_set(12).select(whole >> 1, whole);
        let bits = u32x4::from_array([left as u32, right as u32, lower_left as u32, lower_right as u32]);
        let values = bits & (beyond - ones) & is_significant | beyond & is_set(8);
        [*top, *bottom] = cast(values + ((ones + ones) & is_significant));
        (above_left, [_, _, *first, *second]) = (*second, values.to_array());
    }
    Some(place)
}
