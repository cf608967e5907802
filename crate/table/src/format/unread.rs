//! Why a file is not read.

use crate::error::{Fault, InputError};

pub(super) fn damaged(format: &str) -> InputError {
    InputError::new("", format!("This {format} is damaged or cut short."), "Save or copy it again.")
}

pub(super) fn not_a_table(what: &str) -> InputError {
    let fix = "Use CSV or other delimited text, a workbook, JSON or .npy, which may be gzipped or in a zip.";
    InputError::new("", format!("This is not a table: {what}."), fix).of_kind(Fault::NotATable)
}
