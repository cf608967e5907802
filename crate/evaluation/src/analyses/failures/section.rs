//! Failed cases and missing classes, in words and tables.

use cxr_cohort::LabelPolicy;
use cxr_stats::{Metric, Scope};

use super::result::{Failed, Failures};
use crate::analyses::sample::section::with_note;
use crate::present::columns::Columns;
use crate::present::document::Section;
use crate::present::number::{count, counted, listed_some};
use crate::present::table::{Cell, Footnotes, Table, TableTopic, row};
use crate::present::terms::counting_name;
use crate::results::{Evaluation, ModelResult};

pub(crate) fn section(evaluation: &Evaluation) -> Option<Section> {
    let mut section = Section::new("failures", "Failed studies");
    section.paragraphs(["A case with truth but no usable score has failed. Failures are seldom the easy cases, so the figures \
        for all cases, with a failure flagging nothing, stand beside those for the processed ones."]);
    for (at, model) in evaluation.models.iter().enumerate() {
        let Some(failures) = &model.failures else { continue };
        let tables = [
            side_by_side(evaluation, model),
            by_reason(evaluation, failures),
            by_truth(evaluation, model, failures),
        ];
        section.tables(tables.map(|table| table.about(evaluation, at)));
    }
    (section.blocks.len() > 1).then_some(section)
}

fn side_by_side(evaluation: &Evaluation, model: &ModelResult) -> Table {
    let mut columns = Columns::new(evaluation, evaluation.protocol.leading_metrics(), Scope::Class(0));
    let mut table = columns.table(
        TableTopic::Analysis,
        "With and without the failed cases",
        &["Class", "Cases", "Positive / all"],
    );
    let others = model.beside.iter().map(|other| (other.failed_as, &other.estimates));
    let ways: Vec<_> =
        [(evaluation.protocol.failed_as(), &model.estimates)].into_iter().chain(others).collect();
    let has_failures = |&scope: &Scope| {
        model.estimates.get(scope, Metric::FailureRate).is_some_and(|rate| rate.value > Some(0.0))
    };
    let classes = (0..evaluation.cohort.classes.len()).map(Scope::Class).filter(has_failures);
    for scope in classes.chain((!evaluation.is_binary()).then_some(Scope::Macro)) {
        for &(failed_as, estimates) in &ways {
            let first = row![
                evaluation.scope_cell(scope),
                counting_name(failed_as),
                Columns::positives(estimates, scope)
            ];
            table.rows.push([first, columns.cells(estimates, scope)].concat());
        }
    }
    table.keep_columns(|column| column > 0 || !evaluation.is_binary());
    columns.close(table)
}

fn by_reason(evaluation: &Evaluation, failures: &Failures) -> Table {
    let mut table =
        Table::new(TableTopic::Analysis, "Why cases failed", ["Reason", "Cases", "Share of all cases"]);
    let mut footnotes = Footnotes::default();
    let total = (failures.reasons.len() > 1).then_some(("any reason", &failures.cases));
    for (reason, failed) in
        failures.reasons.iter().map(|(reason, failed)| (reason.text(), failed)).chain(total)
    {
        let share = footnotes.cell("the shares", evaluation.style(Metric::FailureRate), Some(&failed.rate));
        table.rows.push(row![reason, failed.count, share]);
    }
    footnotes.close(with_note(table, evaluation), evaluation)
}

fn by_truth(evaluation: &Evaluation, model: &ModelResult, failures: &Failures) -> Table {
    let header = ["Class", "Positives failed", "Rate in positives", "Negatives failed", "Rate in negatives"];
    let (mut table, mut footnotes) =
        (Table::new(TableTopic::Analysis, "Failures by truth", header), Footnotes::default());
    for (class, own) in
        failures.classes.iter().enumerate().filter(|(_, own)| own.positives.count + own.negatives.count > 0)
    {
        let mut cells = |failed: &Failed| {
            let rate = footnotes.cell("the rates", evaluation.style(Metric::FailureRate), Some(&failed.rate));
            row![Cell::number(format!("{} / {}", count(failed.count), count(failed.rate.n))), rate]
        };
        table.rows.push(
            [row![evaluation.scope_cell(Scope::Class(class))], cells(&own.positives), cells(&own.negatives)]
                .concat(),
        );
    }
    if model.runs > 1 {
        table.note("A case has failed if it did so in any run.");
    }
    footnotes.close(with_note(table, evaluation), evaluation)
}

