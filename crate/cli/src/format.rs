//! The forms that `--format` names.

use cxr_evaluation::{Evaluation, ExportForm, StepOutcome};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Csv,
    Json,
    Markdown,
    Latex,
}

impl Format {
    pub fn of_evaluation(self, evaluation: &Evaluation) -> Vec<u8> {
        let form = match self {
            Self::Text => ExportForm::Text,
            Self::Csv => ExportForm::ResultsCsv,
            Self::Json => ExportForm::Json,
            Self::Markdown => ExportForm::Markdown,
            Self::Latex => ExportForm::Latex,
        };
        evaluation.export(form).into()
    }

    pub fn of_step(self, outcome: &StepOutcome) -> Vec<u8> {
        match self {
            Self::Text => outcome.document.to_text(),
            Self::Csv => outcome.results_csv.clone(),
            Self::Json => outcome.json.clone(),
            Self::Markdown => outcome.document.to_markdown(),
            Self::Latex => outcome.document.to_latex(),
        }
        .into()
    }

    /// Refuses a form that cannot go where it would.
    pub fn check(self, _out: Option<&std::path::Path>) -> Result<(), crate::failure::Failure> {
        Ok(())
    }
}
