//! The cells of one sheet, stored as one string and their offsets.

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
    pub hidden_lines: Vec<std::ops::Range<u32>>,
    pub hidden_columns: Vec<std::ops::Range<u32>>,
    /// The line and column of each formula without a result.
    pub uncalculated: Vec<(u32, u32)>,
    /// What was done to make a table of the file, as sentences.
    pub notes: Vec<String>,
}

/// Rows of trimmed cells, without the empty rows. Rows may differ in length.
#[derive(Debug)]
pub(crate) struct Grid {
    text: String,
    /// Cell `i` is `text[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<u32>,
    /// Row `r` is cells `starts[r]..starts[r + 1]`.
    starts: Vec<u32>,
    lines: Vec<u32>,
    widest: usize,
    pub first_row: FirstRow,
    /// Whether the format writes blank cells too, so that a short row is a sign of damage.
    pub delimited: bool,
    pub remarks: Remarks,
}

/// One row, for the loops that visit every cell of a large file.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    text: &'a str,
    bounds: &'a [u32],
}

impl<'a> Row<'a> {
    /// A cell, or nothing beyond the row's end.
    #[inline(always)]
    pub fn bytes(self, column: usize) -> &'a [u8] {
        if column + 1 >= self.bounds.len() {
            return &[];
        }
        &self.text.as_bytes()[self.bounds[column] as usize..self.bounds[column + 1] as usize]
    }
}

impl Grid {
    pub fn new(first_row: FirstRow) -> Self {
        let (text, lines) = (String::new(), Vec::new());
        Self {
            text,
            bounds: vec![0],
            starts: vec![0],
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
        self.bounds.reserve_exact(cells);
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
        self.bounds.push(self.text.len() as u32);
        Ok(())
    }

    /// Pushes cells that need no trimming, given run together and by where each ends.
    pub fn push_plain(&mut self, text: &str, ends: &[u32]) -> Result<(), InputError> {
        within("", self.open_cells() + ends.len(), MAX_COLUMNS, "columns")?;
        within("", self.text.len() + text.len(), MAX_FILE_BYTES, "bytes of text")?;
        let start = self.text.len() as u32;
        self.text.push_str(text);
        self.bounds.extend(ends.iter().map(|end| start + end));
        Ok(())
    }

    /// Closes the row being pushed, or drops it if it is empty.
    pub fn end_row(&mut self, line: u32) -> Result<(), InputError> {
        let start = self.starts[self.lines.len()] as usize;
        if self.bounds[start] as usize == self.text.len() {
            self.bounds.truncate(start + 1);
            return Ok(());
        }
        self.widest = self.widest.max(self.open_cells());
        self.starts.push(self.bounds.len() as u32 - 1);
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
        self.bounds.len() - 1 - self.starts[self.lines.len()] as usize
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
        self.text.len() + size_of::<u32>() * (self.bounds.len() + self.starts.len() + self.lines.len())
    }

    pub fn line(&self, row: usize) -> u32 {
        self.lines[row]
    }

    pub fn width(&self, row: usize) -> usize {
        (self.starts[row + 1] - self.starts[row]) as usize
    }

    pub fn row(&self, row: usize) -> Row<'_> {
        Row {
            text: &self.text,
            bounds: &self.bounds[self.starts[row] as usize..=self.starts[row + 1] as usize],
        }
    }

    /// A cell, or nothing beyond the row's end.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        let Row { text, bounds } = self.row(row);
        bounds.get(column + 1).map_or("", |&end| &text[bounds[column] as usize..end as usize])
    }

    pub fn cells(&self, row: usize) -> impl Iterator<Item = &str> + Clone {
        self.row(row).bounds.windows(2).map(|cell| &self.text[cell[0] as usize..cell[1] as usize])
    }

    /// The number of cells in a row that are not empty.
    pub fn filled(&self, row: usize) -> usize {
        self.cells(row).filter(|cell| !cell.is_empty()).count()
    }
}
