//! The truth table and the list of disputed cases.

use cxr_cohort::readings::{Answer, BLANK_BECAUSE, Finding, MADE_WITH, Panel, Purpose};
use cxr_cohort::spreadsheet_safe;

use super::consensus::{Outcome, Stage};
use crate::step::MadeFile;

/// `outcomes[finding][case]`. The truth comes first.
pub(super) fn made(panel: &Panel, findings: &[Finding], outcomes: &[Vec<Outcome>]) -> Vec<MadeFile> {
    let has_patients = panel.patient_ids.iter().any(|patient| !patient.is_empty());
    let has_blanks = outcomes.iter().flatten().any(|own| own.label.is_none());
    let assisted = Vec::from_iter(
        (0..panel.sessions.len()).filter(|&at| panel.sessions[at].purpose == Purpose::Assisted),
    );
    let made_with = |case: usize| {
        let saw_call = |own: &Finding| assisted.iter().any(|&at| own.answers[at][case] != Answer::Missing);
        match outcomes.iter().any(|own| own[case].changed == Some(true)) {
            true => "second-look",
            false if findings.iter().any(saw_call) => "assisted",
            false => "",
        }
    };
    let is_flattering = (0..panel.ids.len()).any(|case| !made_with(case).is_empty());
    let line = |id: &str, patient: &str, labels: Vec<String>, [why, how]: [&str; 2]| -> Vec<String> {
        let keys = [Some(id), has_patients.then_some(patient)].into_iter().flatten().map(String::from);
        let notes = [has_blanks.then_some(why), is_flattering.then_some(how)].into_iter().flatten();
        keys.chain(labels).chain(notes.map(String::from)).collect()
    };
    let header = line(
        "id",
        "patient",
        findings.iter().map(|own| own.name.clone()).collect(),
        [BLANK_BECAUSE, MADE_WITH],
    );
    let rows = (0..panel.ids.len()).map(|case| {
        let label = |(finding, outcomes): (&Finding, &Vec<Outcome>)| match outcomes[case].label {
            Some(value) if finding.words.is_empty() => value.to_string(),
            Some(place) => finding.words[place as usize].clone(),
            None => String::new(),
        };
        let why = match outcomes
            .iter()
            .map(|own| own[case])
            .filter(|own| own.label.is_none())
            .map(|own| own.stage)
            .max()
        {
            Some(Stage::Unread) => "unread",
            Some(Stage::Unreadable) => "unreadable",
            Some(_) => "disputed",
            None => "",
        };
        line(
            &panel.ids[case],
            &panel.patient_ids[case],
            findings.iter().zip(outcomes).map(label).collect(),
            [why, made_with(case)],
        )
    });
    let disputed = (0..panel.ids.len()).flat_map(|case| {
        let open = findings.iter().zip(outcomes).filter(move |(_, own)| own[case].stage == Stage::Disputed);
        open.map(move |(finding, _)| {
            [&panel.ids[case], &panel.patient_ids[case], &finding.name].map(String::clone).into()
        })
    });
    vec![
        table("truth", "Truth table (CSV)", header, rows),
        table(
            "disputed",
            "Disputed cases (CSV)",
            ["id", "patient", "finding"].map(String::from).into(),
            disputed,
        ),
    ]
}

fn table(
    kind: &'static str,
    label: &str,
    header: Vec<String>,
    rows: impl Iterator<Item = Vec<String>>,
) -> MadeFile {
    // Cells with a semicolon are quoted, since many spreadsheets would split them.
    let mut csv = csv::WriterBuilder::new().comment(Some(b';')).from_writer(Vec::new());
    for row in [header].into_iter().chain(rows) {
        let cells = row.iter().map(|cell| spreadsheet_safe(cell).into_owned());
        csv.write_record(cells).expect("rows have one length, and memory takes any write");
    }
    let text =
        String::from_utf8(csv.into_inner().expect("memory takes any write")).expect("every cell was text");
    MadeFile { kind, label: label.to_owned(), name: format!("{kind}.csv"), text, holds_ids: true }
}
