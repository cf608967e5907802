//! The file beside a run's predictions, from which `score` learns how they were made.

use std::path::{Path, PathBuf};

use cxr_evaluation::RunRecord;
use cxr_saved::Format;
use serde::{Deserialize, Serialize};

use crate::failure::Failure;
use crate::input::read_file;

pub const SAVED: Format = Format {
    name: "cxr-eval-run-record",
    noun: "run record",
    version: 1,
    max_bytes: 32 << 20,
    sealed: false,
};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedRun<Run = RunRecord> {
    /// It says nothing of any other predictions.
    pub predictions_sha256: String,
    /// Whether those are scores that only look like probabilities.
    pub remapped: bool,
    pub run: Run,
}

/// Where the record of these predictions is written, and looked for.
pub fn beside(predictions: &Path) -> PathBuf {
    predictions.with_added_extension("run.json")
}

pub fn read(path: &Path) -> Result<SavedRun, Failure> {
    SAVED
        .read(&String::from_utf8_lossy(&read_file(path, SAVED.max_bytes)?))
        .map_err(|error| Failure::Refused(format!("{}: {error}", path.display())))
}
