//! Sums of values from 0 to 1, and the distance between two such sums.

use std::iter::Sum;
use std::ops::Add;

use crate::distribution::solve;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub count: f64,
    pub sum: f64,
    pub squares: f64,
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
        }
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Self::add)
    }
}

impl Tally {
    pub fn of(value: f64, weight: f64) -> Self {
        Self { count: weight, sum: weight * value, squares: weight * value * value }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0.0
    }

    pub fn mean(&self) -> f64 {
        self.sum / self.count
    }

    /// Of one value. For zeros and ones it is p (1 - p).
    pub fn variance(&self) -> f64 {
        let variance = self.squares / self.count - self.mean() * self.mean();
        if variance > 1e-13 { variance } else { 0.0 }
    }

    /// How many standard errors this mean lies above the baseline's, whose own error counts too.
    ///
    /// It is the signed root of the quasi-binomial likelihood ratio, with a correction for continuity. Unlike
    /// the usual z, it stays close to normal far out in the tail of a rare event.
    pub fn distance(&self, baseline: &Self) -> f64 {
        self.distance_at(self.mean(), baseline)
    }

    /// The means at which [`distance`](Self::distance) would be `distance` below and above the baseline.
    pub fn limits(&self, baseline: &Self, distance: f64) -> (f64, f64) {
        let centre = baseline.mean();
        let at = |mean: f64| self.distance_at(mean, baseline);
        (-solve(|mean| -at(-mean), distance, -centre, 0.0) + 0.0, solve(at, distance, centre, 1.0))
    }

    fn distance_at(&self, mean: f64, baseline: &Self) -> f64 {
        let (both, centre) = (*self + *baseline, baseline.mean());
        // The variance of a value, as a share of the most that its mean allows.
        let scale =
            if both.variance() > 0.0 { both.variance() / (both.mean() * (1.0 - both.mean())) } else { 1.0 };
        let gap = (mean - centre).abs() - 0.5 * scale / self.count;
        if gap <= 0.0 {
            return 0.0;
        }
        let own = centre + gap.copysign(mean - centre);
        let pooled = (self.count * own + baseline.sum) / both.count;
        let deviance = self.count * divergence(own, pooled) + baseline.count * divergence(centre, pooled);
        (2.0 * deviance.max(0.0) / scale).sqrt().copysign(mean - centre)
    }
}

/// Kullback and Leibler's divergence between two shares.
fn divergence(share: f64, expected: f64) -> f64 {
    let term =
        |own: f64, other: f64| if own > 0.0 && other > 0.0 { own * libm::log(own / other) } else { 0.0 };
    term(share, expected) + term(1.0 - share, 1.0 - expected)
}

/// How many times more the periods' means vary than their sizes explain, as a variance, with its degrees of freedom.
pub(super) fn dispersion(periods: impl Iterator<Item = Tally> + Clone) -> (f64, f64) {
    let periods = periods.filter(|period| !period.is_empty());
    let (all, freedom) = (periods.clone().sum::<Tally>(), periods.clone().count().saturating_sub(1) as f64);
    if freedom == 0.0 || all.variance() == 0.0 {
        return (1.0, freedom);
    }
    let square = |period: Tally| period.count * (period.mean() - all.mean()) * (period.mean() - all.mean());
    (periods.map(square).sum::<f64>() / all.variance() / freedom, freedom)
}
