//! What users saved must always open, and what was damaged must never pass for sound.

use cxr_evaluation::{Evaluation, ExportForm, Protocol};
use serde_json::Value;

use crate::cohorts::{Tables, by, clinical};

const PROTOCOL_V1: &str = include_str!("../../../../tests/fixtures/saved/v1/protocol.json");
const EVALUATION_V1: &str = include_str!("../../../../tests/fixtures/saved/v1/evaluation.json");

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// Later releases may add fields, but must keep every one that was saved.
pub fn assert_kept(saved: &Value, now: &Value, path: &str) {
    match saved {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| assert_kept(field, &now[name], &format!("{path}.{name}")))
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| assert_kept(item, &now[at], path))
        }
        _ => assert_eq!(saved, now, "{path}"),
    }
}

#[test]
fn version_1_opens_whole() {
    assert_kept(
        &json(PROTOCOL_V1),
        &json(&Protocol::from_json("p", PROTOCOL_V1).unwrap().to_json()),
        "protocol",
    );
    // Added fields change the checksum, which opening the new file checks instead.
    let (opened, mut saved) = (Evaluation::from_json("e", EVALUATION_V1).unwrap(), json(EVALUATION_V1));
    saved.as_object_mut().unwrap().remove("checksum");
    assert_kept(&saved, &json(&opened.to_json()), "evaluation");
    assert_eq!(Evaluation::from_json("e", &opened.to_json()).unwrap(), opened);
    let shown = opened.present().warnings;
    assert!(
        !shown.is_empty()
            && shown.iter().zip(&opened.warnings).all(|(line, saved)| line.text.ends_with(&saved.text))
    );
}

#[test]
fn days_in_an_older_evaluation_stay_out_of_its_report() {
    let opened = Evaluation::from_json(
        "e",
        include_str!("../../../../tests/fixtures/saved/v1/evaluation-by-day.json"),
    )
    .unwrap();
    assert!(opened.export(ExportForm::Markdown).contains("14 mai 2020"));
    assert!(!opened.export(ExportForm::ReportMarkdown).contains(" mai "));
}

#[test]
fn what_is_saved_opens_unchanged() {
    for protocol in Protocol::built_ins() {
        assert_eq!(Protocol::from_json("p", &format!("\u{feff}{}", protocol.to_json())).unwrap(), protocol);
    }
    let evaluation = Tables::draw(2, 1).evaluate(&Protocol { subgroups: vec![by("site")], ..clinical() });
    assert_eq!(Evaluation::from_json("e", &evaluation.to_json()).unwrap(), evaluation);
}

#[test]
fn bad_protocols_are_refused_with_the_place() {
    let with = |fields: &str| format!(r#"{{"format": "cxr-eval-protocol", "version": 1, {fields}}}"#);
    for (text, expected) in [
        (with(r#""treshold": 0.5"#), "unknown field `treshold`"),
        (with(r#""reading": {"id_colum": "x"}"#), "reading.id_colum"),
        (with(r#""statistics": {"level": 95}"#), "0.95 for 95%"),
        (
            with(r#""criteria": [{"metric": "sens", "bound": "at_least", "value": 0.9}]"#),
            "criteria[0].metric",
        ),
        (with(r#""name": "a",,"#), "line 1 column"),
        (PROTOCOL_V1.replace("\"version\": 1", "\"version\": 999"), "newer cxr-eval"),
        (EVALUATION_V1.to_owned(), "not a saved protocol"),
        ("[".repeat(1_000_000), "recursion limit"),
        (" ".repeat(5 << 20), "at most 4 MB"),
    ] {
        let message = Protocol::from_json("site.json", &text).unwrap_err().to_string();
        assert!(message.starts_with("site.json: ") && message.contains(expected), "{message}");
    }
}

#[test]
fn a_cut_file_never_opens() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut cut = |text: &'static str| &text[..random.usize(..text.trim_end().len())];
    for _ in 0..40 {
        assert!(Protocol::from_json("p", cut(PROTOCOL_V1)).is_err());
        assert!(Evaluation::from_json("e", cut(EVALUATION_V1)).is_err());
    }
}

#[test]
fn a_changed_evaluation_never_opens() {
    let mut random = fastrand::Rng::with_seed(2);
    let digits: Vec<usize> =
        EVALUATION_V1.match_indices("\":0.").map(|(at, found)| at + found.len()).collect();
    for _ in 0..40 {
        let mut bytes = EVALUATION_V1.as_bytes().to_vec();
        let digit = &mut bytes[digits[random.usize(..digits.len())]];
        *digit = if *digit == b'7' { b'6' } else { b'7' };
        let refusal = Evaluation::from_json("e", &String::from_utf8(bytes).unwrap()).unwrap_err();
        assert!(refusal.to_string().contains("changed after it was saved"), "{refusal}");
    }
}

#[test]
fn an_evaluation_without_its_checksum_never_opens() {
    let mut unsealed = json(EVALUATION_V1);
    unsealed.as_object_mut().unwrap().remove("checksum").unwrap();
    let refusal = Evaluation::from_json("e", &unsealed.to_string()).unwrap_err();
    assert!(refusal.to_string().contains("changed after it was saved"), "{refusal}");
}

#[test]
fn an_evaluation_whose_parts_do_not_fit_is_refused() {
    let sound = Evaluation::from_json("e", EVALUATION_V1).unwrap();
    assert!(sound.export(ExportForm::ReportMarkdown).contains("Paired differences"));
    let damages: [fn(&mut Evaluation); 5] = [
        |e| e.cohort.classes.clear(),
        |e| e.models.truncate(1),
        |e| e.models[0].classes.clear(),
        |e| e.groups[0].classes.push(99),
        |e| e.subgroups[0].levels[0].models.clear(),
    ];
    for damage in damages {
        let mut evaluation = sound.clone();
        damage(&mut evaluation);
        assert!(
            Evaluation::from_json("e", &evaluation.to_json()).unwrap_err().to_string().contains("do not fit")
        );
    }
}
