//! Readers' accuracy when both readers and cases are a sample: Obuchowski and Rockette's analysis with Hillis's
//! degrees of freedom. `docs/readers.md` describes it.
//!
//! A [`Figure`] is one reader's value with what each patient, or each resample, does to it. [`over_readers`]
//! makes an inference about the mean of several, and [`compare_arms`] about the arms in which they were measured.

mod arms;
mod figure;
mod matched;
mod overlap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(crate) use self::arms::chi_square_tail;
pub use self::arms::{ArmsTest, FTest, compare_arms};
pub use self::figure::{Covariance, Figure};
pub use self::matched::{Matched, matched};
pub use self::overlap::in_truth;
use crate::distribution::{mean, normal_critical, standard_deviation, student_for_normal, student_tails};
use crate::estimate::{Ends, Estimate, showable};
use crate::note::{Note, Reason};

/// Beyond this, Student's distribution is the normal one to six digits.
const MOST_FREEDOM: f64 = 1e7;

/// An estimate with its test against 0. The estimate's `method` is unset: whoever asked knows it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Inference {
    pub estimate: Estimate,
    /// The degrees of freedom of Student's t.
    pub freedom: Option<f64>,
    /// Two-sided.
    pub p: Option<f64>,
}

impl Inference {
    pub fn undefined(reason: Reason) -> Self {
        Self { estimate: Estimate::undefined(reason, 0), ..Self::default() }
    }

    fn student(value: f64, n: u32, spread: Result<(f64, f64), Reason>, level: f64, bounds: Ends) -> Self {
        let spread = spread.and_then(|own| if own.0 > 1e-24 { Ok(own) } else { Err(Reason::NoVariation) });
        let (se, freedom) = match spread {
            Ok((variance, freedom)) => (variance.sqrt(), freedom.min(MOST_FREEDOM)),
            Err(reason) => {
                return Self { estimate: bounded(value, n, Err(reason), bounds), ..Self::default() };
            }
        };
        let half = se * student_for_normal(normal_critical(level), freedom);
        let estimate =
            Estimate { se: Some(se), ..bounded(value, n, Ok((value - half, value + half)), bounds) };
        Self { estimate, freedom: Some(freedom), p: Some(student_tails(value / se, freedom)) }
    }
}

/// A value with an interval cut to `bounds`, or a note on why it has none.
pub(crate) fn bounded(value: f64, n: u32, ends: Result<Ends, Reason>, (least, most): Ends) -> Estimate {
    match ends.and_then(showable).map(|(lower, upper)| (lower.max(least), upper.min(most))).and_then(showable)
    {
        Ok((lower, upper)) => Estimate { lower: Some(lower), upper: Some(upper), ..Estimate::of(value, n) },
        Err(reason) => Estimate::of(value, n).noted(Note::NoInterval(reason)),
    }
}

/// The mean of some readers' figures, cut to `bounds`. One reader's figure stands for that reader alone.
pub fn over_readers(figures: &[Figure], level: f64, bounds: (f64, f64)) -> Inference {
    let Some(n) = figures.iter().map(|own| own.n).max() else { return Inference::undefined(Reason::NoCases) };
    let values: Vec<f64> = figures.iter().map(|own| own.value).collect();
    let readers = figures.len() as f64;
    let spread = figure::squares(figures).map(|(apart, together)| {
        if let [only] = figures {
            return (apart, only.freedom);
        }
        let covariance = (together - apart) / (readers * (readers - 1.0));
        let between = squared(standard_deviation(&values));
        let (mean_square, freedom) = hillis(between, readers * covariance, readers - 1.0);
        // Hillis takes the cases' part as known, which it is not if a few patients hold many of them.
        let uneven = figures.iter().filter(|own| own.is_uneven).map(|own| own.freedom).reduce(f64::min);
        let from_cases = |own: f64| squared((readers * covariance).max(0.0) / mean_square) / own;
        (mean_square / readers, uneven.map_or(freedom, |own| 1.0 / (1.0 / freedom + from_cases(own))))
    });
    Inference::student(mean(&values), n, spread, level, bounds)
}

/// The same for these very cases, which says nothing of others: Student's test on the readers' values.
pub fn over_readers_on_fixed_cases(figures: &[Figure], level: f64) -> Inference {
    let fixed: Vec<Figure> = figures.iter().map(|own| Figure { pulls: Ok(Vec::new()), ..*own }).collect();
    over_readers(&fixed, level, (-1.0, 1.0))
}

/// The error term, from the readers' mean square and what the cases add to it, and its degrees of freedom.
fn hillis(mean_square: f64, from_cases: f64, freedom: f64) -> (f64, f64) {
    let error = mean_square + from_cases.max(0.0);
    (error, (freedom * squared(error / mean_square)).min(MOST_FREEDOM))
}

fn squared(value: f64) -> f64 {
    value * value
}
