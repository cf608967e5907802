//! What must hold for every metric under weights, and for drawing a sample.

use cxr_stats::sampling::{Design, Frame, Totals, draw};
use cxr_stats::*;

use crate::cohort::{Cohort, assert_close};

fn cohorts() -> impl Iterator<Item = (u64, Cohort)> {
    (0..24).map(|seed| {
        let mut cohort = Cohort::random(seed);
        cohort.settings.resamples = 40;
        cohort.settings.binning = [Binning::EqualWidth, Binning::EqualCount][seed as usize % 2];
        (seed, cohort)
    })
}

/// Whole weights from 1 to 5, and three strata that cut across patients.
fn weights_and_strata(cohort: &Cohort, seed: u64) -> (Vec<f64>, Vec<u32>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let strata = (0..cohort.patients.len() as u32).map(|case| case % 3).collect();
    (cohort.patients.iter().map(|_| f64::from(random.u8(1..=5))).collect(), strata)
}

fn weighted(cohort: &Cohort, weights: &[f64], strata: &[u32]) -> Analysis {
    let design = Design::new(&cohort.patients, weights, strata, Totals::Known);
    analyse_weighted(&cohort.sample(), &[], &cohort.settings, Some(&design))
}

/// Every value but the counts is that of `other`. Counts and each `n` are those of `read`.
fn assert_stands_for(found: &Analysis, read: &Cohort, other: &Cohort, seed: u64) {
    let unweighted = other.analyse();
    for (scope, metric, own) in read.estimates() {
        let (estimate, what) = (found.estimate(scope, metric).unwrap(), (seed, scope, metric));
        let is_count = metric.unit() == MetricUnit::Count;
        let expected = if is_count { own.value } else { unweighted.estimate(scope, metric).unwrap().value };
        assert_close(estimate.value, expected, 1e-8, what);
        assert_eq!(estimate.n, own.n, "{what:?}");
    }
    for class in 0..read.truth.len() {
        let numbers = |curves: Curves| -> Vec<f64> {
            let chosen = [curves.youden, curves.at_specificity, curves.at_sensitivity].into_iter().flatten();
            let roc = curves.roc.into_iter().chain(chosen).flat_map(|own| [own.sensitivity, own.specificity]);
            let pr = curves.precision_recall.into_iter().flat_map(|own| [own.recall, own.precision]);
            let bins = curves.reliability.into_iter().flat_map(|own| [own.from, own.predicted, own.observed]);
            roc.chain(pr)
                .chain(bins)
                .chain(curves.decision.iter().flat_map(|own| [own.model, own.treat_all]))
                .collect()
        };
        let (actual, expected) = (numbers(found.curves(class)), numbers(unweighted.curves(class)));
        assert_eq!(actual.len(), expected.len(), "{seed}");
        actual
            .into_iter()
            .zip(expected)
            .for_each(|(actual, expected)| assert_close(actual, expected, 1e-9, seed));
    }
}

#[test]
fn equal_weights_change_no_estimate() {
    for (seed, cohort) in cohorts() {
        let weight = [0.3, 7.0, 2.5][seed as usize % 3];
        let (weights, strata) = (vec![weight; cohort.patients.len()], weights_and_strata(&cohort, seed).1);
        assert_stands_for(&weighted(&cohort, &weights, &strata), &cohort, &cohort, seed);
    }
}

#[test]
fn whole_weights_give_the_estimates_and_curves_of_repeated_rows() {
    for (seed, cohort) in cohorts() {
        let (weights, strata) = weights_and_strata(&cohort, seed);
        let rows: Vec<usize> = (0..weights.len()).flat_map(|row| vec![row; weights[row] as usize]).collect();
        let repeated = cohort.rows(&rows);
        assert_stands_for(&weighted(&cohort, &weights, &strata), &cohort, &repeated, seed);

        let design = Design::new(&cohort.patients, &weights, &strata, Totals::Known);
        let bars =
            |own: &Cohort, design| histogram_weighted(&own.probability[0], &own.truth[0], None, 10, design);
        assert_eq!(bars(&cohort, Some(&design)), bars(&repeated, None));
    }
}

#[test]
fn weighted_numbers_are_within_bounds_or_have_a_reason() {
    for (seed, cohort) in cohorts() {
        let (weights, strata) = weights_and_strata(&cohort, seed);
        let analysis =
            weighted(&cohort, &Vec::from_iter(weights.iter().map(|weight| weight.powf(3.3) / 7.0)), &strata);
        for (scope, metric, _) in cohort.estimates() {
            let (own, (least, most)) = (analysis.estimate(scope, metric).unwrap(), metric.bounds());
            let (numbers, what) = ([own.value, own.lower, own.upper], (seed, scope, metric, &own));
            assert!(
                numbers.iter().flatten().all(|n| n.is_finite() && (least..=most).contains(n)),
                "{what:?}"
            );
            assert!(
                own.lower.is_some() || own.note.is_some() || metric.unit() == MetricUnit::Count,
                "{what:?}"
            );
            let label = own.method.map_or("", IntervalMethod::label);
            assert!(!label.contains("Wilson") && !label.contains("DeLong"), "{what:?}");
        }
    }
}

