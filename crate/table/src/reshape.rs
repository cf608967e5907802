//! Exports whose cells or rows are not yet a plain table.

mod packed;
mod redcap;

use crate::error::InputError;
use crate::grid::Grid;

/// The grid with one value in each cell and one record in each row. Most grids are returned as they are.
pub(crate) fn reshape(grid: Grid) -> Result<Grid, InputError> {
    packed::unpack(redcap::merge_parents(grid)?)
}
