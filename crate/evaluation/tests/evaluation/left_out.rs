//! No model may look better through what is left out, and no model's gaps may change another's result.

use cxr_cohort::{Inputs, LabelPolicy, PredictionSource, Source};
use cxr_evaluation::{Criterion, Depth, Evaluation, Protocol, Refusal, Severity, Study};
use cxr_stats::{Bound, Metric, Scope};
use fastrand::Rng;

use crate::cohorts::{by, clinical};

const CLASSES: [&str; 3] = ["Edema", "Mass", "Nodule"];
const CASES: usize = 90;

type Rows = Vec<Vec<String>>;

/// The truth and one model's scores, each with its header.
fn draw(random: &mut Rng, classes: usize) -> (Rows, Rows) {
    let header =
        |first: &[&str]| first.iter().chain(&CLASSES[..classes]).map(|&name| name.to_owned()).collect();
    let (mut truth, mut scores): (Rows, Rows) =
        (vec![header(&["id", "patient", "site"])], vec![header(&["id"])]);
    for case in 0..CASES {
        truth.push(vec![
            format!("c{case}"),
            format!("p{}", case / 2),
            ["north", "south", "east"][case / 2 % 3].into(),
        ]);
        scores.push(vec![format!("c{case}")]);
        for _ in 0..classes {
            let label = u8::from(random.f64() < 0.35);
            truth[case + 1].push(label.to_string());
            scores[case + 1].push(format!("{:.3}", 0.01 + 0.25 * f64::from(label) + 0.7 * random.f64()));
        }
    }
    (truth, scores)
}

/// Takes away some rows, some scores or a class, and says how many.
fn cheat(random: &mut Rng, truth: &Rows, scores: &mut Rows) -> usize {
    let is_wrong = |row: &usize| (scores[*row][1].parse::<f64>().unwrap() >= 0.5) != (truth[*row][3] == "1");
    let wrong: Vec<usize> = (1..=CASES).filter(is_wrong).take(random.usize(1..9)).collect();
    match random.usize(..if scores[0].len() > 2 { 4 } else { 3 }) {
        0 => wrong.iter().rev().for_each(|&row| drop(scores.remove(row))),
        1 => wrong.iter().for_each(|&row| scores[row][1].clear()),
        2 => wrong.iter().for_each(|&row| scores[row][1..].fill("Not processed".into())),
        _ => {
            scores.iter_mut().for_each(|row| drop(row.remove(1)));
            return 1;
        }
    }
    wrong.len()
}

fn evaluate(
    truth: &Rows,
    models: &[&Rows],
    protocol: &Protocol,
    depth: Depth,
) -> Result<Evaluation, Refusal> {
    let open = |name: &str, rows: &Rows| {
        Source::open(name, rows.iter().map(|row| row.join(",") + "\n").collect::<String>().as_bytes())
    };
    let files: Vec<Source> =
        models.iter().enumerate().map(|(at, rows)| open(&format!("m{at}.csv"), rows).unwrap()).collect();
    let predictions = files.iter().map(|source| PredictionSource { source, stated: None }).collect();
    let inputs = Inputs { truth: &open("truth.csv", truth)?, predictions, training: None, image_index: None };
    Ok(Study::new(&inputs, protocol, None)?.evaluate(depth))
}

fn looks_better(after: &Evaluation, before: &Evaluation) -> bool {
    let value = |own: &Evaluation, metric: Metric| {
        let scope = if own.cohort.classes.len() == 1 { Scope::Class(0) } else { Scope::Macro };
        Some(
            own.models[0].estimates.get(scope, metric)?.value?
                * if metric.higher_is_better()? { 1.0 } else { -1.0 },
        )
    };
    let met = |own: &Evaluation| {
        own.models[0].verdicts.iter().filter(|verdict| verdict.on_estimate == cxr_stats::Verdict::Met).count()
    };
    let rose =
        |headline: &cxr_evaluation::Headline| value(after, headline.metric) > value(before, headline.metric);
    after.protocol.leading_metrics().iter().any(rose) || met(after) > met(before)
}

