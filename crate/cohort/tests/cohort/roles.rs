//! Files sort themselves, and columns can be given other roles.

use cxr_cohort::ColumnRole::{Id, Other, Patient, Score, Truth};
use cxr_cohort::{Preview, ScoreKind, TableLayout, TableRole, assign_roles, guess_role, preview, read_table};

use crate::files::{assert_all, join, pairs, reading, source};

#[test]
fn one_file_on_its_own() {
    let cases = [
        ("id,label,bmi / a,1,22.5 / b,0,30.1", "Truth"),
        ("id,Edema,Mass / a,1,0 / b,0,1", "Truth"),
        ("id,class,value / a,Edema,1 / a,Mass,0", "Truth"),
        ("a.png,covid / b.png,normal", "Truth"),
        ("id,Edema,Mass,Hernia / a,0.9,0.1,0 / b,0.2,0.3,0", "Predictions"),
        ("id,label,score / a,Edema,0.9 / a,Mass,0.1", "Predictions"),
        ("id,prediction / a,1 / b,0", "Predictions"),
        ("id,Edema / a,85 / b,10", "Predictions"),
        ("0.1,0.9 / 0.8,0.2", "Predictions"),
        ("id,label,score / a,1,0.9 / b,0,0.2", "Both"),
        ("id,problem,pixel_hash / a,,1f", "ImageIndex"),
        ("Read me / These labels are synthetic", "Unknown"),
    ];
    assert_all(cases.map(|(text, role)| (text, format!("{:?}", guess_role(&source("x.csv", text))), role)));
}

#[test]
fn names_break_ties() {
    let labels = "id,label / a,1 / b,0";
    let files = [
        ("bc4.csv", labels),
        ("train.csv", labels),
        ("x.csv", "id,label,prob / a,1,0.9"),
        ("groundtruth.csv", labels),
    ];
    let files = files.map(|(name, text)| source(name, text));
    let expected = [TableRole::Predictions, TableRole::Training, TableRole::Predictions, TableRole::Truth];
    assert_eq!(assign_roles(&files.each_ref()), expected);
    assert_eq!(assign_roles(&[&files[2]]), [TableRole::Both]);
    assert_eq!(assign_roles(&[&source("reader 1.csv", labels)]), [TableRole::Predictions]);
}

#[test]
fn roles_change_in_place() {
    let roles = |preview: &Preview| preview.columns.iter().map(|column| column.role).collect::<Vec<_>>();
    let text = "id,who,label,review,score,second / a,p,1,0,0.9,0.4 / b,p,0,1,0.2,0.6";
    let file = source("x/truth.csv", text);
    let shown = preview(&file, TableRole::Both, &reading(""));
    assert_eq!(roles(&shown), [Id, Other, Truth, Other, Score, Other]);
    assert_eq!((shown.layout, shown.scores), (Some(TableLayout::LabelColumn), Some(ScoreKind::Probability)));

    let changes = [("who", Patient), ("review", Truth), ("second", Score)];
    let changed = changes
        .iter()
        .fold(reading(""), |reading, (column, role)| reading.with_column_role(&shown.file, column, *role));
    assert_eq!(roles(&preview(&file, TableRole::Both, &changed)), [Id, Patient, Other, Truth, Other, Score]);
    let result = join(text, "same", &changed);
    assert_eq!(pairs(&result), "review: 0=0.4 1=0.6");
    assert_eq!(roles(&result.unwrap().previews[0]), [Id, Patient, Other, Truth, Other, Score]);
}

#[test]
fn the_header_line_can_be_set() {
    let set = r#""files":{"truth.csv":{"header_line":2}}"#;
    assert_eq!(
        pairs(&join("id,label / key,Edema / a,1 / b,0", "id,Edema / a,0.9 / b,0.2", &reading(set))),
        "Edema: 1=0.9 0=0.2"
    );
}

#[test]
fn any_table_can_be_read_plainly() {
    let table = read_table(&source("x.csv", "class;e1 / Edema;0,5 / Mass;x / Hernia;2")).unwrap();
    assert_eq!(
        (table.names().join(" "), table.row_count(), table.number(0, 1)),
        ("class e1".to_owned(), 3, Ok(0.5))
    );
    assert_eq!(table.number(1, 1).unwrap_err().line, Some(3));
}
