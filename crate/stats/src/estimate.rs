//! A number with its interval, or the reason that there is none.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::note::{Note, Reason, worded};

/// How an interval was made. `docs/intervals.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum IntervalMethod {
    /// Wilson's score interval, counting patients who each hold as many cases as the others.
    Wilson,
    /// DeLong's variance on the logit scale.
    DelongLogit,
    /// DeLong's variance on the AUROC's own scale.
    DelongWald,
    /// Obuchowski's clustered variance on the logit scale.
    ObuchowskiLogit,
    /// Obuchowski's clustered variance on the AUROC's own scale.
    ObuchowskiWald,
    /// The bootstrap standard error on the logit scale.
    BootstrapLogit,
    /// Quantiles of the patient bootstrap.
    Percentile,
    /// The span of the percentile interval and the bias-corrected patient jackknife, widened for uneven patients.
    PercentileJackknife,
    /// The estimate plus or minus a bootstrap bound on the change in bin gaps.
    BinGapBound,
    /// Wald's interval with a cluster-robust variance.
    RobustWald,
    /// Two Wilson intervals combined by recovering their variances (MOVER).
    WilsonMover,
    /// Student's t across runs.
    StudentT,
    /// The span of Student's t across runs and the mean of the runs' own intervals.
    RunsSpan,
    /// Wilson's interval on the effective size from the jackknife, for uneven patients.
    WilsonJackknife,
    /// The leave-one-patient-out jackknife on the logit scale, with Student's t, for uneven patients.
    JackknifeLogit,
    /// The same on the AUROC's own scale.
    JackknifeWald,
    /// [`Self::BootstrapLogit`], widened for uneven patients.
    BootstrapLogitWidened,
    /// [`Self::Percentile`], likewise.
    PercentileWidened,
    /// [`Self::BinGapBound`], likewise.
    BinGapBoundWidened,
    /// [`Self::RobustWald`], likewise.
    RobustWaldWidened,
    /// The posterior of a weighted share.
    Posterior,
    /// Two of those, combined by MOVER.
    PosteriorMover,
    /// The linearised variance of a weighted AUROC, on the logit scale.
    WeightedLogit,
    /// The same on the AUROC's own scale.
    WeightedWald,
}

impl IntervalMethod {
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Wilson => ("wilson", "Wilson"),
            Self::DelongLogit => ("delong_logit", "DeLong, logit scale"),
            Self::DelongWald => ("delong_wald", "DeLong, Wald form"),
            Self::ObuchowskiLogit => ("obuchowski_logit", "Obuchowski's clustered DeLong, logit scale"),
            Self::ObuchowskiWald => ("obuchowski_wald", "Obuchowski's clustered DeLong, Wald form"),
            Self::BootstrapLogit => ("bootstrap_logit", "bootstrap standard error, logit scale"),
            Self::Percentile => ("percentile", "percentile bootstrap"),
            Self::PercentileJackknife => {
                ("percentile_jackknife", "span of percentile bootstrap and jackknife")
            }
            Self::BinGapBound => ("bin_gap_bound", "conservative bootstrap bound on bin gaps"),
            Self::RobustWald => ("robust_wald", "cluster-robust Wald"),
            Self::WilsonMover => ("wilson_mover", "Wilson intervals combined by MOVER"),
            Self::StudentT => ("student_t", "Student's t across runs"),
            Self::RunsSpan => ("runs_span", "span of Student's t across runs and the runs' own intervals"),
            Self::WilsonJackknife => ("wilson_jackknife", "Wilson on the patient jackknife's effective size"),
            Self::JackknifeLogit => ("jackknife_logit", "patient jackknife, logit scale"),
            Self::JackknifeWald => ("jackknife_wald", "patient jackknife, Wald form"),
            Self::BootstrapLogitWidened => {
                ("bootstrap_logit_widened", "widened bootstrap standard error, logit scale")
            }
            Self::PercentileWidened => ("percentile_widened", "widened percentile bootstrap"),
            Self::BinGapBoundWidened => ("bin_gap_bound_widened", "widened bootstrap bound on bin gaps"),
            Self::RobustWaldWidened => ("robust_wald_widened", "widened cluster-robust Wald"),
            Self::Posterior => ("posterior", "posterior within strata"),
            Self::PosteriorMover => ("posterior_mover", "posterior intervals combined by MOVER"),
            Self::WeightedLogit => ("weighted_logit", "variance within strata, logit scale"),
            Self::WeightedWald => ("weighted_wald", "variance within strata, Wald form"),
        }
    }

    /// The same method, widened for uneven patients. `None` if it allows for them itself, or must not.
    pub(crate) fn widened(self) -> Option<IntervalMethod> {
        match self {
            Self::BootstrapLogit => Some(Self::BootstrapLogitWidened),
            Self::Percentile => Some(Self::PercentileWidened),
            // Programs find the recommended mAP by this key.
            Self::PercentileJackknife => Some(self),
            Self::BinGapBound => Some(Self::BinGapBoundWidened),
            Self::RobustWald => Some(Self::RobustWaldWidened),
            _ => None,
        }
    }

    /// The name in the results CSV.
    pub fn key(self) -> &'static str {
        self.names().0
    }

    /// The name in a sentence.
    pub fn label(self) -> &'static str {
        self.names().1
    }
}

