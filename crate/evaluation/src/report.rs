//! The report: a document with its figures drawn, as HTML and as Word.

mod appendix;
mod checklist;
mod findings;
mod first_page;
mod html;
mod paper;
mod widths;
mod word;

use cxr_figure::{Drawing, DrawnFigure, Live, LiveKind};
use serde::Deserialize;
use ts_rs::TS;

use self::paper::Paper;
use crate::export::document::write_ending_in;
use crate::export::markup::Markup;
use crate::present::document::{Block, Document, Section};
use crate::present::lines::WarningLine;
use crate::present::methods::DISCLAIMER;
use crate::present::number::counted;
use crate::results::Evaluation;
use crate::results::warning::Severity;

/// The forms that a report can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ReportForm {
    Html,
    Docx,
    /// Without the first page and the figures.
    Markdown,
    /// Likewise.
    Latex,
}

/// What is handed over. It holds no id, no file name and no small subgroup, and no date, so that the same results
/// always give the same bytes.
#[derive(Clone, Debug)]
pub struct Report {
    document: Document,
    evaluation: Option<Evaluation>,
    steps: Vec<Document>,
    /// What it says of prediction files that were set aside.
    set_aside: Option<WarningLine>,
}

impl Report {
    /// One page for a committee, and then every result as an appendix.
    pub fn of_evaluation(evaluation: &Evaluation) -> Self {
        let evaluation = evaluation.for_report();
        let report = Self::of_document(&evaluation.document());
        Self { evaluation: Some(evaluation), ..report }
    }

    /// The report of a step or of a plan.
    pub fn of_document(document: &Document) -> Self {
        Self { document: document.clone(), evaluation: None, steps: Vec::new(), set_aside: None }
    }

    /// Appends the documents of other steps of the study.
    pub fn with_steps(mut self, steps: impl IntoIterator<Item = Document>) -> Self {
        self.steps.extend(steps);
        self
    }

    /// Says that so many more prediction files were given, which could not be scored.
    pub fn without(mut self, files: u32) -> Self {
        if files == 0 {
            return self;
        }
        let text = format!(
            "{} set aside, unread or not joined to the truth. Every result and rank here is without {}.",
            counted(files, "more prediction file was", "more prediction files were"),
            if files == 1 { "it" } else { "them" }
        );
        let line = self.set_aside.insert(WarningLine { severity: Severity::Warning, text });
        let limits = self.document.sections.iter_mut().filter(|section| section.id == "limits");
        if let Some(Block::Warnings { lines }) = limits.flat_map(|section| &mut section.blocks).next() {
            lines.insert(lines.partition_point(|other| other.severity == Severity::Serious), line.clone());
        }
        self
    }

    /// One file without scripts, which fetches nothing and prints on A4 and Letter.
    pub fn html(&self) -> String {
        html::write(&self.paper())
    }

    /// A `.docx` file that uses Word's own styles.
    pub fn word(&self) -> Vec<u8> {
        word::write(&self.paper())
    }

    pub fn write(&self, form: ReportForm) -> Vec<u8> {
        match form {
            ReportForm::Html => self.html().into(),
            ReportForm::Docx => self.word(),
            ReportForm::Markdown => self.marked_up(Markup::Markdown),
            ReportForm::Latex => self.marked_up(Markup::Latex),
        }
    }

    fn disclaimer(&self) -> &'static str {
        if self.evaluation.is_some() {
            DISCLAIMER
        } else {
            "cxr-eval is an evaluation tool, not a diagnostic device."
        }
    }

    fn marked_up(&self, markup: Markup) -> Vec<u8> {
        let mut whole = self.document.clone();
        for Document { title, sections, .. } in &self.steps {
            let named = |own: &Section| Section { title: format!("{title}: {}", own.title), ..own.clone() };
            whole.sections.extend(sections.iter().map(named));
        }
        write_ending_in(&whole, markup, self.disclaimer()).into()
    }

    fn paper(&self) -> Paper {
        Paper {
            title: self.document.title.clone(),
            byline: self.document.byline.clone(),
            first_page: self.evaluation.as_ref().map(|evaluation| first_page::lay_out(self, evaluation)),
            parts: appendix::lay_out(self),
        }
    }
}

#[doc(hidden)]
pub fn declarations() -> String {
    crate::declare![Drawing, DrawnFigure, Live, LiveKind, ReportForm]
}
