//! Several models, runs and subgroups.

use cxr_cohort::{Cohort, FailureReason, assemble};

use crate::files::{assert_sound, inputs, join, pairs, pairs_of, reading, source};

const TRUTH: &str = "id,label,site / a,1,North / b,0,north / c,1,";

fn two_files(names: [&str; 2], set: &str) -> Cohort {
    let (truth, first, second) = (
        source("t.csv", TRUTH),
        source(names[0], "id,score / a,0.9 / b,0.2 / c,0.6"),
        source(names[1], "id,score / c,0.7 / a,0.8"),
    );
    let cohort = assemble(&inputs(&truth, &[&first, &second]), &reading(set)).unwrap();
    assert_sound(&cohort);
    cohort
}

fn names(cohort: &Cohort) -> Vec<(&str, Option<&str>)> {
    cohort.predictions.iter().map(|set| (set.model.as_str(), set.run.as_deref())).collect()
}

#[test]
fn models_keep_their_own_cases() {
    let cohort = two_files(["x/net.csv", "y/net.csv.gz"], r#""allow_missing":true"#);
    assert_eq!(names(&cohort), [("net", None), ("net (2)", None)]);
    assert_eq!(
        [pairs_of(&cohort, 0), pairs_of(&cohort, 1)],
        ["positive: 1=0.9 0=0.2 1=0.6", "positive: 1=0.8 0=NaN 1=0.7"]
    );
    assert_eq!(cohort.predictions[1].failures, [None, Some(FailureReason::NoPrediction), None]);
}

#[test]
fn runs_keep_their_own_cases() {
    let cohort = two_files(["net-10.csv", "net-11.csv"], r#""runs":true,"allow_missing":true"#);
    assert_eq!(names(&cohort), [("net", Some("1")), ("net", Some("2"))]);
    assert_eq!(cohort.predictions[1].present, [true, false, true]);
}

#[test]
fn columns_name_models_and_runs() {
    let scores = "id,model,seed,score / a,y,10,0.1 / a,y,9,0.2 / a,x,10,0.3 / a,x,9,0.4 / b,x,9,0.5 / b,y,9,0.6 / b,y,10,0.7";
    let cohort = join("id,label / a,1 / b,0", scores, &reading(r#""allow_missing":true"#)).unwrap();
    assert_eq!(names(&cohort), [("x", Some("9")), ("x", Some("10")), ("y", Some("9")), ("y", Some("10"))]);
    assert_eq!(
        [pairs_of(&cohort, 2), pairs_of(&cohort, 3)],
        ["positive: 1=0.2 0=0.6", "positive: 1=0.1 0=0.7"]
    );
}

#[test]
fn folds_that_share_no_case_are_pooled() {
    let cohort = join(TRUTH, "id,fold,score / a,1,0.9 / b,2,0.2 / c,2,0.6", &reading("")).unwrap();
    assert_eq!(names(&cohort), [("model", None)]);
    assert_eq!(cohort.column_names(), ["site", "fold"]);
    assert_eq!(cohort.column("Site").unwrap(), ["North", "North", ""]);
}

#[test]
fn the_maximum_of_a_softmax_is_its_most_positive_image() {
    // The second image has the lower positive logit and the higher positive probability, 1 / (1 + e^-2).
    let scores = "image,study,logit_negative,logit_positive / a,s,9,8 / b,s,-1,1";
    let result = join("study,label / s,1", scores, &reading(r#""reduce":"max""#));
    let outputs = &result.as_ref().unwrap_or_else(|_| panic!("{}", pairs(&result))).predictions[0].outputs;
    assert!((outputs[1].values[0] - outputs[0].values[0] - 2.0).abs() < 1e-12);
}
