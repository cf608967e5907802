//! From a model's outputs to probabilities and log-odds.

use cxr_imaging::Activation;

/// One score per class: probabilities, or the outputs themselves where there is no activation.
pub fn activate(activation: Activation, outputs: &[f32]) -> Vec<f64> {
    let values = outputs.iter().map(|&output| f64::from(output));
    match activation {
        Activation::None => values.collect(),
        Activation::Sigmoid => values.map(|logit| 1.0 / (1.0 + libm::exp(-logit))).collect(),
        Activation::Softmax => {
            let largest = values.clone().fold(f64::MIN, f64::max);
            let powers: Vec<f64> = values.map(|logit| libm::exp(logit - largest)).collect();
            let total: f64 = powers.iter().sum();
            powers.iter().map(|power| power / total).collect()
        }
    }
}

/// The log-odds of one class, taken from the logits so that it does not saturate. Without an activation, the output.
pub fn log_odds(activation: Activation, outputs: &[f32], class: usize) -> f64 {
    let own = f64::from(outputs[class]);
    if activation != Activation::Softmax {
        return own;
    }
    let others =
        outputs.iter().enumerate().filter(|&(at, _)| at != class).map(|(_, &logit)| f64::from(logit));
    let largest = others.clone().fold(f64::MIN, f64::max);
    own - largest - libm::log(others.map(|logit| libm::exp(logit - largest)).sum())
}

/// Whether a value could be a probability.
pub fn is_fraction(value: f64) -> bool {
    (0.0..=1.0).contains(&value)
}
