//! One logit over sites: the variance between them by REML, and intervals after Hartung and Knapp.

use super::effects::Effect;
use crate::distribution::{normal_critical, solve, student_critical};

/// A fitted model of one logit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    pub mean: f64,
    /// The mean's standard error if the variances were known.
    pub error: f64,
    /// The same from the scatter that was seen (Hartung and Knapp).
    pub scatter_error: f64,
    /// The variance between sites.
    pub between: f64,
    pub q: f64,
    pub sites: usize,
}

impl Fit {
    pub fn normal_half_width(&self, level: f64) -> f64 {
        normal_critical(level) * self.error
    }

    /// Sites that agree by chance would leave Hartung and Knapp's interval no width, so the normal one is its floor.
    pub fn half_width(&self, level: f64) -> f64 {
        (student_critical(level, self.sites - 1) * self.scatter_error).max(self.normal_half_width(level))
    }

    /// Higgins, Thompson and Spiegelhalter's prediction interval (J R Stat Soc A 2009).
    pub fn new_site_half_width(&self, level: f64) -> f64 {
        let error = self.half_width(level) / student_critical(level, self.sites - 1);
        student_critical(level, self.sites - 2) * (self.between + error * error).sqrt()
    }
}

/// The sums that the restricted likelihood is made of, at one variance between sites.
struct Weighted {
    mean: f64,
    weight: f64,
    /// The weighted squares about the mean.
    squares: f64,
    /// Minus twice the restricted log-likelihood, and its slope in the variance.
    deviance: f64,
    slope: f64,
}

fn weighted(effects: &[Effect], between: f64) -> Weighted {
    let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
        effects.iter().map(|own| term(1.0 / (own.variance + between), own.logit)).sum()
    };
    let weight = sum(&|w, _| w);
    let mean = sum(&|w, y| w * y) / weight;
    let squares = sum(&|w, y| w * (y - mean) * (y - mean));
    let deviance = squares + libm::log(weight) - sum(&|w, _| libm::log(w));
    let slope = weight - sum(&|w, y| w * w * (1.0 / weight + (y - mean) * (y - mean)));
    Weighted { mean, weight, squares, deviance, slope }
}

/// The restricted likelihood can have several peaks, so each one that a grid brackets is tried, and 0.
fn between_sites(effects: &[Effect]) -> f64 {
    let slope = |between: f64| weighted(effects, between).slope;
    let (mut best, mut low) = (0.0, 0.0);
    for step in -24..=14 {
        let high = libm::ldexp(1.0, step);
        if slope(low) < 0.0 && slope(high) >= 0.0 {
            let peak = solve(slope, 0.0, low, high);
            if weighted(effects, peak).deviance < weighted(effects, best).deviance {
                best = peak;
            }
        }
        low = high;
    }
    best
}

/// `None` with fewer than two sites.
pub(super) fn fit(effects: &[Effect]) -> Option<Fit> {
    let sites = Some(effects.len()).filter(|&sites| sites > 1)?;
    let between = between_sites(effects);
    let Weighted { mean, weight, squares, .. } = weighted(effects, between);
    let scatter_error = (squares / (sites - 1) as f64 / weight).sqrt();
    let q = weighted(effects, 0.0).squares;
    Some(Fit { mean, error: weight.recip().sqrt(), scatter_error, between, q, sites })
}
