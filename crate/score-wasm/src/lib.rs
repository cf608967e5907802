//! The module that the page opens with: plain tables to results. It is the study module less all that can wait.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    cxr_bindings::start(None);
}
