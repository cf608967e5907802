//! The cases in the denominator of a proportion, such as the positive ones for sensitivity.

use crate::distribution::{binomial_tail, normal_critical};
use crate::intervals::proportion::wilson;
use crate::planning::{MAX_PLANNED, normal_quantile, size_for};

/// Buderer's formula (Acad Emerg Med 1996), which assumes the symmetric normal interval.
pub fn buderer_size(expected: f64, half_width: f64, level: f64) -> f64 {
    let z = normal_critical(level);
    z * z * expected * (1.0 - expected) / (half_width * half_width)
}

/// The size at which Wilson's interval around the expected share is twice `half_width` wide.
pub fn wilson_size(expected: f64, half_width: f64, level: f64) -> f64 {
    let z = normal_critical(level);
    let width = |size| {
        let (lower, upper) = wilson(expected, size, z);
        upper - lower
    };
    size_for(width, 2.0 * half_width)
}

/// What shows that a share is above a floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloorTest {
    /// Wilson's interval lies above it, which is how a criterion is judged.
    Wilson,
    /// The exact binomial test rejects it, which is when Clopper and Pearson's interval lies above it.
    Exact,
}

/// Counts are whole, so power rises with the size like the teeth of a saw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PoweredSize {
    /// The least size that has the power.
    pub first: u32,
    /// The least size from which every larger one has it.
    pub steady: u32,
    /// How many of `steady` cases must be right.
    pub right: u32,
}

/// The normal approximation to the size at which Wilson's interval leaves out `target`.
pub(super) fn score_test_size(expected: f64, target: f64, z: f64, power: f64) -> f64 {
    let spread = |share: f64| (share * (1.0 - share)).sqrt();
    let root = (z * spread(target) + normal_quantile(power) * spread(expected)) / (expected - target);
    root * root
}

/// The size that clears `floor` with this chance, summed over the binomial distribution. `None` beyond
/// a million cases, or if the expected share is not above the floor.
pub fn powered_size(
    expected: f64,
    floor: f64,
    test: FloorTest,
    level: f64,
    power: f64,
) -> Option<PoweredSize> {
    let (z, z_power) = (normal_critical(level), normal_quantile(power));
    let right = |size: u32| {
        let mean = f64::from(size) * floor;
        let mut right = libm::ceil(mean + z * (mean * (1.0 - floor)).sqrt()) as u32;
        let rejects = |right: u32| binomial_tail(right, size, floor) <= (1.0 - level) / 2.0;
        if test == FloorTest::Exact {
            while rejects(right) {
                right -= 1;
            }
            while !rejects(right) {
                right += 1;
            }
        }
        right
    };
    let has_power = |size: u32| binomial_tail(right(size), size, expected) >= power;
    // Rounding and skew move the needed count by a few cases, and each case moves the size by 2 / gap.
    let near = score_test_size(expected, floor, z, power);
    let reach = (z * z + z_power * z_power + 4.0) / (expected - floor);
    if !(expected > floor && near <= MAX_PLANNED) {
        return None;
    }
    let mut sizes = (near - reach).max(1.0) as u32..=(near + reach) as u32;
    let first = sizes.find(|&size| has_power(size))?;
    let steady = sizes.rfind(|&size| !has_power(size)).map_or(first, |last| last + 1);
    Some(PoweredSize { first, steady, right: right(steady) })
}
