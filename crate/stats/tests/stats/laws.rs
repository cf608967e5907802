//! What must hold for every metric of the registry, on seeded random cohorts.

use cxr_stats::*;

use crate::cohort::{Cohort, assert_close};

fn cohorts() -> impl Iterator<Item = (u64, Cohort)> {
    (0..40).map(|seed| {
        let mut cohort = Cohort::random(seed);
        cohort.settings.intervals =
            [IntervalChoice::Recommended, IntervalChoice::Percentile][seed as usize % 2];
        cohort.settings.binning = [Binning::EqualWidth, Binning::EqualCount][seed as usize / 2 % 2];
        (seed, cohort)
    })
}

fn assert_same(a: &Estimate, b: &Estimate, what: impl std::fmt::Debug) {
    for (a, b) in [(a.value, b.value), (a.lower, b.lower), (a.upper, b.upper)] {
        assert_close(a, b, 1e-7, &what);
    }
}

#[test]
fn numbers_are_within_bounds_or_have_a_reason() {
    for (seed, cohort) in cohorts() {
        for (scope, metric, estimate) in cohort.estimates() {
            let (what, (least, most)) = ((seed, scope, metric, &estimate), metric.bounds());
            let numbers = [estimate.value, estimate.lower, estimate.upper];
            assert!(
                numbers.iter().flatten().all(|n| n.is_finite() && (least..=most).contains(n)),
                "{what:?}"
            );
            match numbers {
                [Some(_), Some(lower), Some(upper)] => {
                    assert!(lower < upper && estimate.method.is_some(), "{what:?}")
                }
                [Some(_), None, None] if metric.unit() == MetricUnit::Count => {}
                [_, None, None] => assert!(estimate.note.is_some() && estimate.method.is_none(), "{what:?}"),
                _ => panic!("{what:?}"),
            }
        }
    }
}

#[test]
fn the_order_of_patients_changes_no_value() {
    for (seed, cohort) in cohorts() {
        let mut reversed = cohort.rows(&(0..cohort.patients.len()).rev().collect::<Vec<_>>());
        let last = reversed.patients[0];
        reversed.patients.iter_mut().for_each(|patient| *patient = last - *patient);
        for ((scope, metric, a), (_, _, b)) in cohort.estimates().into_iter().zip(reversed.estimates()) {
            assert_close(a.value, b.value, 1e-10, (seed, scope, metric));
        }
    }
}

#[test]
fn the_order_of_a_patients_cases_changes_nothing() {
    for (seed, cohort) in cohorts() {
        let mut rows: Vec<usize> = (0..cohort.patients.len()).rev().collect();
        rows.sort_by_key(|&row| cohort.patients[row]);
        for ((scope, metric, a), (_, _, b)) in
            cohort.estimates().into_iter().zip(cohort.rows(&rows).estimates())
        {
            assert_same(&a, &b, (seed, scope, metric));
        }
    }
}

#[test]
fn repeating_each_row_five_times_narrows_no_interval() {
    for (seed, cohort) in cohorts() {
        let rows: Vec<usize> = (0..5 * cohort.patients.len()).map(|row| row / 5).collect();
        for ((scope, metric, once), (_, _, mut repeated)) in
            cohort.estimates().into_iter().zip(cohort.rows(&rows).estimates())
        {
            if metric.unit() == MetricUnit::Count {
                repeated.value = repeated.value.map(|count| count / 5.0);
            }
            assert_same(&once, &repeated, (seed, scope, metric));
        }
    }
}

#[test]
fn a_case_that_is_not_scored_counts_for_nothing() {
    for (seed, cohort) in cohorts() {
        let mut masked = cohort.only(|case| case % 3 > 0);
        masked
            .probability
            .iter_mut()
            .for_each(|scores| scores.iter_mut().step_by(3).for_each(|p| *p = f64::NAN));
        let kept = cohort.rows(&(0..cohort.patients.len()).filter(|case| case % 3 > 0).collect::<Vec<_>>());
        for ((scope, metric, a), (_, _, b)) in masked.estimates().into_iter().zip(kept.estimates()) {
            assert_eq!((a.value, a.n), (b.value, b.n), "{:?}", (seed, scope, metric));
        }
    }
}

#[test]
fn a_group_is_the_macro_mean_of_its_classes_alone() {
    for (seed, cohort) in cohorts() {
        let mut two = cohort.sample();
        two.classes.remove(1);
        let (grouped, alone) = (
            analyse(&cohort.sample(), &[vec![0, 2]], &cohort.settings),
            analyse(&two, &[], &cohort.settings),
        );
        for metric in Metric::ALL.into_iter().filter(|metric| metric.basis() != MetricBasis::TopLabel) {
            let (group, mean) = (
                grouped.estimate(Scope::Group(0), metric).unwrap(),
                alone.estimate(Scope::Macro, metric).unwrap(),
            );
            assert_eq!((group.value, group.n), (mean.value, mean.n), "{:?}", (seed, metric));
        }
    }
}

