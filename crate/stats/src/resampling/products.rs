//! Sums of weight times value over patients, in every lane, without a multiplication for each.
//!
//! Weights are small whole numbers, so two patients together can add only a few dozen different amounts. Those are worked
//! out once, and each lane looks up its own.

use std::hint::black_box;

use wide::bytemuck::cast_ref;
use wide::{f64x2, u32x4};

use crate::resampling::lanes::{LANES, LOW_NIBBLES, STRIP};
use crate::resampling::weights::Block;

/// The couples of patients that are added in one pass over the sums.
const COUPLES: usize = 4;

/// Two sums for each lane.
#[derive(Clone, Default)]
pub(crate) struct Products {
    /// Empty while nothing is added.
    sums: Vec<f64x2>,
    waiting: [(u32, f64x2); 2 * COUPLES],
    count: usize,
}

/// What a couple adds, by the byte that holds its two weights; and that byte for each lane.
pub(crate) struct Tables {
    amounts: [[f64x2; 256]; COUPLES],
    bytes: [[u32x4; LANES / 16]; COUPLES],
}

impl Tables {
    pub(crate) const EMPTY: Tables =
        Tables { amounts: [[f64x2::ZERO; 256]; COUPLES], bytes: [[u32x4::ZERO; LANES / 16]; COUPLES] };
}

impl Products {
    #[inline]
    pub(crate) fn add(&mut self, patient: u32, values: f64x2, block: &Block, tables: &mut Tables) {
        self.waiting[self.count % (2 * COUPLES)] = (patient, values);
        self.count += 1;
        if self.count == 2 * COUPLES {
            self.settle(block, tables);
        }
    }

    /// Adds the patients that are waiting.
    #[inline(never)]
    pub(crate) fn settle(&mut self, block: &Block, tables: &mut Tables) {
        if self.count == 0 {
            return;
        }
        self.waiting[std::mem::take(&mut self.count)..].fill((0, f64x2::ZERO));
        // A WebAssembly engine would build a vector constant anew at each use.
        let (low, weights) = black_box((LOW_NIBBLES, &WEIGHTS));
        let couples = self.waiting.as_chunks().0.iter().zip(&mut tables.amounts).zip(&mut tables.bytes);
        for ((&[(one, first), (other, second)], amounts), bytes) in couples {
            let (one, other) = (one as usize, other as usize);
            for eight in 0..=usize::from(block.most[one] >= 8) {
                let firsts: [f64x2; 8] = std::array::from_fn(|weight| weights[8 * eight + weight] * first);
                let rows = amounts.as_chunks_mut::<16>().0.iter_mut().zip(weights);
                for (row, &weight) in rows.take(usize::from(block.most[other]) + 1) {
                    let own = weight * second;
                    row[8 * eight..][..8]
                        .iter_mut()
                        .zip(firsts)
                        .for_each(|(amount, first)| *amount = first + own);
                }
            }
            let strips = block.rows[one].0.iter().zip(&block.rows[other].0);
            for (bytes, (&one, &other)) in bytes.as_chunks_mut().0.iter_mut().zip(strips) {
                *bytes = [(one & low) | ((other & low) << 4), ((one >> 4) & low) | (other & !low)];
            }
        }
        self.sums.resize(LANES, f64x2::ZERO);
        let bytes: &[[u8; LANES]; COUPLES] = cast_ref(&tables.bytes);
        for (sums, start) in self.sums.as_chunks_mut::<8>().0.iter_mut().zip((0..LANES).step_by(8)) {
            for (sum, place) in sums.iter_mut().zip(start..) {
                let amount =
                    |couple: usize| tables.amounts[couple][usize::from(bytes[couple][place % LANES])];
                *sum += (amount(0) + amount(1)) + (amount(2) + amount(3));
            }
        }
    }

    /// Adds other sums, both being settled.
    pub(crate) fn include(&mut self, other: &Products) {
        self.sums.resize(self.sums.len().max(other.sums.len()), f64x2::ZERO);
        self.sums.iter_mut().zip(&other.sums).for_each(|(sum, other)| *sum += *other);
    }

    /// One lane's sums. They are held in the order of the bytes: a strip's even nibbles, and then its odd ones.
    pub(crate) fn lane(&self, lane: usize) -> [f64; 2] {
        let (nibble, word) = (lane % STRIP / 4, lane % 4);
        let place = lane / STRIP * STRIP + 16 * (nibble % 2) + 4 * word + nibble / 2;
        self.sums.get(place).map_or([0.0; 2], |sums| sums.to_array())
    }
}

static WEIGHTS: [f64x2; 16] = {
    let (mut weights, mut weight) = ([f64x2::ZERO; 16], 0);
    while weight < 16 {
        weights[weight] = f64x2::splat(weight as f64);
        weight += 1;
    }
    weights
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resampling::lanes::{Weights, lane, sum_of};

    #[test]
    fn sums_equal_those_of_plain_products() {
        let mut random = fastrand::Rng::with_seed(7);
        for count in [0, 1, 7, 8, 9, 17, 18, 100] {
            let most: Vec<u8> = (0..count).map(|_| random.u8(..16)).collect();
            let plain: Vec<[u8; LANES]> =
                most.iter().map(|&most| std::array::from_fn(|_| random.u8(..=most))).collect();
            let pack = |own: &[u8; LANES]| {
                let mut row = Weights::default();
                for (lane, &weight) in own.iter().enumerate() {
                    row.0[lane / 32].as_mut_array()[lane % 4] |= u32::from(weight) << (lane % 32 / 4 * 4);
                }
                row
            };
            let block = Block { rows: plain.iter().map(pack).collect(), most, used: LANES };
            // Whole numbers, so that the order of a sum cannot matter.
            let values: Vec<[f64; 2]> =
                (0..count).map(|_| [0; 2].map(|_| random.i32(-999..999).into())).collect();
            let (mut products, mut tables, patients) =
                (Products::default(), Tables::EMPTY, Vec::from_iter(0..count));
            for (&patient, &values) in patients.iter().zip(&values) {
                products.add(patient, f64x2::from_array(values), &block, &mut tables);
            }
            products.settle(&block, &mut tables);
            let totals = sum_of(&patients, &block.rows);
            for index in 0..LANES {
                let weights = || plain.iter().map(|own| f64::from(own[index]));
                let expected =
                    [0, 1].map(|at| weights().zip(&values).map(|(weight, own)| weight * own[at]).sum());
                assert_eq!(products.lane(index), expected);
                assert_eq!(lane(&totals, index), weights().sum::<f64>());
            }
        }
    }
}
