//! `cxr-eval pool`: several sites' results to one.

use std::path::PathBuf;

use cxr_evaluation::pool::{Correction, Mismatch};
use cxr_evaluation::{Slot, Step};

use crate::failure::Failure;
use crate::flag_values::{pair, set, set_list, word};
use crate::step::{Paths, StepFlags};

#[derive(clap::Args)]
pub struct Args {
    /// Site summaries, saved evaluations, tables of published sites, or folders of them
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Pool only this finding; repeat for more
    #[arg(long, value_name = "NAME")]
    class: Vec<String>,
    /// Go on although sites differ or repeat: model, classes, threshold, protocol, copies, lookalikes or names
    #[arg(long, value_name = "WHAT,...", value_delimiter = ',', value_parser = word::<Mismatch>)]
    allow: Vec<Mismatch>,
    /// Do not pool this site; repeat for more
    #[arg(long, value_name = "SITE")]
    leave_out: Vec<String>,
    /// Pool the finding that some sites call A under the name B; repeat for more
    #[arg(long, value_name = "A=B", value_parser = pair)]
    same_class: Vec<(String, String)>,
    /// Which model to take from an evaluation that has several, counted from 1
    #[arg(long, value_name = "N")]
    site_model: Option<u32>,
    /// Where half a case is added if a count is 0: all-sites or zero-sites [default: all-sites]
    #[arg(long, value_name = "WHERE", value_parser = word::<Correction>)]
    correction: Option<Correction>,
    /// Rebuild every AUROC's standard error from the numbers of cases
    #[arg(long)]
    rebuild_errors: bool,
    /// The level of intervals and of the range for a new site [default: 0.95]
    #[arg(long, value_name = "L")]
    level: Option<f64>,
    /// Write the results here instead of to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    step: StepFlags,
}

pub fn execute(args: Args) -> Result<(), Failure> {
    let mut protocol = args.step.protocol()?;
    let plan = &mut protocol.pool;
    set_list(&mut plan.classes, args.class);
    plan.allow.extend(args.allow);
    plan.leave_out.extend(args.leave_out);
    plan.same_class.extend(args.same_class);
    set(&mut plan.model, args.site_model);
    set(&mut plan.correction, args.correction);
    plan.rebuild_errors |= args.rebuild_errors;
    set(&mut protocol.statistics.level, args.level);
    let inputs = args.files.iter().map(|path| (Slot::Sites, path.as_path())).collect();
    args.step.run(Step::Pool, &protocol, Paths { inputs, made: vec![], out: args.out.as_deref() }).map(drop)
}
