//! An Evaluation: the small, serialisable summary that page, report and command line display.

pub(crate) mod judged;
mod redaction;
mod reopening;
pub(crate) mod scoped;
pub(crate) mod warning;

use cxr_cohort::{LabelCounts, Leakage, LedgerSummary, ScoreKind};
use cxr_stats::{Curves, Estimate, HistogramBin, Metric, Scope};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use self::judged::{CriterionVerdict, OtherCount, RunSpread};
use self::scoped::Scoped;
use self::warning::ResultWarning;
use crate::analyses::agree::TruthMaking;
use crate::analyses::comparison::result::{Leaderboard, RefusedSubmission};
use crate::analyses::decide::result::{Decided, Origin};
use crate::analyses::failures::result::{Failures, MissingClasses};
use crate::analyses::readers::AgainstReaders;
use crate::analyses::sample::Sampling;
use crate::analyses::subgroups::result::SubgroupColumn;
use crate::protocol::Protocol;

/// The results of scoring. It holds no case id and no patient id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Evaluation {
    /// The version of cxr-eval that computed it.
    pub software: String,
    /// The protocol, less any file name or id among its reading choices.
    pub protocol: Protocol,
    /// The resamples that were drawn; 0 while only point estimates are in.
    pub resamples: u32,
    pub inputs: Vec<InputDigest>,
    /// The model run that made the predictions, if they came from one.
    pub run: Option<RunRecord>,
    pub cohort: CohortSummary,
    pub ledger: LedgerSummary,
    pub leakage: Leakage,
    /// The groups of classes that `Scoped::groups` follows.
    pub groups: Vec<ClassGroup>,
    pub models: Vec<ModelResult>,
    pub subgroups: Vec<SubgroupColumn>,
    /// Present with two models or more.
    pub leaderboard: Option<Leaderboard>,
    /// The submissions that could not be scored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<RefusedSubmission>,
    /// Present if thresholds were chosen or probabilities recalibrated, here or in a locked protocol.
    #[serde(default)]
    pub origin: Option<Origin>,
    /// Present if the cases are a weighted sample.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sampling: Option<Sampling>,
    /// Present if the truth came with its readers' agreement.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub truth_making: Option<TruthMaking>,
    /// Present if readings were given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub readers: Option<AgainstReaders>,
    /// The gravest first.
    pub warnings: Vec<ResultWarning>,
}

/// The fingerprint of one input table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct InputDigest {
    /// What the table was used as, such as "Truth" or "Predictions 2".
    pub role: String,
    pub sha256: String,
}

/// What a model run used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct RunRecord {
    pub model_sha256: String,
    /// The recipe as saved JSON.
    pub recipe: String,
    /// The recipe in plain sentences.
    pub description: Vec<String>,
    /// What the run warned of, such as near-constant outputs. They name no file.
    pub warnings: Vec<String>,
}

/// The cases that any model was scored on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct CohortSummary {
    pub cases: u32,
    /// Absent when no patient column was found, so that every case counted as independent.
    pub patients: Option<u32>,
    pub classes: Vec<ClassSummary>,
}

/// The truth for one class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ClassSummary {
    pub name: String,
    pub positives: u32,
    pub negatives: u32,
    pub positive_patients: u32,
    pub negative_patients: u32,
    /// The uncertain and blank labels, and what they counted as.
    pub unclear: LabelCounts,
    pub training_prevalence: Option<f64>,
    /// For "any of these findings", those findings.
    #[serde(default)]
    pub members: Vec<usize>,
}

/// A named set of classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ClassGroup {
    pub name: String,
    /// Indices into `CohortSummary::classes`.
    pub classes: Vec<usize>,
    /// How its classes were chosen.
    pub basis: String,
}

/// Everything about one model, reader or ensemble.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ModelResult {
    /// The display name.
    pub name: String,
    /// The name it came with: the key of `ReportPlan::model_names`.
    pub source_name: String,
    /// Whether `source_name` is a file's stem, which the report must not show.
    pub named_after_file: bool,
    pub kind: ScoreKind,
    pub exclusive: bool,
    /// How many runs or models it averages, if it is an ensemble.
    pub ensemble_of: Option<u32>,
    /// How many runs it has. With several, `estimates` are their means and `classes` shows the first.
    pub runs: u32,
    pub estimates: Scoped<Estimate>,
    /// Present with several runs.
    pub spread: Option<Scoped<RunSpread>>,
    /// Follows `CohortSummary::classes`.
    pub classes: Vec<ClassDetail>,
    /// Where a class without positives counts as AP 0: the mean over the other classes.
    pub scorable_mean_ap: Option<Estimate>,
    /// Where the protocol asks for percentile intervals: mAP with the recommended interval.
    pub recommended_mean_ap: Option<Estimate>,
    /// Follows `Protocol::criteria`.
    pub verdicts: Vec<CriterionVerdict>,
    /// Where a benchmark's mean counts undefined classes or runs: the mean over the others.
    #[serde(default)]
    pub defined_means: Option<Scoped<Estimate>>,
    /// The figures with its failed cases counted in the other ways. Empty if none failed.
    #[serde(default)]
    pub beside: Vec<OtherCount>,
    /// Present if any case has no usable score for one of its classes.
    #[serde(default)]
    pub failures: Option<Failures>,
    /// Present if the truth has classes that it does not predict.
    #[serde(default)]
    pub missing_classes: Option<MissingClasses>,
    /// Its chosen thresholds, zones and recalibrations, if it has any.
    #[serde(default)]
    pub decided: Option<Decided>,
}

/// The decision rule and the figures' data for one class of one model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ClassDetail {
    pub rule: DecisionRule,
    /// Its thresholds are on the scale of `DecisionRule::Threshold`.
    pub curves: Curves,
    /// Probabilities, or else uncalibrated scores, by truth. Empty for a yes/no file.
    pub histogram: Vec<HistogramBin>,
}

/// How one class's scores became yes or no.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum DecisionRule {
    /// Positive at or above the value: a probability, or else an uncalibrated score.
    Threshold { value: f64 },
    /// Positive where the class has the highest score of all outputs.
    Argmax,
    /// The file holds decisions, alone or beside the scores.
    Given,
    /// Uncalibrated scores without a threshold: there are no decisions.
    Unset,
}

impl ModelResult {
    /// Whether it was scored on a class.
    pub fn predicts(&self, class: usize) -> bool {
        self.estimates.get(Scope::Class(class), Metric::Prevalence).is_some_and(|own| own.n > 0)
    }
}

impl Evaluation {
    /// Whether it was saved before failures were counted, gaps tested and subgroups' labels decided.
    pub(crate) fn is_unchecked(&self) -> bool {
        self.models[0].estimates.get(Scope::Class(0), Metric::FailureRate).is_none()
    }
}
