//! The TypeScript declarations of every value that crosses the boundary.

use ts_rs::{Config, TS};
use wasm_bindgen::prelude::*;

use crate::{boundary, plan, protocols, scorer};

fn declaration<T: TS>() -> String {
    format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&Config::default()))
}

/// The TypeScript declarations of the values that cross the boundary.
// Each is named, because ts-rs derives its walk over a type's fields in a random order, so that no two builds
// would give the same bytes. `npm run lint` finds a type that is missing.
#[wasm_bindgen]
pub fn declarations() -> String {
    macro_rules! declare {
        ($($module:ident::{$($name:ident $(<$inner:ty>)?),*}),*) => {
            [$($(declaration::<$module::$name $(<$inner>)?>()),*),*]
        };
    }
    declare![
        cxr_cohort::{
            FailureReason, FilterEffect, HiddenRows, RoleDoubt, RoleDoubtKind, RoundedPatients, Unlisted,
            Caution, Choice, Collapse, ColumnRole, DatasetRules, FileReading, Filter, FilterTest, Guess, IdMatch,
            Label, LabelCounts, LabelPolicy, LeadingZeros, Leakage, LeakedIds, LedgerSummary, LeftOutCount,
            LeftOutReason, LeftOutRow, MatchCount, MonteCarlo, Preview, PreviewColumn, Reading, Reduce,
            ScoreKind, Shortcut, SplitPart, SplitPlan, TableLayout, TableLedger, TableRole, Unmatched
        },
        cxr_evaluation::{
            Aim, Chosen, DecidePlan, Decided, FittedLine, Line, Lock, Origin, Recalibrate, ThresholdChoice, Zone,
            ZoneLimits, Zones,
            Block, CaseQuery, CaseRow, Cell, CellSubject, ChangedCalls, ClassFailures, Concern, Document, Failed,
            Failures, FigurePlan, Footnote, Gap, MissingClasses, ModelThresholds, OtherCount, Section, Table, Unranked,
            ClassDetail, ClassGroup, ClassGroups, ClassSummary, CohortSummary,
            ComparisonPlan, Criterion, CriterionCheck, CriterionVerdict, DecisionRule, Decisions, Evaluation,
            EvaluationView, EvenCall, ExportForm, FrequencyBands, Headline, HeadlineFigure, InputDigest,
            LabelledText, Leaderboard, ModelPresentation, ModelResult, OutcomeCell, PairedComparison,
            Presentation, Protocol, ReportPlan, ResultWarning, RunRanks, RunRecord, RunSpread, Scoped<()>,
            Severity, Standing, SubgroupColumn, SubgroupLevel, SubgroupPlan, SubgroupResult, TableTopic,
            TextTable, VerdictLine, WarningLine
        },
        cxr_stats::{
            AurocInterval, Binning, Bound, Curves, DecisionPoint, Difference, Estimate, HistogramBin,
            IntervalChoice, IntervalMethod, Judgement, Note, Reason,
            Metric, MetricUnit, PrPoint, ReliabilityBin, RocPoint, Scope,
            StatsSettings, TestMethod, TwoByTwo, Verdict
        },
        boundary::{ScoringError},
        cxr_evaluation::{PilotUse, PlanGoal, PlanMethod, PlanRequest, PlanTarget, StudyPlan},
        plan::{PilotFile, PilotNames, PlanFiles, Planned},
        protocols::{MetricInfo},
        scorer::{Joined, PredictionSelection, StatedScores, TableSelection}
    ]
    .concat()
}
