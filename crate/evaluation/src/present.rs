//! An Evaluation in words and formatted tables, for page, report and command line alike.

mod class_tables;
mod cohort;
pub(crate) mod columns;
pub(crate) mod document;
mod figures;
mod headlines;
pub(crate) mod lines;
pub(crate) mod methods;
pub(crate) mod number;
mod outline;
mod sentences;
pub(crate) mod summary;

pub(crate) mod table;
pub(crate) mod terms;
mod warnings;

use serde::Serialize;
use ts_rs::TS;

use self::document::{Block, Document};
use self::lines::{HeadlineFigure, LabelledText, VerdictLine, WarningLine};
use self::table::TextTable;
use crate::analyses::comparison;
use crate::results::Evaluation;

/// An Evaluation with its wording.
#[derive(Clone, Debug, Serialize, TS)]
pub struct EvaluationView {
    pub evaluation: Evaluation,
    pub presentation: Presentation,
}

/// Plain text only: whoever displays it escapes it.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Presentation {
    /// Everything in reading order. The other fields are its parts, for those who want only one.
    pub document: Document,
    /// Who was scored, in one sentence.
    pub cohort: String,
    /// Follows `Evaluation::models`.
    pub models: Vec<ModelPresentation>,
    /// What the comparison of models found.
    pub comparison: Vec<String>,
    /// The gravest first, each naming the models it is about.
    pub warnings: Vec<WarningLine>,
    pub tables: Vec<TextTable>,
    /// Paragraphs that say what was really done.
    pub methods: Vec<String>,
    pub limits: Vec<String>,
    /// Reference standard, blinding, sampling and origin of the threshold.
    pub statements: Vec<LabelledText>,
    /// Version, seed, protocol and fingerprints.
    pub provenance: Vec<LabelledText>,
    pub disclaimer: String,
}

/// What opens one model's results.
#[derive(Clone, Debug, Serialize, TS)]
pub struct ModelPresentation {
    pub sentences: Vec<String>,
    /// The primary metric first.
    pub headlines: Vec<HeadlineFigure>,
    /// Those of them that open the results. With few or none, the table of classes does.
    pub opening: Vec<HeadlineFigure>,
    pub by_finding: bool,
    /// Whether nobody set a threshold and the default does not suit, so that choosing one is the next step.
    pub awaits_choice: bool,
    pub verdicts: Vec<VerdictLine>,
}

impl Evaluation {
    /// The results in sections of words, tables and figures.
    pub fn document(&self) -> Document {
        outline::document(self)
    }

    /// The document, and its parts one by one.
    pub fn present(&self) -> Presentation {
        let document = self.document();
        let model = |at: usize| ModelPresentation {
            sentences: sentences::about(self, at),
            headlines: headlines::figures(self, &self.models[at]),
            opening: headlines::opening(self, &self.models[at]),
            by_finding: self.leads_with_findings(),
            awaits_choice: sentences::awaits_choice(self, at),
            verdicts: headlines::verdicts(self, at),
        };
        let blocks = document.sections.iter().flat_map(|section| &section.blocks);
        let mut tables: Vec<TextTable> = blocks
            .filter_map(|block| if let Block::Table { table } = block { Some(table.into()) } else { None })
            .collect();
        // The document does not repeat the main results of an only class, but callers may look for them here.
        let only_class = (0..self.models.len()).filter(|_| self.is_binary());
        tables.extend(
            only_class.map(|at| (&class_tables::leading(self, &self.models[at]).about(self, at)).into()),
        );
        Presentation {
            cohort: cohort::sentence(self),
            models: (0..self.models.len()).map(model).collect(),
            comparison: comparison::section::sentences(self),
            warnings: self.warning_lines(),
            methods: methods::paragraphs(self),
            limits: methods::limits(self),
            statements: methods::statements(self),
            provenance: methods::provenance(self),
            disclaimer: methods::DISCLAIMER.to_owned(),
            tables,
            document,
        }
    }

    /// The evaluation together with its wording.
    pub fn view(self) -> EvaluationView {
        EvaluationView { presentation: self.present(), evaluation: self }
    }
}
