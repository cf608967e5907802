//! Choosing whom to read, and carrying the result back to the population.

use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::step::{StepFiles, StepOutcome};

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(default, deny_unknown_fields)]
pub struct SamplePlan {}

impl SamplePlan {
    pub(crate) fn validate(&self) -> Result<(), Refusal> {
        Ok(())
    }
}

pub(crate) fn run(_files: StepFiles, _protocol: &Protocol) -> Result<StepOutcome, Refusal> {
    Err(Refusal::setting("sample", "this step is not built.", ""))
}

#[doc(hidden)]
pub fn declarations() -> String {
    crate::declare![SamplePlan, Sampling]
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(default, deny_unknown_fields)]
pub struct Sampling {}

pub(crate) fn section(_evaluation: &crate::Evaluation) -> Option<crate::Section> {
    None
}

pub(crate) fn rows(_rows: &mut crate::export::rows::Rows) {}

impl crate::Study {
    /// As [`Study::new`](Self::new), for cases that `sample` drew.
    pub fn of_sample(
        inputs: &cxr_cohort::Inputs,
        _sample: &cxr_cohort::Source,
        protocol: &Protocol,
        run: Option<crate::RunRecord>,
    ) -> Result<Self, Refusal> {
        Self::new(inputs, protocol, run)
    }
}
