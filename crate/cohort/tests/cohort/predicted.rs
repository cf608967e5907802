//! Predictions read with no truth, or with truth for some of their cases.

use cxr_cohort::{Cohort, FailureReason, LeftOutReason, Predicted, assemble_predicted};

use crate::files::{reading, source};

fn read(predictions: &str, truth: Option<&str>, settings: &str) -> Cohort {
    let (predictions, truth) =
        (source("model.csv", predictions), truth.map(|text| source("truth.csv", text)));
    let files = Predicted { predictions: &predictions, truth: truth.as_ref(), image_index: None };
    assemble_predicted(files, &reading(settings)).unwrap()
}

#[test]
fn the_outputs_are_the_classes() {
    let cases: [(&str, &[&str]); 7] = [
        ("id,Mass,Edema / a,0.1,0.2 / b,0.3,0.4", &["Edema", "Mass"]),
        ("id,score / a,0.1 / b,0.3", &["positive"]),
        ("id,p_normal,p_covid / a,0.1,0.9 / b,0.6,0.4", &["covid"]),
        ("id,Hernia,Edema,dose / a,0.1,0.2,11.5 / b,0.3,0.4,12.5", &["Edema", "Hernia"]),
        ("id,Edema,dose / a,12,11.5 / b,80,12.5", &["Edema"]),
        ("id,Edema,Edema_flag / a,0.1,0 / b,0.7,1", &["Edema"]),
        ("id,finding,score / a,Mass,0.1 / a,Edema,0.2 / b,Mass,0.3 / b,Edema,0.4", &["Edema", "Mass"]),
    ];
    for (table, classes) in cases {
        let cohort = read(table, None, "");
        assert_eq!(cohort.classes, classes, "{table}");
        assert_eq!(cohort.ids, ["a", "b"], "{table}");
        assert!(cohort.truth.iter().flatten().all(Option::is_none));
    }
}

#[test]
fn failures_patients_calls_and_other_columns_are_kept() {
    let table = "id,patient,view,Edema,Edema_flag / c,1,PA,0.7,1 / a,2,AP,Not processed, / b,1,PA,0.2,0 / c,1,PA,0.7,1";
    let cohort = read(table, None, "");
    let set = &cohort.predictions[0];
    assert_eq!(cohort.ids, ["b", "c", "a"]);
    assert_eq!(cohort.patients, [0, 0, 1]);
    assert_eq!(set.failures, [None, None, Some(FailureReason::Word)]);
    assert_eq!(set.calls, [Some(vec![Some(false), Some(true), None])]);
    assert_eq!(cohort.column("view").unwrap(), ["PA", "PA", "AP"]);
    assert_eq!(cohort.ledger.summary.tables[0].count(LeftOutReason::Repeated), 1);
}

#[test]
fn some_cases_and_some_classes_have_truth() {
    let predictions = "id,Mass,Edema / a,0.1,0.2 / b,0.3,0.4 / c,0.5,0.6";
    let truth = "id,Mass,site / c,1,north / a,0,south / z,1,north";
    let cohort = read(predictions, Some(truth), "");
    assert_eq!(cohort.classes, ["Mass", "Edema"]);
    assert_eq!(cohort.truth, [[Some(false), None, Some(true)], [None; 3]]);
    assert_eq!(cohort.column("site").unwrap(), ["south", "", "north"]);
    assert_eq!(cohort.ledger.summary.tables[0].count(LeftOutReason::NoPrediction), 1);

    let north = r#""filters": [{"column": "site", "test": "is", "value": "north"}]"#;
    assert_eq!(read(predictions, Some(truth), north).ids, ["c"]);
}

#[test]
fn no_class_is_made_of_names_or_of_free_text() {
    let named = read("id,result / a,Edema / b,Edema / c,Edema / d,ask Dr Okafor", None, "");
    assert_eq!(named.classes, ["Edema"]);
    for table in ["id,operator / a,Okafor / b,Okafor / c,Okafor", "id,score / a, / b,failed"] {
        let predictions = source("model.csv", table);
        let files = Predicted { predictions: &predictions, truth: None, image_index: None };
        assert!(
            assemble_predicted(files, &reading("")).unwrap_err().fix.contains("the score column"),
            "{table}"
        );
    }
}
