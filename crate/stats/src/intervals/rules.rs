//! Which interval each metric of one task gets. `docs/intervals.md` gives the reasons.

use crate::distribution::{normal_critical, student_for_normal};
use crate::estimate::{Ends, Estimate, IntervalMethod};
use crate::intervals::bootstrap::{Replicates, widened};
use crate::intervals::proportion::Proportion;
use crate::metrics::registry::{Metric, MetricBasis, MetricUnit};
use crate::metrics::summary::{Source, Summary};
use crate::note::{Note, Reason};
use crate::scale::{logit, sigmoid};
use crate::settings::{AurocInterval, IntervalChoice, StatsSettings};

/// From this many positive patients, average precision gets the logit interval.
const LOGIT_AP_PATIENTS: u32 = 50;

/// The settings that choose and size an interval.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub(crate) level: f64,
    pub(crate) z: f64,
    /// Whether the percentile bootstrap replaces the recommended methods.
    pub(crate) percentile: bool,
    auroc: AurocInterval,
    /// The greatest possible partial AUROC.
    partial_width: f64,
}

impl Rules {
    pub(crate) fn new(settings: &StatsSettings) -> Rules {
        let [least, most] = settings.partial_auroc_range();
        Rules {
            partial_width: most - least,
            level: settings.level,
            z: normal_critical(settings.level),
            percentile: settings.intervals == IntervalChoice::Percentile && settings.resamples > 0,
            auroc: settings.auroc_interval,
        }
    }

    /// The factor by which uneven patients widen an interval. Papers' percentile intervals stay as they are.
    pub(crate) fn widening(&self, factor: f64) -> Option<f64> {
        (factor > 1.0 && !self.percentile).then_some(factor)
    }

    /// Widens an interval whose method does not itself allow for uneven patients.
    pub(crate) fn widen(&self, estimate: Estimate, metric: Metric, factor: f64) -> Estimate {
        let method = estimate.method.and_then(IntervalMethod::widened);
        let (Some(factor), Some(method), Some(value), Some(ends)) =
            (self.widening(factor), method, estimate.value, estimate.ends())
        else {
            return estimate;
        };
        let scale = match metric {
            Metric::PartialAuroc => (0.0, self.partial_width),
            // Its bound is a distance either way.
            Metric::Ece => (f64::NEG_INFINITY, f64::INFINITY),
            _ => metric.bounds(),
        };
        let wider = Estimate { lower: None, upper: None, method: None, ..estimate };
        wider.with_interval(method, Ok(widened(ends, value, factor, scale)), metric.bounds())
    }

    pub(crate) fn wald(&self, value: f64, error: f64) -> Ends {
        (value - self.z * error, value + self.z * error)
    }

    /// Wald's interval on the log-odds, by the delta method.
    fn logit(&self, value: f64, error: f64) -> Ends {
        let (lower, upper) = self.wald(logit(value), error / (value * (1.0 - value)));
        (sigmoid(lower), sigmoid(upper))
    }

    /// Gives an estimate the interval that `ends` makes of the resampled `values`.
    pub(crate) fn resampled(
        &self,
        estimate: Estimate,
        metric: Metric,
        method: IntervalMethod,
        values: Result<Vec<f64>, Reason>,
        ends: impl FnOnce(&mut Replicates) -> Ends,
    ) -> Estimate {
        let mut replicates = values.and_then(Replicates::new);
        let error = replicates.as_ref().map_or(f64::NAN, Replicates::standard_error);
        let ends = replicates.as_mut().map(ends).map_err(|reason| *reason);
        let mut estimate = estimate.with_interval(method, ends, metric.bounds());
        if method != IntervalMethod::BinGapBound {
            estimate = estimate.with_error(error);
        }
        if let (Some(_), Ok(replicates)) = (estimate.method, replicates) {
            if let Some(caveat) = replicates.caveat(self.level) {
                estimate.remark(caveat);
            }
            if metric == Metric::Ece && method == IntervalMethod::Percentile {
                estimate.remark(Note::PercentileEce);
            }
        }
        estimate
    }

    pub(crate) fn percentile(
        &self,
        estimate: Estimate,
        metric: Metric,
        values: Result<Vec<f64>, Reason>,
    ) -> Estimate {
        self.resampled(estimate, metric, IntervalMethod::Percentile, values, |values| {
            values.percentile(self.level)
        })
    }

