//! The command `score`, and what all commands share. The Python package calls it too, without the feature `run`.

#![forbid(unsafe_code)]

pub mod failure;
pub mod flag_values;
pub mod format;
pub mod input;
pub mod output;
pub mod reading_flags;
pub mod run_record;
pub mod score;
pub mod step;
