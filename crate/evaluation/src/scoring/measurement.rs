//! One model measured on a choice of cases: each run alone, and the runs together.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cxr_cohort::{Cohort, LabelPolicy, ScoreKind};
use cxr_stats::sampling::Design;
use cxr_stats::{
    Analysis, Caution, Estimate, Metric, Note, Resamples, Sample, Scope, Share, Shared, StatsSettings,
    analyse_sharing, mean_over_runs, summarise_runs,
};

use super::models::{Model, Run};
use super::scores::ClassScores;
use crate::protocol::Criterion;
use crate::results::DecisionRule;
use crate::results::judged::RunSpread;
use crate::results::scoped::{Scoped, Scopes};

/// One class's labels, with `None` for the cases that do not count.
pub(crate) type Labels<'a> = Cow<'a, [Option<bool>]>;

/// What every measurement of one evaluation shares.
pub(crate) struct Setup<'a> {
    pub cohort: &'a Cohort,
    pub design: Option<&'a Design>,
    pub groups: Vec<Vec<usize>>,
    pub scopes: Scopes,
    pub settings: StatsSettings,
    pub criteria: Vec<(&'a Criterion, Scope)>,
    pub patients: Mutex<Vec<Arc<Patients>>>,
}

/// A numbering of patients, with the resamples that its measurements share.
pub(crate) struct Patients {
    pub of_case: Vec<u32>,
    count: usize,
    resamples: Resamples,
}

impl Setup<'_> {
    /// Numbers the patients who have a case that counts, so that no other case can change a resample.
    fn patients(&self, truths: &[&Vec<Labels>]) -> Arc<Patients> {
        let (mut last, mut number) = (None, 0);
        let renumber = |(case, &patient): (usize, &u32)| {
            if truths.iter().copied().flatten().any(|labels| labels[case].is_some()) {
                number += u32::from(last.replace(patient).is_some_and(|last| last != patient));
            }
            number
        };
        let of_case: Vec<u32> = self.cohort.patients.iter().enumerate().map(renumber).collect();
        let count = of_case.last().map_or(0, |&last| last as usize + 1);
        let mut known = self.patients.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(same) = known.iter().find(|own| own.of_case == of_case) {
            return same.clone();
        }
        // Only the first few keep their resamples, however many models have cases of their own.
        let kept = if known.len() < 2 { self.settings.resamples } else { 0 };
        let patients =
            Arc::new(Patients { of_case, count, resamples: Resamples::new(count, kept, self.settings.seed) });
        known.extend((kept > 0).then(|| patients.clone()));
        patients
    }

    /// A share of cases with a mark that is known before reading. `mark` gives `None` for a case that the model
    /// was not asked about, and `counts` says which of the others are in the denominator.
    pub fn share(&self, mark: &dyn Fn(usize) -> Option<bool>, counts: &dyn Fn(usize) -> bool) -> Share {
        let counted = |case: usize| mark(case).filter(|_| counts(case));
        Share::weighted(&self.cohort.patients, self.design, &counted, &|case, is| mark(case) == Some(is))
    }
}

/// Cases are left out by blanking their truth, never by removing them, so the parts of a measurement have its
/// patients and hence its resamples. Nothing is computed until it is asked for.
pub(crate) struct Measurement<'a> {
    pub setup: &'a Setup<'a>,
    pub model: &'a Model,
    pub failed_as: LabelPolicy,
    /// `[run][class]`.
    pub truths: Vec<Vec<Labels<'a>>>,
    /// Each case's patient, numbered over the cases that count.
    pub patients: Arc<Patients>,
    /// Each run as it was measured without resamples, if it was.
    pub points: Vec<Analysis>,
    /// If these are the other cases beside a subgroup: the runs of all the cases, and of that subgroup.
    rest_of: Option<[&'a [Analysis]; 2]>,
    runs: OnceLock<Vec<Analysis>>,
    joint: OnceLock<Analysis>,
}

/// The labels of the cases that count for one class of a run.
pub(crate) fn labels<'a>(cohort: &'a Cohort, run: &Run, class: usize, failed_as: LabelPolicy) -> Labels<'a> {
    let Some(scores) = &run.classes[class] else { return vec![None; cohort.ids.len()].into() };
    let mut labels = Cow::Borrowed(&cohort.truth[class][..]);
    let gaps = scores.gaps.iter().filter(|_| failed_as == LabelPolicy::LeaveOut);
    run.unasked.iter().chain(gaps).for_each(|&case| labels.to_mut()[case] = None);
    labels
}

