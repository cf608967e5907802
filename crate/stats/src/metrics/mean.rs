//! A metric's mean over classes.

use crate::distribution::{mean, sum_of_squares};
use crate::estimate::{Estimate, IntervalMethod};
use crate::intervals::bootstrap::{Replicates, jackknife_interval};
use crate::intervals::rules::Rules;
use crate::metrics::logistic::Recalibration;
use crate::metrics::registry::{Metric, MetricUnit};
use crate::metrics::summary::Summary;
use crate::metrics::sweep::Totals;
use crate::note::{Note, Reason};

/// The most classes that a note names.
const NAMED_CLASSES: usize = 5;

/// The classes of the macro mean or of a group.
#[derive(Clone)]
pub(crate) struct ClassSet {
    pub(crate) classes: Vec<usize>,
    /// The cases scored for any of them.
    pub(crate) cases: u32,
    /// The standard errors of the sums of their calibration slopes and intercepts.
    pub(crate) errors: [f64; 2],
}

/// Each patient's pull on the sums of calibration slopes and intercepts.
#[derive(Clone, Default)]
pub(crate) struct SummedPulls([Vec<f64>; 2]);

impl SummedPulls {
    pub(crate) fn add(&mut self, fits: &Recalibration) {
        for (sums, fit) in self.0.iter_mut().zip([&fits.slope, &fits.intercept]) {
            if let Ok(coefficient) = fit {
                sums.resize(coefficient.pulls.len(), 0.0);
                sums.iter_mut().zip(&coefficient.pulls).for_each(|(sum, pull)| *sum += pull);
            }
        }
    }

    pub(crate) fn errors(&self) -> [f64; 2] {
        self.0.each_ref().map(|sums| sum_of_squares(sums).sqrt())
    }
}

/// The classes in a mean are fixed on the full data.
pub(crate) struct Mean<'a> {
    set: &'a ClassSet,
    metric: Metric,
    /// The classes where the metric is defined, with its value.
    members: Vec<(&'a Summary, f64)>,
    /// What the undefined classes count as, where they count.
    stand_ins: Vec<f64>,
    /// Why each of the others is left out.
    reasons: Vec<Reason>,
}

