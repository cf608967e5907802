//! Columns whose cells each hold a printed number, a vector, a dictionary of scores or an annotation.

use std::collections::BTreeSet;

use crate::cell::Shape;
use crate::error::InputError;
use crate::format::json::node::python_or_json;
use crate::grid::Grid;
use crate::limits::MAX_CLASSES;
use crate::names::Name;
use crate::printed::{is_bare_vector, printed_numbers};

/// The rows in which a column must show that it is packed.
const SAMPLE_ROWS: usize = 200;

/// The values in a cell, each with what it adds to its column's name.
fn parts_of(cell: &str) -> Option<Vec<(String, String)>> {
    if let Some(numbers) = printed_numbers(cell) {
        let name = |at: usize| if numbers.len() == 1 { String::new() } else { at.to_string() };
        return Some(numbers.iter().enumerate().map(|(at, &number)| (name(at), number.to_owned())).collect());
    }
    let node = python_or_json(cell).filter(|_| cell.contains('{'))?;
    node.chosen_labels().map(|list| vec![(String::new(), list)]).or_else(|| node.named_scores())
}

/// The names in a cell such as `['Edema', 'Mass']`.
fn names_in(cell: &str) -> Option<Vec<String>> {
    python_or_json(cell)?.names().map(|names| names.into_iter().map(str::to_owned).collect())
}

/// What a packed column becomes.
struct Spread {
    header: Option<usize>,
    names: Vec<String>,
    /// A column that lists, in each row, whose scores these are.
    labels: Option<usize>,
}

impl Spread {
    fn of(grid: &Grid, column: usize) -> Option<Self> {
        let is_wrapped = |row: &usize| {
            let cell = grid.cell(*row, column);
            (cell.ends_with([')', ']', '}']) || cell.starts_with("[1] ") || is_bare_vector(cell))
                && parts_of(cell).is_some()
        };
        let first = (0..grid.row_count().min(SAMPLE_ROWS)).find(is_wrapped)?;
        let header = (0..first).find(|&row| {
            grid.filled(row) >= grid.filled(first).min(2) && Shape::of(grid.cell(row, column)) == Shape::Text
        });
        let name = Name::new(header.map_or("", |row| grid.cell(row, column)));
        if name.is_descriptive() || name.is_mask() || name.flat.contains("box") {
            return None;
        }
        let pairs_up = |other: &usize| {
            let mut rows = (first..grid.row_count().min(SAMPLE_ROWS)).filter(is_wrapped);
            let count = |row| {
                printed_numbers(grid.cell(row, column))
                    .map(|numbers| numbers.len())
                    .filter(|&count| count > 1)
            };
            rows.all(|row| {
                count(row).is_some()
                    && names_in(grid.cell(row, *other)).map(|names| names.len()) == count(row)
            })
        };
        let mut spread = Self { header, names: Vec::new(), labels: (0..grid.width(first)).find(pairs_up) };
        let (mut names, mut lengths, mut has_fraction, mut has_index) =
            (Vec::new(), BTreeSet::new(), false, false);
        let mut is_annotation = false;
        for row in header.map_or(0, |row| row + 1)..grid.row_count() {
            let cell = grid.cell(row, column);
            let Some(parts) = spread.parts(grid, row, cell) else {
                lengths.extend((cell == "[]").then_some(0));
                continue;
            };
            is_annotation |= parts[0].1.starts_with('[');
            lengths.extend((!cell.contains('{') && spread.labels.is_none()).then_some(parts.len()));
            for (name, value) in parts {
                has_fraction |= value.contains('.');
                has_index |= Shape::of(&value) == Shape::Integer;
                if !names.contains(&name) && names.len() <= MAX_CLASSES {
                    names.push(name);
                }
            }
        }
        // Lists of whole numbers, such as [2, 5], name classes, and vectors of several lengths are boxes.
        let is_list =
            lengths.len() > 1 || (names.len() > 1 && has_index && !has_fraction && !lengths.is_empty());
        spread.names = names;
        (is_annotation || !is_list).then_some(spread)
    }

    fn parts(&self, grid: &Grid, row: usize, cell: &str) -> Option<Vec<(String, String)>> {
        let parts = parts_of(cell)?;
        let Some(labels) = self.labels else { return Some(parts) };
        let names = names_in(grid.cell(row, labels)).filter(|names| names.len() == parts.len())?;
        Some(names.into_iter().zip(parts).map(|(name, (_, value))| (name, value)).collect())
    }

    fn push(&self, packed: &Grid, grid: &mut Grid, row: usize, cell: &str) -> Result<(), InputError> {
        let parts = self.parts(packed, row, cell);
        self.names.iter().try_for_each(|name| match &parts {
            _ if self.header == Some(row) => grid.push(&format!("{cell} {name}")),
            Some(parts) => grid.push(parts.iter().find(|part| part.0 == *name).map_or("", |part| &part.1)),
            None if self.header > Some(row) && *name != self.names[0] => grid.push(""),
            None => grid.push(cell),
        })
    }
}

/// Gives each value of a packed column a column of its own.
pub(super) fn unpack(grid: Grid) -> Result<Grid, InputError> {
    let spreads: Vec<Option<Spread>> = (0..grid.widest()).map(|column| Spread::of(&grid, column)).collect();
    if spreads.iter().all(Option::is_none) {
        return Ok(grid);
    }
    let mut plain = grid.emptied();
    for row in 0..grid.row_count() {
        for (cell, spread) in grid.cells(row).zip(&spreads) {
            match spread {
                Some(spread) => spread.push(&grid, &mut plain, row, cell)?,
                None => plain.push(cell)?,
            }
        }
        plain.end_row(grid.line(row))?;
    }
    let width = |spread: &Option<Spread>| spread.as_ref().map_or(1, |spread| spread.names.len() as u32);
    let moved = |column: u32| spreads.iter().take(column as usize).map(width).sum::<u32>();
    plain.remarks.hidden_columns.iter_mut().for_each(|range| *range = moved(range.start)..moved(range.end));
    plain.remarks.uncalculated.iter_mut().for_each(|(_, column)| *column = moved(*column));
    plain.remarks.notes.push("Values that are printed inside brackets are taken out of them.".to_owned());
    Ok(plain)
}
