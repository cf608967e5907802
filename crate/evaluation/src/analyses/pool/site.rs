//! What is known of one site: the saved site summary. Evaluations and published rows are read into it too.

use cxr_cohort::LabelPolicy;
use cxr_saved::Format;
use cxr_stats::pooling::{SiteAuroc, SiteShare};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::plan::is_name;

pub(super) const SITE_SUMMARY: Format = Format {
    name: "cxr-eval-site-summary",
    noun: "site summary",
    version: 1,
    max_bytes: 1 << 20,
    sealed: true,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Site {
    /// As it was typed. Empty if it was not.
    #[serde(rename = "site")]
    pub name: String,
    pub software: Option<String>,
    /// The model's name as it was typed.
    pub model: Option<String>,
    /// Known where cxr-eval ran the model itself.
    pub model_sha256: Option<String>,
    pub recipe_sha256: Option<String>,
    pub protocol: Option<Counting>,
    /// Counts below this are hidden.
    pub minimum: u32,
    pub cases: Option<Span<u32>>,
    pub patients: Option<Span<u32>>,
    /// The cases without any score, if they were left out.
    pub failed_and_left_out: Option<Span<u32>>,
    /// Whether the cases are a weighted sample. The counts are then of cases read, and only the estimates are pooled.
    pub weighted: bool,
    /// Whether a filter chose the cases.
    pub filtered: bool,
    pub classes: Vec<SiteClass>,
}

/// The choices of a protocol that decide what is counted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Counting {
    pub name: String,
    pub failed: LabelPolicy,
    pub uncertain: LabelPolicy,
    /// Of these and the others, but of none that differ with a site's files, such as the names of columns.
    pub sha256: String,
}

/// A number, or a range that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, or its \"from\" and \"to\"")]
pub(super) enum Span<T> {
    Exact(T),
    Between { from: T, to: T },
}

/// One finding at one site.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SiteClass {
    pub name: String,
    pub rule: Option<Rule>,
    /// For "any of these findings", those findings.
    pub members: Vec<(String, Rule)>,
    pub counts: Option<Counts>,
    /// The positive and the negative cases, where there is no threshold to split them.
    pub sides: Option<[u32; 2]>,
    /// For positive and for negative cases, how many are worth one independent case. 1 if absent.
    pub design_effects: Option<[f64; 2]>,
    pub sensitivity: Option<Measured>,
    pub specificity: Option<Measured>,
    pub auroc: Option<Span<f64>>,
    pub auroc_se: Option<f64>,
    pub withheld: Option<Withheld>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Counts {
    pub tp: Span<u32>,
    pub r#fn: Span<u32>,
    pub fp: Span<u32>,
    pub tn: Span<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Measured {
    pub estimate: f64,
    pub se: f64,
}

/// How scores became yes or no.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Rule {
    Threshold(f64),
    /// Chosen or recalibrated on the site's own cases. Such a threshold is one case's score, and is not given.
    FittedHere,
    Argmax,
    Given,
    Unset,
}

/// Why a finding has no counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Withheld {
    FewPatients,
    /// A count is small, and no other is large enough to hide it.
    SmallTable,
    /// A count is small, and the way in which the threshold was chosen would give it away.
    FittedThreshold,
    /// A count is small, and the weighted estimates would give it away.
    Weighted,
    /// It adds up with other findings, and one of them has a small count.
    Linked,
}

impl<T: Copy + Into<f64>> Span<T> {
    pub fn ends(self) -> (f64, f64) {
        match self {
            Self::Exact(value) => (value.into(), value.into()),
            Self::Between { from, to } => (from.into(), to.into()),
        }
    }

    pub fn exact(self) -> Option<T> {
        if let Self::Exact(value) = self { Some(value) } else { None }
    }

    pub fn overlaps(self, other: Self, tolerance: f64) -> bool {
        self.ends().0 <= other.ends().1 + tolerance && other.ends().0 <= self.ends().1 + tolerance
    }

    fn lies_within(self, most: f64) -> bool {
        let (from, to) = self.ends();
        0.0 <= from && from <= to && to <= most
    }
}

