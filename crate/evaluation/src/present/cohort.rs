//! Who was scored and who was left out, in words and tables.

use cxr_cohort::{LabelPolicy, TableRole};
use cxr_stats::Metric;

use super::number::{count, counted};
use super::table::{Cell, CellSubject, Table, TableTopic, row};
use crate::analyses::sample;
use crate::results::Evaluation;

pub(super) fn sentence(evaluation: &Evaluation) -> String {
    let cohort = &evaluation.cohort;
    let mut text = counted(cohort.cases, "case", "cases");
    if let Some(patients) = cohort.patients {
        text += &format!(" from {}", counted(patients, "patient", "patients"));
    }
    text += &match &cohort.classes[..] {
        [only] => {
            let finding = if only.name.eq_ignore_ascii_case("positive") {
                String::new()
            } else {
                format!(" ({})", only.name)
            };
            format!(": {} positive{finding} and {} negative.", count(only.positives), count(only.negatives))
        }
        classes => format!(
            ", scored on {} classes.",
            classes.iter().filter(|class| class.members.is_empty()).count()
        ),
    };
    if let Some(sampling) = &evaluation.sampling {
        let how = if sampling.simple { "" } else { ", to which every estimate is weighted" };
        text += &format!(" They stand for {}{how}.", sample::section::population(sampling));
    }
    let truth = evaluation.ledger.tables.iter().take(1);
    let left_out: u64 = truth.flat_map(|table| &table.left_out).map(|reason| u64::from(reason.count)).sum();
    if left_out > 0 {
        text += &format!(
            " {} left out; the ledger says why.",
            counted(left_out, "row of the truth was", "rows of the truth were")
        );
    }
    text
}

pub(super) fn flow_table(evaluation: &Evaluation) -> Table {
    let mut table = Table::new(TableTopic::Flow, "Ledger", ["Table", "What became of its rows", "Rows"]);
    let tables = &evaluation.ledger.tables;
    let prediction_files = tables.iter().filter(|own| own.role == TableRole::Predictions).count();
    for (at, own) in tables.iter().enumerate() {
        let name = match own.role {
            TableRole::Predictions if prediction_files > 1 => format!("Predictions {at}"),
            TableRole::Predictions => "Predictions".into(),
            TableRole::ImageIndex => "Images".into(),
            _ => "Truth".into(),
        };
        let mut add = |fate: String, rows: u32| {
            table.rows.push(row![Cell::from(&*name).about(CellSubject::Input(at)), fate, rows])
        };
        add("read".into(), own.total);
        own.left_out.iter().for_each(|reason| add(format!("left out: {}", reason.text), reason.count));
        match &own.matched[..] {
            [] => add("scored".into(), own.scored),
            ways => ways.iter().for_each(|way| add(format!("scored: {}", way.text), way.count)),
        }
    }
    table
}

pub(super) fn filter_table(evaluation: &Evaluation) -> Table {
    let header = ["Filter", "Cases removed", "Positive among them", "By class"];
    let mut table = Table::new(TableTopic::Flow, "What each filter removed", header);
    for effect in &evaluation.ledger.filters {
        let name = effect.column.as_ref().map_or(effect.reason.text().to_owned(), |column| {
            format!("{} (\"{column}\")", effect.reason.text())
        });
        let classes =
            evaluation.cohort.classes.iter().zip(&effect.positives).filter(|(_, positives)| **positives > 0);
        let each: Vec<String> =
            classes.map(|(class, &positives)| format!("{} {}", class.name, count(positives))).collect();
        table.rows.push(row![name, effect.cases, effect.positive_cases, each.join(", ")]);
    }
    table.keep_columns(|column| column < 3 || !evaluation.is_binary());
    table
}

pub(super) fn class_table(evaluation: &Evaluation) -> Table {
    let cohort = &evaluation.cohort;
    let percent = |share: Option<f64>| {
        Cell::or_none(share.map(|share| evaluation.style(Metric::Prevalence).number(share)))
    };
    let policy = |n: u32, policy: LabelPolicy| match (n, policy) {
        (0, _) => "0".to_owned(),
        (_, LabelPolicy::LeaveOut) => format!("{}, left out", count(n)),
        (_, LabelPolicy::Negative) => format!("{}, as negative", count(n)),
        (_, LabelPolicy::Positive) => format!("{}, as positive", count(n)),
    };
    let classes = &cohort.classes;
    let columns = [
        ("Class", true),
        ("Positive", true),
        ("Negative", true),
        ("Prevalence", true),
        ("Positive patients", cohort.patients.is_some()),
        ("Uncertain", classes.iter().any(|class| class.unclear.uncertain > 0)),
        ("Blank", classes.iter().any(|class| class.unclear.blank > 0)),
        ("Training prevalence", classes.iter().any(|class| class.training_prevalence.is_some())),
    ];
    let mut table = Table::new(TableTopic::Cohort, "Cohort", columns.map(|(name, _)| name));
    for (at, class) in classes.iter().enumerate() {
        let weighted = evaluation.sampling.as_ref().and_then(|sampling| sampling.prevalences.get(at));
        table.rows.push(row![
            &*class.name,
            class.positives,
            class.negatives,
            percent(weighted.map_or(class.prevalence(), |share| *share)),
            class.positive_patients,
            policy(class.unclear.uncertain, class.unclear.uncertain_as),
            policy(class.unclear.blank, class.unclear.blank_as),
            percent(class.training_prevalence),
        ]);
    }
    table.keep_columns(|column| columns[column].1);
    let leakage = &evaluation.leakage;
    let checks = [
        ("Patients also in the training list", leakage.shared_patients),
        ("File names also in the training list", leakage.shared_files),
        ("Cases with the same pixels as another", leakage.duplicate_images),
    ];
    checks
        .iter()
        .filter_map(|(check, found)| Some(format!("{check}: {}.", count((*found)?))))
        .for_each(|note| table.note(note));
    sample::section::with_note(table, evaluation)
}
