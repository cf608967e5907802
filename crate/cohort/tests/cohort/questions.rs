//! Files that must be refused, or that can be read in two ways.

use cxr_cohort::{Reading, Source};

use crate::files::{assert_all, cells, join, join_bytes, lines, pairs, reading, sheet, workbook};

const TRUTH: &str = "id,label / a,1 / b,0";
const SCORES: &str = "id,score / a,0.9 / b,0.2";

#[test]
#[rustfmt::skip]
fn refusals_name_the_place() {
    let cases = [
        ("id,Effusion / a,1 / b,maybe", SCORES, "", r#"truth.csv, line 3, column "Effusion": "maybe" is not a label. Map it to positive, negative or uncertain."#),
        ("id,label / a,1 / b,0 / c,2", SCORES, "", r#"truth.csv, line 4, column "label": "2" is not a label."#),
        ("id,label / a,1 / b,0 /  / a,0", SCORES, "", r#"truth.csv, line 5, column "label": The id "a" has "0" here, but "1" on line 2."#),
        (TRUTH, "id,score / a,0.9 / b,0.2 / a,0.8", "", r#"model.csv, line 4, column "score": The id "a" has "0.8" here, but "0.9" on line 2."#),
        ("id,patient,label / a,1,1 / a,2,1", SCORES, "", r#"truth.csv, line 3, column "patient": The id "a" has "2" here, but "1" on line 2."#),
        ("id,label / a,1 / 1.67683E+15,0", SCORES, "", r#"truth.csv, line 3, column "id": "1.67683E+15" is an id that a spreadsheet has rounded"#),
        ("id;patient;label / a;7;1 / b;8,4E+37;0", SCORES, "", r#"truth.csv, line 3, column "patient": "8,4E+37" is an id that a spreadsheet has rounded"#),
        (TRUTH, "id,score / x,0.9 / y,0.2", "", r#"model.csv, line 2, column "id": No id matches the truth."#),
        ("image,patient,label / x,1,1 / y,2,0", "id,score / 1,0.9 / 2,0.2", "", r#"model.csv, line 2, column "id": No id matches the truth."#),
        ("image,patient,label / x,P1,1 / y,P2,0", "image,patient,score / v,P1,0.9 / w,P2,0.2", "", r#"model.csv, line 2, column "image": No id matches"#),
        (TRUTH, "id,score / a,0.9 / b,high", "", r#"model.csv, line 3, column "score": "high" is not a finite number."#),
        (TRUTH, "id,score / a,0.9 / b,inf", "", r#"model.csv, line 3, column "score": "inf" is not a finite number."#),
        ("id,A,B / a,1,0 / b,0,1", "id,A,B / a,0.9,€1 / b,0.2,€2", "", r#"model.csv, line 2, column "B": "€1" is not a finite number."#),
        (TRUTH, "id,score / a,90% / b,20", "", r#"model.csv, line 3, column "score": "20" has no percent sign"#),
        (TRUTH, "id;score / a;1,250 / b;980", "", r#"model.csv, line 2, column "score": In "1,250", the comma could mark decimals or thousands."#),
        (TRUTH, "id,score / a,0.9 / b,1.2", r#""scores":"probability""#, r#"model.csv, line 3, column "score": 1.2 is outside 0 to 1"#),
        (TRUTH, "id,score / a,0.9 / b,0,2", "", "model.csv, line 3: This row has 3 cells, where the table has 2."),
        ("id,site,label / a,x,1 / b,0", SCORES, "", "truth.csv, line 3: This row has 2 cells, where the table has 3."),
        (r#"id,label,note / a,1,"two / lines" / b,0,"open / c,1,x"#, SCORES, "", "truth.csv, line 4: A quotation mark opens here and is never closed."),
        ("id,A,A / a,1,0 / b,0,1", "id,A / a,0.9 / b,0.2", "", r#"truth.csv, line 1, column "A": Two columns have this name"#),
        (TRUTH, "0.9 / 0.2 / 0.3", r#""join_by_order":true"#, "model.csv: There are 3 predictions here and 2 rows in truth.csv."),
        (TRUTH, "id,score / b,0.2 / a,0.9", r#""join_by_order":true"#, r#"model.csv, line 2, column "id": The truth has the id "b" in another place"#),
        ("id,A,B,C / a,1,0,0 / b,0,1,0", "a,0.1,0.2,0.3 / b,0.4,0.5,0.6", "", "model.csv: The 3 score columns have no names."),
        (TRUTH, SCORES, r#""patient_column":"mrn""#, r#"truth.csv: There is no column "mrn". Choose one of "id", "label"."#),
        (TRUTH, SCORES, r#""filters":[{"column":"label","value":"7"}]"#, r#"truth.csv, column "label": No row meets the filter "label=7"."#),
        (TRUTH, SCORES, r#""split":"val""#, "truth.csv: No row belongs to the chosen part of the split."),
        (TRUTH, "same", "", "truth.csv: No column of scores was found."),
        ("id,label", SCORES, "", "truth.csv: This is not a table: it has no rows of data."),
        (r#"[{"id":"a","label":1}, / {"id":"b" "label":0}]"#, SCORES, "", "truth.csv, line 2: The JSON is not valid here"),
    ];
    assert_all(cases.map(|(truth, scores, set, expected)| {
        let message = pairs(&join(truth, scores, &reading(set)));
        (format!("{truth} with {scores}"), if message.starts_with(expected) { expected.to_owned() } else { message }, expected)
    }));
}

/// A row is: truth, predictions, the flag of one of the answers offered, and the result of giving it.
#[test]
#[rustfmt::skip]
fn each_answer_settles_its_question() {
    let listed = "id,findings / a,Pleural Effusion|Mass / b,No Finding";
    let cases = [
        ("id,label / a,1 / b,maybe", SCORES, "--label maybe=negative", "positive: 1=0.9 0=0.2"),
        ("id,label / a,1 / b,", SCORES, "--blank negative", "positive: 1=0.9 0=0.2"),
        ("id,outcome / a,Poor / b,Good", SCORES, "--positive Poor", "Poor: 1=0.9 0=0.2"),
        ("id,A,B / a,1,0 / b,0,1", SCORES, "--truth-column B", "B: 0=0.9 1=0.2"),
        ("id,label,target / a,1,0 / b,0,1", SCORES, "--truth-column target", "positive: 0=0.9 1=0.2"),
        ("id,label / a,1 / b,-1", SCORES, "--uncertain negative", "positive: 1=0.9 0=0.2"),
        ("id,label / a,1 / b,-1", SCORES, "--label=-1=uncertain", "positive: 1=0.9"),
        (TRUTH, "id,normal / a,0.1 / b,0.8", "--positive 0", "positive: 0=0.1 1=0.8"),
        (TRUTH, "0.9 / 0.2", "--join-by-order", "positive: 1=0.9 0=0.2"),
        (TRUTH, "id,score / a,0.9", "--allow-missing", "positive: 1=0.9"),
        (TRUTH, "id,one,two / a,0.9,0.8 / b,0.2,0.3", "--map positive=two", "positive: 1=0.8 0=0.3"),
        ("id,Edema / a,1 / b,0", "id,Effusion / a,0.9 / b,0.2", "--map Edema=Effusion", "Edema: 1=0.9 0=0.2"),
        ("id,label / 007,1 / 12,0", "id,score / 7,0.9 / 12,0.2", "--leading-zeros ignore", "positive: 1=0.9 0=0.2"),
        ("id,label / a,1 / a,0 / b,0", SCORES, "--collapse all", "positive: 0=0.9 0=0.2"),
        (listed, "id,Mass,Effusion / a,0.9,0.8 / b,0.2,0.3", "--map 'Pleural Effusion=Effusion'", "Mass: 1=0.9 0=0.2; Pleural Effusion: 1=0.8 0=0.3"),
        (listed, "id,Mass,Hernia / a,0.9,0.8 / b,0.2,0.3", "--unmatched Hernia=skip", "Mass: 1=0.9 0=0.2"),
        (listed, "id,Mass,Hernia / a,0.9,0.8 / b,0.2,0.3", "--unmatched Hernia=absent", "Hernia: 0=0.8 0=0.3; Mass: 1=0.9 0=0.2"),
        ("id,findings / a,Effusion / b,Efusion", "id,Effusion / a,0.9 / b,0.2", "--map Efusion=Effusion", "Effusion: 1=0.9 1=0.2"),
        ("study,label / s1,1", "image,study,score / a,s1,0.25 / b,s1,0.75", "--reduce mean", "positive: 1=0.5"),
        ("patient,label / p1,1", "patient,score / p1,0.25 / p1,0.75", "--reduce max", "positive: 1=0.75"),
        ("Study,label / x/patient1/study1,1", "Path,score / x/patient1/study1/1.jpg,0.25 / x/patient1/study1/2.jpg,0.75", "--reduce max", "positive: 1=0.75"),
        ("subject_id,study_id,label / 10000032,50414267,1", "path,score / p10000032/s50414267/a.jpg,0.25 / p10000032/s50414267/b.jpg,0.75", "--reduce mean", "positive: 1=0.5"),
        (TRUTH, "id,net,score / a,x,0.9 / b,x,0.2 / a,y,0.8 / b,y,0.3", "--model-column net", "positive: 1=0.9 0=0.2"),
    ];
    assert_all(cases.map(|(truth, scores, flag, expected)| {
        let found = match join(truth, scores, &Reading::default()) {
            Ok(_) => "no question".to_owned(),
            Err(question) => match question.choices.iter().find(|choice| choice.flag == flag) {
                Some(choice) => pairs(&join(truth, scores, &Reading::default().patched(&choice.patch).unwrap())),
                None => format!("{question} {:?}", question.choices),
            },
        };
        (flag, found, expected)
    }));
}

#[test]
fn ambiguous_ids_are_refused_or_left_out() {
    let scores = "id,score / x/a.png,0.9 / y/a.png,0.8 / x/b.png,0.2";
    let question = join(TRUTH, scores, &reading(r#""allow_missing":true"#)).unwrap_err();
    assert_eq!((question.line, question.choices[0].flag.as_str()), (Some(2), "--skip-ambiguous-ids"));
    let answer = reading(r#""allow_missing":true"#).patched(&question.choices[0].patch).unwrap();
    assert_eq!(pairs(&join(TRUTH, scores, &answer)), "positive: 0=0.2");
}

#[test]
fn a_synonym_is_suggested_and_not_applied() {
    let cohort = join(
        "id,Mass,Pleural Effusion / a,1,1 / b,0,0",
        "id,Mass,Effusion / a,0.9,0.8 / b,0.2,0.3",
        &reading(""),
    )
    .unwrap();
    assert_eq!(cohort.classes, ["Mass"]);
    let mut flags = cohort.guesses.iter().flat_map(|guess| &guess.choices).map(|choice| choice.flag.as_str());
    assert!(flags.any(|flag| flag == "--map 'Pleural Effusion=Effusion'"));
}

#[test]
fn workbooks_ask_for_the_sheet_and_refuse_rounded_ids() {
    let book = workbook(&[("2023", sheet(&cells("id,label / a,0 / b,1"))), ("2024", sheet(&cells(TRUTH)))]);
    let with = |book: &[u8], reading: &Reading| join_bytes(book, lines(SCORES).as_bytes(), reading);
    let question = with(&book, &reading("")).unwrap_err();
    assert_eq!(question.choices[1].flag, "--file truth.csv:sheet=2024");
    let by_patch = reading("").patched(&question.choices[1].patch).unwrap();
    assert_eq!(by_patch, reading("").with_file_setting("x/truth.csv:sheet=2024").unwrap());
    assert_eq!(pairs(&with(&book, &by_patch)), "positive: 1=0.9 0=0.2");
    assert!(pairs(&with(&book, &reading(r#""sheet":"2025""#))).contains("2024"));

    let rounded = workbook(&[("S", sheet(&cells("id,label / a,1 / 1676830000000000,0")))]);
    assert!(pairs(&with(&rounded, &reading(""))).contains(r#"line 3, column "id": "1.67683E+15" is an id"#));
}

#[test]
fn other_files_are_not_tables() {
    let cases: [(&[u8], &str); 5] = [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary data"),
        (b"%PDF-1.7\n1 0 obj", "a PDF"),
        (b"<!DOCTYPE html>\n<p>a,b", "a web page"),
        (b"\xd0\xcf\x11\xe0", "old .xls"),
    ];
    for (bytes, expected) in cases {
        let message = Source::open("x.csv", bytes).unwrap_err().to_string();
        assert!(message.starts_with("x.csv: ") && message.contains(expected), "{message}");
    }
}

#[test]
fn reports_get_no_identifiers() {
    let filters = ["view=PA", "age>=18", "patient=17", "scan=4", "note=A12345678", "file!=x.png"]
        .map(|text| text.parse().unwrap());
    let reading = Reading {
        filters: filters.into(),
        ..reading(r#""id_column":"scan","sheet":"Smith","files":{"Smith.csv":{"scores":"logit"}}"#)
    };
    let safe = reading.without_identifiers();
    let shown: Vec<String> = safe.filters.iter().map(ToString::to_string).collect();
    assert_eq!(
        shown,
        ["view=PA", "age>=18", "patient=(hidden)", "scan=(hidden)", "note=(hidden)", "file!=(hidden)"]
    );
    assert!(!serde_json::to_string(&safe).unwrap().contains("Smith"));

    let truth = "id,patient,findings / MARK1,MARK,Mass|seen by MARK / MARK2,,No Finding / MARK3,MARK,Mass";
    let cohort = join(
        truth,
        "id,Mass / MARK1,0.9 / MARK2,0.2 / MARK4,0.5",
        &crate::files::reading(r#""allow_missing":true"#),
    )
    .unwrap();
    let reported =
        serde_json::to_string(&(&cohort.warnings, &cohort.ledger.summary, &cohort.leakage)).unwrap();
    assert_eq!(cohort.warnings.len(), 4);
    assert!(!reported.contains("MARK") && !reported.contains(".csv"), "{reported}");
    assert!(cohort.column("patient").is_err() && cohort.column("id").is_err());
}
