//! An Evaluation as a file.

mod csv;
mod document;
mod markup;
mod paper;

use serde::Deserialize;
use ts_rs::TS;

use self::markup::Markup;
use crate::evaluation::Evaluation;

/// The forms that an evaluation can be written in. None holds a case id or a patient id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExportForm {
    /// Every estimate at full precision.
    ResultsCsv,
    /// Every paired difference at full precision.
    ComparisonsCsv,
    /// The whole evaluation, which can be opened again.
    Json,
    /// Sentences and aligned tables for a terminal.
    Text,
    Markdown,
    Latex,
    /// As Markdown, but with the report's care: no file names and no small subgroups.
    ReportMarkdown,
    /// As LaTeX, likewise.
    ReportLatex,
}

impl Evaluation {
    /// Writes the evaluation in one form.
    pub fn export(&self, form: ExportForm) -> String {
        match form {
            ExportForm::ResultsCsv => csv::results(self),
            ExportForm::ComparisonsCsv => csv::comparisons(self),
            ExportForm::Json => self.to_json(),
            ExportForm::Text => document::write(self, Markup::Text),
            ExportForm::Markdown => document::write(self, Markup::Markdown),
            ExportForm::Latex => document::write(self, Markup::Latex),
            ExportForm::ReportMarkdown => document::write(&self.for_report(), Markup::Markdown),
            ExportForm::ReportLatex => document::write(&self.for_report(), Markup::Latex),
        }
    }
}
