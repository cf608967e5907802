//! Judging an estimate against a target such as "sensitivity at least 95%".

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::estimate::Estimate;

/// A mean that equals its target may miss it by this much through rounding.
const ROUNDING: f64 = 1e-12;

/// Which side of its target a metric must be on. The target itself is on that side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    /// The target or more.
    AtLeast,
    /// The target or less.
    AtMost,
}

/// The outcome of a criterion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// On the right side of the target.
    Met,
    /// On the wrong side.
    NotMet,
    /// The interval reaches both sides, or there is nothing to judge.
    Inconclusive,
}

/// A criterion judged twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Judgement {
    /// On the value alone.
    pub on_estimate: Verdict,
    /// On the whole interval.
    pub on_interval: Verdict,
}

/// Judges an estimate against a target.
pub fn judge(estimate: &Estimate, bound: Bound, target: f64) -> Judgement {
    let meets = |value: f64| match bound {
        Bound::AtLeast => value >= target - ROUNDING,
        Bound::AtMost => value <= target + ROUNDING,
    };
    let verdict = |ends: Option<(f64, f64)>| match ends.map(|(lower, upper)| (meets(lower), meets(upper))) {
        Some((true, true)) => Verdict::Met,
        Some((false, false)) => Verdict::NotMet,
        _ => Verdict::Inconclusive,
    };
    // A percentile interval can miss its own estimate, and must not then overrule it.
    let span = estimate
        .ends()
        .zip(estimate.value)
        .map(|((lower, upper), value)| (lower.min(value), upper.max(value)));
    Judgement { on_estimate: verdict(estimate.value.map(|value| (value, value))), on_interval: verdict(span) }
}
