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
//! Each class is ranked once. A resample is then a weight for each patient, and one sweep carries 256 of
//! them in SIMD lanes; the estimate itself is the sweep with every weight 1. Results are the same to the
//! bit on every platform, and on any number of threads of the Rayon pool that the caller may run in:
//! sums run in a fixed order, no multiply is fused with an add, and other functions come from `libm`.

#![forbid(unsafe_code)]

pub mod agreement;
mod analysis;
mod comparison;
mod decision;
mod distribution;
mod estimate;
mod intervals;
mod limits;
mod metrics;
pub mod monitoring;
mod note;
mod planning;
pub mod pooling;
pub mod readers;
mod resampling;
mod sample;
pub mod sampling;
mod scale;
mod settings;
pub mod threads;

pub use analysis::{Analysis, Caution, Shared, analyse, analyse_sharing, analyse_weighted};
pub use comparison::criterion::{Bound, Judgement, Verdict, judge};
pub use comparison::difference::{Difference, TestMethod, compare, contrast};
pub use comparison::ranks::{first_rank_shares, holm, resamples_to_reject};
pub use comparison::share::Share;
pub use comparison::shortfall::shortfall_p;
pub use decision::{Promise, folds};
pub use estimate::{Estimate, IntervalMethod};
pub use intervals::runs::{RunSummary, mean_over_runs, summarise_runs};
pub use limits::{MAX_BINS, MAX_RESAMPLES, max_resamples};
pub use metrics::curves::{Curves, DecisionPoint, PrPoint, ReliabilityBin, RocPoint};
pub use metrics::histogram::{HistogramBin, histogram, histogram_weighted};
pub use metrics::registry::{Metric, MetricBasis, MetricUnit};
pub use metrics::sides::{SideCount, count_sides};
pub use metrics::tally::{TwoByTwo, two_by_two, two_by_two_weighted};
pub use note::{Note, Reason};
pub use planning::auroc::ExpectedAuroc;
pub use planning::calibration::{LogOdds, observed_expected_size};
pub use planning::more::{more_patients, wilson_effective_size};
pub use planning::proportion::{FloorTest, PoweredSize, buderer_size, powered_size, wilson_size};
pub use resampling::weights::Resamples;
pub use sample::{ClassSample, Sample, Scope};
pub use scale::{log_sum_exp, logit, sigmoid};
pub use settings::{AurocInterval, Binning, IntervalChoice, StatsSettings};
