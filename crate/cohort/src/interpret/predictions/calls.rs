//! What a product says beside its score: its own yes or no, or that it failed.

use cxr_table::{Label, Table, cell, class_key, is_negative_output, listed, quoted};

use crate::interpret::predictions::scores::{Records, Scores};
use crate::interpret::truth::cases::Truth;
use crate::notice::Notices;
use crate::read::{Columns, LabelWords, Layout, Side, keyed};
use crate::reading::{Answer, ColumnRole, Each, FileAnswer, Filter, FilterTest, Reading};

/// Gives each output the calls in the column that is named after it, such as `Effusion_flag`.
pub(super) fn read(
    columns: &Columns<'_>,
    layout: &Layout,
    records: &Records,
    truth: &Truth<'_>,
    scores: &mut Scores,
    reading: &Reading,
    notices: &mut Notices,
) {
    let table = columns.table;
    let is_reversed = reading.positive.as_ref().is_some_and(|value| is_negative_output(&class_key(value)));
    let is_truth =
        |at: usize| columns.side == Side::Both && truth.labels.classes.iter().any(|class| class.column == at);
    let open =
        columns.free().filter(|at| !is_reversed && !is_truth(*at) && !layout.value_columns().contains(at));
    let open: Vec<(usize, &str)> = open
        .filter_map(|at| Some((at, table.column(at).name.called_class()?)))
        .filter(|&(at, _)| table.column(at).profile.is_labels() || says_abnormal(table, at))
        .collect();
    let class_column = if let Layout::Long { class, .. } = layout { Some(*class) } else { None };
    let is_alone = scores.outputs.len() == 1 || class_column.is_some();
    let mut used = Vec::new();
    for output in scores.outputs.iter_mut().filter(|output| !table.column(output.column).profile.is_labels())
    {
        let named = open.iter().find(|(_, key)| output.named && *key == output.key);
        let generic = open.iter().find(|(_, key)| matches!(*key, "" | "ai"));
        let may_be_generic = is_alone && columns.chosen[output.column].is_none();
        let Some(&(column, _)) = named.or(generic.filter(|_| may_be_generic)) else { continue };
        if is_negative_output(&output.key) && says_abnormal(table, column) {
            continue;
        }
        let mut calls = vec![None; records.count()];
        for row in records.kept_rows() {
            if class_column.is_none_or(|class| keyed(table.cell(row, class)).0 == output.key) {
                let call = &mut calls[records.of_row[row] as usize];
                *call = (*call).max(call_in(table.cell(row, column), reading));
            }
        }
        // A bare `flag` could be about anything, unless some threshold on the score gives it.
        if named.is_some() || follow_a_threshold(&calls, &output.values) {
            output.calls = Some(calls);
            used.push(table.name(column));
        }
    }
    used.dedup();
    if !used.is_empty() {
        let text = format!("The model's own calls are in {}. They give the 2 x 2 table.", listed(&used));
        notices.offer(
            table.file(),
            text,
            vec![FileAnswer::Roles(Each(&used, ColumnRole::Other)).choice(table, "Use only the scores")],
        );
    }
}

/// Points out a column such as `status` that says "failed" in rows which have a score all the same.
pub(super) fn offer_statuses(
    columns: &Columns<'_>,
    layout: &Layout,
    records: &Records,
    scores: &Scores,
    notices: &mut Notices,
) {
    let table = columns.table;
    let is_scored = |row: usize| {
        scores.outputs.iter().any(|output| !output.values[records.of_row[row] as usize].is_nan())
    };
    for column in columns
        .free()
        .filter(|at| table.column(*at).profile.says_failed() && !layout.value_columns().contains(at))
    {
        let mut cells = records.kept_rows().filter(|&row| is_scored(row)).map(|row| table.cell(row, column));
        let Some(status) = cells.find(|cell| cell::says_failed(cell)) else { continue };
        let own = Filter { column: table.name(column).into(), test: FilterTest::Is, value: status.into() };
        let text =
            format!("Rows with {} in {} have scores, which are used.", quoted(status), quoted(&own.column));
        let filters = [&columns.reading.failed_when[..], &[own]].concat();
        notices.offer(table.file(), text, vec![Answer::FailedWhen(&filters).choice("Those studies failed")]);
    }
}

fn abnormality(text: &str) -> Option<bool> {
    [("abnormal", true), ("normal", false)]
        .into_iter()
        .find_map(|(word, call)| text.eq_ignore_ascii_case(word).then_some(call))
}

/// Whether a column's only answers are "Normal" and "Abnormal".
fn says_abnormal(table: &Table, column: usize) -> bool {
    let mut answers = table.cells(column).filter(|text| !text.is_empty() && !cell::says_failed(text));
    answers.clone().next().is_some() && answers.all(|text| abnormality(text).is_some())
}

fn call_in(text: &str, reading: &Reading) -> Option<bool> {
    abnormality(text).or_else(|| {
        match LabelWords::new(reading).meaning(text).filter(|_| !cell::says_failed(text))? {
            Label::Positive => Some(true),
            Label::Negative => Some(false),
            Label::Uncertain | Label::Blank => None,
        }
    })
}

fn follow_a_threshold(calls: &[Option<bool>], values: &[f64]) -> bool {
    let those =
        |wanted| calls.iter().zip(values).filter(move |(call, _)| **call == Some(wanted)).map(|pair| *pair.1);
    let (highest_no, lowest_yes) =
        (those(false).fold(f64::NAN, f64::max), those(true).fold(f64::NAN, f64::min));
    highest_no <= lowest_yes
}
