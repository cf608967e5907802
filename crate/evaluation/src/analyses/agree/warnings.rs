//! What limits a truth that readers made.

use cxr_cohort::LabelPolicy;

use super::result::{ReaderCounts, TruthMaking};
use crate::analyses::readers::reader_names;
use crate::present::lines::WarningLine;
use crate::present::number::{count, counted};
use crate::results::Evaluation;
use crate::results::warning::Severity;

fn lines<const N: usize>(all: [(Severity, Option<String>); N]) -> Vec<WarningLine> {
    all.into_iter().filter_map(|(severity, text)| Some(WarningLine { severity, text: text? })).collect()
}

/// Those that hold for every result measured against it.
pub(super) fn of_truth(making: &TruthMaking) -> Vec<WarningLine> {
    let (stages, cases) = (&making.cases, |n: u32| counted(n, "case", "cases"));
    let assisted: Vec<usize> = (0..making.readers.len()).filter(|&at| making.readers[at].assisted).collect();
    let assisted = (!assisted.is_empty()).then(|| {
        format!("The truth flatters the model: {} saw the model's call while reading. Make the truth from unaided readings.", reader_names(&assisted))
    });
    let second_look = (stages.changed > 0).then(|| {
        format!(
            "The truth flatters the model: a second look at only those cases in which the two disagreed changed {} of {}. Errors that they share were not looked for. Report the result on the first truth too.",
            count(stages.changed),
            cases(stages.looked_again)
        )
    });
    let open = (stages.open() > 0).then(|| {
        format!("Still disputed, and so without a label for a finding: {} of {}. These are the hard ones, so leaving them out makes any model look better. Have them adjudicated.", count(stages.open()), cases(stages.listed))
    });
    let once = (stages.read_once > 0 && making.readers.len() > 1).then(|| {
        format!(
            "Only one reader stands behind a label in {} of {}.",
            count(stages.read_once),
            cases(stages.listed)
        )
    });
    lines([
        (Severity::Serious, assisted),
        (Severity::Serious, second_look),
        (Severity::Warning, open),
        (Severity::Warning, once),
    ])
}

/// Those about the readings themselves.
pub(super) fn of_readings(making: &TruthMaking) -> Vec<WarningLine> {
    let sum = |of: fn(&ReaderCounts) -> u32| making.readers.iter().map(|own| u64::from(of(own))).sum::<u64>();
    let answers = |n: u64| counted(n, "answer", "answers");
    let lacking: Vec<usize> =
        (0..making.readers.len()).filter(|&at| making.readers[at].missing > 0).collect();
    let missing = (!lacking.is_empty()).then(|| {
        format!("Readings are missing: {} from {}. Each case is settled by those who read it, and none counts as no.", answers(sum(|own| own.missing)), reader_names(&lacking))
    });
    let declined = sum(|own| own.unreadable)
        + if making.unsure_as == LabelPolicy::LeaveOut { sum(|own| own.unsure) } else { 0 };
    let declined = (declined > 0 && making.readers.len() > 1).then(|| {
        format!(
            "Agreement leaves out {} of unsure or unreadable, which makes it look higher.",
            answers(declined)
        )
    });
    let unused = (making.unused_adjudications > 0).then(|| {
        format!("Not used: {} of an adjudicator where nothing was disputed. To have every disagreement adjudicated, choose the unanimous rule.", answers(making.unused_adjudications.into()))
    });
    let alone = (making.readers.len() == 1)
        .then(|| "There is one reader, so there is no agreement to measure.".to_owned());
    let patients = (making.patients.is_none() && making.readers.len() > 1).then(|| {
        "No patient column was found, so every case counts as another patient. If patients repeat, the intervals are too narrow.".to_owned()
    });
    lines([
        (Severity::Warning, missing),
        (Severity::Warning, unused),
        (Severity::Warning, alone),
        (Severity::Note, declined),
        (Severity::Note, patients),
    ])
}

/// If the model was set against files that went into the truth.
pub(super) fn of_readers(making: &TruthMaking, evaluation: &Evaluation) -> Option<WarningLine> {
    let shared = evaluation
        .inputs
        .iter()
        .filter(|input| input.role.starts_with("Readings") && making.readings_sha256.contains(&input.sha256));
    let shared = shared.count() as u32;
    (shared > 0).then(|| WarningLine {
        severity: Severity::Serious,
        text: format!(
            "Readers who are set against the model are part of the truth: {} went into it. That flatters them. Compare with readers who had no hand in the truth.",
            counted(shared, "file of their readings", "files of their readings")
        ),
    })
}
