//! Seeded patient weights, 64 resamples at a time.

pub(crate) mod generator;
pub(crate) mod lanes;
pub(crate) mod weights;
