//! The share of cases that have some mark, such as having failed.

use crate::comparison::difference::{Difference, TestMethod};
use crate::comparison::shortfall::fisher;
use crate::distribution::normal_critical;
use crate::estimate::Estimate;
use crate::intervals::proportion::Proportion;
use crate::note::Reason;
use crate::sampling::Design;
use crate::sampling::posterior::Question;

/// Marked cases among counted ones, by patient.
#[derive(Clone, Copy, Debug, Default)]
pub struct Share {
    marked: Proportion,
    unmarked: Proportion,
}

impl Share {
    /// `patients` is as in a [`crate::Sample`], and `mark` gives `None` for a case that does not count.
    pub fn new(patients: &[u32], mark: impl Fn(usize) -> Option<bool>) -> Share {
        let mut counts = vec![(0, 0); patients.last().map_or(0, |&last| last as usize + 1)];
        for (case, &patient) in patients.iter().enumerate() {
            if let Some(mark) = mark(case) {
                let (marked, cases) = &mut counts[patient as usize];
                (*marked, *cases) = (*marked + u32::from(mark), *cases + 1);
            }
        }
        let marked = Proportion::of(counts.iter().copied());
        Share { marked, unmarked: Proportion { successes: marked.cases - marked.successes, ..marked } }
    }

    /// The share where every labelled case counts, and none has the mark.
    #[inline(never)]
    pub fn none_of(patients: &[u32], truth: &[Option<bool>]) -> Share {
        Share::new(patients, |case| truth[case].map(|_| false))
    }

    /// The same in the population behind a design, if there is one. `could_be` says whether an unread case that
    /// looks like this one could count with a mark, or else without.
    pub fn weighted(
        patients: &[u32],
        design: Option<&Design>,
        mark: &dyn Fn(usize) -> Option<bool>,
        could_be: &dyn Fn(usize, bool) -> bool,
    ) -> Share {
        let mut share = Share::new(patients, mark);
        if let Some(design) = design {
            share.marked.weigh(design, Question { mark, could_be });
            let opposite =
                Question { mark: &|case| Some(!mark(case)?), could_be: &|case, is| could_be(case, !is) };
            share.unmarked.weigh(design, opposite);
        }
        share
    }

    /// The marked cases.
    pub fn count(&self) -> u32 {
        self.marked.successes
    }

    /// The share with Wilson's interval.
    pub fn estimate(&self, level: f64) -> Estimate {
        self.marked.estimate(normal_critical(level), Reason::NoCases)
    }

    /// This share minus another, with Newcombe's interval.
    pub fn minus(&self, other: &Share, level: f64) -> Difference {
        if self.marked.cases == 0 || other.marked.cases == 0 {
            return Difference::undefined(Reason::NoCases);
        }
        let [own, other] = [self, other].map(|share| share.marked.bracket(normal_critical(level)));
        let mut difference = Difference { value: Some(own.value - other.value), ..Difference::default() };
        difference.set_interval(TestMethod::Newcombe, Ok(own.minus(other)));
        difference
    }

    /// The one-sided p-value that this share is higher than another. `None` if neither has a mark.
    pub fn excess_p(&self, other: &Share) -> Option<f64> {
        let testable = self.count() + other.count() > 0 && self.marked.cases.min(other.marked.cases) > 0;
        testable.then(|| fisher(&self.unmarked, &other.unmarked))
    }
}
