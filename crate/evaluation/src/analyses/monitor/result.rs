//! What following a model found. It holds periods, counts and estimates, and no id, file name or case's date.

use std::ops::Range;

use cxr_cohort::Caution;
use cxr_cohort::dated::{Calendar, Period};
use cxr_saved::Format;
use cxr_stats::Estimate;
use cxr_stats::monitoring::{Design, Limits, Measure, Watched};
use serde::{Deserialize, Serialize};

use crate::limits::MAX_EVALUATION_BYTES;
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::results::{DecisionRule, InputDigest};
use crate::saved;

const MONITORING: Format = Format {
    name: "cxr-eval-monitoring",
    noun: "monitoring result",
    version: 1,
    max_bytes: MAX_EVALUATION_BYTES,
    sealed: true,
};

/// A model over time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Monitoring {
    pub software: String,
    pub model: String,
    pub inputs: Vec<InputDigest>,
    /// `None` where a table of counts only numbers its periods.
    pub period: Option<Period>,
    pub baseline: Range<usize>,
    /// Whether nobody said when the baseline ends.
    pub is_default_baseline: bool,
    pub limits: Limits,
    /// The chance of any alarm in `horizon` periods without a change, under adjusted limits.
    pub false_alarm: f64,
    pub horizon: usize,
    /// The intervals' level.
    pub level: f64,
    /// The fewest patients whose figures are shown.
    pub smallest_group: u32,
    /// Whether the input held counts, and no cases.
    pub is_counts: bool,
    pub patients_known: bool,
    /// The cases that were left out for want of a date.
    pub undated: u32,
    /// The images of the index that could not be read, and so have no row among the predictions.
    pub unread_images: u32,
    /// The cases with a score of exactly 0 for each of several findings.
    pub all_zero: u32,
    pub cautions: Vec<Caution>,
    pub classes: Vec<String>,
    /// How each class's scores became calls.
    pub rules: Vec<DecisionRule>,
    pub periods: Vec<PeriodResult>,
    /// Their causes are levels of `columns`.
    pub charts: Vec<Watched>,
    pub columns: Vec<MixColumn>,
    pub risk_charts: Vec<RiskChart>,
}

/// One week, month or quarter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PeriodResult {
    pub name: String,
    pub cases: u32,
    /// `None` if they are too few to show. The period then has no figures, and is not judged.
    pub patients: Option<u32>,
    /// Of its cases, those with any label.
    pub labelled: u32,
    pub figures: Vec<PeriodFigure>,
}

/// A figure over all the cases of a period.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PeriodFigure {
    /// `None` for all classes together.
    pub class: Option<usize>,
    /// As in the results CSV.
    pub key: String,
    pub estimate: Estimate,
}

/// A column that describes the cases, such as the scanner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MixColumn {
    pub name: String,
    pub levels: Vec<String>,
    /// By period: the patients with a value, and each level's share of them unless that must be hidden.
    pub shares: Vec<(u32, Vec<Option<f64>>)>,
    pub shifts: Vec<MixShift>,
}

/// An alarm on the share of one level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MixShift {
    pub level: usize,
    pub since: usize,
    pub raised: usize,
    pub until: usize,
    pub is_higher: bool,
    /// In the baseline and during the alarm, unless a hidden share could be had from them.
    pub shares: Option<[f64; 2]>,
}

/// The risk-adjusted CUSUM of one class, over the labelled cases after the baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RiskChart {
    pub class: usize,
    pub odds_ratio: f64,
    pub limit: f64,
    /// The mean number of cases before a false alarm, with the baseline's risks.
    pub run_length: Option<f64>,
    /// The highest sum in each period.
    pub highest: Vec<Option<f64>>,
    /// The number of cases after which it first passed the limit.
    pub passed_at: Option<u32>,
}

impl Monitoring {
    /// One without periods yet.
    pub(super) fn new(calendar: &Calendar, design: &Design, protocol: &Protocol) -> Self {
        Self {
            software: env!("CARGO_PKG_VERSION").to_owned(),
            model: "Model 1".to_owned(),
            period: calendar.period,
            baseline: design.baseline.clone(),
            is_default_baseline: protocol
                .monitor
                .baseline_until
                .as_ref()
                .is_none_or(|text| text.trim().is_empty()),
            limits: design.limits,
            false_alarm: design.false_alarm,
            horizon: design.horizon,
            level: protocol.statistics.level,
            smallest_group: protocol.report.smallest_subgroup,
            ..Self::default()
        }
    }

    /// Opens a saved result. `file` is for messages.
    pub fn from_json(file: &str, text: &str) -> Result<Self, Refusal> {
        saved::open(&MONITORING, file, text)
    }

    pub fn to_json(&self) -> String {
        MONITORING.write(self)
    }

    /// Whether a period is in alarm for one class or, with `None`, for anything.
    pub fn is_in_alarm(&self, period: usize, class: Option<usize>) -> bool {
        let is_meant = |own: Option<usize>| class.is_none() || own == class;
        let is_raised = |own: &Watched| own.chart.points.get(period).is_some_and(|point| point.alarm);
        let mut shifts = self.columns.iter().flat_map(|column| &column.shifts);
        self.charts.iter().any(|own| is_meant(own.class) && is_raised(own))
            || self.risk_charts.iter().any(|own| is_meant(Some(own.class)) && own.is_raised(period))
            || (class.is_none()
                && self.periods.get(period).is_some_and(PeriodResult::is_judged)
                && shifts.any(|shift| (shift.raised..=shift.until).contains(&period)))
    }

    pub(super) fn chart(&self, measure: Measure, class: Option<usize>) -> Option<&Watched> {
        self.charts.iter().find(|own| (own.measure, own.class) == (measure, class))
    }

    /// "month", or "period" where they are only numbered.
    pub(super) fn word(&self) -> &'static str {
        self.period.map_or("period", Period::word)
    }

    /// "2026-03", or "2026-03 to 2026-05".
    pub(super) fn span(&self, first: usize, last: usize) -> String {
        let [first, last] = [first, last].map(|at| &self.periods[at].name);
        if first == last { first.clone() } else { format!("{first} to {last}") }
    }

    /// The last period that has enough cases.
    pub(super) fn latest(&self) -> Option<usize> {
        self.periods.iter().rposition(PeriodResult::is_judged)
    }
}

impl PeriodResult {
    pub(super) fn is_judged(&self) -> bool {
        self.patients.is_some_and(|patients| patients > 0)
    }

    pub fn figure(&self, class: Option<usize>, key: &str) -> Option<&Estimate> {
        self.figures.iter().find(|own| own.class == class && own.key == key).map(|own| &own.estimate)
    }
}

impl RiskChart {
    pub(super) fn is_raised(&self, period: usize) -> bool {
        self.highest.get(period).copied().flatten().is_some_and(|highest| highest > self.limit)
    }
}
