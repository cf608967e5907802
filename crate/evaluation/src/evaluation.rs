//! An Evaluation: the small, serialisable summary that page, report and command line display.

use std::collections::BTreeMap;

use cxr_cohort::{LabelCounts, Leakage, LedgerSummary, ScoreKind};
use cxr_stats::{Curves, Difference, Estimate, HistogramBin, Metric, Scope, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::protocol::{Criterion, Protocol};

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

/// Who was scored.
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

/// One value for each metric at each scope. A metric that does not apply is absent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Scoped<T> {
    /// Follows `CohortSummary::classes`.
    pub classes: Vec<BTreeMap<Metric, T>>,
    /// The mean over classes (scope `macro`). Empty in a binary task, unless the protocol leads with mAP.
    pub mean: BTreeMap<Metric, T>,
    /// All classes pooled (scope `micro`). Empty in a binary task.
    pub pooled: BTreeMap<Metric, T>,
    /// Follows `Evaluation::groups`.
    pub groups: Vec<BTreeMap<Metric, T>>,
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
}

/// How a metric varies between the runs of one model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct RunSpread {
    /// The sample standard deviation, if two runs or more define the metric.
    pub sd: Option<f64>,
    pub lowest: f64,
    pub highest: f64,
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
    /// The file holds decisions.
    Given,
    /// Uncalibrated scores without a threshold: there are no decisions.
    Unset,
}

/// A criterion judged twice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct CriterionVerdict {
    pub criterion: Criterion,
    pub scope: Scope,
    /// Inconclusive only if the metric is undefined.
    pub on_estimate: Verdict,
    pub on_interval: Verdict,
}

/// The results broken down by one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct SubgroupColumn {
    pub column: String,
    pub levels: Vec<SubgroupLevel>,
    /// How many levels the report hides; always 0 outside it.
    pub hidden: u32,
}

/// The cases that share one value of a column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct SubgroupLevel {
    pub value: String,
    pub cases: u32,
    pub patients: u32,
    /// Follows `Evaluation::models`.
    pub models: Vec<SubgroupResult>,
}

/// One model on one subgroup.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct SubgroupResult {
    pub estimates: Scoped<Estimate>,
    pub spread: Option<Scoped<RunSpread>>,
    /// The subgroup minus all other cases.
    pub from_rest: Scoped<Difference>,
}

/// Several models on the same cases and the same resamples.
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
    pub unranked: Option<String>,
    /// How the ranking moves between runs, if the models share their runs' names.
    pub run_ranks: Option<RunRanks>,
    pub comparisons: Vec<PairedComparison>,
}

/// One model's place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Standing {
    pub model: usize,
    /// From 1; equal values share a rank.
    pub rank: Option<u32>,
    /// The share of resamples in which the model ranks first.
    pub first_share: Option<f64>,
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
}

/// A warning that travels with the result. Its text names no file, case or patient.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ResultWarning {
    pub severity: Severity,
    /// The models it is about; empty if it is about all.
    pub models: Vec<usize>,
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
