//! A proportion of cases that cluster by patient, and Wilson's interval for it.

use crate::estimate::{Ends, Estimate, IntervalMethod};
use crate::intervals::sizes::Sizes;
use crate::note::Reason;
use crate::sampling::Design;
use crate::sampling::posterior::{Posterior, Question};

/// Successes among the cases of patients who may each hold several.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Proportion {
    pub(crate) successes: u32,
    pub(crate) cases: u32,
    pub(crate) patients: u32,
    pub(crate) sizes: Sizes,
    /// The number of independent cases that would be as informative.
    pub(crate) effective_size: f64,
    /// With weights, what takes the place of the counts.
    pub(crate) posterior: Option<Posterior>,
}

impl Proportion {
    /// Of cases that each have a patient of their own.
    pub(crate) fn of_single_cases(successes: u32, cases: u32) -> Proportion {
        let (sizes, effective_size) = (Sizes::of_single_cases(cases), cases.into());
        Proportion { successes, cases, patients: cases, sizes, effective_size, posterior: None }
    }

    /// From each patient's successes and cases.
    pub(crate) fn of(patients: impl Iterator<Item = (u32, u32)> + Clone) -> Proportion {
        let (mut own, mut least_cases) = (Proportion::default(), u32::MAX);
        for (successes, cases) in patients.clone() {
            own.successes += successes;
            own.cases += cases;
            own.patients += u32::from(cases > 0);
            own.sizes.add_patient(cases);
            least_cases = least_cases.min(if cases > 0 { cases } else { u32::MAX });
        }
        own.effective_size = f64::from(own.patients);
        if own.sizes.is_even() {
            return own;
        }
        if own.successes > 0 && own.successes < own.cases {
            let (p, all, count) = (own.value(), f64::from(own.cases), f64::from(own.patients));
            // What leaving the patient out does to the proportion, scaled to give p (1 - p) / n for single cases.
            let change = |(k, m): (u32, u32)| {
                (f64::from(k) - p * f64::from(m)) / (all - f64::from(m)) * (count - 1.0) / count
            };
            let variance: f64 = patients.map(change).map(|change| change * change).sum();
            own.effective_size = (p * (1.0 - p) / variance).min(all / f64::from(least_cases));
        }
        // The variance rests on the few largest patients, so a high size is drawn towards Kish's number.
        own.effective_size *= (own.sizes.kish() / own.effective_size).min(1.0).sqrt().sqrt();
        own
    }

    /// Takes the weights of its cases. Its counts stay.
    pub(crate) fn weigh(&mut self, design: &Design, question: Question) {
        self.posterior = (design.engine.share)(design, question);
        self.effective_size = self.posterior.map_or(0.0, |own| own.effective_size());
    }

    pub(crate) fn value(&self) -> f64 {
        self.posterior.map_or(f64::from(self.successes) / f64::from(self.cases), |own| own.value)
    }

    /// Wilson's interval on the effective size, or the posterior one, `z` standard errors wide on each side.
    pub(crate) fn ends(&self, z: f64) -> Ends {
        if let Some(posterior) = &self.posterior {
            return posterior.ends(z);
        }
        let widening = self.sizes.widening(z);
        wilson(self.value(), (self.effective_size / (widening * widening)).max(1.0), z)
    }

    pub(crate) fn method(&self) -> IntervalMethod {
        match (self.posterior, self.sizes.is_even()) {
            (Some(_), _) => IntervalMethod::Posterior,
            (None, true) => IntervalMethod::Wilson,
            (None, false) => IntervalMethod::WilsonJackknife,
        }
    }

    pub(crate) fn estimate(&self, z: f64, if_empty: Reason) -> Estimate {
        if self.cases == 0 {
            return Estimate::undefined(if_empty, 0);
        }
        let estimate = Estimate::of(self.value(), self.cases);
        estimate.with_interval(self.method(), Ok(self.ends(z)), (0.0, 1.0)).with_error(self.standard_error())
    }

    pub(crate) fn standard_error(&self) -> f64 {
        let binomial = (self.value() * (1.0 - self.value()) / self.effective_size.max(1.0)).sqrt();
        self.posterior.map_or(binomial, |own| own.error)
    }

    pub(crate) fn bracket(&self, z: f64) -> Bracket {
        Bracket { value: self.value(), ends: self.ends(z) }
    }
}

/// Wilson's interval for the share `p` of `n` independent cases.
pub(crate) fn wilson(p: f64, n: f64, z: f64) -> Ends {
    let centre = (n * p + z * z / 2.0) / (n + z * z);
    let half = z * (n * p * (1.0 - p) + z * z / 4.0).sqrt() / (n + z * z);
    (if p == 0.0 { 0.0 } else { centre - half }, if p == 1.0 { 1.0 } else { centre + half })
}

/// A value between the ends of its interval.
#[derive(Clone, Copy)]
pub(crate) struct Bracket {
    pub(crate) value: f64,
    pub(crate) ends: Ends,
}

impl Bracket {
    /// One minus a proportion.
    pub(crate) fn complement(self) -> Bracket {
        Bracket { value: 1.0 - self.value, ends: (1.0 - self.ends.1, 1.0 - self.ends.0) }
    }

    pub(crate) fn times(self, factor: f64) -> Bracket {
        Bracket { value: factor * self.value, ends: (factor * self.ends.0, factor * self.ends.1) }
    }

    /// The interval for `self - other` by the method of variance estimates recovery (Newcombe's hybrid).
    pub(crate) fn minus(self, other: Bracket) -> Ends {
        let difference = self.value - other.value;
        (
            difference - libm::hypot(self.value - self.ends.0, other.ends.1 - other.value),
            difference + libm::hypot(self.ends.1 - self.value, other.value - other.ends.0),
        )
    }

    /// The interval for `self / other` by the same method (Donner and Zou). It may reach 0 or infinity.
    pub(crate) fn over(self, other: Bracket) -> Ends {
        (self.least_ratio(other), 1.0 / other.least_ratio(self))
    }

    /// The smaller root of the method's quadratic, in the form that does not cancel.
    fn least_ratio(self, other: Bracket) -> f64 {
        if self.value == 0.0 {
            return 0.0;
        }
        let product = self.value * other.value;
        let above = self.ends.0 * (2.0 * self.value - self.ends.0);
        let below = other.ends.1 * (2.0 * other.value - other.ends.1);
        above / (product + (product * product - above * below).sqrt())
    }
}
