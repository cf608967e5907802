//! The lines of a run.

use cxr_imaging::limits::MAX_FILE_BYTES;
use cxr_run::{ImageRecord, PartialRun, image_index};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wasm_bindgen::prelude::*;

use crate::boundary::{Thrown, to_js};
use crate::input::Input;

/// What became of one file.
#[derive(Serialize, TS)]
pub struct RecordLine {
    /// The line to append to the partial run.
    line: String,
    /// Why the file was not scored.
    problem: Option<String>,
    /// Whether it is the earlier record, and the model was not run.
    resumed: bool,
}

/// A file that is to be run.
#[derive(Deserialize, TS)]
pub struct FileSize {
    pub id: String,
    pub bytes: f64,
    /// What `contentHash` gave, if it is known.
    #[ts(optional)]
    pub hash: Option<String>,
}

/// The records that may still hold, in the order of the files.
#[derive(Default, Serialize, TS)]
pub struct Resumed {
    pub ids: Vec<String>,
    /// The lines of those files.
    pub lines: String,
    /// Those of `ids` whose hash matched. The others are for `Runner.record` to check.
    pub verified: Vec<String>,
}

/// Makes the record of a file, or one that says why the file cannot be read.
pub fn record_of(id: &str, image: &Input, record: impl FnOnce(&[u8]) -> ImageRecord) -> ImageRecord {
    image
        .bytes(MAX_FILE_BYTES)
        .map_or_else(|thrown| ImageRecord::failed(id, thrown.message), |bytes| record(&bytes))
}

pub fn record_line(record: ImageRecord, resumed: bool) -> JsValue {
    to_js(&RecordLine { line: PartialRun::line(&record), problem: record.problem, resumed })
}

/// The hash by which a record knows its file. It is not cryptographic.
#[wasm_bindgen(js_name = contentHash)]
pub fn content_hash(image: &Input) -> Result<String, Thrown> {
    Ok(cxr_run::file_hash(&image.bytes(MAX_FILE_BYTES)?))
}

/// The record of a file when there is no model.
#[wasm_bindgen(js_name = indexRecord, unchecked_return_type = "RecordLine")]
pub fn index_record(id: &str, image: &Input) -> JsValue {
    record_line(record_of(id, image, |bytes| ImageRecord::indexed(id, bytes)), false)
}

/// The record of a file that could not be read, or that stopped its worker.
#[wasm_bindgen(js_name = failedRecord, unchecked_return_type = "RecordLine")]
pub fn failed_record(id: &str, problem: String) -> JsValue {
    record_line(ImageRecord::failed(id, problem), false)
}

/// The image index, as CSV, from the lines of records.
#[wasm_bindgen(js_name = imageIndex)]
pub fn index_of_lines(lines: &Input) -> Result<String, Thrown> {
    Ok(image_index(&PartialRun::read_records("the image index", lines.reader()?, None)?))
}

/// Checks a partial run, and gives the recipe that it followed. `name` is for messages.
#[wasm_bindgen(js_name = partialRunRecipe, unchecked_return_type = "Recipe")]
pub fn partial_run_recipe(name: &str, partial: &Input) -> Result<JsValue, Thrown> {
    Ok(to_js(PartialRun::read(name, partial.reader()?)?.recipe()))
}
