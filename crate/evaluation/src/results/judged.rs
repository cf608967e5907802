//! What stands beside a model's estimates, on all cases or on a subgroup.

use cxr_cohort::LabelPolicy;
use cxr_stats::{Estimate, Judgement, Scope, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::scoped::Scoped;
use crate::protocol::Criterion;

/// How a metric varies between the runs of one model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct RunSpread {
    /// The sample standard deviation, if two runs or more define the metric.
    pub sd: Option<f64>,
    pub lowest: f64,
    pub highest: f64,
}

/// The same figures with failed cases counted in another way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct OtherCount {
    /// `LeaveOut` gives the processed cases, and `Negative` all cases, with a failure flagging nothing.
    pub failed_as: LabelPolicy,
    pub estimates: Scoped<Estimate>,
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
    /// Follows the `beside` of the model or subgroup.
    #[serde(default)]
    pub beside: Vec<Judgement>,
}

impl CriterionVerdict {
    /// Whether it is met with failed cases counted in one way, and not in another.
    pub fn depends_on_failures(&self) -> bool {
        self.beside
            .iter()
            .any(|other| (other.on_estimate == Verdict::Met) != (self.on_estimate == Verdict::Met))
    }
}

/// A cell of the 2 x 2 table, or those of its cases that the reference model has in the other cell of the row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum OutcomeCell {
    Tp,
    Fp,
    Tn,
    Fn,
    NewlyFound,
    NewlyFlagged,
    NewlyCleared,
    NewlyMissed,
}