impl<'a> Mean<'a> {
    pub(crate) fn new(classes: &'a [Summary], set: &'a ClassSet, metric: Metric, fills_in: bool) -> Mean<'a> {
        let mut mean = Mean { set, metric, members: Vec::new(), stand_ins: Vec::new(), reasons: Vec::new() };
        for class in set.classes.iter().map(|&class| &classes[class]) {
            match (class.value(metric), class.stand_in(metric).filter(|_| fills_in)) {
                (Ok(value), _) => mean.members.push((class, value)),
                (Err(_), Some(value)) => mean.stand_ins.push(value),
                (Err(reason), None) => mean.reasons.push(reason),
            }
        }
        mean
    }

    /// The class, if this is the mean of one.
    pub(crate) fn only_class(&self) -> Option<&'a Summary> {
        match self.members[..] {
            [(class, _)] if self.stand_ins.is_empty() => Some(class),
            _ => None,
        }
    }

    /// Whether two means over the same list of classes leave out different ones.
    pub(crate) fn differs_in_classes(&self, other: &Mean) -> bool {
        let sources = |mean: &Mean| mean.members.iter().map(|(class, _)| class.source).collect::<Vec<_>>();
        self.set.classes == other.set.classes
            && self.stand_ins.is_empty()
            && other.stand_ins.is_empty()
            && sources(self) != sources(other)
    }

    /// Leaves both means with the classes that are defined in both, and says how many those are if any went.
    pub(crate) fn keep_shared(&mut self, other: &mut Mean) -> Option<usize> {
        let before = self.counted().max(other.counted());
        let is_in = |members: &[(&Summary, f64)], own: &Summary| {
            members.iter().any(|(class, _)| class.source == own.source)
        };
        self.members.retain(|(class, _)| is_in(&other.members, class));
        other.members.retain(|(class, _)| is_in(&self.members, class));
        self.stand_ins.clear();
        other.stand_ins.clear();
        (self.counted() < before).then_some(self.counted())
    }

    fn counted(&self) -> usize {
        self.members.len() + self.stand_ins.len()
    }

    /// The mean, from the sum over the defined classes.
    fn of_sum(&self, sum: f64) -> f64 {
        self.stand_ins.iter().fold(sum, |sum, value| sum + value) / self.divisor()
    }

    fn divisor(&self) -> f64 {
        if self.metric.unit() == MetricUnit::Count { 1.0 } else { self.counted() as f64 }
    }

    pub(crate) fn value(&self) -> Result<f64, Reason> {
        if self.counted() > 0 {
            return Ok(self.of_sum(self.members.iter().fold(0.0, |sum, (_, value)| sum + value)));
        }
        match self.reasons[..] {
            [] => Err(Reason::NoClasses),
            [first, ..] if self.reasons.iter().all(|&reason| reason == first) => Err(first),
            _ => Err(Reason::EveryClass),
        }
    }

    pub(crate) fn check_size(&self) -> Result<(), Reason> {
        match self.members.iter().all(|(class, _)| class.small) {
            true if self.members.is_empty() => Err(Reason::EveryClass),
            true => Err(Reason::SmallClasses),
            false => Ok(()),
        }
    }

    /// The mean widening of the classes that are large enough for an interval of their own.
    pub(crate) fn widening(&self) -> f64 {
        let large = self.members.iter().filter(|(class, _)| !class.small);
        mean(&large.map(|(class, _)| class.widening).collect::<Vec<_>>())
    }

    /// The mean, place by place, of a list that each class gives.
    fn average(&self, list: impl Fn(&Summary, f64) -> Vec<f64>) -> Result<Vec<f64>, Reason> {
        self.check_size()?;
        let mut sums = Vec::new();
        for &(class, value) in &self.members {
            let values = list(class, value);
            sums.resize(values.len(), 0.0);
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        }
        Ok(sums.into_iter().map(|sum| self.of_sum(sum)).collect())
    }

    /// The mean in each resample. A class that is undefined there keeps its full-data value, as does the
    /// F1 of one that has lost all its positives.
    pub(crate) fn replicates(&self) -> Result<Vec<f64>, Reason> {
        let is_f1 = matches!(self.metric, Metric::F1 | Metric::BinaryMacroF1);
        self.average(|class, full| {
            let replicate = |totals: &Totals| match class.formula(self.metric, totals) {
                _ if is_f1 && totals.tp + totals.fn_ == 0.0 && class.tally.positives() > 0 => full,
                value => or_else(value, full),
            };
            class.resampled.iter().map(replicate).collect()
        })
    }

    pub(crate) fn estimate(&self, rules: &Rules) -> Estimate {
        let mut estimate = match (self.value(), self.only_class()) {
            (Err(reason), _) => return Estimate::undefined(reason, self.set.cases),
            (_, Some(class)) => class.estimate(self.metric, rules),
            (Ok(value), None) => rules.widen(self.with_interval(value, rules), self.metric, self.widening()),
        };
        let (counted, all) = (self.counted(), self.set.classes.len());
        if counted < all {
            estimate.remark(Note::SomeClasses { counted, all });
        }
        match (self.stand_ins.len(), self.metric) {
            (0, _) => {}
            (count, Metric::AveragePrecision) => estimate.remark(Note::EmptyClasses { count }),
            (count, _) => estimate.remark(Note::RecipeClasses { count }),
        }
        estimate
    }

    fn with_interval(&self, value: f64, rules: &Rules) -> Estimate {
        let (metric, estimate) = (self.metric, Estimate::of(value, self.set.cases));
        let mut estimate = match metric {
            _ if metric.unit() == MetricUnit::Count => {
                let n = self.members.iter().map(|(class, _)| class.tally.cases()).sum();
                return Estimate { n, ..estimate }.noted(Note::SumOverClasses);
            }
            Metric::CalibrationSlope | Metric::CalibrationIntercept => {
                let error =
                    self.set.errors[usize::from(metric == Metric::CalibrationIntercept)] / self.divisor();
                let ends = self.check_size().map(|()| rules.wald(value, error));
                estimate.with_interval(IntervalMethod::RobustWald, ends, metric.bounds()).with_error(error)
            }
            Metric::AveragePrecision if !rules.percentile => {
                let span = |replicates: &mut Replicates| {
                    let left_out = self.average(|class, full| {
                        class.jackknifed.iter().map(|&ap| or_else(ap, full)).collect()
                    });
                    let percentile = replicates.percentile(rules.level);
                    let left_out = left_out.ok().filter(|values| !values.is_empty());
                    let jackknife =
                        left_out.map_or(percentile, |values| jackknife_interval(value, &values, rules.level));
                    (percentile.0.min(jackknife.0), percentile.1.max(jackknife.1))
                };
                rules.resampled(
                    estimate,
                    metric,
                    IntervalMethod::PercentileJackknife,
                    self.replicates(),
                    span,
                )
            }
            Metric::Ece => {
                let changes = |class: &Summary, _| {
                    class.resampled.iter().map(|totals| or_else(totals.gap_change, 0.0)).collect()
                };
                rules.ece(estimate, value, || self.replicates(), || self.average(changes))
            }
            _ => rules.percentile(estimate, metric, self.replicates()),
        };
        let small: Vec<&str> =
            self.members.iter().filter(|(class, _)| class.small).map(|(class, _)| &*class.name).collect();
        if estimate.method.is_some() && !small.is_empty() {
            let names: Vec<String> = small.iter().take(NAMED_CLASSES).map(|&name| name.to_owned()).collect();
            estimate.remark(Note::SmallClasses { more: small.len() - names.len(), names });
        }
        estimate
    }
}

fn or_else(value: f64, if_undefined: f64) -> f64 {
    if value.is_nan() { if_undefined } else { value }
}
