//! The 2 x 2 table, patient by patient.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::distribution::normal_critical;
use crate::estimate::Estimate;
use crate::intervals::proportion::Proportion;
use crate::intervals::sizes::Sizes;
use crate::metrics::task::Task;
use crate::note::Reason;
use crate::sample::ClassSample;
use crate::sampling::Design;
use crate::sampling::posterior::Question;

/// True negatives, false positives, false negatives and true positives.
pub(crate) type Cells = [u32; 4];

/// Each patient's own 2 x 2 table.
pub(crate) fn cells_by_patient(task: Task<'_>) -> Vec<Cells> {
    let mut cells = vec![[0; 4]; task.patient_count];
    task.visit_all(|case| cells[case.patient as usize][case.cell()] += 1);
    cells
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
    /// How the positive and the negative cases are spread over patients.
    sides: [Sizes; 2],
}

impl Tally {
    pub(crate) fn new(task: Task) -> Tally {
        let (mut patients, mut total) = (Vec::new(), [0; 4]);
        if task.classes.len() == 1 && task.has_single_cases() {
            task.visit_all(|case| total[case.cell()] += 1);
        } else {
            patients = cells_by_patient(task);
            patients.retain(|&cells| cells != [0; 4]);
        }
        // Each is given the cells that are its successes, and those that are its cases.
        let share = |successes: Cells, cases: Cells| {
            let among = |own: Cells, cells: &Cells| (0..4).map(|cell| own[cell] * cells[cell]).sum();
            match patients.is_empty() {
                true => Proportion::of_single_cases(among(successes, &total), among(cases, &total)),
                false => {
                    Proportion::of(patients.iter().map(|own| (among(successes, own), among(cases, own))))
                }
            }
        };
        let (sensitivity, specificity) =
            (share([0, 0, 0, 1], [0, 0, 1, 1]), share([1, 0, 0, 0], [1, 1, 0, 0]));
        Tally {
            sensitivity,
            specificity,
            ppv: share([0, 0, 0, 1], [0, 1, 0, 1]),
            npv: share([1, 0, 0, 0], [1, 0, 1, 0]),
            accuracy: share([1, 0, 0, 1], [1; 4]),
            prevalence: share([0, 0, 1, 1], [1; 4]),
            flagged: share([0, 1, 0, 1], [1; 4]),
            sides: match task.classes {
                [_] => [sensitivity.sizes, specificity.sizes],
                _ => [true, false].map(|side| pooled_sizes(task, side)),
            },
        }
    }

    /// Gives the proportions of one class their weights. An unread case could be positive or negative, but only
    /// with the call that it has.
    pub(crate) fn weigh(&mut self, class: &ClassSample, design: &Design) {
        /// What the true negatives, false positives, false negatives and true positives count as.
        type Marks = [Option<bool>; 4];
        const YES: Option<bool> = Some(true);
        const NO: Option<bool> = Some(false);
        let shares: [(&mut Proportion, Marks); 7] = [
            (&mut self.sensitivity, [None, None, NO, YES]),
            (&mut self.specificity, [YES, NO, None, None]),
            (&mut self.ppv, [None, NO, None, YES]),
            (&mut self.npv, [YES, None, NO, None]),
            (&mut self.accuracy, [YES, NO, NO, YES]),
            (&mut self.prevalence, [NO, NO, YES, YES]),
            (&mut self.flagged, [NO, YES, NO, YES]),
        ];
        let call = |case: usize| usize::from(class.decision.is_some_and(|calls| calls[case]));
        for (proportion, marks) in shares {
            let question = Question {
                mark: &|case| marks[2 * usize::from(class.truth[case]?) + call(case)],
                could_be: &|case, mark| {
                    class.truth[case].is_some()
                        && [marks[call(case)], marks[2 + call(case)]].contains(&Some(mark))
                },
            };
            proportion.weigh(design, question);
        }
    }

    pub(crate) fn cells(&self) -> Cells {
        let (tn, tp) = (self.specificity.successes, self.sensitivity.successes);
        [tn, self.negatives() - tn, self.positives() - tp, tp]
    }

    /// The degrees of freedom of the side with fewer. `None` if both are spread evenly over their patients.
    pub(crate) fn uneven_freedom(&self) -> Option<f64> {
        let [positive, negative] = self.sides;
        (!positive.is_even() || !negative.is_even()).then(|| positive.freedom().min(negative.freedom()))
    }

    /// The widening of the side that needs more.
    pub(crate) fn widening(&self, z: f64) -> f64 {
        self.sides[0].widening(z).max(self.sides[1].widening(z))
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

/// A case counts once, however many of its classes are on this side.
fn pooled_sizes(task: Task, side: bool) -> Sizes {
    let (mut sizes, mut is_on_side) = (Sizes::default(), vec![false; task.patients.len()]);
    for class in task.classes {
        is_on_side.iter_mut().zip(class.truth).for_each(|(is, &truth)| *is |= truth == Some(side));
    }
    for (_, places) in task.by_patient() {
        sizes.add_patient(is_on_side[places].iter().map(|&is| u32::from(is)).sum());
    }
    sizes
}

/// One class's 2 x 2 table, with Wilson's intervals, or with weights the posterior ones. Its counts are of cases read.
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
    /// With weights: the weight of the true negatives, false positives, false negatives and true positives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub population: Option<[f64; 4]>,
}

/// Counts one class in a single pass. The slices are as in a [`crate::Sample`].
pub fn two_by_two(truth: &[Option<bool>], decision: &[bool], patients: &[u32], level: f64) -> TwoByTwo {
    two_by_two_weighted(truth, decision, patients, level, None)
}

/// As [`two_by_two`], for the population behind a design if there is one.
pub fn two_by_two_weighted(
    truth: &[Option<bool>],
    decision: &[bool],
    patients: &[u32],
    level: f64,
    design: Option<&Design>,
) -> TwoByTwo {
    let class = ClassSample {
        name: "",
        truth,
        rank: None,
        probability: None,
        decision: Some(decision),
        threshold: None,
    };
    let patient_count = patients.last().map_or(0, |&last| last as usize + 1);
    let mut tally = Tally::new(Task { patients, patient_count, classes: &[class] });
    let population = design.map(|design| {
        tally.weigh(&class, design);
        let mut cells = [0.0; 4];
        for ((truth, &called), weight) in truth.iter().zip(decision).zip(design.weights()) {
            truth
                .iter()
                .for_each(|&positive| cells[2 * usize::from(positive) + usize::from(called)] += weight);
        }
        cells
    });
    let (z, [tn, fp, fn_, tp]) = (normal_critical(level), tally.cells());
    TwoByTwo {
        tp,
        fp,
        tn,
        fn_,
        population,
        sensitivity: tally.sensitivity.estimate(z, Reason::NoPositives),
        specificity: tally.specificity.estimate(z, Reason::NoNegatives),
        ppv: tally.ppv.estimate(z, Reason::NoPositiveCalls),
        npv: tally.npv.estimate(z, Reason::NoNegativeCalls),
        accuracy: tally.accuracy.estimate(z, Reason::NoCases),
    }
}
