//! Two logits over sites, fitted together by REML (Reitsma et al., J Clin Epidemiol 2005).

use super::effects::Effect;
use super::random_effects::Fit;
use super::simplex::minimise;

/// Below this standard deviation between sites, a correlation means nothing.
const LEAST_SPREAD: f64 = 1e-3;

/// A symmetric 2 x 2 matrix: its diagonal, and the entry beside it.
#[derive(Clone, Copy, Default)]
struct Symmetric([f64; 2], f64);

impl Symmetric {
    /// From a Cholesky factor, so that any three numbers give a covariance.
    fn from_factor([a, b, c]: [f64; 3]) -> Self {
        Self([a * a, b * b + c * c], a * b)
    }

    fn determinant(self) -> f64 {
        self.0[0] * self.0[1] - self.1 * self.1
    }

    fn inverse(self) -> Self {
        let determinant = self.determinant();
        Self([self.0[1] / determinant, self.0[0] / determinant], -self.1 / determinant)
    }

    fn times(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.0[0] * x + self.1 * y, self.1 * x + self.0[1] * y]
    }
}

/// Minus twice the restricted log-likelihood, the means, and their covariance.
fn profile(sites: &[[Option<Effect>; 2]], between: Symmetric) -> (f64, [f64; 2], Symmetric) {
    let (mut deviance, mut weight, mut sum) = (0.0, Symmetric::default(), [0.0; 2]);
    for site in sites {
        // A missing logit stands apart with a variance of 1, which adds nothing, and then gets no weight.
        let variances = [0, 1].map(|side| site[side].map_or(1.0, |own| own.variance + between.0[side]));
        let total = Symmetric(variances, if site.iter().all(Option::is_some) { between.1 } else { 0.0 });
        let (own, logits) = (total.inverse(), site.map(|own| own.map_or(0.0, |own| own.logit)));
        let pulls = own.times(logits);
        for side in (0..2).filter(|&side| site[side].is_some()) {
            weight.0[side] += own.0[side];
            sum[side] += pulls[side];
            deviance += pulls[side] * logits[side];
        }
        weight.1 += own.1;
        deviance += libm::log(total.determinant());
    }
    let means = weight.inverse().times(sum);
    deviance += libm::log(weight.determinant()) - means[0] * sum[0] - means[1] * sum[1];
    (deviance, means, weight.inverse())
}

/// Starts from the two logits' own fits. Gives theirs together, and their correlation between sites.
pub(super) fn fit(sites: &[[Option<Effect>; 2]], alone: [Fit; 2]) -> ([Fit; 2], Option<f64>) {
    let deviance = |factor: [f64; 3]| profile(sites, Symmetric::from_factor(factor)).0;
    let [first, second] = alone.map(|fit| fit.between.sqrt().max(0.1));
    // The peak often lies at a correlation of 1 or -1, and the likelihood may have one at each.
    let peaks = [-0.8, 0.8].map(|sign| minimise(&deviance, [first, sign * second, 0.6 * second]));
    let factor = minimise(&deviance, peaks[usize::from(deviance(peaks[1]) < deviance(peaks[0]))]);
    let between = Symmetric::from_factor(factor);
    let (_, means, covariance) = profile(sites, between);
    let fits = [0, 1].map(|side| {
        let error = covariance.0[side].sqrt();
        Fit { mean: means[side], error, scatter_error: error, between: between.0[side], ..alone[side] }
    });
    let [first, second] = between.0.map(f64::sqrt);
    (fits, (first.min(second) > LEAST_SPREAD).then(|| (between.1 / (first * second)).clamp(-1.0, 1.0)))
}
