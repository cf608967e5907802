//! The posterior of a weighted share.
//!
//! Each stratum's shares follow a Dirichlet distribution on its patients, so the share is below `t` when a sum of
//! independent gamma variables is below 0. The first three cumulants of that sum are polynomials in `t`, and give
//! its quantiles without a draw.

use crate::decision::Promise;
use crate::distribution::{normal_critical, solve, sum_of_squares};
use crate::estimate::Ends;
use crate::sampling::design::{Design, Unevenness};

/// Which share is wanted.
#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    /// Whether a case is marked; `None` if it is not in the denominator.
    pub mark: &'a dyn Fn(usize) -> Option<bool>,
    /// Whether an unread case that looks like this one could be marked, or else be counted without a mark.
    pub could_be: &'a dyn Fn(usize, bool) -> bool,
}

/// A weighted share, and what its interval is made from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Posterior {
    pub value: f64,
    /// The linearised standard error.
    pub error: f64,
    /// The sums of the marked and of all weight, and of their products two and three at a time.
    first: [f64; 2],
    second: [f64; 3],
    third: [f64; 4],
    unevenness: Unevenness,
}

/// The share, with half a case of each kind added where it would weigh most. `None` without a case.
pub(super) fn share(design: &Design, question: Question) -> Option<Posterior> {
    with_prior(design, question, [0.5; 2])
}

/// `prior` holds the unmarked and the marked cases that are added.
fn with_prior(design: &Design, Question { mark, could_be }: Question, prior: [f64; 2]) -> Option<Posterior> {
    let weights = &design.weights;
    let marks: Vec<Option<bool>> = (0..weights.len()).map(mark).collect();
    let weight_if = |test: fn(Option<bool>) -> bool| -> Vec<f64> {
        marks.iter().zip(weights).map(|(&mark, &weight)| if test(mark) { weight } else { 0.0 }).collect()
    };
    let parts = [weight_if(|mark| mark == Some(true)), weight_if(|mark| mark.is_some())];
    let mut sums = parts.each_ref().map(|part| design.by_stratum(part));
    let [marked, all] = sums.each_ref().map(|sums| sums.iter().sum::<f64>());
    let value = (all > 0.0).then(|| marked / all)?;
    let pulls: Vec<f64> =
        parts[0].iter().zip(&parts[1]).map(|(own, counted)| (own - value * counted) / all).collect();

    let heaviest = |test: &dyn Fn(usize) -> bool| {
        (0..weights.len())
            .filter(|&case| test(case))
            .reduce(|a, b| if design.error_weight(b) > design.error_weight(a) { b } else { a })
    };
    let mut totals: Vec<f64> = design.strata.iter().map(|stratum| stratum.weight).collect();
    let mut added = Vec::new();
    for (is_marked, count) in [false, true].into_iter().zip(prior) {
        let case = heaviest(&|case| could_be(case, is_marked))
            .or_else(|| heaviest(&|case| marks[case].is_some()))?;
        let (at, own) = (
            design.stratum_of[case] as usize,
            [f64::from(is_marked), 1.0].map(|part| part * design.error_weight(case)),
        );
        totals[at] += count * own[1];
        sums.iter_mut().zip(own).for_each(|(sums, own)| sums[at] += count * own);
        added.push((at, count, own));
    }
    let strata = || design.strata.iter().zip(&totals);
    let scales: Vec<f64> =
        strata().map(|(own, total)| if own.is_fixed { own.weight / total } else { 1.0 }).collect();
    let means = sums
        .each_ref()
        .map(|sums| sums.iter().zip(&totals).map(|(sum, total)| sum / total).collect::<Vec<_>>());

    let pulls = design.pulls(&pulls);
    let mut posterior = Posterior {
        value,
        error: sum_of_squares(&pulls).sqrt(),
        first: sums.each_ref().map(|sums| sums.iter().zip(&scales).map(|(sum, scale)| sum * scale).sum()),
        second: [0.0; 3],
        third: [0.0; 4],
        unevenness: design.unevenness_of(&parts[1], &pulls),
    };
    let [of_marked, of_all] = [0, 1].map(|part| design.deviations(&parts[part], &means[part], &scales));
    of_marked.into_iter().zip(of_all).for_each(|(marked, all)| posterior.add(1.0, [marked, all]));
    for (at, count, own) in added {
        let expected = |part: usize| if design.strata[at].is_fixed { means[part][at] * own[1] } else { 0.0 };
        posterior.add(count, [0, 1].map(|part| scales[at] * (own[part] - expected(part))));
    }
    for (at, stratum) in design.strata.iter().enumerate().filter(|(_, stratum)| stratum.is_fixed) {
        posterior
            .add(stratum.population, [0, 1].map(|part| scales[at] * sums[part][at] / stratum.population));
    }
    Some(posterior)
}

