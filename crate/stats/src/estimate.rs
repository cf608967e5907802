//! A number with its interval, or the reason that there is none.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// How an interval was made. `docs/intervals.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum IntervalMethod {
    /// Wilson's score interval, on the effective size when patients repeat.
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
    /// The span of the percentile interval and the bias-corrected patient jackknife.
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
    /// Why the value or the interval is missing, or what to beware of.
    pub note: Option<String>,
}

/// Why a number cannot be given, as it reads in a note.
pub(crate) type Reason = &'static str;

/// The lower and the upper end of an interval.
pub(crate) type Ends = (f64, f64);

/// Passes on ends that may be shown: finite, and further apart than rounding explains.
pub(crate) fn showable((lower, upper): Ends) -> Result<Ends, Reason> {
    if !(lower.is_finite() && upper.is_finite()) {
        Err("it has no finite end")
    } else if upper - lower <= 1e-13 {
        Err("these cases show no variation, which is not certainty")
    } else {
        Ok((lower, upper))
    }
}

/// Adds a remark to a note.
pub(crate) fn append(note: &mut Option<String>, remark: &str) {
    *note = Some(note.take().map_or_else(|| remark.to_owned(), |earlier| format!("{earlier}; {remark}")));
}

impl Estimate {
    pub(crate) fn of(value: f64, n: u32) -> Estimate {
        Estimate { value: Some(value), n, ..Estimate::default() }
    }

    pub(crate) fn undefined(reason: &str, n: u32) -> Estimate {
        Estimate { n, note: Some(reason.to_owned()), ..Estimate::default() }
    }

    pub(crate) fn ends(&self) -> Option<Ends> {
        self.lower.zip(self.upper)
    }

    pub(crate) fn remark(&mut self, remark: &str) {
        append(&mut self.note, remark);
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
            Err(reason) => self.remark(&format!("no interval: {reason}")),
        }
        self
    }
}