impl<'a> Measurement<'a> {
    pub fn new(setup: &'a Setup, model: &'a Model, failed_as: LabelPolicy) -> Self {
        let of_run = |run| {
            (0..setup.scopes.classes).map(|class| labels(setup.cohort, run, class, failed_as)).collect()
        };
        let truths: Vec<_> = model.runs.iter().map(of_run).collect();
        let patients = setup.patients(&truths.iter().collect::<Vec<_>>());
        Self {
            setup,
            model,
            failed_as,
            truths,
            patients,
            points: Vec::new(),
            rest_of: None,
            runs: OnceLock::new(),
            joint: OnceLock::new(),
        }
    }

    /// The same on the cases that pass a test of run, class and case.
    pub fn only(&self, keep: impl Fn(usize, usize, usize) -> bool) -> Self {
        let of_class = |run: usize, class: usize| {
            let labels = self.truths[run][class].iter().enumerate();
            labels.map(|(case, label)| label.filter(|_| keep(run, class, case))).collect()
        };
        let of_run = |run: usize| (0..self.setup.scopes.classes).map(|class| of_class(run, class)).collect();
        let (truths, patients) = ((0..self.truths.len()).map(of_run).collect(), self.patients.clone());
        let (runs, joint) = (OnceLock::new(), OnceLock::new());
        Self { truths, patients, points: Vec::new(), rest_of: None, runs, joint, ..*self }
    }

    /// Declares these to be the cases of `whole` that are not in `subgroup`, which spares work. They are then good only
    /// for contrasts.
    pub fn set_rest_of(&mut self, whole: &'a Self, subgroup: &'a Self) {
        self.rest_of = whole.runs.get().map(|whole| [&whole[..], subgroup.runs()]);
    }

    /// Two models on what both were scored on, run by run where their runs have the same names. `None` if that
    /// is all that either was.
    pub fn shared_with(&self, other: &Self) -> Option<[Self; 2]> {
        let mut pair = [(self, other), (other, self)].map(|(own, other)| {
            let twin = |run: &Run| other.model.runs.iter().position(|twin| twin.name == run.name);
            let twins: Vec<_> = own
                .model
                .runs
                .iter()
                .map(|run| twin(run).map_or(&other.truths[..], |at| &other.truths[at..=at]))
                .collect();
            own.only(|run, class, case| twins[run].iter().any(|truth| truth[class][case].is_some()))
        });
        if pair[0].truths == self.truths
            && pair[1].truths == other.truths
            && self.patients.of_case == other.patients.of_case
        {
            return None;
        }
        let patients = self.setup.patients(&pair.iter().flat_map(|side| &side.truths).collect::<Vec<_>>());
        pair.iter_mut().for_each(|side| side.patients = patients.clone());
        Some(pair)
    }

    /// Whether a case counts for any class of any run.
    pub fn counts(&self, case: usize) -> bool {
        self.truths.iter().flatten().any(|labels| labels[case].is_some())
    }

