//! Tiny, degenerate and extreme cohorts.

use cxr_stats::*;

use crate::cohort::{Cohort, assert_close};

const CLASS: Scope = Scope::Class(0);

fn note(analysis: &Analysis, scope: Scope, metric: Metric) -> String {
    analysis.estimate(scope, metric).unwrap().note.unwrap_or_default()
}

fn ordinary() -> Cohort {
    Cohort::of_runs(&[(30, true, 0.8), (10, true, 0.3), (10, false, 0.6), (50, false, 0.2)])
}

#[test]
fn what_is_undefined_says_why() {
    type Runs = &'static [(usize, bool, f64)];
    let cases: [(Runs, Metric, &str); 11] = [
        (&[], Metric::Accuracy, "no cases"),
        (&[(9, false, 0.2)], Metric::Sensitivity, "no positive cases"),
        (&[(9, true, 0.2)], Metric::Auroc, "no negative cases"),
        (&[(9, true, 0.2), (9, false, 0.1)], Metric::Ppv, "no case was called positive"),
        (&[(9, true, 0.9), (9, false, 0.8)], Metric::Mcc, "no case was called negative"),
        (&[(9, true, 0.9), (9, false, 0.1)], Metric::PositiveLikelihoodRatio, "infinite"),
        (&[(9, true, 0.9), (9, false, 0.1)], Metric::CalibrationSlope, "do not overlap"),
        (&[(9, true, 1.0), (9, false, 0.0)], Metric::CalibrationIntercept, "every probability is 0 or 1"),
        (&[(9, true, 0.9), (9, false, 0.1)], Metric::Auroc, "not certainty"),
        (&[(9, true, 0.9), (9, false, 0.1)], Metric::F1, "not certainty"),
        (&[(3, true, 0.9), (1, true, 0.1), (90, false, 0.2)], Metric::Auroc, "fewer than 5"),
    ];
    for (runs, metric, reason) in cases {
        let estimate = Cohort::of_runs(runs).analyse().estimate(CLASS, metric).unwrap();
        assert!(
            estimate.lower.is_none() && estimate.note.as_ref().unwrap().contains(reason),
            "{metric:?}: {estimate:?}"
        );
    }
}

#[test]
fn a_sample_without_classes_or_cases_has_no_values() {
    for classes in [0, 3] {
        let cohort = Cohort::random(0).rows(&[]);
        let mut sample = cohort.sample();
        sample.classes.truncate(classes);
        let analysis = analyse(&sample, &[vec![]], &cohort.settings);
        for scope in [Scope::Macro, Scope::Micro, Scope::Group(0)] {
            assert_eq!(analysis.estimate(scope, Metric::Auroc).unwrap().value, None);
        }
    }
}

#[test]
fn metrics_are_withheld_from_predictions_that_cannot_give_them() {
    let cohort = ordinary();
    let (mut labels, mut scores) = (cohort.sample(), cohort.sample());
    labels.classes[0] = ClassSample { rank: None, probability: None, ..labels.classes[0] };
    scores.classes[0] = ClassSample { decision: None, probability: None, ..scores.classes[0] };
    for (sample, given) in [(labels, MetricBasis::Decisions), (scores, MetricBasis::Ranks)] {
        let analysis = analyse(&sample, &[], &cohort.settings);
        for metric in Metric::ALL.into_iter().filter(|metric| metric.basis() != MetricBasis::TopLabel) {
            let defined = analysis.estimate(CLASS, metric).unwrap().value.is_some();
            assert_eq!(defined, [given, MetricBasis::Truth].contains(&metric.basis()), "{metric:?}");
        }
    }
}

