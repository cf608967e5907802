//! Whether a subgroup does worse than the other cases by more than chance explains.

use crate::analysis::Analysis;
use crate::distribution::{log_choose, normal_tails};
use crate::intervals::proportion::Proportion;
use crate::metrics::registry::Metric;
use crate::metrics::summary::Summary;
use crate::scale::logit;

/// Below this many patients on a side, the far tail of an AUROC is not trusted.
const AUROC_PATIENTS: u32 = 10;

/// The one-sided p-value that a class's sensitivity, specificity or AUROC is lower in the subgroup.
/// `None` for other metrics, and where there is nothing to test.
pub fn shortfall_p(subgroup: &Analysis, rest: &Analysis, class: usize, metric: Metric) -> Option<f64> {
    let (own, other) = (subgroup.class(class), rest.class(class));
    own.value(metric).and(other.value(metric)).ok()?;
    match metric {
        Metric::Sensitivity => Some(fisher(&own.tally.sensitivity, &other.tally.sensitivity)),
        Metric::Specificity => Some(fisher(&own.tally.specificity, &other.tally.specificity)),
        Metric::Auroc => auroc(own, other),
        _ => None,
    }
}

/// Fisher's exact test that the first share is lower, on the effective sizes.
pub(crate) fn fisher(own: &Proportion, other: &Proportion) -> f64 {
    let counts = |share: &Proportion| {
        let size = libm::round(share.effective_size).max(1.0);
        (libm::round(share.value() * size), size)
    };
    let ((found, size), (other_found, other_size)) = (counts(own), counts(other));
    let all_found = found + other_found;
    let ways = log_choose(size + other_size, all_found);
    let chance = |k: f64| libm::exp(log_choose(size, k) + log_choose(other_size, all_found - k) - ways);
    ((all_found - other_size).max(0.0) as u32..=found as u32).map(|k| chance(k.into())).sum::<f64>().min(1.0)
}

/// A z-test on the logit scale. A small group's own variance is often too low by chance, so it gets at least
/// what the other cases' variance implies for a group of its size.
fn auroc(own: &Summary, other: &Summary) -> Option<f64> {
    let fewest = |side: &Summary| side.tally.sensitivity.patients.min(side.tally.specificity.patients);
    let variance =
        |side: &Summary| libm::pow(side.auroc_error / (side.full.auroc * (1.0 - side.full.auroc)), 2.0);
    let implied = variance(other) * f64::from(fewest(other)) / f64::from(fewest(own));
    let z = (logit(other.full.auroc) - logit(own.full.auroc))
        / (variance(own).max(implied) + variance(other)).sqrt();
    let tail = normal_tails(z) / 2.0;
    (z.is_finite() && fewest(own).min(fewest(other)) >= AUROC_PATIENTS).then_some(if z > 0.0 {
        tail
    } else {
        1.0 - tail
    })
}
