//! From a panel's readings to their agreement and their truth.

use cxr_cohort::readings::{Answer, AnswerScale, Finding, Panel, Purpose, Session};
use cxr_cohort::{InputError, LabelPolicy};
use cxr_saved::sha256;
use cxr_stats::agreement::{Answers, Levels, agreement};

use super::consensus::{Outcome, outcome};
use super::result::{CaseStages, FindingAgreement, ReaderCounts, TruthMaking};
use super::{ConsensusRule, files};
use crate::analyses::readers::offer_cuts;
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::step::MadeFile;

/// The most different ratings of one finding.
const MAX_RATINGS: usize = 2_000;
/// A word from the cells is shown only if it was said of this many patients: else it could be free text about one.
const FEWEST_PATIENTS: usize = 3;

pub(super) fn make_truth(
    panel: &mut Panel,
    protocol: &Protocol,
) -> Result<(TruthMaking, Vec<MadeFile>), Refusal> {
    let (plan, from, unsure_as) =
        (&protocol.agree, protocol.readers.positive_from, protocol.reading.uncertain);
    offer_cuts(panel, from, "The truth is in ratings, which scoring does not take as they are.")?;
    let is_rated = panel.findings.iter().any(|own| own.scale == AnswerScale::Ratings);
    let readers = count_answers(panel);
    let cut = |own: Finding| own.as_yes_no(from, unsure_as).unwrap_or(own);
    let findings: Vec<Finding> = std::mem::take(&mut panel.findings).into_iter().map(cut).collect();
    let has_no_order = |own: &&Finding| own.scale == AnswerScale::Categories;
    if let (Some(finding), ConsensusRule::Any | ConsensusRule::All) =
        (findings.iter().find(has_no_order), plan.rule)
    {
        let problem =
            format!("this rule needs yes or no, but the answers on \"{}\" are categories.", finding.name);
        return Err(Refusal::setting(
            "rule",
            problem,
            "Name the positive category, or let the majority decide.",
        ));
    }

    let is_read = |own: &Finding, first: bool| {
        let mut sessions = panel
            .sessions
            .iter()
            .zip(&own.answers)
            .filter(|(session, _)| session.is_first_reading() == first);
        sessions.find(|(_, answers)| answers.iter().any(|&answer| answer != Answer::Missing)).map(|own| own.0)
    };
    let mut unread = findings.iter().filter(|own| is_read(own, true).is_none());
    if let Some((finding, session)) = unread.find_map(|own| Some(own).zip(is_read(own, false))) {
        let problem = format!("None of the first readings is about {:?}.", finding.name);
        return Err(
            InputError::new(&session.file, problem, "Name the finding as the readers' tables do.").into()
        );
    }

    let of_finding =
        |own| (0..panel.ids.len()).map(|case| outcome(own, &panel.sessions, case, plan)).collect();
    let outcomes: Vec<Vec<Outcome>> = findings.iter().map(of_finding).collect();
    let files = files::made(panel, &findings, &outcomes);
    let measured =
        findings.iter().zip(&outcomes).enumerate().map(|(at, (finding, outcomes))| {
            measure(panel, finding, at, outcomes, protocol.statistics.level)
        });
    let mut readings_sha256: Vec<String> = panel.sessions.iter().map(|own| own.sha256.clone()).collect();
    readings_sha256.sort();
    readings_sha256.dedup();
    let is_known = panel.patient_ids.iter().any(|patient| !patient.is_empty());
    let making = TruthMaking {
        software: env!("CARGO_PKG_VERSION").to_owned(),
        plan: plan.clone(),
        level: protocol.statistics.level,
        positive_from: from.filter(|_| is_rated),
        unsure_as: if findings.iter().any(|own| own.scale == AnswerScale::YesNo) {
            unsure_as
        } else {
            LabelPolicy::LeaveOut
        },
        readers,
        adjudicators: panel.sessions.iter().filter(|own| own.purpose == Purpose::Adjudication).count() as u32,
        unused_adjudications: outcomes.iter().flatten().map(|own| own.unused).sum(),
        patients: panel.patients.last().filter(|_| is_known).map(|last| last + 1),
        cases: CaseStages::of(&outcomes),
        findings: measured.collect::<Result<_, _>>()?,
        readings_sha256,
        truth_sha256: ["", "\u{feff}"].map(|mark| sha256([mark, &files[0].text].concat().as_bytes())).into(),
    };
    Ok((making, files))
}

