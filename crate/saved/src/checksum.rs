//! Digests of bytes and of JSON values.

use serde_json::Value;
use sha2::{Digest, Sha256};

/// The SHA-256 of some bytes, in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    hexadecimal(Sha256::new_with_prefix(bytes))
}

fn hexadecimal(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// SHA-256 of the content, whatever the spacing, the order of fields or the spelling of numbers.
pub fn checksum(value: &Value) -> String {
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
    hexadecimal(hash)
}