    /// A class that the run lacks has no case, so the scores of any other do for it.
    pub fn scores(&self, run: usize, class: usize) -> &'a ClassScores {
        let classes = &self.model.runs[run].classes;
        let scores = classes[class].as_ref().or(classes.iter().flatten().next());
        scores.expect("a prediction set has a class").counting(self.failed_as)
    }

    /// The classes of some runs, one run after another.
    fn sample_of(&self, runs: Range<usize>) -> Sample<'_> {
        let (cohort, model) = (self.setup.cohort, self.model);
        let is_one_call = runs.len() == 1
            && model.runs[runs.start].classes[..model.findings].iter().all(|scores| {
                scores.as_ref().is_some_and(|scores| {
                    model.kind == ScoreKind::Decision || scores.rule == DecisionRule::Argmax
                })
            });
        let classes = runs.flat_map(|run| {
            let names = cohort.classes.iter().enumerate();
            names.map(move |(class, name)| self.scores(run, class).sample(name, &self.truths[run][class]))
        });
        Sample {
            patients: &self.patients.of_case,
            patient_count: self.patients.count,
            classes: classes.collect(),
            exclusive: cohort.single_label && model.exclusive && is_one_call,
        }
    }

    fn analyse(&self, sample: &Sample, groups: &[Vec<usize>], run: Option<usize>) -> Analysis {
        let shared = Shared {
            resamples: &self.patients.resamples,
            points: run.and_then(|run| self.points.get(run)),
            rest_of: run.zip(self.rest_of).map(|(run, parts)| parts.map(|runs| &runs[run])),
        };
        analyse_sharing(sample, groups, &self.setup.settings, self.setup.design, shared)
    }

    /// All runs as one sample.
    pub fn sample(&self) -> Sample<'_> {
        self.sample_of(0..self.truths.len())
    }

    /// Each run on its own.
    pub fn runs(&self) -> &[Analysis] {
        let one = |run: usize| self.analyse(&self.sample_of(run..run + 1), &self.setup.groups, Some(run));
        self.runs.get_or_init(|| (0..self.truths.len()).map(one).collect())
    }

    pub fn into_runs(self) -> Vec<Analysis> {
        self.runs.into_inner().unwrap_or_default()
    }

    /// The one analysis that differences are taken on, and a scope's place in it. `jointly` takes all runs as
    /// one sample, in which a class's mean over runs is the mean of a group and so has resamples.
    pub fn analysis(&self, scope: Scope, jointly: bool) -> (&Analysis, Scope) {
        if !jointly {
            return (&self.runs()[0], scope);
        }
        let classes = self.setup.scopes.classes;
        let joint = self.joint.get_or_init(|| {
            let in_every_run = |members: &[usize]| -> Vec<usize> {
                (0..self.truths.len() * classes)
                    .filter(|column| members.contains(&(column % classes)))
                    .collect()
            };
            let singles = (0..classes).map(|class| in_every_run(&[class]));
            let groups: Vec<_> =
                singles.chain(self.setup.groups.iter().map(|group| in_every_run(group))).collect();
            self.analyse(&self.sample(), &groups, None)
        });
        (
            joint,
            match scope {
                Scope::Class(class) => Scope::Group(class),
                Scope::Group(group) => Scope::Group(classes + group),
                Scope::Macro | Scope::Micro => scope,
            },
        )
    }

    /// The only run's estimate, or the mean over runs.
    pub fn estimate(&self, scope: Scope, metric: Metric) -> Option<Estimate> {
        let applies = metric != Metric::FailureRate;
        self.over_runs(metric, |run| {
            Some((run.estimate(scope, metric).filter(|_| applies)?, run.stand_in(scope, metric)))
        })
    }

    /// `of_run` gives a run's estimate, and what it counts as if it is undefined.
    pub fn over_runs(
        &self,
        metric: Metric,
        of_run: impl Fn(&Analysis) -> Option<(Estimate, Option<f64>)>,
    ) -> Option<Estimate> {
        let each: Vec<_> = self.runs().iter().map(of_run).collect::<Option<_>>()?;
        Some(mean_over_runs(&each, metric, self.setup.settings.level))
    }

    /// The means that count undefined classes or runs, over the defined ones alone.
    pub fn defined_means(&self, estimates: &Scoped<Estimate>) -> Option<Scoped<Estimate>> {
        let fills_in = |note: &Note| {
            matches!(note, Note::EmptyClasses { .. } | Note::RecipeClasses { .. } | Note::RecipeRuns { .. })
        };
        let means = self.setup.scopes.collect(|scope, metric| {
            let is_filled = |own: Option<&Estimate>| own.is_some_and(|own| own.notes.iter().any(fills_in));
            let in_a_run = || self.runs().iter().any(|run| is_filled(run.estimate(scope, metric).as_ref()));
            let is_mean = self.setup.settings.recipe_means && matches!(scope, Scope::Macro | Scope::Group(_));
            (is_filled(estimates.get(scope, metric)) || (is_mean && self.truths.len() > 1 && in_a_run()))
                .then_some(())?;
            self.over_runs(metric, |run| Some((run.estimate_where_defined(scope, metric)?, None)))
        });
        let is_empty = means.iter().next().is_none();
        (!is_empty).then_some(means)
    }

    /// With several runs, how each metric varies between them.
    pub fn spread(&self) -> Option<Scoped<RunSpread>> {
        let spread = |scope, metric| {
            let values: Vec<f64> = self.values(scope, metric).into_iter().flatten().collect();
            let summary = summarise_runs(&values, metric, self.setup.settings.level);
            Some(RunSpread { sd: summary.sd, lowest: summary.min?, highest: summary.max? })
        };
        (self.truths.len() > 1).then(|| self.setup.scopes.collect(spread))
    }

    /// What a metric counts as in each run.
    pub fn values(&self, scope: Scope, metric: Metric) -> Vec<Option<f64>> {
        self.runs()
            .iter()
            .map(|run| run.estimate(scope, metric)?.value.or(run.stand_in(scope, metric)))
            .collect()
    }

    /// Whether each class has too few patients on one side in some run.
    pub fn small_classes(&self) -> Vec<bool> {
        let mut small = vec![false; self.setup.scopes.classes];
        for caution in self.runs().iter().flat_map(Analysis::cautions) {
            if let Caution::SmallClass { class, .. } = caution {
                small[class] = true;
            }
        }
        small
    }
}
