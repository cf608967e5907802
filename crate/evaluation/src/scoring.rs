//! From a cohort and a protocol to an Evaluation: what every analysis builds on.

pub(crate) mod cases;
mod class_groups;
mod ensemble;
pub(crate) mod measurement;
pub(crate) mod models;
pub(crate) mod scored;
pub(crate) mod scores;
pub(crate) mod study;
pub(crate) mod summary;
mod values;
mod warnings;
