//! Patient weights for the estimate, the bootstrap and the jackknife, in blocks of 64 lanes.

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::resampling::generator::Generator;
use crate::resampling::lanes::{LANES, Weights};

/// Blocks within this size are drawn once for all classes; later ones are drawn again for each.
const KEPT_BYTES: usize = 96 << 20;

const MAX_JACKKNIFE_GROUPS: usize = 200;

/// The stream that deals patients into jackknife groups. Resamples count up from 0.
const JACKKNIFE_STREAM: u32 = u32::MAX;

/// The bootstrap: each resample draws as many patients as there are, with replacement.
pub(crate) struct Resamples {
    patient_count: usize,
    count: usize,
    seed: u32,
    kept: Vec<OnceCell<Vec<Weights>>>,
}

impl Resamples {
    pub(crate) fn new(patient_count: usize, count: usize, seed: u32) -> Resamples {
        let affordable = KEPT_BYTES / (size_of::<Weights>() * patient_count.max(1));
        Resamples {
            patient_count,
            count,
            seed,
            kept: vec![OnceCell::new(); affordable.min(count.div_ceil(LANES))],
        }
    }

    /// The same resamples, each block drawn when it is needed and then dropped.
    pub(crate) fn unkept(&self) -> Resamples {
        Resamples { kept: Vec::new(), ..*self }
    }

    /// Each block, with the number of its lanes in use.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = (Cow<'_, [Weights]>, usize)> {
        (0..self.count).step_by(LANES).map(|first| {
            let used = LANES.min(self.count - first);
            let block = match self.kept.get(first / LANES) {
                Some(kept) => Cow::Borrowed(&kept.get_or_init(|| self.draw(first, used))[..]),
                None => Cow::Owned(self.draw(first, used)),
            };
            (block, used)
        })
    }

    fn draw(&self, first: usize, used: usize) -> Vec<Weights> {
        let mut block = vec![Weights::default(); self.patient_count];
        // Counting apart from the block keeps the random writes in cache.
        let mut counts = vec![[0u8; 8]; self.patient_count];
        for eight in (0..used).step_by(8) {
            counts.fill([0; 8]);
            for lane in eight..used.min(eight + 8) {
                let mut generator = Generator::new(self.seed, (first + lane) as u32);
                for _ in 0..self.patient_count {
                    let count = &mut counts[generator.below(self.patient_count as u32) as usize][lane % 8];
                    *count = count.wrapping_add(1);
                }
            }
            block.iter_mut().zip(&counts).for_each(|(weights, &counts)| weights.set_eight(eight / 8, counts));
        }
        block
    }
}

/// The grouped jackknife: lane g leaves out the g-th of at most 200 random groups of the scored patients.
pub(crate) struct Jackknife {
    patient_count: usize,
    /// The patient at place i is in group i modulo the number of groups.
    shuffled: Vec<u32>,
}

impl Jackknife {
    pub(crate) fn new(patient_count: usize, mut scored_patients: Vec<u32>, seed: u32) -> Jackknife {
        Generator::new(seed, JACKKNIFE_STREAM).shuffle(&mut scored_patients);
        Jackknife { patient_count, shuffled: scored_patients }
    }

    /// Each block, with the number of its lanes in use.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = (Vec<Weights>, usize)> {
        let groups = self.shuffled.len().min(MAX_JACKKNIFE_GROUPS);
        (0..groups).step_by(LANES).map(move |first| {
            let used = LANES.min(groups - first);
            let mut block = vec![Weights::ONES; self.patient_count];
            for round in self.shuffled.chunks(groups) {
                for (lane, &patient) in round.iter().skip(first).take(used).enumerate() {
                    block[patient as usize].clear(lane);
                }
            }
            (block, used)
        })
    }
}
