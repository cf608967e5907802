//! One model measured on a choice of cases: each run alone, and the runs together.

use std::borrow::Cow;

use cxr_cohort::{Cohort, ScoreKind};
use cxr_stats::{
    Analysis, Caution, Estimate, IntervalMethod, Metric, MetricUnit, Sample, Scope, StatsSettings, analyse,
    summarise_runs,
};

use crate::evaluation::{DecisionRule, RunSpread, Scoped};
use crate::models::{Model, Run};
use crate::scoped::Scopes;

/// `[class][case]`, with `None` for the cases that are not scored.
pub(crate) type Truth<'a> = Cow<'a, [Vec<Option<bool>>]>;

/// What every measurement of one evaluation shares. Cases are left out by blanking their truth, never by
/// removing them, so all measurements have the same patients and hence the same resamples.
pub(crate) struct Bench<'a> {
    pub cohort: &'a Cohort,
    pub groups: Vec<Vec<usize>>,
    pub scopes: Scopes,
    pub settings: StatsSettings,
}

impl<'a> Bench<'a> {
    /// The truth of each run of a model, on some cases or on all.
    pub fn truths(&self, model: &Model, cases: Option<&[bool]>) -> Vec<Truth<'a>> {
        model.runs.iter().map(|run| run_truth(self.cohort, run, cases)).collect()
    }

    /// The classes of the runs one after another.
    pub fn sample<'s>(&'s self, model: &'s Model, runs: &'s [Run], truths: &'s [Truth]) -> Sample<'s> {
        let cohort = self.cohort;
        let classes = runs.iter().zip(truths).flat_map(|(run, truth)| {
            run.classes
                .iter()
                .zip(&cohort.classes)
                .zip(truth.iter())
                .map(|((scores, name), truth)| scores.sample(name, truth))
        });
        let one_call = |run: &Run| {
            model.kind == ScoreKind::Decision
                || run.classes.iter().all(|class| class.rule == DecisionRule::Argmax)
        };
        Sample {
            patients: &cohort.patients,
            patient_count: cohort.patient_ids.len(),
            classes: classes.collect(),
            exclusive: cohort.single_label && model.exclusive && matches!(runs, [run] if one_call(run)),
        }
    }

    /// Each run on its own.
    pub fn measure(&self, model: &Model, truths: &[Truth]) -> Measurement {
        let one = |at: usize| {
            analyse(&self.sample(model, &model.runs[at..=at], &truths[at..=at]), &self.groups, &self.settings)
        };
        Measurement { runs: (0..model.runs.len()).map(one).collect(), level: self.settings.level }
    }

    /// All runs as one sample, in which a class's mean over runs is the mean of a group. That gives it the
    /// resamples that a paired difference needs. [`Bench::joint_scope`] finds a scope in it.
    pub fn analyse_jointly(&self, sample: &Sample) -> Analysis {
        let classes = self.scopes.classes;
        let in_every_run = |members: &[usize]| -> Vec<usize> {
            (0..sample.classes.len()).filter(|column| members.contains(&(column % classes))).collect()
        };
        let singles = (0..classes).map(|class| in_every_run(&[class]));
        let groups: Vec<_> = singles.chain(self.groups.iter().map(|group| in_every_run(group))).collect();
        analyse(sample, &groups, &self.settings)
    }

    pub fn joint_scope(&self, scope: Scope) -> Scope {
        match scope {
            Scope::Class(class) => Scope::Group(class),
            Scope::Group(group) => Scope::Group(self.scopes.classes + group),
            Scope::Macro | Scope::Micro => scope,
        }
    }
}

fn run_truth<'a>(cohort: &'a Cohort, run: &Run, cases: Option<&[bool]>) -> Truth<'a> {
    let masks: Vec<&[bool]> = cases.into_iter().chain(run.present.as_deref()).collect();
    if masks.is_empty() {
        return Cow::Borrowed(&cohort.truth);
    }
    let keep = |(case, label): (usize, &Option<bool>)| label.filter(|_| masks.iter().all(|mask| mask[case]));
    cohort.truth.iter().map(|labels| labels.iter().enumerate().map(keep).collect()).collect()
}

/// The analysis of each run of a model.
pub(crate) struct Measurement {
    pub runs: Vec<Analysis>,
    level: f64,
}

impl Measurement {
    /// Every estimate, and with several runs how each varies between them.
    pub fn results(&self, scopes: Scopes) -> (Scoped<Estimate>, Option<Scoped<RunSpread>>) {
        let estimates =
            scopes.collect(|scope, metric| self.estimate(metric, |run| run.estimate(scope, metric)));
        let spread = |scope, metric| {
            let values: Vec<f64> = self.values(scope, metric).into_iter().flatten().collect();
            let summary = summarise_runs(&values, metric, self.level);
            Some(RunSpread { sd: summary.sd, lowest: summary.min?, highest: summary.max? })
        };
        (estimates, (self.runs.len() > 1).then(|| scopes.collect(spread)))
    }

    /// A metric's value in each run.
    pub fn values(&self, scope: Scope, metric: Metric) -> Vec<Option<f64>> {
        self.runs.iter().map(|run| run.estimate(scope, metric)?.value).collect()
    }

    /// The only run's estimate, or the mean over runs.
    pub fn estimate(
        &self,
        metric: Metric,
        of_run: impl Fn(&Analysis) -> Option<Estimate>,
    ) -> Option<Estimate> {
        let mut each: Vec<Estimate> = self.runs.iter().map(of_run).collect::<Option<_>>()?;
        if each.len() == 1 || each.iter().all(|estimate| estimate.value.is_none()) {
            return Some(each.swap_remove(0));
        }
        Some(mean_over_runs(each, metric, self.level))
    }

    /// Whether each class has too few patients on one side in some run.
    pub fn small_classes(&self, classes: usize) -> Vec<bool> {
        let mut small = vec![false; classes];
        for caution in self.runs.iter().flat_map(Analysis::cautions) {
            if let Caution::SmallClass { class, .. } = caution {
                small[class] = true;
            }
        }
        small
    }
}

/// Runs that agree say nothing about other patients, so the t interval across runs never stands alone: it is
/// widened to the mean of the runs' own intervals, and withheld where a run has none.
fn mean_over_runs(mut each: Vec<Estimate>, metric: Metric, level: f64) -> Estimate {
    let total = each.len();
    each.retain(|estimate| estimate.value.is_some());
    let mean = |number: fn(&Estimate) -> Option<f64>| {
        each.iter().map(number).sum::<Option<f64>>().map(|sum| sum / each.len() as f64)
    };
    let across =
        summarise_runs(&each.iter().filter_map(|run| run.value).collect::<Vec<_>>(), metric, level).mean;
    let lower = mean(|run| run.lower).map(|own| across.lower.map_or(own, |t| t.min(own)));
    let upper = mean(|run| run.upper).map(|own| across.upper.map_or(own, |t| t.max(own)));

    let mut note = match (each.len(), metric.unit()) {
        (defined, _) if defined < total => format!("mean of the {defined} of {total} runs that define it"),
        (_, MetricUnit::Count) => format!("mean count in {total} runs"),
        _ => format!("mean of {total} runs"),
    };
    let telling = each.iter().find(|run| run.lower.is_none()).unwrap_or(&each[0]);
    if let Some(own) = &telling.note {
        note = format!("{note}; {own}");
    }
    Estimate {
        value: across.value,
        lower,
        upper,
        n: mean(|run| Some(f64::from(run.n))).map_or(0, |n| n.round() as u32),
        method: lower.map(|_| IntervalMethod::RunsSpan),
        note: Some(note),
    }
}
