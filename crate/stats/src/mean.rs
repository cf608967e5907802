//! A metric's mean over classes.

use crate::bootstrap::{Replicates, jackknife_interval};
use crate::distribution::sum_of_squares;
use crate::estimate::{Estimate, IntervalMethod, Reason};
use crate::interval::Rules;
use crate::logistic::Recalibration;
use crate::metric::{Metric, MetricUnit};
use crate::summary::Summary;
use crate::sweep::Totals;

/// The most classes that a note names.
const NAMED_CLASSES: usize = 5;

/// The classes of the macro mean or of a group.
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
    /// The classes without positives that count as 0.
    zeros: usize,
    /// Why each of the others is left out.
    reasons: Vec<Reason>,
}

impl<'a> Mean<'a> {
    pub(crate) fn new(
        classes: &'a [Summary],
        set: &'a ClassSet,
        metric: Metric,
        empty_class_ap_zero: bool,
    ) -> Mean<'a> {
        let mut mean = Mean { set, metric, members: Vec::new(), zeros: 0, reasons: Vec::new() };
        let counts_as_zero = empty_class_ap_zero && metric == Metric::AveragePrecision;
        for class in set.classes.iter().map(|&class| &classes[class]) {
            match class.value(metric) {
                Ok(value) => mean.members.push((class, value)),
                Err(_) if counts_as_zero && class.check_inputs(metric).is_ok() && class.tally.cases() > 0 => {
                    mean.zeros += 1
                }
                Err(reason) => mean.reasons.push(reason),
            }
        }
        mean
    }

    /// The class, if this is the mean of one.
    pub(crate) fn only_class(&self) -> Option<&'a Summary> {
        match self.members[..] {
            [(class, _)] if self.zeros == 0 => Some(class),
            _ => None,
        }
    }

    /// Whether two means over the same list of classes leave out different ones.
    pub(crate) fn differs_in_classes(&self, other: &Mean) -> bool {
        let sources = |mean: &Mean| mean.members.iter().map(|(class, _)| class.source).collect::<Vec<_>>();
        self.set.classes == other.set.classes
            && self.zeros + other.zeros == 0
            && sources(self) != sources(other)
    }

    fn divisor(&self) -> f64 {
        if self.metric.unit() == MetricUnit::Count { 1.0 } else { (self.members.len() + self.zeros) as f64 }
    }

    pub(crate) fn value(&self) -> Result<f64, Reason> {
        if self.members.len() + self.zeros > 0 {
            return Ok(self.members.iter().fold(0.0, |sum, (_, value)| sum + value) / self.divisor());
        }
        match self.reasons[..] {
            [] => Err("no classes"),
            [first, ..] if self.reasons.iter().all(|&reason| reason == first) => Err(first),
            _ => Err("undefined for every class"),
        }
    }

    pub(crate) fn check_size(&self) -> Result<(), Reason> {
        if self.members.iter().all(|(class, _)| class.small) {
            return Err("no class has 5 positive and 5 negative patients");
        }
        Ok(())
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
        Ok(sums.into_iter().map(|sum| sum / self.divisor()).collect())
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
            (Ok(value), None) => self.with_interval(value, rules),
        };
        let (counted, all) = (self.members.len() + self.zeros, self.set.classes.len());
        if counted < all {
            estimate.remark(&format!("{counted} of {all} classes; undefined for the rest"));
        }
        match self.zeros {
            0 => {}
            1 => estimate.remark("1 class without positives counts as 0"),
            zeros => estimate.remark(&format!("{zeros} classes without positives count as 0")),
        }
        estimate
    }

    fn with_interval(&self, value: f64, rules: &Rules) -> Estimate {
        let (metric, estimate) = (self.metric, Estimate::of(value, self.set.cases));
        let mut estimate = match metric {
            _ if metric.unit() == MetricUnit::Count => {
                let n = self.members.iter().map(|(class, _)| class.tally.cases()).sum();
                return Estimate { n, note: Some("the sum over classes".to_owned()), ..estimate };
            }
            Metric::CalibrationSlope | Metric::CalibrationIntercept => {
                let error =
                    self.set.errors[usize::from(metric == Metric::CalibrationIntercept)] / self.divisor();
                let ends = self.check_size().map(|()| rules.wald(value, error));
                estimate.with_interval(IntervalMethod::RobustWald, ends, metric.bounds())
            }
            Metric::AveragePrecision if !rules.percentile => {
                let span = |replicates: &mut Replicates| {
                    let left_out = self.average(|class, full| {
                        class.jackknifed.iter().map(|&ap| or_else(ap, full)).collect()
                    });
                    let percentile = replicates.percentile(rules.level);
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
            Metric::Ece if !rules.percentile => {
                let changes = |class: &Summary, _| {
                    class.resampled.iter().map(|totals| or_else(totals.gap_change, 0.0)).collect()
                };
                rules.gap_bound(estimate, value, self.average(changes))
            }
            _ => rules.percentile(estimate, metric, self.replicates()),
        };
        let small: Vec<&str> =
            self.members.iter().filter(|(class, _)| class.small).map(|(class, _)| &*class.name).collect();
        if estimate.method.is_some() && !small.is_empty() {
            let mut names = small[..small.len().min(NAMED_CLASSES)].join(", ");
            if small.len() > NAMED_CLASSES {
                names += &format!(" and {} more", small.len() - NAMED_CLASSES);
            }
            estimate.remark(&format!("includes classes with fewer than 5 patients on a side: {names}"));
        }
        estimate
    }
}

fn or_else(value: f64, if_undefined: f64) -> f64 {
    if value.is_nan() { if_undefined } else { value }
}
