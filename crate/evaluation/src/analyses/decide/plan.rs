//! The protocol's choices for deciding on a threshold.

use std::collections::BTreeMap;

use cxr_stats::Metric;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::refusal::Refusal;

/// What the threshold is for, and what was settled on earlier cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct DecidePlan {
    /// Classes that are positive when any of their members is: the members by the new class's name.
    pub any: BTreeMap<String, Vec<String>>,
    /// Thresholds to choose on these cases. Of two for one class the first decides, and together they make zones.
    pub choose: Vec<Aim>,
    /// The chance that a chosen threshold keeps its promise on new patients.
    pub confidence: f64,
    /// Fits the probabilities to these cases.
    pub recalibrate: Option<Recalibrate>,
    /// Recalibrations that were fitted earlier.
    pub lines: Vec<Line>,
    /// Rule-out and rule-in thresholds that were set earlier.
    pub zones: Vec<ZoneLimits>,
    /// How the thresholds and lines of this protocol were arrived at.
    pub lock: Option<Lock>,
}

impl Default for DecidePlan {
    fn default() -> Self {
        Self {
            any: BTreeMap::new(),
            choose: Vec::new(),
            confidence: 0.95,
            recalibrate: None,
            lines: Vec::new(),
            zones: Vec::new(),
            lock: None,
        }
    }
}

/// "Sensitivity of at least 0.9", or the same of specificity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Aim {
    pub metric: Metric,
    /// Without one: each combined class, and each class that is in none.
    #[serde(default)]
    pub class: Option<String>,
    pub at_least: f64,
}

/// What is fitted on the logit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Recalibrate {
    Intercept,
    /// Intercept and slope.
    Logistic,
}

/// The new logit is `intercept + slope * logit`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Line {
    /// Without one, every model.
    #[serde(default)]
    pub model: Option<String>,
    pub class: String,
    pub intercept: f64,
    pub slope: f64,
}

/// Scores below `rule_out` are cleared, those from `rule_in` up are flagged, and the others need a reader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ZoneLimits {
    /// Without one, every model.
    #[serde(default)]
    pub model: Option<String>,
    /// Without one, every class that is not a combined one.
    #[serde(default)]
    pub class: Option<String>,
    pub rule_out: f64,
    pub rule_in: f64,
}

/// What a protocol remembers of the cases that it was fitted on. All digests are SHA-256.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    /// Each names its class.
    pub aims: Vec<Aim>,
    pub confidence: f64,
    /// Of the truth, then of the other tables.
    pub tables: Vec<String>,
    /// Of all the ids with their labels, and with their scores, which outlast saving the tables again.
    pub cases: Vec<String>,
    /// Of the thresholds, zones and lines, to tell if they were changed since.
    pub settings: String,
}

impl DecidePlan {
    pub(crate) fn validate(&self) -> Result<(), Refusal> {
        let is_share = |value: f64| value > 0.0 && value < 1.0;
        let checks = [
            (
                is_share(self.confidence),
                "confidence",
                "it is not between 0 and 1.",
                "Give a fraction, such as 0.95.",
            ),
            (
                self.choose.iter().all(|aim| is_share(aim.at_least)),
                "choose",
                "an aim is not between 0 and 1.",
                "Give a fraction, such as 0.9 for 90%.",
            ),
            (
                self.choose.iter().all(|aim| matches!(aim.metric, Metric::Sensitivity | Metric::Specificity)),
                "choose",
                "a threshold can promise only sensitivity or specificity.",
                "Aim for one of those.",
            ),
            (
                self.zones.iter().all(|zone| {
                    zone.rule_out.is_finite() && zone.rule_in.is_finite() && zone.rule_out <= zone.rule_in
                }),
                "zones",
                "a rule-out threshold is above its rule-in threshold, or one of the two is missing.",
                "Give both, the lower one for ruling out.",
            ),
            (
                self.lines
                    .iter()
                    .all(|line| line.intercept.is_finite() && line.slope.is_finite() && line.slope > 0.0),
                "lines",
                "a slope is not above 0.",
                "Fit the recalibration again.",
            ),
        ];
        checks
            .into_iter()
            .find(|check| !check.0)
            .map_or(Ok(()), |(_, field, problem, fix)| Err(Refusal::setting(field, problem, fix)))
    }
}
