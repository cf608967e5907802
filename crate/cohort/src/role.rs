//! Which file, and which sheet of it, is which.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::columns::{Columns, Layout, Side};
use crate::error::{Choice, InputError, listed, quoted};
use crate::image_index::ImageIndex;
use crate::notice::Notices;
use crate::prediction::Candidates;
use crate::reading::{Reading, file_name};
use crate::source::Source;
use crate::table::Table;
use crate::truth::{self, Outputs};

/// What a table is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TableRole {
    /// Labels.
    Truth,
    /// Scores or decisions.
    Predictions,
    /// Labels and scores in one file.
    Both,
    /// The cases that a model was trained on.
    Training,
    /// The list of images that a model run writes.
    ImageIndex,
    /// A table with neither labels nor scores that could be found.
    Unknown,
}

const TRUTH_WORDS: [&str; 6] = ["truth", "ground", "label", "reference", "annotat", "metadata"];
const PREDICTION_WORDS: [&str; 7] = ["pred", "model", "reader", "output", "submission", "score", "vendor"];

/// What a file looks like on its own. Hard-label predictions look like truth: see [`assign_roles`].
pub fn guess_role(source: &Source) -> TableRole {
    let roles: Vec<TableRole> = source.tables().iter().map(sheet_role).collect();
    let has = |role| roles.contains(&role);
    if has(TableRole::Truth) && has(TableRole::Predictions) {
        return TableRole::Both;
    }
    let order = [TableRole::ImageIndex, TableRole::Both, TableRole::Truth, TableRole::Predictions];
    order.into_iter().find(|&role| has(role)).unwrap_or(TableRole::Unknown)
}

/// The role of each file of a set: at most one is `Truth` or `Both`. Among files that hold only labels,
/// names decide which is the truth, which the training list and which a reader's decisions.
pub fn assign_roles(sources: &[&Source]) -> Vec<TableRole> {
    let mut roles: Vec<TableRole> = sources.iter().map(|source| guess_role(source)).collect();
    let names: Vec<String> = sources.iter().map(|source| file_name(source.name()).to_lowercase()).collect();
    let says_training = |at: usize| names[at].contains("train") && !names[at].contains("trained");
    let truth = (0..roles.len())
        .filter(|&at| {
            roles[at] == TableRole::Both || (roles[at] == TableRole::Truth && truth_hint(&names[at]) >= 0)
        })
        .min_by_key(|&at| {
            let width = sources[at].tables()[0].width() as i32;
            (says_training(at), roles[at] == TableRole::Both, -truth_hint(&names[at]), -width)
        })
        .or_else(|| roles.iter().position(|&role| role == TableRole::Truth).filter(|_| roles.len() > 1));
    for (at, role) in roles.iter_mut().enumerate().filter(|(at, _)| Some(*at) != truth) {
        *role = match *role {
            TableRole::Truth | TableRole::Unknown if says_training(at) && truth_hint(&names[at]) >= 0 => {
                TableRole::Training
            }
            TableRole::Truth | TableRole::Both => TableRole::Predictions,
            other => other,
        };
    }
    roles
}

/// Above zero for a name that suggests truth, and below for one that suggests predictions.
fn truth_hint(name: &str) -> i32 {
    let has = |words: &[&str]| i32::from(words.iter().any(|word| name.contains(word)));
    let is_truth = name.contains("truth") || name.split(['_', '-', '.', ' ']).any(|word| word == "gt");
    has(&TRUTH_WORDS) + 2 * i32::from(is_truth) - 2 * has(&PREDICTION_WORDS)
}

fn sheet_role(table: &Table) -> TableRole {
    match table_role(table) {
        TableRole::Truth if truth_hint(&table.sheet().to_lowercase()) < 0 => TableRole::Predictions,
        role => role,
    }
}

