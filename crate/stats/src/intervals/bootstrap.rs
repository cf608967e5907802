//! From a metric's values in the resamples to intervals and p-values.

use crate::distribution::{mean, standard_deviation, student_critical};
use crate::estimate::Ends;
use crate::note::{Note, Reason};
use crate::scale::{logit, sigmoid};

/// With fewer resamples than this there is no interval.
const MIN_RESAMPLES: usize = 20;

/// A metric in the resamples where it is defined.
pub(crate) struct Replicates {
    values: Vec<f64>,
    drawn: usize,
}

impl Replicates {
    pub(crate) fn new(mut values: Vec<f64>) -> Result<Replicates, Reason> {
        let drawn = values.len();
        values.retain(|value| !value.is_nan());
        match drawn {
            0 => Err(Reason::NotResampled),
            _ if values.len() < MIN_RESAMPLES => Err(Reason::FewUsableResamples),
            _ => Ok(Replicates { values, drawn }),
        }
    }

    /// Interpolates between order statistics, as NumPy does by default.
    pub(crate) fn quantile(&mut self, share: f64) -> f64 {
        let place = share * (self.values.len() - 1) as f64;
        let (_, &mut below, above) = self.values.select_nth_unstable_by(place as usize, f64::total_cmp);
        let above = above.iter().copied().reduce(f64::min).unwrap_or(below);
        below + (above - below) * (place - libm::floor(place))
    }

    pub(crate) fn percentile(&mut self, level: f64) -> Ends {
        (self.quantile((1.0 - level) / 2.0), self.quantile((1.0 + level) / 2.0))
    }

    /// Call this before any quantile, which reorders the values.
    pub(crate) fn standard_error(&self) -> f64 {
        standard_deviation(&self.values)
    }

    /// Twice the share of differences on the rarer side of 0, counting the data as one more resample there.
    pub(crate) fn p_value(&self) -> f64 {
        // Two equal values reached by different sums may differ in their last bits.
        let on_side = |sign: f64| self.values.iter().filter(|&&value| sign * value >= -1e-13).count();
        (2.0 * (on_side(1.0).min(on_side(-1.0)) + 1) as f64 / (self.values.len() + 1) as f64).min(1.0)
    }

    /// What a reader of the interval should know about the resamples.
    pub(crate) fn caveat(&self, level: f64) -> Option<Note> {
        let undefined = self.drawn - self.values.len();
        if undefined * 100 > self.drawn {
            Some(Note::UndefinedResamples { undefined, drawn: self.drawn })
        } else {
            let in_each_tail = self.drawn as f64 * (1.0 - level) / 2.0;
            (in_each_tail < 2.0).then_some(Note::FewResamples { drawn: self.drawn })
        }
    }
}

/// The standard error of a value, from its values without each group.
pub(crate) fn jackknife_error(left_out: &[f64]) -> f64 {
    let groups = left_out.len() as f64;
    standard_deviation(left_out) * (groups - 1.0) / groups.sqrt()
}

/// Moves each end further from the value by a factor, on a scale on which finite bounds are out of reach.
pub(crate) fn widened((lower, upper): Ends, value: f64, factor: f64, (least, most): Ends) -> Ends {
    let widen = |end: f64| {
        let stretch = |value: f64, end: f64| value + factor * (end - value);
        let share = |number: f64| (number - least) / (most - least);
        if least.is_infinite() || [value, end].iter().any(|&number| number <= least || number >= most) {
            stretch(value, end).clamp(least, most)
        } else if most.is_infinite() {
            least + libm::exp(stretch(libm::log(value - least), libm::log(end - least)))
        } else {
            least + (most - least) * sigmoid(stretch(logit(share(value)), logit(share(end))))
        }
    };
    (widen(lower).min(lower), widen(upper).max(upper))
}

/// The bias-corrected jackknife interval, from a value and its values without each group.
pub(crate) fn jackknife_interval(value: f64, left_out: &[f64], level: f64) -> Ends {
    let groups = left_out.len() as f64;
    let corrected = value - (groups - 1.0) * (mean(left_out) - value);
    let half = student_critical(level, left_out.len() - 1) * jackknife_error(left_out);
    (corrected - half, corrected + half)
}
