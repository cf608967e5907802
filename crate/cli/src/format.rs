//! The forms that `--format` names.

use std::path::Path;

use cxr_evaluation::report::Report;
use cxr_evaluation::{Evaluation, ExportForm, StepOutcome};

use crate::failure::Failure;
use crate::output;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Csv,
    Json,
    Markdown,
    Latex,
    Html,
    Docx,
}

impl Format {
    pub fn of_evaluation(self, evaluation: &Evaluation) -> Vec<u8> {
        let form = match self {
            Self::Text => ExportForm::Text,
            Self::Csv => ExportForm::ResultsCsv,
            Self::Json => ExportForm::Json,
            Self::Markdown => ExportForm::Markdown,
            Self::Latex => ExportForm::Latex,
            Self::Html => return Report::of_evaluation(evaluation).html().into(),
            Self::Docx => return Report::of_evaluation(evaluation).word(),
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
            Self::Html => Report::of_document(&outcome.document).html(),
            Self::Docx => return Report::of_document(&outcome.document).word(),
        }
        .into()
    }

    /// Refuses a form that cannot go where it would.
    pub fn check(self, out: Option<&Path>) -> Result<(), Failure> {
        let is_word = matches!(self, Self::Docx);
        if is_word && out.is_none() {
            return Err(Failure::Usage("--format docx writes a file. Add --out report.docx.".into()));
        }
        if let Some(out) =
            out.filter(|out| !is_word && out.extension().is_some_and(|ending| ending == "docx"))
        {
            output::tell(
                "warning",
                &format!("{}: Word will not open this. Add --format docx.", out.display()),
            );
        }
        Ok(())
    }
}
