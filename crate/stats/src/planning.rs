//! How many cases a study needs. Sizes are of independent cases, and are not rounded unless they are counts.

pub(crate) mod auroc;
pub(crate) mod calibration;
pub(crate) mod more;
pub(crate) mod proportion;

use crate::distribution::{normal_critical, solve};

/// No search for a size goes beyond this.
const MAX_PLANNED: f64 = 1e6;

/// The standard normal quantile, for a chance of a half or more.
fn normal_quantile(chance: f64) -> f64 {
    normal_critical(2.0 * chance - 1.0)
}

/// The size at which a width, which falls as the size grows, comes down to `wanted`.
fn size_for(width: impl Fn(f64) -> f64, wanted: f64) -> f64 {
    libm::exp(solve(|log| -width(libm::exp(log)), -wanted, 0.0, 40.0))
}
