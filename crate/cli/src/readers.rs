//! `cxr-eval readers`.

use std::path::PathBuf;

use cxr_evaluation::{Slot, Step};

use crate::failure::Failure;
use crate::flag_values::{pair, set};
use crate::reading_flags::{ComparisonFlags, LayoutFlags, TruthFlags};
use crate::step::{Paths, StepFlags};

#[derive(clap::Args)]
pub struct Args {
    /// The table of labels; it may be the table of readings too
    #[arg(long, value_name = "FILE")]
    truth: PathBuf,
    /// Every reader's answers in every arm
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    readings: Vec<PathBuf>,
    /// Test whether each arm is at most this much worse than each later one
    #[arg(long, value_name = "M")]
    margin: Option<f64>,
    /// The class of the truth that a column of readings is about
    #[arg(long, value_name = "FINDING=CLASS", value_parser = pair)]
    map: Vec<(String, String)>,
    /// Write the results here instead of to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The level of the intervals [default: 0.95]
    #[arg(long, value_name = "L")]
    level: Option<f64>,
    #[command(flatten)]
    step: StepFlags,
    #[command(flatten)]
    comparison: ComparisonFlags,
    #[command(flatten)]
    layout: LayoutFlags,
    #[command(flatten)]
    tables: TruthFlags,
}

pub fn execute(args: Args) -> Result<(), Failure> {
    let mut protocol = args.step.protocol()?;
    args.tables.apply(&mut protocol.reading)?;
    args.layout.apply(&mut protocol.readers);
    args.comparison.apply(&mut protocol.readers);
    protocol.reading.class_map.extend(args.map);
    set(&mut protocol.comparison.margin, args.margin);
    set(&mut protocol.statistics.level, args.level);
    let readings = args.readings.iter().map(|path| (Slot::Readings, path.as_path()));
    let inputs = readings.chain([(Slot::Truth, args.truth.as_path())]).collect();
    args.step
        .run(Step::Readers, &protocol, Paths { inputs, made: Vec::new(), out: args.out.as_deref() })
        .map(drop)
}
