//! Who was scored, as counts.

use cxr_cohort::{Cohort, LabelPolicy};
use cxr_stats::count_sides;
use cxr_stats::sampling::Design;

use super::measurement::labels;
use super::models::Model;
use crate::results::{ClassSummary, CohortSummary};

/// Whether any model is scored on each case.
pub(super) fn counted_cases(cohort: &Cohort, models: &[Model], failed_as: LabelPolicy) -> Vec<bool> {
    let mut counted = vec![false; cohort.ids.len()];
    for run in models.iter().flat_map(|model| &model.runs) {
        for labels in (0..cohort.classes.len()).map(|class| labels(cohort, run, class, failed_as)) {
            counted.iter_mut().zip(labels.iter()).for_each(|(counts, label)| *counts |= label.is_some());
            if !counted.contains(&false) {
                return counted;
            }
        }
    }
    counted
}

/// Each class's share of positives in the population behind the counted cases.
pub(super) fn weighted_prevalences(cohort: &Cohort, counted: &[bool], design: &Design) -> Vec<Option<f64>> {
    let of_class = |labels: &Vec<Option<bool>>| {
        let mut sides = [0.0; 2];
        for ((label, weight), _) in labels.iter().zip(design.weights()).zip(counted).filter(|own| *own.1) {
            label.iter().for_each(|&side| sides[usize::from(side)] += weight);
        }
        (sides != [0.0; 2]).then(|| sides[1] / (sides[0] + sides[1]))
    };
    cohort.truth.iter().map(of_class).collect()
}

impl CohortSummary {
    pub(super) fn of(cohort: &Cohort, counted: &[bool], members: &[Vec<usize>]) -> Self {
        let class = |(at, name): (usize, &String)| {
            let [negative, positive] = count_sides(&cohort.patients, &cohort.truth[at], counted);
            ClassSummary {
                name: name.clone(),
                positives: positive.cases,
                negatives: negative.cases,
                positive_patients: positive.patients,
                negative_patients: negative.patients,
                members: members[at].clone(),
                unclear: cohort.label_counts[at],
                training_prevalence: cohort.training.as_ref().and_then(|training| training[at].prevalence()),
            }
        };
        Self {
            cases: counted.iter().filter(|&&counts| counts).count() as u32,
            patients: cohort.patients_known.then(|| distinct_patients(cohort, |case| counted[case])),
            classes: cohort.classes.iter().enumerate().map(class).collect(),
        }
    }
}

impl ClassSummary {
    /// The share of positives among the cases that have a label, whatever they weigh.
    pub fn prevalence(&self) -> Option<f64> {
        let labelled = f64::from(self.positives) + f64::from(self.negatives);
        (labelled > 0.0).then(|| f64::from(self.positives) / labelled)
    }
}

/// The patients who have at least one of the chosen cases. A patient's cases are neighbours.
pub(crate) fn distinct_patients(cohort: &Cohort, chosen: impl Fn(usize) -> bool) -> u32 {
    let mut last = None;
    let patients = cohort.patients.iter().enumerate();
    patients.filter(|&(case, &patient)| chosen(case) && last.replace(patient) != Some(patient)).count() as u32
}
