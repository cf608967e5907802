//! Every case is counted: failures, blanks, unlisted findings, a vendor's calls and what filters removed.

use cxr_cohort::{Cohort, FailureReason, InputError, LeftOutReason, ScoreKind, Source, assemble_every_case};

use crate::files::{assert_all, assert_sound, inputs, pairs, pairs_of, reading, source};

const TRUTH: &str = "id,label / a,1 / b,0 / c,1";
const WIDE: &str = "id,A,B / a,1,0 / b,0,1 / c,1,1";
const ALLOW: &str = r#""allow_missing":true"#;

fn every_case(truth: &str, files: &[&str], set: &str) -> Result<Cohort, InputError> {
    let truth = source("truth.csv", truth);
    let open = |(at, text): (usize, &&str)| match *text {
        "same" => truth.clone(),
        _ => source(&format!("m{at}.csv"), text),
    };
    let files: Vec<Source> = files.iter().enumerate().map(open).collect();
    assemble_every_case(&inputs(&truth, &files.iter().collect::<Vec<_>>()), &reading(set))
        .inspect(assert_sound)
}

/// Each set's cases: `+` for scored, `.` for not asked, or the reason.
fn outcomes(result: &Result<Cohort, InputError>) -> String {
    let Ok(cohort) = result else { return pairs(result) };
    let word = |(failure, present): (&Option<FailureReason>, &bool)| {
        failure.map_or(if *present { "+" } else { "." }.to_owned(), |reason| format!("{reason:?}"))
    };
    let sets = cohort.predictions.iter();
    sets.map(|set| set.failures.iter().zip(&set.present).map(word).collect::<Vec<_>>().join(" "))
        .collect::<Vec<_>>()
        .join("; ")
}

#[test]
#[rustfmt::skip]
fn each_failure_has_its_reason() {
    let status = r#""failed":"negative","failed_when":[{"column":"status","test":"is_not","value":"ok"}]"#;
    let runs = r#""allow_missing":true,"runs":true"#;
    let cases: [(&str, &[&str], &str, &str); 11] = [
        (TRUTH, &["id,score / a,0.9 / b,"], ALLOW, "+ Blank NoPrediction"),
        (TRUTH, &["id,score / a,Not processed / b,ERROR 12 / c,0.4"], ALLOW, "Word Word +"),
        (TRUTH, &["id,score / a,999 / b,12.5 / c,-999"], ALLOW, "Code + Code"),
        (TRUTH, &["id,status,score / a,ok,0.9 / b,E7,0 / c,E9,?"], status, "+ Status Status"),
        ("id,label,status / a,1,ok / b,0,late / c,1,late", &["id,score / a,0.9 / b,0.2"], status, "+ Status Status"),
        ("id,label / a,x / b,y / c,z", &["id,prediction / a,x / b,Failed / c,z"], ALLOW, "+ Word +"),
        (WIDE, &["id,A,B / a,0.9, / b,, / c,0.3,0.3"], ALLOW, "+ Blank +"),
        (WIDE, &["id,A,B / a,0.9, / b,0.2,0.8 / c,0.3,0.7"], ALLOW, "Blank + +"),
        (TRUTH, &["id,score / a,0.9 / b,0.2 / c,0.3", "id,score / a,0.9"], runs, "+ + +; + NoPrediction NoPrediction"),
        (TRUTH, &["id,score / a,0.9", "id,score / b,0.2"], runs, "+ . NoPrediction; . + ."),
        ("id,model,seed,label,score / a,x,1,1,0.9 / b,x,1,0,0.2 / a,x,2,1,0.8 / c,x,2,0,0.1 / a,y,1,1,0.7 / a,y,2,1,0.6 / c,y,2,0,0.3",
            &["same"], ALLOW, "+ + .; + . +; + NoPrediction .; + . +"),
    ];
    assert_all(cases.map(|(truth, files, set, expected)| (files[0], outcomes(&every_case(truth, files, set)), expected)));
}

