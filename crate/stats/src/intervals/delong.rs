//! The variance of an AUROC: DeLong's, in Obuchowski's form for patients with several cases, and the
//! jackknife's for patients who hold different numbers of them.

use crate::intervals::bootstrap::jackknife_error;
use crate::metrics::ranking::Runs;
use crate::metrics::tally::Tally;

/// For each patient, how far their positive and their negative cases pull the AUROC from its value.
pub(crate) struct Placements {
    pulls: Vec<[f64; 2]>,
    /// Where patients are uneven: the change in the AUROC without each.
    left_out: Option<Vec<f64>>,
}

impl Placements {
    pub(crate) fn new(runs: &Runs, tally: &Tally, auroc: f64, patient_count: usize) -> Placements {
        let (positives, negatives) = (f64::from(tally.positives()), f64::from(tally.negatives()));
        let mut pulls = vec![[0.0; 2]; patient_count];
        let mut place = |patients: &[u32], side: usize, placement: f64| {
            let pull = (placement - auroc) / [positives, negatives][side];
            patients.iter().for_each(|&patient| pulls[patient as usize][side] += pull);
        };
        let (mut tp, mut tn) = (0.0, negatives);
        for [above, tied, found] in runs.steps_and_rest() {
            let (gained, ties) = (found.len() as f64, tied.len() as f64);
            tn -= above.len() as f64 + ties;
            place(above, 1, tp / positives);
            place(tied, 1, (tp + gained / 2.0) / positives);
            place(found, 0, (tn + ties / 2.0) / negatives);
            tp += gained;
        }
        let left_out = tally.uneven_freedom().map(|_| left_out(runs, &pulls, auroc, [positives, negatives]));
        Placements { pulls, left_out }
    }

    /// The placements of the difference between two AUROCs on the same cases.
    pub(crate) fn minus(mut self, other: &Placements) -> Placements {
        for (own, other) in self.pulls.iter_mut().zip(&other.pulls) {
            *own = [own[0] - other[0], own[1] - other[1]];
        }
        self.left_out
            .iter_mut()
            .flatten()
            .zip(other.left_out.iter().flatten())
            .for_each(|(own, other)| *own -= other);
        self
    }

    /// With one case for each patient, the cross term is 0 and this is DeLong's.
    pub(crate) fn standard_error(&self, tally: &Tally) -> f64 {
        if let Some(changes) = &self.left_out {
            return jackknife_error(changes);
        }
        let unbiased = |patients: u32| f64::from(patients) / (f64::from(patients) - 1.0);
        let moment = |a: usize, b: usize| self.pulls.iter().map(|pulls| pulls[a] * pulls[b]).sum::<f64>();
        let variance = unbiased(tally.sensitivity.patients) * moment(0, 0)
            + unbiased(tally.specificity.patients) * moment(1, 1)
            + 2.0 * unbiased(tally.prevalence.patients) * moment(0, 1);
        variance.max(0.0).sqrt()
    }
}

/// The change in the AUROC without each scored patient. The pulls count a pair of the patient's own cases twice.
fn left_out(runs: &Runs, pulls: &[[f64; 2]], auroc: f64, [positives, negatives]: [f64; 2]) -> Vec<f64> {
    #[derive(Clone, Copy, Default)]
    struct Own {
        positives: u32,
        negatives: u32,
        /// Pairs in the right order count 2, and tied ones 1.
        twice_ordered: u64,
    }
    let mut own = vec![Own::default(); pulls.len()];
    let pass = |own: &mut [Own], patients: &[u32], weight: u64, negatives: u32| {
        for &patient in patients {
            let own = &mut own[patient as usize];
            own.twice_ordered += weight * u64::from(own.positives);
            own.negatives += negatives;
        }
    };
    for [above, tied, found] in runs.steps_and_rest() {
        pass(&mut own, above, 2, 1);
        pass(&mut own, tied, 1, 1);
        found.iter().for_each(|&patient| own[patient as usize].positives += 1);
        pass(&mut own, tied, 1, 0);
    }
    let change = |(own, pulls): (&Own, &[f64; 2])| {
        let (own_positives, own_negatives) = (f64::from(own.positives), f64::from(own.negatives));
        let within = own.twice_ordered as f64 / 2.0 - auroc * own_positives * own_negatives;
        (within - positives * negatives * (pulls[0] + pulls[1]))
            / ((positives - own_positives) * (negatives - own_negatives))
    };
    own.iter().zip(pulls).filter(|(own, _)| own.positives + own.negatives > 0).map(change).collect()
}
