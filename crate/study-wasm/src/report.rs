//! Reports as HTML and Word.

use cxr_bindings::boundary::{Answer, ScoringError, receive};
use cxr_evaluation::report::Report;
use cxr_evaluation::{Document, Evaluation};
use wasm_bindgen::prelude::*;

/// The report of an evaluation, if there is one, with documents of steps after it. Both come as JSON. `set_aside`
/// counts the prediction files that could not be scored.
#[wasm_bindgen(js_name = writeReport, unchecked_return_type = "Uint8Array<ArrayBuffer>")]
pub fn write_report(
    #[wasm_bindgen(unchecked_param_type = "ReportForm")] form: JsValue,
    evaluation: Option<String>,
    documents: &str,
    set_aside: u32,
) -> Answer<Vec<u8>> {
    let mut documents = serde_json::from_str::<Vec<Document>>(documents)
        .map_err(|error| {
            ScoringError::new(format!("A step's document is not valid: {error}. Pass it on unchanged."))
        })?
        .into_iter();
    let report = match evaluation {
        Some(json) => Report::of_evaluation(&Evaluation::from_json("The evaluation", &json)?),
        None => Report::of_document(&documents.next().ok_or_else(|| {
            ScoringError::new("There is nothing to report. Give an evaluation, a step's result or a plan.")
        })?),
    };
    Ok(report.with_steps(documents).without(set_aside).write(receive("form", form)?))
}
