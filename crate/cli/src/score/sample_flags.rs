//! The flags of `score` for a weighted sample.

use std::path::PathBuf;

use cxr_evaluation::Protocol;

use crate::flag_values::set;

#[derive(clap::Args)]
pub struct SampleFlags {
    /// The file that `sample` wrote: only its cases are scored, each with its weight
    #[arg(long, value_name = "FILE", help_heading = "Weights", conflicts_with_all = ["weight_column", "stratum_column", "partial_verification"])]
    pub sample: Option<PathBuf>,
    /// The column that says how many cases of the population each case stands for
    #[arg(long, value_name = "C", help_heading = "Weights")]
    weight_column: Option<String>,
    /// The column that says from which stratum each case was drawn
    #[arg(long, value_name = "C", help_heading = "Weights")]
    stratum_column: Option<String>,
    /// Only some cases have a truth, depending on the model's call: correct for that (Begg and Greenes)
    #[arg(long, help_heading = "Weights")]
    partial_verification: bool,
}

impl SampleFlags {
    pub fn apply(&self, protocol: &mut Protocol) {
        let plan = &mut protocol.sample;
        set(&mut plan.weight_column, self.weight_column.clone());
        set(&mut plan.stratum_column, self.stratum_column.clone());
        plan.partial_verification |= self.partial_verification;
    }
}
