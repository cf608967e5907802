//! OpenCV's `cv2.resize`. Beyond an edge, the edge pixel repeats.

use super::{Taps, centres, keys_cubic};
use crate::plane::{Plane, Region};

fn clamped(index: isize, length: usize) -> usize {
    index.clamp(0, length as isize - 1) as usize
}

fn between(before: isize, fraction: f64, length: usize) -> Taps {
    Taps::gather([(clamped(before, length), 1.0 - fraction), (clamped(before + 1, length), fraction)])
}

pub(super) fn linear(from: usize, to: usize) -> Vec<Taps> {
    centres(from, to).map(|(before, fraction)| between(before, fraction, from)).collect()
}

pub(super) fn cubic(from: usize, to: usize) -> Vec<Taps> {
    let taps = |(before, fraction): (isize, f64)| {
        let weight = |step: isize| keys_cubic(step as f64 - fraction, -0.75);
        Taps::gather((-1..=2).map(|step| (clamped(before + step, from), weight(step))))
    };
    centres(from, to).map(taps).collect()
}

/// Each source pixel counts by how much of it the output pixel covers.
pub(super) fn area(from: usize, to: usize) -> Vec<Taps> {
    // Positions are whole numbers when a source pixel is `to` long and an output pixel `from` long.
    let taps = |index: usize| {
        let (start, end) = (index * from, (index + 1) * from);
        let covered = |x: usize| end.min((x + 1) * to) - start.max(x * to);
        Taps::gather((start / to..end.div_ceil(to)).map(|x| (x, covered(x) as f64 / from as f64)))
    };
    (0..to).map(taps).collect()
}

/// When either axis grows, `INTER_AREA` blends just two pixels along both.
pub(super) fn area_enlarging(from: usize, to: usize) -> Vec<Taps> {
    let growth = to as f64 / from as f64;
    let taps = |index: usize| {
        let before = (index as f64 * (1.0 / growth)).floor();
        let overlap = ((index + 1) as f64 - (before + 1.0) * growth) as f32;
        between(before as isize, overlap.max(0.0).fract().into(), from)
    };
    (0..to).map(taps).collect()
}

/// `INTER_LINEAR` in OpenCV's portable 8-bit arithmetic: 11-bit weights, and low bits dropped where it drops them.
pub(super) fn linear_bytes(source: Region<u8>, width: usize, height: usize) -> Plane<f32> {
    let pairs = |from: usize, to: usize| {
        centres(from, to).map(move |(before, fraction)| {
            let fraction = (before as f64 + fraction) as f32 - before as f32;
            let fixed = |weight: f32| (weight * 2048.0).round_ties_even() as i32;
            [(clamped(before, from), fixed(1.0 - fraction)), (clamped(before + 1, from), fixed(fraction))]
        })
    };
    let across: Vec<_> = pairs(source.width, width).collect();
    let mut data = Vec::with_capacity(width * height);
    for [(above, above_weight), (below, below_weight)] in pairs(source.height, height) {
        let (above, below) = (source.row(above), source.row(below));
        data.extend(across.iter().map(|&[(left, left_weight), (right, right_weight)]| {
            let blend = |row: &[u8], weight: i32| {
                let sum = i32::from(row[left]) * left_weight + i32::from(row[right]) * right_weight;
                ((sum >> 4) * weight) >> 16
            };
            ((blend(above, above_weight) + blend(below, below_weight) + 2) >> 2) as f32
        }));
    }
    Plane { width, height, data }
}
