//! Tables whose first reading is not the only one.

use cxr_cohort::{CohortWarningKind, Reading, RoleDoubtKind, ScoreKind, assemble, doubt_roles};

use crate::files::{LABELLER, assert_all, inputs, join, pairs, pairs_of, reading, source};

const TRUTH: &str = "id,label / a,1 / b,0 / c,1";
const SCORES: &str = "id,score / a,0.9 / b,0.25 / c,0.5";

/// A row is: truth, predictions, the reading, the flag of one of the answers offered, and the result of giving it.
#[test]
#[rustfmt::skip]
fn each_doubt_is_a_question() {
    let (tb, numbered) = ("id,TB / a,0.9 / b,0.25 / c,0.5", "id,label / a,0 / b,1 / c,2");
    let rounded = "id,patient,label / a,8.4E+38,1 / b,8.4E+38,0 / c,2.1E+38,1";
    let labeller = format!("id,{LABELLER} / a,1,,,,,,,,,,,,, / b,,1,,,,,,,,,,,, / c,-1,,0,,,,,,,,,,,");
    let cases = [
        ("id,label / a,1 / b,2 / c,9", SCORES, r#""positive":"1""#, "--label 9=uncertain", "positive: 1=0.9 0=0.25"),
        ("id,TB / a,1 / b,0 / c,999", tb, r#""positive":"1""#, "--label 999=uncertain", "TB: 1=0.9 0=0.25"),
        ("id,label / a,2 / b,1 / c,2", SCORES, "", "--positive 2", "2: 1=0.9 0=0.25 1=0.5"),
        ("id,finding / a,TB / b,normal / c,old TB left apex", tb, "", "--map 'old TB left apex=TB'", "TB: 1=0.9 0=0.25 1=0.5"),
        ("id,finding / a,TB / b,normal / c,left TB", SCORES, r#""positive":"TB""#, "--map 'left TB=TB'", "TB: 1=0.9 0=0.25 1=0.5"),
        ("id,finding / a,TB / b,normal / c,left TB", tb, "", "--label 'left TB=negative'", "TB: 1=0.9 0=0.25 0=0.5"),
        ("id,finding / a,TB / b,normal / c,cavity", SCORES, "", "--negative normal", "positive: 1=0.9 0=0.25 1=0.5"),
        ("id,finding / a,TB / b,normal / c,Positive", tb, "", "--map Positive=TB", "TB: 1=0.9 0=0.25 1=0.5"),
        ("id,finding / a,TB / b,normal / c,Unknown", tb, "", "--label Unknown=uncertain", "TB: 1=0.9 0=0.25"),
        ("id,finding / a,TB / b,normal / c,not assessed", SCORES, r#""negative":"normal""#, "--label 'not assessed=uncertain'", "positive: 1=0.9 0=0.25"),
        ("id,A,B / a,1,2 / b,2,-99", "id,A,B / a,0.9,0.3 / b,0.2,0.4", r#""positive":"1""#, "--label=-99=uncertain", "A: 1=0.9 0=0.2; B: 0=0.3 ?=0.4"),
        ("id,class,value / a,A,1 / a,B,2 / b,A,2 / b,B,99", "id,A,B / a,0.9,0.3 / b,0.2,0.4", r#""positive":"1""#, "--label 99=uncertain", "A: 1=0.9 0=0.2; B: 0=0.3 ?=0.4"),
        ("id,finding / a,TB / b,normal / c,TB and no effusion", tb, "", "--map 'TB and no effusion=TB'", "TB: 1=0.9 0=0.25 1=0.5"),
        ("id,finding / a,TB / b,normal / c,tuberculosis", tb, "", "--map tuberculosis=TB", "TB: 1=0.9 0=0.25 1=0.5"),
        ("id,label,consensus / a,0,1 / b,0,0 / c,1,1", SCORES, "", "--truth-column consensus", "consensus: 1=0.9 0=0.25 1=0.5"),
        ("net,label,score,scan / x,1,0.9,s1 / x,0,0.25,s2 / x,1,0.5,s3 / y,1,0.1,s1 / y,0,0.2,s2 / y,1,0.3,s3", "same", "", "--model-column net", "positive: 1=0.9 0=0.25 1=0.5"),
        ("id,label,outcome / a,0,1 / b,0,0 / c,1,1", SCORES, "", "--truth-column outcome", "positive: 1=0.9 0=0.25 1=0.5"),
        ("id,diagnosis,portable / a,TB,0 / b,normal,1 / c,TB,1", SCORES, "", "--truth-column diagnosis", "TB: 1=0.9 0=0.25 1=0.5"),
        ("id,Reader,ICU / a,abnormal,0 / b,normal,1 / c,abnormal,1", SCORES, "", "--truth-column Reader", "abnormal: 1=0.9 0=0.25 1=0.5"),
        ("id,accession,label / 7,a,1 / 5,b,0", "id,accession,score / 5,a,0.9 / 7,b,0.25", "", "--id-column accession", "positive: 1=0.9 0=0.25"),
        ("net,model,label,score / 1,x,1,0.9 / 1,y,1,0.8 / 1,x,0,0.1", "same", "", "--file truth.csv:role.model=other", "positive: 0=0.1 1=0.8 1=0.9"),
        (numbered, "id,C,A,B / a,0.1,0.7,0.2 / b,0.3,0.3,0.4 / c,0.8,0.1,0.1", "", "--map 0=A --map 1=B --map 2=C",
            "0: 1=0.7 0=0.3 0=0.1; 1: 0=0.2 1=0.4 0=0.1; 2: 0=0.1 0=0.3 1=0.8"),
        ("a.png 1 0 / b.png 0 1", "id,B,A / a,0.1,0.7 / b,0.6,0.3", "", "--classes A,B", "A: 1=0.7 0=0.3; B: 0=0.1 1=0.6"),
        (rounded, SCORES, "", "--rounded-patients keep", "positive: 1=0.5 1=0.9 0=0.25"),
        (rounded, SCORES, "", "--rounded-patients ignore", "positive: 1=0.9 0=0.25 1=0.5"),
        (TRUTH, "id,score / a,0 / b,-0.5 / c,-0.5", "", "--file model.csv:log_probabilities=true", "positive: 1=1 0=0.6065306597126334 1=0.6065306597126334"),
        (TRUTH, "id,score / a,0.9 / b,E7 / c,0.5", r#""allow_missing":true"#, "--failed-when score=E7", "positive: 1=0.9 1=0.5"),
        ("id,Edema / a,1 / b,0 / c,1", &labeller, "", "--file model.csv:uncertain=positive", "Edema: 1=1 0=0 1=1"),
    ];
    assert_all(cases.map(|(truth, scores, set, flag, expected)| {
        let found = match join(truth, scores, &reading(set)) {
            Ok(cohort) => format!("no question: {}", pairs_of(&cohort, 0)),
            Err(question) => match question.choices.iter().find(|choice| choice.flag == flag) {
                Some(choice) => pairs(&join(truth, scores, &reading(set).patched(&choice.patch).unwrap())),
                None => format!("{question} {:?}", question.choices.iter().map(|choice| &choice.flag).collect::<Vec<_>>()),
            },
        };
        (flag, found, expected)
    }));
}

#[test]
#[rustfmt::skip]
fn what_the_table_says_is_not_asked() {
    let tb = "id,TB / a,0.9 / b,0.25 / c,0.5";
    let folds = |last: &str| (0..20).fold(format!("foldid,{last}"), |text, at| format!("{text} / {},{}", at % 5, at % 2));
    let cases = [
        ("id,finding / a,TB / b,no TB / c,asthma", tb, "", "TB: 1=0.9 0=0.25 0=0.5"),
        ("id,finding / a,TB / b,normal / c,TB?", tb, "", "TB: 1=0.9 0=0.25"),
        ("id,label / a,1 / b,2 / c,3", SCORES, r#""positive":"1""#, "positive: 1=0.9 0=0.25 0=0.5"),
        ("id,findings / a,Emphysema / b,Subcutaneous Emphysema", "id,Emphysema,Subcutaneous Emphysema / a,0.9,0.3 / b,0.2,0.4", "",
            "Emphysema: 1=0.9 0=0.2; Subcutaneous Emphysema: 0=0.3 1=0.4"),
        ("ID,Fall,label / 1,f7,1 / 2,f8,0 / 3,f9,1", "ID,Fall,score / 1,f9,0.5 / 2,f7,0.9 / 3,f8,0.25", "", "positive: 1=0.9 0=0.25 1=0.5"),
        ("id,study,label / 1,s,1 / 2,s,0", "id,study,score / 1,s,0.9 / 2,s,0.25", "", "positive: 1=0.9 0=0.25"),
        ("id,Ground glass / a,1 / b,0", "id,prob_ground_glass / a,0.9 / b,0.25", "", "Ground glass: 1=0.9 0=0.25"),
        ("id,finding / a,Mass / b,MASS / c,Mass|Edema", "id,mass / a,0.9 / b,0.25 / c,0.5", "", "Mass: 1=0.9 1=0.25 1=0.5"),
        ("id,Ödem / Ａ１,ｙｅｓ / bö,no.", "id,O\u{308}dem / A1,0.9 / bo\u{308},0.25", "", "Ödem: 1=0.9 0=0.25"),
        ("id,label,age / a,1,058Y / b,0,90+ / c,1,006M", SCORES, r#""filters":[{"column":"age","test":"at_least","value":"18"}]"#, "positive: 1=0.9 0=0.25"),
        ("id,label,site / a,1,ＧＥ Inc. / b,0,ge  inc / c,1,x", SCORES, r#""filters":[{"column":"site","value":"GE Inc"}]"#, "positive: 1=0.9 0=0.25"),
        (&folds("label"), &folds("score"), "", "model.csv: No id column was found. Choose the id column or, if both files list the same cases in the same order, join by order."),
    ];
    assert_all(cases.map(|(truth, scores, set, expected)| (truth, pairs(&join(truth, scores, &reading(set))), expected)));
}

#[test]
fn spellings_of_a_subgroup_are_one() {
    let truth = "id,label,maker,age,version / a,1,Röntgen Inc,058Y,5.1 / b,0,RO\u{308}NTGEN INC.,58.0,5.10 / c,1,Röntgen Inc,58,5.1";
    let cohort = join(truth, SCORES, &reading("")).unwrap();
    assert_eq!(cohort.column("maker").unwrap(), ["Röntgen Inc"; 3]);
    assert_eq!(cohort.column("age").unwrap(), ["058Y"; 3]);
    assert_eq!(cohort.column("version").unwrap(), ["5.1", "5.10", "5.1"]);
}

#[test]
fn log_probabilities_are_exclusive() {
    // ln 0.9, ln 0.1 and so on.
    let scores = "id,A,B / a,-0.1053605,-2.3025851 / b,-1.6094379,-0.2231436";
    let set = &join("id,A,B / a,1,0 / b,0,1", scores, &reading("")).unwrap().predictions[0];
    assert_eq!((set.kind, set.exclusive), (ScoreKind::Logit, true));
    let set =
        &join(TRUTH, "id,log_prob / a,-0.1053605 / b,-2.3025851 / c,0", &reading("")).unwrap().predictions[0];
    assert!(set.kind == ScoreKind::Probability && (set.outputs[0].values[0] - 0.9).abs() < 1e-7);
}

#[test]
fn an_answer_can_belong_to_one_file() {
    let truth = source("truth.csv", "id,label / 11,1 / 12,0");
    let (named, bare) =
        (source("v.csv", "id,score / 12,0.25 / 11,0.9"), source("b.csv", "0.7,0.3 / 0.1,0.9"));
    let own = ["b.csv:join_by_order=true", "b.csv:classes=positive,negative"];
    let own =
        own.iter().fold(Reading::default(), |reading, setting| reading.with_file_setting(setting).unwrap());
    let all = reading(r#""join_by_order":true,"files":{"b.csv":{"classes":["positive","negative"]}}"#);
    for reading in [own, all] {
        let cohort = assemble(&inputs(&truth, &[&named, &bare]), &reading).unwrap();
        assert_eq!(
            [pairs_of(&cohort, 0), pairs_of(&cohort, 1)],
            ["positive: 1=0.9 0=0.25", "positive: 1=0.7 0=0.1"]
        );
    }
    let alone = pairs(&assemble(&inputs(&truth, &[&named]), &reading(r#""join_by_order":true"#)));
    assert!(alone.contains("in another place"), "{alone}");
}

#[test]
fn a_rounded_patient_is_reported_and_a_rounded_case_is_not_joined() {
    let set = reading(r#""rounded_patients":"keep""#);
    let cohort = join("id,patient,label / a,8.4E+38,1 / b,8.4E+38,0", SCORES, &set).unwrap();
    assert_eq!(cohort.patients, [0, 0]);
    assert!(cohort.warnings.iter().any(|warning| warning.kind == CohortWarningKind::RoundedPatients));
    assert!(
        pairs(&join("patient,label / 8.4E+38,1", "patient,score / 8.4E+38,0.5", &set))
            .contains("has rounded")
    );
}

#[test]
fn a_hidden_filter_value_is_refused() {
    let shared = reading(r#""filters":[{"column":"id","test":"is_not","value":"c"}]"#).without_identifiers();
    assert!(pairs(&join(TRUTH, SCORES, &shared)).contains("was hidden"));
}

#[test]
fn roles_in_doubt_are_named() {
    let labeller = format!("id,{LABELLER} / a,1,,,,,,,,,,,,, / b,,1,,,,,,,,,,,,");
    let files = [
        source("groundtruth.csv", TRUTH),
        source("corrected.csv", TRUTH),
        source("labels.csv", &labeller),
        source("reference-logits.csv", SCORES),
        source("reader 1.csv", TRUTH),
        source("vendor.csv", SCORES),
    ];
    let kinds: Vec<_> = doubt_roles(&files.each_ref()).into_iter().map(|doubt| Some(doubt?.kind)).collect();
    use RoleDoubtKind::{Labeller, ReferenceScores, SecondTruth};
    assert_eq!(kinds, [None, Some(SecondTruth), Some(Labeller), Some(ReferenceScores), None, None]);
}
