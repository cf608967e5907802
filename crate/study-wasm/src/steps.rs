//! The steps before and after scoring.

use cxr_bindings::boundary::{Answer, receive, send};
use cxr_evaluation::{Evaluation, Protocol, Slot, Step, StepFile, StepOutcome, pool};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wasm_bindgen::prelude::*;

/// What a file is to a step. `name` is for messages.
#[derive(Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct SlottedName {
    slot: Slot,
    name: String,
}

/// A step's outcome, with its document as the command line writes it.
#[derive(Serialize, TS)]
pub struct StepView {
    outcome: StepOutcome,
    text: String,
    markdown: String,
}

fn show(outcome: StepOutcome) -> Answer {
    send(&StepView { text: outcome.document.to_text(), markdown: outcome.document.to_markdown(), outcome })
}

/// Runs a step. `contents` follows `names`.
#[wasm_bindgen(js_name = runStep, unchecked_return_type = "StepView")]
pub fn run_step(
    #[wasm_bindgen(unchecked_param_type = "Step")] step: JsValue,
    #[wasm_bindgen(unchecked_param_type = "SlottedName[]")] names: JsValue,
    contents: Vec<js_sys::Uint8Array>,
    #[wasm_bindgen(unchecked_param_type = "Protocol")] protocol: JsValue,
) -> Answer {
    let (step, names): (Step, Vec<SlottedName>) = (receive("step", step)?, receive("list of files", names)?);
    let files = names.into_iter().zip(contents);
    let files =
        files.map(|(SlottedName { slot, name }, bytes)| StepFile { slot, name, bytes: bytes.to_vec() });
    show(step.run(files.collect(), &receive("protocol", protocol)?)?)
}

/// What a site sends to be pooled, from an evaluation as JSON.
#[wasm_bindgen(js_name = siteSummary, unchecked_return_type = "StepView")]
pub fn site_summary(
    evaluation: &str,
    #[wasm_bindgen(unchecked_param_type = "Protocol")] protocol: JsValue,
) -> Answer {
    let protocol: Protocol = receive("protocol", protocol)?;
    show(pool::site_summary(&Evaluation::from_json("The evaluation", evaluation)?, &protocol.pool)?)
}
