//! Patient weights for the bootstrap and the jackknife, a block of lanes at a time.

use std::borrow::Cow;
use std::sync::OnceLock;

use wide::bytemuck::cast;
use wide::{u8x16, u32x4};

use crate::resampling::generator::{Generator, count_four_draws};
use crate::resampling::lanes::{LANES, LOW_NIBBLES, MAX_WEIGHT, STRIP, Weights};

/// Resamples within this size are drawn once for all the analyses that share them.
const KEPT_BYTES: usize = 32 << 20;

const MAX_JACKKNIFE_GROUPS: usize = 200;

/// The stream that deals patients into jackknife groups. Resamples count up from 0.
const JACKKNIFE_STREAM: u32 = u32::MAX;

/// Each patient's weights in the first `used` lanes.
#[derive(Clone)]
pub(crate) struct Block {
    pub(crate) rows: Vec<Weights>,
    /// Each patient's greatest weight.
    pub(crate) most: Vec<u8>,
    pub(crate) used: usize,
}

/// The bootstrap: each resample draws as many patients as there are, with replacement. Analyses of the same patients can
/// share one, so that it is drawn once.
pub struct Resamples {
    pub(crate) patient_count: usize,
    pub(crate) seed: u32,
    kept: Vec<OnceLock<Block>>,
}

impl Resamples {
    /// Draws nothing yet. `count` says how many resamples are worth keeping.
    pub fn new(patient_count: usize, count: u32, seed: u32) -> Resamples {
        let blocks = (count as usize).div_ceil(LANES);
        let is_kept = blocks <= KEPT_BYTES / size_of::<Weights>() / patient_count.max(1);
        Resamples { patient_count, seed, kept: vec![OnceLock::new(); if is_kept { blocks } else { 0 }] }
    }

    /// `used` resamples from `first` on, which is a multiple of the lanes.
    pub(crate) fn block(&self, first: usize, used: usize) -> Cow<'_, Block> {
        let kept = self.kept.get(first / LANES).map(|kept| kept.get_or_init(|| self.draw(first, used)));
        kept.filter(|block| block.used == used)
            .map_or_else(|| Cow::Owned(self.draw(first, used)), Cow::Borrowed)
    }

    fn draw(&self, first: usize, used: usize) -> Block {
        let mut rows = vec![Weights::default(); self.patient_count];
        // Counting apart from the rows keeps the random writes in cache.
        let mut counts = vec![[0u8; 4]; self.patient_count];
        let mut packed = vec![u32x4::ZERO; self.patient_count];
        for start in (0..used).step_by(STRIP) {
            for four in (0..STRIP.min(used - start)).step_by(4) {
                count_four_draws(self.seed, (first + start + four) as u32, &mut counts);
                for (packed, counts) in packed.iter_mut().zip(&mut counts) {
                    let weights = u32x4::from_array(std::mem::take(counts).map(u32::from));
                    *packed |= weights.min(u32x4::splat(MAX_WEIGHT.into())) << four as u32;
                }
            }
            for (row, packed) in rows.iter_mut().zip(&mut packed) {
                row.0[start / STRIP] = std::mem::take(packed);
            }
        }
        Block { most: rows.iter().map(greatest).collect(), rows, used }
    }
}

fn greatest(row: &Weights) -> u8 {
    let nibbles = row.0.iter().flat_map(|&strip| [strip & LOW_NIBBLES, (strip >> 4) & LOW_NIBBLES]);
    nibbles.map(cast).fold(u8x16::ZERO, u8x16::max).reduce_max()
}

/// The grouped jackknife: lane g leaves out the g-th of at most 200 random groups of the scored patients.
pub(crate) fn jackknife(patient_count: usize, mut scored_patients: Vec<u32>, seed: u32) -> Block {
    Generator::new(seed, JACKKNIFE_STREAM).shuffle(&mut scored_patients);
    let used = scored_patients.len().min(MAX_JACKKNIFE_GROUPS);
    let mut rows = vec![Weights::ONES; patient_count];
    for (place, &patient) in scored_patients.iter().enumerate() {
        rows[patient as usize].clear(place % used);
    }
    Block { rows, most: vec![1; patient_count], used }
}
