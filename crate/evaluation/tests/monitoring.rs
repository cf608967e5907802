//! The control charts by a small simulation and by published values, and their saved result.

use cxr_evaluation::monitor::Monitoring;
use cxr_stats::ClassSample;
use cxr_stats::monitoring::{
    CauseKind, Column, ControlChart, Design, Episode, Measure, RiskAdjusted, Stream, StreamClass, watch,
};

const MONTHS: u32 = 24;

fn normal(random: &mut fastrand::Rng) -> f64 {
    (0..12).map(|_| random.f64()).sum::<f64>() - 6.0
}

/// The alarms on one class of 150 patients a month, a few of whom have many films. `change` gives a patient's
/// scanner and what is added to their logits, from the month and a uniform number.
fn alarms(seed: u64, change: &dyn Fn(u32, f64) -> (usize, f64)) -> Vec<(Measure, Episode)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut patients, mut periods, mut logits, mut scanners) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for patient in 0..150 * MONTHS {
        let (scanner, shift) = change(patient % MONTHS, random.f64());
        let own = normal(&mut random) + shift - 2.0;
        for _ in 0..if random.u8(..50) == 0 { 30 } else { 1 } {
            patients.push(patient);
            periods.push(Some(patient % MONTHS));
            logits.push(own + 0.5 * normal(&mut random));
            scanners.push(scanner);
        }
    }
    let calls: Vec<bool> = logits.iter().map(|&logit| logit >= 0.0).collect();
    let (truth, scored, failed) =
        (vec![None; calls.len()], vec![true; calls.len()], vec![false; calls.len()]);
    let (rank, decision) = (Some(&logits[..]), Some(&calls[..]));
    let sample = ClassSample { name: "", truth: &truth, rank, probability: None, decision, threshold: None };
    let stream = Stream {
        patients: &patients,
        periods: &periods,
        period_count: MONTHS as usize,
        failed: &failed,
        classes: vec![StreamClass { sample, scored: &scored }],
        columns: vec![Column { levels: 3, of_case: &scanners }],
    };
    let charts = watch(&stream, &Design::new(0..12)).into_iter();
    charts.flat_map(|own| own.chart.episodes.into_iter().map(move |episode| (own.measure, episode))).collect()
}

fn level(seed: u64, change: &dyn Fn(u32, f64) -> (usize, f64)) -> Option<Episode> {
    alarms(seed, change).into_iter().find(|own| own.0 == Measure::ScorePercentile).map(|own| own.1)
}

fn evenly(chance: f64) -> usize {
    (3.0 * chance) as usize
}

#[test]
fn an_unchanged_model_seldom_raises_an_alarm() {
    let raised = (0..100).filter(|&seed| !alarms(seed, &|_, chance| (evenly(chance), 0.0)).is_empty());
    assert!(raised.count() <= 5);
}

#[test]
fn a_shift_in_all_cases_is_found_and_dated_and_blames_no_scanner() {
    let shifted = |month, chance| (evenly(chance), if month >= 15 { 0.7 } else { 0.0 });
    let found: Vec<Episode> = (0..40).filter_map(|seed| level(seed, &shifted)).collect();
    let is_right = |own: &&Episode| {
        (15..18).contains(&own.raised) && own.since.abs_diff(15) <= 1 && own.causes.is_empty()
    };
    assert!(found.iter().filter(is_right).count() >= 36);
}

#[test]
fn the_cusum_finds_a_shift_that_no_single_month_shows() {
    let shifted = |month, chance| (evenly(chance), if month >= 12 { 0.3 } else { 0.0 });
    assert!((0..20).filter_map(|seed| level(seed, &shifted)).filter(|own| own.by_cusum).count() >= 14);
}

#[test]
fn each_kind_of_cause_is_told() {
    let one_changes =
        |month, chance| (evenly(chance), if month >= 15 && evenly(chance) == 1 { 2.0 } else { 0.0 });
    let one_grows =
        |month, chance| if chance < if month >= 15 { 0.6 } else { 0.1 } { (1, 2.0) } else { (0, 0.0) };
    let one_replaces = |month, _| if month >= 15 { (1, 1.0) } else { (0, 0.0) };
    let changes: [&dyn Fn(u32, f64) -> (usize, f64); 3] = [&one_changes, &one_grows, &one_replaces];
    for (change, kind) in changes.into_iter().zip([CauseKind::Group, CauseKind::Mix, CauseKind::Replacement])
    {
        let causes = (0..10).filter_map(|seed| level(seed, change)?.causes.into_iter().next());
        assert!(causes.filter(|cause| (cause.level, cause.kind) == (1, kind)).count() >= 9, "{kind:?}");
    }
}

#[test]
fn an_alarm_ends_with_its_fault_and_no_later_period_changes_a_verdict() {
    let counts = [5, 4, 6, 5, 3, 7, 5, 90, 80, 6, 4, 5].map(|failures| (failures, 500));
    let whole = ControlChart::of_counts(&counts, &Design::new(0..6));
    assert_eq!(Vec::from_iter((0..12).filter(|&at| whole.points[at].alarm)), [7, 8]);
    for known in 6..12 {
        assert_eq!(
            ControlChart::of_counts(&counts[..known], &Design::new(0..6)).points,
            whole.points[..known]
        );
    }
}

#[test]
fn the_risk_adjusted_weights_are_steiners() {
    // Steiner 2014, p. 234, as the tests of R's vlad give them.
    let cases = [(0.0, false), (0.0, true), (50.0, false), (50.0, true)];
    for (odds_ratio, weights) in
        [(2.0, [-0.024, 0.669, -0.433, 0.260]), (0.5, [0.012, -0.681, 0.316, -0.377])]
    {
        for ((score, died), expected) in cases.into_iter().zip(weights) {
            let weight = RiskAdjusted { odds_ratio }.weight(cxr_stats::sigmoid(-3.68 + 0.077 * score), died);
            assert!((weight - expected).abs() < 1e-3, "{weight} is not {expected}");
        }
    }
}

#[test]
fn the_first_saved_result_opens_whole() {
    let text = include_str!("../../../tests/fixtures/saved/monitoring-v1/result.json");
    let opened = Monitoring::from_json("result.json", text).unwrap();
    assert_eq!(
        (opened.periods.len(), opened.baseline.clone(), &*opened.columns[0].name),
        (4, 0..2, "scanner")
    );
    assert_eq!([2, 3].map(|period| opened.is_in_alarm(period, Some(0))), [false, true]);
    assert_eq!(opened.periods[3].figure(Some(0), "flagged_share").and_then(|share| share.value), Some(0.6));
    assert!(Monitoring::from_json("result.json", &text.replace("0.6,", "0.7,")).is_err());
}
