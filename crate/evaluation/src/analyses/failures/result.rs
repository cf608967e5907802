//! What a model did not answer.

use cxr_cohort::FailureReason;
use cxr_stats::Estimate;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The cases with truth but no usable score. With several runs, a case has failed if it did so in any.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Failures {
    /// The cases with no score at all.
    pub cases: Failed,
    /// The same, by reason.
    pub reasons: Vec<(FailureReason, Failed)>,
    /// Follows `CohortSummary::classes`.
    pub classes: Vec<ClassFailures>,
}

/// The cases without a score for one class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ClassFailures {
    pub positives: Failed,
    pub negatives: Failed,
    /// How many of those have a score for another class.
    pub blank: u32,
}

/// A number of cases, and their share of those that the model was to score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Failed {
    pub count: u32,
    pub rate: Estimate,
}

/// The truth's classes that a model does not predict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct MissingClasses {
    pub count: u32,
    /// The classes that it does predict.
    pub scored: u32,
    /// Those of them whose names are no free text from a cell.
    pub names: Vec<String>,
}
