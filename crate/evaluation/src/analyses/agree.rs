//! Agreement among readers, and the truth that they make together.

use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::step::{StepFiles, StepOutcome};

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(default, deny_unknown_fields)]
pub struct AgreePlan {}

impl AgreePlan {
    pub(crate) fn validate(&self) -> Result<(), Refusal> {
        Ok(())
    }
}

pub(crate) fn run(_files: StepFiles, _protocol: &Protocol) -> Result<StepOutcome, Refusal> {
    Err(Refusal::setting("agree", "this step is not built.", ""))
}

#[doc(hidden)]
pub fn declarations() -> String {
    crate::declare![AgreePlan, TruthMaking]
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(default, deny_unknown_fields)]
pub struct TruthMaking {}

pub(crate) fn section(_evaluation: &crate::Evaluation) -> Option<crate::Section> {
    None
}

pub(crate) fn rows(_rows: &mut crate::export::rows::Rows) {}

impl crate::Evaluation {
    /// States how the truth was made, from what `agree` saved as JSON. `file` is for messages.
    pub fn add_agreement(&mut self, _file: &str, _text: &str) -> Result<(), Refusal> {
        Ok(())
    }
}
