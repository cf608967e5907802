//! What a finished study says about the size of the next.

use crate::comparison::criterion::{Bound, Verdict, judge};
use crate::distribution::normal_critical;
use crate::estimate::{Estimate, IntervalMethod};
use crate::metrics::registry::{Metric, MetricUnit};
use crate::planning::normal_quantile;
use crate::planning::proportion::score_test_size;
use crate::scale::logit;

/// The chance with which the added patients settle a criterion.
const POWER: f64 = 0.8;

/// A study larger than this is no advice.
const MOST_PATIENTS: f64 = 1e7;

/// The number of independent cases that would give a share its Wilson interval. `None` for other estimates.
pub fn wilson_effective_size(estimate: &Estimate, level: f64) -> Option<f64> {
    let is_wilson = matches!(estimate.method?, IntervalMethod::Wilson | IntervalMethod::WilsonJackknife);
    let (share, (lower, upper), z) = (estimate.value?, estimate.ends()?, normal_critical(level));
    // Either end lies z of its own standard errors from the share.
    let end = if share > 0.5 { lower } else { upper };
    is_wilson.then(|| z * z * end * (1.0 - end) / ((share - end) * (share - end)))
}

/// How many more patients like these would settle an inconclusive criterion four times in five, if the estimate
/// is the truth. It would be settled on the side where the estimate lies, so perhaps as not met.
///
/// `None` if it is not inconclusive, has no interval, or would need over ten million patients; and for ECE
/// and means over runs, which do not narrow around a fixed value as patients are added.
pub fn more_patients(
    estimate: &Estimate,
    patients: u32,
    metric: Metric,
    bound: Bound,
    target: f64,
    level: f64,
) -> Option<u32> {
    use IntervalMethod::{RunsSpan, StudentT};
    let (value, (lower, upper), z) = (estimate.value?, estimate.ends()?, normal_critical(level));
    if judge(estimate, bound, target).on_interval != Verdict::Inconclusive
        || value == target
        || matches!(metric, Metric::Ece | Metric::TopLabelEce)
        || matches!(estimate.method?, StudentT | RunsSpan)
    {
        return None;
    }
    let (end, (least, most)) = (if target < value { lower } else { upper }, metric.bounds());
    if target <= least || target >= most {
        return None;
    }
    let growth =
        match wilson_effective_size(estimate, level).filter(|_| metric.unit() == MetricUnit::Fraction) {
            Some(size) => score_test_size(value, target, z, POWER) / size,
            None => {
                let is_inside = [value, end].iter().all(|&number| least < number && number < most);
                let scale = |number: f64| match (least, most) {
                    (0.0, 1.0) if is_inside => logit(number),
                    (0.0, f64::INFINITY) if is_inside => libm::log(number),
                    _ => number,
                };
                let root = (1.0 + normal_quantile(POWER) / z) * (scale(end) - scale(value))
                    / (scale(target) - scale(value));
                root * root
            }
        };
    let all = libm::ceil(growth * f64::from(patients));
    (all <= MOST_PATIENTS).then(|| (all as u32).saturating_sub(patients).max(1))
}
