//! Readings joined to a study, and its models set against them.

use cxr_cohort::readings::{AnswerScale, Finding, Panel, Purpose};
use cxr_cohort::{Guess, InputError, Source};
use cxr_stats::StatsSettings;

use super::measure::{Answers, Setting};
use super::panel::{choose_arm, name_readers, offer_cuts, readers, split_off_model};
use super::result::AgainstReaders;
use super::warnings::{of_readings, warning};
use crate::names::position;
use crate::present::number::counted;
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::results::InputDigest;
use crate::results::warning::Severity;
use crate::scoring::measurement::labels;
use crate::{Evaluation, Study};

/// Readings, joined to a study's cases.
pub struct Readings {
    /// For the screen only.
    pub guesses: Vec<Guess>,
    /// For the screen only.
    pub remarks: Vec<String>,
    /// Follows the classes.
    findings: Vec<Option<Finding>>,
    /// Each session's reader, by number.
    numbers: Vec<usize>,
    is_assisted: bool,
    digests: Vec<String>,
}

/// Drops second opinions, and makes a panel's cases those of a truth.
pub(super) fn carry_over(
    panel: &mut Panel,
    ids: &[String],
    patients: &[u32],
    protocol: &Protocol,
) -> Result<(), InputError> {
    if panel.sessions.iter().any(|session| !session.is_first_reading()) {
        panel
            .remarks
            .push("Adjudications and second looks are set aside: they cover only chosen cases.".into());
        panel.keep(|session| session.is_first_reading());
    }
    if let unknown @ 1.. = panel.take_cases(ids, patients, &protocol.reading)? as u32 {
        panel.remarks.push(format!(
            "Left out for want of a label in the truth: {} read.",
            counted(unknown, "case that was", "cases that were")
        ));
    }
    offer_cuts(
        panel,
        protocol.readers.positive_from,
        "Ratings give readers an AUROC, but no sensitivity or specificity.",
    )
}

/// Each session's reader, by number.
pub(super) fn numbers(panel: &Panel) -> Vec<usize> {
    let readers = readers(panel);
    panel.sessions.iter().map(|session| readers.partition_point(|&other| other < session.reader)).collect()
}

impl Readings {
    /// Reads the tables as the study's protocol says. `truth` may be among them.
    pub fn join(study: &Study, truth: &Source, readings: &[&Source]) -> Result<Self, Refusal> {
        let (cohort, protocol) = (&study.cohort, &study.protocol);
        if study.design.is_some() {
            let problem =
                "Readers are not compared on a weighted sample: no interval for that has been checked.";
            let fix =
                "Score without the readings, or without the weights to compare on the cases that were read.";
            return Err(InputError::new(readings.first().map_or("", |own| own.name()), problem, fix).into());
        }
        let classes = &cohort.classes[..study.models[0].findings];
        let mut panel =
            Panel::read(readings, &[], &protocol.reading, &protocol.readers.form(Some((truth, classes))))?;
        choose_arm(&mut panel, &protocol.readers)?;
        split_off_model(&mut panel, &protocol.readers)?;
        carry_over(&mut panel, &cohort.ids, &cohort.patients, protocol)?;
        name_readers(&mut panel);

        let mut findings = panel.of_classes(classes, &protocol.reading)?;
        for members in protocol.decide.any.values() {
            let members = members.iter().map(|name| findings[position(name, classes)?].clone());
            findings.push(
                members.collect::<Option<Vec<_>>>().and_then(|members| Finding::any(members.into_iter())),
            );
        }
        Ok(Self {
            findings,
            numbers: numbers(&panel),
            is_assisted: panel.sessions.iter().any(|session| session.purpose == Purpose::Assisted),
            digests: readings.iter().map(|source| source.sha256().to_owned()).collect(),
            guesses: panel.guesses,
            remarks: panel.remarks,
        })
    }

    /// Adds the comparison to an evaluation of the same study. A model with several runs is compared by its first.
    pub fn compare(&self, study: &Study, evaluation: &mut Evaluation) {
        let (cohort, protocol) = (&study.cohort, &study.protocol);
        let statistics = StatsSettings { resamples: evaluation.resamples, ..protocol.statistics.clone() };
        let is_rated = self.findings.iter().flatten().any(|own| own.scale == AnswerScale::Ratings);
        let mut against = AgainstReaders {
            readers: self.numbers.len() as u32,
            positive_from: protocol.readers.positive_from.filter(|_| is_rated),
            ..Default::default()
        };
        let mut settings = Vec::new();
        for (class, finding) in self.findings.iter().enumerate() {
            let Some(finding) = finding else { continue };
            let mut readers =
                Vec::from_iter(self.numbers.iter().copied().zip(Answers::of(finding, protocol)));
            readers.sort_by_key(|own| own.0);
            let on = |truth: &[Option<bool>]| {
                Setting::new([class, 0], &cohort.patients, truth, readers.clone(), protocol)
            };
            for (at, run) in study.models.iter().map(|model| &model.runs[0]).enumerate() {
                let Some(scores) = run.classes[class].as_ref().map(|own| own.counting(protocol.failed_as()))
                else {
                    continue;
                };
                let answers = Answers {
                    ratings: scores.rank().map(|rank| rank.iter().copied().map(Some).collect()),
                    calls: scores.decision().map(|calls| calls.iter().copied().map(Some).collect()),
                };
                against.gaps.extend(on(&labels(cohort, run, class, protocol.failed_as())).gaps(
                    at,
                    &answers,
                    &statistics,
                ));
            }
            let setting = on(&cohort.truth[class]);
            against.figures.extend(setting.figures());
            settings.push(setting);
        }

        let mut lines = of_readings(&self.findings, &cohort.truth, &settings, self.numbers.len());
        lines.extend(self.is_assisted.then(|| {
            warning(
                Severity::Warning,
                "Readers saw the model's call, so their answers are not independent of it.",
            )
        }));
        lines.into_iter().for_each(|line| evaluation.warn_of_readers(line));
        let digest = |(sha256, number): (&String, u32)| InputDigest {
            role: format!("Readings {number}"),
            sha256: sha256.clone(),
        };
        evaluation.inputs.retain(|input| !input.role.starts_with("Readings"));
        evaluation.inputs.extend(self.digests.iter().zip(1..).map(digest));
        evaluation.protocol.readers = protocol.readers.without_names();
        evaluation.readers = Some(against);
    }
}
