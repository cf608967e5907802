//! How often the intervals for agreement and for readers hold the true value.
//!
//! `STUDIES=2000 cargo test --workspace --test readers_coverage -- --nocapture` prints the tables of `docs/readers.md`.

use std::f64::consts::{SQRT_2, TAU};

use cxr_stats::agreement::{Answers, Coefficient, Levels, agreement};
use cxr_stats::readers::{Covariance, Figure, compare_arms, matched, over_readers};
use cxr_stats::{Estimate, StatsSettings};
use fastrand::Rng;

fn normal(random: &mut Rng) -> f64 {
    (-2.0 * libm::log(1.0 - random.f64())).sqrt() * libm::cos(TAU * random.f64())
}

/// A patient's number of films, by their own number.
type Films = fn(u32) -> usize;
const ONE: Films = |_| 1;
const UNEVEN: Films = |patient| if patient % 20 == 0 { 15 } else { 1 };

/// Prints the coverage of each interval, among the studies that have one, and refuses less than `least`.
fn check<const N: usize>(
    name: &str,
    least: f64,
    truths: [f64; N],
    mut study: impl FnMut(&mut Rng) -> [Estimate; N],
) {
    let studies = std::env::var("STUDIES").map_or(200, |text| text.parse().unwrap());
    let (mut random, mut counts) = (Rng::with_seed(1), [(0.0, 0.0); N]);
    for _ in 0..studies {
        for ((own, truth), (held, all)) in study(&mut random).iter().zip(truths).zip(&mut counts) {
            if let Some((lower, upper)) = own.lower.zip(own.upper) {
                (*held, *all) = (*held + f64::from((lower..=upper).contains(&truth)), *all + 1.0);
            }
        }
    }
    let cells = counts.map(|(held, all)| format!("{:.1}", 100.0 * held / all));
    println!("| {name} | {} |", cells.join(" | "));
    assert!(
        counts.iter().all(|(held, all)| held / all >= least && *all > 0.9 * f64::from(studies)),
        "{name}: {counts:?}"
    );
}

#[test]
fn agreement_intervals_cover() {
    use Coefficient::*;
    let (sensitivity, false_alarms) = (0.8, 0.02);
    for (name, readers, patients, films, prevalence) in [
        ("2 readers, 50 cases, 30%", 2, 50, ONE, 0.3),
        ("2 readers, 200 cases, 30%", 2, 200, ONE, 0.3),
        ("2 readers, 200 cases, 2%", 2, 200, ONE, 0.02),
        ("5 readers, 200 cases, 5%", 5, 200, ONE, 0.05),
        ("3 readers, 100 uneven patients, 20%", 3, 100, UNEVEN, 0.2),
    ] {
        let mean = |of: fn(f64) -> f64| prevalence * of(sensitivity) + (1.0 - prevalence) * of(false_alarms);
        let (yes, both, alike) = (mean(|p| p), mean(|p| p * p), mean(|p| 1.0 - 2.0 * p * (1.0 - p)));
        let beyond = |chance: f64| (alike - chance) / (1.0 - chance);
        let differ = 2.0 * yes * (1.0 - yes);
        let kappa = if readers == 2 { CohenKappa } else { FleissKappa };
        let truths = [alike, both / yes, beyond(1.0 - differ), beyond(differ), beyond(1.0 - differ)];
        let patients: Vec<u32> = (0..patients).flat_map(|own| vec![own; films(own)]).collect();
        check(name, 0.9, truths, |random| {
            // A patient's films share their truth, and a reader mostly repeats themselves on them.
            let mut answers = vec![Vec::new(); readers];
            for films in patients.chunk_by(|a, b| a == b) {
                let chance = if random.f64() < prevalence { sensitivity } else { false_alarms };
                for own in &mut answers {
                    let usual = random.f64();
                    own.extend(
                        films.iter().map(|_| {
                            Some(u16::from(if random.bool() { usual } else { random.f64() } < chance))
                        }),
                    );
                }
            }
            let all =
                agreement(&Answers { patients: &patients, readers: &answers, levels: Levels::YesNo }, 0.95)
                    .coefficients;
            [PercentAgreement, PositiveAgreement, kappa, GwetAc1, KrippendorffAlpha]
                .map(|wanted| all.iter().find(|own| own.0 == wanted).unwrap().1.clone())
        });
    }
}

/// In Roe and Metz's manner: a rating is the reader's skill on a positive case, plus what the patient, the film and
/// the reading add. The model is one more such reader, so every true difference is 0.
#[test]
fn reader_intervals_cover() {
    let (skill, spread) = (1.5, 0.15);
    let auroc = libm::erfc(-skill / (2.0f64 + 2.0 * spread * spread).sqrt() / SQRT_2) / 2.0;
    for (name, readers, patients, films) in [
        ("3 readers, 100 cases", 3, 100, ONE),
        ("5 readers, 100 cases", 5, 100, ONE),
        ("10 readers, 200 cases", 10, 200, ONE),
        ("5 readers, 100 uneven patients", 5, 100, UNEVEN),
    ] {
        let patients: Vec<u32> = (0..patients).flat_map(|own| vec![own; films(own)]).collect();
        let truth: Vec<Option<bool>> = patients.iter().map(|own| Some(own % 3 == 0)).collect();
        check(name, 0.87, [auroc, 0.0, 0.0, 0.0], |random| {
            let of_patients: Vec<f64> = patients.iter().map(|_| 0.5 * normal(random)).collect();
            let shared: Vec<f64> =
                patients.iter().map(|&own| of_patients[own as usize] + 0.5 * normal(random)).collect();
            let rate = |skill: f64, random: &mut Rng| -> Vec<Option<f64>> {
                let rating = |(shared, truth): (&f64, &Option<bool>)| {
                    Some(shared + normal(random) / SQRT_2 + if *truth == Some(true) { skill } else { 0.0 })
                };
                shared.iter().zip(&truth).map(rating).collect()
            };
            let own: Vec<f64> = (0..readers).map(|_| skill + spread * normal(random)).collect();
            let arms = [0, 1]
                .map(|_| Vec::from_iter(own.iter().map(|own| rate(own + spread * normal(random), random))));
            let figure = |ratings: &Vec<Option<f64>>| {
                Figure::auroc(&patients, &truth, ratings, Covariance::Jackknife).unwrap()
            };
            let figures = arms.each_ref().map(|arm| Vec::from_iter(arm.iter().map(figure)));

            let model = rate(skill / (1.0 + spread * spread).sqrt(), random);
            let of_model = figure(&model);
            let gaps: Vec<Figure> = figures[0].iter().map(|own| of_model.minus(own)).collect();
            let call = |ratings: &Vec<Option<f64>>| {
                ratings.iter().map(|own| own.map(|rating| rating > 0.9)).collect()
            };
            let (rank, calls) =
                (Vec::from_iter(model.into_iter().flatten()), Vec::from_iter(arms[0].iter().map(call)));
            let settings = StatsSettings { resamples: 100, ..StatsSettings::default() };
            let at_points = matched(&patients, &truth, &rank, &calls, &settings)
                .into_iter()
                .map(|own| own.unwrap()[0].figure.clone());
            [
                over_readers(&figures[0], 0.95, (0.0, 1.0)),
                compare_arms(&figures, 0.95).differences.remove(0).2,
                over_readers(&gaps, 0.95, (-1.0, 1.0)),
                over_readers(&Vec::from_iter(at_points), 0.95, (-1.0, 1.0)),
            ]
            .map(|own| own.estimate)
        });
    }
}