    /// ECE can move by no more than the summed change in its bins' gaps. That bound also replaces a percentile
    /// interval which misses its own estimate.
    pub(crate) fn ece(
        &self,
        mut estimate: Estimate,
        ece: f64,
        replicates: impl FnOnce() -> Result<Vec<f64>, Reason>,
        changes: impl FnOnce() -> Result<Vec<f64>, Reason>,
    ) -> Estimate {
        if self.percentile {
            let percentile = self.percentile(estimate.clone(), Metric::Ece, replicates());
            if percentile.ends().is_none_or(|(lower, upper)| (lower..=upper).contains(&ece)) {
                return percentile;
            }
            estimate.remark(Note::PercentileMissedEce);
        }
        self.resampled(estimate, Metric::Ece, IntervalMethod::BinGapBound, changes(), |changes| {
            let bound = changes.quantile((1.0 + self.level) / 2.0);
            (ece - bound, ece + bound)
        })
    }
}

impl Summary {
    pub(crate) fn estimate(&self, metric: Metric, rules: &Rules) -> Estimate {
        let n = self.denominator(metric);
        let value = match self.value(metric) {
            Ok(value) => value,
            Err(reason) => return Estimate::undefined(reason, n),
        };
        let estimate = self.add_interval(Estimate::of(value, n), metric, value, rules);
        let mut estimate = rules.widen(estimate, metric, self.widening);
        match metric {
            Metric::AveragePrecision | Metric::PrAucTrapezoid if self.tally.negatives() == 0 => {
                estimate.remark(Note::AlwaysOne);
            }
            Metric::CalibrationSlope | Metric::CalibrationIntercept if self.certain > 0 => {
                estimate.remark(Note::MovedProbabilities { count: self.certain });
            }
            _ => {}
        }
        estimate
    }

    pub(crate) fn is_weighted(&self) -> bool {
        self.weighted_freedom.is_some()
    }

    /// Passes on what is only trusted with enough patients.
    pub(crate) fn if_large<T>(&self, make: impl FnOnce() -> T) -> Result<T, Reason> {
        if self.small { Err(Reason::SmallClass) } else { Ok(make()) }
    }

    fn add_interval(&self, estimate: Estimate, metric: Metric, value: f64, rules: &Rules) -> Estimate {
        if metric.unit() == MetricUnit::Count {
            return estimate;
        }
        if self.source != Source::Pooled {
            if let Some((proportion, ends)) = self.wilson(metric, rules.z) {
                let is_share = metric.unit() == MetricUnit::Fraction;
                let error = if is_share { proportion.standard_error() } else { f64::NAN };
                return estimate
                    .with_interval(proportion.method(), Ok(ends), metric.bounds())
                    .with_error(error);
            }
            if let Some(ends) = self.mover(metric, rules.z).filter(|_| !rules.percentile) {
                let method = if self.is_weighted() {
                    IntervalMethod::PosteriorMover
                } else {
                    IntervalMethod::WilsonMover
                };
                return estimate.with_interval(method, Ok(ends), metric.bounds());
            }
            if !self.with_halves.is_empty()
                && (metric.basis() == MetricBasis::Decisions || metric == Metric::NetBenefit)
            {
                let values = || self.with_halves.iter().map(|totals| self.formula(metric, totals)).collect();
                return rules.resampled(
                    estimate,
                    metric,
                    IntervalMethod::Percentile,
                    self.if_large(values),
                    |values| {
                        let (lower, upper) = values.percentile(rules.level);
                        (lower.min(value), upper.max(value))
                    },
                );
            }
        }
        let replicates = || self.if_large(|| self.replicates(metric));
        match metric {
            Metric::CalibrationSlope | Metric::CalibrationIntercept => {
                let fitted = if metric == Metric::CalibrationSlope { self.slope } else { self.intercept };
                let ends = fitted.and_then(|(value, error)| self.if_large(|| rules.wald(value, error)));
                let error = fitted.map_or(f64::NAN, |(_, error)| error);
                estimate.with_interval(IntervalMethod::RobustWald, ends, metric.bounds()).with_error(error)
            }
            Metric::Ece => rules.ece(estimate, value, replicates, || {
                self.if_large(|| self.resampled.iter().map(|totals| totals.gap_change).collect())
            }),
            _ if rules.percentile => rules.percentile(estimate, metric, replicates()),
            Metric::Auroc => self.delong(estimate, value, rules),
            Metric::AveragePrecision
                if self.tally.sensitivity.patients >= LOGIT_AP_PATIENTS && value < 1.0 =>
            {
                let ends = |values: &mut Replicates| rules.logit(value, values.standard_error());
                rules.resampled(estimate, metric, IntervalMethod::BootstrapLogit, replicates(), ends)
            }
            _ => rules.percentile(estimate, metric, replicates()),
        }
    }

