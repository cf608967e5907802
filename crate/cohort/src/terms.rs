//! The words that every stage shares.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::reading::LabelPolicy;

/// What a table is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TableRole {
    /// Labels.
    Truth,
    /// Scores or decisions.
    Predictions,
    /// Labels and scores in one file.
    Both,
    /// The cases that a model was trained on.
    Training,
    /// The list of images that a model run writes.
    ImageIndex,
    /// A table with neither labels nor scores that could be found.
    Unknown,
}

/// How a table holds its classes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TableLayout {
    /// One column for each class.
    ColumnPerClass,
    /// One column that names a class, or says yes or no.
    LabelColumn,
    /// One column that lists findings.
    List,
    /// One row for each case and class.
    Long,
}

/// How a prediction found its truth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum IdMatch {
    /// The ids are the same.
    Exact,
    /// The ids differ only in folder, extension or letter case.
    Loose,
    /// The ids differ in leading zeros.
    LeadingZeros,
    /// The truth names the folder that holds the image.
    ParentFolder,
    /// The truth holds a value from the image's DICOM header.
    Header,
    /// The rows are in the same order.
    Order,
}

/// Why a row was not scored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LeftOutReason {
    /// The benchmark's own rules exclude it.
    OutsideBenchmark,
    /// It belongs to the other part of the split.
    OtherSplit,
    /// A filter excludes it.
    Filtered,
    /// Its id is blank.
    NoId,
    /// It repeats another row.
    Repeated,
    /// Its id could match several rows.
    AmbiguousId,
    /// Its image could not be scored.
    ImageProblem,
    /// No prediction has its id.
    NoPrediction,
    /// Its score is blank or not a number.
    MissingScore,
    /// No truth row has its id.
    NoTruth,
    /// Another model has no prediction for it. Only saved evaluations hold this reason.
    NotInEveryModel,
    /// All its labels are uncertain or blank.
    NoLabel,
}

/// Why a case has no usable score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FailureReason {
    /// No row has its id.
    NoPrediction,
    /// Its score is blank.
    Blank,
    /// Its score is a word such as "Not processed".
    Word,
    /// Its score is a code such as -1 or 999.
    Code,
    /// It meets one of [`Reading::failed_when`](crate::Reading::failed_when).
    Status,
    /// Its image could not be read.
    Image,
    /// Its id could match several rows.
    AmbiguousId,
}

/// How many of a class's cases had no clear label, and what they counted as.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct LabelCounts {
    /// Cases marked uncertain.
    pub uncertain: u32,
    /// What those counted as.
    pub uncertain_as: LabelPolicy,
    /// Cases left blank.
    pub blank: u32,
    /// What those counted as.
    pub blank_as: LabelPolicy,
}

/// One class in the training list.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct TrainingClass {
    /// Positive training cases.
    pub positives: u32,
    /// Training cases with a label for this class: 0 when the list has no column for it.
    pub labelled: u32,
}

impl TrainingClass {
    /// The share of positives, if any case has a label.
    pub fn prevalence(self) -> Option<f64> {
        (self.labelled > 0).then(|| f64::from(self.positives) / f64::from(self.labelled))
    }
}