#[test]
fn a_class_that_stands_apart_changes_no_other_number() {
    for (seed, mut cohort) in cohorts().take(8) {
        let whole = cohort.analyse();
        let first_kept = if seed % 2 == 0 { 1 } else { 2 };
        cohort.settings.apart = ["A", "B"][..first_kept].iter().map(|&name| name.to_owned()).collect();
        let (with, mut without) = (cohort.sample(), cohort.sample());
        without.classes.drain(..first_kept);
        let apart = analyse(&with, &[vec![0, 2]], &cohort.settings);
        let absent = analyse(&without, &[vec![2 - first_kept]], &cohort.settings);
        for metric in Metric::ALL {
            assert_eq!(apart.estimate(Scope::Class(0), metric), whole.estimate(Scope::Class(0), metric));
            for scope in [Scope::Macro, Scope::Micro, Scope::Group(0)] {
                assert_eq!(
                    apart.estimate(scope, metric),
                    absent.estimate(scope, metric),
                    "{:?}",
                    (seed, scope, metric)
                );
            }
        }
    }
}

#[test]
fn a_contrast_is_the_same_when_the_rest_is_taken_from_the_whole() {
    let mut brier_intervals = 0;
    for (seed, cohort) in cohorts() {
        // The last subgroup holds most of the cases.
        let is_member = |case: usize| [case % 3 == 1, case % 7 == 1, case % 5 != 1][seed as usize % 3];
        let others = cohort.only(|case| !is_member(case));
        let (whole, subgroup, plain) = (cohort.analyse(), cohort.only(is_member).analyse(), others.analyse());
        let (sample, settings) = (others.sample(), &cohort.settings);
        let resamples = &Resamples::new(sample.patient_count, 0, settings.seed);
        let shared = Shared { resamples, points: None, rest_of: Some([&whole, &subgroup]) };
        let rest = analyse_sharing(&sample, &[], settings, None, shared);
        for (scope, metric, _) in cohort.estimates() {
            let [found, expected] =
                [&rest, &plain].map(|rest| contrast(&subgroup, rest, scope, metric).unwrap_or_default());
            assert_close(found.lower, expected.lower, 1e-13, (seed, scope, metric));
            assert_close(found.upper, expected.upper, 1e-13, (seed, scope, metric));
            assert_eq!(Difference { lower: expected.lower, upper: expected.upper, ..found }, expected);
            brier_intervals += usize::from(metric == Metric::Brier && expected.lower.is_some());
        }
    }
    assert!(brier_intervals > 50, "{brier_intervals}");
}

#[test]
fn the_mean_of_a_fit_and_its_copy_has_the_fits_interval() {
    let cohort = Cohort::random(3);
    let mut twice = cohort.sample();
    twice.classes = vec![twice.classes[0]; 2];
    let analysis = analyse(&twice, &[], &cohort.settings);
    for metric in [Metric::CalibrationSlope, Metric::CalibrationIntercept] {
        let mean = analysis.estimate(Scope::Macro, metric).unwrap();
        assert!(mean.lower.is_some());
        assert_same(&mean, &analysis.estimate(Scope::Class(0), metric).unwrap(), metric);
    }
}

#[test]
fn a_model_does_not_differ_from_itself() {
    for (seed, cohort) in cohorts().take(10) {
        let model = (&cohort.sample(), &cohort.analyse());
        for (scope, metric, estimate) in cohort.estimates() {
            let found = compare(model, model, scope, metric, &cohort.settings).unwrap();
            let what = (seed, scope, metric, &found);
            assert_eq!((found.value, found.lower), (estimate.value.map(|_| 0.0), None), "{what:?}");
            assert!(found.p.is_none_or(|p| (p - 1.0).abs() < 1e-12), "{what:?}");
        }
    }
}

#[test]
fn the_quick_table_equals_the_analysis() {
    for (_, cohort) in cohorts() {
        let (class, analysis) = (cohort.sample().classes[0], cohort.analyse());
        let table = two_by_two(class.truth, class.decision.unwrap(), &cohort.patients, cohort.settings.level);
        let estimate = |metric| analysis.estimate(Scope::Class(0), metric).unwrap();
        let counts = [Metric::Tp, Metric::Fp, Metric::Tn, Metric::Fn]
            .map(|metric| estimate(metric).value.unwrap() as u32);
        assert_eq!([table.tp, table.fp, table.tn, table.fn_], counts);
        let shares = [Metric::Sensitivity, Metric::Specificity, Metric::Ppv, Metric::Npv, Metric::Accuracy];
        assert_eq!(
            [table.sensitivity, table.specificity, table.ppv, table.npv, table.accuracy],
            shares.map(estimate)
        );
    }
}

#[test]
fn keys_are_the_serialised_names_and_are_documented() {
    let manual = include_str!("../../../../docs/metrics.md");
    for metric in Metric::ALL {
        assert_eq!(serde_json::to_value(metric).unwrap(), metric.key());
        assert_eq!(Metric::from_key(metric.key()), Some(metric));
        assert!(manual.contains(&format!("`{}`", metric.key())), "{metric:?} is not in docs/metrics.md");
    }
}
