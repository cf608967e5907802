//! One metric over several runs of a model.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::distribution::{mean, standard_deviation, student_critical};
use crate::estimate::{Estimate, IntervalMethod};
use crate::metric::Metric;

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
        Estimate::undefined("undefined in every run", 0)
    } else {
        let centre = mean(values);
        let half = sd.map(|sd| student_critical(level, runs - 1) * sd / (runs as f64).sqrt());
        let ends = half.map(|half| (centre - half, centre + half)).ok_or("only one run");
        Estimate::of(centre, runs as u32).with_interval(IntervalMethod::StudentT, ends, metric.bounds())
    };
    let extreme = |pick: fn(f64, f64) -> f64| values.iter().copied().reduce(pick);
    RunSummary { mean, sd, min: extreme(f64::min), max: extreme(f64::max) }
}
