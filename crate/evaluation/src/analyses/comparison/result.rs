//! Several models side by side.

use cxr_stats::{Difference, Metric, Scope, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Ranks, and each model against the reference on the cases and resamples that the two share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Leaderboard {
    pub metric: Metric,
    pub scope: Scope,
    /// The index of the model that the others are compared with.
    pub reference: usize,
    /// The best first, or in the order given if `unranked` is set.
    pub standings: Vec<Standing>,
    /// Why no ranking is claimed, if none is.
    #[serde(default)]
    pub why_unranked: Option<Unranked>,
    /// The same in words.
    pub unranked: Option<String>,
    /// How the ranking moves between runs, if the models share their runs' names.
    pub run_ranks: Option<RunRanks>,
    pub comparisons: Vec<PairedComparison>,
    /// Whether the ranks are on all cases, with a failure flagging nothing, though the estimates leave failures out.
    #[serde(default)]
    pub ranked_on_all_cases: bool,
    /// The models that are not ranked because another has a class that they lack.
    #[serde(default)]
    pub incomplete: Vec<usize>,
    #[serde(default)]
    pub changes: Vec<ChangedCalls>,
}

/// One model's place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Standing {
    pub model: usize,
    /// From 1; equal values share a rank.
    pub rank: Option<u32>,
    /// The share of resamples in which the model ranks first.
    pub first_share: Option<f64>,
    /// The best and the worst rank that the model could truly have, at the protocol's level.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank_interval: Option<[u32; 2]>,
    /// The last of the protocol's tie-breaks that it took to part the model from another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tie_broken_by: Option<Metric>,
}

/// A submission that was not scored. It holds nothing that a table says but the name of a class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct RefusedSubmission {
    /// That of its file or folder, which the report does not show.
    pub name: String,
    pub fault: SubmissionFault,
    pub line: Option<u32>,
    /// The class in whose column the fault lies.
    pub class: Option<String>,
}

/// What is wrong with a submission.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SubmissionFault {
    NotATable,
    BrokenRow,
    NoIds,
    /// None of its ids is in the truth.
    OtherIds,
    RepeatedId,
    NoScores,
    NotANumber,
    MissingCases,
    MissingClasses,
    /// Alone, it would have raised a question.
    Ambiguous,
    Other,
}

/// The rank of each model in each run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct RunRanks {
    /// The models that have runs.
    pub models: Vec<usize>,
    /// For each run, the rank of each of `models`.
    pub ranks: Vec<Vec<u32>>,
    /// In how many runs the ranking differs from that of the means.
    pub changed: u32,
}

/// One model minus the reference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct PairedComparison {
    pub model: usize,
    pub scope: Scope,
    pub metric: Metric,
    pub difference: Difference,
    /// Whether it belongs to Holm's family. The others are exploratory.
    pub primary: bool,
    pub p_holm: Option<f64>,
    /// With a stated margin: whether the whole interval lies on its better side.
    #[serde(default)]
    pub non_inferior: Option<Verdict>,
}

/// Why no ranking is claimed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Unranked {
    TooFewPatients,
    TooFewValues,
    DifferentClasses,
}

/// The cases of one class that a model calls otherwise than the reference does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ChangedCalls {
    pub model: usize,
    pub class: usize,
    /// The positive cases that both were scored on.
    pub positives: u32,
    pub negatives: u32,
    pub newly_missed: u32,
    pub newly_found: u32,
    /// New false alarms.
    pub newly_flagged: u32,
    /// False alarms that are gone.
    pub newly_cleared: u32,
}
