//! From cases to values: the registry, one sweep over a task, and means over classes.

pub(crate) mod calibration;
pub(crate) mod curves;
pub(crate) mod histogram;
pub(crate) mod logistic;
pub(crate) mod mean;
pub(crate) mod rank_sums;
pub(crate) mod ranking;
pub(crate) mod registry;
pub(crate) mod replication;
pub(crate) mod sides;
pub(crate) mod summary;
pub(crate) mod sweep;
pub(crate) mod tally;
pub(crate) mod task;