fn of_all(failed: &Failed) -> String {
    format!("{} of {}", count(failed.count), count(failed.rate.n))
}

fn fate(evaluation: &Evaluation) -> &'static str {
    match evaluation.protocol.failed_as() {
        LabelPolicy::LeaveOut => {
            "They were left out, so the leading figures describe the rest, which may be the easier cases."
        }
        LabelPolicy::Negative => "They count as negative.",
        LabelPolicy::Positive => "They count as positive.",
    }
}

/// The warning about cases that have no score at all.
pub(crate) fn failed_cases(evaluation: &Evaluation, model: &ModelResult) -> Option<String> {
    let failures = model.failures.as_ref()?;
    let reasons: Vec<String> = failures
        .reasons
        .iter()
        .map(|(reason, failed)| format!("{}: {}", reason.text(), count(failed.count)))
        .collect();
    let runs = if model.runs > 1 { " in at least one run" } else { "" };
    Some(format!(
        "{} cases had no usable prediction{runs} ({}). {}",
        of_all(&failures.cases),
        reasons.join("; "),
        fate(evaluation)
    ))
}

/// The warning about cases that have a score for some findings only.
pub(crate) fn blank_scores(evaluation: &Evaluation, model: &ModelResult) -> Option<String> {
    let classes = model
        .failures
        .as_ref()?
        .classes
        .iter()
        .zip(&evaluation.cohort.classes)
        .filter(|(own, _)| own.blank > 0);
    let each: Vec<String> = classes
        .map(|(own, class)| format!("{} ({})", class.name, counted(own.blank, "case", "cases")))
        .collect();
    Some(format!(
        "Some cases have no score for one finding alone: {}. {}",
        listed_some(&each, each.len(), "other classes"),
        fate(evaluation)
    ))
}

/// Such as "It does not predict 2 of the truth's 4 classes: Hernia and Nodule".
pub(crate) fn missing_classes(model: &ModelResult) -> Option<String> {
    let missing = model.missing_classes.as_ref()?;
    let names = if missing.names.is_empty() {
        String::new()
    } else {
        format!(": {}", listed_some(&missing.names, missing.count as usize, "others"))
    };
    Some(format!(
        "It does not predict {} of the truth's {} classes{names}",
        missing.count,
        missing.count.saturating_add(missing.scored)
    ))
}

/// What the summary says of them.
pub(crate) fn sentence(evaluation: &Evaluation, model: &ModelResult) -> Option<String> {
    let failures = model.failures.as_ref().filter(|failures| failures.cases.count > 0)?;
    let rate = evaluation.style(Metric::FailureRate).plausibly(&failures.cases.rate);
    let link = if evaluation.is_weighted() { " read; in the population, for" } else { ":" };
    let mut text = format!("It gave no usable score for {} cases{link} {rate}.", of_all(&failures.cases));
    if let [only] = &failures.classes[..] {
        text += &format!(" Those hold {} positive cases.", of_all(&only.positives));
        for other in &model.beside {
            let Some(found) = other
                .estimates
                .get(Scope::Class(0), Metric::Sensitivity)
                .filter(|found| found.value.is_some())
            else {
                continue;
            };
            let share = evaluation.style(Metric::Sensitivity).plausibly(found);
            text += &format!(" On {}, sensitivity is {share}.", counting_name(other.failed_as));
        }
    }
    Some(text)
}
