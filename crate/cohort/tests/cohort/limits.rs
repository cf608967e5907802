//! Input beyond the limits is refused. tests/cli/tables-limits.test.mjs does the same under a memory cap.

use cxr_cohort::Source;

use crate::files::{gzip, join, npy, pairs, reading, workbook};

#[test]
fn small_files_that_claim_too_much() {
    let far_cell = |place: &str| workbook(&[("S", format!(r#"<row><c r="{place}"><v>1</v></c></row>"#))]);
    let far_rows = (1..7000).map(|row| format!(r#"<row><c r="NTP{row}"><v>1</v></c></row>"#)).collect();
    let cases = [
        (",".repeat(1_000_000).into_bytes(), "10000 columns"),
        ("a\t".repeat(1_000_000).into_bytes(), "10000 columns"),
        ("[".repeat(100_000).into_bytes(), "32 levels of nesting"),
        (r#"{"a":"#.repeat(100_000).into_bytes(), "32 levels of nesting"),
        ((0..5).fold(b"a,b\n1,2".to_vec(), |bytes, _| gzip(&bytes)), "3 archives inside each other"),
        (gzip(&[b'0'; 1 << 20]).repeat(600), "bytes when unpacked"),
        (npy("<f8", "(99999999999, 2)", &[]), "10000000 rows"),
        (npy("<f8", "(9000000, 9000)", &[]), "60000000 cells"),
        (npy("|O", "(2,)", &[]), "cannot be read"),
        (far_cell("XFD1048576"), "10000 columns"),
        (workbook(&[("S", far_rows)]), "60000000 cells"),
    ];
    for (bytes, expected) in cases {
        let message = Source::open("x", &bytes).unwrap_err().to_string();
        assert!(message.starts_with("x: ") && message.contains(expected), "{message}");
    }
}

#[test]
fn free_text_is_not_thousands_of_classes() {
    let truth = (0..1500).fold("id,findings".to_owned(), |text, at| format!("{text} / c{at},finding{at}"));
    assert!(pairs(&join(&truth, "id,finding1 / c1,0.5", &reading(""))).contains("1000 classes"));
}
