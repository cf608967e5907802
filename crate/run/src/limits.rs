//! Sizes past which an input is refused, before the memory is asked for.

/// Files in one run, and entries in one zip archive.
pub const FILES: usize = 1_000_000;
/// Files times outputs in one run.
pub const SCORES: usize = 20_000_000;
/// Bytes in the directory of a zip archive.
pub const ZIP_DIRECTORY_BYTES: u64 = 256 << 20;
/// Classes that a model scores.
pub const CLASSES: usize = 32_768;
/// Bytes in a table of class embeddings or reference scores.
pub const TABLE_BYTES: usize = 64 << 20;
/// Bytes in a partial run.
pub const PARTIAL_RUN_BYTES: u64 = 2 << 30;
/// Bytes in one line of a partial run.
pub const PARTIAL_LINE_BYTES: u64 = 8 << 20;
/// Cases in a worklist.
pub const WORKLIST_CASES: usize = 50_000;
/// Findings in a worklist.
pub const WORKLIST_FINDINGS: usize = 50;
/// Bytes in a saved worklist.
pub const WORKLIST_BYTES: usize = 128 << 20;
