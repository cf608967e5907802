//! An Evaluation as a file.

pub(crate) mod document;
pub(crate) mod markup;
mod paper;
mod results;
pub(crate) mod rows;

use serde::Deserialize;
use ts_rs::TS;

use self::markup::Markup;
use crate::analyses::comparison::rows::comparisons;
use crate::results::Evaluation;

pub(crate) const RESULTS_HEADER: &str =
    "model,subgroup,scope,class,metric,estimate,lower,upper,n,sd,method,note";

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

impl crate::Document {
    /// Sentences and aligned tables for a terminal.
    pub fn to_text(&self) -> String {
        document::write(self, Markup::Text)
    }

    pub fn to_markdown(&self) -> String {
        document::write(self, Markup::Markdown)
    }

    pub fn to_latex(&self) -> String {
        document::write(self, Markup::Latex)
    }
}

impl Evaluation {
    /// Writes the evaluation in one form.
    pub fn export(&self, form: ExportForm) -> String {
        match form {
            ExportForm::ResultsCsv => results::write(self),
            ExportForm::ComparisonsCsv => comparisons(self),
            ExportForm::Json => self.to_json(),
            ExportForm::Text => document::write(&self.document(), Markup::Text),
            ExportForm::Markdown => document::write(&self.document(), Markup::Markdown),
            ExportForm::Latex => document::write(&self.document(), Markup::Latex),
            ExportForm::ReportMarkdown => document::write(&self.for_report().document(), Markup::Markdown),
            ExportForm::ReportLatex => document::write(&self.for_report().document(), Markup::Latex),
        }
    }
}
