//! A protocol and a cohort to an Evaluation, with its text, CSV and JSON forms.
//!
//! A [`Protocol`] holds every choice. A [`Study`] joins the tables under it and answers questions about cases.
//! An [`Evaluation`] is the result without identifiers, which [`Evaluation::present`] puts into words and
//! [`Evaluation::export`] into files.
//!
//! ```
//! use cxr_cohort::{Inputs, PredictionSource, Source};
//! use cxr_evaluation::{Depth, Protocol, Study};
//!
//! let truth = Source::open("truth.csv", b"id,effusion\na,1\nb,1\nc,0\nd,0\n")?;
//! let scores = Source::open("model.csv", b"id,effusion\na,0.9\nb,0.4\nc,0.3\nd,0.1\n")?;
//! let predictions = vec![PredictionSource { source: &scores, stated: None }];
//! let inputs = Inputs { truth: &truth, predictions, training: None, image_index: None };
//!
//! let evaluation = Study::new(&inputs, &Protocol::default(), None)?.evaluate(Depth::Full);
//! assert!(evaluation.present().models[0].sentences[0].starts_with("Found 1 of 2 positive cases"));
//! # Ok::<(), cxr_evaluation::Refusal>(())
//! ```

mod built_in;
mod cases;
mod class_groups;
mod evaluation;
mod export;
mod leaderboard;
mod levels;
mod limits;
mod measurement;
mod models;
mod names;
mod present;
mod protocol;
mod redaction;
mod refusal;
mod reopening;
mod saved;
mod scoped;
mod scores;
mod study;
mod subgroups;
mod summary;
mod validation;
mod warnings;

pub use cases::{CaseQuery, CaseRow, OutcomeCell};
pub use evaluation::{
    ClassDetail, ClassGroup, ClassSummary, CohortSummary, CriterionVerdict, DecisionRule, Evaluation,
    InputDigest, Leaderboard, ModelResult, PairedComparison, ResultWarning, RunRanks, RunRecord, RunSpread,
    Scoped, Severity, Standing, SubgroupColumn, SubgroupLevel, SubgroupResult,
};
pub use export::ExportForm;
pub use limits::{MAX_EVALUATION_BYTES, MAX_PROTOCOL_BYTES};
pub use present::{
    EvaluationView, HeadlineFigure, LabelledText, ModelPresentation, Presentation, TableTopic, TextTable,
    VerdictLine, WarningLine,
};
pub use protocol::{
    ClassGroups, ComparisonPlan, Criterion, CriterionCheck, Decisions, EvenCall, FrequencyBands, Headline,
    Protocol, ReportPlan, SubgroupPlan,
};
pub use refusal::Refusal;
pub use saved::{from_json_value, saved_format};
pub use study::{Depth, Study};
