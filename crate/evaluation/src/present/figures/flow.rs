//! From each table's rows, past those left out, to the cases that were scored.

use cxr_cohort::{TableLedger, TableRole};
use cxr_figure::{Figure, Flow, FlowSource};

use crate::analyses::sample::Sampling;
use crate::analyses::sample::section::population;
use crate::present::number::{count, counted};
use crate::results::Evaluation;

/// " 1 to 3, 5" for the ascending numbers 1, 2, 3, 5.
fn ranges(numbers: &[usize]) -> String {
    let mut text = String::new();
    for run in numbers.chunk_by(|a, b| a + 1 == *b) {
        text += &format!("{} {}", if text.is_empty() { "" } else { "," }, run[0]);
        if let [_, .., last] = run {
            text += &format!(" to {last}");
        }
    }
    text
}

/// Prediction files whose accounts are the same share a name, which goes to the first of them.
fn name_of(table: &TableLedger, tables: &[TableLedger]) -> Option<String> {
    match table.role {
        TableRole::Truth => return Some("Truth".into()),
        TableRole::Predictions => {}
        _ => return Some("Images".into()),
    }
    let (mut alike, mut files) = (Vec::new(), 0);
    for other in tables.iter().filter(|other| other.role == TableRole::Predictions) {
        files += 1;
        if other.total == table.total && other.left_out == table.left_out {
            if alike.is_empty() && !std::ptr::eq(other, table) {
                return None;
            }
            alike.push(files);
        }
    }
    let numbers = if files > 1 { ranges(&alike) } else { String::new() };
    Some(format!("Predictions{numbers}{}", if alike.len() > 1 { ", each" } else { "" }))
}

fn source(name: String, table: &TableLedger) -> FlowSource {
    let is_table = matches!(table.role, TableRole::Truth | TableRole::Predictions);
    let total =
        if is_table { counted(table.total, "row", "rows") } else { counted(table.total, "file", "files") };
    let mut hint = vec![name.clone(), format!("{} of {total} scored", count(table.scored))];
    let (mut left_out, mut used) = (Vec::new(), "All used".into());
    if !table.left_out.is_empty() {
        left_out.push(format!("{} left out", count(table.total.saturating_sub(table.scored))));
        for reason in &table.left_out {
            left_out.push(format!("{}: {}", count(reason.count), reason.text));
        }
        hint.extend_from_slice(&left_out[1..]);
        used = format!("{} used", count(table.scored));
    }
    FlowSource { source: vec![name, total], left_out, used, hint }
}

fn sample(sampling: &Sampling) -> FlowSource {
    let drawn = format!("{}, for {}", counted(sampling.sampled, "case", "cases"), population(sampling));
    let mut left_out = Vec::new();
    for (cases, reason) in [
        (sampling.unread, "not read"),
        (sampling.unreadable, "no clear label"),
        (sampling.filtered, "removed by a filter"),
    ] {
        if cases > 0 {
            left_out.push(format!("{}: {reason}", count(cases)));
        }
    }
    let mut hint = vec!["Sample".into(), drawn.clone()];
    hint.extend_from_slice(&left_out);
    if !left_out.is_empty() {
        left_out.insert(0, format!("{} left out", count(sampling.sampled.saturating_sub(sampling.read))));
    }
    FlowSource {
        source: vec!["Sample".into(), drawn],
        left_out,
        used: format!("{} read", count(sampling.read)),
        hint,
    }
}

pub(super) fn figure(evaluation: &Evaluation) -> Figure {
    let (cohort, tables) = (&evaluation.cohort, &evaluation.ledger.tables);
    let mut outcome = vec![
        format!("{} scored", counted(cohort.cases, "case", "cases")),
        cohort
            .patients
            .map_or("Patients not identified".into(), |patients| counted(patients, "patient", "patients")),
    ];
    if let [only] = &cohort.classes[..] {
        outcome.push(format!("{} positive", count(only.positives)));
        outcome.push(format!("{} negative", count(only.negatives)));
    } else {
        outcome.push(counted(cohort.classes.len() as u32, "class", "classes"));
    }
    let mut sources = Vec::from_iter(evaluation.sampling.as_ref().map(sample));
    for table in tables {
        sources.extend(name_of(table, tables).map(|name| source(name, table)));
    }
    let mut description = String::from("Flow of cases.");
    for lines in sources.iter().map(|source| &source.hint).chain([&outcome]) {
        description += &format!(" {}.", lines.join("; "));
    }
    let mut caption = String::from("Every row that was read is either used or left out for a stated reason.");
    if tables.iter().any(|table| table.scored > cohort.cases) {
        caption += " Several rows can make one case.";
    }
    Figure::new("flow", "Flow of cases", &caption, &description, Flow { sources, outcome })
}
