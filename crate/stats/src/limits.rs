//! Limits on the settings. Callers refuse larger values; this crate cuts them.

/// The most patient resamples for any task. See also [`max_resamples`].
pub const MAX_RESAMPLES: u32 = 100_000;

/// The most calibration bins.
pub const MAX_BINS: u32 = 100;

/// Each resample of each class is kept, at about 100 bytes.
const MAX_CLASS_RESAMPLES: usize = 2_000_000;

/// The most patient resamples for a task with this many classes.
pub fn max_resamples(classes: usize) -> u32 {
    MAX_RESAMPLES.min((MAX_CLASS_RESAMPLES / classes.max(1)) as u32)
}
