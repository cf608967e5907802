//! Many models at once: who comes first, and Holm's correction.

use cxr_sort::Arrange;

use crate::analysis::Analysis;
use crate::metrics::registry::Metric;
use crate::sample::Scope;

impl Analysis {
    /// A metric's value in each resample. `None` on too few patients, or if it is undefined.
    pub fn replicates(&self, scope: Scope, metric: Metric) -> Option<Vec<f64>> {
        self.quantity(scope, metric)?.replicates(metric).ok()
    }
}

/// For each model, the share of the resamples in which it is best; a tie is split. `None` without resamples,
/// on too few patients, if any model's value is undefined, or if neither direction is better.
pub fn first_rank_shares(models: &[&Analysis], scope: Scope, metric: Metric) -> Option<Vec<f64>> {
    let sign = if metric.higher_is_better()? { 1.0 } else { -1.0 };
    let replicates: Vec<Vec<f64>> =
        models.iter().map(|model| model.replicates(scope, metric)).collect::<Option<_>>()?;
    let (mut wins, mut contests) = (vec![0.0; models.len()], 0.0);
    for resample in 0..replicates.iter().map(Vec::len).min()? {
        let merits: Vec<f64> = replicates.iter().map(|values| sign * values[resample]).collect();
        if merits.iter().any(|merit| merit.is_nan()) {
            continue;
        }
        let best = merits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let winners: Vec<usize> = (0..merits.len()).filter(|&model| merits[model] >= best - 1e-13).collect();
        winners.iter().for_each(|&model| wins[model] += 1.0 / winners.len() as f64);
        contests += 1.0;
    }
    (contests > 0.0).then(|| wins.into_iter().map(|won| won / contests).collect())
}

/// Holm's adjustment of a family of p-values, in their own order.
pub fn holm(p: &[f64]) -> Vec<f64> {
    let mut ascending: Vec<usize> = (0..p.len()).collect();
    ascending.arrange_by(|&a, &b| p[a].total_cmp(&p[b]));
    let (mut adjusted, mut so_far) = (vec![0.0; p.len()], 0.0f64);
    for (place, test) in ascending.into_iter().enumerate() {
        so_far = so_far.max((p.len() - place) as f64 * p[test]).min(1.0);
        adjusted[test] = so_far;
    }
    adjusted
}

/// The fewest resamples with which a bootstrap p-value can fall below `1 - level` after Holm's adjustment
/// in a family of this size.
pub fn resamples_to_reject(family: usize, level: f64) -> u32 {
    libm::floor(2.0 * family as f64 / (1.0 - level) + 1e-6) as u32
}
