//! `cxr-eval split`: a seeded, stratified split by patient.

use std::path::PathBuf;

use cxr_cohort::{MonteCarlo, SplitPart, split, split_csv};

use crate::failure::Failure;
use crate::flag_values::set;
use crate::reading_flags::TruthFlags;
use crate::{input, output};

#[derive(clap::Args)]
pub struct Args {
    /// The table of labels, or a folder of images with one folder for each class
    #[arg(long, value_name = "FILE")]
    truth: PathBuf,
    /// A built-in or saved protocol; flags change it
    #[arg(long, value_name = "NAME|FILE", default_value = "clinical")]
    protocol: PathBuf,
    /// Where to write id,patient,label,split
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Seeds the shuffle [42]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// The share of each label's patients that trains [0.8]
    #[arg(long, value_name = "P", conflicts_with = "resamples")]
    train_fraction: Option<f64>,
    /// Draw this many validation sets of a fixed size instead
    #[arg(long, value_name = "N", requires_all = ["positive_patients", "negative_patients"])]
    resamples: Option<u32>,
    /// Validation patients for each class, in each resample
    #[arg(long, value_name = "N", requires = "resamples")]
    positive_patients: Option<u32>,
    /// Validation patients who are positive for no class, in each resample
    #[arg(long, value_name = "N", requires = "resamples")]
    negative_patients: Option<u32>,
    #[command(flatten)]
    reading: TruthFlags,
}

pub fn execute(args: Args) -> Result<(), Failure> {
    let mut protocol = input::protocol(&args.protocol)?;
    args.reading.apply(&mut protocol.reading)?;
    let plan = &mut protocol.split;
    set(&mut plan.seed, args.seed);
    set(&mut plan.train_fraction, args.train_fraction);
    if let (Some(resamples), Some(positive_patients), Some(negative_patients)) =
        (args.resamples, args.positive_patients, args.negative_patients)
    {
        plan.monte_carlo = Some(MonteCarlo { resamples, positive_patients, negative_patients });
    }
    output::reserve(&[&args.out], &[&args.truth, &args.protocol])?;

    let rows = split(&input::truth(&args.truth)?, &protocol.reading, plan)?;
    output::write_file(&args.out, split_csv(&rows).as_bytes())?;
    let validation = rows.iter().filter(|row| row.split == SplitPart::Val).count();
    output::tell(
        "split",
        &format!("{} rows: {} train, {validation} val", rows.len(), rows.len() - validation),
    );
    Ok(())
}
