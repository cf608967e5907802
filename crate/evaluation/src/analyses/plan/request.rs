//! What a study expects and must show, and the ranges in which that makes sense.

use cxr_stats::Metric;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::present::terms::in_sentence;
use crate::refusal::Refusal;

/// The inputs of a [`StudyPlan`](crate::StudyPlan). Shares are fractions, such as 0.9.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct PlanRequest {
    /// The share of the study's cases that will be positive.
    pub prevalence: Option<f64>,
    /// The expected values. Only those that are given are planned for.
    pub sensitivity: Option<f64>,
    pub specificity: Option<f64>,
    pub auroc: Option<f64>,
    /// Half the width of each interval. 0.05 if no floor is given either.
    pub half_width: Option<f64>,
    /// A floor for each expected value to be shown above.
    pub above: Option<f64>,
    /// A floor for one of them, in place of `above`.
    pub sensitivity_above: Option<f64>,
    pub specificity_above: Option<f64>,
    pub auroc_above: Option<f64>,
    /// The chance of clearing each floor. 0.8 by default.
    pub power: Option<f64>,
    /// The intervals' level. 0.95 by default.
    pub level: Option<f64>,
    /// Whether the study must also be large enough to check calibration.
    pub calibration: Option<bool>,
    /// The whole width of the interval of observed over expected positives. 0.2 by default.
    pub observed_expected_width: Option<f64>,
    /// The same for the calibration slope. 0.2 by default.
    pub slope_width: Option<f64>,
    /// The mean and standard deviation of the model's log-odds. By default they follow from prevalence and AUROC.
    pub log_odds: Option<[f64; 2]>,
    /// The mean number of cases for each patient. 1 by default.
    pub cases_per_patient: Option<f64>,
    /// How alike a patient's results are. The default, 1, lets further cases add nothing.
    pub correlation: Option<f64>,
}

/// One metric that a study is planned for.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub metric: Metric,
    pub expected: f64,
    pub floor: Option<f64>,
}

impl PlanRequest {
    pub(super) fn level(&self) -> f64 {
        self.level.unwrap_or(0.95)
    }

    pub(super) fn power(&self) -> f64 {
        self.power.unwrap_or(0.8)
    }

    /// Each metric with its expected value and its own floor.
    fn metrics(&self) -> [(Metric, Option<f64>, Option<f64>); 3] {
        [
            (Metric::Sensitivity, self.sensitivity, self.sensitivity_above),
            (Metric::Specificity, self.specificity, self.specificity_above),
            (Metric::Auroc, self.auroc, self.auroc_above),
        ]
    }

    pub(super) fn aims(&self) -> Vec<Aim> {
        let aim = |(metric, expected, floor): (_, Option<f64>, Option<f64>)| {
            Some(Aim { metric, expected: expected?, floor: floor.or(self.above) })
        };
        self.metrics().into_iter().filter_map(aim).collect()
    }

    pub(super) fn half_width(&self) -> Option<f64> {
        self.half_width.or(self.aims().iter().all(|aim| aim.floor.is_none()).then_some(0.05))
    }

    /// Stating one of its inputs asks for it too.
    pub(super) fn checks_calibration(&self) -> bool {
        let is_stated =
            self.observed_expected_width.or(self.slope_width).is_some() || self.log_odds.is_some();
        self.calibration.unwrap_or(is_stated)
    }

    pub(super) fn validate(&self) -> Result<(), Refusal> {
        let [mean, sd] = self.log_odds.map_or([None; 2], |both| both.map(Some));
        for (field, value, least, most) in [
            ("prevalence", self.prevalence, 0.0001, 0.9999),
            ("sensitivity", self.sensitivity, 0.01, 0.9999),
            ("specificity", self.specificity, 0.01, 0.9999),
            ("auroc", self.auroc, 0.51, 0.999),
            ("half_width", self.half_width, 0.001, 0.4),
            ("above", self.above, 0.01, 0.9999),
            ("sensitivity_above", self.sensitivity_above, 0.01, 0.9999),
            ("specificity_above", self.specificity_above, 0.01, 0.9999),
            ("auroc_above", self.auroc_above, 0.5, 0.999),
            ("power", self.power, 0.5, 0.999),
            ("level", self.level, 0.5, 0.999),
            ("observed_expected_width", self.observed_expected_width, 0.01, 2.0),
            ("slope_width", self.slope_width, 0.01, 2.0),
            ("log_odds", mean, -20.0, 20.0),
            ("log_odds", sd, 0.1, 16.0),
            ("cases_per_patient", self.cases_per_patient, 1.0, 1000.0),
            ("correlation", self.correlation, 0.0, 1.0),
        ] {
            if let Some(value) = value.filter(|value| !(least..=most).contains(value)) {
                let is_percent = most < 1.0 && value > 1.0;
                let fix = if is_percent {
                    "Write a share as a fraction, such as 0.9 for 90%."
                } else {
                    "Give a value in that range."
                };
                return Err(Refusal::setting(field, format!("{value} is outside {least} to {most}."), fix));
            }
        }
        if self.correlation.is_some() && self.cases_per_patient.is_none() {
            return Err(Refusal::setting(
                "correlation",
                "it needs the number of cases for each patient.",
                "Give that too.",
            ));
        }
        for (metric, expected, own) in self.metrics() {
            let field = if own.is_some() { format!("{}_above", metric.key()) } else { "above".to_owned() };
            let refuse = |problem: String, fix| Err(Refusal::setting(&field, problem, fix));
            let name = in_sentence(metric.label());
            match (expected, own.or(self.above)) {
                (None, _) if own.is_some() => {
                    return refuse(format!("a floor needs an expected {name}."), "Give that too.");
                }
                (Some(expected), Some(floor)) if floor >= expected => {
                    let problem = format!(
                        "the expected {name} is not above this floor, so no study would show that it is."
                    );
                    return refuse(problem, "Lower the floor, or give each measure its own.");
                }
                (Some(_), Some(floor)) if metric == Metric::Auroc && floor < 0.5 => {
                    return refuse(
                        "guessing already has an AUROC of 0.5.".into(),
                        "Give each measure its own floor.",
                    );
                }
                _ => {}
            }
        }
        if self.aims().is_empty() && !self.checks_calibration() {
            let fix = "Give the sensitivity, specificity or AUROC that you expect.";
            return Err(Refusal::setting("sensitivity", "there is nothing to plan for.", fix));
        }
        Ok(())
    }
}
