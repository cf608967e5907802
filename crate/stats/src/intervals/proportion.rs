//! A proportion of cases that cluster by patient, and Wilson's interval for it.

use crate::estimate::{Ends, Estimate, IntervalMethod};
use crate::note::Reason;

/// Running sums over patients, each with k successes among m cases.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Proportion {
    pub(crate) successes: u32,
    pub(crate) cases: u32,
    pub(crate) patients: u32,
    least_cases: u32,
    sum_kk: u64,
    sum_km: u64,
    sum_mm: u64,
}

impl Proportion {
    #[inline]
    pub(crate) fn add_patient(&mut self, successes: u32, cases: u32) {
        if cases == 0 {
            return;
        }
        self.least_cases = if self.patients == 0 { cases } else { self.least_cases.min(cases) };
        self.successes += successes;
        self.cases += cases;
        self.patients += 1;
        let (k, m) = (u64::from(successes), u64::from(cases));
        self.sum_kk += k * k;
        self.sum_km += k * m;
        self.sum_mm += m * m;
    }

    pub(crate) fn value(&self) -> f64 {
        f64::from(self.successes) / f64::from(self.cases)
    }

    /// The number of independent cases that would be as informative.
    pub(crate) fn effective_size(&self) -> f64 {
        if self.successes == 0 || self.successes == self.cases {
            return f64::from(self.patients);
        }
        let (k, n) = (u128::from(self.successes), u128::from(self.cases));
        // n^2 times the sum of (k_i - p m_i)^2, exactly.
        let spread = n * n * u128::from(self.sum_kk) + k * k * u128::from(self.sum_mm)
            - 2 * k * n * u128::from(self.sum_km);
        let by_variance = (k * (n - k) * n * n) as f64 / spread as f64;
        by_variance.min(f64::from(self.cases) / f64::from(self.least_cases))
    }

    /// Wilson's interval on the effective size, `z` standard errors wide on each side.
    pub(crate) fn wilson(&self, z: f64) -> Ends {
        let (p, n) = (self.value(), self.effective_size());
        let centre = (n * p + z * z / 2.0) / (n + z * z);
        let half = z * (n * p * (1.0 - p) + z * z / 4.0).sqrt() / (n + z * z);
        (if p == 0.0 { 0.0 } else { centre - half }, if p == 1.0 { 1.0 } else { centre + half })
    }

    /// Whether so few patients hold so many of the cases that Wilson's interval may be too narrow: Kish's
    /// effective number of patients is both small and less than half of the real one.
    pub(crate) fn is_lopsided(&self) -> bool {
        let kish = f64::from(self.cases) * f64::from(self.cases) / self.sum_mm as f64;
        kish < 50.0 && kish < f64::from(self.patients) / 2.0
    }

    pub(crate) fn estimate(&self, z: f64, if_empty: Reason) -> Estimate {
        if self.cases == 0 {
            return Estimate::undefined(if_empty, 0);
        }
        let estimate = Estimate::of(self.value(), self.cases);
        estimate
            .with_interval(IntervalMethod::Wilson, Ok(self.wilson(z)), (0.0, 1.0))
            .with_error(self.standard_error())
    }

    pub(crate) fn standard_error(&self) -> f64 {
        (self.value() * (1.0 - self.value()) / self.effective_size()).sqrt()
    }

    pub(crate) fn bracket(&self, z: f64) -> Bracket {
        Bracket { value: self.value(), ends: self.wilson(z) }
    }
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
