//! Measures how often a chosen threshold keeps its promise, and prints the table of `docs/intervals.md`.
//!
//! `cargo run --release -p cxr-stats --example promise`

use std::f64::consts::{SQRT_2, TAU};

use cxr_stats::Promise;
use fastrand::Rng;

const COHORTS: u32 = 10_000;

/// A patient's number of films, from a uniform draw.
type Films = fn(f64) -> u32;

/// Each with the share of the score's variance that a patient's films have in common.
const DESIGNS: [(&str, Films, f64); 5] = [
    ("one each", |_| 1, 0.5),
    ("one to five", |draw| 1 + (5.0 * draw) as u32, 0.5),
    ("one to five, all scored alike", |draw| 1 + (5.0 * draw) as u32, 1.0),
    ("30 for one patient in twenty", |draw| if draw < 0.05 { 30 } else { 1 }, 0.5),
    ("the same, all scored alike", |draw| if draw < 0.05 { 30 } else { 1 }, 1.0),
];

fn normal(random: &mut Rng) -> f64 {
    (-2.0 * libm::log(1.0 - random.f64())).sqrt() * libm::cos(TAU * random.f64())
}

/// The percentage of cohorts whose threshold reaches the target in the population, where scores are standard normal.
fn kept(promise: Promise, patients: u32, films: Films, shared: f64, random: &mut Rng) -> f64 {
    let holds = (0..COHORTS).filter(|_| {
        let mut cases = Vec::new();
        for patient in 0..patients {
            let (count, own) = (films(random.f64()), shared.sqrt() * normal(random));
            cases.extend((0..count).map(|_| (patient, own + (1.0 - shared).sqrt() * normal(random))));
        }
        promise
            .threshold(&cases)
            .is_some_and(|(threshold, _)| libm::erfc(threshold / SQRT_2) / 2.0 >= promise.target)
    });
    100.0 * holds.count() as f64 / f64::from(COHORTS)
}

fn main() {
    let (promise, random) = (Promise { target: 0.9, confidence: 0.95 }, &mut Rng::with_seed(1));
    println!("| films of a patient | 29 | 50 | 100 | 200 | 500 |\n|---|---|---|---|---|---|");
    for (name, films, shared) in DESIGNS {
        let cells = [29, 50, 100, 200, 500]
            .map(|patients| format!("{:.1}", kept(promise, patients, films, shared, random)));
        println!("| {name} | {} |", cells.join(" | "));
    }
}
