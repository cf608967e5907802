//! WebAssembly bindings for scoring. Errors are thrown as plain `ScoringError` objects.

mod boundary;
mod declarations;
mod numbers;
mod plan;
mod protocols;
mod scorer;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    if cfg!(debug_assertions) {
        return console_error_panic_hook::set_once();
    }
    // A panic's message can quote a cell.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map_or_else(String::new, |place| format!(" at {place}"));
        web_sys::console::error_1(&format!("cxr-eval's scoring stopped{place}").into());
    }));
}
