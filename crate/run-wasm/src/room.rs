//! Worklists and readers' answers. Each `name` is for messages.

use cxr_run::limits::WORKLIST_BYTES;
use cxr_run::room::{self, Answers, CaseList, Worklist};
use cxr_table::{MAX_FILE_BYTES, Source};
use serde::Serialize;
use ts_rs::TS;
use wasm_bindgen::prelude::*;

use crate::boundary::{Thrown, from_js, to_js};
use crate::input::Input;

/// A worklist that was checked, and the digest by which answers know it.
#[derive(Serialize, TS)]
pub struct OpenWorklist {
    worklist: Worklist,
    digest: String,
}

fn source(name: &str, table: &Input) -> Result<Source, Thrown> {
    Ok(Source::open(name, &table.named_bytes(name, MAX_FILE_BYTES)?)?)
}

fn opened(name: &str, saved: &Input) -> Result<Worklist, Thrown> {
    Ok(Worklist::open(name, &String::from_utf8_lossy(&saved.named_bytes(name, WORKLIST_BYTES)?))?)
}

/// The cases that a table names.
#[wasm_bindgen(js_name = caseList, unchecked_return_type = "CaseList")]
pub fn case_list(
    name: &str,
    table: &Input,
    #[wasm_bindgen(unchecked_param_type = "CaseColumns | null")] chosen: JsValue,
) -> Result<JsValue, Thrown> {
    Ok(to_js(&CaseList::read(&source(name, table)?, from_js(chosen)?)?))
}

/// The cases of a table of disputes, each asked for its own findings.
#[wasm_bindgen(js_name = disputedCases, unchecked_return_type = "WorklistCase[]")]
pub fn disputed_cases(name: &str, table: &Input) -> Result<JsValue, Thrown> {
    Ok(to_js(&room::disputed_in(&source(name, table)?)?))
}

/// The calls that a table of predictions makes, by case and finding.
#[wasm_bindgen(js_name = callsInTable, unchecked_return_type = "(boolean | null)[][]")]
pub fn calls_in_table(
    name: &str,
    table: &Input,
    ids: Vec<String>,
    findings: Vec<String>,
    threshold: f64,
) -> Result<JsValue, Thrown> {
    Ok(to_js(&room::calls_in(&source(name, table)?, &ids, &findings, threshold)?))
}

/// The files whose DICOM headers have each id.
#[wasm_bindgen(js_name = imagesByHeader, unchecked_return_type = "string[][]")]
pub fn images_by_header(index: &Input, ids: Vec<String>) -> Result<JsValue, Thrown> {
    Ok(to_js(&room::images_in(&source("The images", index)?, &ids)?))
}

/// Checks a worklist, and gives its saved form.
#[wasm_bindgen(js_name = saveWorklist)]
pub fn save_worklist(
    #[wasm_bindgen(unchecked_param_type = "Worklist")] worklist: JsValue,
) -> Result<String, Thrown> {
    Ok(from_js::<Worklist>(worklist)?.save()?)
}

/// Opens a saved worklist.
#[wasm_bindgen(js_name = openWorklist, unchecked_return_type = "OpenWorklist")]
pub fn open_worklist(name: &str, saved: &Input) -> Result<JsValue, Thrown> {
    let worklist = opened(name, saved)?;
    Ok(to_js(&OpenWorklist { digest: worklist.digest(), worklist }))
}

/// The places of a worklist's cases, in one reader's order.
#[wasm_bindgen(js_name = readingOrder)]
pub fn reading_order(
    #[wasm_bindgen(unchecked_param_type = "Worklist")] worklist: JsValue,
    reader: &str,
) -> Result<Vec<u32>, Thrown> {
    Ok(from_js::<Worklist>(worklist)?.order(reader))
}

/// A reader's answers as CSV.
#[wasm_bindgen(js_name = saveAnswers)]
pub fn save_answers(
    #[wasm_bindgen(unchecked_param_type = "Worklist")] worklist: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Answers")] answers: JsValue,
) -> Result<String, Thrown> {
    Ok(from_js::<Answers>(answers)?.save(&from_js(worklist)?))
}

/// Saved answers to this worklist, or null if the file is no table of answers.
#[wasm_bindgen(js_name = openAnswers, unchecked_return_type = "Answers | null")]
pub fn open_answers(
    name: &str,
    table: &Input,
    #[wasm_bindgen(unchecked_param_type = "Worklist")] worklist: JsValue,
) -> Result<JsValue, Thrown> {
    let Ok(source) = Source::open(name, &table.named_bytes(name, MAX_FILE_BYTES)?) else {
        return Ok(JsValue::NULL);
    };
    Ok(to_js(&Answers::open(&source, &from_js(worklist)?)?))
}
