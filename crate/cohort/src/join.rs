//! Which columns join two tables, and which case each row belongs to.

use std::collections::HashMap;

use crate::columns::Columns;
use crate::distinct::Distinct;
use crate::error::{Choice, InputError, counted, quoted};
use crate::ids::{Found, match_ids, parent_folder};
use crate::ledger::IdMatch;
use crate::names::IdKind;
use crate::notice::{CohortWarningKind, Notices};
use crate::prediction::Records;
use crate::reading::{ColumnRole, LeadingZeros, Reading};
use crate::table::Table;
use crate::truth::Truth;

/// The case of each row of a table. Cases are numbered as the truth's ids first occur.
#[derive(Debug, Clone, Default)]
pub(crate) struct Link {
    pub found: Vec<Found>,
    pub truth_column: Option<usize>,
    /// The column that was matched, or from which the match was derived.
    pub column: Option<usize>,
    /// Whether the match went through a folder or a DICOM header.
    pub is_indirect: bool,
}

/// Something that each row of a table has, and that the truth's ids might be.
pub(crate) struct Key<'a> {
    pub kind: IdKind,
    pub column: usize,
    /// How to call it in a message.
    pub description: String,
    /// `None` for a column's own cells.
    pub by: Option<IdMatch>,
    pub cell: Box<dyn Fn(usize) -> &'a str + 'a>,
}

/// A table's id columns, and the folders in the likeliest of them.
pub(crate) fn keys_of<'a>(table: &'a Table, ids: &[(IdKind, usize)]) -> Vec<Key<'a>> {
    let own = |&(kind, column): &(IdKind, usize)| {
        let cell = Box::new(move |row| table.cell(row, column));
        Key { kind, column, description: quoted(table.name(column)), by: None, cell }
    };
    let mut keys: Vec<Key<'a>> = ids.iter().map(own).collect();
    if let Some(&(_, column)) = ids.first().filter(|id| table.cells(id.1).any(|id| id.contains(['/', '\\'])))
    {
        keys.extend((1..=3).map(|levels| Key {
            kind: IdKind::Unknown,
            column,
            description: format!("the folder in {}", quoted(table.name(column))),
            by: Some(IdMatch::ParentFolder),
            cell: Box::new(move |row| parent_folder(table.cell(row, column), levels)),
        }));
    }
    keys
}

/// A way of joining that was tried.
pub(crate) struct Attempt<'k, 'a> {
    pub link: Link,
    key: &'k Key<'a>,
    matches: usize,
}

/// Tries the truth's id columns against the keys, the likeliest pair first, and stops at one that matches
/// half of the shorter list. Numbers can match by chance, so two numeric columns must be named alike.
pub(crate) fn best_attempt<'k, 'a>(
    truth: &Table,
    truth_ids: &[(IdKind, usize)],
    table: &Table,
    keys: &'k [Key<'a>],
) -> Option<Attempt<'k, 'a>> {
    let mut pairs = Vec::new();
    for (truth_rank, &(kind, column)) in truth_ids.iter().enumerate() {
        for (rank, key) in keys.iter().enumerate() {
            let are_alike = kind == key.kind
                || (key.by.is_none() && truth.column(column).name.flat == table.column(key.column).name.flat);
            let is_general =
                (kind == IdKind::Case && rank == 0) || (key.kind == IdKind::Case && truth_rank == 0);
            let allowed = match (kind, key.kind) {
                // Two tables of images whose ids do not match must not fall back on their patients.
                (IdKind::Patient, _) if truth_rank > 0 => {
                    rank == 0 && (are_alike || !truth.is_numeric(column))
                }
                (_, IdKind::Patient) if rank > 0 => truth_rank == 0 && are_alike,
                _ => {
                    are_alike
                        || is_general
                        || (truth_rank == 0 && (rank == 0 || key.by.is_some()))
                        || !truth.is_numeric(column)
                }
            };
            if allowed {
                pairs.push((key.by.is_some(), truth_rank + rank, column, rank));
            }
        }
    }
    pairs.sort();
    let mut best: Option<Attempt<'k, 'a>> = None;
    for (_, _, truth_column, rank) in pairs.into_iter().take(40) {
        let key = &keys[rank];
        let (known, seeking) =
            (truth.distinct(truth_column).values, Distinct::new((0..table.row_count()).map(&key.cell)));
        let found = match_ids(&known, &seeking.values);
        let matches = found.iter().filter(|&&found| found != Found::Nothing).count();
        if matches > best.as_ref().map_or(0, |best| best.matches) {
            let of_row = |&value: &u32| match (found[value as usize], key.by) {
                (Found::One(case, IdMatch::Exact | IdMatch::Loose), Some(by)) => Found::One(case, by),
                (found, _) => found,
            };
            let found = seeking.of_row.iter().map(of_row).collect();
            let link = Link {
                found,
                truth_column: Some(truth_column),
                column: Some(key.column),
                is_indirect: key.by.is_some(),
            };
            best = Some(Attempt { link, key, matches });
        }
        if matches > 0 && 2 * matches >= known.len().min(seeking.values.len()) {
            break;
        }
    }
    best
}

