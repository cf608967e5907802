//! The choices that the statistics depend on.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::metrics::registry::Metric;
use crate::sample::{ClassSample, Sample};

/// Which family of intervals to use. A class's proportions get Wilson's interval under both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum IntervalChoice {
    /// For each metric, the method that `docs/intervals.md` shows to cover well. The default.
    #[default]
    Recommended,
    /// The percentile bootstrap, as most papers use it.
    Percentile,
}

/// The scale on which DeLong's interval is symmetric.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AurocInterval {
    /// The log-odds of the AUROC, which covers better near 1. The default.
    #[default]
    Logit,
    /// The AUROC itself, as in pROC.
    Wald,
}

/// How probabilities are binned for ECE and the reliability curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Binning {
    /// Bins of one width, each with its lower edge, the last also with 1. The default.
    #[default]
    EqualWidth,
    /// Bins cut at quantiles. Equal probabilities share a bin.
    EqualCount,
}

/// Every choice that changes a number. The caller checks the ranges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct StatsSettings {
    /// The intervals' level, between 0 and 1.
    pub level: f64,
    /// Patient resamples, at most [`crate::max_resamples`]. With 0, only intervals that need none are given.
    pub resamples: u32,
    /// Seeds the resamples.
    pub seed: u32,
    /// The family of intervals.
    pub intervals: IntervalChoice,
    /// The scale of DeLong's interval.
    pub auroc_interval: AurocInterval,
    /// Calibration bins, from 1 to [`crate::MAX_BINS`].
    pub bins: u32,
    /// How those bins are cut.
    pub binning: Binning,
    /// The prevalence that the user expects in practice, between 0 and 1.
    pub prevalence: Option<f64>,
    /// The same for single classes, by name.
    pub class_prevalences: BTreeMap<String, f64>,
    /// The specificity at which to report sensitivity.
    pub at_specificity: Option<f64>,
    /// The sensitivity at which to report specificity.
    pub at_sensitivity: Option<f64>,
    /// The range of specificity for the partial AUROC, in either order. 0.9 to 1 if unset.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional = nullable)]
    pub partial_auroc: Option<[f64; 2]>,
    /// Whether a class without positives enters mAP as 0, as in CXR-LT, rather than being left out.
    pub empty_class_ap_zero: bool,
    /// Whether means over classes and runs count an undefined value as scikit-learn does, mostly as 0, rather
    /// than leave it out. The benchmarks do.
    pub recipe_means: bool,
    /// Classes, by name, that enter no mean, group, pooled task or top-label metric.
    #[serde(skip)]
    #[ts(skip)]
    pub apart: Vec<String>,
}

impl Default for StatsSettings {
    fn default() -> Self {
        StatsSettings {
            level: 0.95,
            resamples: 1000,
            seed: 42,
            intervals: IntervalChoice::default(),
            auroc_interval: AurocInterval::default(),
            bins: 15,
            binning: Binning::default(),
            prevalence: None,
            class_prevalences: BTreeMap::new(),
            at_specificity: None,
            at_sensitivity: None,
            partial_auroc: None,
            empty_class_ap_zero: false,
            recipe_means: false,
            apart: Vec::new(),
        }
    }
}

impl StatsSettings {
    /// Whether the prevalence or the target that a metric needs, if any, is stated.
    pub(crate) fn asks_for(&self, metric: Metric) -> bool {
        match metric {
            _ if metric.needs_prevalence() => self.prevalence.is_some() || !self.class_prevalences.is_empty(),
            Metric::SensitivityAtSpecificity => self.at_specificity.is_some(),
            Metric::SpecificityAtSensitivity => self.at_sensitivity.is_some(),
            _ => true,
        }
    }

    /// The prevalence that the user expects of a class.
    pub fn prevalence_of(&self, class: &str) -> Option<f64> {
        self.class_prevalences.get(class).copied().or(self.prevalence)
    }

    /// The least and the greatest specificity of the partial AUROC.
    pub fn partial_auroc_range(&self) -> [f64; 2] {
        let [one, other] = self.partial_auroc.unwrap_or([0.9, 1.0]);
        [one.min(other), one.max(other)]
    }

    pub(crate) fn is_apart(&self, class: &ClassSample) -> bool {
        self.apart.iter().any(|name| name == class.name)
    }

    /// A sample without the classes that stand apart.
    pub(crate) fn together<'a>(&self, sample: &Sample<'a>) -> Sample<'a> {
        let classes = sample.classes.iter().filter(|class| !self.is_apart(class)).copied().collect();
        Sample { classes, ..*sample }
    }

    /// Whether a mean counts the classes or runs where this metric is undefined.
    pub(crate) fn fills_in(&self, metric: Metric) -> bool {
        self.recipe_means || (self.empty_class_ap_zero && metric == Metric::AveragePrecision)
    }
}
