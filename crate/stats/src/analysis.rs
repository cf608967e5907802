//! Every number of one sample.

mod build;

pub use self::build::{Shared, analyse, analyse_sharing, analyse_weighted};
use crate::estimate::Estimate;
use crate::intervals::rules::Rules;
use crate::metrics::curves::Curves;
use crate::metrics::mean::{ClassSet, Mean};
use crate::metrics::registry::{Metric, MetricBasis};
use crate::metrics::summary::{Source, Summary};
use crate::note::{Note, Reason};
use crate::sample::Scope;
use crate::settings::StatsSettings;

/// Something about the cases that weakens the intervals.
#[derive(Clone, Debug, PartialEq)]
pub enum Caution {
    /// A few patients hold many of the images. The intervals allow for that, so [`analyse`] never gives this.
    UnevenPatients {
        /// The share of the cases held by the tenth of the patients with the most.
        share: f64,
    },
    /// A rare class had no positives in some resamples; in means it kept its full-data value there.
    LostPositives {
        /// The class's place in the sample.
        class: usize,
        /// The share of the resamples.
        share: f64,
    },
    /// A class has fewer than 5 patients on a side: it gets no resampled or DeLong interval and no p-value.
    SmallClass {
        /// The class's place in the sample.
        class: usize,
        /// The patients with a positive case.
        positive_patients: u32,
        /// The patients with a negative case.
        negative_patients: u32,
    },
}

/// The result of [`analyse`]. It keeps each class's totals in each resample, but nothing of the cases.
pub struct Analysis {
    settings: StatsSettings,
    pub(crate) rules: Rules,
    classes: Vec<Summary>,
    /// `None` for one class, which is its own pool.
    pooled: Option<Summary>,
    /// The model's and the baseline's top-label tasks, for mutually exclusive classes.
    top_label: Option<Result<[Summary; 2], Reason>>,
    /// All classes, then each group.
    sets: Vec<ClassSet>,
}