impl Counts {
    pub const KEYS: [&str; 4] = ["tp", "fn", "fp", "tn"];

    pub fn of([tp, r#fn, fp, tn]: [Span<u32>; 4]) -> Self {
        Self { tp, r#fn, fp, tn }
    }

    /// Follows [`Self::KEYS`].
    pub fn cells(self) -> [Span<u32>; 4] {
        [self.tp, self.r#fn, self.fp, self.tn]
    }
}

impl SiteClass {
    /// Sensitivity and specificity, where the counts say anything of them.
    pub fn shares(&self, weighted: bool) -> [Option<SiteShare>; 2] {
        let Some(Counts { tp, r#fn, fp, tn }) = self.counts else { return [None; 2] };
        let sides = [(tp, r#fn, self.sensitivity), (tn, fp, self.specificity)];
        [0, 1].map(|side| {
            let (right, wrong, measured) = sides[side];
            let (mut right, mut wrong) = (right.ends(), wrong.ends());
            if weighted {
                let (share, read) = (measured?.estimate, right.0 + wrong.0);
                [right, wrong] = [share, 1.0 - share].map(|part| (part * read, part * read));
            }
            let design_effect = self.design_effects.map_or(1.0, |own| own[side]);
            (right.0 + wrong.0 > 0.0).then_some(SiteShare { right, wrong, design_effect })
        })
    }

    /// The AUROC, and whether its standard error was rebuilt from the numbers of cases.
    pub fn auroc(&self, weighted: bool, rebuild: bool) -> Option<(SiteAuroc, bool)> {
        let (ends, effects) = (self.auroc?.ends(), self.design_effects.unwrap_or([1.0; 2]));
        let sizes = match (self.sides, self.shares(weighted)) {
            (Some(sides), _) => Some([0, 1].map(|side| f64::from(sides[side]) / effects[side])),
            (_, [Some(positives), Some(negatives)]) => Some([positives.size(), negatives.size()]),
            _ => None,
        };
        let rebuilt =
            sizes.map(|[positives, negatives]| (SiteAuroc::from_sizes(ends, positives, negatives), true));
        let given = self.auroc_se.and_then(|error| Some((SiteAuroc::with_error(ends, error)?, false)));
        if rebuild { rebuilt.or(given) } else { given.or(rebuilt) }
    }

    fn is_possible(&self) -> bool {
        is_name(&self.name)
            && self.counts.iter().flat_map(|counts| counts.cells()).all(|cell| cell.lies_within(f64::MAX))
            && self.sides.iter().flatten().all(|&side| side > 0)
            && self.design_effects.iter().flatten().all(|effect| (1e-3..1e9).contains(effect))
            && self.sensitivity.iter().chain(&self.specificity).all(|own| (0.0..=1.0).contains(&own.estimate))
            && self.auroc.is_none_or(|auroc| auroc.lies_within(1.0))
            && self.auroc_se.is_none_or(|error| (0.0..=1.0).contains(&error))
    }
}

impl Site {
    /// The saved form: a line for each field that has a value, and for each finding.
    pub fn to_json(&self) -> String {
        let is_stated =
            |value: &Value| !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty());
        let mut body = serde_json::json!(self);
        for class in body["classes"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
            class.retain(|_, value| is_stated(value));
        }
        let line = |(name, value): (&String, &Value)| match value.as_array() {
            Some(classes) => {
                let classes: Vec<String> = classes.iter().map(|class| format!("    {class}")).collect();
                format!("  \"{name}\": [\n{}\n  ]", classes.join(",\n"))
            }
            None => format!("  \"{name}\": {value}"),
        };
        let lines: Vec<String> =
            SITE_SUMMARY.stamped(&body).as_object().into_iter().flatten().map(line).collect();
        format!("{{\n{}\n}}\n", lines.join(",\n"))
    }

    /// Whether it has findings, and only names and numbers that there can be.
    pub fn is_possible(&self) -> bool {
        is_name(&self.name) && !self.classes.is_empty() && self.classes.iter().all(SiteClass::is_possible)
    }

    pub fn class(&self, name: &str) -> Option<&SiteClass> {
        self.classes.iter().find(|class| class.name == name)
    }
}
