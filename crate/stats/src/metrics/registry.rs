//! The registry: every metric's key, name, meaning and range.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// How a metric's value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum MetricUnit {
    /// A number of cases.
    Count,
    /// A share from 0 to 1, which reads well in percent.
    Fraction,
    /// A score of at most 1, written as a decimal: AUROC, MCC, Brier.
    Index,
    /// A ratio or a coefficient, with no upper bound.
    Ratio,
    /// Cases per 1,000.
    PerThousand,
}

/// What a metric is computed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetricBasis {
    /// The truth alone: equal for every model on the same cases.
    Truth,
    /// The 2 x 2 table.
    Decisions,
    /// The order of the scores.
    Ranks,
    /// The probabilities.
    Probabilities,
    /// The likeliest of several mutually exclusive classes.
    TopLabel,
    /// The cases that have no usable score, which a [`crate::Sample`] does not hold: see [`crate::Share`].
    Failures,
}

struct Entry {
    key: &'static str,
    label: &'static str,
    explanation: &'static str,
    basis: MetricBasis,
    unit: MetricUnit,
    higher_is_better: Option<bool>,
    bounds: (f64, f64),
}

macro_rules! registry {
    ($($name:ident $key:literal $label:literal $basis:ident $unit:ident $better:ident $bounds:ident $explanation:literal;)*) => {
        /// A number that describes a classifier or its cohort. `docs/metrics.md` gives each formula.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
        #[serde(rename_all = "snake_case")]
        pub enum Metric {
            $(#[doc = $explanation] #[serde(rename = $key)] $name,)*
        }

        impl Metric {
            /// Every metric, in the order of the results CSV.
            pub const ALL: [Metric; [$($key),*].len()] = [$(Metric::$name),*];
        }

        static ENTRIES: [Entry; Metric::ALL.len()] = [$(Entry {
            key: $key,
            label: $label,
            explanation: $explanation,
            basis: MetricBasis::$basis,
            unit: MetricUnit::$unit,
            higher_is_better: $better,
            bounds: $bounds,
        }),*];
    };
}

const HIGHER: Option<bool> = Some(true);
const LOWER: Option<bool> = Some(false);
const NEITHER: Option<bool> = None;

const ZERO_TO_ONE: (f64, f64) = (0.0, 1.0);
const PLUS_MINUS_ONE: (f64, f64) = (-1.0, 1.0);
const UP_TO_ONE: (f64, f64) = (f64::NEG_INFINITY, 1.0);
const FROM_ZERO: (f64, f64) = (0.0, f64::INFINITY);
const UP_TO_1000: (f64, f64) = (0.0, 1000.0);
const ANY: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

registry! {
    Tp "tp" "True positives" Decisions Count HIGHER FROM_ZERO
        "Positive cases that the model called positive.";
    Fp "fp" "False positives" Decisions Count LOWER FROM_ZERO
        "Negative cases that the model called positive: false alarms.";
    Tn "tn" "True negatives" Decisions Count HIGHER FROM_ZERO
        "Negative cases that the model called negative.";
    Fn "fn" "False negatives" Decisions Count LOWER FROM_ZERO
        "Positive cases that the model called negative: misses.";
    Prevalence "prevalence" "Prevalence" Truth Fraction NEITHER ZERO_TO_ONE
        "The share of cases that are positive; also the average precision of a useless model.";
    Accuracy "accuracy" "Accuracy" Decisions Fraction HIGHER ZERO_TO_ONE
        "The share of all cases called correctly; it flatters a model when one answer is common.";
    MajorityBaseline "majority_baseline" "Always-majority accuracy" Truth Fraction NEITHER ZERO_TO_ONE
        "The accuracy of always giving the commonest answer, without looking at the image.";
    BalancedAccuracy "balanced_accuracy" "Balanced accuracy" Decisions Fraction HIGHER ZERO_TO_ONE
        "The mean of sensitivity and specificity; guessing scores 50%.";
    Sensitivity "sensitivity" "Sensitivity" Decisions Fraction HIGHER ZERO_TO_ONE
        "Of the positive cases, the share that the model found (also called recall).";
    Specificity "specificity" "Specificity" Decisions Fraction HIGHER ZERO_TO_ONE
        "Of the negative cases, the share that the model cleared.";
    Ppv "ppv" "PPV" Decisions Fraction HIGHER ZERO_TO_ONE
        "Of the cases called positive, the share that are (also called precision); it depends on prevalence.";
    Npv "npv" "NPV" Decisions Fraction HIGHER ZERO_TO_ONE
        "Of the cases called negative, the share that are; it depends on prevalence.";
    F1 "f1" "F1" Decisions Index HIGHER ZERO_TO_ONE
        "One number that is high only when both sensitivity and PPV are; it ignores true negatives.";
    BinaryMacroF1 "binary_macro_f1" "Macro-F1 of both answers" Decisions Index HIGHER ZERO_TO_ONE
        "The mean of F1 for finding positives and F1 for finding negatives.";
    Mcc "mcc" "MCC" Decisions Index HIGHER PLUS_MINUS_ONE
        "The correlation between calls and truth: 1 is perfect and 0 is guessing.";
    PositiveLikelihoodRatio "positive_likelihood_ratio" "Positive likelihood ratio" Decisions Ratio HIGHER FROM_ZERO
        "A positive call multiplies the odds of the finding by this; above 10 is strong.";
    NegativeLikelihoodRatio "negative_likelihood_ratio" "Negative likelihood ratio" Decisions Ratio LOWER FROM_ZERO
        "A negative call multiplies the odds of the finding by this; below 0.1 is strong.";
    FlaggedShare "flagged_share" "Share flagged" Decisions Fraction NEITHER ZERO_TO_ONE
        "The share of all cases called positive: the work that the model passes on.";
    ClearedShare "cleared_share" "Share cleared" Decisions Fraction NEITHER ZERO_TO_ONE
        "The share of all cases called negative: the work that the model could save.";
    MissesAmongCleared "misses_among_cleared" "Misses among the cleared" Decisions Fraction LOWER ZERO_TO_ONE
        "Of the cases called negative, the share that are positive; it depends on prevalence.";
    PpvAtPrevalence "ppv_at_prevalence" "PPV at the stated prevalence" Decisions Fraction HIGHER ZERO_TO_ONE
        "How often a positive call would be right at the prevalence you stated.";
    NpvAtPrevalence "npv_at_prevalence" "NPV at the stated prevalence" Decisions Fraction HIGHER ZERO_TO_ONE
        "How often a negative call would be right at the prevalence you stated.";
    MissesPer1000 "misses_per_1000" "Misses per 1,000" Decisions PerThousand LOWER UP_TO_1000
        "Positive cases missed among 1,000 examined, at the prevalence you stated.";
    FalseAlarmsPer1000 "false_alarms_per_1000" "False alarms per 1,000" Decisions PerThousand LOWER UP_TO_1000
        "Negative cases flagged among 1,000 examined, at the prevalence you stated.";
    FlaggedShareAtPrevalence "flagged_share_at_prevalence" "Share flagged at the stated prevalence" Decisions Fraction NEITHER ZERO_TO_ONE
        "The share of all cases that would be called positive at the prevalence you stated.";
    ClearedShareAtPrevalence "cleared_share_at_prevalence" "Share cleared at the stated prevalence" Decisions Fraction NEITHER ZERO_TO_ONE
        "The share of all cases that would be called negative at the prevalence you stated.";
    Auroc "auroc" "AUROC" Ranks Index HIGHER ZERO_TO_ONE
        "The chance that a positive case scores above a negative one; guessing scores 0.5.";
    PartialAuroc "partial_auroc" "Partial AUROC" Ranks Index HIGHER ZERO_TO_ONE
        "The area under the ROC curve over a range of specificity, by default 90 to 100%; at best, the range's width.";
    AveragePrecision "average_precision" "Average precision" Ranks Index HIGHER ZERO_TO_ONE
        "PPV averaged over every level of sensitivity; guessing scores the prevalence.";
    PrAucTrapezoid "pr_auc_trapezoid" "PR-AUC (trapezoid)" Ranks Index HIGHER ZERO_TO_ONE
        "The area under the precision-recall points joined by straight lines; it can flatter when scores tie.";
    SensitivityAtSpecificity "sensitivity_at_specificity" "Sensitivity at the stated specificity" Ranks Fraction HIGHER ZERO_TO_ONE
        "The best sensitivity of any threshold that keeps the specificity you stated; exploratory.";
    SpecificityAtSensitivity "specificity_at_sensitivity" "Specificity at the stated sensitivity" Ranks Fraction HIGHER ZERO_TO_ONE
        "The best specificity of any threshold that keeps the sensitivity you stated; exploratory.";
    YoudenIndex "youden_index" "Youden's index" Ranks Index HIGHER ZERO_TO_ONE
        "Sensitivity plus specificity minus 1 at the threshold that suits these cases best; exploratory.";
    Ece "ece" "ECE" Probabilities Index LOWER ZERO_TO_ONE
        "The average gap between the stated probability and how often the finding was there; 0 is best.";
    Brier "brier" "Brier score" Probabilities Index LOWER ZERO_TO_ONE
        "The mean squared gap between probability and truth; 0 is best.";
    CalibrationSlope "calibration_slope" "Calibration slope" Probabilities Ratio NEITHER ANY
        "1 is ideal; below 1 the probabilities are too extreme, above 1 too timid.";
    CalibrationIntercept "calibration_intercept" "Calibration intercept" Probabilities Ratio NEITHER ANY
        "0 is ideal; below 0 the model overstates the risk overall, above 0 it understates it.";
    NetBenefit "net_benefit" "Net benefit" Probabilities Index HIGHER UP_TO_ONE
        "True positives per case, less false alarms weighted by the threshold's odds; acting on nobody scores 0.";
    TopLabelAccuracy "top_label_accuracy" "Top-label accuracy" TopLabel Fraction HIGHER ZERO_TO_ONE
        "The share of cases whose likeliest class is the true one.";
    TopLabelBaseline "top_label_baseline" "Always-commonest-class accuracy" TopLabel Fraction NEITHER ZERO_TO_ONE
        "The top-label accuracy of always naming the commonest class, without looking at the image.";
    TopLabelEce "top_label_ece" "Top-label ECE" TopLabel Index LOWER ZERO_TO_ONE
        "The average gap between the confidence in the likeliest class and how often it was right; 0 is best.";
    FailureRate "failure_rate" "Failure rate" Failures Fraction LOWER ZERO_TO_ONE
        "The share of cases for which the model gave no usable score.";
}

impl Metric {
    fn entry(self) -> &'static Entry {
        &ENTRIES[self as usize]
    }

    /// The name in the results CSV and in protocols.
    pub fn key(self) -> &'static str {
        self.entry().key
    }

    /// The metric with this key.
    pub fn from_key(key: &str) -> Option<Metric> {
        Metric::ALL.into_iter().find(|metric| metric.key() == key)
    }

    /// The name on screen.
    pub fn label(self) -> &'static str {
        self.entry().label
    }

    /// One plain line for a clinician.
    pub fn explanation(self) -> &'static str {
        self.entry().explanation
    }

    /// `None` when neither direction is better.
    pub fn higher_is_better(self) -> Option<bool> {
        self.entry().higher_is_better
    }

    /// How the value is written.
    pub fn unit(self) -> MetricUnit {
        self.entry().unit
    }

    /// What the value is computed from.
    pub fn basis(self) -> MetricBasis {
        self.entry().basis
    }

    /// The least and the greatest possible value.
    pub fn bounds(self) -> (f64, f64) {
        self.entry().bounds
    }

    /// Whether it is given at a prevalence that the user states.
    pub fn needs_prevalence(self) -> bool {
        matches!(
            self,
            Self::PpvAtPrevalence
                | Self::NpvAtPrevalence
                | Self::MissesPer1000
                | Self::FalseAlarmsPer1000
                | Self::FlaggedShareAtPrevalence
                | Self::ClearedShareAtPrevalence
        )
    }

    /// Whether the threshold is chosen on the very cases that it is judged on.
    pub fn is_exploratory(self) -> bool {
        matches!(self, Self::SensitivityAtSpecificity | Self::SpecificityAtSensitivity | Self::YoudenIndex)
    }
}
