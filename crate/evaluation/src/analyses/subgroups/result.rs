//! The results broken down by a column.

use cxr_stats::{Difference, Estimate, Metric};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::results::judged::{CriterionVerdict, OtherCount, RunSpread};
use crate::results::scoped::Scoped;

/// The results broken down by one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct SubgroupColumn {
    pub column: String,
    pub levels: Vec<SubgroupLevel>,
    /// How many levels the report hides; always 0 outside it.
    pub hidden: u32,
    /// For each model, the criteria that are not met in those.
    #[serde(default)]
    pub hidden_unmet: Vec<u32>,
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
    /// The figures with its failed cases counted in the other ways. Empty if none failed.
    #[serde(default)]
    pub beside: Vec<OtherCount>,
    /// Follows `Protocol::criteria`, if they apply in each group of this column.
    #[serde(default)]
    pub verdicts: Vec<CriterionVerdict>,
    /// Where the model does worse here than on the other cases, by more than chance explains.
    #[serde(default)]
    pub gaps: Vec<Gap>,
    /// The classes with too few positive patients here to tell.
    #[serde(default)]
    pub too_small: Vec<usize>,
}

/// A subgroup's shortfall in one metric of one class.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Gap {
    pub class: usize,
    pub metric: Metric,
    /// One-sided, after Holm's correction for all of the model's groups, classes and tested metrics.
    pub p_holm: f64,
}
