//! One model on some cases, with its failed cases counted in each way, and judged by the criteria.

use std::iter::once;

use cxr_cohort::LabelPolicy;
use cxr_stats::{Estimate, Metric, Scope, Share, judge};

use super::measurement::{Measurement, Setup};
use super::models::Model;
use crate::results::judged::{CriterionVerdict, OtherCount};
use crate::results::scoped::Scoped;

pub(crate) struct Scored<'a> {
    /// As the protocol counts failed cases.
    pub leading: Measurement<'a>,
    /// As it does not: the processed cases, and all with a failure flagging nothing. Empty without failures.
    pub others: Vec<Measurement<'a>>,
}

/// The figures of a [`Scored`].
pub(crate) struct Figures {
    pub estimates: Scoped<Estimate>,
    pub beside: Vec<OtherCount>,
    pub verdicts: Vec<CriterionVerdict>,
}

impl<'a> Scored<'a> {
    pub fn new(setup: &'a Setup, model: &'a Model, failed_as: LabelPolicy) -> Self {
        let has_gaps = model.scores().any(|scores| !scores.gaps.is_empty());
        let others = [LabelPolicy::LeaveOut, LabelPolicy::Negative]
            .into_iter()
            .filter(|&other| has_gaps && other != failed_as);
        let others = others.map(|other| Measurement::new(setup, model, other)).collect();
        Self { leading: Measurement::new(setup, model, failed_as), others }.without_repeats()
    }

    /// The same on some of the cases.
    pub fn only(&self, keep: impl Fn(usize) -> bool) -> Self {
        let part = |whole: &Measurement<'a>| whole.only(|_, _, case| keep(case));
        Self { leading: part(&self.leading), others: self.others.iter().map(part).collect() }
            .without_repeats()
    }

    fn without_repeats(mut self) -> Self {
        if self.others.iter().all(|other| other.truths == self.leading.truths) {
            self.others.clear();
        }
        self
    }

    /// The measurement that holds the failed cases too.
    pub fn every_case(&self) -> &Measurement<'a> {
        let mut all = once(&self.leading).chain(&self.others);
        all.find(|own| own.failed_as != LabelPolicy::LeaveOut).unwrap_or(&self.leading)
    }

    /// Among the cases whose label passes a test, those without a score for a class in some run.
    pub fn class_failures(&self, class: usize, wanted: impl Fn(bool) -> bool) -> Share {
        let all = self.every_case();
        let failed = |case: usize| {
            let asked = (0..all.truths.len()).filter(|&run| all.truths[run][class][case].is_some());
            asked.map(|run| all.scores(run, class).gaps.binary_search(&case).is_ok()).reduce(|a, b| a || b)
        };
        all.setup.share(&failed, &|case| all.setup.cohort.truth[class][case].is_some_and(&wanted))
    }

    /// The cases without a score for a class or, for the mean, with none at all.
    pub fn failures(&self, scope: Scope) -> Option<Share> {
        let all = self.every_case();
        let failed = |case: usize| {
            all.counts(case).then(|| all.model.runs.iter().any(|run| run.failures[case].is_some()))
        };
        let is_plain = |class| {
            all.setup.design.is_none() && all.truths.len() == 1 && all.scores(0, class).gaps.is_empty()
        };
        match scope {
            Scope::Class(class) if is_plain(class) => {
                Some(Share::none_of(&all.setup.cohort.patients, &all.truths[0][class]))
            }
            Scope::Class(class) => Some(self.class_failures(class, |_| true)),
            Scope::Macro => Some(all.setup.share(&failed, &|_| true)),
            Scope::Micro | Scope::Group(_) => None,
        }
    }

    pub fn figures(&self) -> Figures {
        let setup = self.leading.setup;
        let estimates = setup.scopes.collect(|scope, metric| match metric {
            Metric::FailureRate => Some(self.failures(scope)?.estimate(setup.settings.level)),
            _ => self.leading.estimate(scope, metric),
        });
        let other_count = |other: &Measurement| OtherCount {
            failed_as: other.failed_as,
            estimates: setup.scopes.collect(|scope, metric| other.estimate(scope, metric)),
        };
        let beside: Vec<OtherCount> = self.others.iter().map(other_count).collect();
        let verdicts = setup.criteria.iter().map(|&(criterion, scope)| {
            let judged = |own: &Scoped<Estimate>| {
                let estimate = own.get(scope, criterion.metric).or(estimates.get(scope, criterion.metric));
                judge(&estimate.cloned().unwrap_or_default(), criterion.bound, criterion.value)
            };
            let leading = judged(&estimates);
            CriterionVerdict {
                criterion: criterion.clone(),
                scope,
                on_estimate: leading.on_estimate,
                on_interval: leading.on_interval,
                beside: beside.iter().map(|other| judged(&other.estimates)).collect(),
            }
        });
        Figures { verdicts: verdicts.collect(), estimates, beside }
    }
}