/// Joins a prediction file to the truth by id. `truth_column` is set once another file has settled it.
pub(crate) fn by_id(
    truth: &Columns<'_>,
    truth_column: Option<usize>,
    columns: &Columns<'_>,
    keys: &[Key<'_>],
    reading: &Reading,
    notices: &mut Notices,
) -> Result<Link, InputError> {
    let table = columns.table;
    let truth_ids: Vec<(IdKind, usize)> =
        truth.ids.iter().copied().filter(|id| truth_column.is_none_or(|own| own == id.1)).collect();
    let attempt = best_attempt(truth.table, &truth_ids, table, keys);
    let Some(Attempt { mut link, key, .. }) = attempt else {
        return Err(no_match(truth, &truth_ids, columns));
    };
    let truth_column = link.truth_column.unwrap_or_default();
    columns.check_ids(key.column)?;
    truth.check_ids(truth_column)?;
    let known = |case: u32| quoted(truth.table.distinct(truth_column).values[case as usize]);
    let has_lost_zeros = |found: Found| matches!(found, Found::One(_, IdMatch::LeadingZeros));
    for (row, found) in link.found.iter_mut().enumerate() {
        let id = || quoted((key.cell)(row));
        match (*found, reading.leading_zeros) {
            (Found::One(case, IdMatch::LeadingZeros), None) => {
                let problem = format!(
                    "{} matches {} in {} only if leading zeros are ignored.",
                    id(),
                    known(case),
                    truth.table.file()
                );
                let choices = vec![
                    Choice::word(
                        "They are the same: a spreadsheet dropped the zeros",
                        "leading_zeros",
                        "ignore",
                    ),
                    Choice::word("They are different cases", "leading_zeros", "keep"),
                ];
                return Err(table
                    .cell_error(row, key.column, problem, "Say whether these are the same id.")
                    .asking(choices));
            }
            (own, Some(LeadingZeros::Keep)) if has_lost_zeros(own) => *found = Found::Nothing,
            (Found::Ambiguous(case), _) if !reading.skip_ambiguous_ids => {
                let problem = format!(
                    "{} could be {} in {}, but the match is ambiguous: other ids differ from them only in folder, extension or letter case.",
                    id(),
                    known(case),
                    truth.table.file()
                );
                let choices = vec![Choice::switch("Leave out such rows", "skip_ambiguous_ids")];
                return Err(table
                    .cell_error(
                        row,
                        key.column,
                        problem,
                        "Use the full ids in both files, or leave out such rows.",
                    )
                    .asking(choices));
            }
            _ => {}
        }
    }
    let loose = link.found.iter().filter(|found| matches!(found, Found::One(_, IdMatch::Loose))).count();
    let how = if loose == 0 {
        String::new()
    } else {
        format!(" {} {}.", counted(loose, "row"), IdMatch::Loose.text())
    };
    if loose > 0 || link.is_indirect || columns.chosen[key.column] != Some(ColumnRole::Id) {
        let text = format!(
            "Joined by {} to {} in {}.{how}",
            key.description,
            quoted(truth.table.name(truth_column)),
            truth.table.file()
        );
        notices.guess(table.file(), text);
    }
    Ok(link)
}

fn no_match(truth: &Columns<'_>, truth_ids: &[(IdKind, usize)], columns: &Columns<'_>) -> InputError {
    let table = columns.table;
    let by_order = vec![Choice::switch("The rows are in the same order: join by order", "join_by_order")];
    let (Some(&(_, truth_column)), Some(&(_, column))) = (truth_ids.first(), columns.ids.first()) else {
        let lacking = if columns.ids.is_empty() { table } else { truth.table };
        let fix =
            "Choose the id column or, if both files list the same cases in the same order, join by order.";
        return lacking.error("No id column was found.", fix).asking(by_order);
    };
    if let Err(ruined) = truth.check_ids(truth_column).and_then(|()| columns.check_ids(column)) {
        return ruined;
    }
    let problem = format!(
        "No id matches the truth. Here they look like {}, and in the column {} of {} like {}.",
        quoted(table.cell(0, column)),
        quoted(truth.table.name(truth_column)),
        truth.table.file(),
        quoted(truth.table.cell(0, truth_column))
    );
    table.cell_error(0, column, problem, "Check that the files belong together, or choose other id columns.")
}

impl Link {
    /// For a table that is its own truth.
    pub fn within_file(truth: &Truth<'_>) -> Self {
        let found = truth.ids.of_row.iter().map(|&case| Found::One(case, IdMatch::Exact)).collect();
        Self { found, truth_column: truth.id_column, column: truth.id_column, is_indirect: false }
    }
}

/// Joins each model's and run's records to the truth's rows, or to those that take part, one by one.
pub(crate) fn by_order(
    truth: &Truth<'_>,
    columns: &Columns<'_>,
    records: &Records,
    notices: &mut Notices,
) -> Result<Link, InputError> {
    let table = columns.table;
    let set_of = |record: usize| {
        [columns.model, columns.run]
            .map(|column| column.map(|column| table.cell(records.row(record as u32), column)))
    };
    let mut sizes = HashMap::new();
    let place_of = |record| {
        let size: &mut usize = sizes.entry(set_of(record)).or_default();
        std::mem::replace(size, *size + 1)
    };
    let places: Vec<usize> = (0..records.count()).map(place_of).collect();
    let cases = 0..truth.case_count() as u32;
    let orders = [
        truth.ids.of_row.clone(),
        cases.clone().collect(),
        cases.filter(|&case| truth.exclusion(case as usize).is_none()).collect(),
    ];
    let Some(order) = orders.iter().find(|order| sizes.values().all(|&size| size == order.len())) else {
        let size = sizes.values().copied().filter(|&size| size != orders[0].len()).min().unwrap_or(0);
        let problem = format!(
            "There are {} here and {} in {}.",
            counted(size, "prediction"),
            counted(orders[0].len(), "row"),
            truth.table().file()
        );
        return Err(table.error(problem, "To join by order, both files must list exactly the same cases."));
    };
    let case_of = |row: usize| order[places[records.of_row[row] as usize]];
    let is_image_id = |id: &&(IdKind, usize)| id.0 != IdKind::Patient && truth.id_column.is_some();
    if let Some(&(_, column)) = columns.ids.first().filter(is_image_id) {
        let ids = table.distinct(column);
        let by_id = match_ids(&truth.ids.values, &ids.values);
        let elsewhere =
            |&row: &usize| by_id[ids.of_row[row] as usize].sure().is_some_and(|case| case != case_of(row));
        if let Some(row) = (0..table.row_count()).find(elsewhere).filter(|_| {
            2 * by_id.iter().filter_map(|found| found.sure()).count() > by_id.len()
                && !table.is_numeric(column)
        }) {
            let problem = format!(
                "The truth has the id {} in another place, so the files are not in the same order.",
                quoted(ids.value(row))
            );
            return Err(table.cell_error(row, column, problem, "Join by id instead."));
        }
    }
    let text = "Predictions were joined to the truth by row order, on request. If either file was sorted or edited, every result is wrong.";
    if notices.warnings.iter().all(|warning| warning.kind != CohortWarningKind::JoinedByOrder) {
        notices.warn(CohortWarningKind::JoinedByOrder, text.to_owned());
    }
    let found = (0..table.row_count()).map(|row| Found::One(case_of(row), IdMatch::Order)).collect();
    Ok(Link { found, truth_column: truth.id_column, column: None, is_indirect: false })
}
