//! What pooling found.

use cxr_saved::Format;
use cxr_stats::Metric;
use cxr_stats::pooling::Pooled;
use serde::{Deserialize, Serialize};

use super::plan::{Correction, Mismatch};
use super::site::Site;

pub(super) const POOLED: Format =
    Format { name: "cxr-eval-pooled", noun: "pooled result", version: 1, max_bytes: 128 << 20, sealed: true };

/// What is read of a saved [`Pooling`]. The rest is computed again.
#[derive(Deserialize)]
pub(super) struct SavedSites {
    pub sites: Vec<Site>,
}

#[derive(Serialize)]
pub(super) struct Pooling {
    pub software: &'static str,
    pub level: f64,
    pub correction: Correction,
    /// Those that were allowed.
    pub differences: Vec<Difference>,
    /// The sites that were given but not pooled.
    pub left_out: Vec<String>,
    pub classes: Vec<PooledClass>,
    pub sites: Vec<Site>,
}

/// Something on which sites do not agree.
#[derive(Serialize)]
pub(super) struct Difference {
    pub kind: Mismatch,
    /// For a threshold, the findings that it is about.
    pub class: Option<String>,
    /// The commonest first.
    pub variants: Vec<Variant>,
}

#[derive(PartialEq, Serialize)]
pub(super) struct Variant {
    pub value: String,
    pub sites: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct PooledClass {
    /// Empty if no site names it.
    pub name: String,
    /// Sensitivity, specificity and AUROC, where any site gives them.
    pub figures: Vec<PooledFigure>,
    /// Of the logits of sensitivity and specificity between sites.
    pub correlation: Option<f64>,
    /// Whether half a case was added to counts.
    pub corrected: bool,
}

#[derive(Serialize)]
pub(super) struct PooledFigure {
    pub metric: Metric,
    pub sites: Vec<SiteFigure>,
    /// Absent with only one site.
    pub pooled: Option<Pooled>,
    /// Whether sensitivity and specificity were fitted together.
    pub bivariate: bool,
}

/// One site's own figure.
#[derive(Serialize)]
pub(super) struct SiteFigure {
    pub site: String,
    /// The least and the most that it can be: the same, unless the site hid a count.
    pub value: (f64, f64),
    pub interval: (f64, f64),
    /// The cases that it rests on, if that is known.
    pub cases: Option<u32>,
    /// For an AUROC, whether its standard error was rebuilt from the numbers of cases.
    pub rebuilt: bool,
}

impl SiteFigure {
    pub fn exact(&self) -> Option<f64> {
        Some(self.value.0).filter(|&least| least == self.value.1)
    }
}
