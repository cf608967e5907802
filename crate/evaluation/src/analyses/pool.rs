//! Site summaries, and pooling them.

use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::step::{StepFiles, StepOutcome};

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(default, deny_unknown_fields)]
pub struct PoolPlan {}

impl PoolPlan {
    pub(crate) fn validate(&self) -> Result<(), Refusal> {
        Ok(())
    }
}

pub(crate) fn run(_files: StepFiles, _protocol: &Protocol) -> Result<StepOutcome, Refusal> {
    Err(Refusal::setting("pool", "this step is not built.", ""))
}

#[doc(hidden)]
pub fn declarations() -> String {
    crate::declare![PoolPlan]
}

/// What a site sends to be pooled: the document shows all that the file, of kind `site_summary`, holds.
pub fn site_summary(_evaluation: &crate::Evaluation, _plan: &PoolPlan) -> Result<StepOutcome, Refusal> {
    Err(Refusal::setting("pool", "this step is not built.", ""))
}
