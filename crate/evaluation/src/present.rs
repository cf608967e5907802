//! An Evaluation in words and formatted tables, for page, report and command line alike.

mod class_tables;
mod cohort;
mod comparison;
pub(crate) mod headlines;
mod methods;
pub(crate) mod number;
mod sentences;
mod table;
pub(crate) mod terms;

use cxr_stats::{Metric, Verdict};
use serde::Serialize;
use ts_rs::TS;

pub use self::table::{TableTopic, TextTable};
use crate::evaluation::{Evaluation, ResultWarning, Severity};

const DISCLAIMER: &str = "cxr-eval is an evaluation tool, not a diagnostic device. These results describe a \
    classifier on these cases only, and claim no compliance with any reporting checklist.";

/// An Evaluation with its wording.
#[derive(Clone, Debug, Serialize, TS)]
pub struct EvaluationView {
    pub evaluation: Evaluation,
    pub presentation: Presentation,
}

/// Plain text only: whoever displays it escapes it.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Presentation {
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
    pub verdicts: Vec<VerdictLine>,
}

/// One leading metric, formatted.
#[derive(Clone, Debug, Serialize, TS)]
pub struct HeadlineFigure {
    pub metric: Metric,
    pub label: String,
    pub explanation: String,
    /// Such as "95.5%", or "undefined".
    pub value: String,
    /// Such as "91.7 to 97.6%".
    pub interval: Option<String>,
    /// The denominator, level and method, such as "n = 200; 95% Wilson".
    pub basis: String,
    /// What must stand beside it: a baseline, the spread between runs, another interval.
    pub beside: Vec<String>,
    pub note: Option<String>,
}

/// One criterion, judged.
#[derive(Clone, Debug, Serialize, TS)]
pub struct VerdictLine {
    /// Such as "Sensitivity at least 95%".
    pub criterion: String,
    /// Such as "95.5% (91.7 to 97.6%)".
    pub observed: String,
    pub on_estimate: Verdict,
    pub on_interval: Verdict,
    /// All of the above as a sentence.
    pub sentence: String,
}

/// One warning.
#[derive(Clone, Debug, Serialize, TS)]
pub struct WarningLine {
    pub severity: Severity,
    pub text: String,
}

/// A labelled line of text.
#[derive(Clone, Debug, Serialize, TS)]
pub struct LabelledText {
    pub label: String,
    pub text: String,
}

impl Evaluation {
    /// Puts the results into words and tables.
    pub fn present(&self) -> Presentation {
        let models: Vec<ModelPresentation> = (self.models.iter())
            .map(|model| ModelPresentation {
                sentences: sentences::about(self, model),
                headlines: headlines::figures(self, model),
                verdicts: headlines::verdicts(self, model),
            })
            .collect();
        let mut tables = vec![cohort::flow_table(self), cohort::class_table(self)];
        tables.extend(comparison::tables(self));
        for (at, model) in models.iter().enumerate() {
            let own = headlines::tables(self, &self.models[at], model)
                .into_iter()
                .chain(class_tables::all(self, at));
            tables.extend(own.map(|table| table.about(self, at)));
        }
        tables.retain(|table| !table.rows.is_empty() || table.topic == TableTopic::Subgroups);
        Presentation {
            cohort: cohort::sentence(self),
            models,
            comparison: comparison::sentences(self),
            warnings: self.warnings.iter().map(|warning| self.warning_line(warning)).collect(),
            tables,
            methods: methods::paragraphs(self),
            limits: methods::limits(self),
            statements: methods::statements(self),
            provenance: methods::provenance(self),
            disclaimer: DISCLAIMER.to_owned(),
        }
    }

    /// The evaluation together with its wording.
    pub fn view(self) -> EvaluationView {
        EvaluationView { presentation: self.present(), evaluation: self }
    }

    fn warning_line(&self, warning: &ResultWarning) -> WarningLine {
        let text = match &warning.models[..] {
            [] => warning.text.clone(),
            models => format!("{}: {}", self.model_names(models.iter().copied()), warning.text),
        };
        WarningLine { severity: warning.severity, text }
    }
}
