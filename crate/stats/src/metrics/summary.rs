//! All that is kept of one binary task, and each metric's formula.

use crate::distribution::{normal_critical, sum_of_squares};
use crate::intervals::delong::Placements;
use crate::metrics::calibration::Calibration;
use crate::metrics::curves::{Curves, corners, decision_curve};
use crate::metrics::logistic::{Coefficient, Recalibration};
use crate::metrics::ranking::Ranking;
use crate::metrics::registry::{Metric, MetricBasis};
use crate::metrics::sweep::{Sweep, Totals};
use crate::metrics::tally::Tally;
use crate::metrics::task::Task;
use crate::note::Reason;
use crate::settings::StatsSettings;

/// With fewer patients than this on either side, neither resampling nor a large-sample variance is trusted.
const MIN_PATIENTS: u32 = 5;

/// Which task of a sample a summary is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Class(usize),
    Pooled,
    TopLabel,
}

/// A coefficient and its standard error.
pub(crate) type Fitted = Result<(f64, f64), Reason>;

#[derive(Clone)]
pub(crate) struct Summary {
    pub(crate) source: Source,
    pub(crate) name: String,
    pub(crate) tally: Tally,
    pub(crate) full: Totals,
    pub(crate) resampled: Vec<Totals>,
    /// With weights: the resamples with half a case added to each cell of the 2 x 2 table.
    pub(crate) with_halves: Vec<Totals>,
    /// With weights: the degrees of freedom of the side with fewer.
    pub(crate) weighted_freedom: Option<f64>,
    /// Average precision without each jackknife group.
    pub(crate) jackknifed: Vec<f64>,
    pub(crate) auroc_error: f64,
    /// The factor by which its uneven patients widen an interval.
    pub(crate) widening: f64,
    pub(crate) slope: Fitted,
    pub(crate) intercept: Fitted,
    /// The probabilities of exactly 0 or 1.
    pub(crate) certain: usize,
    pub(crate) curves: Curves,
    /// Whether the task has too few patients on a side.
    pub(crate) small: bool,
    has_decisions: bool,
    has_ranks: bool,
    calibration: Option<Calibration>,
    /// The weight of a false positive in net benefit.
    threshold_odds: Result<f64, Reason>,
    pub(crate) stated_prevalence: f64,
}

