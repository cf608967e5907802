//! What a run ends in, for the page, the package and the command line alike.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Fingerprint, ImageRecord, OutputKind, ParityCheck, ParityVerdict, Predictions, Records, RunPlan,
    RunWarning, image_index,
};

/// A file that was not scored.
#[derive(Serialize, TS)]
pub struct FileProblem {
    pub id: String,
    pub problem: String,
}

/// The tables of a run.
#[derive(Serialize, TS)]
pub struct RunTables {
    /// CSV of `id` and one probability per class.
    pub predictions: String,
    /// The same before the activation.
    pub raw: String,
    /// What the numbers of `raw` are.
    pub raw_kind: OutputKind,
    /// Whether the classes are mutually exclusive.
    pub exclusive: bool,
    /// The image index, as CSV.
    pub index: String,
    /// How many images were scored.
    pub scored: u32,
    /// The files that were not.
    pub problems: Vec<FileProblem>,
    /// What the outputs and the images suggest is wrong.
    pub warnings: Vec<String>,
}

impl RunTables {
    /// Tabulates the records.
    pub fn new(plan: &RunPlan, records: &Records) -> Self {
        let predictions = Predictions::new(plan, records);
        let problem = |record: &ImageRecord| {
            Some(FileProblem { problem: record.problem.clone()?, id: record.id.clone() })
        };
        Self {
            predictions: predictions.csv(),
            raw: predictions.raw_csv(),
            raw_kind: predictions.raw_kind(),
            exclusive: predictions.exclusive(),
            index: image_index(records),
            scored: predictions.count() as u32,
            problems: records.values().filter_map(problem).collect(),
            warnings: predictions.warnings(),
        }
    }
}

/// What an evaluation states about the run that made its predictions. It names no file.
#[derive(Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct RunAccount {
    pub model_sha256: String,
    /// The recipe as saved JSON.
    pub recipe: String,
    /// What was done and checked, a sentence per step.
    pub description: Vec<String>,
    /// Those of the parity check, the plan and the tables.
    pub warnings: Vec<String>,
}

/// The images that share a warning. It names them, so it is for the screen and never for a report.
#[derive(Serialize, TS)]
pub struct FlaggedImages {
    /// The warning, as it stands among the others.
    pub text: String,
    pub ids: Vec<String>,
}

/// All that a run ends in.
#[derive(Serialize, TS)]
pub struct RunResult {
    #[serde(flatten)]
    pub tables: RunTables,
    /// What scoring takes as its `RunRecord`.
    pub record: RunAccount,
    pub flagged: Vec<FlaggedImages>,
}

impl RunResult {
    /// Puts the result together from the records of all files.
    pub fn new(plan: &RunPlan, files: &Fingerprint, records: &Records, parity: Option<&ParityCheck>) -> Self {
        let tables = RunTables::new(plan, records);
        let mut description = plan.description.clone();
        let mut warnings = [&plan.warnings[..], &tables.warnings].concat();
        if let Some(ParityCheck { verdict, summary, .. }) = parity {
            let said = format!("Parity check: {summary}");
            if *verdict == ParityVerdict::Same { description.push(said) } else { warnings.insert(0, said) }
        }
        let (model_sha256, recipe) = (files.model.clone(), plan.recipe.to_json());
        let flag = |warning: RunWarning| {
            let RunWarning::Images { text, .. } = &warning else { return None };
            let ids = records
                .values()
                .filter(|record| record.warnings.contains(text))
                .map(|record| record.id.clone());
            Some(FlaggedImages { text: warning.to_string(), ids: ids.collect() })
        };
        let flagged = Predictions::new(plan, records).of_images().filter_map(flag).collect();
        Self { tables, flagged, record: RunAccount { model_sha256, recipe, description, warnings } }
    }
}
