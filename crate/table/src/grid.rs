//! The cells of one sheet, stored as one string and their offsets.

use std::ops::Range;

use crate::error::InputError;
use crate::export::without_guard;
use crate::limits::{MAX_CELLS, MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROWS, within};

/// What a format knows about its first row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum FirstRow {
    Unknown,
    Names,
    Data,
}

/// How delimited text is, or is to be, read.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TextForm {
    /// A name from the WHATWG Encoding Standard, such as `UTF-8` or `Shift_JIS`.
    pub encoding: Option<String>,
    /// A character, `tab`, `space`, or `none` for a single column.
    pub separator: Option<String>,
}

/// What a file says of its cells besides their text. Rows go by their lines.
#[derive(Debug, Clone, Default)]
pub(crate) struct Remarks {
    pub form: TextForm,
    /// Ascending ranges.
    pub hidden_lines: Vec<Range<u32>>,
    pub hidden_columns: Vec<Range<u32>>,
    /// The line and column of each formula without a result.
    pub uncalculated: Vec<(u32, u32)>,
    /// What was done to make a table of the file, as sentences.
    pub notes: Vec<String>,
}

/// Rows of trimmed cells, without the empty rows. Rows may differ in length.
#[derive(Debug)]
pub(crate) struct Grid {
    text: String,
    /// Where each cell ends, counted from the start of its row's text: the low 16 bits.
    ends: Vec<u16>,
    /// The high bits, as far as the last cell that has any.
    high_ends: Vec<u16>,
    /// The first cell and the first byte of each row, and of the one being pushed.
    starts: Vec<[u32; 2]>,
    lines: Vec<u32>,
    widest: usize,
    pub first_row: FirstRow,
    /// Whether the format writes blank cells too, so that a short row is a sign of damage.
    pub delimited: bool,
    pub remarks: Remarks,
}

/// The cells of one row.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    /// From the row's start on.
    text: &'a str,
    ends: &'a [u16],
    high_ends: &'a [u16],
}

impl<'a> Row<'a> {
    #[inline(always)]
    fn end(self, column: usize) -> usize {
        let high = if column < self.high_ends.len() { usize::from(self.high_ends[column]) } else { 0 };
        high << 16 | usize::from(self.ends[column])
    }

    /// Empty beyond the row's end.
    #[inline(always)]
    fn span(self, column: usize) -> Range<usize> {
        match column {
            _ if column >= self.ends.len() => 0..0,
            0 => 0..self.end(0),
            _ => self.end(column - 1)..self.end(column),
        }
    }

    /// For the loops that visit every cell of a large file.
    #[inline(always)]
    pub fn bytes(self, column: usize) -> &'a [u8] {
        &self.text.as_bytes()[self.span(column)]
    }

    fn cell(self, column: usize) -> &'a str {
        &self.text[self.span(column)]
    }
}

impl Grid {
    pub fn new(first_row: FirstRow) -> Self {
        let (text, lines) = (String::new(), Vec::new());
        Self {
            text,
            ends: Vec::new(),
            high_ends: Vec::new(),
            starts: vec![[0; 2]],
            lines,
            widest: 0,
            first_row,
            delimited: false,
            remarks: Remarks::default(),
        }
    }

    /// A grid without rows that is otherwise like this one.
    pub fn emptied(&self) -> Self {
        Self { delimited: self.delimited, remarks: self.remarks.clone(), ..Self::new(self.first_row) }
    }

    pub fn reserve(&mut self, bytes: usize, cells: usize) {
        self.text.reserve_exact(bytes);
        self.ends.reserve_exact(cells);
    }

    pub fn push(&mut self, cell: &str) -> Result<(), InputError> {
        let plain = |byte: &u8| byte.is_ascii_alphanumeric();
        let bytes = cell.as_bytes();
        let cell = if bytes.first().is_some_and(plain) && bytes.last().is_some_and(plain) {
            cell
        } else {
            without_guard(
                cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')),
            )
        };
        within("", self.open_cells() + 1, MAX_COLUMNS, "columns")?;
        within("", self.text.len() + cell.len(), MAX_FILE_BYTES, "bytes of text")?;
        self.text.push_str(cell);
        self.push_end(self.open_bytes());
        Ok(())
    }

