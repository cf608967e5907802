//! Limits on input, each far above real use and checked before the memory is taken.

use crate::error::InputError;

/// WebAssembly has 4 GiB at most. A 64-bit program takes twice as much of what fills those.
const ROOM: usize = if usize::BITS > 32 { 2 } else { 1 };

/// Bytes in a table file.
pub const MAX_FILE_BYTES: usize = ROOM * (512 << 20);
/// Bytes in all that a compressed file unpacks to.
pub(crate) const MAX_UNPACKED_BYTES: usize = 512 << 20;
/// Rows in a table.
pub const MAX_ROWS: usize = 10_000_000;
/// Different ids in a table, or rows of a table without ids.
pub const MAX_CASES: usize = 2_000_000;
/// Rows that the ledger lists as left out.
pub const MAX_LEFT_OUT: usize = 4_000_000;
/// Bytes in a file of text that is kept, so that it can be read again in another encoding.
pub(crate) const MAX_KEPT_BYTES: usize = 64 << 20;
/// Bytes in one that is kept even though it is ASCII and holds one kind of separator.
pub(crate) const ALWAYS_KEPT_BYTES: usize = 4 << 20;
/// The memory that all the tables of one job may take together: their text, and 2 bytes for each cell.
const MAX_HELD_BYTES: usize = ROOM << 30;
/// Cells in an .xls or .ods workbook, whose reader holds them all at once.
pub(crate) const MAX_DENSE_CELLS: usize = 10_000_000;
/// Columns in a table.
pub(crate) const MAX_COLUMNS: usize = 10_000;
/// Scores in a cohort, over all its models and runs. Each takes about 70 bytes on its way to a result.
pub const MAX_SCORES: usize = ROOM * 30_000_000;
/// Rows times columns in a file, and cases times classes in the truth.
pub const MAX_CELLS: usize = 60_000_000;
/// Sheets in a workbook, or tables in a zip.
pub(crate) const MAX_SHEETS: usize = 256;
/// Archives inside archives.
pub(crate) const MAX_PACKING: usize = 3;
/// Lists and objects inside each other in JSON.
pub(crate) const MAX_NESTING: usize = 32;
/// Values in one JSON record, or in a JSON file that is a single object.
pub(crate) const MAX_JSON_VALUES: usize = 8_000_000;
/// Classes in a table.
pub const MAX_CLASSES: usize = 1_000;
/// Models times runs in a file, and Monte Carlo resamples.
pub const MAX_RUNS: usize = 1_000;

/// Refuses a count above its limit. `file` may be left empty for the caller to fill in.
pub fn within(file: &str, count: usize, limit: usize, what: &str) -> Result<(), InputError> {
    if count <= limit {
        return Ok(());
    }
    let fix = "Check that this is the right file, or keep only the part that is needed.";
    Err(InputError::new(file, format!("This is over the limit of {limit} {what}."), fix))
}

/// Refuses the file with which the tables of one job come to `held` bytes, if that is too many.
pub fn within_memory(file: &str, held: usize) -> Result<(), InputError> {
    if held <= MAX_HELD_BYTES {
        return Ok(());
    }
    let problem =
        format!("With this file the tables are over the limit of {} MiB together.", MAX_HELD_BYTES >> 20);
    Err(InputError::new(
        file,
        problem,
        "Use fewer files at a time, or keep only the columns that are needed.",
    ))
}
