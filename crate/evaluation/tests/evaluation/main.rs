//! From tables to an Evaluation and its exports.

mod cohorts;
mod decisions;
mod privacy;
mod reproducibility;
mod saved;
mod warnings;
