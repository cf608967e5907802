//! From values to intervals.

pub(crate) mod bootstrap;
pub(crate) mod delong;
pub(crate) mod proportion;
pub(crate) mod rules;
pub(crate) mod runs;
pub(crate) mod sizes;
