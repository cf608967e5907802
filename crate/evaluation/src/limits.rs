//! Limits, all well above real use. `docs/limits.md` lists them.

/// The largest saved protocol.
pub const MAX_PROTOCOL_BYTES: usize = 4 << 20;

/// The largest saved evaluation.
pub const MAX_EVALUATION_BYTES: usize = 128 << 20;

/// The most values that one subgroup column may have.
pub const MAX_SUBGROUP_LEVELS: usize = 100;

/// The most subgroup columns in one protocol.
pub const MAX_SUBGROUP_COLUMNS: usize = 20;

/// The most combinations of class, run and subgroup in one evaluation.
pub const MAX_BREAKDOWNS: usize = 20_000;
