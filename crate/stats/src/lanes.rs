//! Sixty-four resamples side by side: a patient's packed weights, and sums over patients.

use wide::bytemuck::cast;
use wide::{f64x2, u32x4, u64x2};

/// The resamples in one sweep.
pub(crate) const LANES: usize = 64;

/// The SIMD vectors that hold one number for each lane.
pub(crate) const PAIRS: usize = LANES / 2;

/// One number for each resample.
pub(crate) type Lanes = [f64x2; PAIRS];

pub(crate) const ZEROS: Lanes = [f64x2::ZERO; PAIRS];

/// A weight has four bits. A patient is drawn more often than this about twice in 10^14 resamples.
pub(crate) const MAX_WEIGHT: u8 = 15;

/// One patient's weight in each lane. Lane `8 * n + w` is the `n`th four bits of word `w`.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Weights([u32; 8]);

impl Weights {
    pub(crate) const ONES: Weights = Weights([0x1111_1111; 8]);

    /// Sets a lane that is still 0.
    #[inline]
    pub(crate) fn set(&mut self, lane: usize, weight: u8) {
        self.0[lane % 8] |= u32::from(weight.min(MAX_WEIGHT)) << (4 * (lane / 8));
    }

    /// Zeroes a lane.
    pub(crate) fn clear(&mut self, lane: usize) {
        self.0[lane % 8] &= !(0xf << (4 * (lane / 8)));
    }

    /// Calls `visit` with each pair of lanes and its weights.
    #[inline(always)]
    pub(crate) fn for_each_pair(self, mut visit: impl FnMut(usize, f64x2)) {
        let mut halves: [u32x4; 2] = cast(self.0);
        for first in (0..PAIRS).step_by(4) {
            visit_eight(halves, u32x4::splat(0xf), first, &mut visit);
            halves = [halves[0] >> 4, halves[1] >> 4];
        }
    }
}

/// Visits the four pairs from `first` on, whose integers are the masked bits of `halves`.
#[inline(always)]
fn visit_eight(halves: [u32x4; 2], mask: u32x4, first: usize, visit: &mut impl FnMut(usize, f64x2)) {
    let low = |integers: u64x2| f64x2::from_i32x4_lower2(cast(integers));
    let (left, right): (u64x2, u64x2) = (cast(halves[0] & mask), cast(halves[1] & mask));
    visit(first, low(left));
    visit(first + 1, low(left.interleave_high(left)));
    visit(first + 2, low(right));
    visit(first + 3, low(right.interleave_high(right)));
}

/// Adds the weights of the listed patients to `sums`. Most of a bootstrap's additions happen here, 16 at
/// a time in bytes, which are widened only before they could overflow.
#[inline]
pub(crate) fn add_weights(sums: &mut Lanes, block: &[Weights], patients: &[u32]) {
    let low_bits = u32x4::splat(0x0f0f_0f0f);
    for chunk in patients.chunks(usize::from(u8::MAX / MAX_WEIGHT)) {
        let (mut even, mut odd) = ([u32x4::ZERO; 2], [u32x4::ZERO; 2]);
        for &patient in chunk {
            let [left, right]: [u32x4; 2] = cast(block[patient as usize].0);
            even = [even[0] + (left & low_bits), even[1] + (right & low_bits)];
            odd = [odd[0] + ((left >> 4) & low_bits), odd[1] + ((right >> 4) & low_bits)];
        }
        for sixteen in sums.as_chunks_mut::<8>().0 {
            let mut add = |pair: usize, weight: f64x2| sixteen[pair] += weight;
            visit_eight(even, u32x4::splat(0xff), 0, &mut add);
            visit_eight(odd, u32x4::splat(0xff), 4, &mut add);
            (even, odd) = ([even[0] >> 8, even[1] >> 8], [odd[0] >> 8, odd[1] >> 8]);
        }
    }
}

/// One lane's number.
#[inline]
pub(crate) fn lane(lanes: &Lanes, index: usize) -> f64 {
    lanes[index / 2].as_array()[index % 2]
}
