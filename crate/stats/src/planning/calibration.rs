//! The criteria of Riley et al. (Stat Med 2021) for checking a model that is in truth calibrated.

use crate::distribution::{normal_critical, solve};
use crate::planning::auroc::ExpectedAuroc;
use crate::scale::sigmoid;

/// The cases at which the interval of observed over expected positives, around 1, has this width.
pub fn observed_expected_size(prevalence: f64, width: f64, level: f64) -> f64 {
    let error = libm::asinh(width / 2.0) / normal_critical(level);
    (1.0 - prevalence) / (prevalence * error * error)
}

/// A model's log-odds, taken as normal over the cases.
#[derive(Clone, Copy, Debug)]
pub struct LogOdds {
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation.
    pub sd: f64,
}

impl LogOdds {
    /// Those of a calibrated model with this AUROC, which is at most 0.99, and prevalence.
    pub fn giving(ExpectedAuroc { auroc, prevalence }: ExpectedAuroc) -> LogOdds {
        let with_sd = |sd: f64| {
            let mean = solve(|mean| LogOdds { mean, sd }.expect(|_, risk| risk), prevalence, -100.0, 100.0);
            LogOdds { mean, sd }
        };
        with_sd(solve(|sd| with_sd(sd).auroc(), auroc, 0.0, 16.0))
    }

    /// Log-odds from low to high, each with its risk and its share of the cases.
    fn grid(self) -> impl Iterator<Item = (f64, f64, f64)> {
        const STEP: f64 = 0.025;
        (-320..=320).map(move |step| {
            let z = f64::from(step) * STEP;
            let x = self.mean + self.sd * z;
            (x, sigmoid(x), STEP * libm::exp(-z * z / 2.0) / std::f64::consts::TAU.sqrt())
        })
    }

    fn expect(self, of: impl Fn(f64, f64) -> f64) -> f64 {
        self.grid().map(|(x, risk, share)| share * of(x, risk)).sum()
    }

    fn auroc(self) -> f64 {
        let (mut positives, mut negatives, mut ordered) = (0.0, 0.0, 0.0);
        for (_, risk, share) in self.grid() {
            let (positive, negative) = (share * risk, share * (1.0 - risk));
            ordered += positive * (negatives + negative / 2.0);
            (positives, negatives) = (positives + positive, negatives + negative);
        }
        ordered / (positives * negatives)
    }

    /// The cases at which the interval of the calibration slope has this width.
    pub fn slope_size(self, width: f64, level: f64) -> f64 {
        let information = |power: f64| self.expect(|x, risk| libm::pow(x, power) * risk * (1.0 - risk));
        let [intercept, both, slope] = [0.0, 1.0, 2.0].map(information);
        let error = width / (2.0 * normal_critical(level));
        intercept / (error * error * (intercept * slope - both * both))
    }
}
