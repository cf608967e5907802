//! `cxr-eval readers`.

use cxr_evaluation::Step;

use crate::failure::Failure;
use crate::step::{Paths, StepFlags};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    step: StepFlags,
}

pub fn execute(args: Args) -> Result<(), Failure> {
    let protocol = args.step.protocol()?;
    args.step.run(Step::Readers, &protocol, Paths { inputs: vec![], made: vec![], out: None }).map(drop)
}
