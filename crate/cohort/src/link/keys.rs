//! Which columns join two tables, and which case each row belongs to.

use std::collections::HashSet;

use cxr_sort::Arrange;
use cxr_table::{Distinct, Fault, IdKind, InputError, Table, counted, quoted};

use crate::link::ids::{Found, match_ids, parent_folder};
use crate::notice::{Caution, Notices};
use crate::read::Columns;
use crate::reading::{Answer, ColumnRole, LeadingZeros};
use crate::terms::IdMatch;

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
    /// Whether half of the shorter list of ids matches.
    pub is_good: bool,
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
    pairs.arrange();
    let mut best: Option<Attempt<'k, 'a>> = None;
    for (_, _, truth_column, rank) in pairs.into_iter().take(40) {
        let key = &keys[rank];
        let (known, seeking) =
            (truth.distinct(truth_column).values, Distinct::new((0..table.row_count()).map(&key.cell)));
        let found = match_ids(&known, &seeking.values);
        let matches = found.iter().filter(|&&found| found != Found::Nothing).count();
        let is_good = matches > 0 && 2 * matches >= known.len().min(seeking.values.len());
        if matches > best.as_ref().map_or(0, |best| best.matches) {
            let of_row = |&value: &u32| match (found[value as usize], key.by) {
                (Found::One(case, IdMatch::Exact | IdMatch::Loose), Some(by)) => Found::One(case, by),
                (found, _) => found,
            };
            let found = seeking.of_row.iter().map(of_row).collect();
            let (truth_column, column) = (Some(truth_column), Some(key.column));
            let link = Link { found, truth_column, column, is_indirect: key.by.is_some() };
            best = Some(Attempt { link, key, matches, is_good });
        }
        if is_good {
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
    notices: &mut Notices,
) -> Result<Link, InputError> {
    let (table, reading) = (columns.table, columns.reading);
    let truth_ids: Vec<(IdKind, usize)> =
        truth.ids.iter().copied().filter(|id| truth_column.is_none_or(|own| own == id.1)).collect();
    let attempt = best_attempt(truth.table, &truth_ids, table, keys);
    let Some(Attempt { mut link, key, .. }) = attempt else {
        return Err(no_match(truth, &truth_ids, columns));
    };
    let truth_column = link.truth_column.unwrap_or_default();
    columns.check_ids(key.column)?;
    truth.check_ids(truth_column)?;
    let in_truth = |text: &str| format!("{} in {}", quoted(text), truth.table.file());
    let known = |case: u32| in_truth(truth.table.distinct(truth_column).values[case as usize]);
    let has_lost_zeros = |found: Found| matches!(found, Found::One(_, IdMatch::LeadingZeros));
    for (row, found) in link.found.iter_mut().enumerate() {
        let id = || quoted((key.cell)(row));
        let ask = |problem, fix, choices| table.cell_error(row, key.column, problem, fix).asking(choices);
        match (*found, reading.leading_zeros) {
            (Found::One(case, IdMatch::LeadingZeros), None) => {
                let problem = format!("{} matches {} only if leading zeros are ignored.", id(), known(case));
                let same = "They are the same: a spreadsheet dropped the zeros";
                let answers =
                    [(LeadingZeros::Ignore, same), (LeadingZeros::Keep, "They are different cases")];
                let choices = answers.map(|(rule, label)| Answer::LeadingZeros(rule).choice(label));
                return Err(ask(problem, "Say whether these are the same id.", choices.into()));
            }
            (own, Some(LeadingZeros::Keep)) if has_lost_zeros(own) => *found = Found::Nothing,
            (Found::Ambiguous(case), _) if !reading.skip_ambiguous_ids => {
                let why = "other ids differ from them only in folder, extension or letter case";
                let problem =
                    format!("{} could be {}, but the match is ambiguous: {why}.", id(), known(case));
                let choices = vec![Answer::SkipAmbiguousIds(true).choice("Leave out such rows")];
                return Err(ask(problem, "Use the full ids in both files, or leave out such rows.", choices));
            }
            _ => {}
        }
    }
    if !link.is_indirect {
        check_agreement(truth, truth_column, columns, &link, notices)?;
    }
    let loose = link.found.iter().filter(|found| matches!(found, Found::One(_, IdMatch::Loose))).count();
    if loose > 0 || link.is_indirect || columns.chosen[key.column] != Some(ColumnRole::Id) {
        let how = (loose > 0).then(|| format!(" {} {}.", counted(loose, "row"), IdMatch::Loose.text()));
        let (own, other) = (&key.description, in_truth(truth.table.name(truth_column)));
        notices.guess(table.file(), format!("Joined by {own} to {other}.{}", how.unwrap_or_default()));
    }
    Ok(link)
}

/// Asks when other columns that both tables have would pair their rows differently.
fn check_agreement(
    truth: &Columns<'_>,
    truth_column: usize,
    columns: &Columns<'_>,
    link: &Link,
    notices: &mut Notices,
) -> Result<(), InputError> {
    let (table, column) = (columns.table, link.column.unwrap_or_default());
    let mut is_confirmed = false;
    for &(kind, other) in truth.ids.iter().filter(|id| id.1 != truth_column && !truth.table.counts_rows(id.1))
    {
        let is_same = |own: &&(IdKind, usize)| {
            own.0 == kind
                && own.1 != column
                && (kind != IdKind::Unknown
                    || table.column(own.1).name.flat == truth.table.column(other).name.flat)
        };
        let Some(&(_, own)) = columns.ids.iter().find(is_same) else { continue };
        let (cases, known, seeking) =
            (truth.table.distinct(truth_column), truth.table.distinct(other), table.distinct(own));
        let pairs: HashSet<(u32, u32)> =
            cases.of_row.iter().copied().zip(known.of_row.iter().copied()).collect();
        let found = match_ids(&known.values, &seeking.values);
        let both =
            |row: usize| Some((row, (link.found[row].sure()?, found[seeking.of_row[row] as usize].sure()?)));
        let (agreeing, differing): (Vec<_>, Vec<_>) =
            (0..table.row_count()).filter_map(both).partition(|(_, pair)| pairs.contains(pair));
        is_confirmed |= !agreeing.is_empty();
        // A few rows that differ are slips in a column that is not used.
        let Some(&(row, _)) = differing.first().filter(|_| 10 * differing.len() > agreeing.len()) else {
            continue;
        };
        let names = [own, column].map(|at| table.name(at));
        let problem = format!(
            "Joined by {}, this row and {} more belong to cases of {} that have another {}.",
            quoted(names[1]),
            differing.len() - 1,
            truth.table.file(),
            quoted(names[0])
        );
        let choices = names.map(|name| Answer::IdColumn(name).choice(&format!("Join by {}", quoted(name))));
        return Err(table
            .cell_error(row, own, problem, "Choose the column that joins the files.")
            .asking(choices.into()));
    }
    let is_chosen = columns.chosen[column] == Some(ColumnRole::Id);
    let has_other_ids =
        |own: &Columns<'_>| own.ids.iter().any(|id| id.0 != IdKind::Patient && !own.table.counts_rows(id.1));
    if !is_confirmed
        && !is_chosen
        && table.counts_rows(column)
        && truth.table.counts_rows(truth_column)
        && has_other_ids(columns)
        && has_other_ids(truth)
    {
        notices.warn(Caution::JoinedByRowNumber);
    }
    Ok(())
}

/// How a file's ids match those of the truth, if they are more than row numbers and most of them do.
pub(crate) fn matching_ids(
    truth: &Columns<'_>,
    truth_column: Option<usize>,
    columns: &Columns<'_>,
) -> Option<Link> {
    let is_case = |id: &(IdKind, usize)| id.0 != IdKind::Patient;
    let known: Vec<_> = truth
        .ids
        .iter()
        .copied()
        .filter(|id| is_case(id) && truth_column.is_none_or(|own| own == id.1))
        .collect();
    let own: Vec<_> =
        columns.ids.iter().copied().filter(|id| is_case(id) && !columns.table.counts_rows(id.1)).collect();
    let keys = keys_of(columns.table, &own);
    best_attempt(truth.table, &known, columns.table, &keys[..own.len()])
        .filter(|attempt| attempt.is_good)
        .map(|attempt| attempt.link)
}

fn no_match(truth: &Columns<'_>, truth_ids: &[(IdKind, usize)], columns: &Columns<'_>) -> InputError {
    let table = columns.table;
    let by_order = vec![Answer::JoinByOrder(true).choice("The rows are in the same order: join by order")];
    let (Some(&(_, truth_column)), Some(&(_, column))) = (truth_ids.first(), columns.ids.first()) else {
        let lacking = if columns.ids.is_empty() { table } else { truth.table };
        let fix =
            "Choose the id column or, if both files list the same cases in the same order, join by order.";
        return lacking.error("No id column was found.", fix).of_kind(Fault::NoIds).asking(by_order);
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
    table
        .cell_error(0, column, problem, "Check that the files belong together, or choose other id columns.")
        .of_kind(Fault::OtherIds)
}
