//! Bytes to tables. `format` makes grids of cells from any container, `header` and `table` find the
//! named columns in a grid, and [`cell`] and `names` say what a cell or a column's name holds.
//!
//! ```
//! let source = cxr_table::Source::open("scores.csv", b"Exported today\n\nimage;score\na.png;0,9\n")?;
//! let table = cxr_table::read_table(&source)?;
//! assert_eq!((table.names()[1].as_str(), table.number(0, 1)?), ("score", 0.9));
//! # Ok::<(), cxr_table::InputError>(())
//! ```

#![forbid(unsafe_code)]

pub mod cell;
mod distinct;
mod error;
mod export;
mod format;
mod grid;
mod header;
mod limits;
mod names;
mod path;
mod phrase;
mod printed;
mod reshape;
mod source;
mod spelling;
mod table;

pub use cell::{Label, Profile, Shape, is_all_one_digit, is_ruined, quantity, without_point_zero};
pub use distinct::{Distinct, Groups};
pub use error::{Choice, Fault, InputError};
pub use export::{spreadsheet_safe, write_csv};
pub use grid::TextForm;
pub use limits::{
    MAX_CASES, MAX_CELLS, MAX_CLASSES, MAX_FILE_BYTES, MAX_LEFT_OUT, MAX_ROWS, MAX_RUNS, MAX_SCORES, within,
    within_memory,
};
pub use names::{
    IdKind, Mark, Name, are_synonyms, class_key, flat, is_negative_output, is_no_finding, is_positive_output,
    is_slip, resembles, tick_box,
};
pub use path::{file_name, has_image_extension, is_junk_name, without_extension};
pub use phrase::{counted, listed, quoted};
pub use printed::count_numbers;
pub use source::{ALL_ARRAYS, Source, read_table};
pub use spelling::{alike, joined_spellings, normalised, text_key, value_key};
pub use table::{Column, Table};
