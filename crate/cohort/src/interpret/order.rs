//! The join by row order, which needs the cases of both tables and no ids.

use std::collections::HashMap;

use cxr_table::{InputError, Table, counted, quoted};

use crate::interpret::predictions::scores::Records;
use crate::interpret::truth::cases::Truth;
use crate::link::{Found, Link};
use crate::notice::{Caution, Notices};
use crate::read::Columns;
use crate::terms::IdMatch;

/// Joins each model's and run's records to the truth's rows, or to those that take part, one by one.
pub(crate) fn by_order(
    truth: &Truth<'_>,
    columns: &Columns<'_>,
    records: &Records,
    by_id: Option<Link>,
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
    check_gaps([truth.table(), table])?;
    let case_of = |row: usize| order[places[records.of_row[row] as usize]];
    if let Some(Link { found, column: Some(column), .. }) = by_id
        && let Some(row) =
            (0..table.row_count()).find(|&row| found[row].sure().is_some_and(|case| case != case_of(row)))
    {
        let id = quoted(table.cell(row, column));
        let problem =
            format!("The truth has the id {id} in another place, so the files are not in the same order.");
        return Err(table.cell_error(row, column, problem, "Join by id instead."));
    }
    notices.warn(Caution::JoinedByOrder);
    let found = (0..table.row_count()).map(|row| Found::One(case_of(row), IdMatch::Order)).collect();
    Ok(Link { found, truth_column: truth.id_column, column: None, is_indirect: false })
}

/// In a table of one column a blank value is an empty line, which is no row. Unless both tables have the same
/// empty lines, the rows after one would be joined to the wrong cases.
fn check_gaps(tables: [&Table; 2]) -> Result<(), InputError> {
    let gaps = tables.map(gaps);
    let is_in_doubt = |side: &usize| tables[*side].names().len() == 1 && gaps[0] != gaps[1];
    let Some((table, &(row, _))) =
        (0..2).filter(is_in_doubt).find_map(|side| Some((tables[side], gaps[side].first()?)))
    else {
        return Ok(());
    };
    let problem =
        "An empty line comes before this one. It may be a case without a value, so the order is in doubt.";
    Err(table.cell_error(
        row,
        0,
        problem,
        "Write NA for a missing value, or remove the line, or add an id column.",
    ))
}

/// Each row that lies further below the one before than the others do, and by how many lines.
fn gaps(table: &Table) -> Vec<(usize, u32)> {
    let above = |row: usize| match row {
        0 => Some(table.header_line()).filter(|&line| line > 0),
        _ => Some(table.line(row - 1)),
    };
    let steps =
        (0..table.row_count()).filter_map(|row| Some((row, table.line(row).saturating_sub(above(row)?))));
    let usual = steps.clone().map(|(_, step)| step).min().filter(|&step| step > 0);
    steps.filter_map(|(row, step)| Some((row, step - usual?)).filter(|gap| gap.1 > 0)).collect()
}
