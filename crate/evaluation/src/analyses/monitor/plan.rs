//! The choices in following a model over time.

use std::ops::Range;

use cxr_cohort::dated::{Calendar, DateOrder, Dating, Period, Repeats};
use cxr_stats::monitoring::{Design, Limits};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::refusal::Refusal;

/// How a model is followed over time. Each field is the flag of the same name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct MonitorPlan {
    /// The column with each study's date. Unset, the only column of dates is taken.
    pub date_column: Option<String>,
    /// Unset, the whole column settles it, or it is asked.
    pub date_order: Option<DateOrder>,
    /// Whether to leave out the cases whose date is blank or cannot be read, instead of refusing.
    #[ts(as = "Option<bool>", optional)]
    pub skip_undated: bool,
    /// What to do where two exports differ about one id. Unset, it is asked.
    pub repeats: Option<Repeats>,
    #[ts(as = "Option<Period>", optional)]
    pub period: Period,
    /// A date or a period. Earlier periods are shown but not judged.
    pub baseline_from: Option<String>,
    /// A date or a period. The baseline holds the periods that have ended by then.
    pub baseline_until: Option<String>,
    #[ts(as = "Option<Limits>", optional)]
    pub limits: Limits,
    /// The chance of any alarm in two years without a change, under adjusted limits.
    #[ts(as = "Option<f64>", optional)]
    pub false_alarm: f64,
    /// Whether `--check` heeds only an alarm that stands in the latest period.
    #[ts(as = "Option<bool>", optional)]
    pub latest_only: bool,
    /// Adds a risk-adjusted CUSUM, for the odds of a finding being this multiple of those that the model states.
    pub odds_ratio: Option<f64>,
    /// Where that CUSUM raises an alarm.
    #[ts(as = "Option<f64>", optional)]
    pub cusum_limit: f64,
    /// For a table of counts: the column of events, and that of the cases among which they were.
    pub events_column: Option<String>,
    pub cases_column: Option<String>,
}

impl Default for MonitorPlan {
    fn default() -> Self {
        Self {
            date_column: None,
            date_order: None,
            skip_undated: false,
            repeats: None,
            period: Period::Month,
            baseline_from: None,
            baseline_until: None,
            limits: Limits::Adjusted,
            false_alarm: 0.05,
            latest_only: false,
            odds_ratio: None,
            cusum_limit: 4.5,
            events_column: None,
            cases_column: None,
        }
    }
}

impl MonitorPlan {
    pub(crate) fn validate(&self) -> Result<(), Refusal> {
        let is_ratio = |ratio: f64| (0.01..=100.0).contains(&ratio) && (ratio - 1.0).abs() >= 0.01;
        let checks = [
            (
                "false_alarm",
                (1e-4..=0.5).contains(&self.false_alarm),
                "Give a chance from 0.0001 to 0.5, such as 0.05.",
            ),
            (
                "odds_ratio",
                self.odds_ratio.is_none_or(is_ratio),
                "Give one from 0.01 to 100 other than 1, such as 2 or 0.5.",
            ),
            (
                "cusum_limit",
                (0.5..=50.0).contains(&self.cusum_limit),
                "Give a number from 0.5 to 50, such as 4.5.",
            ),
        ];
        if let Some((field, _, fix)) = checks.into_iter().find(|check| !check.1) {
            return Err(Refusal::setting(field, "this is out of range.", fix));
        }
        if self.events_column.is_some() != self.cases_column.is_some() {
            return Err(Refusal::setting(
                "events_column",
                "a table of counts needs two columns.",
                "Name those of events and of cases.",
            ));
        }
        Ok(())
    }

    pub(super) fn count_columns(&self) -> Option<[&str; 2]> {
        Some([self.events_column.as_deref()?, self.cases_column.as_deref()?])
    }

    pub(super) fn dating(&self) -> Dating {
        let Self { date_order, period, skip_undated, repeats, .. } = *self;
        Dating { date_column: self.date_column.clone(), date_order, period, skip_undated, repeats }
    }

    /// `is_judged` says which periods have enough cases.
    pub(super) fn design(&self, calendar: &Calendar, is_judged: &[bool]) -> Result<Design, Refusal> {
        let (usual, horizon) = match calendar.period {
            Some(Period::Week) => (12, 104),
            Some(Period::Month) => (6, 24),
            Some(Period::Quarter) => (4, 8),
            None => (12, 24),
        };
        let baseline = self.baseline(calendar, is_judged, usual)?;
        Ok(Design { baseline, limits: self.limits, false_alarm: self.false_alarm, horizon })
    }

    fn baseline(
        &self,
        calendar: &Calendar,
        is_judged: &[bool],
        usual: usize,
    ) -> Result<Range<usize>, Refusal> {
        let names = calendar.names();
        let around = |field: &str, text: &Option<String>| {
            let Some(text) = text.as_deref().filter(|text| !text.trim().is_empty()) else { return Ok(None) };
            let places = calendar.around(text).ok_or_else(|| {
                let fix = format!("Write it as 2026-03-31, or name a period such as {}.", names[0]);
                Refusal::setting(field, format!("\"{text}\" is not a date, or could be two."), fix)
            })?;
            Ok::<_, Refusal>(Some([places.0, places.1].map(|at| at.clamp(0, names.len() as i32) as usize)))
        };
        let from = around("baseline_from", &self.baseline_from)?.map_or(0, |places| places[0]);
        let until = around("baseline_until", &self.baseline_until)?.map(|places| places[1]);
        let mut judged: Vec<usize> =
            (from..until.unwrap_or(names.len())).filter(|&at| is_judged[at]).collect();
        if until.is_none() {
            judged.truncate(usual.min(judged.len().div_ceil(2)));
        }
        match (judged.first(), judged.last()) {
            (Some(&first), Some(&last)) => Ok(first..last + 1),
            _ if !is_judged.contains(&true) => Ok(0..0),
            // That CUSUM compares with the model's own probabilities.
            _ if self.odds_ratio.is_some() && until.is_some() => Ok(until.map_or(0..0, |end| end..end)),
            _ => {
                let field = if until.is_some() { "baseline_until" } else { "baseline_from" };
                let fix = format!(
                    "The cases run from {} to {}: choose a baseline within that.",
                    names[0],
                    names[names.len() - 1]
                );
                Err(Refusal::setting(
                    field,
                    "the baseline is empty, as no whole period in it has enough cases.",
                    fix,
                ))
            }
        }
    }
}
