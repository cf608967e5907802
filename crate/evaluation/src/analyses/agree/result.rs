//! How a truth table was made, as it is saved. It holds no id and no reader's name.

use cxr_cohort::LabelPolicy;
use cxr_cohort::readings::AnswerScale;
use cxr_stats::Estimate;
use cxr_stats::agreement::Coefficient;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::AgreePlan;

/// Who read, how far they agreed, and what became of the cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct TruthMaking {
    /// The version of cxr-eval that made it.
    pub software: String,
    pub plan: AgreePlan,
    /// The level of the intervals.
    pub level: f64,
    /// The rating from which an answer counted as yes, if ratings were cut.
    pub positive_from: Option<f64>,
    /// What "unsure" counted as.
    pub unsure_as: LabelPolicy,
    /// Reader 1 first.
    pub readers: Vec<ReaderCounts>,
    pub adjudicators: u32,
    /// The adjudicators' answers on findings that were not disputed, which changed nothing.
    pub unused_adjudications: u32,
    /// Absent when no table says who the patients are.
    pub patients: Option<u32>,
    /// Over all findings: a case is disputed if any of its findings is.
    pub cases: CaseStages,
    pub findings: Vec<FindingAgreement>,
    /// Of every file of readings, adjudications among them.
    pub readings_sha256: Vec<String>,
    /// Of the truth table, without and with a byte order mark.
    pub truth_sha256: Vec<String>,
}

/// One reader's answers, over all cases and findings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ReaderCounts {
    /// Whether they saw the model's call.
    pub assisted: bool,
    pub given: u32,
    pub unsure: u32,
    pub unreadable: u32,
    pub missing: u32,
}

/// What became of some cases. `unread`, `unreadable`, `settled` and `disputed` sum to `listed`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct CaseStages {
    pub listed: u32,
    /// By too few readers.
    pub unread: u32,
    /// To more than half of their readers.
    pub unreadable: u32,
    /// By the rule.
    pub settled: u32,
    /// With a label that rests on one reader.
    pub read_once: u32,
    pub disputed: u32,
    /// The disputed ones that an adjudicator settled.
    pub adjudicated: u32,
    /// Read again because the model and the truth disagreed.
    pub looked_again: u32,
    /// By that second look.
    pub changed: u32,
    /// With a label in the end.
    pub labelled: u32,
}

impl CaseStages {
    /// The disputed cases that no adjudicator has settled.
    pub fn open(&self) -> u32 {
        self.disputed.saturating_sub(self.adjudicated)
    }
}

/// Agreement on one finding, among the first readers alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct FindingAgreement {
    pub name: String,
    pub scale: AnswerScale,
    pub cases: CaseStages,
    /// The cases labelled yes, for a finding that is yes or no.
    pub positives: Option<u32>,
    /// Empty with one reader.
    pub coefficients: Vec<(Coefficient, Estimate)>,
    /// Fleiss's kappa for each category against the rest.
    pub by_category: Vec<(String, Estimate)>,
    pub fleiss_z: Option<f64>,
}

impl FindingAgreement {
    pub fn coefficient(&self, wanted: Coefficient) -> Option<&Estimate> {
        self.coefficients.iter().find(|own| own.0 == wanted).map(|own| &own.1)
    }
}
