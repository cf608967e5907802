//! The normal, Student's and binomial distributions, and a sample's moments.

use std::f64::consts::{FRAC_PI_2, PI, SQRT_2};

/// Where an increasing function reaches `target` between `low` and `high`.
pub(crate) fn solve(function: impl Fn(f64) -> f64, target: f64, mut low: f64, mut high: f64) -> f64 {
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

/// The chance that Student's t, with degrees of freedom that need not be whole, lies further from 0 than `t`.
pub(crate) fn student_tails(t: f64, freedom: f64) -> f64 {
    let (a, x, rest) = (freedom / 2.0, freedom / (freedom + t * t), t * t / (freedom + t * t));
    let front = 2.0 * t.abs() * student_density(t, freedom);
    // This is the incomplete beta function, whose continued fraction converges on one side of its mean.
    if x < (a + 1.0) / (a + 2.5) {
        front * beta_fraction(a, 0.5, x) / freedom
    } else {
        1.0 - front * beta_fraction(0.5, a, rest)
    }
}

fn student_density(t: f64, freedom: f64) -> f64 {
    let power = (freedom + 1.0) / 2.0;
    let log = libm::lgamma(power) - libm::lgamma(freedom / 2.0) - power * libm::log1p(t * t / freedom);
    libm::exp(log) / (freedom * PI).sqrt()
}

/// The continued fraction of DLMF 8.17.22, by Lentz's method.
pub(crate) fn beta_fraction(a: f64, b: f64, x: f64) -> f64 {
    let (mut value, mut above, mut below) = (1.0, 1.0, 0.0);
    for step in 1..2000 {
        let (m, step) = (f64::from(step / 2), f64::from(step));
        let factor = if 2.0 * m == step { m * (b - m) } else { -(a + m) * (a + b + m) };
        let term = factor * x / ((a + step - 1.0) * (a + step));
        (above, below) = (1.0 + term / above, 1.0 / (1.0 + term * below));
        value *= above * below;
        if (above * below - 1.0).abs() < 1e-15 {
            break;
        }
    }
    1.0 / value
}

/// The chance of `least` or more successes in `size` tries, as an incomplete beta function.
pub(crate) fn binomial_tail(least: u32, size: u32, chance: f64) -> f64 {
    if least == 0 || least > size {
        return f64::from(least == 0);
    }
    let (k, n) = (f64::from(least), f64::from(size));
    let exactly = libm::exp(log_choose(n, k) + k * libm::log(chance) + (n - k) * libm::log1p(-chance));
    let (front, b) = (exactly * (1.0 - chance), n - k + 1.0);
    if chance < (k + 1.0) / (n + 3.0) {
        front * beta_fraction(k, b, chance)
    } else {
        1.0 - front * k / b * beta_fraction(b, k, 1.0 - chance)
    }
}

/// The t that has the same tails as the normal `z`, with degrees of freedom that need not be whole.
pub(crate) fn student_for_normal(z: f64, freedom: f64) -> f64 {
    // Fisher's expansion (Abramowitz and Stegun 26.7.5) is exact for many degrees, and else a start for Newton.
    let zz = z * z;
    let terms = [
        (zz + 1.0) / 4.0,
        ((5.0 * zz + 16.0) * zz + 3.0) / 96.0,
        (((3.0 * zz + 19.0) * zz + 17.0) * zz - 15.0) / 384.0,
        ((((79.0 * zz + 776.0) * zz + 1482.0) * zz - 1920.0) * zz - 945.0) / 92160.0,
    ];
    let mut t = z * (1.0 + terms.iter().rev().fold(0.0, |sum, term| (sum + term) / freedom));
    for _ in 0..if freedom < 300.0 { 50 } else { 0 } {
        let tails = student_tails(t, freedom);
        let step = libm::log(tails / normal_tails(z)) * tails / (2.0 * t * student_density(t, freedom));
        t *= libm::exp(step);
        if step.abs() < 1e-8 {
            break;
        }
    }
    t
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