#[test]
fn leaving_out_never_helps_without_a_refusal_or_a_warning_with_the_count() {
    let (mut refused, mut warned) = (0, 0);
    for seed in 0..240 {
        let random = &mut Rng::with_seed(seed);
        let mut protocol = Protocol::built_ins().swap_remove(random.usize(..4));
        protocol.reading.failed = [
            None,
            None,
            Some(LabelPolicy::LeaveOut),
            Some(LabelPolicy::Negative),
            Some(LabelPolicy::Positive),
        ][random.usize(..5)];
        protocol.reading.runs = random.usize(..4) == 0;
        protocol.criteria.push(Criterion {
            metric: Metric::Sensitivity,
            class: None,
            bound: Bound::AtLeast,
            value: 0.7,
        });
        let classes = if protocol.reading.target.is_empty() { random.usize(1..4) } else { 1 };
        let (truth, whole) = draw(random, classes);
        let mut partial = whole.clone();
        let count = cheat(random, &truth, &mut partial);
        let files = |last| if protocol.reading.runs { vec![&whole, last] } else { vec![last] };
        let before = evaluate(&truth, &files(&whole), &protocol, Depth::Points).unwrap();
        match evaluate(&truth, &files(&partial), &protocol, Depth::Points) {
            Err(_) => refused += 1,
            Ok(after) if looks_better(&after, &before) => {
                let mut new = after.warnings.iter().filter(|warning| {
                    warning.severity != Severity::Note && !before.warnings.contains(warning)
                });
                let has_count = |text: &str| {
                    text.split(|c: char| !c.is_ascii_digit()).any(|number| number == count.to_string())
                };
                assert!(
                    new.any(|warning| has_count(&warning.text)),
                    "seed {seed}: {count} in {:#?}",
                    after.warnings
                );
                warned += 1;
            }
            Ok(_) => {}
        }
    }
    assert!(refused > 30 && warned > 60, "{refused} refused and {warned} warned");
}

#[test]
fn one_models_gaps_change_no_number_of_another() {
    for seed in 0..12 {
        let random = &mut Rng::with_seed(seed);
        let (truth, mut first) = draw(random, 3);
        let (mut second, third) = (draw(random, 3).1, draw(random, 3).1);
        first.remove(5);
        cheat(random, &truth, &mut second);
        let mut protocol = Protocol { subgroups: vec![by("site")], ..clinical() };
        protocol.statistics.resamples = 128;
        let without = evaluate(&truth, &[&first, &third], &protocol, Depth::Full).unwrap();
        let with = evaluate(&truth, &[&first, &third, &second], &protocol, Depth::Full).unwrap();
        assert_eq!(with.models[..2], without.models, "seed {seed}");
        assert_eq!(
            with.subgroups[0].levels[1].models[..2],
            without.subgroups[0].levels[1].models,
            "seed {seed}"
        );
        let pair = |own: &Evaluation| {
            let rows =
                own.leaderboard.iter().flat_map(|board| &board.comparisons).filter(|row| row.model == 1);
            rows.map(|row| row.difference.clone()).collect::<Vec<_>>()
        };
        assert_eq!(pair(&with), pair(&without), "seed {seed}");
    }
}

#[test]
fn failed_cases_left_out_give_the_numbers_of_a_truth_without_them() {
    let (mut truth, mut scores) = draw(&mut Rng::with_seed(1), 2);
    scores.drain(1..8);
    let failing = evaluate(&truth, &[&scores], &clinical(), Depth::Full).unwrap();
    truth.drain(1..8);
    for (scope, metric, expected) in
        evaluate(&truth, &[&scores], &clinical(), Depth::Full).unwrap().models[0].estimates.iter()
    {
        assert_eq!(
            failing.models[0].estimates.get(scope, metric) == Some(expected),
            metric != Metric::FailureRate,
            "{scope:?} {metric:?}"
        );
    }
}

#[test]
fn subgroups_that_do_not_differ_seldom_get_a_gap() {
    let protocol = Protocol { subgroups: vec![by("site")], ..clinical() };
    let alarms = (0..200).filter(|&seed| {
        let (truth, scores) = draw(&mut Rng::with_seed(seed), 3);
        let evaluation = evaluate(&truth, &[&scores], &protocol, Depth::Points).unwrap();
        evaluation.subgroups[0].levels.iter().any(|level| !level.models[0].gaps.is_empty())
    });
    assert!(alarms.count() <= 10);
}
