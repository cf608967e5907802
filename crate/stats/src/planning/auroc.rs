//! The cases, positive and negative together, for an AUROC.

use crate::distribution::normal_critical;
use crate::planning::{normal_quantile, size_for};
use crate::scale::{logit, sigmoid};

/// The AUROC and the prevalence that a study expects.
#[derive(Clone, Copy, Debug)]
pub struct ExpectedAuroc {
    /// From 0.5 to below 1.
    pub auroc: f64,
    /// Between 0 and 1.
    pub prevalence: f64,
}

impl ExpectedAuroc {
    /// Newcombe's approximation (Stat Med 2006) to the standard error.
    fn error(self, cases: f64) -> f64 {
        let ExpectedAuroc { auroc: c, prevalence } = self;
        let spread = 1.0 + (cases / 2.0 - 1.0) * ((1.0 - c) / (2.0 - c) + c / (1.0 + c));
        (c * (1.0 - c) * spread / (cases * cases * prevalence * (1.0 - prevalence))).sqrt()
    }

    fn logit_error(self, cases: f64) -> f64 {
        self.error(cases) / (self.auroc * (1.0 - self.auroc))
    }

    /// For the symmetric interval, as in Riley et al. (Stat Med 2021).
    pub fn wald_size(self, half_width: f64, level: f64) -> f64 {
        size_for(|cases| self.error(cases), half_width / normal_critical(level))
    }

    /// For the interval on the logit scale to be twice `half_width` wide.
    pub fn logit_size(self, half_width: f64, level: f64) -> f64 {
        let (centre, z) = (logit(self.auroc), normal_critical(level));
        let width = |cases| {
            sigmoid(centre + z * self.logit_error(cases)) - sigmoid(centre - z * self.logit_error(cases))
        };
        size_for(width, 2.0 * half_width)
    }

    /// For that interval to lie above `floor` with this chance.
    pub fn logit_powered_size(self, floor: f64, level: f64, power: f64) -> f64 {
        let error = (logit(self.auroc) - logit(floor)) / (normal_critical(level) + normal_quantile(power));
        size_for(|cases| self.logit_error(cases), error)
    }

    /// The same by Obuchowski's binormal formula (Clin Chem 2004), as in pROC. The floor is 0.5 or more.
    pub fn obuchowski_size(self, floor: f64, level: f64, power: f64) -> f64 {
        let negatives_per_positive = (1.0 - self.prevalence) / self.prevalence;
        let spread = |auroc: f64| {
            let a = 1.414 * normal_quantile(auroc);
            (0.0099 * libm::exp(-a * a / 2.0) * (5.0 * a * a + 8.0 + (a * a + 8.0) / negatives_per_positive))
                .sqrt()
        };
        let root = (normal_critical(level) * spread(floor) + normal_quantile(power) * spread(self.auroc))
            / (self.auroc - floor);
        root * root / self.prevalence
    }
}
