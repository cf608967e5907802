//! The input: one model's predictions beside the truth.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// One model on one cohort. Every slice has one entry per case, sorted by patient and then by id.
#[derive(Clone, Debug)]
pub struct Sample<'a> {
    /// Each case's patient, ascending from 0. Samples that share this and the seed share their resamples.
    pub patients: &'a [u32],
    /// The number of patients.
    pub patient_count: usize,
    /// The classes; a binary task has one.
    pub classes: Vec<ClassSample<'a>>,
    /// Whether the classes are mutually exclusive, so that at most one is true and one is called.
    pub exclusive: bool,
}

/// One class of a [`Sample`].
#[derive(Clone, Copy, Debug)]
pub struct ClassSample<'a> {
    /// The name, for notes.
    pub name: &'a str,
    /// `None` leaves the case out for this class; its other entries are then not read.
    pub truth: &'a [Option<bool>],
    /// What cases are ranked by: `None` for hard labels. May be infinite, but not NaN.
    pub rank: Option<&'a [f64]>,
    /// `None` when the scores are not probabilities.
    pub probability: Option<&'a [f64]>,
    /// Whether each case is called positive: `None` when no threshold was set.
    pub decision: Option<&'a [bool]>,
    /// The threshold as a probability, whose odds weigh false positives in net benefit.
    pub threshold: Option<f64>,
}

/// Which classes a number is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", content = "index", rename_all = "snake_case")]
pub enum Scope {
    /// One class, by its place in the sample.
    Class(usize),
    /// The mean over the classes; for counts, the sum.
    Macro,
    /// Every pair of case and class pooled as one binary task.
    Micro,
    /// The mean over one of the groups of classes given to [`crate::analyse`].
    Group(usize),
}
