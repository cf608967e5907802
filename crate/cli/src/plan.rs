//! `cxr-eval plan`: how many cases a study needs.

use std::path::{Path, PathBuf};

use cxr_evaluation::report::{Report, ReportForm};
use cxr_evaluation::{Evaluation, MAX_EVALUATION_BYTES, Pilot, PlanForm, PlanRequest, Refusal, StudyPlan};

use crate::failure::Failure;
use crate::format::Format;
use crate::{input, output};

#[derive(clap::Args)]
pub struct Args {
    /// The share of the study's cases that will be positive, such as 0.1
    #[arg(long, value_name = "P", required_unless_present = "pilot")]
    prevalence: Option<f64>,
    /// The sensitivity that you expect
    #[arg(long, value_name = "S")]
    sensitivity: Option<f64>,
    /// The specificity that you expect
    #[arg(long, value_name = "S")]
    specificity: Option<f64>,
    /// The AUROC that you expect
    #[arg(long, value_name = "A")]
    auroc: Option<f64>,
    /// Half the width of each interval [0.05, unless a floor is given]
    #[arg(long, value_name = "W")]
    half_width: Option<f64>,
    /// Show that each expected value is above this floor
    #[arg(long, value_name = "FLOOR")]
    above: Option<f64>,
    /// A floor for sensitivity alone
    #[arg(long, value_name = "FLOOR")]
    sensitivity_above: Option<f64>,
    /// A floor for specificity alone
    #[arg(long, value_name = "FLOOR")]
    specificity_above: Option<f64>,
    /// A floor for AUROC alone
    #[arg(long, value_name = "FLOOR")]
    auroc_above: Option<f64>,
    /// The chance of clearing each floor [0.8]
    #[arg(long, value_name = "P")]
    power: Option<f64>,
    /// The intervals' level [0.95]
    #[arg(long, value_name = "P")]
    level: Option<f64>,
    /// Also have enough cases to check calibration, by Riley's criteria
    #[arg(long)]
    calibration: bool,
    /// The whole width of the interval of observed over expected positives [0.2]
    #[arg(long, value_name = "W")]
    observed_expected_width: Option<f64>,
    /// The whole width of the interval of the calibration slope [0.2]
    #[arg(long, value_name = "W")]
    slope_width: Option<f64>,
    /// The mean and SD of the model's log-odds [from prevalence and AUROC]
    #[arg(long, value_names = ["MEAN", "SD"], allow_negative_numbers = true, action = clap::ArgAction::Set)]
    log_odds: Option<Vec<f64>>,
    /// The mean number of cases for each patient [1]
    #[arg(long, value_name = "M")]
    cases_per_patient: Option<f64>,
    /// How alike one patient's results are, from 0 to 1 [1]
    #[arg(long, value_name = "R")]
    correlation: Option<f64>,
    /// An evaluation that `score --format json` saved; it fills in what is not given
    #[arg(long, value_name = "FILE")]
    pilot: Option<PathBuf>,
    /// The pilot's class to plan for, if it has several
    #[arg(long, value_name = "NAME", requires = "pilot")]
    class: Option<String>,
    /// The pilot's model to plan for, if it has several
    #[arg(long, value_name = "NAME", requires = "pilot")]
    model: Option<String>,
    /// The form of the plan
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Write the plan here instead of to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Args {
    fn request(&self) -> PlanRequest {
        PlanRequest {
            prevalence: self.prevalence,
            sensitivity: self.sensitivity,
            specificity: self.specificity,
            auroc: self.auroc,
            half_width: self.half_width,
            above: self.above,
            sensitivity_above: self.sensitivity_above,
            specificity_above: self.specificity_above,
            auroc_above: self.auroc_above,
            power: self.power,
            level: self.level,
            calibration: self.calibration.then_some(true),
            observed_expected_width: self.observed_expected_width,
            slope_width: self.slope_width,
            log_odds: self.log_odds.as_ref().and_then(|both| both.first_chunk().copied()),
            cases_per_patient: self.cases_per_patient,
            correlation: self.correlation,
        }
    }
}

fn open(pilot: &Path) -> Result<Evaluation, Failure> {
    let bytes = input::read_file(pilot, MAX_EVALUATION_BYTES)?;
    Ok(Evaluation::from_json(&pilot.to_string_lossy(), &String::from_utf8_lossy(&bytes))?)
}

pub fn execute(args: Args) -> Result<(), Failure> {
    args.format.check(args.out.as_deref())?;
    output::reserve(args.out.as_deref().as_slice(), args.pilot.as_deref().as_slice())?;
    let evaluation = args.pilot.as_deref().map(open).transpose()?;
    let (class, model) = (args.class.as_deref(), args.model.as_deref());
    let pilot = evaluation.as_ref().map(|evaluation| Pilot { evaluation, class, model });
    let plan = StudyPlan::new(&args.request(), pilot).map_err(|refusal| match refusal {
        Refusal::Setting { field, problem, fix } => {
            Failure::Usage(format!("--{}: {problem} {fix}", field.replace('_', "-")))
        }
        other => other.into(),
    })?;
    let bytes = match args.format {
        Format::Text => plan.export(PlanForm::Text).into(),
        Format::Csv => plan.export(PlanForm::Csv).into(),
        Format::Json => plan.export(PlanForm::Json).into(),
        Format::Markdown => plan.export(PlanForm::Markdown).into(),
        Format::Latex => Report::of_document(&plan.document()).write(ReportForm::Latex),
        Format::Html => Report::of_document(&plan.document()).html().into(),
        Format::Docx => Report::of_document(&plan.document()).word(),
    };
    let mut outputs = output::Outputs::default();
    outputs.add_or_print(args.out.as_deref(), &bytes)?;
    outputs.finish()
}
