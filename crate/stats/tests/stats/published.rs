//! Values that others have published.

use std::path::PathBuf;

use cxr_stats::*;

use crate::cohort::{Cohort, assert_close};

const CLASS: Scope = Scope::Class(0);

/// One marker of pROC's aSAH data as a model of a poor outcome, if the real data is there.
fn asah(marker: &str) -> Option<Cohort> {
    let root = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folder = root.join(std::env::var_os("CXR_EVAL_DATA").unwrap_or("../shared/data".into()));
    let Ok(text) = std::fs::read_to_string(folder.join("asah/aSAH.csv")) else {
        assert_ne!(std::env::var("CI").as_deref(), Ok("true"), "no real data in {}", folder.display());
        eprintln!("SKIPPED: no real data in {}; set CXR_EVAL_DATA", folder.display());
        return None;
    };
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let column = |name: &str| rows[0].iter().position(|header| *header == name).unwrap();
    let case = |row: &Vec<&str>| {
        (1, row[column("outcome")] == "Poor", row[column(marker)].parse::<f64>().unwrap() / 1000.0)
    };
    let mut cohort = Cohort::of_runs(&rows[1..].iter().map(case).collect::<Vec<_>>());
    cohort.settings.auroc_interval = AurocInterval::Wald;
    Some(cohort)
}

#[test]
fn delong_equals_proc() {
    let [Some(wfns), Some(s100b), Some(ndka)] = ["wfns", "s100b", "ndka"].map(asah) else { return };
    let auroc = |cohort: &Cohort| cohort.analyse().estimate(CLASS, Metric::Auroc).unwrap();
    let (a, b) = ((&wfns.sample(), &wfns.analyse()), (&s100b.sample(), &s100b.analyse()));
    let test = compare(a, b, CLASS, Metric::Auroc, &wfns.settings).unwrap();
    for (what, actual, expected) in [
        ("wfns", auroc(&wfns).value, 0.823678861788618),
        ("s100b", auroc(&s100b).value, 0.731368563685637),
        ("ndka, lower", auroc(&ndka).lower, 0.501244999271703),
        ("ndka, upper", auroc(&ndka).upper, 0.722670989888189),
        ("Z", test.statistic, 2.20898359144091),
        ("p", test.p, 0.0271757822291882),
    ] {
        assert_close(actual, expected, 1e-9, what);
    }
}

/// From pROC's `tests/testthat/test-auc.R`.
#[test]
fn partial_auroc_equals_proc() {
    for (marker, range, expected) in [
        ("wfns", None, 0.0334417344173442),
        ("wfns", Some([0.9, 0.8]), 0.0598373983739837),
        ("wfns", Some([0.0, 0.5]), 0.488134475939354),
        ("ndka", None, 0.0107046070460705),
        ("ndka", Some([0.8, 0.9]), 0.0277777777777778),
        ("ndka", Some([0.0, 1.0]), 0.611957994579946),
    ] {
        let Some(mut cohort) = asah(marker) else { return };
        cohort.settings.partial_auroc = range;
        let area = cohort.analyse().estimate(CLASS, Metric::PartialAuroc).unwrap();
        assert_close(area.value, expected, 1e-12, (marker, range));
    }
}

#[test]
fn covid_nets_191_of_200_meets_95_percent_only_on_the_estimate() {
    let cohort = Cohort::of_runs(&[(191, true, 0.9), (9, true, 0.1), (6, false, 0.9), (194, false, 0.1)]);
    let sensitivity = cohort.analyse().estimate(CLASS, Metric::Sensitivity).unwrap();
    assert_close(sensitivity.lower, 0.917, 5e-4, "lower");
    assert_close(sensitivity.upper, 0.976, 5e-4, "upper");
    for (bound, target, on_estimate, on_interval) in [
        (Bound::AtLeast, 0.95, Verdict::Met, Verdict::Inconclusive),
        (Bound::AtLeast, 0.955, Verdict::Met, Verdict::Inconclusive),
        (Bound::AtLeast, 0.90, Verdict::Met, Verdict::Met),
        (Bound::AtLeast, 0.98, Verdict::NotMet, Verdict::NotMet),
        (Bound::AtMost, 0.95, Verdict::NotMet, Verdict::Inconclusive),
        (Bound::AtMost, 0.98, Verdict::Met, Verdict::Met),
    ] {
        assert_eq!(
            judge(&sensitivity, bound, target),
            Judgement { on_estimate, on_interval },
            "{bound:?} {target}"
        );
    }
}

#[test]
fn one_of_one_keeps_wilsons_interval() {
    let cohort = Cohort::of_runs(&[(3, true, 0.9), (1, false, 0.1)]);
    let specificity = cohort.analyse().estimate(CLASS, Metric::Specificity).unwrap();
    assert_close(specificity.lower, 0.21, 5e-3, "lower");
    assert_eq!(specificity.upper, Some(1.0));
}