    /// For a proportion, or a metric that follows from one: that proportion, and the metric's interval.
    fn wilson(&self, metric: Metric, z: f64) -> Option<(&Proportion, Ends)> {
        let proportion = match metric {
            Metric::Sensitivity | Metric::MissesPer1000 => &self.tally.sensitivity,
            Metric::Specificity | Metric::FalseAlarmsPer1000 => &self.tally.specificity,
            Metric::Ppv => &self.tally.ppv,
            Metric::Npv | Metric::MissesAmongCleared => &self.tally.npv,
            Metric::FlaggedShare | Metric::ClearedShare => &self.tally.flagged,
            Metric::Accuracy => &self.tally.accuracy,
            Metric::Prevalence | Metric::MajorityBaseline => &self.tally.prevalence,
            _ => return None,
        };
        let (lower, upper) = proportion.ends(z);
        let wrong_per_1000 = |share: f64| (1000.0 * share * (1.0 - upper), 1000.0 * share * (1.0 - lower));
        let ends = match metric {
            Metric::MissesPer1000 => wrong_per_1000(self.stated_prevalence),
            Metric::FalseAlarmsPer1000 => wrong_per_1000(1.0 - self.stated_prevalence),
            Metric::ClearedShare | Metric::MissesAmongCleared => (1.0 - upper, 1.0 - lower),
            Metric::MajorityBaseline => (lower.max(1.0 - upper).max(0.5), upper.max(1.0 - lower)),
            _ => (lower, upper),
        };
        Some((proportion, ends))
    }

    /// The interval of a likelihood ratio, or of a share at the stated prevalence.
    fn mover(&self, metric: Metric, z: f64) -> Option<Ends> {
        let is_ratio = matches!(metric, Metric::PositiveLikelihoodRatio | Metric::NegativeLikelihoodRatio);
        if !is_ratio && !metric.needs_prevalence() {
            return None;
        }
        let (sensitivity, specificity) =
            (self.tally.sensitivity.bracket(z), self.tally.specificity.bracket(z));
        let positive = || sensitivity.over(specificity.complement());
        let negative = || sensitivity.complement().over(specificity);
        let odds = self.stated_prevalence / (1.0 - self.stated_prevalence);
        let chance_negative = |ratio: f64| 1.0 / (1.0 + odds * ratio);
        let (ill, well) = (self.stated_prevalence, 1.0 - self.stated_prevalence);
        // The share flagged is ill * sensitivity + well * (1 - specificity).
        let (lower, upper) = sensitivity.times(ill).minus(specificity.times(well));
        match metric {
            Metric::FlaggedShareAtPrevalence => Some((well + lower, well + upper)),
            Metric::ClearedShareAtPrevalence => Some((ill - upper, ill - lower)),
            Metric::PositiveLikelihoodRatio => Some(positive()),
            Metric::NegativeLikelihoodRatio => Some(negative()),
            Metric::PpvAtPrevalence => {
                let (lower, upper) = positive();
                Some((1.0 - chance_negative(lower), 1.0 - chance_negative(upper)))
            }
            Metric::NpvAtPrevalence => {
                let (lower, upper) = negative();
                Some((chance_negative(upper), chance_negative(lower)))
            }
            _ => None,
        }
    }

    fn delong(&self, estimate: Estimate, auroc: f64, rules: &Rules) -> Estimate {
        use IntervalMethod::{
            DelongLogit, DelongWald, JackknifeLogit, JackknifeWald, ObuchowskiLogit, ObuchowskiWald,
            WeightedLogit, WeightedWald,
        };
        let (z, [on_logit, wald]) = match self.weighted_freedom.or(self.tally.uneven_freedom()) {
            Some(freedom) if self.is_weighted() => {
                (student_for_normal(rules.z, freedom), [WeightedLogit, WeightedWald])
            }
            Some(freedom) => (student_for_normal(rules.z, freedom), [JackknifeLogit, JackknifeWald]),
            None if self.tally.is_clustered() => (rules.z, [ObuchowskiLogit, ObuchowskiWald]),
            None => (rules.z, [DelongLogit, DelongWald]),
        };
        let rules = Rules { z, ..*rules };
        let (method, ends) = match rules.auroc {
            AurocInterval::Logit => (on_logit, rules.logit(auroc, self.auroc_error)),
            AurocInterval::Wald => (wald, rules.wald(auroc, self.auroc_error)),
        };
        let ends = if auroc > 0.0 && auroc < 1.0 { Ok(ends) } else { Err(Reason::Separated) };
        estimate
            .with_interval(method, self.if_large(|| ends).flatten(), Metric::Auroc.bounds())
            .with_error(self.auroc_error)
    }
}
