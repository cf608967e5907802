use cxr_evaluation::Severity;
use cxr_stats::Metric;

use crate::cohorts::{clinical, evaluate, first};

/// Forty cases whose classes, A and B, both get `score(is_positive, case)`.
fn scored(score: impl Fn(bool, f64) -> f64) -> cxr_evaluation::Evaluation {
    let (mut truth, mut scores) = ("id,A,B\n".to_owned(), "id,A,B\n".to_owned());
    for case in 0..40 {
        let (label, value) = (case % 2, score(case % 2 == 1, f64::from(case) / 40.0));
        truth += &format!("c{case},{label},{label}\n");
        scores += &format!("c{case},{value},{value}\n");
    }
    evaluate(&truth, &scores, &clinical())
}

#[test]
fn reversed_scores_are_named_once_and_never_flipped() {
    let evaluation = scored(|positive, noise| if positive { 0.6 * noise } else { 0.4 + 0.6 * noise });
    assert!(first(&evaluation, Metric::Auroc).value.unwrap() < 0.2);
    let reversed: Vec<_> =
        evaluation.warnings.iter().filter(|warning| warning.text.contains("reversed")).collect();
    assert_eq!(reversed, [&evaluation.warnings[0]]);
    assert!(reversed[0].text.contains("A and B") && reversed[0].severity == Severity::Serious);
}

#[test]
fn good_ranking_with_no_calls_blames_the_threshold() {
    let blames = |scale: f64| {
        let evaluation =
            scored(|positive, noise| scale * (0.5 * f64::from(u8::from(positive)) + 0.49 * noise));
        evaluation.warnings.iter().any(|warning| warning.text.contains("threshold is probably too high"))
    };
    assert_eq!((blames(0.1), blames(1.0)), (true, false));
}

#[test]
fn four_cases_keep_wilson_and_lose_the_rest() {
    let evaluation =
        evaluate("id,covid\na,1\nb,1\nc,1\nd,0\n", "id,covid\na,0.9\nb,0.8\nc,0.2\nd,0.3\n", &clinical());
    let specificity = first(&evaluation, Metric::Specificity);
    assert!((specificity.lower.unwrap() - 0.21).abs() < 0.005 && specificity.upper == Some(1.0));
    assert_eq!(first(&evaluation, Metric::Auroc).lower, None);
    assert!(evaluation.warnings[0].text.contains("Too few patients"));
    assert!(
        evaluation.present().models[0].sentences.iter().any(|line| line.contains("no better than always"))
    );
}
