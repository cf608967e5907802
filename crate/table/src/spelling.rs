//! The one reading of text, by which ids, class names, subgroups and filters are compared.

use std::borrow::Cow;
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::cell;
use crate::cell::quantity;
use crate::distinct::Distinct;

/// Text in Unicode's form NFKC: accents composed, and full-width letters, ligatures and odd spaces made plain.
pub fn normalised(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfkc().collect::<String>().into() }
}

/// The form in which two spellings of one text are equal: normalised, in lower case, with single spaces
/// and without a final full stop.
///
/// ```
/// # use cxr_table::text_key;
/// assert_eq!(text_key("ＧＥ  Ro\u{308}ntgen Inc."), text_key("ge röntgen inc"));
/// ```
pub fn text_key(text: &str) -> String {
    let key = normalised(text).split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    key.strip_suffix(['.', '。']).filter(|rest| !rest.is_empty()).map(str::to_owned).unwrap_or(key)
}

/// As [`text_key`], but `58`, `58.0` and `058Y` are one value. `007` is a code and `5.10` may be a version,
/// so those keep their digits.
pub fn value_key(text: &str) -> String {
    let key = text_key(text);
    match quantity(&key).filter(|_| !is_padded(&key) && !key.contains(['<', '>', '≥', '≤', '+'])) {
        Some(value) if value.fract() == 0.0 => value.to_string(),
        Some(_) => key.replace(',', "."),
        None => key,
    }
}

/// Whether digits are an id or a code, whose every digit counts.
fn is_padded(text: &str) -> bool {
    text.len() > 15
        || (matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
            && text.ends_with(|c: char| c.is_ascii_digit()))
}

/// Whether two cells say the same.
pub fn alike(a: &str, b: &str) -> bool {
    let same_number = || {
        !is_padded(a) && !is_padded(b) && cell::number(a).is_some_and(|value| cell::number(b) == Some(value))
    };
    let is_plain =
        |cell: &str| (cell.len() == 1 && cell != ".") || cell.bytes().all(|byte| byte.is_ascii_alphabetic());
    a.eq_ignore_ascii_case(b)
        || (!(is_plain(a) && is_plain(b)) && (same_number() || value_key(a) == value_key(b)))
}

/// Each cell in the commonest spelling among those that have its key, and the first in order among equals.
pub fn joined_spellings<'a>(
    cells: impl Iterator<Item = &'a str>,
    key: &dyn Fn(&str) -> String,
) -> Vec<&'a str> {
    let cells = Distinct::new(cells);
    let mut counts = vec![0u32; cells.values.len()];
    cells.of_row.iter().for_each(|&value| counts[value as usize] += 1);
    let keys: Vec<String> = cells.values.iter().map(|cell| key(cell)).collect();
    let mut best = HashMap::new();
    for ((key, &count), &cell) in keys.iter().zip(&counts).zip(&cells.values) {
        let own = (std::cmp::Reverse(count), cell);
        best.entry(key).and_modify(|held| *held = own.min(*held)).or_insert(own);
    }
    let spellings: Vec<&str> = keys.iter().map(|key| best[key].1).collect();
    cells.of_row.iter().map(|&value| spellings[value as usize]).collect()
}