fn table_role(table: &Table) -> TableRole {
    if ImageIndex::is_one(table) {
        return TableRole::ImageIndex;
    }
    let reading = Reading::default();
    let Ok(columns) = Columns::new(table, Side::Both, &reading) else { return TableRole::Unknown };
    let candidates = Candidates::find(&columns);
    let numbers = columns.free().filter(|&column| table.is_numeric(column)).count();
    let labels = match truth::find_layout(&columns, &Outputs::default(), &reading) {
        Ok(Layout::Wide(labels)) => labels.len(),
        Ok(Layout::Single(column)) if candidates.class_column() == Some(column) => 0,
        Ok(Layout::Single(column))
            if table.column(column).name.label_rank().is_none()
                && (numbers > 0 || columns.ids.is_empty()) =>
        {
            usize::from(table.column(column).profile.is_labels())
        }
        Ok(_) => usize::MAX,
        Err(question) if !question.choices.is_empty() => usize::MAX,
        Err(_) => 0,
    };
    let decimals = columns.free().filter(|&column| table.column(column).profile.has_decimals()).count();
    match (labels > 0, candidates.are_evident(&columns)) {
        (true, true) => TableRole::Both,
        (true, false) if labels >= decimals => TableRole::Truth,
        (_, evident) if evident || numbers > 0 => TableRole::Predictions,
        _ => TableRole::Unknown,
    }
}

/// The table of a file that serves a side, with the user's header line. It asks when several could.
pub(crate) fn choose_table(
    source: &Source,
    side: Side,
    reading: &Reading,
    notices: &mut Notices,
) -> Result<Table, InputError> {
    let table = match source.tables() {
        [table] => table,
        tables => choose_sheet(tables, side, reading, notices)?,
    };
    let header_line = reading.for_file(source.name()).and_then(|file| file.header_line);
    Ok(header_line.map_or_else(|| table.clone(), |line| table.with_header_line(line)))
}

pub(crate) fn find_sheet<'a>(tables: &'a [Table], name: &str) -> Option<&'a Table> {
    let is_named = |table: &&Table| {
        [table.sheet(), file_name(table.sheet())].iter().any(|own| own.eq_ignore_ascii_case(name))
    };
    tables.iter().find(|table| table.sheet() == name).or_else(|| tables.iter().find(is_named))
}

fn choose_sheet<'a>(
    tables: &'a [Table],
    side: Side,
    reading: &Reading,
    notices: &mut Notices,
) -> Result<&'a Table, InputError> {
    let file = tables[0].file();
    let for_predictions = side == Side::Predictions;
    let wanted = if for_predictions { TableRole::Predictions } else { TableRole::Truth };
    let in_role =
        |role: TableRole| tables.iter().filter(|table| sheet_role(table) == role).collect::<Vec<_>>();
    let named = |name: &Option<String>| find_sheet(tables, name.as_ref()?);
    if let Some(table) = named(&reading.prediction_sheet).filter(|_| for_predictions) {
        return Ok(table);
    }
    let own = reading.for_file(file).and_then(|file| named(&file.sheet));
    // In a workbook that holds both, the chosen sheet is the truth's.
    let is_the_truths =
        |table| for_predictions && sheet_role(table) == TableRole::Truth && !in_role(wanted).is_empty();
    if let Some(table) = own.or_else(|| named(&reading.sheet)).filter(|&table| !is_the_truths(table)) {
        return Ok(table);
    }
    let mut fitting = [in_role(wanted), in_role(TableRole::Both)].concat();
    if fitting.is_empty() && for_predictions {
        fitting = in_role(TableRole::Truth);
    }
    let what = if for_predictions { "predictions" } else { "truth" };
    let choice = |table: &Table| match for_predictions {
        true => Choice::text(table.sheet(), "prediction_sheet", table.sheet()),
        false => Choice::for_file(table.sheet(), file_name(file), "sheet", table.sheet()),
    };
    if let [table] = fitting[..] {
        let others = tables.iter().filter(|other| other.sheet() != table.sheet()).map(choice).collect();
        notices.offer(file, format!("The {what} sheet is {}.", quoted(table.sheet())), others);
        return Ok(table);
    }
    let sheets: Vec<&str> = tables.iter().map(Table::sheet).collect();
    let problem = format!("There are several sheets: {}.", listed(&sheets));
    let error = InputError::new(file, problem, format!("Choose the one that holds the {what}."));
    Err(error.asking(tables.iter().map(choice).collect()))
}
