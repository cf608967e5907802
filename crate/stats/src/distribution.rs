//! The normal and Student's distributions, and a sample's moments.

use std::f64::consts::{FRAC_PI_2, SQRT_2};

/// Where an increasing function reaches `target` between `low` and `high`.
fn solve(function: impl Fn(f64) -> f64, target: f64, mut low: f64, mut high: f64) -> f64 {
    for _ in 0..60 {
        let middle = (low + high) / 2.0;
        if function(middle) < target { low = middle } else { high = middle }
    }
    high
}

/// The chance that a standard normal variable lies further from 0 than `z`.
pub(crate) fn normal_tails(z: f64) -> f64 {
    libm::erfc(z.abs() / SQRT_2)
}

/// The half-width, in standard errors, of a normal interval at this level.
pub(crate) fn normal_critical(level: f64) -> f64 {
    solve(|z| -normal_tails(z), level - 1.0, 0.0, 10.0)
}

/// The half-width, in standard errors, of Student's interval at this level.
pub(crate) fn student_critical(level: f64, freedom: usize) -> f64 {
    // With t = sqrt(freedom) tan(angle), the central probability is a finite series in the angle's cosine.
    let central = |angle: f64| {
        let (sine, cosine) = libm::sincos(angle);
        let odd = freedom % 2;
        let (mut term, mut series) = (if odd == 1 { cosine } else { 1.0 }, 0.0);
        for power in (odd..freedom - 1).step_by(2) {
            series += term;
            term *= cosine * cosine * (power + 1) as f64 / (power + 2) as f64;
        }
        if odd == 1 { (angle + sine * series) / FRAC_PI_2 } else { sine * series }
    };
    (freedom as f64).sqrt() * libm::tan(solve(central, level, 0.0, FRAC_PI_2))
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The sample standard deviation, with n - 1 below the line.
pub(crate) fn standard_deviation(values: &[f64]) -> f64 {
    let centre = mean(values);
    let squares: f64 = values.iter().map(|value| (value - centre) * (value - centre)).sum();
    (squares / (values.len() as f64 - 1.0)).sqrt()
}

pub(crate) fn sum_of_squares(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}

/// The log of the number of ways to choose `k` of `n`.
pub(crate) fn log_choose(n: f64, k: f64) -> f64 {
    libm::lgamma(n + 1.0) - libm::lgamma(k + 1.0) - libm::lgamma(n - k + 1.0)
}
