//! Numbers as Python and R print them, the exports of common tools, and text in other encodings.

use cxr_cohort::{TableRole, preview};

use crate::files::{assert_all, join, join_bytes, lines, npy, pairs, reading, source, zip};

const TRUTH: &str = "id,label / a,1 / b,0";
const SCORES: &str = "id,score / a,0.9 / b,0.25";
const BINARY: &str = "positive: 1=0.9 0=0.25";
const WIDE_TRUTH: &str = "id,Edema,Mass / a,1,1 / b,0,0";
const WIDE_SCORES: &str = "id,Edema,Mass / a,0.9,0.7 / b,0.25,0.1";
const WIDE: &str = "Edema: 1=0.9 0=0.25; Mass: 1=0.7 0=0.1";

#[test]
#[rustfmt::skip]
fn printed_numbers_are_numbers() {
    let forms = [
        "tensor(X)", "tensor([X], device='cuda:0', grad_fn=<SelectBackward0>)", "np.float32(X)", "[X]", "[[X]]",
        "array([X], dtype=float32)", "tf.Tensor(X, shape=(), dtype=float32)", "[np.float64(X)]", "[1] X",
        "[0.5, X]", "[0.5 X]", "(0.5, X)", "c(0.5, X)", "0.500,X", "tensor([[0.5, X]])", "{'negative': 0.5, 'positive': np.float32(X)}",
    ];
    assert_all(forms.map(|form| {
        let scores = format!("id,prob / a,\"{}\" / b,\"{}\"", form.replace('X', "0.9"), form.replace('X', "0.25"));
        (form, pairs(&join(TRUTH, &scores, &reading(""))), BINARY)
    }));
}

