//! What a cohort is warned of, as data.

use cxr_table::Label;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::reading::{LabelPolicy, RoundedPatients};

/// The subjects of warnings, the gravest first. Each occurs at most once in a cohort.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CohortWarningKind {
    /// Patients are in both the training list and the cohort.
    SharedPatients,
    /// File names are in both the training list and the cohort.
    SharedFiles,
    /// A column that is not a label predicts the label.
    Shortcut,
    /// The model had a hand in the truth.
    FlatteringTruth,
    /// Several cases have the same pixels.
    DuplicateImages,
    /// Truth rows were left out for want of a prediction.
    MissingPredictions,
    /// The runs of a model were each given other cases.
    PartialRuns,
    /// Rows were joined by position, which nothing can check.
    JoinedByOrder,
    /// An output never varies.
    ConstantOutputs,
    /// A spreadsheet has rounded the patient ids.
    RoundedPatients,
    /// Predictions were left out for want of truth.
    MissingTruth,
    /// Outputs or truth classes are not scored, as they have no partner.
    UnscoredClasses,
    /// Uncertain or blank labels were left out or given a value.
    UnclearLabels,
    /// Some cases have no patient id, and count as a patient each.
    BlankPatients,
}

/// One finding with its counts. Its `Display` gives the words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum Caution {
    /// Scored patients are in the training list.
    SharedPatients { count: u32 },
    /// Scored file names are in the training list.
    SharedFiles { count: u32 },
    /// Columns predict the label, the best of them this well.
    Shortcut { columns: Vec<String>, balanced_accuracy: f64 },
    /// Labels were read with the model's call shown, or else changed by a second look at discordant cases.
    FlatteringTruth { second_look: bool },
    /// Cases have the same pixels.
    DuplicateImages { cases: u32, groups: u32 },
    /// Rows of the truth have no usable prediction.
    MissingPredictions { rows: u32, of: u32 },
    /// The runs of a model share no case, and each has only so many.
    Folds { fewest: u32, most: u32, of: u32 },
    /// Rows were joined by position.
    JoinedByOrder,
    /// Both tables were joined by columns that only number their rows.
    JoinedByRowNumber,
    /// The scores of these classes never vary.
    ConstantOutputs { classes: Vec<String> },
    /// A spreadsheet has rounded the patient ids.
    RoundedPatients { rule: RoundedPatients },
    /// Rows of predictions have no truth.
    MissingTruth { rows: u32 },
    /// Outputs have no class in the truth.
    OutputsWithoutTruth { names: Vec<String> },
    /// Classes of the truth have no output. Names that come from cells are withheld.
    ClassesWithoutOutput { count: u32, names: Vec<String> },
    /// Labels are uncertain or blank.
    UnclearLabels { label: Label, count: u32, counted_as: LabelPolicy },
    /// Cases have no patient id.
    BlankPatients { cases: u32 },
}

impl Caution {
    /// The subject under which it is shown.
    pub fn kind(&self) -> CohortWarningKind {
        use CohortWarningKind as Kind;
        match self {
            Self::SharedPatients { .. } => Kind::SharedPatients,
            Self::SharedFiles { .. } => Kind::SharedFiles,
            Self::Shortcut { .. } => Kind::Shortcut,
            Self::FlatteringTruth { .. } => Kind::FlatteringTruth,
            Self::DuplicateImages { .. } => Kind::DuplicateImages,
            Self::MissingPredictions { .. } => Kind::MissingPredictions,
            Self::Folds { .. } => Kind::PartialRuns,
            Self::JoinedByOrder | Self::JoinedByRowNumber => Kind::JoinedByOrder,
            Self::ConstantOutputs { .. } => Kind::ConstantOutputs,
            Self::RoundedPatients { .. } => Kind::RoundedPatients,
            Self::MissingTruth { .. } => Kind::MissingTruth,
            Self::OutputsWithoutTruth { .. } | Self::ClassesWithoutOutput { .. } => Kind::UnscoredClasses,
            Self::UnclearLabels { .. } => Kind::UnclearLabels,
            Self::BlankPatients { .. } => Kind::BlankPatients,
        }
    }
}
