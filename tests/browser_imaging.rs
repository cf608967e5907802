//! Decoding and recipes in a browser: the same cases as natively, down to the same bits.

#![cfg(target_arch = "wasm32")]

#[path = "../crate/imaging/tests/imaging/damage.rs"]
mod damage;
#[path = "../crate/imaging/tests/imaging/files.rs"]
mod files;
#[path = "../crate/imaging/tests/imaging/oracle.rs"]
mod oracle;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
