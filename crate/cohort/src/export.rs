//! CSV that keeps users' text as text in a spreadsheet, and reads back unchanged.

use std::borrow::Cow;

/// Text that no spreadsheet will run as a formula: an apostrophe goes before a leading `=`, `+`, `-`,
/// `@`, tab or carriage return. This crate's readers take it off again.
///
/// ```
/// assert_eq!(cxr_cohort::spreadsheet_safe("=1+1"), "'=1+1");
/// assert_eq!(cxr_cohort::spreadsheet_safe("a.png"), "a.png");
/// ```
pub fn spreadsheet_safe(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

fn needs_guard(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// Undoes [`spreadsheet_safe`], and the `="007"` by which exporters protect leading zeros.
pub(crate) fn without_guard(cell: &str) -> &str {
    let guarded = cell.strip_prefix('\'').filter(|rest| needs_guard(rest));
    guarded.or_else(|| cell.strip_prefix("=\"")?.strip_suffix('"')).unwrap_or(cell)
}

/// Appends one line of CSV.
pub(crate) fn write_row(csv: &mut String, cells: &[&str]) {
    for (at, cell) in cells.iter().enumerate() {
        if at > 0 {
            csv.push(',');
        }
        let cell = spreadsheet_safe(cell);
        if cell.contains([',', ';', '"', '\t', '\n', '\r']) {
            *csv += &format!("\"{}\"", cell.replace('"', "\"\""));
        } else {
            *csv += &cell;
        }
    }
    csv.push('\n');
}
