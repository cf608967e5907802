//! The TypeScript declarations of every value that crosses the boundary.

use cxr_evaluation::{agree, comparison, declare, monitor, pool, readers, report, sample};
use wasm_bindgen::prelude::*;

/// The TypeScript declarations of the values that cross the boundary.
#[wasm_bindgen]
pub fn declarations() -> String {
    let steps = [
        sample::declarations,
        agree::declarations,
        readers::declarations,
        monitor::declarations,
        pool::declarations,
    ];
    [cohort, evaluation, stats, bindings, comparison::declarations, report::declarations]
        .into_iter()
        .chain(steps)
        .map(|part| part())
        .collect()
}

fn cohort() -> String {
    use cxr_cohort::*;
    declare![
        Caution,
        Choice,
        Collapse,
        ColumnRole,
        DatasetRules,
        FailureReason,
        FileReading,
        Filter,
        FilterEffect,
        FilterTest,
        Guess,
        HiddenRows,
        IdMatch,
        Label,
        LabelCounts,
        LabelPolicy,
        LeadingZeros,
        Leakage,
        LeakedIds,
        LedgerSummary,
        LeftOutCount,
        LeftOutReason,
        LeftOutRow,
        MatchCount,
        MonteCarlo,
        Preview,
        PreviewColumn,
        Reading,
        Reduce,
        RoleDoubt,
        RoleDoubtKind,
        RoundedPatients,
        ScoreKind,
        Shortcut,
        SplitPart,
        SplitPlan,
        TableLayout,
        TableLedger,
        TableRole,
        Unlisted,
        Unmatched
    ]
}

fn evaluation() -> String {
    use cxr_evaluation::*;
    declare![
        Aim,
        Block,
        CaseQuery,
        CaseRow,
        Cell,
        CellSubject,
        ChangedCalls,
        Chosen,
        ClassDetail,
        ClassFailures,
        ClassGroup,
        ClassGroups,
        ClassSummary,
        CohortSummary,
        ComparisonPlan,
        Concern,
        Criterion,
        CriterionCheck,
        CriterionVerdict,
        DecidePlan,
        Decided,
        DecisionRule,
        Decisions,
        Document,
        Evaluation,
        EvaluationView,
        EvenCall,
        ExportForm,
        Failed,
        Failures,
        FigurePlan,
        FittedLine,
        Footnote,
        FrequencyBands,
        Gap,
        Headline,
        HeadlineFigure,
        InputDigest,
        LabelledText,
        Leaderboard,
        Line,
        Lock,
        MadeFile,
        MissingClasses,
        ModelPresentation,
        ModelResult,
        ModelThresholds,
        Origin,
        OtherCount,
        OutcomeCell,
        PairedComparison,
        PilotUse,
        PlanGoal,
        PlanMethod,
        PlanRequest,
        PlanTarget,
        Presentation,
        Protocol,
        Recalibrate,
        ReportPlan,
        ResultWarning,
        RunRanks,
        RunRecord,
        RunSpread,
        Scoped<()>,
        Section,
        Severity,
        Slot,
        Standing,
        Step,
        StepOutcome,
        StudyPlan,
        SubgroupColumn,
        SubgroupLevel,
        SubgroupPlan,
        SubgroupResult,
        Table,
        TableTopic,
        TextTable,
        ThresholdChoice,
        Unranked,
        VerdictLine,
        WarningLine,
        Zone,
        ZoneLimits,
        Zones
    ]
}

fn stats() -> String {
    use cxr_stats::*;
    declare![
        AurocInterval,
        Binning,
        Bound,
        Curves,
        DecisionPoint,
        Difference,
        Estimate,
        HistogramBin,
        IntervalChoice,
        IntervalMethod,
        Judgement,
        Metric,
        MetricUnit,
        Note,
        PrPoint,
        Reason,
        ReliabilityBin,
        RocPoint,
        Scope,
        StatsSettings,
        TestMethod,
        TwoByTwo,
        Verdict
    ]
}

fn bindings() -> String {
    use cxr_bindings::boundary::ScoringError;
    use cxr_bindings::protocols::MetricInfo;
    use cxr_bindings::scorer::*;

    use crate::plan::*;
    use crate::steps::*;
    declare![
        ScoringError,
        MetricInfo,
        PilotFile,
        PilotNames,
        PlanFiles,
        Planned,
        Joined,
        NamedText,
        PredictionSelection,
        StatedScores,
        TableSelection,
        SlottedName,
        StepView
    ]
}