fn count_answers(panel: &Panel) -> Vec<ReaderCounts> {
    let of_session = |(at, session): (usize, &Session)| {
        let mut counts =
            ReaderCounts { assisted: session.purpose == Purpose::Assisted, ..Default::default() };
        for answer in panel.findings.iter().flat_map(|finding| &finding.answers[at]) {
            *match answer {
                Answer::Given(_) => &mut counts.given,
                Answer::Unsure => &mut counts.unsure,
                Answer::Unreadable => &mut counts.unreadable,
                Answer::Missing => &mut counts.missing,
            } += 1;
        }
        counts
    };
    let mut first: Vec<_> =
        panel.sessions.iter().enumerate().filter(|(_, own)| own.is_first_reading()).collect();
    first.sort_by_key(|(_, own)| own.reader);
    first.into_iter().map(of_session).collect()
}

fn measure(
    panel: &Panel,
    finding: &Finding,
    at: usize,
    outcomes: &Vec<Outcome>,
    level: f64,
) -> Result<FindingAgreement, Refusal> {
    let first = panel.sessions.iter().zip(&finding.answers).filter(|(session, _)| session.is_first_reading());
    let answers = first.map(|(_, answers)| answers.clone()).collect();
    let mut first = finding.clone();
    first.answers = answers;
    let values = if finding.scale == AnswerScale::YesNo { vec![0.0, 1.0] } else { first.values() };
    if values.len() > MAX_RATINGS {
        let problem =
            format!("There are {} different ratings, and the limit is {MAX_RATINGS}.", values.len());
        return Err(InputError::new(
            &panel.sessions[0].file,
            problem,
            "Round them, or say from which rating an answer is yes.",
        )
        .into());
    }
    // Grades that are words count from 1.
    let ratings: Vec<f64> = values.iter().map(|value| value + f64::from(!finding.words.is_empty())).collect();
    let levels = match finding.scale {
        AnswerScale::YesNo => Levels::YesNo,
        AnswerScale::Categories => Levels::Categories(values.len()),
        AnswerScale::Ratings => Levels::Ratings(&ratings),
    };
    let level_of =
        |answer: &Answer| answer.value().map(|value| values.partition_point(|&own| own < value) as u16);
    let readers: Vec<Vec<Option<u16>>> =
        first.answers.iter().map(|own| own.iter().map(level_of).collect()).collect();
    let answers = Answers { patients: &panel.patients, readers: &readers, levels };
    let measured = if readers.len() > 1 { agreement(&answers, level) } else { Default::default() };

    let is_common = |test: &dyn Fn(Answer) -> bool| {
        let cases = (0..panel.ids.len()).filter(|&case| first.answers.iter().any(|own| test(own[case])));
        let mut patients: Vec<u32> = cases.map(|case| panel.patients[case]).collect();
        patients.dedup();
        patients.len() >= FEWEST_PATIENTS
    };
    let category =
        |((number, &place), kappa): ((usize, &f64), _)| match is_common(&|own| own == Answer::Given(place)) {
            true => (finding.words[place as usize].clone(), kappa),
            false => (format!("Category {}", number + 1), kappa),
        };
    let is_shown = finding.is_heading
        || is_common(&|own| {
            own.value().is_some_and(|value| value > 0.0 || finding.scale != AnswerScale::YesNo)
        });
    let positives = outcomes.iter().filter(|own| own.label == Some(1.0)).count() as u32;
    Ok(FindingAgreement {
        name: if is_shown { finding.name.clone() } else { format!("Finding {}", at + 1) },
        scale: finding.scale,
        cases: CaseStages::of(std::slice::from_ref(outcomes)),
        positives: (finding.scale == AnswerScale::YesNo).then_some(positives),
        coefficients: measured.coefficients,
        by_category: values.iter().enumerate().zip(measured.by_category).map(category).collect(),
        fleiss_z: measured.fleiss_z,
    })
}
