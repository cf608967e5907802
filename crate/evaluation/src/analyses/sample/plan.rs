//! The protocol's choices for drawing a sample and for weighing cases.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::refusal::Refusal;

/// The first five fields are for drawing, and the others for scoring.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct SamplePlan {
    /// The number of cases that can be read.
    #[ts(optional = nullable)]
    pub size: Option<u32>,
    /// Seeds the draw; 42 if unset.
    #[ts(optional = nullable)]
    pub seed: Option<u32>,
    /// The findings whose labels and calls make the strata. If empty, all that have a cheap label.
    #[ts(as = "Option<Vec<String>>", optional)]
    pub findings: Vec<String>,
    #[ts(as = "Option<DrawUnit>", optional)]
    pub draw: DrawUnit,
    /// Without a cheap label, read more of the flagged cases. That serves PPV, and costs sensitivity.
    #[ts(as = "Option<bool>", optional)]
    pub by_call: bool,
    /// The column that says how many cases of the population each case stands for.
    #[ts(optional = nullable)]
    pub weight_column: Option<String>,
    /// The column that says from which stratum each case was drawn.
    #[ts(optional = nullable)]
    pub stratum_column: Option<String>,
    /// Only some cases have a truth, and which do depends on the model's call and any `stratum_column`.
    #[ts(as = "Option<bool>", optional)]
    pub partial_verification: bool,
}

/// What is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DrawUnit {
    /// Patients, each with all their cases. The default.
    #[default]
    Patients,
    /// Single cases.
    Cases,
}

impl SamplePlan {
    /// Whether scoring finds weights in the tables themselves.
    pub fn asks_for_weights(&self) -> bool {
        self.weight_column.is_some() || self.partial_verification
    }

    pub(crate) fn validate(&self) -> Result<(), Refusal> {
        let (field, problem, fix) = match self {
            Self { size: Some(..10), .. } => {
                ("size", "a sample needs at least 10 cases.", "Give a larger number.")
            }
            Self { weight_column: Some(_), partial_verification: true, .. } => {
                ("weight_column", "partial verification makes its own weights.", "Use one of the two.")
            }
            Self { stratum_column: Some(_), .. } if !self.asks_for_weights() => {
                ("stratum_column", "strata need weights.", "Name the column of weights too.")
            }
            _ => return Ok(()),
        };
        Err(Refusal::setting(field, problem, fix))
    }
}
