//! Sixty-four resamples side by side: a patient's packed weights, and sums over patients.

use std::hint::black_box;
use std::ops::Range;

use wide::bytemuck::{cast, cast_ref};
use wide::{f64x2, u32x4, u64x2};

/// The resamples in one sweep.
pub(crate) const LANES: usize = 64;

/// The SIMD vectors that hold one number for each lane.
pub(crate) const PAIRS: usize = LANES / 2;

/// One number for each resample.
pub(crate) type Lanes = [f64x2; PAIRS];

pub(crate) const ZEROS: Lanes = [f64x2::ZERO; PAIRS];

/// A weight has four bits. A patient is drawn more often than this about twice in 10^14 resamples.
const MAX_WEIGHT: u8 = 15;

/// One patient's weight in each lane. Lane `8 * n + w` is the `n`th four bits of word `w`.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Weights([u32x4; 2]);

impl Weights {
    pub(crate) const ONES: Weights = Weights([u32x4::splat(0x1111_1111); 2]);

    /// Sets the `eighth` eight lanes, which are still 0.
    #[inline]
    pub(crate) fn set_eight(&mut self, eighth: usize, weights: [u8; 8]) {
        let halves: [u32x4; 2] = cast(weights.map(u32::from));
        for (own, half) in self.0.iter_mut().zip(halves) {
            *own |= half.min(u32x4::splat(MAX_WEIGHT.into())) << (4 * eighth as u32);
        }
    }

    /// Zeroes a lane.
    pub(crate) fn clear(&mut self, lane: usize) {
        self.0[lane % 8 / 4].as_mut_array()[lane % 4] &= !(0xf << (4 * (lane / 8)));
    }

    /// Calls `visit` with each pair of lanes and its weights.
    #[inline(always)]
    pub(crate) fn for_each_pair(self, mut visit: impl FnMut(usize, f64x2)) {
        let mut halves = self.0;
        for eight in (0..PAIRS).step_by(4) {
            for (first, half) in [eight, eight + 2].into_iter().zip(&mut halves) {
                let four: u64x2 = cast(*half & u32x4::splat(0xf));
                visit(first, f64x2::from_i32x4_lower2(cast(four)));
                visit(first + 1, f64x2::from_i32x4_lower2(cast(four.interleave_high(four))));
                *half >>= 4;
            }
        }
    }
}

/// A whole sum of weights in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Counts([u32x4; LANES / 4]);

impl Counts {
    pub(crate) const ZERO: Counts = Counts([u32x4::ZERO; LANES / 4]);

    #[inline(always)]
    pub(crate) fn pair(&self, pair: usize) -> f64x2 {
        let pairs: &[u64; PAIRS] = cast_ref(&self.0);
        f64x2::from_i32x4_lower2(cast(u64x2::splat(pairs[pair])))
    }

    /// Most of a bootstrap's additions happen here, 16 at a time in bytes, which are widened only before
    /// they could overflow.
    #[inline(always)]
    fn add(&mut self, rows: &[Weights], [low_nibbles, low_byte]: [u32x4; 2]) {
        for chunk in rows.chunks(usize::from(u8::MAX / MAX_WEIGHT)) {
            // The even and then the odd nibbles, each of both halves.
            let mut bytes = [u32x4::ZERO; 4];
            for row in chunk {
                let [left, right] = row.0;
                let nibbles = [left, right, left >> 4, right >> 4];
                bytes.iter_mut().zip(nibbles).for_each(|(sum, nibbles)| *sum += nibbles & low_nibbles);
            }
            for sixteen in self.0.as_chunks_mut::<4>().0 {
                for (count, bytes) in sixteen.iter_mut().zip(&mut bytes) {
                    *count += *bytes & low_byte;
                    *bytes >>= 8;
                }
            }
        }
    }
}

/// The weights of a list of patients, in its order. They are fetched many at a time, so that in a large
/// cohort the cache misses overlap.
pub(crate) struct Gathered<'a> {
    patients: &'a [u32],
    block: &'a [Weights],
    fetched: [Weights; FETCHED],
    unread: Range<usize>,
    masks: [u32x4; 2],
}

const FETCHED: usize = 255;

impl<'a> Gathered<'a> {
    pub(crate) fn new(patients: &'a [u32], block: &'a [Weights]) -> Gathered<'a> {
        // A WebAssembly engine would build a vector constant anew at each use.
        let masks = black_box([u32x4::splat(0x0f0f_0f0f), u32x4::splat(0xff)]);
        Gathered { patients, block, fetched: [Weights::default(); FETCHED], unread: 0..0, masks }
    }

    /// Adds the weights of the next `wanted` patients.
    #[inline(always)]
    pub(crate) fn add_next(&mut self, counts: &mut Counts, mut wanted: usize) {
        while wanted > 0 {
            if self.unread.is_empty() {
                self.fetch();
            }
            let taken = wanted.min(self.unread.len());
            counts.add(&self.fetched[self.unread.start..][..taken], self.masks);
            self.unread.start += taken;
            wanted -= taken;
        }
    }

    #[inline(never)]
    fn fetch(&mut self) {
        let (next, rest) = self.patients.split_at(self.patients.len().clamp(1, FETCHED));
        for (row, &patient) in self.fetched.iter_mut().zip(next) {
            *row = self.block[patient as usize];
        }
        (self.patients, self.unread) = (rest, 0..next.len());
    }
}

/// One lane's number.
#[inline]
pub(crate) fn lane(lanes: &Lanes, index: usize) -> f64 {
    lanes[index / 2].as_array()[index % 2]
}