#[test]
#[rustfmt::skip]
fn exports_are_read() {
    let task = |id: &str, result: &str| format!(
        r#"{{"id":7,"data":{{"image":"/data/upload/3/0a1b2c3d-{id}.png"}},"annotations":[{{"completed_by":1,"result":[{result}]}}]}}"#
    );
    let studio = format!("[{},{}]", task("a", r#"{"value":{"choices":["Edema"]}},{"value":{"x":1,"rectanglelabels":["Mass"]}}"#),
        task("b", r#"{"value":{"choices":["No Finding"]}}"#));
    let cases = [
        ("Label Studio", studio.as_str(), WIDE_SCORES, "", WIDE),
        ("Label Studio as CSV", r#"annotator,choice,id,image,lead_time / 1,"{""choices"": [""Edema"", ""Mass""]}",1,/data/local-files/?d=x/a.png,2.5 / 1,No Finding,2,/data/local-files/?d=x/b.png,3.5"#, WIDE_SCORES, "", WIDE),
        ("labels and scores in a cell", WIDE_TRUTH,
            r#"id,output / a,"[{'label': 'Edema', 'score': 0.9}, {'label': 'Mass', 'score': 0.7}]" / b,"[{'label': 'Mass', 'score': 0.1}, {'label': 'Edema', 'score': 0.25}]""#, "", WIDE),
        ("a list of labels beside one of scores", WIDE_TRUTH,
            r#"{"id":"a","labels":["Edema","Mass"],"scores":[0.9,0.7]} / {"id":"b","labels":["Mass","Edema"],"scores":[0.1,0.25]}"#, "", WIDE),
        ("the same in cells", WIDE_TRUTH, "id;labels;scores / a;['Edema', 'Mass'];[0.9, 0.7] / b;['Mass', 'Edema'];[0.1, 0.25]", "", WIDE),
        ("JSON in a fence", TRUTH, r#"// by hand / ```json / {"a": 0.9, "b": 0.25} / ```"#, "", BINARY),
        ("printed ids", TRUTH, "id;score / ('a',);0.9 / b'b';0.25", "", BINARY),
        ("pairs", WIDE_TRUTH, r#"{"a": [["Edema", 0.9], ["Mass", 0.7]], "b": [["Edema", 0.25], ["Mass", 0.1]]}"#, "", WIDE),
        ("vectors, named on request", r#"id,labels / a,"[1, 1]" / b,"[0, 0]""#, "id,probs / a,[0.9 0.7] / b,[0.25 0.1]", r#""classes":["Edema","Mass"]"#, WIDE),
        ("only the best label", "id,label / a,sick / b,normal", r#"{"a": [{"label": "sick", "score": 0.9}], "b": [{"label": "normal", "score": 0.8}]}"#, "", "sick: 1=1 0=0"),
        ("boxes with scores", TRUTH, "id,x,y,w,h,confidence / a,1,2,3,4,0.5 / a,5,6,7,8,0.9 / b,1,2,3,4,0.25", "", BINARY),
        ("boxes of several findings", WIDE_TRUTH, "id,class,xmin,score / a,Edema,5,0.9 / a,Edema,7,0.3 / a,Mass,5,0.7 / b,Mass,5,0.1 / b,Edema,2,0.25", "", WIDE),
        ("boxes as truth", "id,x,y,width,height / a,1,2,3,4 / a,5,6,7,8 / b,,,,", SCORES, r#""blank":"negative""#, BINARY),
        ("masks as truth", "id,rle / a,5 2 10 8 / a,7 1 12 3 / b, -1", SCORES, "", BINARY),
        ("tick boxes", "id,x___edema,Findings (choice=Mass) / a,1,Checked / b,0,Unchecked", WIDE_SCORES, "", "edema: 1=0.9 0=0.25; Mass: 1=0.7 0=0.1"),
        ("pandas' columns", "id,f1,f2 / c1,1,1 / c2,0,0 / c3,0,0", r#"{"f1": {"c1": 0.9, "c2": 0.2, "c3": 0.3}, "f2": {"c1": 0.7, "c2": 0.1, "c3": 0.4}}"#, "", "f1: 1=0.9 0=0.2 0=0.3; f2: 1=0.7 0=0.1 0=0.4"),
    ];
    assert_all(cases.map(|(name, truth, scores, set, expected)| (name, pairs(&join(truth, scores, &reading(set))), expected)));
}

#[test]
fn syntax_is_never_a_class() {
    for cell in ["[0.9, 0.1, ..., 0.3", "{'x': [1, 2]}", "Edema 0.9 10 20 30 40", "<Result at 0x7f>"] {
        let message = pairs(&join(TRUTH, &format!("id;prediction / a;{cell} / b;{cell}"), &reading("")));
        assert!(message.contains("its layout is not read"), "{message}");
    }
}

#[test]
fn the_arrays_of_an_npz_make_one_table() {
    let scores: Vec<u8> = [0.9f64, 0.25].iter().flat_map(|value| value.to_le_bytes()).collect();
    let file = zip(&[
        ("images.npy", &npy("|u1", "(2, 2, 2)", &[0; 8])),
        ("ids.npy", &npy("|S1", "(2,)", b"ab")),
        ("y_true.npy", &npy("|u1", "(2,)", &[1, 0])),
        ("y_prob.npy", &npy("<f8", "(2,)", &scores)),
    ]);
    assert_eq!(pairs(&join_bytes(&file, b"same", &reading(""))), BINARY);
}

#[test]
fn an_ods_formula_needs_its_result() {
    let with = |formula: &str| {
        let text = |text| {
            format!(
                r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#
            )
        };
        let rows = [text("id") + &text("label"), text("a") + &text("1"), text("b") + formula];
        let rows = rows.map(|row| format!("<table:table-row>{row}</table:table-row>")).concat();
        let content = format!(
            r#"<office:document-content><table:table table:name="S">{rows}</table:table></office:document-content>"#
        );
        let file = zip(&[
            ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
            ("META-INF/manifest.xml", b"<manifest:manifest/>"),
            ("content.xml", content.as_bytes()),
        ]);
        pairs(&join_bytes(&file, lines(SCORES).as_bytes(), &reading("")))
    };
    assert_eq!(
        with(r#"<table:table-cell table:formula="of:=1-1" office:value-type="float" office:value="0"/>"#),
        BINARY
    );
    assert!(
        with(r#"<table:table-cell table:formula="of:=1-1"/>"#)
            .contains(r#"line 3, column "label": This formula"#)
    );
}

/// Each text is also a subgroup, which must come out as it went in.
#[test]
fn western_text_stays_western() {
    let words = "Zürich Genève São_Paulo Århus Málaga Tromsø Köln Besançon Weiß £5 5° µSv né ½ “x” – € Ø Ñ ÿ Ísafjörður Città";
    assert_all(words.split(' ').map(|word| {
        let special =
            |c| ['“', '”', '–', '€'].iter().position(|&own| own == c).map(|at| [0x93, 0x94, 0x96, 0x80][at]);
        let text = format!("id,label,site\na,1,{word}\nb,0,x\n");
        let bytes: Vec<u8> = text.chars().map(|c| special(c).unwrap_or(c as u8)).collect();
        (
            word,
            join_bytes(&bytes, lines(SCORES).as_bytes(), &reading(""))
                .unwrap()
                .column("site")
                .unwrap()
                .remove(0),
            word,
        )
    }));
}

#[test]
fn the_encoding_and_separator_can_be_set() {
    // "東京" in Shift_JIS.
    let truth = b"id:label:site\na:1:\x93\x8c\x8b\x9e\nb:0:x\n";
    let set = reading(r#""files":{"truth.csv":{"encoding":"sjis","separator":":"}}"#);
    let cohort = join_bytes(truth, lines(SCORES).as_bytes(), &set).unwrap();
    assert_eq!(cohort.column("site").unwrap(), ["東京", "x"]);
    let shown = &cohort.previews[0];
    assert_eq!((shown.encoding.as_deref(), shown.separator.as_deref()), (Some("Shift_JIS"), Some(":")));
    let shown = preview(&source("x.csv", "id\tlabel / a\t1"), TableRole::Truth, &reading(""));
    assert_eq!((shown.encoding.as_deref(), shown.separator.as_deref()), (Some("UTF-8"), Some("tab")));
    assert!(pairs(&join(TRUTH, SCORES, &reading(r#""encoding":"morse""#))).contains("is not an encoding"));
}
