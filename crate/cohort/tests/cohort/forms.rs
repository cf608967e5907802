//! Files that load without a question. A row is: name, truth, predictions, reading.

use cxr_cohort::{IdMatch, LeftOutReason, ScoreKind};

use crate::files::{
    LABELLER, assert_all, cells, gzip, join, join_bytes, lines, pairs, reading, sheet, workbook, zip,
};

const TRUTH: &str = "id,label / a,1 / b,0 / c,1";
const SCORES: &str = "id,score / a,0.9 / b,0.25 / c,0.5";
const BINARY: &str = "positive: 1=0.9 0=0.25 1=0.5";

const WIDE_TRUTH: &str = "id,Edema,Mass / a,1,1 / b,0,0 / c,1,0";
const WIDE_SCORES: &str = "id,Mass,Edema / a,0.7,0.9 / b,0.1,0.25 / c,0.3,0.5";
const WIDE: &str = "Edema: 1=0.9 0=0.25 1=0.5; Mass: 1=0.7 0=0.1 0=0.3";

fn check(expected: &str, cases: &[(&str, &str, &str, &str)]) {
    assert_all(
        cases
            .iter()
            .map(|(name, truth, scores, set)| (name, pairs(&join(truth, scores, &reading(set))), expected)),
    );
}

#[test]
#[rustfmt::skip]
fn one_class() {
    check(BINARY, &[
        ("clean", TRUTH, SCORES, ""),
        ("semicolons and decimal commas", TRUTH, "id;score / a;0,9 / b;0,25 / c;0,5", ""),
        ("quoted decimal commas", TRUTH, r#"id,score / a,"0,9" / b, "0,25" / c,"0,5""#, ""),
        ("pipes and decimal commas", TRUTH, "id|score / a|0,9 / b|0,25 / c|0,5", ""),
        ("runs of spaces", TRUTH, "id   score / a    0.9 /  b  0.25 / c 0.5 ", ""),
        ("percent signs", TRUTH, "id\tscore / a\t90% / b\t25 % / c\t50,0%", ""),
        ("sep line", TRUTH, "sep=: / id:score / a:0.9 / b:0.25 / c:0.5", ""),
        ("titles", "Audit, 2024 / Site: north, east /  / id,label / a,1 / b,0 / c,1", SCORES, ""),
        ("padded titles", "Audit,, / Exported:,2024, / id,label,site / a,1,x / b,0,x / c,1,x", SCORES, ""),
        ("totals and a note", "id,label / a,1 / b,0 / c,1 / Total,2 /  / Checked in May", SCORES, ""),
        ("empty rows and columns", ",id,,label, / ,,,, / ,a,,1, /  / ,b,,0, / ,c,,1,", SCORES, ""),
        ("pandas index", ",id,label / 0,a,1 / 1,b,0 / 2,c,1", "Unnamed: 0,id,score / 0,c,0.5 / 1,b,0.25 / 2,a,0.9", ""),
        ("ids as the pandas index", TRUTH, ",score / a,0.9 / b,0.25 / c,0.5", ""),
        ("R row names", "label / a 1 / b 0 / c 1", SCORES, ""),
        ("repeated header", "id,label / a,1 / id,label / b,0 / c,1", SCORES, ""),
        ("label words", "ID , Label / a , YES / b,Absent / c,1.0", SCORES, ""),
        ("mapped words", "id,label / a,sick / b,well / c,Sick", SCORES, r#""labels":{"sick":"positive","well":"negative"}"#),
        ("reversed labels", "id,label / a,0 / b,1 / c,0", SCORES, r#""positive":"0""#),
        ("no headers", "a.png,1 / b.png,0 / c.png,1", "a.png,0.9 / b.png,0.25 / c.png,0.5", ""),
        ("negative then positive", TRUTH, "0.1,0.9 / 0.75,0.25 / 0.5,0.5", r#""join_by_order":true"#),
        ("positive then negative", TRUTH, "0.9,0.1 / 0.25,0.75 / 0.5,0.5", r#""join_by_order":true,"classes":["positive","negative"]"#),
        ("a column of decimal commas", TRUTH, "0,9 / 0,25 / 0,5", r#""join_by_order":true"#),
        ("named pair", TRUTH, "id,prob_1,prob_0 / a,0.9,0.1 / b,0.25,0.75 / c,0.5,0.5", ""),
        ("the other is normal", TRUTH, "id,covid,normal / a,0.9,0.1 / b,0.25,0.75 / c,0.5,0.5", ""),
        ("one file", "id,y_true,y_pred,y_prob / a,1,1,0.9 / b,0,0,0.25 / c,1,1,0.5", "same", ""),
        ("other columns", TRUTH, "id,age,label,seconds,score / a,70,0,1.5,0.9 / b,60,0,2.5,0.25 / c,50,0,1.2,0.5", ""),
        ("folders, extensions and case", TRUTH, r"file,score / x/a.png,0.9 / D:\x\B.JPG,0.25 / c.dcm,0.5", ""),
        ("unknown names", "Fall,label / f1,1 / f2,0 / f3,1", "Fall,KI / f1,0.9 / f2,0.25 / f3,0.5", ""),
        ("repeats that agree", "id,label / a,1 / b,0 / c,1 / a,yes", "id,score / a,0.9 / b,0.25 / b,0.250 / c,0.5", ""),
        ("boxes", "patientId,x,y,width,height,Target / a,1,2,3,4,1 / a,5,6,7,8,1 / b,,,,,0 / c,1,2,3,4,1", SCORES, ""),
        ("COVIDx", "P 1 a.png positive x / P2 b.png negative y / P3 c.png positive x", SCORES, ""),
        ("a filter", "id,label,view / a,1,PA / b,0,ap / c,1,PA / d,0,LL", SCORES, r#""filters":[{"column":"view","value":"pa"},{"column":"view","value":"AP"}]"#),
        ("a bound", "id,label,age / a,1,18 / b,0,70 / c,1,40 / d,0,9", SCORES, r#""filters":[{"column":"age","test":"at_least","value":"18"}]"#),
        ("a split column", "id,label,split / a,1,val / b,0,Valid / c,1,val / d,0,train", SCORES, r#""split":"val""#),
        ("guarded ids", "id,label / -a,1 / 007,0 / =c,1", r#"id,score / '-a,0.9 / ="007",0.25 / '=c,0.5"#, ""),
        ("JSON map", TRUTH, r#"{"a": 0.9, "b": 0.25, "c": 0.5}"#, ""),
        ("JSON rows", TRUTH, r#"[["id", "score"], ["a", 0.9], ["b", 0.25], ["c", 0.5]]"#, ""),
        ("JSON wrapper", TRUTH, r#"{"model": "m", "scores": {"a": 0.9, "b": 0.25, "c": 0.5}}"#, ""),
        ("JSON pairs", TRUTH, r#"{"id":"a","probs":[0.1,0.9]} / {"id":"b","probs":[0.75,0.25]} / {"id":"c","probs":[0.5,0.5]}"#, ""),
        ("38-digit JSON ids", "id,label / 10000000000000000000000000000000000001,1 / 10000000000000000000000000000000000002,0 / 3,1",
            r#"[{"id":10000000000000000000000000000000000001,"p":0.9},{"id":10000000000000000000000000000000000002,"p":0.25},{"id":3,"p":0.5}]"#, ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn several_classes() {
    check(WIDE, &[
        ("clean", WIDE_TRUTH, WIDE_SCORES, ""),
        ("prefixes and case", WIDE_TRUTH, "id,prob_MASS,edema score / a,0.7,0.9 / b,0.1,0.25 / c,0.3,0.5", ""),
        ("probabilities before decisions", WIDE_TRUTH, "id,pred_Mass,prob_Mass,pred_Edema,prob_Edema / a,1,0.7,1,0.9 / b,0,0.1,0,0.25 / c,0,0.3,1,0.5", ""),
        ("pipes", "id,Finding Labels / a,Mass|Edema / b,No Finding / c,Edema", WIDE_SCORES, ""),
        ("mixed separators", r#"id,findings / a,"Mass, Edema" / b,none / c,Edema;"#, WIDE_SCORES, ""),
        ("spaces", "id,findings / a,Mass Edema / b,No Finding / c,Edema", WIDE_SCORES, ""),
        ("Python lists", r#"ImageID,Labels,labelCUIS / a,"['Mass', ' Edema']",['C1'] / b,[],[] / c,['Edema'],['C2']"#, WIDE_SCORES, ""),
        ("long truth", "id,class,value / a,Edema,1 / a,Mass,1 / b,Mass,0 / b,Edema,0 / c,Edema,1 / c,Mass,0", WIDE_SCORES, ""),
        ("long scores", WIDE_TRUTH, "id,label,score / a,Mass,0.7 / b,Mass,0.1 / c,Mass,0.3 / a,Edema,0.9 / b,Edema,0.25 / c,Edema,0.5", ""),
        ("long, in one file", "id,finding,truth,prob / a,Mass,1,0.7 / b,Mass,0,0.1 / c,Mass,0,0.3 / a,Edema,1,0.9 / b,Edema,0,0.25 / c,Edema,1,0.5", "same", ""),
        ("wide, in one file", "id,Edema,Edema_prob,true_Mass,pred_Mass / a,1,0.9,1,0.7 / b,0,0.25,0,0.1 / c,1,0.5,0,0.3", "same", ""),
        ("named on request", WIDE_TRUTH, "a,0.7,0.9 / b,0.1,0.25 / c,0.3,0.5", r#""classes":["Mass","Edema"]"#),
        ("readers", "image_id,class_name,class_id,rad_id,x_min / a,Edema,1,R1,5 / a,Mass,2,R2,6 / b,No finding,14,R1, / c,Edema,1,R1,4 / c,No finding,14,R2,", WIDE_SCORES, ""),
        ("majority", "id,rad_id,Edema,Mass / a,1,1,1 / a,2,1,1 / b,1,1,0 / b,2,0,0 / c,1,1,1 / c,2,1,0 / c,3,0,0", WIDE_SCORES, r#""collapse":"majority""#),
        ("two classes to one output", "id,Edema,Nodule,Mass / a,1,1,0 / b,0,0,0 / c,1,0,0", WIDE_SCORES, r#""class_map":{"Nodule":"Mass"}"#),
        ("a labeller's blanks", &format!("subject_id,study_id,Mass,{LABELLER} / 1,a,1.0,1.0,,,,,,,,,,,,, / 2,b,0.0,,,,,,,,,,,,,, / 3,c,,1.0,,,,,,,,,,,,,"), WIDE_SCORES, ""),
        ("uncertain as positive", "id,Edema,Mass / a,-1,1 / b,0,0 / c,uncertain,0", WIDE_SCORES, r#""uncertain":"positive""#),
        ("nested JSON", r#"{"a":["Edema","Mass"],"b":[],"c":["Edema"]}"#,
            r#"[{"id":"a","scores":{"Mass":0.7,"Edema":0.9}},{"id":"b","scores":{"Mass":0.1,"Edema":0.25}},{"id":"c","scores":{"Mass":0.3,"Edema":0.5}}]"#, ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn labels_and_decisions() {
    let three = "id,label / a,covid / b,normal / c,viral";
    let cases = [
        ("uncertain is left out", "id,A,B / a,-1,1 / b,0,0", "id,A,B / a,0.1,0.2 / b,0.3,0.4", "", "A: ?=0.1 0=0.3; B: 1=0.2 0=0.4"),
        ("spaces between thousands", TRUTH, "Fall;KI / a;12\u{a0}500,5 / b;980 / c;1\u{202f}250", "", "positive: 1=12500.5 0=980 1=1250"),
        ("normal or not", "id,label / a,Abnormal / b,Normal", "id,score / a,0.9 / b,0.2", "", "Abnormal: 1=0.9 0=0.2"),
        ("a softmax with normal", "id,label / a,opacity / b,normal", "id,normal,opacity / a,0.1,0.9 / b,0.8,0.2", "", "opacity: 1=0.9 0=0.2"),
        ("only normal has an output", "id,label / a,opacity / b,normal", "id,normal / a,0.1 / b,0.8", "", "normal: 0=0.1 1=0.8"),
        ("a class called x", "id,x / a,1 / b,0", "id,x / a,0.9 / b,0.2", "", "x: 1=0.9 0=0.2"),
        ("a class never predicted", three, "id,prediction / a,covid / b,Normal / c,covid", "", "covid: 1=1 0=0 0=1; normal: 0=0 1=1 0=0; viral: 0=0 0=0 1=0"),
        ("one against the rest", three, SCORES, r#""positive":"Covid""#, "covid: 1=0.9 0=0.25 0=0.5"),
        ("a protocol's target", three, "id,label / a,COVID-19 / b,normal / c,COVID-19", r#""target":["COVID-19","covid"]"#, "covid: 1=1 0=0 0=1"),
        ("numbered classes", "id,label / a,0 / b,2 / c,1", "id,pred / a,0 / b,2 / c,2", "", "0: 1=1 0=0 0=0; 1: 0=0 0=0 1=0; 2: 0=0 1=1 0=1"),
        ("numbered, with names", "id,label / a,0 / b,2", "a,0.5,0.3,0.2 / b,0.1,0.2,0.7", r#""classes":["x","y","z"],"unmatched":{"y":"skip"}"#, "x: 1=0.5 0=0.1; z: 0=0.2 1=0.7"),
        ("a named column, told its positive", "id,covid / a,1 / b,0", "id,pred / a,1 / b,1", r#""positive":"1""#, "covid: 1=1 0=1"),
        ("reversed decisions", TRUTH, "id,pred / a,1 / b,0 / c,0", r#""positive":"0""#, "positive: 0=0 1=1 0=1"),
        ("-1 for no", TRUTH, "id,pred / a,1 / b,-1 / c,-1", "", "positive: 1=1 0=0 1=0"),
        ("confidence in the decision", TRUTH, "id,prediction,confidence / a,1,0.9 / b,0,0.8 / c,1,0.6", "", "positive: 1=1 0=0 1=1"),
        ("a missing score is not 0", TRUTH, "id,score / a,0.9 / b,NaN / c,", r#""allow_missing":true"#, "positive: 1=0.9"),
        ("the Cohen findings", "patientid,finding,RT_PCR_positive,modality,filename / 1,Pneumonia/Viral/COVID-19,Y,X-ray,a / 2,Pneumonia,,X-ray,b / 3,todo,,X-ray,c",
            SCORES, r#""positive":"COVID-19""#, "COVID-19: 1=0.9 0=0.25"),
    ];
    assert_all(cases.map(|(name, truth, scores, set, expected)| (name, pairs(&join(truth, scores, &reading(set))), expected)));
}

#[test]
fn kinds_of_score() {
    let truth: String = (0..10).fold("id,A,B".to_owned(), |text, at| format!("{text} / c{at},{},1", at % 2));
    let cases = [
        ("0.2,0.7", "0.9,0.3", ScoreKind::Probability, false, 10),
        ("0.2,0.8", "1.0000001,0", ScoreKind::Probability, true, 10),
        ("0.2,0.7", "1.77,0.3", ScoreKind::Score, false, 10),
        ("20,70", "95,3", ScoreKind::Score, false, 10),
        ("-2.5,0.7", "40,3", ScoreKind::Logit, false, 10),
        ("1,1", "no,no", ScoreKind::Decision, false, 10),
        ("0.2,0.7", "-1,-1", ScoreKind::Probability, false, 9),
    ];
    for (usual, last, kind, exclusive, count) in cases {
        let scores = (0..10).fold("id,A,B".to_owned(), |text, at| {
            format!("{text} / c{at},{}", if at < 9 { usual } else { last })
        });
        let cohort = join(&truth, &scores, &reading(r#""allow_missing":true"#)).unwrap();
        let set = &cohort.predictions[0];
        assert_eq!(
            (set.kind, set.exclusive, cohort.ids.len()),
            (kind, exclusive, count),
            "{usual} and {last}"
        );
    }
}

#[test]
fn containers() {
    let text = lines("id,label,site / a,1,Zürich / b,0,Zürich / c,1,Zürich");
    let utf16 =
        |bytes: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let notes = sheet(&cells("Read me / These labels are synthetic"));
    let cases = [
        ("UTF-8 with a mark", format!("\u{feff}{text}").into_bytes()),
        ("UTF-16 with a mark", utf16(u16::to_le_bytes, &format!("\u{feff}{text}"))),
        ("big-endian UTF-16 without one", utf16(u16::to_be_bytes, &text)),
        ("Windows-1252", text.chars().map(|c| c as u8).collect()),
        ("old Mac line ends", text.replace('\n', "\r").into_bytes()),
        ("gzip", gzip(text.as_bytes())),
        ("zip", zip(&[("__MACOSX/._t.csv", b"\0"), ("x/t.csv", text.as_bytes()), ("x/a.png", b"\0")])),
        ("workbook", workbook(&[("Notes", notes), ("Data", sheet(&cells(&text)))])),
    ];
    for (name, bytes) in cases {
        let result = join_bytes(&bytes, lines(SCORES).as_bytes(), &reading(""));
        assert_eq!(pairs(&result), BINARY, "{name}");
        assert_eq!(result.unwrap().column("site").unwrap(), ["Zürich"; 3], "{name}");
    }
    let both = workbook(&[("One", sheet(&cells(SCORES))), ("Two", sheet(&cells(TRUTH)))]);
    assert_eq!(pairs(&join_bytes(&both, b"same", &reading(""))), BINARY);
}

#[test]
fn the_ledger_names_every_row() {
    let truth = "id,label,view / a.png,1,PA / b.png,0,PA / c.png,1,LL / d.png,1,PA / e.png,-1,PA / a.png,1,PA / ,1,PA / f.png,0,PA";
    let scores = "id,score / a.png,0.9 / x/b.png,0.1 / c.png,0.5 / e.png,0.5 / f.png,NA / =g,0.5";
    let set = r#""allow_missing":true,"filters":[{"column":"view","test":"is_not","value":"LL"}]"#;
    let ledger = join(truth, scores, &reading(set)).unwrap().ledger;
    let expected = "file,line,id,reason / truth.csv,4,c.png,excluded by a filter / truth.csv,5,d.png,no prediction \
        / truth.csv,6,e.png,every label uncertain or blank / truth.csv,7,a.png,repeat of another row / truth.csv,8,,no id \
        / truth.csv,9,f.png,score missing / model.csv,4,c.png,excluded by a filter \
        / model.csv,5,e.png,every label uncertain or blank / model.csv,6,f.png,score missing / model.csv,7,'=g,no truth";
    assert_eq!(ledger.left_out_csv(), lines(expected));
    let predictions = &ledger.summary.tables[1];
    let matched: Vec<_> = predictions.matched.iter().map(|count| (count.by, count.count)).collect();
    assert_eq!(matched, [(IdMatch::Exact, 1), (IdMatch::Loose, 1)]);
    assert_eq!(predictions.count(LeftOutReason::NoTruth), 1);
}

#[test]
fn paths_of_different_patients_never_match() {
    let truth = "Path,label / v1/patient1/study1/view1.jpg,1 / v1/patient2/study1/view1.jpg,0 / v1/patient3/study1/view2.jpg,0";
    let scores = "Path,score / small/patient2/study1/view1.jpg,0.2 / small/patient4/study1/view1.jpg,0.4 / small/patient5/study1/view2.jpg,0.5";
    let cohort = join(truth, scores, &reading(r#""allow_missing":true"#)).unwrap();
    assert_eq!(
        (pairs(&Ok(cohort.clone())).as_str(), &cohort.patient_ids[..]),
        ("positive: 0=0.2", &["patient2".to_owned()][..])
    );
}

#[test]
fn cases_without_ids_do_not_depend_on_row_order() {
    let [first, second] = ["label,score / 1,0.9 / 0,0.2 / 1,0.4", "label,score / 1,0.4 / 1,0.9 / 0,0.2"]
        .map(|text| pairs(&join(text, "same", &reading(""))));
    assert_eq!(first, second);
    assert_eq!(first, "positive: 0=0.2 1=0.4 1=0.9");
}
