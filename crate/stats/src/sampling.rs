//! Stratified samples: drawing one, and carrying its results back to the population.
//!
//! A [`Design`] gives each case a weight and a stratum. [`crate::analyse_weighted`] then gives the estimates of
//! the population, and intervals that know how few cases were read. `docs/sampling.md` has the methods.
//!
//! ```
//! use cxr_stats::sampling::{Design, Totals};
//!
//! // Both flagged cases were read, and two of the twenty others.
//! let design = Design::new(&[0, 1, 2, 3], &[1.0, 1.0, 10.0, 10.0], &[0, 0, 1, 1], Totals::Known);
//! let truth = [Some(true), Some(true), Some(true), Some(false)];
//! let table = cxr_stats::two_by_two_weighted(&truth, &[true, true, false, false], &[0, 1, 2, 3], 0.95, Some(&design));
//! assert_eq!((table.tp, table.fn_, table.sensitivity.value), (2, 1, Some(2.0 / 12.0)));
//! ```

mod design;
mod draw;
pub(crate) mod posterior;
pub(crate) mod summary;
mod sweep;

pub use design::{Design, Totals};
pub use draw::{Frame, draw, shuffled};
