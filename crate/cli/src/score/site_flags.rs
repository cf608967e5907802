//! The flags of `score` for a site that takes part in pooling.

use std::path::PathBuf;

use cxr_evaluation::Protocol;

#[derive(clap::Args)]
pub struct SiteFlags {
    /// Write a summary without cases, for `pool`
    #[arg(long, value_name = "FILE")]
    pub site_summary: Option<PathBuf>,
}

impl SiteFlags {
    pub fn apply(&self, _protocol: &mut Protocol) {}
}
