//! Bytes to text, in the encoding that a browser would take them for.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use wide::u8x16;

use crate::error::InputError;
use crate::format::unread::not_a_table;
use crate::phrase::quoted;

/// The detector is slow, so it sees only this much beyond the ASCII with which a file starts.
const SAMPLE_BYTES: usize = 1 << 18;

const PDF: &[u8] = b"%PDF";

/// The text and the name of its encoding. A byte order mark comes before the `stated` one.
pub(super) fn decode<'a>(
    bytes: &'a [u8],
    stated: Option<&str>,
) -> Result<(Cow<'a, str>, &'static str), InputError> {
    if bytes.starts_with(PDF) {
        return Err(not_a_table("it is a PDF"));
    }
    let encoding = match stated {
        None => unmarked_utf16(bytes).unwrap_or_else(|| detect(bytes)),
        Some(name) => Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
            let fix = "Name one such as UTF-8, UTF-16LE, windows-1252 or Shift_JIS.";
            InputError::new("", format!("{} is not an encoding.", quoted(name)), fix)
        })?,
    };
    let (text, encoding, has_errors) = encoding.decode(bytes);
    if has_errors && (stated.is_some() || Encoding::for_bom(bytes).is_some()) {
        let problem = format!("This file is damaged, or is not text in {}.", encoding.name());
        return Err(InputError::new("", problem, "Save it again, or choose another encoding."));
    }
    if is_binary(&text) {
        return Err(not_a_table("it holds binary data"));
    }
    if is_markup(&text) {
        return Err(not_a_table("it is a web page or XML"));
    }
    Ok((text, encoding.name()))
}

/// Whether [`decode`] would accept these bytes as UTF-8.
pub(crate) fn is_plain(bytes: &[u8]) -> bool {
    let text = str::from_utf8(bytes).map(|text| text.trim_start_matches('\u{feff}'));
    !bytes.starts_with(PDF) && text.is_ok_and(|text| !is_binary(text) && !is_markup(text))
}

fn is_binary(text: &str) -> bool {
    // Whole chunks, so that the scan of a large file is vectorised even where code is compiled for size.
    let (chunks, rest) = text.as_bytes().as_chunks::<16>();
    let mut last = [b' '; 16];
    last[..rest.len()].copy_from_slice(rest);
    let within = |chunk: &[u8; 16]| {
        let bytes = u8x16::from_array(*chunk);
        bytes.simd_lt(u8x16::splat(9)) | (bytes - u8x16::splat(14)).simd_lt(u8x16::splat(12))
    };
    chunks.iter().fold(within(&last), |found, chunk| found | within(chunk)).any()
}

fn is_markup(text: &str) -> bool {
    let start = text.trim_start().get(..5).unwrap_or("").to_ascii_lowercase();
    ["<?xml", "<html", "<!doc"].contains(&start.as_str())
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    // A Western domain makes Windows-1252 the answer where a few letters leave it open.
    detector.guess(Some(b"de"), Utf8Detection::Allow)
}

/// The one encoding that the detector never answers. In it, Latin text has a zero in every other byte.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let pairs = bytes[..bytes.len().min(256)].chunks_exact(2);
    let zero_at = |side: usize| 4 * pairs.clone().filter(|pair| pair[side] == 0).count() > 3 * pairs.len();
    match (zero_at(0), zero_at(1)) {
        (false, true) => Some(UTF_16LE),
        (true, false) => Some(UTF_16BE),
        _ => None,
    }
}
