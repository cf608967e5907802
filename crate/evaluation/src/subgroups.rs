//! The results for each subgroup, and its difference from the rest.

use cxr_stats::{Analysis, Difference, Metric, MetricUnit, contrast};

use crate::evaluation::{SubgroupColumn, SubgroupLevel, SubgroupResult};
use crate::levels::Levels;
use crate::measurement::{Bench, Measurement};
use crate::models::Model;
use crate::summary::distinct_patients;

pub(crate) fn break_down(bench: &Bench, models: &[Model], levels: &Levels) -> SubgroupColumn {
    let mut rows: Vec<SubgroupLevel> = (levels.values.iter().enumerate())
        .map(|(level, value)| SubgroupLevel {
            value: value.clone(),
            cases: levels.of_case.iter().filter(|&&own| own == level).count() as u32,
            patients: distinct_patients(bench.cohort, |case| levels.of_case[case] == level),
            models: Vec::new(),
        })
        .collect();
    for model in models {
        let part = |cases: &[bool]| Part::new(bench, model, cases);
        if let [first, second] = &mut rows[..] {
            // Each of two levels is the other's rest.
            let (one, other) = (part(&levels.cases(0)), part(&levels.cases(1)));
            first.models.push(one.against(bench, Some(&other)));
            second.models.push(other.against(bench, Some(&one)));
            continue;
        }
        for (level, row) in rows.iter_mut().enumerate() {
            let inside = levels.cases(level);
            let outside: Vec<bool> = inside.iter().map(|member| !member).collect();
            let rest = outside.contains(&true).then(|| part(&outside));
            row.models.push(part(&inside).against(bench, rest.as_ref()));
        }
    }
    SubgroupColumn { column: levels.column.clone(), levels: rows, hidden: 0 }
}

/// One model on some of the cases.
struct Part {
    measurement: Measurement,
    /// Present with several runs.
    joint: Option<Analysis>,
}

impl Part {
    fn new(bench: &Bench, model: &Model, cases: &[bool]) -> Self {
        let truths = bench.truths(model, Some(cases));
        let joint =
            (model.runs.len() > 1).then(|| bench.analyse_jointly(&bench.sample(model, &model.runs, &truths)));
        Self { measurement: bench.measure(model, &truths), joint }
    }

    fn against(&self, bench: &Bench, rest: Option<&Self>) -> SubgroupResult {
        let (estimates, spread) = self.measurement.results(bench.scopes);
        let from_rest = bench.scopes.collect(|scope, metric| -> Option<Difference> {
            let rest = rest.filter(|_| is_comparable_across_sizes(metric))?;
            estimates.get(scope, metric)?.value?;
            match self.joint.as_ref().zip(rest.joint.as_ref()) {
                Some((own, other)) => contrast(own, other, bench.joint_scope(scope), metric),
                None => contrast(&self.measurement.runs[0], &rest.measurement.runs[0], scope, metric),
            }
        });
        SubgroupResult { estimates, spread, from_rest }
    }
}

/// Counts grow with a group's size, and ECE shrinks with it whatever the calibration.
fn is_comparable_across_sizes(metric: Metric) -> bool {
    metric.unit() != MetricUnit::Count && !matches!(metric, Metric::Ece | Metric::TopLabelEce)
}