    fn push_end(&mut self, end: usize) {
        if end > usize::from(u16::MAX) {
            self.high_ends.resize(self.ends.len(), 0);
            self.high_ends.push((end >> 16) as u16);
        }
        self.ends.push(end as u16);
    }

    /// Starts a row with cells that need no trimming, given run together and by where each ends.
    pub fn push_plain(&mut self, text: &str, ends: &[u16]) -> Result<(), InputError> {
        within("", ends.len(), MAX_COLUMNS, "columns")?;
        within("", self.text.len() + text.len(), MAX_FILE_BYTES, "bytes of text")?;
        self.text.push_str(text);
        self.ends.extend_from_slice(ends);
        Ok(())
    }

    /// Closes the row being pushed, or drops it if it is empty.
    pub fn end_row(&mut self, line: u32) -> Result<(), InputError> {
        if self.open_bytes() == 0 {
            self.ends.truncate(self.ends.len() - self.open_cells());
            return Ok(());
        }
        self.widest = self.widest.max(self.open_cells());
        self.starts.push([self.ends.len() as u32, self.text.len() as u32]);
        self.lines.push(line);
        within("", self.lines.len(), MAX_ROWS, "rows")?;
        within("", self.area(), MAX_CELLS, "cells")
    }

    pub fn push_row(&mut self, cells: &[&str], line: u32) -> Result<(), InputError> {
        cells.iter().try_for_each(|cell| self.push(cell))?;
        self.end_row(line)
    }

    /// The number of cells in the row being pushed.
    fn open_cells(&self) -> usize {
        self.ends.len() - self.starts[self.lines.len()][0] as usize
    }

    fn open_bytes(&self) -> usize {
        self.text.len() - self.starts[self.lines.len()][1] as usize
    }

    pub fn row_count(&self) -> usize {
        self.lines.len()
    }

    pub fn widest(&self) -> usize {
        self.widest
    }

    pub fn area(&self) -> usize {
        self.widest.saturating_mul(self.lines.len())
    }

    pub fn text_bytes(&self) -> usize {
        self.text.len()
    }

    pub fn held_bytes(&self) -> usize {
        self.text.len()
            + size_of_val(&self.ends[..])
            + size_of_val(&self.high_ends[..])
            + size_of_val(&self.starts[..])
            + size_of_val(&self.lines[..])
    }

    pub fn line(&self, row: usize) -> u32 {
        self.lines[row]
    }

    pub fn width(&self, row: usize) -> usize {
        (self.starts[row + 1][0] - self.starts[row][0]) as usize
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'_> {
        let ([first, byte], [next, _]) = (self.starts[row], self.starts[row + 1]);
        let (ends, high_ends) =
            (&self.ends[first as usize..next as usize], self.high_ends.get(first as usize..));
        Row { text: &self.text[byte as usize..], ends, high_ends: high_ends.unwrap_or_default() }
    }

    /// A cell, or nothing beyond the row's end.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.row(row).cell(column)
    }

    pub fn cells(&self, row: usize) -> impl Iterator<Item = &str> + Clone {
        let row = self.row(row);
        (0..row.ends.len()).map(move |column| row.cell(column))
    }

    /// The number of cells in a row that are not empty.
    pub fn filled(&self, row: usize) -> usize {
        self.cells(row).filter(|cell| !cell.is_empty()).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_come_back_whole_from_rows_of_any_length() {
        let mut random = fastrand::Rng::with_seed(11);
        let mut cell = || "é".repeat([0, 0, 1, 7, 32_767, 32_768, 70_000][random.usize(..7)]);
        let rows: Vec<Vec<String>> = (0..60).map(|row| (0..row % 5).map(|_| cell()).collect()).collect();
        let mut grid = Grid::new(FirstRow::Data);
        for row in &rows {
            grid.push_row(&Vec::from_iter(row.iter().map(String::as_str)), 1).unwrap();
        }
        let filled = rows.iter().filter(|row| row.iter().any(|cell| !cell.is_empty()));
        assert_eq!(grid.row_count(), filled.clone().count());
        assert!(filled.enumerate().all(|(at, row)| grid.cells(at).eq(row) && grid.cell(at, 5).is_empty()));
    }
}
