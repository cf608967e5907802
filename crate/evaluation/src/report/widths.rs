//! Fitting tables to the paper. A browser would shrink the whole report to fit its widest table, or cut that table off.

use cxr_figure::{PAPER_WIDTH, text_width};

use crate::present::table::{Cell, Table};

/// The type sizes of cells and of stacked intervals, against that of `text_width`.
pub(super) const CELL_SIZE: f64 = 11.0 / 12.0;
const INTERVAL_SIZE: f64 = 9.5 / 12.0;
pub(super) const PADDING: f64 = 10.0;
const ROW_HEADING: f64 = 105.0;

fn cells(table: &Table, column: usize) -> impl Iterator<Item = &Cell> {
    table.rows.iter().filter_map(move |row| row.get(column))
}

pub(super) fn is_numeric(table: &Table, column: usize) -> bool {
    cells(table, column).next().is_some_and(|cell| cell.numeric)
}

/// Whether so many columns have intervals that each must go under its estimate.
pub(super) fn is_crowded(table: &Table) -> bool {
    let has_intervals = |&column: &usize| cells(table, column).any(|cell| cell.interval.is_some());
    table.header.len() > 4 && (0..table.header.len()).filter(has_intervals).count() > 1
}

/// A word that is longer than any real one may be broken.
fn longest_word(text: &str) -> f64 {
    (CELL_SIZE * text.split(' ').map(text_width).fold(0.0, f64::max)).min(160.0)
}

fn narrowest(table: &Table, column: usize, interval_size: f64) -> f64 {
    let of_cell = |cell: &Cell| {
        if !cell.numeric {
            return longest_word(&cell.text);
        }
        let interval = cell.interval.as_ref().map_or(0.0, |ends| text_width(&format!("({ends})")));
        (CELL_SIZE * text_width(&Cell { interval: None, ..cell.clone() }.to_string()))
            .max(interval_size * interval)
    };
    // Headings are bold.
    PADDING + cells(table, column).map(of_cell).fold(1.06 * longest_word(&table.header[column]), f64::max)
}

/// Each column gets what it needs, and shares what is left by how much more it could use.
pub(super) fn columns(table: &Table) -> Vec<f64> {
    let is_crowded = is_crowded(table);
    let needs = |column: usize| {
        let least = narrowest(table, column, if is_crowded { INTERVAL_SIZE } else { CELL_SIZE });
        let unbroken = cells(table, column).filter(|cell| !(is_crowded && cell.numeric));
        let most =
            unbroken.map(|cell| PADDING + CELL_SIZE * text_width(&cell.to_string())).fold(least, f64::max);
        (least, most.min(PAPER_WIDTH / 2.0).max(least) - least)
    };
    let needs: Vec<(f64, f64)> = (0..table.header.len()).map(needs).collect();
    let (least, more) = needs.iter().fold((0.0, 0.0), |sum, own| (sum.0 + own.0, sum.1 + own.1));
    let share = if more > 0.0 { ((PAPER_WIDTH - least) / more).clamp(0.0, 1.0) } else { 0.0 };
    needs.iter().map(|own| (own.0 + share * own.1) * PAPER_WIDTH / (least + share * more)).collect()
}

/// The table in as few parts as fit the paper. Each repeats what its rows are, and keeps the footnotes that it uses.
pub(super) fn fitted(table: &Table) -> Vec<Table> {
    let count = table.header.len();
    let width =
        |column: usize| narrowest(table, column, if is_crowded(table) { INTERVAL_SIZE } else { CELL_SIZE });
    // The columns of words on the left together say what a row is.
    let heads = (0..count).position(|column| is_numeric(table, column)).unwrap_or(1).clamp(1, 2);
    let widths: Vec<f64> = (heads..count).map(width).collect();
    let room = PAPER_WIDTH - ROW_HEADING - if heads > 1 { width(1) } else { 0.0 };
    let total: f64 = widths.iter().sum();
    if total <= room {
        return vec![table.clone()];
    }
    let (even, mut used) = (total / (total / room).ceil(), f64::INFINITY);
    let mut starts = Vec::new();
    for (column, width) in (heads..).zip(widths) {
        if used >= even || used + width > room {
            starts.push(column);
            used = 0.0;
        }
        used += width;
    }
    starts.push(count);
    let part = |ends: &[usize]| {
        let kept = || (0..heads).chain(ends[0]..ends[1]);
        let rows: Vec<Vec<Cell>> = table
            .rows
            .iter()
            .map(|row| kept().filter_map(|column| row.get(column).cloned()).collect())
            .collect();
        let mut notes = table.notes.clone();
        notes.retain(|note| match note.mark {
            Some(_) => rows.iter().flatten().any(|cell| cell.mark == note.mark),
            None => ends[0] == heads,
        });
        let header = kept().map(|column| table.header[column].clone());
        Table { rows, notes, ..Table::new(table.topic, &table.title, header) }
    };
    starts.windows(2).map(part).collect()
}
