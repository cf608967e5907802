//! The model against readers, and readers with and without it.

use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::step::{StepFiles, StepOutcome};

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(default, deny_unknown_fields)]
pub struct ReadersPlan {}

impl ReadersPlan {
    pub(crate) fn validate(&self) -> Result<(), Refusal> {
        Ok(())
    }
}

pub(crate) fn run(_files: StepFiles, _protocol: &Protocol) -> Result<StepOutcome, Refusal> {
    Err(Refusal::setting("readers", "this step is not built.", ""))
}

#[doc(hidden)]
pub fn declarations() -> String {
    crate::declare![ReadersPlan, AgainstReaders]
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(default, deny_unknown_fields)]
pub struct AgainstReaders {}

pub(crate) fn section(_evaluation: &crate::Evaluation) -> Option<crate::Section> {
    None
}

pub(crate) fn rows(_rows: &mut crate::export::rows::Rows) {}

/// Readings, joined to a study's cases.
pub struct Readings {
    /// For the screen only.
    pub guesses: Vec<cxr_cohort::Guess>,
    /// For the screen only.
    pub remarks: Vec<String>,
}

impl Readings {
    pub fn join(
        _study: &crate::Study,
        _truth: &cxr_cohort::Source,
        _readings: &[&cxr_cohort::Source],
    ) -> Result<Self, Refusal> {
        Ok(Self { guesses: Vec::new(), remarks: Vec::new() })
    }

    /// Adds the comparison to an evaluation of the same study.
    pub fn compare(&self, _study: &crate::Study, _evaluation: &mut crate::Evaluation) {}
}
