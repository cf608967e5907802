//! How many cases a study needs.

use cxr_stats::Metric;
use serde::Serialize;
use ts_rs::TS;

use super::request::PlanRequest;

/// The size of a study, with each goal's own.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct StudyPlan {
    /// The request, with what a pilot filled in.
    pub inputs: PlanRequest,
    pub pilot: Option<PilotUse>,
    /// The most that any goal which counts needs.
    pub cases: u32,
    /// How many of them are expected to be positive.
    pub positives: u32,
    pub patients: u32,
    pub goals: Vec<PlanGoal>,
}

/// What a plan took from a pilot.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct PilotUse {
    pub model: String,
    pub class: String,
    pub sentence: String,
}

/// One goal, sized by one method.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct PlanGoal {
    /// Observed over expected positives stands under `calibration_intercept`.
    pub metric: Metric,
    pub target: PlanTarget,
    pub method: PlanMethod,
    /// Whether the study must meet it, or it is only there for comparison.
    pub counts: bool,
    /// The factor for repeated patients, which the sizes include.
    pub design_effect: f64,
    pub cases: u32,
    pub positives: u32,
    pub note: Option<String>,
}

/// What a study must show of a metric.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "kind", content = "value", rename_all = "snake_case")]
pub enum PlanTarget {
    /// An interval twice this wide.
    HalfWidth(f64),
    /// An interval above this.
    Above(f64),
}

/// How a size was found. `docs/planning.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PlanMethod {
    Wilson,
    Buderer,
    ExactBinomial,
    NewcombeLogit,
    Riley,
    Obuchowski,
}