/// A metric's value. No number in it is NaN or infinite, and no interval has zero width.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Estimate {
    /// `None` when undefined; the note then says why.
    pub value: Option<f64>,
    /// The interval's lower end.
    pub lower: Option<f64>,
    /// The interval's upper end.
    pub upper: Option<f64>,
    /// The denominator: positive cases for sensitivity, cases for AUROC or a mean, pairs of case and class for a pooled value.
    pub n: u32,
    /// How the interval was made, if there is one.
    pub method: Option<IntervalMethod>,
    /// The standard error on the metric's own scale, where the interval's method has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub se: Option<f64>,
    /// Why something is missing, or what to beware of. Empty in files that hold only `note`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<Note>>", optional)]
    pub notes: Vec<Note>,
    /// The same in words.
    pub note: Option<String>,
}

/// The lower and the upper end of an interval.
pub(crate) type Ends = (f64, f64);

/// Passes on ends that may be shown: finite, and further apart than rounding explains.
pub(crate) fn showable((lower, upper): Ends) -> Result<Ends, Reason> {
    if !(lower.is_finite() && upper.is_finite()) {
        Err(Reason::NoFiniteEnd)
    } else if upper - lower <= 1e-13 {
        Err(Reason::NoVariation)
    } else {
        Ok((lower, upper))
    }
}

impl Estimate {
    pub(crate) fn of(value: f64, n: u32) -> Estimate {
        Estimate { value: Some(value), n, ..Estimate::default() }
    }

    pub(crate) fn undefined(reason: Reason, n: u32) -> Estimate {
        Estimate { n, ..Estimate::default() }.noted(Note::Because(reason))
    }

    pub(crate) fn ends(&self) -> Option<Ends> {
        self.lower.zip(self.upper)
    }

    /// Adds a note.
    pub fn remark(&mut self, note: Note) {
        self.notes.push(note);
        self.note = worded(&self.notes);
    }

    pub(crate) fn noted(mut self, note: Note) -> Estimate {
        self.remark(note);
        self
    }

    /// Keeps the standard error behind an interval.
    pub(crate) fn with_error(self, error: f64) -> Estimate {
        Estimate { se: self.method.and(Some(error).filter(|error| error.is_finite())), ..self }
    }

    /// Sets the interval, cut to `bounds`, or notes why there is none.
    pub(crate) fn with_interval(
        mut self,
        method: IntervalMethod,
        ends: Result<Ends, Reason>,
        (least, most): Ends,
    ) -> Estimate {
        let cut = |(lower, upper): Ends| (lower.max(least), upper.min(most));
        match ends.and_then(showable).map(cut).and_then(showable) {
            Ok((lower, upper)) => {
                (self.lower, self.upper, self.method) = (Some(lower), Some(upper), Some(method))
            }
            Err(reason) => self.remark(Note::NoInterval(reason)),
        }
        self
    }
}
