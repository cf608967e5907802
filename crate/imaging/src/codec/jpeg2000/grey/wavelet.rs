//! From code blocks to rows of samples: dequantising, and the inverse wavelet (ITU-T T.800 annexes E and F).

use std::ops::Range;

use super::packets::{Band, cells};
use super::{Area, MAX_PLANES, Style, bit_planes, high_throughput};

/// What a wavelet computes with: whole numbers for the 5-3, and fractions for the 9-7.
pub(super) trait Coefficient: Copy + Default {
    /// The lifting steps. The first changes the low half, the next the high one, and so on.
    const STEPS: usize;

    /// From twice a magnitude, plus 1 if it is negative.
    fn of(coded: u32, step: f64) -> Self;
    /// Changes each value by its neighbours on either side.
    fn lift(step: usize, values: &mut [Self], before: &[Self], after: &[Self]);
    /// What comes before the first step. A half is `is_alone` if the other has no sample.
    fn scale(values: &mut [Self], is_high: bool, is_alone: bool);
    fn rounded(self) -> i32;
}

#[inline(always)]
fn change<T: Copy>(values: &mut [T], before: &[T], after: &[T], by: impl Fn(T, T, T) -> T) {
    for ((value, &before), &after) in values.iter_mut().zip(before).zip(after) {
        *value = by(*value, before, after);
    }
}

impl Coefficient for i32 {
    const STEPS: usize = 2;

    #[inline(always)]
    fn of(coded: u32, _: f64) -> Self {
        let sign = -((coded & 1) as i32);
        ((coded >> 1) as i32 ^ sign) - sign
    }

    fn lift(step: usize, values: &mut [Self], before: &[Self], after: &[Self]) {
        match step {
            0 => change(values, before, after, |own, a, b| {
                own.wrapping_sub(a.wrapping_add(b).wrapping_add(2) >> 2)
            }),
            _ => change(values, before, after, |own, a, b| own.wrapping_add(a.wrapping_add(b) >> 1)),
        }
    }

    fn scale(values: &mut [Self], is_high: bool, is_alone: bool) {
        if is_high && is_alone {
            values.iter_mut().for_each(|value| *value /= 2);
        }
    }

    #[inline(always)]
    fn rounded(self) -> i32 {
        self
    }
}

impl Coefficient for f64 {
    const STEPS: usize = 4;

    /// The middle of the step, except for 0.
    #[inline(always)]
    fn of(coded: u32, step: f64) -> Self {
        let whole = i32::of(coded, step);
        f64::from(2 * whole + whole.signum()) * 0.5 * step
    }

    fn lift(step: usize, values: &mut [Self], before: &[Self], after: &[Self]) {
        let factor =
            [0.443_506_852_043_971, 0.882_911_075_530_934, -0.052_980_118_572_961, -1.586_134_342_059_924]
                [step];
        change(values, before, after, |own, a, b| own - factor * (a + b));
    }

    fn scale(values: &mut [Self], is_high: bool, is_alone: bool) {
        const K: f64 = 1.230_174_104_914_001;
        let factor = if is_alone { [1.0, 0.5] } else { [K, 1.0 / K] }[usize::from(is_high)];
        values.iter_mut().for_each(|value| *value *= factor);
    }

    #[inline(always)]
    fn rounded(self) -> i32 {
        // Adding this rounds to the nearest even whole number, and leaves it in the low bits.
        const ROUNDER: f32 = 12_582_912.0;
        ((self as f32).clamp(-1e6, 1e6) + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
    }
}

/// The rows of a band, or of a resolution, from the top.
pub(super) enum Rows<'a, T> {
    Band(BandRows<'a, T>),
    Merged(Box<Merged<'a, T>>),
}

impl<'a, T: Coefficient> Rows<'a, T> {
    pub fn new(style: &'a Style, mut bands: Vec<Band<'a>>) -> Self {
        let own = |band| Self::Band(BandRows { style, band, strip: Vec::new(), unread: 0..0, strips: 0 });
        if bands.len() == 1 {
            return own(bands.remove(0));
        }
        let mut finest = || bands.remove(bands.len() - 1);
        let (both, down, across) = (finest(), finest(), finest());
        let join = |low: &Range<usize>, high: &Range<usize>| low.start + high.start..low.end + high.end;
        let area = [join(&down.area[0], &both.area[0]), join(&across.area[1], &both.area[1])];
        let row = |band: &Band| vec![T::default(); band.area[0].len()];
        Self::Merged(Box::new(Merged {
            halves: [row(&down), row(&both)],
            recent: vec![vec![T::default(); area[0].len()]; RECENT],
            made: area[1].start,
            given: area[1].start,
            area,
            quarters: [[Self::new(style, bands), own(across)], [own(down), own(both)]],
        }))
    }

    pub fn next(&mut self, row: &mut [T]) -> Option<()> {
        match self {
            _ if row.is_empty() => Some(()),
            Self::Band(rows) => rows.next(row),
            Self::Merged(rows) => rows.next(row),
        }
    }
}

pub(super) struct BandRows<'a, T> {
    style: &'a Style,
    band: Band<'a>,
    /// One row of code blocks, decoded.
    strip: Vec<T>,
    unread: Range<usize>,
    strips: usize,
}

impl<T: Coefficient> BandRows<'_, T> {
    fn next(&mut self, row: &mut [T]) -> Option<()> {
        if self.unread.is_empty() {
            self.decode_strip()?;
        }
        row.copy_from_slice(&self.strip[self.unread.next()? * row.len()..][..row.len()]);
        Some(())
    }

