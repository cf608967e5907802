//! Against scikit-learn, statsmodels, SciPy and dcurves, by way of `tests/oracle/stats.py`.

use std::collections::BTreeSet;

use cxr_stats::*;
use serde_json::Value;

use crate::cohort::{Cohort, assert_close};

const COHORTS: [&str; 7] =
    ["independent", "even", "clustered", "ties", "degenerate", "exclusive", "four_cases"];
const RESAMPLED: [&str; 3] = ["independent", "even", "clustered"];

pub fn fixture(name: &str) -> Value {
    let path = format!("{}/../../tests/fixtures/stats/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

pub fn read<T: serde::de::DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

fn scope_key(scope: Scope) -> String {
    match scope {
        Scope::Class(class) => class.to_string(),
        _ => format!("{scope:?}").to_lowercase(),
    }
}

fn is_fitted(metric: Metric) -> bool {
    matches!(metric, Metric::CalibrationSlope | Metric::CalibrationIntercept)
}

#[test]
fn every_metric_has_an_oracle_and_equals_it() {
    let mut checked = BTreeSet::new();
    for name in COHORTS {
        let fixture = fixture(name);
        for (scope, metric, estimate) in read::<Cohort>(&fixture["cohort"]).estimates() {
            if metric.basis() == MetricBasis::Failures {
                continue;
            }
            let expected = fixture["values"][scope_key(scope)].get(metric.key());
            let expected = expected.unwrap_or_else(|| panic!("{metric:?} has no oracle")).as_f64();
            assert_close(estimate.value, expected, 1e-12, (name, scope, metric));
            checked.extend(expected.map(|_| metric));
        }
    }
    // A sample holds no failed case. statsmodels: proportion_confint(12, 120, method="wilson").
    let failed = Share::new(&Vec::from_iter(0..120), |case| Some(case < 12)).estimate(0.95);
    assert_close(failed.value, 0.1, 1e-12, "failure rate");
    assert_close(failed.lower, 0.058133592026010775, 1e-12, "failure rate");
    checked.insert(Metric::FailureRate);
    assert_eq!(checked, BTreeSet::from(Metric::ALL));
}

/// The oracle repeats rows where the product weighs them, so this is also the law that the two are equal.
#[test]
fn intervals_equal_those_from_repeated_rows() {
    for name in RESAMPLED {
        let fixture = fixture(name);
        for (key, choice) in
            [("recommended", IntervalChoice::Recommended), ("percentile", IntervalChoice::Percentile)]
        {
            let mut cohort: Cohort = read(&fixture["cohort"]);
            cohort.settings.intervals = choice;
            // The standard error of a mean of fits has a law of its own.
            for (scope, metric, estimate) in cohort.estimates() {
                if scope == Scope::Macro && is_fitted(metric) {
                    continue;
                }
                let expected = &fixture["intervals"][key][scope_key(scope)][metric.key()];
                let (what, tolerance) =
                    ((name, key, scope, metric), if is_fitted(metric) { 1e-8 } else { 1e-10 });
                assert_eq!(estimate.method.map(IntervalMethod::key), expected[0].as_str(), "{what:?}");
                assert_close(estimate.lower, expected[1].as_f64(), tolerance, what);
                assert_close(estimate.upper, expected[2].as_f64(), tolerance, what);
            }
        }
    }
}

#[test]
fn paired_differences_and_tests() {
    use TestMethod::*;
    for (name, expected) in [
        ("independent", [Delong, Mcnemar, Bootstrap]),
        ("even", [Obuchowski, SignFlip, Bootstrap]),
        ("clustered", [Jackknife, SignFlip, BootstrapWidened]),
    ] {
        let fixture = fixture(name);
        let (a, b): (Cohort, Cohort) = (read(&fixture["cohort"]), read(&fixture["paired"]["rival"]));
        let (first, second, mut methods) = (a.analyse(), b.analyse(), BTreeSet::new());
        for scope in [Scope::Class(0), Scope::Macro] {
            for (key, expected) in fixture["paired"]["differences"][scope_key(scope)].as_object().unwrap() {
                let metric = Metric::from_key(key).unwrap();
                let found =
                    compare((&a.sample(), &first), (&b.sample(), &second), scope, metric, &a.settings)
                        .unwrap();
                for (actual, expected) in [found.value, found.lower, found.upper, found.p]
                    .into_iter()
                    .zip(read::<[f64; 4]>(expected))
                {
                    assert_close(actual, expected, 1e-10, (name, scope, metric));
                }
                methods.extend(found.method);
            }
        }
        assert_eq!(methods, BTreeSet::from(expected));
        let shares = first_rank_shares(&[&first, &second], Scope::Class(0), Metric::Accuracy).unwrap();
        assert_close(shares[0], fixture["paired"]["first_in_accuracy"].as_f64(), 1e-12, name);
        assert_close(shares[0] + shares[1], 1.0, 1e-12, name);
    }
}

#[test]
fn curves_lie_on_the_full_ones() {
    for name in RESAMPLED {
        let fixture = fixture(name);
        let (cohort, expected) = (read::<Cohort>(&fixture["cohort"]), &fixture["curves"]);
        let analysis = cohort.analyse();
        let curves = analysis.curves(0);
        let assert_on = |curve: &str, threshold: Option<f64>, x: f64, y: f64| {
            let points: Vec<(Option<f64>, f64, f64)> = read(&expected[curve]);
            let point = points.into_iter().find(|point| point.0 == threshold).unwrap();
            assert_close(x, point.1, 1e-12, (name, curve, threshold));
            assert_close(y, point.2, 1e-12, (name, curve, threshold));
        };
        let chosen = [curves.youden, curves.at_specificity, curves.at_sensitivity].map(Option::unwrap);
        curves
            .roc
            .iter()
            .chain(&chosen)
            .for_each(|p| assert_on("roc", p.threshold, p.sensitivity, p.specificity));
        curves
            .precision_recall
            .iter()
            .for_each(|p| assert_on("precision_recall", p.threshold, p.recall, p.precision));

        let value = |metric| analysis.estimate(Scope::Class(0), metric).unwrap().value;
        assert_close(
            chosen[0].sensitivity + chosen[0].specificity - 1.0,
            value(Metric::YoudenIndex),
            1e-12,
            name,
        );
        assert_close(chosen[1].sensitivity, value(Metric::SensitivityAtSpecificity), 1e-12, name);
        assert_close(chosen[2].specificity, value(Metric::SpecificityAtSensitivity), 1e-12, name);

        let bins: Vec<(u32, f64, f64)> = read(&expected["reliability"]);
        assert_eq!(curves.reliability.len(), bins.len());
        for (bin, (cases, predicted, observed)) in curves.reliability.iter().zip(bins) {
            assert_eq!((bin.cases, bin.observed), (cases, observed));
            assert_close(bin.predicted, predicted, 1e-12, name);
        }
        assert_eq!(curves.decision.len(), 99);
        for (step, point) in curves.decision.iter().enumerate() {
            assert_close(point.model, expected["decision"]["model"][step].as_f64(), 1e-12, (name, step));
            assert_close(point.treat_all, expected["decision"]["all"][step].as_f64(), 1e-12, (name, step));
        }
        let bars = histogram(&cohort.probability[0], &cohort.truth[0], Some((0.0, 1.0)), 8);
        let counts: (Vec<u32>, Vec<u32>) = bars.iter().map(|bar| (bar.negatives, bar.positives)).unzip();
        assert_eq!(counts, read(&expected["histogram"]));
    }
}

#[test]
fn holm_adjustment() {
    let [p, expected]: [Vec<f64>; 2] = read(&fixture("without_cases")["holm"]);
    assert_eq!(holm(&p), expected);
}

#[test]
fn summaries_of_runs() {
    for (values, expected) in read::<Vec<(Vec<f64>, [f64; 4])>>(&fixture("without_cases")["runs"]) {
        let runs = summarise_runs(&values, Metric::Accuracy, 0.95);
        for (actual, expected) in
            [runs.mean.value, runs.sd, runs.mean.lower, runs.mean.upper].into_iter().zip(expected)
        {
            assert_close(actual, expected, 1e-12, values.len());
        }
    }
}

#[test]
fn mcnemar_is_exact_far_into_the_tail() {
    for (gains, losses, p) in read::<Vec<(usize, usize, f64)>>(&fixture("without_cases")["mcnemar"]) {
        let model = |first: f64| {
            Cohort::of_runs(&[(gains, true, first), (losses, true, 1.0 - first), (9, false, 0.1)])
        };
        let (a, b) = (model(0.9), model(0.1));
        let found = compare(
            (&a.sample(), &a.analyse()),
            (&b.sample(), &b.analyse()),
            Scope::Class(0),
            Metric::Sensitivity,
            &a.settings,
        );
        assert_close(found.unwrap().p.unwrap() / p, 1.0, 1e-10, (gains, losses));
    }
}

#[test]
fn subgroup_proportions_get_newcombes_interval() {
    type Case = (usize, usize, usize, usize, f64, f64);
    for (found, of, rest_found, rest, lower, upper) in
        read::<Vec<Case>>(&fixture("without_cases")["newcombe"])
    {
        let runs = [
            (found, true, 0.9),
            (of - found, true, 0.1),
            (rest_found, true, 0.9),
            (rest - rest_found, true, 0.1),
        ];
        let cohort = Cohort::of_runs(&runs);
        let (inside, outside) =
            (cohort.only(|case| case < of).analyse(), cohort.only(|case| case >= of).analyse());
        let difference = contrast(&inside, &outside, Scope::Class(0), Metric::Sensitivity).unwrap();
        assert_close(difference.lower, lower, 1e-12, of);
        assert_close(difference.upper, upper, 1e-12, of);
    }
}
