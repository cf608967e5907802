//! Counting what a model left out: cases, single findings and whole classes.

use std::collections::BTreeSet;

use cxr_cohort::{Cohort, Fault, InputError, Inputs, ScoreKind, allow_missing_choice};
use cxr_sort::Arrange;
use cxr_stats::{Scope, Share};

use super::result::{ClassFailures, Failed, Failures, MissingClasses};
use crate::names::position;
use crate::present::number::listed;
use crate::protocol::Protocol;
use crate::results::ModelResult;
use crate::results::warning::{Concern, Severity};
use crate::scoring::models::Model;
use crate::scoring::scored::Scored;

/// `None` if every case has a usable score for every class.
pub(crate) fn failures(scored: &Scored) -> Option<Failures> {
    scored.others.first()?;
    let all = scored.every_case();
    let (cohort, level) = (all.setup.cohort, all.setup.settings.level);
    let failed = |share: Share| Failed { count: share.count(), rate: share.estimate(level) };
    let reason =
        |case: usize| all.counts(case).then(|| all.model.runs.iter().find_map(|run| run.failures[case]));
    let reasons: BTreeSet<_> = (0..cohort.ids.len()).filter_map(reason).flatten().collect();
    let by_reason =
        |wanted| (wanted, failed(all.setup.share(&|case| Some(reason(case)? == Some(wanted)), &|_| true)));
    let by_class = |class: usize| {
        let gaps = all.model.runs.iter().flat_map(|run| &run.classes[class]).flat_map(|scores| &scores.gaps);
        let blank: BTreeSet<_> =
            gaps.filter(|&&case| cohort.truth[class][case].is_some() && reason(case) == Some(None)).collect();
        ClassFailures {
            positives: failed(scored.class_failures(class, |label| label)),
            negatives: failed(scored.class_failures(class, |label| !label)),
            blank: blank.len() as u32,
        }
    };
    Some(Failures {
        cases: failed(scored.failures(Scope::Macro)?),
        reasons: reasons.into_iter().map(by_reason).collect(),
        classes: (0..cohort.classes.len()).map(by_class).collect(),
    })
}

/// `None` if the model predicts every class of the truth.
pub(crate) fn missing_classes(cohort: &Cohort, model: &Model, protocol: &Protocol) -> Option<MissingClasses> {
    let lacking = (0..model.findings).filter(|&class| !model.has_class(class));
    let mut names: Vec<String> = lacking.map(|class| cohort.classes[class].clone()).collect();
    let (scored, count) = (model.findings - names.len(), names.len() + cohort.unpredicted_classes.len());
    let is_listed = |name: &String| tasks(protocol).iter().any(|task| position(name, task).is_some());
    names.extend(
        cohort
            .unpredicted_classes
            .iter()
            .filter(|name| cohort.unpredicted_are_headings || is_listed(name))
            .cloned(),
    );
    names.arrange_by_key(|name| name.to_lowercase());
    (count > 0).then_some(MissingClasses { count: count as u32, scored: scored as u32, names })
}

fn tasks(protocol: &Protocol) -> [&[String]; 2] {
    [&protocol.class_groups.seen, &protocol.class_groups.unseen]
}

/// Refuses a submission with only some of a task's classes, where the truth holds them all.
pub(crate) fn check_tasks(
    inputs: &Inputs,
    cohort: &Cohort,
    models: &[Model],
    protocol: &Protocol,
) -> Result<(), InputError> {
    let in_truth = [&cohort.classes[..], &cohort.unpredicted_classes].concat();
    let is_whole = |task: &&[String]| {
        !protocol.reading.allow_missing && task.iter().all(|class| position(class, &in_truth).is_some())
    };
    for task in tasks(protocol).into_iter().filter(is_whole) {
        for run in models.iter().flat_map(|model| &model.runs) {
            let lacks =
                |class: &&String| position(class, &cohort.classes).is_none_or(|at| run.classes[at].is_none());
            let missing: Vec<&String> = task.iter().filter(lacks).collect();
            if !missing.is_empty() && missing.len() < task.len() {
                let problem = format!(
                    "It lacks {} of the task's {} classes: {}.",
                    missing.len(),
                    task.len(),
                    listed(&missing)
                );
                let fix = "A model must not be judged on classes of its own choosing: complete the predictions, or allow missing ones.";
                let choices = vec![allow_missing_choice("Score the classes that it has")];
                return Err(InputError {
                    choices,
                    ..InputError::new(inputs.predictions[run.file].source.name(), problem, fix)
                        .of_kind(Fault::MissingClasses)
                });
            }
        }
    }
    Ok(())
}

/// What there is to say of the answers that a model did not give.
pub(crate) fn concerns(at: usize, model: &Model, result: &ModelResult) -> Vec<(Severity, Concern)> {
    let failures = result.failures.as_ref();
    let criteria = result.verdicts.iter().filter(|verdict| verdict.depends_on_failures()).count() as u32;
    let lost = model.runs.iter().map(|run| run.lost_images).max().unwrap_or(0);
    let (zeros, answers) =
        (zero_scores(model), model.scores().map(|scores| scores.unlisted.len() as u32).sum());
    [
        (criteria > 0, Severity::Serious, Concern::VerdictsDependOnFailures { criteria }),
        (
            failures.is_some_and(|own| own.cases.count > 0),
            Severity::Warning,
            Concern::FailedCases { model: at },
        ),
        (
            failures.iter().flat_map(|own| &own.classes).any(|class| class.blank > 0),
            Severity::Warning,
            Concern::BlankScores { model: at },
        ),
        (result.missing_classes.is_some(), Severity::Warning, Concern::MissingClasses { model: at }),
        (lost > 0, Severity::Warning, Concern::LostImages { cases: lost }),
        (zeros > 0, Severity::Warning, Concern::ZeroScores { cases: zeros }),
        (answers > 0, Severity::Warning, Concern::Unlisted { answers }),
    ]
    .into_iter()
    .filter_map(|(applies, severity, concern)| applies.then_some((severity, concern)))
    .collect()
}

/// The most cases of one run that score exactly 0 for every finding. With one finding, rounding alone gives some
/// zeros, so there they count only if they are more than twice as common as the next score up.
fn zero_scores(model: &Model) -> u32 {
    let counts = model.runs.iter().filter(|_| model.kind != ScoreKind::Decision).map(|run| {
        let classes: Vec<_> = run.classes[..model.findings].iter().flatten().collect();
        let scoring = |value: f64| {
            let is_given = |case: usize| {
                classes.iter().all(|own| {
                    own.rank().is_some_and(|rank| rank[case] == value)
                        && [&own.gaps, &own.unlisted].iter().all(|cases| cases.binary_search(&case).is_err())
                })
            };
            (0..run.failures.len()).filter(|&case| is_given(case)).count() as u32
        };
        let zeros = scoring(0.0);
        let [only] = classes[..] else { return zeros };
        let next = only.rank().into_iter().flatten().copied().filter(|&score| score > 0.0).reduce(f64::min);
        if zeros > 2 * next.map_or(0, scoring) && !model.exclusive { zeros } else { 0 }
    });
    counts.max().unwrap_or(0)
}
