//! The flags of `score` for a weighted sample.

use std::path::PathBuf;

use cxr_evaluation::Protocol;

#[derive(clap::Args)]
pub struct SampleFlags {
    /// The file that `sample` wrote: only its cases are scored, each with its weight
    #[arg(long, value_name = "FILE")]
    pub sample: Option<PathBuf>,
}

impl SampleFlags {
    pub fn apply(&self, _protocol: &mut Protocol) {}
}
