//! Values and errors crossing to and from JavaScript.

use cxr_cohort::{Choice, Fault, InputError};
use cxr_evaluation::{Refusal, from_json_value};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::Serializer;
use ts_rs::TS;
use wasm_bindgen::JsValue;

/// What is thrown.
#[derive(Serialize, TS)]
pub struct ScoringError {
    /// The file, the place, the cause and the fix.
    message: String,
    /// The file at fault, if one is.
    file: Option<Box<str>>,
    /// The protocol's field at fault, if one is.
    setting: Option<Box<str>>,
    /// What is wrong with that field and the fix, without its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    advice: Option<Box<str>>,
    /// The name in the settings that a table lacks, if that is the fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    unmet: Option<Box<str>>,
    /// When not empty the error is a question, and these are its answers.
    choices: Vec<Choice>,
    /// The scoring module cannot do this, and the study module can.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    needs_study: bool,
}

pub type Answer<T = JsValue> = Result<T, ScoringError>;

impl ScoringError {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            file: None,
            setting: None,
            advice: None,
            unmet: None,
            choices: Vec::new(),
            needs_study: false,
        }
    }

    pub(crate) fn needs_study() -> Self {
        Self { needs_study: true, ..Self::new("This needs the study module.") }
    }
}

impl From<Refusal> for ScoringError {
    fn from(refusal: Refusal) -> Self {
        let plain = Self::new(refusal.to_string());
        match refusal {
            Refusal::Table(InputError { file, choices, fault, .. }) => {
                let unmet = if let Fault::Unmet(name) = fault { Some((*name).into()) } else { None };
                Self { file: (!file.is_empty()).then(|| file.into()), unmet, choices, ..plain }
            }
            Refusal::Setting { field, problem, fix } => {
                Self { setting: Some(field.into()), advice: Some(format!("{problem} {fix}").into()), ..plain }
            }
            Refusal::Saved { file, .. } => Self { file: Some(file.into()), ..plain },
        }
    }
}

impl From<InputError> for ScoringError {
    fn from(error: InputError) -> Self {
        Refusal::Table(error).into()
    }
}

impl From<ScoringError> for JsValue {
    fn from(error: ScoringError) -> Self {
        send(&error).unwrap_or_else(|_| error.message.into())
    }
}

/// Goes by way of a JSON value, as saving does, so that the module holds each type's writer once.
pub fn send<T: Serialize + ?Sized>(value: &T) -> Answer {
    send_directly(&serde_json::to_value(value).map_err(|error| ScoringError::new(error.to_string()))?)
}

/// For long lists of small things.
pub fn send_directly<T: Serialize + ?Sized>(value: &T) -> Answer {
    value.serialize(&Serializer::json_compatible()).map_err(|error| ScoringError::new(error.to_string()))
}

/// Goes by way of a JSON value, because reading a struct straight from JavaScript ignores misspelt fields.
pub fn receive<T: DeserializeOwned>(what: &str, value: JsValue) -> Answer<T> {
    serde_wasm_bindgen::from_value(value)
        .map_err(|error| error.to_string())
        .and_then(from_json_value)
        .map_err(|error| ScoringError::new(format!("The {what} is not valid: {error}.")))
}
