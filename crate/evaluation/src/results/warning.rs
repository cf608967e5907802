//! The warnings that travel with a result, as values. `present::warnings` words them.

use cxr_cohort::Caution;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A warning that travels with the result. Its text names no file, case or patient.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ResultWarning {
    pub severity: Severity,
    /// The models it is about; empty if it is about all.
    pub models: Vec<usize>,
    /// What it is about. Absent where the warning came as words: from a model run, or an older file.
    #[serde(default)]
    pub concern: Option<Concern>,
    /// The same in words.
    pub text: String,
}

/// How much a warning matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The numbers may not mean what they seem to.
    Serious,
    /// It limits what can be concluded.
    Warning,
    /// It says how something was done.
    Note,
}

/// What a warning is about. Classes, models and subgroup columns are given by their places in the evaluation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Concern {
    /// What reading and joining the tables found, on one subject.
    Cohort {
        cautions: Vec<Caution>,
    },
    Exploratory,
    ThresholdOrigin,
    Unattained {
        model: usize,
    },
    NoPatients,
    EmptyClasses {
        classes: Vec<usize>,
    },
    ResamplesRaised,
    DefaultBands {
        column: usize,
    },
    OutsideBands {
        column: usize,
        cases: u32,
    },
    UnnamedGroups {
        column: usize,
        groups: u32,
    },
    TrainedUnseen {
        classes: Vec<usize>,
    },
    NotInTraining {
        classes: Vec<usize>,
    },
    FrequencyFromTestSet,
    AbsentClasses {
        unseen: bool,
        names: Vec<String>,
    },
    Reversed {
        classes: Vec<usize>,
    },
    /// Good ranking, but nearly no case is called positive, or else negative.
    FewCalls {
        classes: Vec<usize>,
        positive: bool,
    },
    NoThreshold,
    RefusedSubmissions,
    SharedThreshold,
    CallsReplaced {
        classes: Vec<usize>,
    },
    NotProbabilities,
    OnlyDecisions,
    SmallClasses {
        classes: Vec<usize>,
    },
    UnevenPatients {
        share: f64,
    },
    LostPositives {
        shares: Vec<(usize, f64)>,
    },
    /// These four are about `Evaluation::sampling`.
    Unread,
    Unreadable,
    OtherPopulation,
    ThinStrata,
    FailedCases {
        model: usize,
    },
    BlankScores {
        model: usize,
    },
    VerdictsDependOnFailures {
        criteria: u32,
    },
    MissingClasses {
        model: usize,
    },
    LostImages {
        cases: u32,
    },
    ZeroScores {
        cases: u32,
    },
    Unlisted {
        answers: u32,
    },
    SubgroupGaps {
        model: usize,
        gaps: u32,
    },
}
