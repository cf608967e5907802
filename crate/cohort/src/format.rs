//! Bytes to grids of cells. The format is told from the content, never from the name.
//!
//! Errors leave the file name empty for [`Source::open`](crate::Source::open) to fill in.

mod archive;
mod covidx;
mod delimited;
mod json;
mod npy;
mod text;
mod xlsx;

use crate::error::InputError;
use crate::grid::Grid;
use crate::limits::{MAX_CELLS, MAX_FILE_BYTES, MAX_PACKING, MAX_SHEETS, within};

/// The grids of one file, each with its sheet or member name, and how much has been unpacked for them.
#[derive(Default)]
pub(crate) struct Contents {
    pub sheets: Vec<(String, Grid)>,
    unpacked: usize,
}

impl Contents {
    pub fn of(bytes: &[u8]) -> Result<Self, InputError> {
        within("", bytes.len(), MAX_FILE_BYTES, "bytes in a table")?;
        let mut contents = Self::default();
        contents.read("", bytes, 0)?;
        Ok(contents)
    }

    fn read(&mut self, name: &str, bytes: &[u8], depth: usize) -> Result<(), InputError> {
        within("", depth, MAX_PACKING, "archives inside each other")?;
        let grid = match bytes {
            [0x1f, 0x8b, ..] => return archive::read_gzip(self, name, bytes, depth),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
                return archive::read_zip(self, name, bytes, depth);
            }
            [0x93, b'N', b'U', b'M', b'P', b'Y', rest @ ..] => npy::read(rest)?,
            [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                let problem = "This is an old .xls workbook, or one protected by a password.";
                return Err(InputError::new("", problem, "Save it as .xlsx without a password, or as CSV."));
            }
            _ => {
                let text = text::decode(bytes)?;
                if json::is_json(&text) { json::read(&text)? } else { delimited::read(&text)? }
            }
        };
        self.add(name.to_owned(), grid)
    }

    fn add(&mut self, name: String, grid: Grid) -> Result<(), InputError> {
        if grid.row_count() > 0 {
            self.sheets.push((name, grid));
        }
        let total = |size: fn(&Grid) -> usize| self.sheets.iter().map(|(_, grid)| size(grid)).sum();
        within("", self.sheets.len(), MAX_SHEETS, "sheets")?;
        within("", total(Grid::area), MAX_CELLS, "cells")?;
        within("", total(Grid::text_bytes), MAX_FILE_BYTES, "bytes of text")
    }
}

fn damaged(format: &str) -> InputError {
    InputError::new("", format!("This {format} is damaged or cut short."), "Save or copy it again.")
}

fn not_a_table(what: &str) -> InputError {
    let fix = "Use CSV or other delimited text, .xlsx, JSON or .npy, which may be gzipped or in a zip.";
    InputError::new("", format!("This is not a table: {what}."), fix)
}
