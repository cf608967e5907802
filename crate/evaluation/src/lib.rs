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

#![forbid(unsafe_code)]

mod analyses;
mod declarations;
mod export;
mod limits;
mod names;
mod present;
mod protocol;
mod refusal;
pub mod report;
mod results;
mod saved;
mod scoring;
mod step;

pub use analyses::comparison::result::{
    ChangedCalls, Leaderboard, PairedComparison, RunRanks, Standing, Unranked,
};
pub use analyses::decide::plan::{Aim, DecidePlan, Line, Lock, Recalibrate, ZoneLimits};
pub use analyses::decide::result::{Chosen, Decided, FittedLine, Origin, ThresholdChoice, Zone, Zones};
pub use analyses::failures::result::{ClassFailures, Failed, Failures, MissingClasses};
pub use analyses::plan::pilot::Pilot;
pub use analyses::plan::request::PlanRequest;
pub use analyses::plan::result::{PilotUse, PlanGoal, PlanMethod, PlanTarget, StudyPlan};
pub use analyses::plan::rows::PlanForm;
pub use analyses::subgroups::result::{Gap, SubgroupColumn, SubgroupLevel, SubgroupResult};
pub use analyses::{agree, comparison, monitor, pool, readers, sample};
pub use cxr_saved::{from_json_value, saved_format};
pub use declarations::declaration;
pub use export::ExportForm;
pub use limits::{MAX_EVALUATION_BYTES, MAX_PROTOCOL_BYTES};
pub use present::document::{Block, Document, FigurePlan, Section};
pub use present::lines::{HeadlineFigure, LabelledText, VerdictLine, WarningLine};
pub use present::number::{NumberStyle, threshold as written_threshold};
pub use present::table::{Cell, CellSubject, Footnote, Table, TableTopic, TextTable};
pub use present::{EvaluationView, ModelPresentation, Presentation};
pub use protocol::{
    ClassGroups, ComparisonPlan, Criterion, CriterionCheck, Decisions, EvenCall, FrequencyBands, Headline,
    ModelThresholds, Protocol, ReportPlan, SubgroupPlan,
};
pub use refusal::Refusal;
pub use results::judged::{CriterionVerdict, OtherCount, OutcomeCell, RunSpread};
pub use results::scoped::Scoped;
pub use results::warning::{Concern, ResultWarning, Severity};
pub use results::{
    ClassDetail, ClassGroup, ClassSummary, CohortSummary, DecisionRule, Evaluation, InputDigest, ModelResult,
    RunRecord,
};
pub use scoring::cases::{CaseQuery, CaseRow};
pub use scoring::study::{Depth, Study};
pub use step::{MadeFile, Slot, Step, StepFile, StepOutcome};
