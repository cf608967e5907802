//! The protocol's choices for a site's summary, and for pooling.

use std::collections::BTreeMap;

use cxr_cohort::Choice;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::refusal::Refusal;

/// The most characters in the name of a site, a model or a finding.
pub(super) const LONGEST_NAME: usize = 200;

/// What a site shares, and how sites are pooled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct PoolPlan {
    /// The name that the site's summary gives it.
    pub site: Option<String>,
    /// The model and its version, as the site's summary names them.
    pub product: Option<String>,
    /// Which of an evaluation's models to take, counted from 1.
    pub model: Option<u32>,
    /// The summary hides counts below this. By default the report's `smallest_subgroup`; 0 hides nothing.
    pub minimum: Option<u32>,
    /// The findings to send, or to pool. All if empty.
    #[ts(as = "Option<Vec<String>>", optional)]
    pub classes: Vec<String>,
    /// The ways in which sites may differ or repeat.
    #[ts(as = "Option<Vec<Mismatch>>", optional)]
    pub allow: Vec<Mismatch>,
    /// Sites not to pool, by name.
    #[ts(as = "Option<Vec<String>>", optional)]
    pub leave_out: Vec<String>,
    /// The name to pool a finding under, by the name that some sites give it.
    #[ts(as = "Option<BTreeMap<String, String>>", optional)]
    pub same_class: BTreeMap<String, String>,
    /// Where half a case is added if a count is 0.
    #[ts(as = "Option<Correction>", optional)]
    pub correction: Correction,
    /// Whether every AUROC's standard error is rebuilt from the numbers of cases, even where a site gives one.
    #[ts(as = "Option<bool>", optional)]
    pub rebuild_errors: bool,
}

/// A way in which sites differ or repeat. Unless it is allowed, it stops the pooling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Mismatch {
    Model,
    /// Each finding is then pooled over the sites that have it.
    Classes,
    Threshold,
    Protocol,
    /// Sites with the same figures. If this is allowed, they count once.
    Copies,
    /// The same, but if this is allowed they are different sites.
    Lookalikes,
    /// Sites with one name and different figures, which are then numbered.
    Names,
}

/// Where half a case is added to each of the four counts if one of them is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Correction {
    /// At every site. The default.
    #[default]
    AllSites,
    /// Only at the sites that have a 0.
    ZeroSites,
}

pub(super) fn is_name(text: &str) -> bool {
    text.chars().count() <= LONGEST_NAME && !text.contains(char::is_control)
}

impl PoolPlan {
    pub(crate) fn validate(&self) -> Result<(), Refusal> {
        let mut names = self.site.iter().chain(&self.product).chain(self.same_class.values());
        if !names.all(|name| is_name(name)) {
            let fix = format!("Give one line of at most {LONGEST_NAME} characters.");
            return Err(Refusal::setting("pool", "a name is too long, or has several lines.", fix));
        }
        if self.allow.contains(&Mismatch::Copies) && self.allow.contains(&Mismatch::Lookalikes) {
            let problem = "sites with the same figures cannot be both copies and lookalikes.";
            return Err(Refusal::setting("pool.allow", problem, "Keep one of the two."));
        }
        Ok(())
    }
}

/// An answer that sets one field of the plan, and adds `flag` once for each of `values`.
pub(super) fn choice(label: &str, (field, value): (&str, Value), flag: &str, values: &[String]) -> Choice {
    let with_value = |value: &String| {
        let is_plain = value.chars().all(|c| c.is_alphanumeric() || "_-=.,".contains(c));
        let word = if is_plain { value.clone() } else { format!("'{}'", value.replace('\'', r"'\''")) };
        format!("--{flag}{}{word}", if value.starts_with('-') { '=' } else { ' ' })
    };
    let flag = values.iter().map(with_value).collect::<Vec<_>>().join(" ");
    Choice { label: label.to_owned(), flag, patch: json!({ "pool": { field: value } }) }
}
