//! Values and errors on their way to and from JavaScript.

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::JsValue;

/// An error, thrown as a plain object so that it survives `postMessage`.
#[derive(Serialize)]
pub struct Refusal {
    pub message: String,
}

impl Refusal {
    pub fn of_file(name: &str, cause: impl Display) -> Self {
        Self { message: format!("{name}: {cause}") }
    }
}

impl<E: std::error::Error> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self { message: error.to_string() }
    }
}

impl From<Refusal> for JsValue {
    fn from(refusal: Refusal) -> Self {
        to_js(&refusal)
    }
}

pub fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&Serializer::json_compatible()).expect("boundary types have only text keys")
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, Refusal> {
    Ok(serde_wasm_bindgen::from_value(value)?)
}
