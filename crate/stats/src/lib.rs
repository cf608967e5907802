//! Numbers to numbers: tally, metrics, curves, intervals and resampling.
//!
//! [`analyse`] turns a [`Sample`] into an [`Analysis`], which gives an [`Estimate`] for each [`Metric`]
//! and [`Scope`], and [`Curves`] for each class. [`compare`] sets two models side by side, and
//! [`contrast`] two groups of cases.
//!
//! ```
//! use cxr_stats::{ClassSample, Metric, Sample, Scope, StatsSettings, analyse};
//!
//! let scores = [0.9, 0.6, 0.4, 0.2];
//! let class = ClassSample {
//!     name: "effusion",
//!     truth: &[Some(true), Some(false), Some(true), Some(false)],
//!     rank: Some(&scores),
//!     probability: Some(&scores),
//!     decision: Some(&[true, true, false, false]),
//!     threshold: Some(0.5),
//! };
//! let sample = Sample { patients: &[0, 1, 2, 3], patient_count: 4, classes: vec![class], exclusive: false };
//! let analysis = analyse(&sample, &[], &StatsSettings::default());
//! assert_eq!(analysis.estimate(Scope::Class(0), Metric::Auroc).unwrap().value, Some(0.75));
//! ```
//!
//! Each class is ranked once. A resample is then a weight for each patient, and one sweep carries 64 of
//! them in SIMD lanes; the estimate itself is the sweep with every weight 1. Results are the same to the
//! bit on every platform: sums run in a fixed order, no multiply is fused with an add, and other functions
//! come from `libm`.

mod analysis;
mod bootstrap;
mod calibration;
mod compare;
mod criterion;
mod curves;
mod delong;
mod distribution;
mod estimate;
mod generator;
mod histogram;
mod interval;
mod lanes;
mod limits;
mod logistic;
mod mean;
mod metric;
mod proportion;
mod rank_sums;
mod ranking;
mod runs;
mod sample;
mod scale;
mod settings;
mod sign_flip;
mod summary;
mod sweep;
mod tally;
mod task;
mod weights;

pub use analysis::{Analysis, Caution, analyse};
pub use compare::{Difference, TestMethod, compare, contrast, first_rank_shares, holm, resamples_to_reject};
pub use criterion::{Bound, Judgement, Verdict, judge};
pub use curves::{Curves, DecisionPoint, PrPoint, ReliabilityBin, RocPoint};
pub use estimate::{Estimate, IntervalMethod};
pub use histogram::{HistogramBin, histogram};
pub use limits::{MAX_BINS, MAX_RESAMPLES, max_resamples};
pub use metric::{Metric, MetricBasis, MetricUnit};
pub use runs::{RunSummary, summarise_runs};
pub use sample::{ClassSample, Sample, Scope};
pub use scale::{log_sum_exp, logit, sigmoid};
pub use settings::{AurocInterval, Binning, IntervalChoice, StatsSettings};
pub use tally::{TwoByTwo, two_by_two};
