//! Many resamples side by side: a patient's packed weights, and sums over patients.

use std::array;
use std::cell::Cell;
use std::hint::black_box;

use wide::bytemuck::{cast, cast_ref};
use wide::{f64x2, u32x4, u64x2};

/// The resamples in one sweep.
pub(crate) const LANES: usize = 256;

/// The SIMD vectors that hold one number for each lane.
pub(crate) const PAIRS: usize = LANES / 2;

/// The lanes whose weights fill one vector.
pub(crate) const STRIP: usize = 32;

/// One number for each resample.
pub(crate) type Lanes = [f64x2; PAIRS];

pub(crate) const ZEROS: Lanes = [f64x2::ZERO; PAIRS];

/// A weight has four bits. A patient is drawn more often than this about twice in 10^14 resamples.
pub(crate) const MAX_WEIGHT: u8 = 15;

pub(crate) const LOW_NIBBLES: u32x4 = u32x4::splat(0x0f0f_0f0f);

/// One patient's weight in each lane. Lane `32 * s + 4 * n + w` is the `n`th four bits of word `w` of strip `s`.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Weights(pub(crate) [u32x4; LANES / STRIP]);

impl Weights {
    pub(crate) const ONES: Weights = Weights([u32x4::splat(0x1111_1111); LANES / STRIP]);

    /// Zeroes a lane.
    pub(crate) fn clear(&mut self, lane: usize) {
        self.0[lane / STRIP].as_mut_array()[lane % 4] &= !(0xf << (4 * (lane % STRIP / 4)));
    }
}

/// A whole sum of weights in each lane.
pub(crate) type Counts = [u32x4; LANES / 4];

pub(crate) const NO_COUNTS: Counts = [u32x4::ZERO; LANES / 4];

#[inline(always)]
pub(crate) fn pair_of(counts: &Counts, pair: usize) -> f64x2 {
    let pairs: &[u64; PAIRS] = cast_ref(counts);
    f64x2::from_i32x4_lower2(cast(u64x2::splat(pairs[pair])))
}

/// The summed weights of a list of patients.
pub(crate) fn sum_of(patients: &[u32], rows: &[Weights]) -> Lanes {
    let mut sum = RunningSum::new(1);
    sum.add(patients, rows);
    array::from_fn(|pair| pair_of(&sum.slots[0], pair))
}

/// A growing sum of weights that remembers its last few values.
pub(crate) struct RunningSum {
    pub(crate) slots: Vec<Counts>,
    latest: usize,
}

impl RunningSum {
    /// A value stays in its slot until `kept` more have been made.
    pub(crate) fn new(kept: usize) -> RunningSum {
        RunningSum { slots: vec![NO_COUNTS; kept], latest: 0 }
    }

    /// Moves on to the next slot, and gives the last one.
    fn advance(&mut self) -> usize {
        let last = self.latest;
        self.latest = if last + 1 < self.slots.len() { last + 1 } else { 0 };
        last
    }

    /// Adds the weights of some patients, and gives the slot of the sum.
    #[inline]
    pub(crate) fn add(&mut self, patients: &[u32], rows: &[Weights]) -> usize {
        if !patients.is_empty() {
            self.add_some(patients, rows);
        }
        self.latest
    }

    /// Most of a bootstrap's additions happen here, 16 at a time in bytes, which are widened only before they could
    /// overflow.
    #[inline(never)]
    fn add_some(&mut self, patients: &[u32], rows: &[Weights]) {
        // A WebAssembly engine would build a vector constant anew at each use.
        let [low_nibbles, low_byte] = black_box([LOW_NIBBLES, u32x4::splat(0xff)]);
        let mut from = self.advance();
        let slots = Cell::from_mut(&mut self.slots[..]).as_slice_of_cells();
        let vectors = |slot: usize| slots[slot].as_array_of_cells();
        for chunk in patients.chunks(usize::from(u8::MAX / MAX_WEIGHT)) {
            let (before, after) = (vectors(from), vectors(self.latest));
            for half in [0, 4] {
                // The odd nibbles are summed on their own, and the even ones are what is left of the whole words.
                let (mut whole, mut odd) = ([u32x4::ZERO; 4], [u32x4::ZERO; 4]);
                for &patient in chunk {
                    for (strip, &weights) in rows[patient as usize].0[half..half + 4].iter().enumerate() {
                        whole[strip] += weights;
                        odd[strip] += (weights >> 4) & low_nibbles;
                    }
                }
                for strip in 0..4 {
                    let bytes = [whole[strip] - (odd[strip] << 4), odd[strip]];
                    for nibble in 0..8 {
                        let at = 8 * (half + strip) + nibble;
                        let sum = (bytes[nibble % 2] >> (8 * (nibble / 2) as u32)) & low_byte;
                        after[at].set(before[at].get() + sum);
                    }
                }
            }
            from = self.latest;
        }
    }

    /// As [`RunningSum::add`] for the first pair of lanes, with every weight 1.
    pub(crate) fn count(&mut self, patients: &[u32]) -> usize {
        let last = self.advance();
        self.slots[self.latest][0] = self.slots[last][0] + u32x4::splat(patients.len() as u32);
        self.latest
    }
}

/// Brings these patients' weights into the cache. No load waits for another, so their misses overlap.
#[inline(never)]
pub(crate) fn prefetch(patients: &[u32], rows: &[Weights]) {
    let touch = |row: &Weights| row.0[0].as_array()[0] ^ row.0[4].as_array()[0];
    black_box(patients.iter().fold(0, |seen, &patient| seen ^ touch(&rows[patient as usize])));
}

/// One lane's number.
#[inline]
pub(crate) fn lane(lanes: &Lanes, index: usize) -> f64 {
    lanes[index / 2].as_array()[index % 2]
}
