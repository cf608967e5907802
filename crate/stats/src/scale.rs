//! Between probabilities and log-odds, with the same bits on every platform.

/// The probability with these log-odds.
pub fn sigmoid(x: f64) -> f64 {
    let small = libm::exp(-x.abs());
    if x >= 0.0 { 1.0 / (1.0 + small) } else { small / (1.0 + small) }
}

/// The log-odds of a probability: infinite at 0 and 1.
pub fn logit(p: f64) -> f64 {
    libm::log(p / (1.0 - p))
}

/// The log of the sum of the values' exponentials, without overflow. Minus infinity for no values.
pub fn log_sum_exp(values: &[f64]) -> f64 {
    let greatest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if greatest.is_infinite() {
        return greatest;
    }
    greatest + libm::log(values.iter().map(|value| libm::exp(value - greatest)).sum())
}
