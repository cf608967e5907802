//! The formats that this crate saves.

use cxr_saved::Format;
use serde::de::DeserializeOwned;

use crate::limits::{MAX_EVALUATION_BYTES, MAX_PROTOCOL_BYTES};
use crate::refusal::Refusal;

pub(crate) const PROTOCOL: Format = Format {
    name: "cxr-eval-protocol",
    noun: "protocol",
    version: 1,
    max_bytes: MAX_PROTOCOL_BYTES,
    sealed: false,
};

pub(crate) const EVALUATION: Format = Format {
    name: "cxr-eval-evaluation",
    noun: "evaluation",
    version: 1,
    max_bytes: MAX_EVALUATION_BYTES,
    sealed: true,
};

/// `file` is for messages.
pub(crate) fn open<T: DeserializeOwned>(format: &Format, file: &str, text: &str) -> Result<T, Refusal> {
    format.read(text).map_err(|error| {
        let (problem, fix) = error.problem_and_fix();
        Refusal::saved(file, problem, fix)
    })
}
