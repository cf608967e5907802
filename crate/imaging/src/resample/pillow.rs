//! Pillow's `Image.resize`, to the bit on 8-bit images.

use std::f64::consts::PI;

use wide::{i16x8, i32x4};

use super::{Taps, keys_cubic};
use crate::plane::{Plane, Region};

/// Pillow rounds weights to this many binary places.
const WEIGHT_BITS: u32 = 22;
/// A weight does not fit a 16-bit lane, so it is split at this bit and the two sums are joined afterwards.
const LOW_BITS: u32 = 11;
/// The EXIF orientation that swaps rows and columns.
const TRANSPOSE: u8 = 5;
const LANES: usize = 8;
/// Rows resampled together, one to a lane of the final sums.
const ROWS: usize = 4;

pub(super) fn nearest(from: usize, to: usize) -> Vec<Taps> {
    // Pillow adds up the step rather than multiplying, and the rounding error decides ties.
    let step = from as f64 / to as f64;
    let positions = std::iter::successors(Some(step * 0.5), |position| Some(position + step));
    positions.take(to).map(|position| Taps::gather([((position as usize).min(from - 1), 1.0)])).collect()
}

pub(super) fn bilinear(from: usize, to: usize) -> Vec<Taps> {
    filtered(from, to, 1.0, |x| (1.0 - x.abs()).max(0.0))
}

pub(super) fn bicubic(from: usize, to: usize) -> Vec<Taps> {
    filtered(from, to, 2.0, |x| keys_cubic(x, -0.5))
}

pub(super) fn lanczos(from: usize, to: usize) -> Vec<Taps> {
    let sinc = |x: f64| if x == 0.0 { 1.0 } else { libm::sin(x * PI) / (x * PI) };
    filtered(from, to, 3.0, |x| if (-3.0..3.0).contains(&x) { sinc(x) * sinc(x / 3.0) } else { 0.0 })
}

/// Shrinking stretches the kernel, which is the antialiasing. At an edge the weights are rescaled to sum to 1.
fn filtered(from: usize, to: usize, radius: f64, kernel: impl Fn(f64) -> f64) -> Vec<Taps> {
    let scale = from as f64 / to as f64;
    let stretch = scale.max(1.0);
    let taps = |index: usize| {
        let centre = (index as f64 + 0.5) * scale;
        let start = (centre - radius * stretch + 0.5) as usize;
        let end = ((centre + radius * stretch + 0.5) as usize).min(from);
        let mut weights: Vec<f64> =
            (start..end).map(|x| kernel((x as f64 - centre + 0.5) * (1.0 / stretch))).collect();
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        Taps { start, weights }
    };
    (0..to).map(taps).collect()
}

/// One axis and then the other, rounding to whole levels after each, so the order matters.
pub(super) fn convolve_bytes(source: Region<u8>, across: &[Taps], down: &[Taps]) -> Plane<u8> {
    // Pillow goes across first, unless the image loses more than twice as many rows as columns.
    if source.height.saturating_sub(down.len()) > 2 * source.width.saturating_sub(across.len()) {
        let shortened = convolve_rows_into_columns(source.oriented(TRANSPOSE).whole(), down);
        return convolve_rows_into_columns(shortened.whole(), across).whole().oriented(TRANSPOSE);
    }
    convolve_rows_into_columns(convolve_rows_into_columns(source, across).whole(), down)
}

/// The high and low parts of the weights of one output pixel, padded with zeros to whole vectors.
fn split_weights(taps: &Taps) -> Vec<[i16x8; 2]> {
    let split = |weights: &[f64]| {
        let (mut high, mut low) = ([0; LANES], [0; LANES]);
        for (lane, weight) in weights.iter().enumerate() {
            let fixed = (weight * f64::from(1 << WEIGHT_BITS) + 0.5_f64.copysign(*weight)) as i32;
            high[lane] = (fixed >> LOW_BITS) as i16;
            low[lane] = (fixed & ((1 << LOW_BITS) - 1)) as i16;
        }
        [i16x8::from_array(high), i16x8::from_array(low)]
    };
    taps.weights.chunks(LANES).map(split).collect()
}

/// Four partial sums of levels times weights.
#[inline(always)]
fn weigh(levels: &[i16], weights: &[[i16x8; 2]]) -> i32x4 {
    let (mut high, mut low) = (i32x4::ZERO, i32x4::ZERO);
    for (&levels, [high_weights, low_weights]) in levels.as_chunks().0.iter().zip(weights) {
        high += i16x8::from_array(levels).dot(*high_weights);
        low += i16x8::from_array(levels).dot(*low_weights);
    }
    (high << LOW_BITS) + low
}

/// Resamples each row and writes it as a column, so that the same code serves both passes.
fn convolve_rows_into_columns(source: Region<u8>, taps: &[Taps]) -> Plane<u8> {
    let weights: Vec<_> = taps.iter().map(split_weights).collect();
    // The last group of rows may be short. It is written first, so what it spills is overwritten or cut off.
    let mut data = vec![0; taps.len() * source.height + ROWS];
    let mut rows: [Vec<i16>; ROWS] = std::array::from_fn(|_| vec![0; source.width + LANES]);
    for top in (0..source.height).step_by(ROWS).rev() {
        for (row, y) in rows.iter_mut().zip(top..source.height) {
            row.iter_mut().zip(source.row(y)).for_each(|(wide, &level)| *wide = level.into());
        }
        let [first, second, third, fourth] = &rows;
        for (column, (taps, weights)) in taps.iter().zip(&weights).enumerate() {
            let [a, b, c, d] = i32x4::transpose([
                weigh(&first[taps.start..], weights),
                weigh(&second[taps.start..], weights),
                weigh(&third[taps.start..], weights),
                weigh(&fourth[taps.start..], weights),
            ]);
            let sums = (a + b + c + d + i32x4::splat(1 << (WEIGHT_BITS - 1))) >> WEIGHT_BITS;
            let [a, b, c, d] = sums.max(i32x4::ZERO).min(i32x4::splat(255)).to_array();
            data[column * source.height + top..][..ROWS]
                .copy_from_slice(&[a as u8, b as u8, c as u8, d as u8]);
        }
    }
    data.truncate(taps.len() * source.height);
    Plane { width: source.height, height: taps.len(), data }
}
