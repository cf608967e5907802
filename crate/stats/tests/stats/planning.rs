//! Sample sizes against published ones, and against `tests/oracle/stats_plan.py`.

use cxr_stats::*;

use crate::cohort::{Cohort, assert_close};
use crate::oracle::{fixture, read};

#[test]
fn sizes_for_a_width() {
    for ([share, half_width, level], [buderer, wilson]) in
        read::<Vec<([f64; 3], [f64; 2])>>(&fixture("planning")["precision"])
    {
        assert_close(buderer_size(share, half_width, level), buderer, 1e-12, share);
        assert_eq!(wilson_size(share, half_width, level).ceil(), wilson, "{share}");
    }
}

#[test]
fn sizes_to_clear_a_floor() {
    type Case = ([f64; 4], [u32; 3], [u32; 3]);
    for ([share, floor, level, power], wilson, exact) in read::<Vec<Case>>(&fixture("planning")["power"]) {
        for (test, [first, steady, right]) in [(FloorTest::Wilson, wilson), (FloorTest::Exact, exact)] {
            let found = powered_size(share, floor, test, level, power);
            assert_eq!(found, Some(PoweredSize { first, steady, right }), "{share} {test:?}");
        }
    }
    for floor in [0.95, 0.9, 0.899_999] {
        assert_eq!(powered_size(0.9, floor, FloorTest::Exact, 0.95, 0.8), None);
    }
}

/// Buderer (1996), epiR's `epi.ssdxsesp`, pmvalsampsize's tests and pROC's. For O/E and the slope pmvalsampsize
/// gives 905 and 4,501, from a stepped search and from 1,000 random draws; SciPy gives these.
#[test]
fn published_sizes() {
    let riley = ExpectedAuroc { auroc: 0.8, prevalence: 0.018 };
    let balanced = |auroc| ExpectedAuroc { auroc, prevalence: 0.5 }.obuchowski_size(0.5, 0.9, 0.9) / 2.0;
    for (what, found, expected) in [
        ("Buderer", buderer_size(0.9, 0.1, 0.95) / 0.2, 173.0),
        ("epiR", buderer_size(0.8, 0.07, 0.95) / 0.1, 1255.0),
        ("Riley, AUROC", riley.wald_size(0.05, 0.95), 4252.0),
        ("Riley, O/E", observed_expected_size(0.018, 1.0, 0.95), 906.0),
        ("Riley, slope", LogOdds { mean: -5.0, sd: 2.5 }.slope_size(0.2, 0.95), 4554.0),
        ("Obuchowski, 0.6", balanced(0.6), 135.0),
        ("Obuchowski, 0.7", balanced(0.7), 33.0),
        ("Obuchowski, 0.8", balanced(0.8), 14.0),
    ] {
        assert_eq!(found.ceil(), expected, "{what}: {found}");
    }
    let asah = ExpectedAuroc { auroc: 0.731368563685637, prevalence: 1.0 / 2.7 };
    assert_close(asah.obuchowski_size(0.5, 0.95, 0.95) / 2.7, 29.29764, 1e-6, "pROC");
}

#[test]
fn log_odds_follow_from_prevalence_and_auroc() {
    for ([mean, sd], [prevalence, auroc]) in
        read::<Vec<([f64; 2], [f64; 2])>>(&fixture("planning")["log_odds"])
    {
        let found = LogOdds::giving(ExpectedAuroc { auroc, prevalence });
        assert_close(found.mean, mean, 2e-3, mean);
        assert_close(found.sd, sd, 2e-3, mean);
    }
}

/// Studies of the planned size, with logistic scores, analysed as any other.
#[test]
fn studies_planned_for_an_auroc_have_their_width_and_their_power() {
    // Two logistic distributions, 2.5 apart.
    let shift = 2.5f64.exp();
    let expected = ExpectedAuroc { auroc: shift * (shift - 3.5) / (shift - 1.0).powi(2), prevalence: 0.25 };
    let mut random = fastrand::Rng::with_seed(1);
    let mut study = |size: f64| {
        let case = |at: usize| {
            (
                1,
                at.is_multiple_of(4),
                sigmoid(logit(random.f64()) + if at.is_multiple_of(4) { 2.5 } else { 0.0 }),
            )
        };
        let mut cohort = Cohort::of_runs(&(0..size.ceil() as usize).map(case).collect::<Vec<_>>());
        cohort.settings.resamples = 0;
        let auroc = cohort.analyse().estimate(Scope::Class(0), Metric::Auroc).unwrap();
        (auroc.lower.unwrap(), auroc.upper.unwrap())
    };
    let widths = (0..100).map(|_| study(expected.logit_size(0.05, 0.95))).map(|(lower, upper)| upper - lower);
    assert_close(widths.sum::<f64>() / 100.0, 0.1, 0.015, "width");
    let cleared = (0..400).filter(|_| study(expected.logit_powered_size(0.75, 0.95, 0.8)).0 >= 0.75).count();
    assert!((300..380).contains(&cleared), "{cleared} of 400");
}

#[test]
fn more_patients_settle_only_what_is_inconclusive() {
    let sensitivity = |found: usize, of: usize| {
        let cohort = Cohort::of_runs(&[(found, true, 0.9), (of - found, true, 0.1), (of, false, 0.1)]);
        cohort.analyse().estimate(Scope::Class(0), Metric::Sensitivity).unwrap()
    };
    let more = |estimate: &Estimate, target| {
        more_patients(estimate, 400, Metric::Sensitivity, Bound::AtLeast, target, 0.95)
    };
    for (found, of, target, positives) in
        read::<Vec<(usize, usize, f64, f64)>>(&fixture("planning")["settling"])
    {
        assert_eq!(
            more(&sensitivity(found, of), target),
            Some((2.0 * positives).ceil() as u32 - 400),
            "{target}"
        );
    }
    for target in [0.9, 0.955, 0.955_001, 0.99] {
        assert_eq!(more(&sensitivity(191, 200), target), None, "{target}");
    }
    // One standard error above its target, it needs (1.96 + 0.8416)^2 = 7.85 times the patients.
    let method = Some(IntervalMethod::RobustWald);
    let slope =
        Estimate { value: Some(1.0), lower: Some(0.804), upper: Some(1.196), method, ..Estimate::default() };
    assert_eq!(more_patients(&slope, 100, Metric::CalibrationSlope, Bound::AtLeast, 0.9, 0.95), Some(685));
}
