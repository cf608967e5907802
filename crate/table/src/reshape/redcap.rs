//! REDCap's repeating forms: a record's own fields stand in a parent row, above a row for each repeat.

use std::collections::HashSet;

use crate::error::InputError;
use crate::grid::Grid;
use crate::names::flat;
use crate::phrase::counted;

/// Gives each repeat its parent's fields, in place of the parent's row.
pub(super) fn merge_parents(grid: Grid) -> Result<Grid, InputError> {
    let is_form = |name: &str| ["redcaprepeatinstrument", "repeatinstrument"].contains(&flat(name).as_str());
    let Some(form) = grid.cells(0).position(is_form) else { return Ok(grid) };
    let rows = 1..grid.row_count();
    let is_repeat = |row: usize| !grid.cell(row, form).is_empty();
    let repeated: HashSet<&str> =
        rows.clone().filter(|&row| is_repeat(row)).map(|row| grid.cell(row, 0)).collect();
    let is_parent = |row: usize| row > 0 && !is_repeat(row) && repeated.contains(grid.cell(row, 0));
    let mut merged = grid.emptied();
    let mut parent = None;
    for row in 0..grid.row_count() {
        if is_parent(row) {
            parent = Some(row);
            continue;
        }
        let parent = parent.filter(|&parent| grid.cell(parent, 0) == grid.cell(row, 0));
        for (column, cell) in grid.cells(row).enumerate() {
            merged
                .push(parent.filter(|_| cell.is_empty()).map_or(cell, |parent| grid.cell(parent, column)))?;
        }
        merged.end_row(grid.line(row))?;
    }
    if let count @ 1.. = grid.row_count() - merged.row_count() {
        let rows = counted(count, "parent row");
        merged
            .remarks
            .notes
            .push(format!("The fields of {rows} of a repeating REDCap form are given to their repeats."));
    }
    Ok(merged)
}
