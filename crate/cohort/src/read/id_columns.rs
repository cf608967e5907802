//! Which columns could say whose row it is, by their names and by their values.

use std::collections::HashSet;

use cxr_sort::Arrange;
use cxr_table::{Distinct, IdKind, MAX_CASES, MAX_RUNS, Name, Shape, Table, has_image_extension};

use crate::reading::ColumnRole;

/// Whole numbers with this few values, each in this many rows, are folds or sites and not cases.
const FEW_VALUES: usize = 10;

/// The columns that could be the id, the likeliest first. `holds_both` says that the table has truth and scores.
/// `chosen` holds the roles that are given.
pub(crate) fn id_candidates(
    table: &Table,
    chosen: &[Option<ColumnRole>],
    patient: Option<usize>,
    holds_both: bool,
) -> Vec<(IdKind, usize)> {
    let kind_of = |column: usize| match patient {
        Some(patient) if patient == column => Some(IdKind::Patient),
        _ => table.column(column).name.id_kind().filter(|&kind| kind != IdKind::Patient),
    };
    if let Some(column) = chosen.iter().position(|&role| role == Some(ColumnRole::Id)) {
        return vec![(kind_of(column).unwrap_or(IdKind::Unknown), column)];
    }
    let open = (0..table.width()).filter(|&column| {
        matches!(chosen[column], None | Some(ColumnRole::Patient))
            && table.column(column).profile.filled() > 0
    });
    let mut ids: Vec<(IdKind, usize)> =
        open.clone().filter_map(|column| Some((kind_of(column)?, column))).collect();
    if ids.iter().all(|&(kind, column)| kind == IdKind::Patient || table.counts_rows(column)) {
        let unknown = || open.clone().filter(|&column| kind_of(column).is_none());
        let holds_images = |&column: &usize| {
            table.column(column).profile.is_text() && table.cells(column).any(has_image_extension)
        };
        let likeliest = || {
            let like = unknown().filter_map(|column| Some((id_likeness(table, column, holds_both)?, column)));
            like.rev()
                .max_by_key(|&(likeness, column)| (!table.counts_rows(column), likeness))
                .map(|(_, column)| column)
        };
        ids.extend(unknown().find(holds_images).or_else(likeliest).map(|column| (IdKind::Unknown, column)));
    }
    ids.arrange();
    // A column that numbers the rows gives way to one that tells the same rows apart.
    if let [(_, first), (kind, second), ..] = ids[..]
        && kind != IdKind::Patient
        && table.counts_rows(first)
        && tells_rows_apart(table, second, holds_both)
    {
        ids.swap(0, 1);
    }
    ids
}

/// The columns that are named as models or runs are, and have several values.
pub(crate) fn set_columns(table: &Table) -> impl Iterator<Item = usize> {
    let is_named = |name: &Name| name.is_model() || name.is_run();
    let varies = |column: usize| table.cells(column).any(|cell| cell != table.cell(0, column));
    (0..table.width()).filter(move |&column| is_named(&table.column(column).name) && varies(column))
}

/// Whether no value comes twice for one model and run. In a table that `holds_both`, those may be named by
/// any column under each of whose values every id comes once.
fn tells_rows_apart(table: &Table, column: usize, holds_both: bool) -> bool {
    let rows = table.row_count();
    let is_unique_with = |others: &[usize]| {
        let mut seen = HashSet::new();
        let key =
            |row| others.iter().chain([&column]).map(|&column| table.cell(row, column)).collect::<Vec<_>>();
        (0..rows.min(MAX_CASES)).all(|row| !table.cell(row, column).is_empty() && seen.insert(key(row)))
    };
    let count = |column: usize, most: usize| {
        Distinct::up_to(most, table.cells(column)).map_or(0, |own| own.values.len())
    };
    let crosses = || {
        let ids = count(column, MAX_CASES);
        let names_sets = |&other: &usize| {
            other != column
                && !table.column(other).profile.has_decimals()
                && count(other, ids.min(MAX_RUNS)) * ids == rows
        };
        (0..table.width()).filter(names_sets).any(|other| is_unique_with(&[other]))
    };
    is_unique_with(&set_columns(table).collect::<Vec<_>>()) || (holds_both && crosses())
}

/// For a column whose name says little: how many values it has, if they look like ids.
fn id_likeness(table: &Table, column: usize, holds_both: bool) -> Option<usize> {
    let (name, profile) = (&table.column(column).name, table.column(column).profile);
    let stem = ["id", "nr", "number"].iter().find_map(|ending| name.flat.strip_suffix(ending)).map(Name::new);
    let numbered = stem.as_ref().is_some_and(|stem| !stem.is_descriptive() && stem.label_rank().is_none())
        && !name.is_finding();
    let is_named_otherwise =
        name.mark.is_some() || name.label_rank().is_some() || name.is_descriptive() || name.is_mask();
    let is_whole = profile.is_numeric() && !profile.has_decimals() && profile.count(Shape::Integer) > 0;
    if table.width() == 1
        || is_named_otherwise
        || (stem.is_some() && !numbered)
        || !(profile.is_text() || is_whole)
    {
        return None;
    }
    let (different, rows) = (
        Distinct::up_to(MAX_CASES, table.cells(column)).map_or(table.row_count(), |own| own.values.len()),
        table.row_count(),
    );
    let fits = if is_whole {
        let all_whole = (0..table.width()).all(|other| table.column(other).profile.count(Shape::Integer) > 0);
        let is_small = |cell: &str| cell.parse().is_ok_and(|number: f64| number <= rows as f64);
        let is_index =
            table.has_header() && table.column(column).is_unnamed() && table.cells(column).all(is_small);
        let are_groups = different <= FEW_VALUES && rows >= 4 * different.max(FEW_VALUES / 2);
        (numbered && !are_groups) || (column == 0 && !all_whole && !is_index && different == rows)
    } else {
        let is_code = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
        let coded = 2 * table.cells(column).filter(|cell| is_code(cell)).count() > rows;
        let repeats_by_set = || (3..rows).contains(&different) && tells_rows_apart(table, column, holds_both);
        numbered
            || (column <= 1 && different == rows)
            || (coded && ((column == 0 && different > 2) || repeats_by_set()))
    };
    fits.then_some(different)
}
