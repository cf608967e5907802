//! Who was scored, as counts.

use cxr_cohort::Cohort;

use crate::evaluation::{ClassSummary, CohortSummary};

impl CohortSummary {
    pub(crate) fn of(cohort: &Cohort) -> Self {
        let class = |(at, name): (usize, &String)| {
            let truth = &cohort.truth[at];
            let cases = |side: bool| truth.iter().filter(|&&label| label == Some(side)).count() as u32;
            let patients = |side: bool| distinct_patients(cohort, |case| truth[case] == Some(side));
            ClassSummary {
                name: name.clone(),
                positives: cases(true),
                negatives: cases(false),
                positive_patients: patients(true),
                negative_patients: patients(false),
                unclear: cohort.label_counts[at],
                training_prevalence: cohort.training.as_ref().and_then(|training| training[at].prevalence()),
            }
        };
        Self {
            cases: cohort.ids.len() as u32,
            patients: cohort.patients_known.then_some(cohort.patient_ids.len() as u32),
            classes: cohort.classes.iter().enumerate().map(class).collect(),
        }
    }
}

impl ClassSummary {
    /// The share of positives among the cases that have a label.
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