#[test]
fn infinite_and_huge_ranks_keep_their_order() {
    let cohort = Cohort::of_runs(&[
        (1, true, 0.5),
        (1, false, 0.5),
        (1, true, 0.5),
        (1, false, 0.5),
        (1, true, 0.5),
        (1, false, 0.5),
    ]);
    let mut sample = cohort.sample();
    sample.classes[0].rank = Some(&[f64::INFINITY, 900.0, 800.0, -0.0, 0.0, f64::NEG_INFINITY]);
    let analysis = analyse(&sample, &[], &cohort.settings);
    assert_close(
        analysis.estimate(CLASS, Metric::Auroc).unwrap().value,
        (3.0 + 2.0 + 1.5) / 9.0,
        1e-15,
        "AUROC",
    );
    let thresholds: Vec<_> = analysis.curves(0).roc.iter().map(|point| point.threshold).collect();
    assert_eq!(thresholds, [None, None, Some(900.0), Some(800.0), Some(0.0), None]);
}

#[test]
fn a_wildly_overconfident_model_still_gets_its_slope() {
    // With two distinct probabilities the fitted line passes through both observed log-odds.
    let cohort = Cohort::of_runs(&[
        (30, true, sigmoid(30.0)),
        (10, false, sigmoid(30.0)),
        (10, true, 1e-200),
        (50, false, 1e-200),
    ]);
    let expected = (logit(0.75) - logit(1.0 / 6.0)) / (logit(sigmoid(30.0)) - logit(1e-200));
    let analysis = cohort.analyse();
    assert_close(analysis.estimate(CLASS, Metric::CalibrationSlope).unwrap().value, expected, 1e-12, "slope");
}

#[test]
fn an_empty_class_counts_as_zero_only_on_request() {
    let mut cohort = ordinary();
    cohort.truth.push(vec![Some(false); 100]);
    cohort.probability.push(vec![0.1; 100]);
    let left_out = cohort.analyse();
    assert!(note(&left_out, Scope::Macro, Metric::AveragePrecision).contains("1 of 2 classes"));

    cohort.settings.empty_class_ap_zero = true;
    cohort.settings.intervals = IntervalChoice::Percentile;
    let counted = cohort.analyse();
    let ap = 0.75 * 1.0 + 0.25 * 0.8;
    assert_close(
        counted.estimate(Scope::Macro, Metric::AveragePrecision).unwrap().value,
        ap / 2.0,
        1e-15,
        "mAP",
    );
    assert_close(counted.scorable_mean_ap().value, ap, 1e-15, "scorable mAP");
    assert_eq!(counted.recommended_mean_ap().method, Some(IntervalMethod::PercentileJackknife));
    assert_eq!(counted.estimate(Scope::Class(1), Metric::AveragePrecision).unwrap().value, None);
    assert!(note(&counted, Scope::Macro, Metric::Auroc).contains("1 of 2 classes"));
}

#[test]
fn a_rare_class_is_named_and_its_lost_resamples_counted() {
    let mut cohort = ordinary();
    cohort.truth.push((0..100).map(|case| Some(case == 35)).collect());
    cohort.probability.push(cohort.probability[0].clone());
    cohort.settings.resamples = 4000;
    let analysis = cohort.analyse();
    assert!(note(&analysis, Scope::Macro, Metric::Auroc).ends_with("on a side: B"));
    let [small, Caution::LostPositives { class: 1, share }] = &analysis.cautions()[..] else { panic!() };
    assert_eq!(*small, Caution::SmallClass { class: 1, positive_patients: 1, negative_patients: 99 });
    assert_close(*share, 0.99f64.powi(100), 0.025, "the chance that one patient is never drawn");
}

#[test]
fn a_few_patients_with_many_images_get_wider_intervals_and_no_apology() {
    use IntervalMethod::*;
    let mut cohort = ordinary();
    let single = cohort.analyse();
    cohort.patients = (0..100u32).map(|case| case.saturating_sub(30)).collect();
    let uneven = cohort.analyse();
    assert_eq!(uneven.cautions(), []);
    for (metric, methods) in [
        (Metric::Sensitivity, [Wilson, WilsonJackknife]),
        (Metric::Auroc, [DelongLogit, JackknifeLogit]),
        (Metric::F1, [Percentile, PercentileWidened]),
    ] {
        let [single, uneven] = [&single, &uneven].map(|analysis| analysis.estimate(CLASS, metric).unwrap());
        assert_eq!([single.method, uneven.method], methods.map(Some));
        assert!(uneven.lower < single.lower && uneven.note.is_none(), "{uneven:?}");
    }
}

