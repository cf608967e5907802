//! A protocol: every choice in scoring, as data.

mod built_in;
mod validation;

use std::collections::BTreeMap;

use cxr_cohort::{LabelPolicy, Reading, SplitPlan};
use cxr_stats::{Bound, Metric, StatsSettings};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::analyses::decide::plan::DecidePlan;
use crate::analyses::{agree, monitor, pool, readers, sample};
use crate::refusal::Refusal;
use crate::saved;

/// Every choice in scoring. A field left out of the JSON takes its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Protocol {
    /// A short name, such as `clinical`.
    pub name: String,
    /// What the protocol is for, in a sentence or two.
    pub description: String,
    /// What a reader of the results should know about the protocol itself.
    pub caveats: Vec<String>,
    /// The built-in recipe that goes with the protocol, if any.
    pub recipe: Option<String>,
    /// How the tables are read and joined.
    pub reading: Reading,
    /// The metrics that lead the results. The first is the primary one.
    pub headlines: Vec<Headline>,
    /// How scores become yes or no.
    pub decisions: Decisions,
    /// Combined classes, choosing thresholds, zones and recalibration.
    pub decide: DecidePlan,
    /// Intervals, calibration bins and clinical use.
    pub statistics: StatsSettings,
    /// What the model must achieve.
    pub criteria: Vec<Criterion>,
    /// Columns in each of whose groups every criterion must hold too.
    pub in_each: Vec<String>,
    /// Whether a criterion that is not met ends the command line with status 3.
    pub check: CriterionCheck,
    /// Groups of classes to average over.
    pub class_groups: ClassGroups,
    /// Columns to break the results down by.
    pub subgroups: Vec<SubgroupPlan>,
    /// How several models are set against each other.
    pub comparison: ComparisonPlan,
    /// How `split` divides patients.
    pub split: SplitPlan,
    /// What the report says beyond the numbers. Nothing here changes a result.
    pub report: ReportPlan,
    /// How cases are drawn to be read, and how they are weighted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sample: sample::SamplePlan,
    /// How readings become the truth.
    #[serde(default, skip_serializing_if = "is_default")]
    pub agree: agree::AgreePlan,
    /// How readings are laid out, and how readers are compared.
    #[serde(default, skip_serializing_if = "is_default")]
    pub readers: readers::ReadersPlan,
    /// How a model is followed over time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub monitor: monitor::MonitorPlan,
    /// What a site shares, and how sites are pooled.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pool: pool::PoolPlan,
}

/// A step that was never used leaves no trace in a saved protocol.
fn is_default<T: Default + PartialEq>(plan: &T) -> bool {
    *plan == T::default()
}

impl Protocol {
    /// Opens a saved protocol. `file` is for messages.
    pub fn from_json(file: &str, text: &str) -> Result<Self, Refusal> {
        let protocol: Self = saved::open(&saved::PROTOCOL, file, text)?;
        protocol.validate().map_err(|refusal| refusal.in_file(file))?;
        Ok(protocol)
    }

    /// The protocol as a file that [`Protocol::from_json`] opens.
    pub fn to_json(&self) -> String {
        saved::PROTOCOL.write(self)
    }

    /// The headlines, or sensitivity, specificity and AUROC if the protocol names none.
    pub fn leading_metrics(&self) -> Vec<Headline> {
        if self.headlines.is_empty() {
            [Metric::Sensitivity, Metric::Specificity, Metric::Auroc].map(Headline::plain).to_vec()
        } else {
            self.headlines.clone()
        }
    }

    /// What a failed case counts as in the figures that lead.
    pub fn failed_as(&self) -> LabelPolicy {
        self.reading.failed.unwrap_or_default()
    }

    /// The metric that ranks models.
    pub fn ranking_metric(&self) -> Metric {
        let primary =
            self.headlines.iter().map(|headline| headline.metric).find(|m| m.higher_is_better().is_some());
        self.comparison.metric.or(primary).unwrap_or(Metric::Auroc)
    }
}

/// A metric that leads the results: the class's own in a binary task, else the mean over classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Headline {
    pub metric: Metric,
    /// The protocol's own name for it, such as "mAP".
    #[serde(default)]
    pub label: Option<String>,
    /// Show one minus the metric. Exports keep the metric itself.
    #[serde(default)]
    pub complement: bool,
}

impl Headline {
    pub(crate) fn plain(metric: Metric) -> Self {
        Self { metric, label: None, complement: false }
    }
}

