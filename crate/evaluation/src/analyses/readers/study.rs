//! A multi-reader multi-case study: the same readers and cases in each of its arms.

use cxr_cohort::InputError;
use cxr_cohort::readings::{AnswerScale, Panel, Reference};
use cxr_saved::Format;
use cxr_stats::readers::compare_arms;

use super::against::{carry_over, numbers};
use super::measure::{Answers, METRICS, Setting};
use super::panel::{arms, keep_named_arm, name_readers, readers, split_off_model};
use super::result::{AgainstReaders, ArmsComparison, ReaderStudy};
use super::warnings::{of_readings, warning};
use super::{rows, section};
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::results::warning::Severity;
use crate::step::{Slot, StepFiles, StepOutcome};

/// It is written for other programs, and never read.
const STUDY: Format =
    Format { name: "cxr-eval-reader-study", noun: "reader study", version: 1, max_bytes: 0, sealed: false };

pub(crate) fn run(mut files: StepFiles, protocol: &Protocol) -> Result<StepOutcome, Refusal> {
    let (plan, reading) = (&protocol.readers, &protocol.reading);
    let truth = files
        .table(Slot::Truth)?
        .ok_or_else(|| InputError::new("", "There is no truth.", "Add a truth table."))?;
    let sources = files.tables(Slot::Readings)?;
    let reference =
        Reference::read(&truth, reading, sources.iter().any(|own| own.sha256() == truth.sha256()))?;
    let mut panel =
        Panel::read(&Vec::from_iter(&sources), &[], reading, &plan.form(Some((&truth, &reference.classes))))?;
    panel.remarks.insert(0, reference.account.clone());
    keep_named_arm(&mut panel, plan)?;
    carry_over(&mut panel, &reference.ids, &reference.patients, protocol)?;
    let model = split_off_model(&mut panel, plan)?
        .map(|mut own| own.of_classes(&reference.classes, reading))
        .transpose()?;
    check_crossing(&panel)?;
    name_readers(&mut panel);
    let findings = panel.of_classes(&reference.classes, reading)?;

    let (arms, count) = (arms(&panel), readers(&panel).len());
    let is_rated = findings.iter().flatten().any(|own| own.scale == AnswerScale::Ratings);
    let mut against = AgainstReaders {
        readers: count as u32,
        positive_from: plan.positive_from.filter(|_| is_rated),
        ..Default::default()
    };
    let (mut settings, mut comparisons) = (Vec::new(), Vec::new());
    for (class, finding) in findings.iter().enumerate() {
        let Some(finding) = finding else { continue };
        let (answers, truth) = (Answers::of(finding, protocol), &reference.truth[class]);
        // Each reader counts on the cases that they answered in every arm.
        let in_all = |at: usize| {
            answers
                .iter()
                .skip(at % count)
                .step_by(count)
                .fold(answers[at].clone(), |own, other| own.shared_with(other))
        };
        let of_arm = |arm: usize, truth: &[Option<bool>]| {
            let readers =
                numbers(&panel).into_iter().zip((arm * count..(arm + 1) * count).map(in_all)).collect();
            Setting::new([class, arm], &reference.patients, truth, readers, protocol)
        };
        let own: Vec<Setting> = (0..arms.len()).map(|arm| of_arm(arm, truth)).collect();
        against.figures.extend(own.iter().flat_map(Setting::figures));
        for metric in METRICS.into_iter().filter(|_| arms.len() > 1 && !own[0].readers.is_empty()) {
            let of_arm = |arm: &Setting| {
                arm.readers.iter().map(|(_, answers)| arm.figure(answers, metric)?.ok()).collect()
            };
            let figures: Option<Vec<Vec<_>>> = own.iter().map(of_arm).collect();
            comparisons.extend(figures.map(|own| ArmsComparison {
                class,
                metric,
                test: compare_arms(&own, protocol.statistics.level),
            }));
        }
        if let Some(model) = model.as_ref().and_then(|findings| findings[class].as_ref()) {
            let model = Answers::of(model, protocol).swap_remove(0);
            let truth: Vec<_> =
                truth.iter().enumerate().map(|(case, label)| label.filter(|_| model.has(case))).collect();
            against.gaps.extend(
                (0..arms.len()).flat_map(|arm| of_arm(arm, &truth).gaps(0, &model, &protocol.statistics)),
            );
        }
        settings.extend(own);
    }

    let read: Vec<usize> = (0..reference.ids.len())
        .filter(|&case| settings.iter().any(|own| own.truth[case].is_some()))
        .collect();
    if read.is_empty() {
        let problem = "No reader answered a labelled case in every arm.";
        return Err(InputError::new(
            &panel.sessions[0].file,
            problem,
            "Check that the arms hold the same cases.",
        )
        .into());
    }
    let patients = read.chunk_by(|&a, &b| reference.patients[a] == reference.patients[b]).count() as u32;
    let mut lines = of_readings(&findings, &reference.truth, &settings, count);
    let unknown = "No patient column was found in the truth, so every case counts as another patient. If patients repeat, the intervals are too narrow.";
    lines.extend(reference.warnings.iter().map(|text| warning(Severity::Warning, text)));
    lines.extend((!reference.patients_known).then(|| warning(Severity::Note, unknown)));
    let study = ReaderStudy {
        software: env!("CARGO_PKG_VERSION").to_owned(),
        level: protocol.statistics.level,
        covariance: plan.covariance,
        margin: protocol.comparison.margin,
        cases: read.len() as u32,
        patients: reference.patients_known.then_some(patients),
        classes: reference.classes.clone(),
        arms,
        readers: against,
        comparisons,
    };
    let outcome = StepOutcome::new(section::document(&study, lines), rows::csv(&study), STUDY.write(&study));
    panel.guesses.retain(|own| !reference.guesses.contains(own));
    let guesses = [reference.guesses.clone(), panel.guesses].concat();
    Ok(StepOutcome { guesses, remarks: panel.remarks, columns: panel.columns, ..outcome })
}

/// Refuses a reader who is not in every arm.
fn check_crossing(panel: &Panel) -> Result<(), InputError> {
    let arms = arms(panel);
    for session in &panel.sessions {
        let lacks =
            |arm: &&String| panel.sessions.iter().all(|own| (own.reader, &own.arm) != (session.reader, *arm));
        if let Some(arm) = arms.iter().find(lacks) {
            let problem = format!(
                "The reader {:?} read in the arm {:?}, but not in {arm:?}.",
                session.name, session.arm
            );
            let fix = "Add their other readings under the same name, or leave that reader out. Every reader must read in every arm.";
            return Err(InputError::new(&session.file, problem, fix));
        }
    }
    Ok(())
}
