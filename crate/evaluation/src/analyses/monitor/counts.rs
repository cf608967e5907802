//! One chart from a table of counts.

use cxr_cohort::dated::read_counts;
use cxr_cohort::{Guess, Source};
use cxr_stats::Metric;
use cxr_stats::monitoring::{ControlChart, Measure, Watched};

use super::periods::plain;
use super::result::{Monitoring, PeriodFigure, PeriodResult};
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::results::DecisionRule;

/// The events are the one class, and their share is its `flagged_share`.
pub(super) fn measure(
    files: Vec<Source>,
    columns: [&str; 2],
    protocol: &Protocol,
    remarks: &mut Vec<String>,
) -> Result<(Monitoring, Vec<Guess>), Refusal> {
    let mut counts = read_counts(files, columns, &protocol.reading, &protocol.monitor.dating())?;
    remarks.append(&mut counts.remarks);
    let is_shown: Vec<bool> =
        counts.periods.iter().map(|own| own.1 >= protocol.report.smallest_subgroup.max(1)).collect();
    let design = protocol.monitor.design(&counts.calendar, &is_shown)?;
    let period = |((name, &(events, cases)), &is_shown): ((String, &(u32, u32)), &bool)| {
        let estimate = plain(f64::from(events) / f64::from(cases), cases as usize);
        let share = is_shown.then(|| PeriodFigure {
            class: Some(0),
            key: Metric::FlaggedShare.key().to_owned(),
            estimate,
        });
        let patients = (is_shown || cases == 0).then_some(cases);
        PeriodResult { name, cases, patients, labelled: 0, figures: Vec::from_iter(share) }
    };
    let shown: Vec<(u32, u32)> = counts
        .periods
        .iter()
        .zip(&is_shown)
        .map(|(&own, &is_shown)| if is_shown { own } else { (0, 0) })
        .collect();
    let chart = ControlChart::of_counts(&shown, &design);
    let monitoring = Monitoring {
        is_counts: true,
        undated: counts.undated,
        classes: vec![columns[0].to_owned()],
        rules: vec![DecisionRule::Given],
        periods: counts
            .calendar
            .names()
            .into_iter()
            .zip(&counts.periods)
            .zip(&is_shown)
            .map(period)
            .collect(),
        charts: vec![Watched { measure: Measure::FlaggedShare, class: Some(0), chart }],
        ..Monitoring::new(&counts.calendar, &design, protocol)
    };
    Ok((monitoring, counts.guesses))
}
