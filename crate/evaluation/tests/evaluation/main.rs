//! From tables to an Evaluation and its exports.

mod cohorts;
mod decisions;
mod left_out;
mod privacy;
mod reproducibility;
mod sampling;
mod saved;
mod warnings;
