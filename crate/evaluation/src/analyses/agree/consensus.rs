//! From several answers to one label.

use cxr_cohort::readings::{Answer, AnswerScale, Finding, Purpose, Session};

use super::result::CaseStages;
use super::{AgreePlan, ConsensusRule};

/// What the first readers made of one finding in one case. A case as a whole is at the last that any finding is at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Unread,
    Unreadable,
    ReadOnce,
    Settled,
    Adjudicated,
    Disputed,
}

#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub stage: Stage,
    pub label: Option<f64>,
    /// If there was a second look, whether it changed the label.
    pub changed: Option<bool>,
    /// The adjudicators' answers that were not called for.
    pub unused: u32,
}

/// The label that answers make, none of which is missing.
fn settle(answers: &[Answer], rule: ConsensusRule, scale: AnswerScale) -> Option<f64> {
    let values = || answers.iter().filter_map(|answer| answer.value());
    let most = |test: &dyn Fn(f64) -> bool| 2 * values().filter(|&value| test(value)).count() > answers.len();
    // Whoever gave no value might have given any, except that nothing lies beyond yes or no.
    let is_final = |value: &f64, end: f64| {
        values().count() == answers.len() || (scale == AnswerScale::YesNo && *value == end)
    };
    match rule {
        ConsensusRule::Majority if scale == AnswerScale::Categories => {
            values().find(|&own| most(&|other| other == own))
        }
        ConsensusRule::Majority => {
            values().find(|&own| most(&|other| other >= own) && most(&|other| other <= own))
        }
        ConsensusRule::Unanimous => values().next().filter(|_| answers.iter().all(|own| *own == answers[0])),
        ConsensusRule::Any => values().reduce(f64::max).filter(|value| is_final(value, 1.0)),
        ConsensusRule::All => values().reduce(f64::min).filter(|value| is_final(value, 0.0)),
    }
}

/// Several adjudicators, or several who look again, decide by their majority.
pub(super) fn outcome(finding: &Finding, sessions: &[Session], case: usize, plan: &AgreePlan) -> Outcome {
    let answers = |is_wanted: &dyn Fn(&Session) -> bool| -> Vec<Answer> {
        let own = sessions.iter().zip(&finding.answers).filter(|(session, _)| is_wanted(session));
        own.map(|(_, answers)| answers[case]).filter(|&answer| answer != Answer::Missing).collect()
    };
    let first = answers(&Session::is_first_reading);
    let [adjudications, second_looks] =
        [Purpose::Adjudication, Purpose::SecondLook].map(|purpose| answers(&|own| own.purpose == purpose));
    let [adjudicated, looked_again] =
        [&adjudications, &second_looks].map(|own| settle(own, ConsensusRule::Majority, finding.scale));

    let unreadable = first.iter().filter(|&&answer| answer == Answer::Unreadable).count();
    let (stage, label) = match settle(&first, plan.rule, finding.scale) {
        _ if first.len() < plan.min_readers.unwrap_or(1) as usize => (Stage::Unread, None),
        _ if 2 * unreadable > first.len() => (Stage::Unreadable, None),
        Some(label) => (if first.len() == 1 { Stage::ReadOnce } else { Stage::Settled }, Some(label)),
        None => (if adjudicated.is_some() { Stage::Adjudicated } else { Stage::Disputed }, adjudicated),
    };
    // A case without a label cannot have disagreed with the model.
    let changed =
        label.filter(|_| !second_looks.is_empty()).map(|label| looked_again.is_some_and(|new| new != label));
    let unused = if stage < Stage::Adjudicated { adjudications.len() as u32 } else { 0 };
    Outcome { stage, label: label.and(looked_again).or(label), changed, unused }
}

impl CaseStages {
    /// `findings[finding][case]`.
    pub(super) fn of(findings: &[Vec<Outcome>]) -> Self {
        let mut stages = Self::default();
        for case in 0..findings.first().map_or(0, Vec::len) {
            let own = || findings.iter().map(|outcomes| outcomes[case]);
            let any = |test: fn(Outcome) -> bool| u32::from(own().any(test));
            let stage = own().map(|own| own.stage).max().unwrap_or(Stage::Unread);
            *match stage {
                Stage::Unread => &mut stages.unread,
                Stage::Unreadable => &mut stages.unreadable,
                Stage::ReadOnce | Stage::Settled => &mut stages.settled,
                Stage::Adjudicated | Stage::Disputed => &mut stages.disputed,
            } += 1;
            stages.listed += 1;
            stages.read_once += any(|own| own.stage == Stage::ReadOnce);
            stages.adjudicated += u32::from(stage == Stage::Adjudicated);
            stages.looked_again += any(|own| own.changed.is_some());
            stages.changed += any(|own| own.changed == Some(true));
            stages.labelled += any(|own| own.label.is_some());
        }
        stages
    }
}
