//! Cases in order of score, with the negatives between two positives folded into one run.

use std::hint::select_unpredictable;

use crate::metrics::task::Task;

/// The runs of a step, in their order in [`Ranking::patients`].
const RUNS: usize = 3;

/// The scores that are looked up together.
const BATCH: usize = 16;

/// Only the positives' scores are sorted: every ranking metric changes at those alone.
pub(crate) struct Ranking {
    /// The positives' distinct scores, highest first.
    thresholds: Vec<f64>,
    /// The lowest score among the negatives above each threshold, and in the rest.
    floors: Vec<f64>,
    pub(crate) runs: Runs,
}

/// A ranking without its scores, which is all that resampling needs.
pub(crate) struct Runs {
    /// Each case's patient, run after run.
    patients: Vec<u32>,
    /// Where each run starts, and where the last one ends.
    starts: Vec<u32>,
}

impl Ranking {
    pub(crate) fn new(task: Task) -> Ranking {
        let (mut thresholds, mut cases) = (Vec::new(), 0);
        task.visit_all(|case| {
            cases += 1;
            if case.positive {
                thresholds.push(case.rank());
            }
        });
        thresholds.sort_unstable_by(|a, b| b.total_cmp(a));
        thresholds.dedup();
        thresholds.shrink_to_fit();

        let mut starts = vec![0u32; RUNS * thresholds.len() + 2];
        let mut floors = vec![f64::INFINITY; thresholds.len() + 1];
        let (mut runs, search) = (Vec::with_capacity(cases), Search::new(&thresholds));
        for class in task.classes {
            for (scores, truth) in class.rank.unwrap_or_default().chunks(BATCH).zip(class.truth.chunks(BATCH))
            {
                if truth.iter().all(Option::is_none) {
                    continue;
                }
                for ((&score, truth), step) in scores.iter().zip(truth).zip(search.count_above(scores)) {
                    let Some(positive) = *truth else { continue };
                    let tied = search.padded[step] == score;
                    let floor = &mut floors[step];
                    *floor = select_unpredictable(!tied & (score < *floor), score, *floor);
                    let run = RUNS * step + usize::from(tied) + usize::from(tied & positive);
                    starts[run + 1] += 1;
                    runs.push(run as u32);
                }
            }
        }
        drop(search);
        for run in 1..starts.len() {
            starts[run] += starts[run - 1];
        }

        let mut patients = vec![0; cases];
        let (mut free, mut visited) = (starts.clone(), 0);
        task.visit_all(|case| {
            let place = &mut free[runs[visited] as usize];
            patients[*place as usize] = case.patient;
            *place += 1;
            visited += 1;
        });
        Ranking { thresholds, floors, runs: Runs { patients, starts } }
    }

    /// For each of [`Runs::steps_and_rest`], the lowest score among the negatives above its threshold, and the threshold.
    pub(crate) fn scores(&self) -> impl Iterator<Item = (f64, f64)> {
        self.floors.iter().copied().zip(self.thresholds.iter().chain(self.floors.last()).copied())
    }
}

impl Runs {
    /// Each case's patient, in the order of the steps.
    pub(crate) fn patients(&self) -> &[u32] {
        &self.patients
    }

    pub(crate) fn steps(&self) -> usize {
        (self.starts.len() - 2) / RUNS
    }

    /// The steps, and a last one for the negatives below every positive.
    pub(crate) fn steps_and_rest(&self) -> impl Iterator<Item = [&[u32]; RUNS]> {
        (0..self.steps()).map(|step| self.of_step(step)).chain([[self.run(RUNS * self.steps()), &[], &[]]])
    }

    /// What lowering the threshold to the next positive's score adds, by patient: the negatives above it, those at it,
    /// and the positives.
    pub(crate) fn of_step(&self, step: usize) -> [&[u32]; RUNS] {
        [self.run(RUNS * step), self.run(RUNS * step + 1), self.run(RUNS * step + 2)]
    }

    fn run(&self, run: usize) -> &[u32] {
        &self.patients[self.starts[run] as usize..self.starts[run + 1] as usize]
    }
}

/// Finds scores among descending thresholds. A score's leading bits give its bucket, and a short binary search the rest.
struct Search {
    /// The thresholds, and then NaN as far as a search can reach.
    padded: Vec<f64>,
    /// The thresholds before each bucket.
    before: Vec<u32>,
    highest: u32,
    shift: u32,
    fullest: usize,
}

impl Search {
    fn new(thresholds: &[f64]) -> Search {
        let [highest, lowest] =
            [thresholds.first(), thresholds.last()].map(|end| end.map_or(0, |&end| key(end)));
        let bits = |number: u32| u32::BITS - number.leading_zeros();
        let shift = bits(highest - lowest).saturating_sub(bits(thresholds.len() as u32) + 1);
        let before = vec![0; ((highest - lowest) >> shift) as usize + 1];
        let mut search = Search { padded: Vec::new(), before, highest, shift, fullest: 0 };
        for &threshold in thresholds {
            let bucket = search.bucket(threshold);
            search.before[bucket] += 1;
        }
        let mut passed = 0;
        for count in &mut search.before {
            search.fullest = search.fullest.max(*count as usize);
            passed += std::mem::replace(count, passed);
        }
        search.padded = [thresholds, &vec![f64::NAN; search.fullest + 1]].concat();
        search
    }

    #[inline]
    fn bucket(&self, score: f64) -> usize {
        ((self.highest.saturating_sub(key(score)) >> self.shift) as usize).min(self.before.len() - 1)
    }

    /// How many thresholds lie above each score. The searches run in step, so that none waits for its own loads.
    #[inline]
    fn count_above(&self, scores: &[f64]) -> [usize; BATCH] {
        let mut counts = [0; BATCH];
        counts
            .iter_mut()
            .zip(scores)
            .for_each(|(count, &score)| *count = self.before[self.bucket(score)] as usize);
        let mut candidates = self.fullest + 1;
        while candidates > 1 {
            let half = candidates / 2;
            for (count, &score) in counts.iter_mut().zip(scores) {
                *count += half * usize::from(self.padded[*count + half - 1] > score);
            }
            candidates -= half;
        }
        counts
    }
}

/// A whole number that never falls as the score rises.
#[inline]
fn key(score: f64) -> u32 {
    // Adding zero turns -0 into 0.
    let bits = (score as f32 + 0.0).to_bits();
    bits ^ (((bits as i32) >> 31) as u32 | 1 << 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_counts_the_thresholds_above_any_score() {
        let mut random = fastrand::Rng::with_seed(3);
        let odd = [0.0, -0.0, 1.0, 1e-300, -1e-300, 1e300, f64::MIN, f64::INFINITY, f64::NEG_INFINITY];
        for round in 0..300 {
            let (scale, centre) = (10f64.powi(random.i32(-12..4)), [0.0, 0.5, -3.0][round % 3]);
            let mut score = || match random.usize(..400) {
                at if at < odd.len() => odd[at],
                _ => centre + scale * (random.f64() - 0.3),
            };
            let scores: Vec<f64> = (0..2 * round + 1).map(|_| score()).collect();
            let mut thresholds = scores[..round].to_vec();
            thresholds.sort_by(|a, b| b.total_cmp(a));
            thresholds.dedup();
            let search = Search::new(&thresholds);
            for batch in scores.chunks(BATCH).chain([&odd[..]]) {
                for (score, found) in batch.iter().zip(search.count_above(batch)) {
                    assert_eq!(found, thresholds.iter().filter(|&own| own > score).count());
                }
            }
        }
    }
}
