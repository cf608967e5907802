//! What was decided for one model.

use cxr_stats::{Estimate, Metric, TwoByTwo};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The thresholds, zones and recalibrations of one model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Decided {
    pub choices: Vec<ThresholdChoice>,
    pub zones: Vec<Zones>,
    pub lines: Vec<FittedLine>,
}

/// A threshold that was chosen on these cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ThresholdChoice {
    pub class: usize,
    pub metric: Metric,
    pub at_least: f64,
    /// The patients on the side that the promise is about, and the fewest that it needs.
    pub patients: u32,
    pub needed: u32,
    /// Absent if no threshold keeps the promise.
    pub chosen: Option<Chosen>,
}

/// A threshold, and how it does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Chosen {
    /// For a combined class, the margin by which its members' thresholds move.
    pub threshold: f64,
    /// On the cases that it was chosen on.
    pub apparent: TwoByTwo,
    /// With each patient judged at a threshold that was chosen without them.
    pub cross_validated: TwoByTwo,
}

/// One class's cases between two thresholds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Zones {
    pub class: usize,
    pub rule_out: f64,
    pub rule_in: f64,
    /// Ruled out, undecided and ruled in.
    pub zones: [Zone; 3],
}

/// One of three zones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Zone {
    pub cases: u32,
    pub share: Estimate,
    /// The negative cases of the zone that is ruled in, and the positive cases of the others.
    pub errors: u32,
    pub error_rate: Estimate,
}

/// The recalibration in force for one class.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct FittedLine {
    pub class: usize,
    pub intercept: f64,
    pub slope: f64,
}

/// How these cases stand to those that the thresholds were chosen on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    ChosenHere,
    /// Locked earlier, on these very cases.
    LockedHere,
    /// Locked earlier, on other tables.
    Confirmation,
    /// Locked earlier, but changed since.
    Changed,
}

impl Decided {
    /// The choices that set their class's threshold: for each class, the first that found one.
    pub fn deciding(&self) -> impl Iterator<Item = &ThresholdChoice> {
        let of_classes = self.choices.chunk_by(|a, b| a.class == b.class);
        of_classes.filter_map(|choices| choices.iter().find(|choice| choice.chosen.is_some()))
    }
}
