//! Single lines of a presentation.

use cxr_stats::{Metric, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::results::warning::Severity;

/// One leading metric, formatted.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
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
    /// How many more would probably settle it, if it is inconclusive.
    pub more_patients: Option<u32>,
    /// All of the above as a sentence.
    pub sentence: String,
}

/// One warning.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WarningLine {
    pub severity: Severity,
    pub text: String,
}

/// A labelled line of text.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LabelledText {
    pub label: String,
    pub text: String,
}
