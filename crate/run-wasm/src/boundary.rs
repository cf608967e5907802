//! Values and errors on their way to and from JavaScript.

use std::error::Error;
use std::fmt::Display;

use cxr_run::RunError;
use cxr_table::InputError;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::JsValue;

/// An error, thrown as a plain object so that it survives `postMessage`.
#[derive(Serialize)]
pub struct Thrown {
    pub message: String,
    /// Whether the message says which file it is about.
    names_file: bool,
}

impl Thrown {
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), names_file: false }
    }

    pub fn of_file(name: &str, cause: impl Display) -> Self {
        Self { message: format!("{name}: {cause}"), names_file: true }
    }
}

impl<E: Error + 'static> From<E> for Thrown {
    fn from(error: E) -> Self {
        let error: &dyn Error = &error;
        let names_file = matches!(error.downcast_ref(), Some(RunError::File { .. } | RunError::Table(_)))
            || error.downcast_ref().is_some_and(|InputError { file, .. }| !file.is_empty());
        Self { names_file, ..Self::new(error) }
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
