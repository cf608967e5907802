//! The 2 x 2 table, patient by patient.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::distribution::normal_critical;
use crate::estimate::Estimate;
use crate::intervals::proportion::Proportion;
use crate::metrics::task::Task;
use crate::note::Reason;
use crate::sample::ClassSample;

/// True negatives, false positives, false negatives and true positives.
pub(crate) type Cells = [u32; 4];

/// Each patient's own 2 x 2 table.
pub(crate) fn cells_by_patient(task: Task<'_>) -> impl Iterator<Item = (u32, Cells)> {
    task.by_patient().map(move |(patient, places)| {
        let mut cells = [0; 4];
        task.visit(places, |case| cells[2 * usize::from(case.positive) + usize::from(case.called())] += 1);
        (patient, cells)
    })
}

/// The proportions of a 2 x 2 table.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) sensitivity: Proportion,
    pub(crate) specificity: Proportion,
    pub(crate) ppv: Proportion,
    pub(crate) npv: Proportion,
    pub(crate) accuracy: Proportion,
    pub(crate) prevalence: Proportion,
    pub(crate) flagged: Proportion,
}

impl Tally {
    pub(crate) fn new(task: Task) -> Tally {
        let mut tally = Tally::default();
        for (_, [tn, fp, fn_, tp]) in cells_by_patient(task) {
            tally.sensitivity.add_patient(tp, tp + fn_);
            tally.specificity.add_patient(tn, tn + fp);
            tally.ppv.add_patient(tp, tp + fp);
            tally.npv.add_patient(tn, tn + fn_);
            tally.accuracy.add_patient(tp + tn, tp + tn + fp + fn_);
            tally.prevalence.add_patient(tp + fn_, tp + tn + fp + fn_);
            tally.flagged.add_patient(tp + fp, tp + tn + fp + fn_);
        }
        tally
    }

    pub(crate) fn cases(&self) -> u32 {
        self.prevalence.cases
    }

    pub(crate) fn positives(&self) -> u32 {
        self.sensitivity.cases
    }

    pub(crate) fn negatives(&self) -> u32 {
        self.specificity.cases
    }

    /// Whether any patient has more than one case.
    pub(crate) fn is_clustered(&self) -> bool {
        self.prevalence.patients < self.prevalence.cases
    }
}

/// One class's 2 x 2 table, with Wilson's intervals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TwoByTwo {
    /// True positives.
    pub tp: u32,
    /// False positives.
    pub fp: u32,
    /// True negatives.
    pub tn: u32,
    /// False negatives.
    #[serde(rename = "fn")]
    pub fn_: u32,
    /// True positives among positive cases.
    pub sensitivity: Estimate,
    /// True negatives among negative cases.
    pub specificity: Estimate,
    /// True positives among positive calls.
    pub ppv: Estimate,
    /// True negatives among negative calls.
    pub npv: Estimate,
    /// Right calls among all cases.
    pub accuracy: Estimate,
}

/// Counts one class in a single pass. The slices are as in a [`crate::Sample`].
pub fn two_by_two(truth: &[Option<bool>], decision: &[bool], patients: &[u32], level: f64) -> TwoByTwo {
    let class = ClassSample {
        name: "",
        truth,
        rank: None,
        probability: None,
        decision: Some(decision),
        threshold: None,
    };
    let patient_count = patients.last().map_or(0, |&last| last as usize + 1);
    let tally = Tally::new(Task { patients, patient_count, classes: &[class] });
    let z = normal_critical(level);
    TwoByTwo {
        tp: tally.sensitivity.successes,
        fp: tally.negatives() - tally.specificity.successes,
        tn: tally.specificity.successes,
        fn_: tally.positives() - tally.sensitivity.successes,
        sensitivity: tally.sensitivity.estimate(z, Reason::NoPositives),
        specificity: tally.specificity.estimate(z, Reason::NoNegatives),
        ppv: tally.ppv.estimate(z, Reason::NoPositiveCalls),
        npv: tally.npv.estimate(z, Reason::NoNegativeCalls),
        accuracy: tally.accuracy.estimate(z, Reason::NoCases),
    }
}