/// What a scope and a metric come to.
pub(crate) enum Quantity<'a> {
    /// A metric of one binary task.
    Task(&'a Summary, Metric),
    Mean(Mean<'a>),
    Undefined(Reason),
}

impl<'a> Quantity<'a> {
    pub(crate) fn value(&self) -> Result<f64, Reason> {
        match self {
            Quantity::Task(summary, metric) => summary.value(*metric),
            Quantity::Mean(mean) => mean.value(),
            Quantity::Undefined(reason) => Err(*reason),
        }
    }

    /// The one binary task behind the quantity, if there is just one, and its metric there.
    pub(crate) fn task(&self, metric: Metric) -> Option<(&'a Summary, Metric)> {
        match self {
            Quantity::Task(summary, metric) => Some((summary, *metric)),
            Quantity::Mean(mean) => Some((mean.only_class()?, metric)),
            Quantity::Undefined(_) => None,
        }
    }

    /// The factor by which uneven patients widen its interval.
    pub(crate) fn widening(&self) -> f64 {
        match self {
            Quantity::Task(summary, _) => summary.widening,
            Quantity::Mean(mean) => mean.widening(),
            Quantity::Undefined(_) => 1.0,
        }
    }

    /// The value in each resample, or why resamples are not trusted.
    pub(crate) fn replicates(&self, metric: Metric) -> Result<Vec<f64>, Reason> {
        self.value()?;
        match (self.task(metric), self) {
            _ if matches!(metric, Metric::CalibrationSlope | Metric::CalibrationIntercept) => {
                Err(Reason::FitNotResampled)
            }
            (Some((summary, metric)), _) => summary.if_large(|| summary.replicates(metric)),
            (None, Quantity::Mean(mean)) => mean.replicates(),
            (None, _) => Ok(Vec::new()),
        }
    }
}

impl Analysis {
    /// `None` when the metric does not apply: it needs a prevalence or a target that was not stated, or it
    /// is a top-label metric, which only mutually exclusive classes have, at [`Scope::Macro`].
    pub fn estimate(&self, scope: Scope, metric: Metric) -> Option<Estimate> {
        let mut estimate = self.estimate_of(&self.quantity(scope, metric)?);
        if metric.is_exploratory() && estimate.value.is_some() {
            estimate.remark(Note::Exploratory);
        }
        Some(estimate)
    }

    /// As [`Analysis::estimate`], but a mean is over the classes where the metric is defined, whatever the settings.
    pub fn estimate_where_defined(&self, scope: Scope, metric: Metric) -> Option<Estimate> {
        self.quantity_with(scope, metric, false).map(|quantity| self.estimate_of(&quantity))
    }

    /// What an undefined value of a class counts as in a mean, if the settings count it.
    pub fn stand_in(&self, scope: Scope, metric: Metric) -> Option<f64> {
        match self.quantity(scope, metric).filter(|_| self.settings.fills_in(metric))? {
            Quantity::Task(summary, metric) => summary.stand_in(metric),
            _ => None,
        }
    }

    /// The mean average precision of the classes with positives, whatever `empty_class_ap_zero` says.
    pub fn scorable_mean_ap(&self) -> Estimate {
        Mean::new(&self.classes, &self.sets[0], Metric::AveragePrecision, false).estimate(&self.rules)
    }

    /// The mean average precision with the recommended interval, whatever `intervals` says.
    pub fn recommended_mean_ap(&self) -> Estimate {
        let mut rules = self.rules;
        rules.percentile = false;
        let metric = Metric::AveragePrecision;
        Mean::new(&self.classes, &self.sets[0], metric, self.settings.fills_in(metric)).estimate(&rules)
    }

    /// One class's curves, with thresholds on the scale of its ranks.
    pub fn curves(&self, class: usize) -> Curves {
        self.classes[class].curves.clone()
    }

    /// What weakens the intervals.
    pub fn cautions(&self) -> Vec<Caution> {
        let mut cautions = Vec::new();
        for (class, summary) in self.classes.iter().enumerate() {
            let (positive_patients, negative_patients) =
                (summary.tally.sensitivity.patients, summary.tally.specificity.patients);
            if summary.small {
                cautions.push(Caution::SmallClass { class, positive_patients, negative_patients });
            }
            let lost = summary.resampled.iter().filter(|totals| totals.tp + totals.fn_ == 0.0).count();
            if lost > 0 && positive_patients > 0 {
                cautions.push(Caution::LostPositives {
                    class,
                    share: lost as f64 / summary.resampled.len() as f64,
                });
            }
        }
        cautions
    }

    pub(crate) fn is_weighted(&self) -> bool {
        self.classes.iter().any(Summary::is_weighted)
    }

    fn summary(&self, source: Source) -> Option<&Summary> {
        match source {
            Source::Class(class) => self.classes.get(class),
            Source::Pooled => self.pooled.as_ref(),
            Source::TopLabel => None,
        }
    }

    pub(crate) fn class(&self, class: usize) -> &Summary {
        &self.classes[class]
    }

    pub(crate) fn estimate_of(&self, quantity: &Quantity) -> Estimate {
        match quantity {
            Quantity::Task(summary, metric) => summary.estimate(*metric, &self.rules),
            Quantity::Mean(mean) => mean.estimate(&self.rules),
            Quantity::Undefined(reason) => Estimate::undefined(*reason, self.sets[0].cases),
        }
    }

    pub(crate) fn quantity(&self, scope: Scope, metric: Metric) -> Option<Quantity<'_>> {
        self.quantity_with(scope, metric, self.settings.fills_in(metric))
    }

    fn quantity_with(&self, scope: Scope, metric: Metric, fills_in: bool) -> Option<Quantity<'_>> {
        let mean = |set| Quantity::Mean(Mean::new(&self.classes, set, metric, fills_in));
        if !self.settings.asks_for(metric) {
            return None;
        }
        if metric.basis() == MetricBasis::TopLabel {
            return Some(match (self.top_label.as_ref().filter(|_| scope == Scope::Macro)?, metric) {
                (Err(reason), _) => Quantity::Undefined(*reason),
                (Ok([model, _]), Metric::TopLabelEce) => Quantity::Task(model, Metric::Ece),
                (Ok([_, baseline]), Metric::TopLabelBaseline) => Quantity::Task(baseline, Metric::Accuracy),
                (Ok([model, _]), _) => Quantity::Task(model, Metric::Accuracy),
            });
        }
        Some(match scope {
            Scope::Class(class) => Quantity::Task(self.classes.get(class)?, metric),
            Scope::Micro => Quantity::Task(
                self.pooled.as_ref().unwrap_or_else(|| &self.classes[self.sets[0].classes[0]]),
                metric,
            ),
            Scope::Macro => mean(&self.sets[0]),
            Scope::Group(group) => mean(self.sets[1..].get(group)?),
        })
    }
}