    fn decode_strip(&mut self) -> Option<()> {
        let (Band { area, is_high, index, block: sides, blocks }, style) = (&self.band, self.style);
        let span = |axis: usize, at: usize| {
            let (own, first) = (&area[axis], area[axis].start >> sides[axis]);
            let end = |at: usize| ((first + at) << sides[axis]).clamp(own.start, own.end) - own.start;
            end(at)..end(at + 1)
        };
        let (width, height, across) =
            (area[0].len(), span(1, self.strips).len(), cells(&area[0], sides[0]).len());
        let (exponent, mantissa) = style.steps[*index];
        let range = style.bits + u32::from(is_high[0]) + u32::from(is_high[1]);
        let step = libm::ldexp(1.0 + f64::from(mantissa) / 2048.0, range as i32 - exponent as i32);
        let all_planes =
            (style.guard_bits + exponent).checked_sub(1).filter(|&planes| planes <= MAX_PLANES)?;
        self.strip.resize(width * height, T::default());
        let (mut coded, mut streams) = (Vec::new(), high_throughput::Streams::default());
        for (at, block) in blocks[self.strips * across..][..across].iter().enumerate() {
            let (columns, planes) = (span(0, at), all_planes.checked_sub(block.empty_planes)?);
            let (size, stride) = ([columns.len(), height], columns.len().next_multiple_of(4));
            coded.resize(stride * height.next_multiple_of(4), 0);
            // The one pass of a high-throughput block ends at its first plane.
            let uncoded = if style.high_throughput { planes.saturating_sub(1) } else { 0 };
            match (block.passes, style.high_throughput) {
                (0, _) => coded.fill(0),
                (1, true) if planes == 1 || (planes > 1 && !style.reversible) => {
                    high_throughput::decode(&block.bytes, size, &mut streams, &mut coded)?;
                }
                (passes, false) if passes + 2 == 3 * planes => {
                    bit_planes::decode(&block.bytes, size, planes, *is_high, &mut coded);
                }
                _ => return None,
            }
            let step = step * f64::from(1 << uncoded);
            for (row, coded) in self.strip.chunks_exact_mut(width).zip(coded.chunks_exact(stride)) {
                row[columns.clone()]
                    .iter_mut()
                    .zip(coded)
                    .for_each(|(value, &coded)| *value = T::of(coded, step));
            }
        }
        (self.unread, self.strips) = (0..height, self.strips + 1);
        Some(())
    }
}

/// The rows that the steps down can reach.
const RECENT: usize = 8;

/// A resolution, from the one below and three bands. Each step down follows a row behind the one before.
pub(super) struct Merged<'a, T> {
    area: Area,
    /// By whether they are high down, and then across.
    quarters: [[Rows<'a, T>; 2]; 2],
    halves: [Vec<T>; 2],
    recent: Vec<Vec<T>>,
    made: usize,
    given: usize,
}

impl<T: Coefficient> Merged<'_, T> {
    fn next(&mut self, row: &mut [T]) -> Option<()> {
        let rows = self.area[1].clone();
        while self.made <= self.given + T::STEPS {
            if self.made < rows.end {
                self.merge_across()?;
            }
            for step in 0..if rows.len() > 1 { T::STEPS } else { 0 } {
                let y = self.made.wrapping_sub(step + 1);
                if rows.contains(&y) && y % 2 == step % 2 {
                    // Beyond an edge the rows are mirrored.
                    let (above, below) = (
                        if y > rows.start { y - 1 } else { y + 1 },
                        if y + 1 < rows.end { y + 1 } else { y - 1 },
                    );
                    let mut own = std::mem::take(&mut self.recent[y % RECENT]);
                    T::lift(step, &mut own, &self.recent[above % RECENT], &self.recent[below % RECENT]);
                    self.recent[y % RECENT] = own;
                }
            }
            self.made += 1;
        }
        row.copy_from_slice(&self.recent[self.given % RECENT]);
        self.given += 1;
        Some(())
    }

    fn merge_across(&mut self) -> Option<()> {
        let (is_alone, first) = (self.area[0].len() == 1, self.area[0].start % 2);
        for (side, (half, rows)) in self.halves.iter_mut().zip(&mut self.quarters[self.made % 2]).enumerate()
        {
            rows.next(half)?;
            T::scale(half, side == 1, is_alone);
        }
        for step in 0..if is_alone { 0 } else { T::STEPS } {
            let [low, high] = &mut self.halves;
            let (own, other) = if step % 2 == 0 { (low, &*high) } else { (high, &*low) };
            let (start, rest) = own.split_at_mut(usize::from(step % 2 == first));
            let (inner, end) = rest.split_at_mut(other.len() - 1);
            T::lift(step, start, other, other);
            T::lift(step, inner, other, &other[1..]);
            T::lift(step, end, &other[other.len() - 1..], &other[other.len() - 1..]);
        }
        let (row, leading, following) =
            (&mut self.recent[self.made % RECENT], &self.halves[first], &self.halves[1 - first]);
        let (pairs, odd) = row.as_chunks_mut();
        pairs.iter_mut().zip(leading).zip(following).for_each(|((pair, &one), &next)| *pair = [one, next]);
        odd.copy_from_slice(&leading[following.len()..]);
        T::scale(row, self.made % 2 == 1, self.area[1].len() == 1);
        Some(())
    }
}
