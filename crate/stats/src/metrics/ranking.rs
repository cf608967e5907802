//! Cases in order of score, with the negatives between two positives folded into one run.

use crate::metrics::task::Task;

/// The runs of a step, in their order in [`Ranking::patients`].
const RUNS: usize = 3;

/// The scores that are looked up together.
const BATCH: usize = 16;

/// Only the positives' scores are sorted: every ranking metric changes at those alone.
pub(crate) struct Ranking {
    /// The positives' distinct scores, highest first.
    thresholds: Vec<f64>,
    /// Each case's patient, run after run.
    patients: Vec<u32>,
    /// Where each run starts, and where the last one ends.
    starts: Vec<u32>,
    /// The lowest score in each step's `above`, and in the rest.
    floors: Vec<f64>,
}

/// What lowering the threshold to the next positive's score adds. Cases are given by their patient.
pub(crate) struct Step<'a> {
    pub(crate) threshold: f64,
    /// The negatives between the last threshold and this one.
    pub(crate) above: &'a [u32],
    /// The lowest score among those.
    pub(crate) floor: f64,
    /// The negatives at the threshold.
    pub(crate) tied: &'a [u32],
    /// The positives at the threshold.
    pub(crate) positives: &'a [u32],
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
        let mut runs = Vec::with_capacity(cases);
        for class in task.classes {
            for (scores, truth) in class.rank.unwrap_or_default().chunks(BATCH).zip(class.truth.chunks(BATCH))
            {
                for ((&score, truth), step) in scores.iter().zip(truth).zip(count_above(&thresholds, scores))
                {
                    let Some(positive) = *truth else { continue };
                    let tied = thresholds.get(step) == Some(&score);
                    if !tied && score < floors[step] {
                        floors[step] = score;
                    }
                    let run = RUNS * step + usize::from(tied) + usize::from(tied && positive);
                    starts[run + 1] += 1;
                    runs.push(run as u32);
                }
            }
        }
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
        Ranking { thresholds, patients, starts, floors }
    }

    /// Each case's patient, in the order of the steps.
    pub(crate) fn patients(&self) -> &[u32] {
        &self.patients
    }

    fn run(&self, run: usize) -> &[u32] {
        &self.patients[self.starts[run] as usize..self.starts[run + 1] as usize]
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        self.thresholds.iter().enumerate().map(|(step, &threshold)| Step {
            threshold,
            above: self.run(RUNS * step),
            floor: self.floors[step],
            tied: self.run(RUNS * step + 1),
            positives: self.run(RUNS * step + 2),
        })
    }

    /// The steps, and a last one for the negatives below every positive.
    pub(crate) fn steps_and_rest(&self) -> impl Iterator<Item = Step<'_>> {
        let last = self.thresholds.len();
        let floor = self.floors[last];
        self.steps().chain([Step {
            threshold: floor,
            above: self.run(RUNS * last),
            floor,
            tied: &[],
            positives: &[],
        }])
    }
}

/// How many of the descending thresholds lie above each score. The binary searches run in step, so that
/// none waits for its own loads.
#[inline]
fn count_above(thresholds: &[f64], scores: &[f64]) -> [usize; BATCH] {
    let mut counts = [0; BATCH];
    let mut candidates = thresholds.len() + 1;
    while candidates > 1 {
        let half = candidates / 2;
        for (count, &score) in counts.iter_mut().zip(scores) {
            *count += half * usize::from(thresholds[*count + half - 1] > score);
        }
        candidates -= half;
    }
    counts
}
