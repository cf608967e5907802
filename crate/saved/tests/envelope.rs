use cxr_saved::{Format, SavedFault, saved_format};
use serde_json::{Value, json};

const FIRST: Format =
    Format { name: "cxr-eval-list", noun: "list", version: 1, max_bytes: 400, sealed: true };
const SECOND: Format = Format { version: 2, ..FIRST };

#[test]
fn an_older_version_is_checked_as_it_was_saved_and_then_migrated() {
    let saved = format!("\u{feff}{}", FIRST.write(&json!({"count": 3})));
    let migrate =
        |version: u64, body: &mut Value| *body = json!({"counts": [body["count"]], "from": version});
    assert_eq!(SECOND.read_migrating(&saved, migrate), Ok(json!({"counts": [3], "from": 1})));
    assert_eq!(saved_format(&saved).as_deref(), Some("cxr-eval-list"));
}

#[test]
fn each_fault_is_told_apart() {
    let saved = SECOND.write(&json!({"count": 3}));
    for (format, text, fault) in [
        (FIRST, saved.clone(), SavedFault::Newer(2)),
        (SECOND, saved.replace("\"count\": 3", "\"count\": 4"), SavedFault::Changed),
        (SECOND, saved.replace("-list", "-other"), SavedFault::OtherFormat),
        (SECOND, saved.replace("version", "edition"), SavedFault::NoVersion),
        (SECOND, "[]".into(), SavedFault::NotAnObject),
        (SECOND, " ".repeat(401), SavedFault::TooLarge),
    ] {
        assert_eq!(format.read::<Value>(&text).unwrap_err().fault, fault);
    }
}

#[test]
fn the_checksum_of_a_released_evaluation_holds() {
    let format = Format { name: "cxr-eval-evaluation", max_bytes: usize::MAX, ..FIRST };
    let opened: Value =
        format.read(include_str!("../../../tests/fixtures/saved/v1/evaluation.json")).unwrap();
    assert!(opened["models"].is_array());
}
