//! Bytes to text: UTF-8, UTF-16 with or without a mark, or else Windows-1252.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{damaged, not_a_table};
use crate::error::InputError;

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, InputError> {
    if bytes.starts_with(b"%PDF") {
        return Err(not_a_table("it is a PDF"));
    }
    let (stated, body) = match Encoding::for_bom(bytes) {
        Some((encoding, mark)) => (Some(encoding), &bytes[mark..]),
        None => (unmarked_utf16(bytes), bytes),
    };
    let text =
        match (stated.unwrap_or(UTF_8).decode_without_bom_handling_and_without_replacement(body), stated) {
            (Some(text), _) => text,
            (None, None) => WINDOWS_1252.decode_without_bom_handling(body).0,
            (None, Some(_)) => return Err(damaged("text file")),
        };
    // A fold rather than `any`, so that the scan of a large file is vectorised.
    let is_binary = |byte: u8| byte < 9 || (14..26).contains(&byte);
    if text.bytes().fold(false, |found, byte| found | is_binary(byte)) {
        return Err(not_a_table("it holds binary data"));
    }
    let start = text.trim_start().get(..5).unwrap_or("").to_ascii_lowercase();
    if ["<?xml", "<html", "<!doc"].contains(&start.as_str()) {
        return Err(not_a_table("it is a web page or XML"));
    }
    Ok(text)
}

/// In UTF-16, Latin text has a zero in every other byte.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let pairs = bytes[..bytes.len().min(256)].chunks_exact(2);
    let zero_at = |side: usize| 4 * pairs.clone().filter(|pair| pair[side] == 0).count() > 3 * pairs.len();
    match (zero_at(0), zero_at(1)) {
        (false, true) => Some(UTF_16LE),
        (true, false) => Some(UTF_16BE),
        _ => None,
    }
}