#[test]
fn heavier_weights_narrow_no_interval() {
    let cohort = Cohort::random(3);
    let (weights, strata) = (weights_and_strata(&cohort, 3).0, vec![0; cohort.patients.len()]);
    let light = weighted(&cohort, &weights, &strata);
    let heavy = weighted(&cohort, &Vec::from_iter(weights.iter().map(|weight| 64.0 * weight)), &strata);
    for (scope, metric, _) in cohort.estimates() {
        let [light, heavy] = [&light, &heavy].map(|own| own.estimate(scope, metric).unwrap());
        assert_close(heavy.lower, light.lower, 1e-7, (scope, metric));
        assert_close(heavy.upper, light.upper, 1e-7, (scope, metric));
    }
}

#[test]
fn the_quick_table_equals_the_weighted_analysis() {
    for (seed, cohort) in cohorts() {
        let (weights, strata) = weights_and_strata(&cohort, seed);
        let design = Design::new(&cohort.patients, &weights, &strata, Totals::Known);
        let (class, analysis) = (cohort.sample().classes[0], weighted(&cohort, &weights, &strata));
        let table =
            two_by_two_weighted(class.truth, class.decision.unwrap(), &cohort.patients, 0.95, Some(&design));
        let shares = [Metric::Sensitivity, Metric::Specificity, Metric::Ppv, Metric::Npv, Metric::Accuracy];
        assert_eq!(
            [table.sensitivity, table.specificity, table.ppv, table.npv, table.accuracy],
            shares.map(|metric| analysis.estimate(Scope::Class(0), metric).unwrap())
        );
    }
}

#[test]
fn resamples_keep_the_total_of_each_stratum_of_a_large_population() {
    let patients: Vec<u32> = (0..60).map(|case| case / 2).collect();
    let strata: Vec<u32> = patients.iter().map(|patient| patient % 2).collect();
    let weights: Vec<f64> = strata.iter().map(|&stratum| [1e6, 3e6][stratum as usize]).collect();
    let design = Design::new(&patients, &weights, &strata, Totals::Known);
    for index in 0..20 {
        let drawn = design.resample(42, index);
        let first: f64 = drawn.iter().zip(&strata).filter(|own| *own.1 == 0).map(|own| own.0).sum();
        assert_close(first, 30e6, 2e-3, index);
        assert!(drawn.contains(&0.0) && drawn.chunks(2).all(|patient| patient[0] == patient[1]));
    }
}

/// The orders are SciPy's, from `binom.cdf`.
#[test]
fn with_equal_weights_a_threshold_is_the_binomial_one() {
    for (count, order) in [(25, 0), (50, 2), (100, 5), (200, 13), (500, 39)] {
        let patients: Vec<u32> = (0..count).collect();
        let design =
            Design::new(&patients, &vec![4.0; patients.len()], &vec![0; patients.len()], Totals::Known);
        let cases: Vec<_> = patients.iter().map(|&case| Some((true, f64::from(case + 1)))).collect();
        let found = design.threshold(Promise { target: 0.9, confidence: 0.95 }, &cases);
        assert_eq!(found.unwrap_or(0.0), f64::from(order), "{count}");
    }
}

#[test]
fn readings_go_by_neymans_rule_above_a_floor() {
    let frames = [(2000, 0.5), (8000, 0.25), (100, 0.5), (12, 0.5)]
        .map(|(count, spread)| Frame { sizes: vec![1; count], spread });
    // The small strata get 30 and all 12, and the other 600 go as 2,000 x 0.5 to 8,000 x 0.25.
    assert_eq!(draw(&frames, 642, 1).iter().map(Vec::len).collect::<Vec<_>>(), [200, 400, 30, 12]);
}

#[test]
fn every_patient_of_a_stratum_has_the_same_chance_whatever_their_size() {
    let frames = [Frame { sizes: (0..40).map(|patient| 1 + patient % 8 / 7 * 8).collect(), spread: 1.0 }];
    let mut times = [0u32; 40];
    for seed in 0..4000 {
        let mut drawn = draw(&frames, 20, seed).remove(0);
        drawn.iter().for_each(|&patient| times[patient] += 1);
        drawn.sort_unstable();
        drawn.dedup();
        assert_eq!(drawn.len(), 10);
    }
    // Four standard deviations of a binomial count with mean 1,000.
    assert!(times.iter().all(|times| times.abs_diff(1000) < 110), "{times:?}");
}