#[test]
fn without_resamples_wilson_and_delong_remain() {
    let mut cohort = ordinary();
    cohort.settings.resamples = 0;
    let analysis = cohort.analyse();
    let methods = [Metric::Ppv, Metric::Auroc, Metric::F1]
        .map(|metric| analysis.estimate(CLASS, metric).unwrap().method);
    assert_eq!(methods, [Some(IntervalMethod::Wilson), Some(IntervalMethod::DelongLogit), None]);
    assert_eq!(first_rank_shares(&[&analysis, &analysis], CLASS, Metric::Auroc), None);
}

#[test]
fn four_cases_give_no_p_value_and_no_ranking() {
    let (a, b) = (
        Cohort::of_runs(&[(3, true, 0.9), (1, false, 0.1)]),
        Cohort::of_runs(&[(3, true, 0.1), (1, false, 0.9)]),
    );
    let (first, second) = (a.analyse(), b.analyse());
    for metric in [Metric::Accuracy, Metric::Auroc, Metric::F1] {
        let difference =
            compare((&a.sample(), &first), (&b.sample(), &second), Scope::Macro, metric, &a.settings)
                .unwrap();
        assert_eq!((difference.value, difference.lower, difference.p), (Some(1.0), None, None));
        assert_eq!(first_rank_shares(&[&first, &second], Scope::Macro, metric), None);
    }
}

#[test]
fn the_stated_number_of_resamples_is_just_enough_to_reject() {
    let (mut good, mut poor) =
        (ordinary(), Cohort::of_runs(&[(5, true, 0.8), (35, true, 0.3), (60, false, 0.6)]));
    let enough = resamples_to_reject(3, 0.95);
    for (resamples, rejects) in [(enough, true), (enough - 2, false)] {
        (good.settings.resamples, poor.settings.resamples) = (resamples, resamples);
        let found = compare(
            (&good.sample(), &good.analyse()),
            (&poor.sample(), &poor.analyse()),
            CLASS,
            Metric::F1,
            &good.settings,
        );
        assert_eq!(holm(&[found.unwrap().p.unwrap(), 1.0, 1.0])[0] < 0.05, rejects);
    }
}

#[test]
fn thinned_curves_keep_their_ends_and_their_area() {
    let mut random = fastrand::Rng::with_seed(1);
    let runs: Vec<_> = (0..20_000)
        .map(|case| (1, case % 9 == 0, random.f64().powi(if case % 9 == 0 { 1 } else { 9 })))
        .collect();
    let mut cohort = Cohort::of_runs(&runs);
    cohort.settings.resamples = 0;
    let analysis = cohort.analyse();
    let Curves { roc, precision_recall, .. } = analysis.curves(0);
    assert_eq!((roc.len(), precision_recall.len()), (120, 120));
    assert_eq!(
        [roc[0].sensitivity, roc[0].specificity, roc[119].sensitivity, roc[119].specificity],
        [0.0, 1.0, 1.0, 0.0]
    );
    let slice = |ends: &[RocPoint]| {
        (ends[0].specificity - ends[1].specificity) * (ends[0].sensitivity + ends[1].sensitivity) / 2.0
    };
    assert_close(
        roc.windows(2).map(slice).sum::<f64>(),
        analysis.estimate(CLASS, Metric::Auroc).unwrap().value,
        1e-3,
        "area",
    );
}

#[test]
fn scales_do_not_overflow() {
    assert_eq!([sigmoid(-800.0), sigmoid(0.0), sigmoid(f64::INFINITY)], [0.0, 0.5, 1.0]);
    assert_eq!([logit(0.0), logit(0.5), logit(1.0)], [f64::NEG_INFINITY, 0.0, f64::INFINITY]);
    assert_close(log_sum_exp(&[1000.0, 1000.0]), 1000.0 + std::f64::consts::LN_2, 1e-15, "log-sum-exp");
    assert_eq!(log_sum_exp(&[]), f64::NEG_INFINITY);
}