impl Posterior {
    /// Adds a gamma variable of this shape, of which each unit holds so much marked and so much counted weight.
    fn add(&mut self, shape: f64, [u, v]: [f64; 2]) {
        let (second, third) = ([u * u, u * v, v * v], [u * u * u, u * u * v, u * v * v, v * v * v]);
        self.second.iter_mut().zip(second).for_each(|(sum, term)| *sum += shape * term);
        self.third.iter_mut().zip(third).for_each(|(sum, term)| *sum += 2.0 * shape * term);
    }

    fn variance_at(&self, t: f64) -> f64 {
        let [uu, uv, vv] = self.second;
        (uu - t * (2.0 * uv - t * vv)).max(f64::MIN_POSITIVE)
    }

    /// The share's quantile that corresponds to the normal `z`, by Wilson and Hilferty's cube root.
    fn quantile(&self, z: f64) -> f64 {
        let excess = |t: f64| {
            let ([uuu, uuv, uvv, vvv], variance) = (self.third, self.variance_at(t));
            let skew = (uuu - t * (3.0 * uuv - t * (3.0 * uvv - t * vvv))) / variance / variance.sqrt();
            let step = z / 6.0 - skew / 36.0;
            let root = 1.0 + skew * step;
            let standard = if root > 0.0 { 2.0 * step * (1.0 + root + root * root) } else { -2.0 / skew };
            t * self.first[1] - self.first[0] - standard * variance.sqrt()
        };
        if excess(0.0) < 0.0 { solve(excess, 0.0, 0.0, 1.0) } else { 0.0 }
    }

    /// The central interval, which always holds the share itself.
    pub(crate) fn ends(&self, z: f64) -> Ends {
        let z = z * self.unevenness.factor(z);
        (self.quantile(-z).min(self.value), self.quantile(z).max(self.value))
    }

    /// The number of independent cases that would leave as much doubt.
    pub(crate) fn effective_size(&self) -> f64 {
        let [marked, all] = self.first;
        marked * (all - marked) / self.variance_at(marked / all)
    }
}

/// The highest score at which the posterior's one-sided bound reaches the target. A whole miss is added, which
/// with equal weights makes the bound Clopper and Pearson's, and so the rule the binomial one.
pub(super) fn threshold(design: &Design, promise: Promise, cases: &[Option<(bool, f64)>]) -> Option<f64> {
    let mut scores: Vec<f64> = cases.iter().flatten().filter(|case| case.0).map(|case| case.1).collect();
    scores.sort_unstable_by(f64::total_cmp);
    let level = 2.0 * promise.confidence - 1.0;
    let z = normal_critical(level.abs()).copysign(level);
    let keeps = |&threshold: &f64| {
        let question = Question {
            mark: &|case| cases[case].filter(|own| own.0).map(|own| own.1 >= threshold),
            could_be: &|case, is_found| cases[case].is_some_and(|own| (own.1 >= threshold) == is_found),
        };
        with_prior(design, question, [1.0, 0.0])
            .is_some_and(|own| own.quantile(-z * own.unevenness.factor(z.abs().max(1.0))) >= promise.target)
    };
    Some(scores[scores.partition_point(keeps).checked_sub(1)?])
}
