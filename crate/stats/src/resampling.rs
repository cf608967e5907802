//! Seeded patient weights, 256 resamples at a time.

pub(crate) mod generator;
pub(crate) mod lanes;
pub(crate) mod products;
pub(crate) mod weights;
