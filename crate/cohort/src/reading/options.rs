//! The values that the fields of a reading can take.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What a column is used for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ColumnRole {
    /// Joins the files.
    Id,
    /// Groups cases by patient.
    Patient,
    /// Holds labels.
    Truth,
    /// Holds scores or decisions.
    Score,
    /// Names the class of each row, in long form.
    Class,
    /// Names the model of each row.
    Model,
    /// Names the run of each row.
    Run,
    /// Is only available for filters and subgroups.
    Other,
}

/// What a prediction file's numbers are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ScoreKind {
    /// From 0 to 1.
    Probability,
    /// Log-odds, before a sigmoid or softmax.
    Logit,
    /// Higher is more likely, on any scale.
    Score,
    /// 1 for yes and 0 for no.
    Decision,
}

/// What an uncertain or blank label counts as.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LabelPolicy {
    /// The case is left out for that class.
    #[default]
    LeaveOut,
    /// The case is negative.
    Negative,
    /// The case is positive.
    Positive,
}

/// A part of a split.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SplitPart {
    /// The validation cases.
    Val,
    /// The training cases.
    Train,
    /// Every case.
    All,
}

/// What to do with an output whose class never occurs in list-form truth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Unmatched {
    /// Do not score it.
    Skip,
    /// It was looked for and never found: score it as a class without positives.
    Absent,
}

/// What a missing row, a missing finding or a blank score means in an export.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Unlisted {
    /// The model saw the case and did not flag it.
    Negative,
}

/// Whether leading zeros tell ids apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LeadingZeros {
    /// `007` matches `7`.
    Ignore,
    /// `007` and `7` are different cases.
    Keep,
}

/// What to do with the rows that a workbook hides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HiddenRows {
    /// They count like the others.
    Take,
    /// They are left out, as by a filter.
    Leave,
}

/// What to do with patient ids that a spreadsheet has rounded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RoundedPatients {
    /// Use them as they are, which can only merge patients.
    Keep,
    /// Treat the cases as independent.
    Ignore,
}

/// How the scores of several images become one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Reduce {
    /// The highest.
    Max,
    /// The mean, on the scale of the file.
    Mean,
}

/// How several readers, or several rows, become one label.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Collapse {
    /// Positive when any says so.
    Any,
    /// Positive when more than half say so.
    Majority,
    /// Positive when all say so.
    All,
}

impl LabelPolicy {
    pub(crate) fn outcome(self) -> Option<bool> {
        match self {
            Self::LeaveOut => None,
            Self::Negative => Some(false),
            Self::Positive => Some(true),
        }
    }
}

impl SplitPart {
    /// The part that a cell or folder name stands for.
    pub(crate) fn named(word: &str) -> Option<Self> {
        match word.to_ascii_lowercase().as_str() {
            "train" | "training" => Some(Self::Train),
            "val" | "valid" | "validation" | "validate" => Some(Self::Val),
            _ => None,
        }
    }
}
