//! What pooled intervals and the range for a new site cover, by simulation.
//!
//! `cargo test --workspace --test pooling -- --ignored --nocapture` prints the table of `docs/pooling.md`.

use std::f64::consts::{SQRT_2, TAU};

use cxr_stats::pooling::{Pooled, SiteAuroc, SiteShare, pool_aurocs, pool_shares};
use cxr_stats::{ClassSample, Metric, Sample, Scope, StatsSettings, analyse, logit, sigmoid};
use fastrand::Rng;

const LEVEL: f64 = 0.95;

/// What is pooled, with its value at the median site.
#[derive(Clone, Copy, Debug)]
enum Figure {
    Sensitivity(f64),
    /// The same, with counts below 10 given as a range.
    Hidden(f64),
    Auroc(f64),
}

fn normal(random: &mut Rng) -> f64 {
    (-2.0 * libm::log(1.0 - random.f64())).sqrt() * libm::cos(TAU * random.f64())
}

fn below(z: f64) -> f64 {
    libm::erfc(-z / SQRT_2) / 2.0
}

fn share(chance: f64, cases: u32, minimum: u32, random: &mut Rng) -> SiteShare {
    let right = (0..cases).filter(|_| random.f64() < chance).count() as f64;
    let (wrong, most) = (f64::from(cases) - right, f64::from(minimum) - 1.0);
    let wrong = if wrong <= most { (0.0, most) } else { (wrong, wrong) };
    SiteShare { right: (right, right), wrong, design_effect: 1.0 }
}

/// Scores normal cases with this true AUROC, as a site would.
fn auroc(truly: f64, positives: u32, random: &mut Rng) -> SiteAuroc {
    let shift = (0..40).fold(0.0, |shift, step| {
        let further = shift + 4.0 * libm::ldexp(1.0, -step);
        if below(further / SQRT_2) < truly { further } else { shift }
    });
    let patients: Vec<u32> = (0..3 * positives).collect();
    let truth: Vec<Option<bool>> = patients.iter().map(|&case| Some(case < positives)).collect();
    let scores: Vec<f64> =
        patients.iter().map(|&case| normal(random) + shift * f64::from(case < positives)).collect();
    let class = ClassSample {
        name: "",
        truth: &truth,
        rank: Some(&scores),
        probability: None,
        decision: None,
        threshold: None,
    };
    let sample =
        Sample { patients: &patients, patient_count: patients.len(), classes: vec![class], exclusive: false };
    let analysis = analyse(&sample, &[], &StatsSettings { resamples: 0, ..StatsSettings::default() });
    let estimate = analysis.estimate(Scope::Class(0), Metric::Auroc).unwrap();
    SiteAuroc::with_error((estimate.value.unwrap(), estimate.value.unwrap()), estimate.se.unwrap()).unwrap()
}

/// One study. Each site has 50 to 300 positive cases and twice as many negative ones. Its specificity varies as much
/// as its sensitivity does, around 85%, with a correlation of -0.5.
fn study(figure: Figure, tau: f64, sites: usize, random: &mut Rng) -> Pooled {
    let (Figure::Sensitivity(median) | Figure::Hidden(median) | Figure::Auroc(median)) = figure;
    let (mut shares, mut aurocs) = (Vec::new(), Vec::new());
    for _ in 0..sites {
        let (positives, own) = (random.u32(50..=300), normal(random));
        let truly = sigmoid(logit(median) + tau * own);
        if let Figure::Auroc(_) = figure {
            aurocs.push(auroc(truly, positives, random));
            continue;
        }
        let specificity = sigmoid(logit(0.85) + tau * (0.75_f64.sqrt() * normal(random) - 0.5 * own));
        let minimum = if let Figure::Hidden(_) = figure { 10 } else { 0 };
        let sides = [(truly, positives), (specificity, 2 * positives)];
        shares.push(sides.map(|(chance, cases)| Some(share(chance, cases, minimum, random))));
    }
    let [sensitivity, _] = pool_shares(&shares, true, LEVEL).shares;
    sensitivity.or(pool_aurocs(&aurocs, LEVEL)).unwrap()
}

struct Coverage {
    /// The share of new sites that the range holds, and its median width.
    new_site: f64,
    width: f64,
    /// The share of studies whose interval holds the median site's value, and the same for the normal interval.
    interval: f64,
    normal: f64,
}

fn coverage(figure: Figure, tau: f64, sites: usize, studies: u32) -> Coverage {
    let (Figure::Sensitivity(median) | Figure::Hidden(median) | Figure::Auroc(median)) = figure;
    let random = &mut Rng::with_seed(sites as u64);
    let studies: Vec<Pooled> = (0..studies).map(|_| study(figure, tau, sites, random)).collect();
    let mean = |of: &dyn Fn(&Pooled) -> f64| studies.iter().map(of).sum::<f64>() / studies.len() as f64;
    let holds = |(lower, upper): (f64, f64)| f64::from((lower..=upper).contains(&median));
    let sites_below = |end: f64| below((logit(end) - logit(median)) / tau);
    let mut widths: Vec<f64> =
        studies.iter().filter_map(|own| own.new_site).map(|ends| ends.1 - ends.0).collect();
    widths.sort_by(f64::total_cmp);
    Coverage {
        new_site: mean(&|own| own.new_site.map_or(0.0, |ends| sites_below(ends.1) - sites_below(ends.0))),
        width: widths[widths.len() / 2],
        interval: mean(&|own| holds(own.interval)),
        normal: mean(&|own| holds(own.normal_interval)),
    }
}

#[test]
fn the_range_holds_nine_new_sites_in_ten_or_more() {
    for figure in [Figure::Sensitivity(0.85), Figure::Hidden(0.95), Figure::Auroc(0.88)] {
        for sites in [3, 5, 10] {
            let Coverage { new_site, interval, .. } = coverage(figure, 0.6, sites, 150);
            assert!(
                new_site > 0.9 && interval > 0.88,
                "{figure:?} at {sites} sites: {new_site} and {interval}"
            );
        }
    }
}

#[test]
fn ten_sites_give_a_range_of_some_use_and_three_do_not() {
    // 95% of these sites lie between 75.9 and 91.1%.
    let [three, ten] = [3, 10].map(|sites| coverage(Figure::Sensitivity(0.85), 0.3, sites, 150).width);
    assert!(three > 0.5 && (0.12..0.25).contains(&ten), "{three} and {ten}");
}

#[test]
#[ignore = "prints the table of the docs"]
fn table() {
    use Figure::{Auroc, Hidden, Sensitivity};
    let figures = [Sensitivity(0.85), Sensitivity(0.95), Hidden(0.95), Auroc(0.88)];
    println!(
        "figure, tau, and for 3, 5 and 10 sites: new sites held (median width), interval, normal interval"
    );
    for (figure, tau) in figures.into_iter().flat_map(|figure| [0.15, 0.3, 0.6].map(|tau| (figure, tau))) {
        let cells = [3, 5, 10].map(|sites| {
            let Coverage { new_site, width, interval, normal } = coverage(figure, tau, sites, 2000);
            let [new_site, width, interval, normal] =
                [new_site, width, interval, normal].map(|own| 100.0 * own);
            format!("{new_site:.1} ({width:.0}), {interval:.0}, {normal:.0}")
        });
        println!("| {figure:?} | {tau} | {} |", cells.join(" | "));
    }
}
