//! Following a model over time.

use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::step::{StepFiles, StepOutcome};

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(default, deny_unknown_fields)]
pub struct MonitorPlan {}

impl MonitorPlan {
    pub(crate) fn validate(&self) -> Result<(), Refusal> {
        Ok(())
    }
}

pub(crate) fn run(_files: StepFiles, _protocol: &Protocol) -> Result<StepOutcome, Refusal> {
    Err(Refusal::setting("monitor", "this step is not built.", ""))
}

#[doc(hidden)]
pub fn declarations() -> String {
    crate::declare![MonitorPlan]
}