impl Summary {
    /// The summary of the full data, with what resamples need and the regressions, whose pulls are needed for means but
    /// are too large to keep. Only a task that `is_drawn` gets curves.
    pub(crate) fn new<'a>(
        source: Source,
        task: Task<'a>,
        is_drawn: bool,
        settings: &'a StatsSettings,
    ) -> (Summary, Sweep<'a>, Option<Recalibration>) {
        let tally = Tally::new(task);
        let has_ranks = task.classes.iter().all(|class| class.rank.is_some());
        let has_probabilities = task.classes.iter().all(|class| class.probability.is_some());
        let recalibration =
            (has_probabilities && source != Source::TopLabel).then(|| Recalibration::new(task, &tally, None));
        let z = normal_critical(settings.level);
        let (calibration, reliability) =
            has_probabilities.then(|| Calibration::new(task, settings, is_drawn.then_some(z))).unzip();
        let ranking = has_ranks.then(|| Ranking::new(task));
        let mut curves = Curves::default();
        if let Some(ranking) = ranking.as_ref().filter(|_| is_drawn) {
            curves = Curves::from_corners(&corners(ranking), settings);
        }
        if let Some(reliability) = reliability.filter(|_| is_drawn) {
            (curves.reliability, curves.decision) = (reliability, decision_curve(task, None));
        }

        let sweep = Sweep { task, runs: ranking.map(|ranking| ranking.runs), calibration, settings };
        let full = sweep.full(&tally);
        let auroc_error = sweep.runs.as_ref().map_or(f64::NAN, |runs| {
            Placements::new(runs, &tally, full.auroc, task.patient_count).standard_error(&tally)
        });

        let name = task.classes.first().map_or("", |class| class.name);
        let stated_prevalence =
            if source == Source::Pooled { settings.prevalence } else { settings.prevalence_of(name) };
        let mut summary = Summary {
            source,
            name: name.to_owned(),
            tally,
            full,
            resampled: Vec::new(),
            with_halves: Vec::new(),
            weighted_freedom: None,
            jackknifed: Vec::new(),
            auroc_error,
            widening: tally.widening(z),
            slope: Err(Reason::NotProbabilities),
            intercept: Err(Reason::NotProbabilities),
            certain: recalibration.as_ref().map_or(0, |fits| fits.certain),
            curves,
            small: tally.sensitivity.patients.min(tally.specificity.patients) < MIN_PATIENTS,
            has_decisions: task.classes.iter().all(|class| class.decision.is_some()),
            has_ranks,
            calibration: sweep.calibration.clone(),
            threshold_odds: threshold_odds(task),
            stated_prevalence: stated_prevalence.unwrap_or(f64::NAN),
        };
        recalibration.iter().for_each(|fits| summary.set_fits(fits));
        (summary, sweep, recalibration)
    }

    /// What resamples need of the task that this is a summary of.
    pub(crate) fn sweep<'a>(&self, task: Task<'a>, settings: &'a StatsSettings) -> Sweep<'a> {
        let runs = self.has_ranks.then(|| Ranking::new(task).runs);
        Sweep { task, runs, calibration: self.calibration.clone(), settings }
    }

    pub(crate) fn set_fits(&mut self, fits: &Recalibration) {
        let fitted = |fit: &Result<Coefficient, Reason>| -> Fitted {
            let coefficient = fit.as_ref().map_err(|&reason| reason)?;
            Ok((coefficient.value, sum_of_squares(&coefficient.pulls).sqrt()))
        };
        (self.slope, self.intercept) = (fitted(&fits.slope), fitted(&fits.intercept));
    }

    /// The metric on the full data.
    pub(crate) fn value(&self, metric: Metric) -> Result<f64, Reason> {
        self.check_inputs(metric)?;
        let value = match metric {
            Metric::CalibrationSlope => self.slope?.0,
            Metric::CalibrationIntercept => self.intercept?.0,
            // Counts are of the cases read, whatever they weigh.
            Metric::Tn => self.tally.cells()[0].into(),
            Metric::Fp => self.tally.cells()[1].into(),
            Metric::Fn => self.tally.cells()[2].into(),
            Metric::Tp => self.tally.cells()[3].into(),
            _ => self.formula(metric, &self.full),
        };
        if value.is_finite() { Ok(value) } else { Err(self.why_undefined(metric)) }
    }

    /// What scikit-learn makes of a metric that is undefined on these cases, where it makes a number of it.
    pub(crate) fn stand_in(&self, metric: Metric) -> Option<f64> {
        self.check_inputs(metric).ok().filter(|()| self.tally.cases() > 0)?;
        match metric {
            Metric::Sensitivity
            | Metric::Specificity
            | Metric::Ppv
            | Metric::Npv
            | Metric::F1
            | Metric::Mcc
            | Metric::AveragePrecision => Some(0.0),
            // It averages over the one answer that occurs.
            Metric::BalancedAccuracy | Metric::BinaryMacroF1 => {
                Some(self.formula(Metric::Accuracy, &self.full))
            }
            _ => None,
        }
    }

    /// Whether the predictions are of a kind that gives this metric.
    pub(crate) fn check_inputs(&self, metric: Metric) -> Result<(), Reason> {
        match metric.basis() {
            MetricBasis::Decisions if !self.has_decisions => Err(Reason::NoThreshold),
            MetricBasis::Failures => Err(Reason::OnlyScored),
            MetricBasis::Ranks if !self.has_ranks => Err(Reason::NoRanks),
            MetricBasis::Probabilities if self.calibration.is_none() => Err(Reason::NotProbabilities),
            _ if metric.needs_prevalence() && self.stated_prevalence.is_nan() => Err(Reason::NoPrevalence),
            _ if metric == Metric::NetBenefit && !self.has_decisions => Err(Reason::NoThreshold),
            _ if metric == Metric::NetBenefit => self.threshold_odds.map(drop),
            _ => Ok(()),
        }
    }

    /// The metric under one set of weights: NaN where it is undefined, and infinite where a ratio is.
    #[inline]
    pub(crate) fn formula(&self, metric: Metric, totals: &Totals) -> f64 {
        let Totals { tp, fp, tn, fn_, .. } = *totals;
        let (positives, negatives) = (tp + fn_, tn + fp);
        let cases = positives + negatives;
        let f1 = |right: f64| 2.0 * right / (2.0 * right + fp + fn_);
        // The shares of a population at the stated prevalence that fall in a cell.
        let of_positives = |count: f64| self.stated_prevalence * count / positives;
        let of_negatives = |count: f64| (1.0 - self.stated_prevalence) * count / negatives;
        match metric {
            Metric::Tp => tp,
            Metric::Fp => fp,
            Metric::Tn => tn,
            Metric::Fn => fn_,
            Metric::Prevalence => positives / cases,
            Metric::Accuracy => (tp + tn) / cases,
            Metric::MajorityBaseline => positives.max(negatives) / cases,
            Metric::BalancedAccuracy => (tp / positives + tn / negatives) / 2.0,
            Metric::Sensitivity => tp / positives,
            Metric::Specificity => tn / negatives,
            Metric::Ppv => tp / (tp + fp),
            Metric::Npv => tn / (tn + fn_),
            Metric::F1 => f1(tp),
            Metric::BinaryMacroF1 => (f1(tp) + f1(tn)) / 2.0,
            Metric::Mcc => {
                let scale = ((positives * negatives) * ((tp + fp) * (tn + fn_))).sqrt();
                ((tp * tn - fp * fn_) / scale).clamp(-1.0, 1.0)
            }
            Metric::PositiveLikelihoodRatio => (tp * negatives) / (fp * positives),
            Metric::NegativeLikelihoodRatio => (fn_ * negatives) / (tn * positives),
            Metric::FlaggedShare => (tp + fp) / cases,
            Metric::ClearedShare => (tn + fn_) / cases,
            Metric::MissesAmongCleared => fn_ / (tn + fn_),
            Metric::PpvAtPrevalence => of_positives(tp) / (of_positives(tp) + of_negatives(fp)),
            Metric::NpvAtPrevalence => of_negatives(tn) / (of_negatives(tn) + of_positives(fn_)),
            Metric::MissesPer1000 => 1000.0 * of_positives(fn_),
            Metric::FalseAlarmsPer1000 => 1000.0 * of_negatives(fp),
            Metric::FlaggedShareAtPrevalence => (of_positives(tp) + of_negatives(fp)).clamp(0.0, 1.0),
            Metric::ClearedShareAtPrevalence => (of_positives(fn_) + of_negatives(tn)).clamp(0.0, 1.0),
            Metric::Auroc => totals.auroc,
            Metric::PartialAuroc => totals.partial_auroc,
            Metric::AveragePrecision => totals.average_precision,
            Metric::PrAucTrapezoid => totals.pr_auc_trapezoid,
            Metric::SensitivityAtSpecificity => totals.sensitivity_at_specificity,
            Metric::SpecificityAtSensitivity => totals.specificity_at_sensitivity,
            Metric::YoudenIndex => totals.youden_index,
            Metric::Ece => totals.ece,
            Metric::Brier => totals.brier,
            Metric::NetBenefit => (tp - fp * self.threshold_odds.unwrap_or(f64::NAN)) / cases,
            // Fitted once, or computed from a task of their own.
            Metric::CalibrationSlope
            | Metric::CalibrationIntercept
            | Metric::TopLabelAccuracy
            | Metric::TopLabelBaseline
            | Metric::TopLabelEce
            | Metric::FailureRate => f64::NAN,
        }
    }

    fn why_undefined(&self, metric: Metric) -> Reason {
        let Totals { tp, fp, tn, fn_, .. } = self.full;
        match metric {
            _ if self.tally.cases() == 0 => Reason::NoCases,
            Metric::Ppv => Reason::NoPositiveCalls,
            Metric::Npv | Metric::MissesAmongCleared => Reason::NoNegativeCalls,
            _ if tp + fn_ == 0.0 => Reason::NoPositives,
            _ if tn + fp == 0.0 => Reason::NoNegatives,
            Metric::PositiveLikelihoodRatio if tp > 0.0 => Reason::NoFalsePositives,
            Metric::NegativeLikelihoodRatio if fn_ > 0.0 => Reason::NoTrueNegatives,
            _ if tp + fp == 0.0 => Reason::NoPositiveCalls,
            _ => Reason::NoNegativeCalls,
        }
    }

    pub(crate) fn denominator(&self, metric: Metric) -> u32 {
        match metric {
            Metric::Sensitivity | Metric::SensitivityAtSpecificity | Metric::MissesPer1000 => {
                self.tally.positives()
            }
            Metric::Specificity | Metric::SpecificityAtSensitivity | Metric::FalseAlarmsPer1000 => {
                self.tally.negatives()
            }
            Metric::Ppv if self.has_decisions => self.tally.ppv.cases,
            Metric::Npv | Metric::MissesAmongCleared if self.has_decisions => self.tally.npv.cases,
            _ => self.tally.cases(),
        }
    }

    /// The metric in each resample.
    pub(crate) fn replicates(&self, metric: Metric) -> Vec<f64> {
        self.resampled.iter().map(|totals| self.formula(metric, totals)).collect()
    }
}

fn threshold_odds(task: Task) -> Result<f64, Reason> {
    let first = task.classes.first().and_then(|class| class.threshold);
    if task.classes.iter().any(|class| class.threshold != first) {
        return Err(Reason::ThresholdsDiffer);
    }
    let threshold = first.ok_or(Reason::NoProbabilityThreshold)?;
    if (0.0..1.0).contains(&threshold) {
        Ok(threshold / (1.0 - threshold))
    } else {
        Err(Reason::ThresholdTooHigh)
    }
}
