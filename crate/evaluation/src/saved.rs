//! Saved JSON: a format name and a version, then the fields.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::limits::{MAX_EVALUATION_BYTES, MAX_PROTOCOL_BYTES};
use crate::refusal::Refusal;

/// One kind of saved file.
pub(crate) struct Format {
    name: &'static str,
    noun: &'static str,
    version: u64,
    max_bytes: usize,
    /// Results carry a checksum, since a damaged digit would still be valid JSON. Settings are for editing.
    sealed: bool,
}

pub(crate) const PROTOCOL: Format = Format {
    name: "cxr-eval-protocol",
    noun: "protocol",
    version: 1,
    max_bytes: MAX_PROTOCOL_BYTES,
    sealed: false,
};

pub(crate) const EVALUATION: Format = Format {
    name: "cxr-eval-evaluation",
    noun: "evaluation",
    version: 1,
    max_bytes: MAX_EVALUATION_BYTES,
    sealed: true,
};

/// The `format` field of a saved file, such as `cxr-eval-protocol`; `None` for any other text.
pub fn saved_format(text: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Head {
        format: String,
    }
    let head: Head = serde_json::from_str(without_mark(text)).ok()?;
    head.format.starts_with("cxr-eval-").then_some(head.format)
}

fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Reads a value, naming the path of the field that does not fit.
pub fn from_json_value<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    serde_path_to_error::deserialize(value).map_err(|error| error.to_string())
}

impl Format {
    pub(crate) fn write<T: Serialize>(&self, body: &T) -> String {
        let body = serde_json::to_value(body).expect("saved types have only text keys");
        let mut fields =
            Map::from_iter([("format".into(), self.name.into()), ("version".into(), self.version.into())]);
        if self.sealed {
            fields.insert("checksum".into(), checksum(&body).into());
        }
        if let Value::Object(own) = body {
            fields.extend(own);
        }
        format!("{:#}\n", Value::Object(fields))
    }

    pub(crate) fn read<T: DeserializeOwned>(&self, file: &str, text: &str) -> Result<T, Refusal> {
        let Self { name, noun, version, max_bytes, sealed } = self;
        let refuse = |problem: String, fix: &str| Refusal::saved(file, problem, fix);
        let choose_another = format!("Choose a file that cxr-eval saved as its {noun}.");
        if text.len() > *max_bytes {
            return Err(refuse(
                format!("a saved {noun} is at most {} MB.", max_bytes >> 20),
                &choose_another,
            ));
        }
        let value: Value = serde_json::from_str(without_mark(text)).map_err(|error| {
            refuse(format!("not valid JSON: {error}."), "Mend that place, or save it again.")
        })?;
        let Value::Object(mut fields) = value else {
            return Err(refuse(format!("not a saved {noun}."), &choose_another));
        };
        let begin_with = format!("It must have \"format\": \"{name}\" and \"version\": {version}.");
        if fields.shift_remove("format").is_none_or(|format| format != *name) {
            return Err(refuse(format!("not a saved {noun}."), &begin_with));
        }
        match fields.shift_remove("version").and_then(|found| found.as_u64()) {
            None | Some(0) => return Err(refuse("its format version is missing.".into(), &begin_with)),
            Some(found) if found > *version => {
                let problem = format!(
                    "saved by a newer cxr-eval (format version {found}; this one reads up to {version})."
                );
                return Err(refuse(problem, "Open it with the newer version."));
            }
            Some(_) => {}
        }
        let stated = if *sealed { fields.shift_remove("checksum") } else { None };
        let body = Value::Object(fields);
        // A fuzzer cannot mend the checksum, and must reach the checks that lie behind it.
        let is_whole = !sealed || cfg!(fuzzing) || stated.is_some_and(|stated| stated == checksum(&body));
        let opened = from_json_value(body)
            .map_err(|error| refuse(format!("{error}."), "Correct or remove that field."))?;
        if !is_whole {
            return Err(refuse(
                "it was changed after it was saved.".into(),
                "Use the original file, or score the tables again.",
            ));
        }
        Ok(opened)
    }
}

/// SHA-256 of the content, whatever the spacing, the order of fields or the spelling of numbers.
fn checksum(value: &Value) -> String {
    fn part(hash: &mut Sha256, tag: u8, size: u64) {
        hash.update([tag]);
        hash.update(size.to_le_bytes());
    }
    fn text(hash: &mut Sha256, text: &str) {
        part(hash, b's', text.len() as u64);
        hash.update(text);
    }
    fn feed(hash: &mut Sha256, value: &Value) {
        match value {
            Value::Null => part(hash, b'0', 0),
            Value::Bool(truth) => part(hash, b'b', u64::from(*truth)),
            Value::Number(number) => {
                part(hash, b'n', number.as_f64().map_or(0, |number| (number + 0.0).to_bits()))
            }
            Value::String(string) => text(hash, string),
            Value::Array(items) => {
                part(hash, b'a', items.len() as u64);
                items.iter().for_each(|item| feed(hash, item));
            }
            Value::Object(fields) => {
                part(hash, b'o', fields.len() as u64);
                let mut sorted: Vec<_> = fields.iter().collect();
                sorted.sort_unstable_by_key(|(name, _)| *name);
                for (name, field) in sorted {
                    text(hash, name);
                    feed(hash, field);
                }
            }
        }
    }
    let mut hash = Sha256::new();
    feed(&mut hash, value);
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
