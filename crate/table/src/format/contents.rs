//! What has been read of one file.

use crate::error::InputError;
use crate::grid::{Grid, TextForm};
use crate::limits::{MAX_CELLS, MAX_FILE_BYTES, MAX_SHEETS, within};
use crate::reshape::reshape;

/// The grids of one file, each with its sheet or member name, and how much has been unpacked for them.
#[derive(Default)]
pub(crate) struct Contents {
    pub sheets: Vec<(String, Grid)>,
    pub unpacked: usize,
    /// What the user has said of text in the file.
    pub form: TextForm,
}

impl Contents {
    pub fn add(&mut self, name: String, grid: Grid) -> Result<(), InputError> {
        if grid.row_count() > 0 {
            self.sheets.push((name, reshape(grid)?));
        }
        let total = |size: fn(&Grid) -> usize| self.sheets.iter().map(|(_, grid)| size(grid)).sum();
        within("", self.sheets.len(), MAX_SHEETS, "sheets")?;
        within("", total(Grid::area), MAX_CELLS, "cells")?;
        within("", total(Grid::text_bytes), MAX_FILE_BYTES, "bytes of text")
    }
}
