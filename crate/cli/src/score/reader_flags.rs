//! The flags of `score` for readers.

use std::path::PathBuf;

use cxr_evaluation::Protocol;

use crate::reading_flags::{ComparisonFlags, LayoutFlags};

#[derive(clap::Args)]
pub struct ReaderFlags {
    /// Readers to set the model against: one table for each, or one with a column of readers
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub readings: Vec<PathBuf>,
    /// What `agree --format json` saved when it made the truth, for the report to state
    #[arg(long, value_name = "FILE")]
    pub agreement: Option<PathBuf>,
    #[command(flatten)]
    comparison: ComparisonFlags,
    #[command(flatten)]
    layout: LayoutFlags,
}

impl ReaderFlags {
    pub fn apply(&self, protocol: &mut Protocol) {
        self.comparison.apply(&mut protocol.readers);
        self.layout.apply(&mut protocol.readers);
    }
}
