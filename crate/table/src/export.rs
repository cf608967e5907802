//! CSV that keeps users' text as text in a spreadsheet, and reads back unchanged.

use std::borrow::Cow;

/// Text that no spreadsheet will run as a formula: an apostrophe goes before a leading `=`, `+`, `-`,
/// `@`, tab or carriage return. This crate's readers take it off again.
///
/// ```
/// assert_eq!(cxr_table::spreadsheet_safe("=1+1"), "'=1+1");
/// assert_eq!(cxr_table::spreadsheet_safe("a.png"), "a.png");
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

/// A table as CSV, with as many of each row's cells as there are names.
pub fn write_csv<const N: usize>(names: &[&str], rows: impl Iterator<Item = [String; N]>) -> String {
    // Cells that hold the comment mark are quoted, and many spreadsheets would split them at a semicolon.
    let mut csv = csv::WriterBuilder::new().comment(Some(b';')).from_writer(Vec::new());
    let in_memory = "rows of one length are written to memory";
    csv.write_record(names).expect(in_memory);
    for row in rows {
        csv.write_record(row[..names.len()].iter().map(|cell| spreadsheet_safe(cell).into_owned()))
            .expect(in_memory);
    }
    String::from_utf8_lossy(&csv.into_inner().expect(in_memory)).into_owned()
}
