//! Choosing whom to read, and carrying the result back to the population.
//!
//! `strata`, `sampler` and `draw` make the step. `weights` gives a study its design, and `result`, `section` and `rows` are
//! that design's part of an evaluation.

mod draw;
mod plan;
pub(crate) mod result;
mod rows;
mod sampler;
pub(crate) mod section;
mod strata;
pub(crate) mod weights;

pub(crate) use draw::run;
pub use plan::{DrawUnit, SamplePlan};
pub use result::{Sampling, SamplingKind, StratumCount};
pub(crate) use rows::rows;
pub use sampler::{DrawnCase, Sampler};
pub(crate) use section::section;

#[doc(hidden)]
pub fn declarations() -> String {
    crate::declare![SamplePlan, DrawUnit, Sampling, SamplingKind, StratumCount]
}
