//! One metric over several runs of a model.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::distribution::{mean, standard_deviation, student_critical};
use crate::estimate::{Estimate, IntervalMethod};
use crate::metrics::registry::{Metric, MetricUnit};
use crate::note::{Note, Reason};

/// The spread of a metric across runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct RunSummary {
    /// The mean, with the number of runs as `n`. Its interval is Student's t, which reflects how the runs
    /// vary and not which cases were tested.
    pub mean: Estimate,
    /// The sample standard deviation, from two runs up.
    pub sd: Option<f64>,
    /// The least value.
    pub min: Option<f64>,
    /// The greatest value.
    pub max: Option<f64>,
}

/// Summarises the values of the runs in which the metric is defined.
pub fn summarise_runs(values: &[f64], metric: Metric, level: f64) -> RunSummary {
    let runs = values.len();
    let sd = (runs > 1).then(|| standard_deviation(values));
    let mean = if runs == 0 {
        Estimate::undefined(Reason::EveryRun, 0)
    } else {
        let centre = mean(values);
        let half = sd.map(|sd| student_critical(level, runs - 1) * sd / (runs as f64).sqrt());
        let ends = half.map(|half| (centre - half, centre + half)).ok_or(Reason::OneRun);
        Estimate::of(centre, runs as u32).with_interval(IntervalMethod::StudentT, ends, metric.bounds())
    };
    let extreme = |pick: fn(f64, f64) -> f64| values.iter().copied().reduce(pick);
    RunSummary { mean, sd, min: extreme(f64::min), max: extreme(f64::max) }
}

/// The mean of each run's estimate. Beside each stands what it counts as if it is undefined; with `None` it is
/// then left out.
///
/// Runs that agree say nothing about other patients, so the t interval across runs never stands alone: it is
/// widened to the mean of the runs' own intervals, and withheld where a run has none.
pub fn mean_over_runs(runs: &[(Estimate, Option<f64>)], metric: Metric, level: f64) -> Estimate {
    let counted = |(run, stand_in): &(Estimate, Option<f64>)| match (run.value, *stand_in) {
        (None, value) => {
            value.map(|_| Estimate { value, lower: value, upper: value, n: run.n, ..Estimate::default() })
        }
        _ => Some(run.clone()),
    };
    let each: Vec<Estimate> = runs.iter().filter_map(counted).collect();
    if runs.len() == 1 || each.is_empty() {
        return runs[0].0.clone();
    }
    let mean = |number: fn(&Estimate) -> Option<f64>| {
        each.iter().map(number).sum::<Option<f64>>().map(|sum| sum / each.len() as f64)
    };
    let across =
        summarise_runs(&each.iter().filter_map(|run| run.value).collect::<Vec<_>>(), metric, level).mean;
    let lower = mean(|run| run.lower).map(|own| across.lower.map_or(own, |t| t.min(own)));
    let upper = mean(|run| run.upper).map(|own| across.upper.map_or(own, |t| t.max(own)));

    let (all, n) = (runs.len(), mean(|run| Some(f64::from(run.n))).map_or(0, |n| n.round() as u32));
    let mut estimate =
        Estimate { value: across.value, n, ..Estimate::default() }.noted(match metric.unit() {
            MetricUnit::Count if each.len() == all => Note::CountOverRuns { all },
            _ => Note::Runs { counted: each.len(), all },
        });
    let count = each.len() - runs.iter().filter(|(run, _)| run.value.is_some()).count();
    if count > 0 {
        estimate.remark(Note::RecipeRuns { count });
    }
    let telling = each.iter().find(|run| run.lower.is_none()).unwrap_or(&each[0]);
    telling.notes.iter().for_each(|note| estimate.remark(note.clone()));
    match lower.zip(upper) {
        Some(ends) => estimate.with_interval(IntervalMethod::RunsSpan, Ok(ends), metric.bounds()),
        None => estimate,
    }
}
