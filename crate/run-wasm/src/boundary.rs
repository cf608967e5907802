//! Values and errors on their way to and from JavaScript.

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::JsValue;

/// An error, thrown as a plain object so that it survives `postMessage`.
#[derive(Serialize)]
pub struct Thrown {
    pub message: String,
}

impl Thrown {
    pub fn of_file(name: &str, cause: impl Display) -> Self {
        Self { message: format!("{name}: {cause}") }
    }
}

impl<E: std::error::Error> From<E> for Thrown {
    fn from(error: E) -> Self {
        Self { message: error.to_string() }
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        to_js(&thrown)
    }
}

pub fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&Serializer::json_compatible()).expect("boundary types have only text keys")
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, Thrown> {
    Ok(serde_wasm_bindgen::from_value(value)?)
}