/// How scores become yes or no.
///
/// Thresholds apply to probabilities (logits are converted first), or to uncalibrated scores as they are.
/// Without one, mutually exclusive outputs go by argmax, other probabilities are cut at 0.5, and
/// uncalibrated scores give no decisions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Decisions {
    /// The threshold of every class that has none of its own.
    pub threshold: Option<f64>,
    /// Thresholds by class name.
    pub class_thresholds: BTreeMap<String, f64>,
    /// One model's own thresholds, by the name that it came with. They come before those above.
    pub model_thresholds: BTreeMap<String, ModelThresholds>,
    /// Which way an even call goes while no threshold is set.
    pub even_call: EvenCall,
    /// The thresholds were chosen after seeing these results.
    pub exploratory: bool,
}

/// The thresholds of one model, on its own scale.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct ModelThresholds {
    /// For every class that has none of its own.
    pub threshold: Option<f64>,
    pub class_thresholds: BTreeMap<String, f64>,
}

/// Which way a probability of exactly 0.5 goes while no threshold is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EvenCall {
    /// As any score at its threshold. The default.
    #[default]
    Positive,
    /// As argmax over negative, positive.
    Negative,
}

/// A requirement such as "sensitivity at least 0.95".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Criterion {
    pub metric: Metric,
    /// The class it applies to. Without one: the only class, or else the mean over classes.
    #[serde(default)]
    pub class: Option<String>,
    pub bound: Bound,
    /// A fraction, not a percentage.
    pub value: f64,
}

/// Which judgement of the criteria becomes the command line's exit status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CriterionCheck {
    /// Neither. The default.
    #[default]
    Off,
    /// Every estimate must meet its criterion.
    Estimate,
    /// Every whole interval must, so inconclusive fails too.
    Interval,
}

/// Groups of classes to average over.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct ClassGroups {
    /// Head, medium and tail by prevalence. If absent, only a training table with labels brings them.
    pub frequency: Option<FrequencyBands>,
    /// Classes that the model was trained on.
    pub seen: Vec<String>,
    /// Classes that it must find without training examples.
    pub unseen: Vec<String>,
    /// The user's own groups: class names by group name.
    pub custom: BTreeMap<String, Vec<String>>,
}

/// The prevalences that part head from medium, and medium from tail.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct FrequencyBands {
    pub head_above: f64,
    pub tail_below: f64,
}

impl Default for FrequencyBands {
    fn default() -> Self {
        Self { head_above: 0.1, tail_below: 0.01 }
    }
}

/// A column to break the results down by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct SubgroupPlan {
    /// A column's name, or several joined by `+` to cross them.
    pub column: String,
    /// For numbers: the ascending values at which a new band starts. If empty, a numeric column with
    /// many values gets age bands or quartiles, and a warning says so.
    #[serde(default)]
    pub bands: Vec<f64>,
}

/// How several models are set against each other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct ComparisonPlan {
    /// The metric that ranks the models and makes Holm's family. By default the primary one.
    pub metric: Option<Metric>,
    /// The model that the others are compared with. By default the first.
    pub reference: Option<String>,
    /// Also score the mean of each model's runs, or of all models if none has runs.
    pub ensemble: bool,
    /// How much worse than the reference a model may be and still count as not inferior.
    pub margin: Option<f64>,
    /// The metrics that order models with equal values, each in turn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tie_breaks: Vec<Metric>,
    /// The predictions are submissions: one that is refused is listed with its reason, and stops no other.
    #[serde(default, skip_serializing_if = "is_default")]
    pub submissions: bool,
    /// The names of files and folders are public, so the report may call models after them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub public_names: bool,
}

/// What the report says beyond the numbers. Empty statements are reported as "not stated".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct ReportPlan {
    pub title: String,
    /// What the model is for, and what is to be decided.
    #[serde(skip_serializing_if = "String::is_empty")]
    #[ts(as = "Option<String>", optional)]
    pub purpose: String,
    /// How the truth was established.
    pub reference_standard: String,
    /// Who could see what.
    pub blinding: String,
    /// How the cases were chosen.
    pub sampling: String,
    /// Where the threshold came from.
    pub threshold_origin: String,
    /// Display names by the name that a model came with ([`ModelResult::source_name`](crate::ModelResult)).
    pub model_names: BTreeMap<String, String>,
    /// Subgroups with fewer patients are hidden from the report.
    pub smallest_subgroup: u32,
    /// Whether AUROC, AP and the like are shown as percentages, as proportions always are.
    pub percent: bool,
}

impl Default for ReportPlan {
    fn default() -> Self {
        Self {
            title: String::new(),
            purpose: String::new(),
            reference_standard: String::new(),
            blinding: String::new(),
            sampling: String::new(),
            threshold_origin: String::new(),
            model_names: BTreeMap::new(),
            smallest_subgroup: 10,
            percent: false,
        }
    }
}
