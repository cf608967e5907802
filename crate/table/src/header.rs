//! Where a grid's table starts, and whether its first row holds names.

use crate::cell::{Profile, Shape};
use crate::grid::{FirstRow, Grid};
use crate::names::Name;
use crate::path::has_image_extension;

const MOST_TITLE_ROWS: usize = 30;
const SAMPLE_ROWS: usize = 200;

/// The row of names, if there is one, and the first row of data.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Start {
    pub header: Option<usize>,
    pub data: usize,
}

impl Start {
    /// `line` is the user's choice of header line, where 0 means none.
    pub fn find(grid: &Grid, line: Option<u32>) -> Self {
        let named = |row: usize| Self { header: Some(row), data: row + 1 };
        let unnamed = |row: usize| Self { header: None, data: row };
        match (line, grid.first_row) {
            (_, FirstRow::Names) => named(0),
            (Some(0), _) => unnamed(first_full_row(grid)),
            (Some(line), _) => named(
                (0..grid.row_count()).find(|&row| grid.line(row) >= line).unwrap_or(grid.row_count() - 1),
            ),
            (None, FirstRow::Data) => unnamed(0),
            (None, FirstRow::Unknown) => {
                let first = first_full_row(grid);
                match header_below_titles(grid) {
                    Some(row) if row >= first => named(row),
                    _ if is_header(grid, first) => named(first),
                    _ => unnamed(first),
                }
            }
        }
    }
}

fn top_rows(grid: &Grid) -> std::ops::Range<usize> {
    0..grid.row_count().min(MOST_TITLE_ROWS)
}

/// The first row that is neither a comment nor a lone cell above a wider table.
fn first_full_row(grid: &Grid) -> usize {
    let is_title = |row: usize| {
        let numbers = grid.cells(row).any(|cell| Shape::of(cell).is_number());
        let comment =
            grid.cell(row, 0).starts_with('#') && grid.width(row) != grid.width(grid.row_count() - 1);
        comment
            || (grid.filled(row) == 1
                && !numbers
                && !names_an_image(grid, row)
                && !is_indexed_header(grid, row))
    };
    top_rows(grid).find(|&row| !is_title(row)).filter(|&row| grid.filled(row) > 1).unwrap_or(0)
}

/// `,score` above two columns.
fn is_indexed_header(grid: &Grid, row: usize) -> bool {
    grid.widest() == 2 && grid.cell(row, 0).is_empty()
}

/// The best-named row of words near the top, provided that all above it look like titles.
fn header_below_titles(grid: &Grid) -> Option<usize> {
    let is_words = |row: &usize| {
        grid.cells(*row).all(|cell| !Shape::of(cell).is_number()) && !names_an_image(grid, *row)
    };
    let rank = |row: &usize| {
        let fits_data = grid.width(*row) == grid.width((*row + 1).min(grid.row_count() - 1));
        (fits_data && grid.filled(*row) > 1 && has_known_name(grid, *row), fits_data, grid.filled(*row))
    };
    let header = top_rows(grid).rev().filter(is_words).max_by_key(rank)?;
    let set_apart = |row: usize| (grid.line(header) - grid.line(row)) as usize > header - row;
    let is_evident = names_an_id(grid, header) && !(0..header).any(|row| has_known_name(grid, row));
    let is_title = |row: usize| {
        let narrow = grid.filled(row) < grid.filled(header) || grid.width(row) != grid.width(header);
        !names_an_image(grid, row)
            && (narrow || set_apart(row) || is_evident || grid.cell(row, 0).ends_with(':'))
    };
    ((0..header).all(is_title) && is_header(grid, header)).then_some(header)
}

fn names_an_image(grid: &Grid, row: usize) -> bool {
    grid.cells(row).any(has_image_extension)
}

/// Whether a row has a cell such as `image` or `patient_id`, and no numbers.
pub(crate) fn names_an_id(grid: &Grid, row: usize) -> bool {
    let cells = || grid.cells(row).take(50);
    cells().all(|cell| !Shape::of(cell).is_number())
        && cells().any(|cell| Name::new(cell).id_kind().is_some())
}

fn has_known_name(grid: &Grid, row: usize) -> bool {
    grid.cells(row).take(50).filter(|cell| Shape::of(cell) == Shape::Text).map(Name::new).any(|name| {
        name.id_kind().is_some() || name.label_rank().is_some() || (name.is_score() && name.key.is_empty())
    })
}

fn is_header(grid: &Grid, row: usize) -> bool {
    if names_an_image(grid, row) {
        return false;
    }
    let below = row + 1..grid.row_count().min(row + 1 + SAMPLE_ROWS);
    let mut profiles = vec![Profile::default(); grid.width(row)];
    for other in below.clone() {
        profiles.iter_mut().zip(grid.cells(other)).for_each(|(profile, cell)| profile.add(cell));
    }
    let columns = || grid.cells(row).map(Shape::of).zip(&profiles);
    let names_values = columns().any(|(shape, profile)| match shape {
        Shape::Text => profile.is_numeric() || profile.is_labels(),
        Shape::Word => profile.is_numeric(),
        _ => false,
    });
    let has_decimal = columns().any(|(shape, _)| shape == Shape::Decimal);
    if !has_decimal && (has_known_name(grid, row) || names_values || is_numbering(grid, row, &profiles)) {
        return true;
    }
    // Where all is text, names are what has no digit and never comes again.
    let recurs = |(column, cell): (usize, &str)| below.clone().any(|other| grid.cell(other, column) == cell);
    columns().all(|(shape, _)| matches!(shape, Shape::Text | Shape::Blank))
        && !grid.cells(row).any(|cell| cell.contains(|c: char| c.is_ascii_digit()))
        && !grid.cells(row).enumerate().filter(|(_, cell)| !cell.is_empty()).any(recurs)
}

/// pandas' names for unnamed columns: `0,1,2`, perhaps after a blank for the index. A bare `0` or `0,1`
/// could be scores, and is taken as such.
fn is_numbering(grid: &Grid, row: usize, profiles: &[Profile]) -> bool {
    let skipped = usize::from(grid.cell(row, 0).is_empty());
    let counts_up = grid.cells(row).skip(skipped).enumerate().all(|(at, cell)| cell == at.to_string());
    counts_up && (skipped == 1 || (grid.width(row) > 2 && profiles[2].count(Shape::Integer) == 0))
}
