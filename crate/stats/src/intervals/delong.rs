//! DeLong's variance of an AUROC, in Obuchowski's form for patients with several cases.

use crate::metrics::ranking::Ranking;
use crate::metrics::tally::Tally;

/// For each patient, how far their positive and their negative cases pull the AUROC from its value.
pub(crate) struct Placements(Vec<[f64; 2]>);

impl Placements {
    pub(crate) fn new(ranking: &Ranking, tally: &Tally, auroc: f64, patient_count: usize) -> Placements {
        let (positives, negatives) = (f64::from(tally.positives()), f64::from(tally.negatives()));
        let mut pulls = vec![[0.0; 2]; patient_count];
        let mut place = |patients: &[u32], side: usize, placement: f64| {
            let pull = (placement - auroc) / [positives, negatives][side];
            patients.iter().for_each(|&patient| pulls[patient as usize][side] += pull);
        };
        let (mut tp, mut tn) = (0.0, negatives);
        for step in ranking.steps_and_rest() {
            let (found, tied) = (step.positives.len() as f64, step.tied.len() as f64);
            tn -= step.above.len() as f64 + tied;
            place(step.above, 1, tp / positives);
            place(step.tied, 1, (tp + found / 2.0) / positives);
            place(step.positives, 0, (tn + tied / 2.0) / negatives);
            tp += found;
        }
        Placements(pulls)
    }

    /// The placements of the difference between two AUROCs on the same cases.
    pub(crate) fn minus(mut self, other: &Placements) -> Placements {
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            *own = [own[0] - other[0], own[1] - other[1]];
        }
        self
    }

    /// With one case for each patient, the cross term is 0 and this is DeLong's.
    pub(crate) fn standard_error(&self, tally: &Tally) -> f64 {
        let unbiased = |patients: u32| f64::from(patients) / (f64::from(patients) - 1.0);
        let moment = |a: usize, b: usize| self.0.iter().map(|pulls| pulls[a] * pulls[b]).sum::<f64>();
        let variance = unbiased(tally.sensitivity.patients) * moment(0, 0)
            + unbiased(tally.specificity.patients) * moment(1, 1)
            + 2.0 * unbiased(tally.prevalence.patients) * moment(0, 1);
        variance.max(0.0).sqrt()
    }
}
