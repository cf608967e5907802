//! COVIDx lists: `patient file label source` with no header. A patient id may hold spaces, so rows are
//! read from the right. Early lists lack the source in some rows.

use crate::cell;
use crate::error::InputError;
use crate::grid::{FirstRow, Grid};
use crate::path::has_image_extension;

const LABELS: [&str; 5] = ["positive", "negative", "COVID-19", "pneumonia", "normal"];

/// Gives a COVIDx list its four columns, and returns any other grid as it is.
pub(super) fn as_list(words: Grid) -> Result<Grid, InputError> {
    let fits = |row: &usize| label_position(&words, *row).is_some();
    let rows = 0..words.row_count();
    let with_source =
        rows.clone().filter(fits).any(|row| label_position(&words, row) == Some(words.width(row) - 2));
    let Some(first) = rows.clone().find(fits) else { return Ok(words) };
    let has_header = (0..first).any(|row| words.width(row) == words.width(first));
    if !with_source || has_header || 2 * rows.clone().filter(fits).count() <= rows.len() {
        return Ok(words);
    }
    let mut list = Grid::new(FirstRow::Names);
    list.remarks = words.remarks.clone();
    list.push_row(&["patient", "file", "label", "source"], 0)?;
    for row in rows {
        let cells: Vec<&str> = words.cells(row).collect();
        // A row with an unknown label keeps its place, so that the label is reported.
        let by_position =
            cells.len().checked_sub(2).filter(|&at| at >= 2 && has_image_extension(cells[at - 1]));
        match label_position(&words, row).or(by_position) {
            Some(at) => {
                let source = words.cell(row, at + 1);
                list.push_row(
                    &[&cells[..at - 1].join(" "), cells[at - 1], cells[at], source],
                    words.line(row),
                )?;
            }
            None if row < first && !cells.iter().any(|cell| has_image_extension(cell)) => {}
            None => {
                let problem = "This row of a COVIDx list is not \"patient file label source\".";
                return Err(InputError::new("", problem, "Complete or remove it.").at_line(words.line(row)));
            }
        }
    }
    Ok(list)
}

fn label_position(words: &Grid, row: usize) -> Option<usize> {
    let width = words.width(row);
    (width.saturating_sub(2).max(2)..width).find(|&at| {
        let source_is_text = cell::number(words.cell(row, at + 1)).is_none();
        source_is_text && LABELS.iter().any(|label| label.eq_ignore_ascii_case(words.cell(row, at)))
    })
}
