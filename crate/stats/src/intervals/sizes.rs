//! How evenly cases are spread over patients, and how much wider an uneven spread makes an interval.

use crate::distribution::student_for_normal;

/// The patients that hold some kind of case, by how many each holds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sizes {
    patients: u32,
    cases: u64,
    squares: u64,
}

impl Sizes {
    pub(crate) fn of_single_cases(patients: u32) -> Sizes {
        Sizes { patients, cases: patients.into(), squares: patients.into() }
    }

    #[inline]
    pub(crate) fn add_patient(&mut self, cases: u32) {
        self.patients += u32::from(cases > 0);
        self.cases += u64::from(cases);
        self.squares += u64::from(cases) * u64::from(cases);
    }

    /// Whether all hold the same number.
    pub(crate) fn is_even(&self) -> bool {
        u128::from(self.cases).pow(2) == u128::from(self.squares) * u128::from(self.patients)
    }

    /// Kish's effective number of patients: as many equal ones would spread the cases as widely.
    pub(crate) fn kish(&self) -> f64 {
        self.cases as f64 * self.cases as f64 / self.squares as f64
    }

    /// The degrees of freedom of a variance estimated from these patients.
    pub(crate) fn freedom(&self) -> f64 {
        (self.kish() - 1.0).max(1.0)
    }

    /// Student's t on the effective number of patients, over that on the real number. Exactly 1 if they are even.
    pub(crate) fn widening(&self, z: f64) -> f64 {
        if self.is_even() {
            return 1.0;
        }
        student_for_normal(z, self.freedom()) / student_for_normal(z, f64::from(self.patients - 1))
    }
}
