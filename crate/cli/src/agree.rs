//! `cxr-eval agree`.

use std::path::PathBuf;

use cxr_evaluation::agree::ConsensusRule;
use cxr_evaluation::{Slot, Step};

use crate::failure::Failure;
use crate::flag_values::{set, word};
use crate::reading_flags::{LayoutFlags, TruthFlags};
use crate::step::{Paths, StepFlags};

#[derive(clap::Args)]
pub struct Args {
    /// One table for each reader, or one with a column of readers
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    readings: Vec<PathBuf>,
    /// What settles a finding; whatever it leaves open is disputed [default: majority]
    #[arg(long, value_name = "majority|unanimous|any|all", value_parser = word::<ConsensusRule>)]
    rule: Option<ConsensusRule>,
    /// Give no label to a case with fewer readers [default: 1]
    #[arg(long, value_name = "N")]
    min_readers: Option<u32>,
    /// An adjudicator's answers on the disputed cases
    #[arg(long, value_name = "FILE", num_args = 1..)]
    adjudication: Vec<PathBuf>,
    /// Write the truth table; it holds ids
    #[arg(long, value_name = "FILE")]
    truth_out: Option<PathBuf>,
    /// Write a row for each finding that is still disputed; it holds ids
    #[arg(long, value_name = "FILE")]
    disputed_out: Option<PathBuf>,
    /// Write the results here instead of to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The level of the intervals [default: 0.95]
    #[arg(long, value_name = "L")]
    level: Option<f64>,
    #[command(flatten)]
    step: StepFlags,
    #[command(flatten)]
    layout: LayoutFlags,
    #[command(flatten)]
    tables: TruthFlags,
}

pub fn execute(args: Args) -> Result<(), Failure> {
    let mut protocol = args.step.protocol()?;
    args.tables.apply(&mut protocol.reading)?;
    args.layout.apply(&mut protocol.readers);
    set(&mut protocol.agree.rule, args.rule);
    set(&mut protocol.agree.min_readers, args.min_readers);
    set(&mut protocol.statistics.level, args.level);
    let readings = args.readings.iter().map(|path| (Slot::Readings, path.as_path()));
    let adjudications = args.adjudication.iter().map(|path| (Slot::Adjudication, path.as_path()));
    let made = vec![("truth", args.truth_out.as_deref()), ("disputed", args.disputed_out.as_deref())];
    let paths = Paths { inputs: readings.chain(adjudications).collect(), made, out: args.out.as_deref() };
    args.step.run(Step::Agree, &protocol, paths).map(drop)
}
