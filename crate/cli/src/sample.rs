//! `cxr-eval sample`: predictions, and perhaps cheap labels, to the cases that should be read.

use std::path::PathBuf;

use cxr_evaluation::sample::DrawUnit;
use cxr_evaluation::{Slot, Step};

use crate::failure::Failure;
use crate::flag_values::{set, set_list, threshold, word};
use crate::reading_flags::{PredictionFlags, TruthFlags};
use crate::step::{Paths, StepFlags};

#[derive(clap::Args)]
pub struct Args {
    /// The model's scores for the whole population
    #[arg(long, value_name = "FILE")]
    predictions: PathBuf,
    /// Cheap labels that may be wrong, such as those taken from reports
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    /// The image index that `run --index` wrote, for its patients
    #[arg(long, value_name = "FILE")]
    image_index: Option<PathBuf>,
    /// How many cases can be read
    #[arg(long, value_name = "N")]
    size: Option<u32>,
    /// Seeds the draw [42]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Write the sample here, as id,patient,stratum,weight
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Write the account of the sample here instead of to standard output
    #[arg(long, value_name = "FILE", required_if_eq("format", "docx"))]
    report: Option<PathBuf>,
    /// A finding that the sample should serve; repeat for more [all that have labels]
    #[arg(long, value_name = "CLASS")]
    finding: Vec<String>,
    /// Draw patients with all their cases, or single cases, which tell more for each reading [patients]
    #[arg(long, value_name = "patients|cases", value_parser = word::<DrawUnit>)]
    draw: Option<DrawUnit>,
    /// Without cheap labels, draw more of the flagged cases: for PPV
    #[arg(long)]
    by_call: bool,
    /// Scores from here up are flagged: for all classes, or for one
    #[arg(long, value_name = "[CLASS=]X", value_parser = threshold, allow_negative_numbers = true)]
    threshold: Vec<(Option<String>, f64)>,
    #[command(flatten)]
    step: StepFlags,
    #[command(flatten)]
    truth_flags: TruthFlags,
    #[command(flatten)]
    prediction_flags: PredictionFlags,
}

pub fn execute(args: Args) -> Result<(), Failure> {
    let mut protocol = args.step.protocol()?;
    args.truth_flags.apply(&mut protocol.reading)?;
    args.prediction_flags.apply(&mut protocol.reading);
    for (class, value) in args.threshold {
        match class {
            Some(class) => drop(protocol.decisions.class_thresholds.insert(class, value)),
            None => protocol.decisions.threshold = Some(value),
        }
    }
    let plan = &mut protocol.sample;
    set(&mut plan.size, args.size);
    set(&mut plan.seed, args.seed);
    set(&mut plan.draw, args.draw);
    set_list(&mut plan.findings, args.finding);
    plan.by_call |= args.by_call;
    if plan.size.is_none() {
        return Err(Failure::Usage("Say how many cases can be read, with --size N.".into()));
    }
    let slots = [
        (Slot::Predictions, Some(&args.predictions)),
        (Slot::Truth, args.truth.as_ref()),
        (Slot::ImageIndex, args.image_index.as_ref()),
    ];
    let inputs = slots.into_iter().filter_map(|(slot, path)| Some((slot, path?.as_path()))).collect();
    args.step
        .run(
            Step::Sample,
            &protocol,
            Paths { inputs, made: vec![("sample", Some(&args.out))], out: args.report.as_deref() },
        )
        .map(drop)
}
