//! Control charts: whether a period differs from a baseline by more than chance explains.
//!
//! Every chart is of a mean of values from 0 to 1, to which a patient gives one value in a period. [`watch`] makes
//! the charts of a [`Stream`] of cases, and [`ControlChart::of_counts`] makes one from counts.
//!
//! ```
//! use cxr_stats::monitoring::{ControlChart, Design};
//!
//! let failures = [(5, 500), (4, 480), (6, 510), (5, 490), (41, 500)];
//! let chart = ControlChart::of_counts(&failures, &Design::new(0..4));
//! assert_eq!(chart.episodes[0].since, 4);
//! ```

mod cause;
mod chart;
mod classic;
mod risk;
mod stream;
mod tally;

pub use cause::{Cause, CauseKind};
pub use chart::{ChartPoint, ControlChart, Design, Episode, LONGEST_RUN, Limits};
pub use risk::RiskAdjusted;
pub use stream::{Column, Measure, Stream, StreamClass, Watched, watch};
