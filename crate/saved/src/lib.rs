//! Saved JSON: a format name and a version, then the fields.
//!
//! Each kind of file is a constant [`Format`]. It writes the newest version and reads every one up to that.

#![forbid(unsafe_code)]

mod checksum;
mod error;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::checksum::checksum;
pub use crate::checksum::sha256;
pub use crate::error::{SavedError, SavedFault};

/// One kind of saved file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// The value of `format`, which starts with `cxr-eval-`.
    pub name: &'static str,
    /// What messages call it.
    pub noun: &'static str,
    /// The version that is written.
    pub version: u64,
    /// The longest text that is read.
    pub max_bytes: usize,
    /// Results carry a checksum, since a damaged digit would still be valid JSON. Settings are for editing.
    pub sealed: bool,
}

/// The `format` field of a saved file, such as `cxr-eval-protocol`; `None` for any other text.
pub fn saved_format(text: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Head {
        format: String,
    }
    let head: Head = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    head.format.starts_with("cxr-eval-").then_some(head.format)
}

/// Reads a value, naming the path of the field that does not fit.
pub fn from_json_value<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    serde_path_to_error::deserialize(value).map_err(|error| error.to_string())
}

impl Format {
    /// The saved form, indented.
    pub fn write(&self, body: &impl Serialize) -> String {
        format!("{:#}\n", self.stamped(body))
    }

    /// The saved form as a value, which displays on one line.
    pub fn stamped(&self, body: &impl Serialize) -> Value {
        let body = serde_json::to_value(body).expect("saved types have only text keys");
        let mut fields =
            Map::from_iter([("format".into(), self.name.into()), ("version".into(), self.version.into())]);
        if self.sealed {
            fields.insert("checksum".into(), checksum(&body).into());
        }
        if let Value::Object(own) = body {
            fields.extend(own);
        }
        Value::Object(fields)
    }

    /// Gives the version of a file that states this name and version, if it can be read.
    pub fn check(&self, name: Option<&str>, version: Option<u64>) -> Result<u64, SavedError> {
        let fault = match version {
            _ if name != Some(self.name) => SavedFault::OtherFormat,
            None | Some(0) => SavedFault::NoVersion,
            Some(found) if found > self.version => SavedFault::Newer(found),
            Some(found) => return Ok(found),
        };
        Err(SavedError { format: *self, fault })
    }

    /// Reads a file whose versions all fit one type.
    pub fn read<T: DeserializeOwned>(&self, text: &str) -> Result<T, SavedError> {
        self.read_migrating(text, |_, _| {})
    }

    /// Reads a file. `migrate` gets its version and its fields, and brings them up to the newest version.
    pub fn read_migrating<T: DeserializeOwned>(
        &self,
        text: &str,
        migrate: impl FnOnce(u64, &mut Value),
    ) -> Result<T, SavedError> {
        let refuse = |fault| SavedError { format: *self, fault };
        if text.len() > self.max_bytes {
            return Err(refuse(SavedFault::TooLarge));
        }
        let value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| refuse(SavedFault::NotJson(error.to_string())))?;
        let Value::Object(mut fields) = value else { return Err(refuse(SavedFault::NotAnObject)) };
        let (name, version) = (fields.shift_remove("format"), fields.shift_remove("version"));
        let version =
            self.check(name.as_ref().and_then(Value::as_str), version.as_ref().and_then(Value::as_u64))?;
        let stated = if self.sealed { fields.shift_remove("checksum") } else { None };
        let mut body = Value::Object(fields);
        // A fuzzer cannot mend the checksum, and must reach the checks that lie behind it.
        let is_whole = !self.sealed || cfg!(fuzzing) || stated.is_some_and(|sum| sum == checksum(&body));
        migrate(version, &mut body);
        let opened = from_json_value(body).map_err(|error| refuse(SavedFault::Field(error)))?;
        if is_whole { Ok(opened) } else { Err(refuse(SavedFault::Changed)) }
    }
}