#[test]
#[rustfmt::skip]
fn gaps_are_refused_in_the_file_that_has_them() {
    let full = "id,A,B / a,0.9,0.3 / b,0.2,0.4 / c,0.3,0.5";
    let cases = [
        ("id,A,B / a,0.9,0.3", "", r#"m1.csv: Predictions are missing for 2 cases, the first being "b" (no prediction)."#),
        ("id,A,B / a,0.9,0.3 / b,0.2,0.4", r#""runs":true"#, r#"m1.csv: Predictions are missing for 1 case, the first being "c""#),
        ("id,A,B / a,0.9,0.3 / b,0.2, / c,0.3,0.5", "", r#"m1.csv, line 3: Predictions are missing for 1 case, the first being "b" (blank for "B")."#),
    ];
    for (second, set, expected) in cases {
        let message = pairs(&every_case(WIDE, &[full, second], set));
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn one_model_does_not_change_another() {
    let (first, second) = ("id,A,B / a,0.9, / b,0.2,0.4 / c,0.3,0.5", "id,A / a,0.7");
    let truth = "id,A,B,C / a,1,0,0 / b,0,1,0 / c,1,1,1";
    let together = every_case(truth, &[first, second], ALLOW).unwrap();
    assert_eq!(pairs_of(&together, 0), "A: 1=0.9 0=0.2 1=0.3; B: 0=NaN 1=0.4 1=0.5");
    assert_eq!(pairs_of(&together, 0), pairs(&every_case(truth, &[first], ALLOW)));
    assert_eq!(together.predictions[1].has_class, [true, false]);
    assert_eq!(together.unpredicted_classes, ["C"]);
}

#[test]
#[rustfmt::skip]
fn what_is_not_listed_is_negative_on_request() {
    let cases = [
        ("id,A,B / a,0.9, / c,Failed,", "A: 1=0.9 0=-inf 1=NaN"),
        ("id,A,B / a,0.9, / c,0.6,0.7", "A: 1=0.9 0=-inf 1=0.6; B: 0=-inf 1=-inf 1=0.7"),
        ("id,finding,score / a,A,0.9 / b,, / c,B,0.7", "A: 1=0.9 0=-inf 1=-inf; B: 0=-inf 1=-inf 1=0.7"),
    ];
    let set = r#""allow_missing":true,"unlisted":"negative""#;
    assert_all(cases.map(|(text, expected)| (text, pairs(&every_case(WIDE, &[text], set)), expected)));
    let offers = |text| {
        let guesses = every_case(TRUTH, &[text], ALLOW).unwrap().guesses;
        guesses.iter().flat_map(|guess| &guess.choices).any(|choice| choice.flag == "--unlisted negative")
    };
    assert!(offers("id,score / a,0.9 / c,0.6") && !offers("id,score / a,0.9 / c,0.01"));
}

#[test]
fn codes_are_never_scores() {
    let truth = (0..12).fold("id,label".to_owned(), |text, at| format!("{text} / c{at:02},{}", at % 2));
    let read = |usual: &dyn Fn(i32) -> f64, last: [f64; 2]| {
        let values = (0..10).map(usual).chain(last).enumerate();
        let text =
            values.fold("id,score".to_owned(), |text, (at, value)| format!("{text} / c{at:02},{value}"));
        let cohort = every_case(&truth, &[&text], ALLOW).ok()?;
        Some((cohort.predictions[0].kind, cohort.predictions[0].failures.iter().flatten().count()))
    };
    for codes in [[-1.0, -1.0], [999.0, -999.0], [-2.0, -1.0], [9999.0, 888.0]] {
        assert_eq!(read(&|at| f64::from(at) * 11.0, codes), Some((ScoreKind::Score, 2)), "{codes:?}");
        assert_eq!(read(&|at| f64::from(at) / 10.0, codes), Some((ScoreKind::Probability, 2)), "{codes:?}");
    }
    assert_eq!(read(&|at| f64::from(at) / 2.0 - 2.25, [-1.0, -9.0]), Some((ScoreKind::Logit, 0)));
    assert_eq!(read(&|at| f64::from(at) * 110.0, [999.0, 5.0]), Some((ScoreKind::Score, 0)));
    assert_eq!(read(&|at| f64::from(at % 5), [-1.0, 2.0]), None, "-1 among grades is a question");
}

#[test]
#[rustfmt::skip]
fn calls_stand_beside_scores() {
    let own = Some(vec![Some(false), Some(true), Some(true)]);
    let cases = [
        ("id,A_score,A_flag / a,80,0 / b,20,1 / c,55,1", own.clone()),
        ("id,A,A call / a,80,No / b,20,Yes / c,55,Yes", own.clone()),
        ("id,finding,score,flag / a,A,10,0 / b,A,20,1 / c,A,55,1 / a,B,10,0", own.clone()),
        ("id,A,prediction / a,0.1,0 / b,0.2,1 / c,0.55,1", own),
        ("id,A,flag / a,0.8,0 / b,0.2,1 / c,0.55,1", None),
        ("id,prob_A,A / a,0.8,0 / b,0.2,1 / c,0.55,1", None),
    ];
    for (text, expected) in cases {
        let cohort = every_case("id,A / a,1 / b,0 / c,1", &[text], "").unwrap();
        assert_eq!(cohort.predictions[0].calls, [expected], "{text}");
    }
}

#[test]
fn a_status_beside_a_score_is_pointed_out() {
    let guesses =
        every_case(TRUTH, &["id,status,score / a,ok,0.9 / b,ok,0.2 / c,Failed,0"], "").unwrap().guesses;
    assert!(
        guesses
            .iter()
            .flat_map(|guess| &guess.choices)
            .any(|choice| choice.flag == "--failed-when status=Failed")
    );
}

#[test]
fn a_lost_image_is_counted() {
    let scores = "image,study,score / 1,s,0.25 / 2,s, / 3,t,0.5";
    let cohort = every_case("study,label / s,1 / t,0", &[scores], r#""reduce":"mean""#).unwrap();
    assert_eq!(
        (pairs_of(&cohort, 0).as_str(), cohort.predictions[0].lost_images),
        ("positive: 1=0.25 0=0.5", 1)
    );
}

#[test]
fn filters_say_how_many_positives_they_removed() {
    let truth = "id,A,B,view / a,1,0,PA / b,1,1,LL / c,0,odd,LL / d,0,1,PA / e,0,0,PA";
    let scores = "id,A,B,quality / a,0.9,0.3,good / d,0.2,0.3,poor / e,0.1,0.1,good";
    let set = r#""filters":[{"column":"view","value":"PA"},{"column":"quality","value":"good"}]"#;
    let effects = every_case(truth, &[scores], set).unwrap().ledger.summary.filters;
    let found: Vec<_> = effects
        .iter()
        .map(|own| (own.column.as_deref(), own.cases, own.positive_cases, &own.positives[..]))
        .collect();
    assert_eq!(found, [(Some("quality"), 1, 1, &[0, 1][..]), (Some("view"), 2, 1, &[1, 1])]);
    assert!(effects.iter().all(|own| own.reason == LeftOutReason::Filtered));
}
