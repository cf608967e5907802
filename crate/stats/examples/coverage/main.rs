//! Measures how often the nominal 95% intervals hold the true value, and prints the table of
//! `docs/intervals.md`. Each cell is reported on standard error as it finishes.
//!
//! `cargo run --release -p cxr-stats --example coverage [-- COHORTS [CELL...]]`
//!
//! A cell is named by part of its row, such as `'uneven | 20 '`; without any, all are run.

mod population;

use cxr_stats::{Estimate, IntervalChoice, Metric, Scope, StatsSettings, analyse};
use fastrand::Rng;
use population::{Images, Population};

const IMAGES: [Images; 4] = [Images::Independent, Images::Clustered, Images::Uneven, Images::Zipf];
const POSITIVE_PATIENTS: [usize; 3] = [20, 50, 150];

/// The quantities of one class, each with the only confidence at which it is measured, if there is one.
const OF_A_CLASS: [(&str, Metric, Option<f64>); 9] = [
    ("sensitivity", Metric::Sensitivity, None),
    ("specificity", Metric::Specificity, None),
    ("AUROC", Metric::Auroc, None),
    ("AP", Metric::AveragePrecision, None),
    ("ECE, calibrated", Metric::Ece, Some(1.0)),
    ("ECE, overconfident", Metric::Ece, Some(2.0)),
    ("calibration slope", Metric::CalibrationSlope, None),
    ("F1", Metric::F1, None),
    ("negative likelihood ratio", Metric::NegativeLikelihoodRatio, None),
];
const OF_THE_MEAN: [&str; 2] = ["mAP", "mAP, percentile"];

/// One quantity in one population.
struct Cell {
    quantity: &'static str,
    population: Population,
    covered: u32,
    intervals: u32,
    cohorts: u32,
}

impl Cell {
    fn new(quantity: &'static str, population: Population) -> Cell {
        Cell { quantity, population, covered: 0, intervals: 0, cohorts: 0 }
    }

    fn record(&mut self, estimate: Option<Estimate>, truth: f64) {
        self.cohorts += 1;
        if let Some(Estimate { lower: Some(lower), upper: Some(upper), .. }) = estimate {
            self.intervals += 1;
            self.covered += u32::from((lower..=upper).contains(&truth));
        }
    }

    /// In percent of the cohorts that got an interval.
    fn coverage(&self) -> f64 {
        100.0 * f64::from(self.covered) / f64::from(self.intervals)
    }

    fn row(&self) -> String {
        format!("| {} {} {:.1} |", self.quantity, name(self.population), self.coverage())
    }
}

fn name(Population { images, positive_patients, auroc, classes, .. }: Population) -> String {
    format!("| {classes} | {images:?} | {positive_patients} | {auroc:.2} |").to_lowercase()
}

fn one_class(population: Population, cohorts: u32, random: &mut Rng) -> Vec<Cell> {
    let mut cells = OF_A_CLASS.map(|(quantity, ..)| Cell::new(quantity, population));
    for confidence in [1.0, 2.0] {
        let population = Population { confidence, ..population };
        let truths = OF_A_CLASS.map(|(_, metric, _)| population.truth(metric));
        for _ in 0..cohorts / 2 {
            let settings = StatsSettings { seed: random.u32(..), ..StatsSettings::default() };
            let analysis = analyse(&population.draw(random).sample(), &[], &settings);
            for ((cell, (_, metric, only_at)), truth) in cells.iter_mut().zip(OF_A_CLASS).zip(truths) {
                if only_at.is_none_or(|only_at| only_at == confidence) {
                    cell.record(analysis.estimate(Scope::Class(0), metric), truth);
                }
            }
        }
    }
    cells.into()
}

fn many_classes(population: Population, cohorts: u32, random: &mut Rng) -> Vec<Cell> {
    let [mut recommended, mut percentile] = OF_THE_MEAN.map(|quantity| Cell::new(quantity, population));
    let truth = population.truth(Metric::AveragePrecision);
    for _ in 0..cohorts {
        let settings = StatsSettings {
            seed: random.u32(..),
            intervals: IntervalChoice::Percentile,
            ..StatsSettings::default()
        };
        let analysis = analyse(&population.draw(random).sample(), &[], &settings);
        recommended.record(Some(analysis.recommended_mean_ap()), truth);
        percentile.record(analysis.estimate(Scope::Macro, Metric::AveragePrecision), truth);
    }
    vec![recommended, percentile]
}

fn grid() -> Vec<Population> {
    let mut grid = Vec::new();
    for (classes, aurocs, designs) in [
        (1, &[0.7, 0.85, 0.95, 0.98][..], &IMAGES[..]),
        (5, &[0.8, 0.95], &IMAGES[..]),
        (20, &[0.8], &IMAGES[..3]),
    ] {
        for &images in designs {
            for positive_patients in POSITIVE_PATIENTS {
                grid.extend(aurocs.iter().map(|&auroc| Population {
                    images,
                    positive_patients,
                    auroc,
                    classes,
                    confidence: 1.0,
                }));
            }
        }
    }
    grid
}

fn print_table(cells: &[Cell]) {
    println!("| quantity | independent | clustered | uneven | Zipf | all | no interval |");
    println!("|---|---|---|---|---|---|---|");
    for quantity in OF_A_CLASS.map(|(quantity, ..)| quantity).into_iter().chain(OF_THE_MEAN) {
        let own = || cells.iter().filter(move |cell| cell.quantity == quantity);
        let summary = |images: &[Images]| {
            let coverages: Vec<f64> =
                own().filter(|cell| images.contains(&cell.population.images)).map(Cell::coverage).collect();
            let mean = coverages.iter().sum::<f64>() / coverages.len() as f64;
            coverages
                .into_iter()
                .reduce(f64::min)
                .map_or("not run".to_owned(), |least| format!("{mean:.1} ({least:.1})"))
        };
        let columns: Vec<String> = IMAGES.chunks(1).chain([&IMAGES[..]]).map(summary).collect();
        let given = f64::from(own().map(|cell| cell.intervals).sum::<u32>())
            / f64::from(own().map(|cell| cell.cohorts).sum::<u32>());
        println!("| {quantity} | {} | {:.1} |", columns.join(" | "), 100.0 * (1.0 - given));
    }
}

fn main() {
    let cohorts: u32 =
        std::env::args().nth(1).map_or(1000, |text| text.parse().expect("COHORTS is a whole number"));
    let mut cells = Vec::new();
    let wanted: Vec<String> = std::env::args().skip(2).collect();
    let is_wanted = |at: Population| wanted.is_empty() || wanted.iter().any(|part| name(at).contains(part));
    for (seed, population) in (0..).zip(grid()).filter(|&(_, population)| is_wanted(population)) {
        let mut random = Rng::with_seed(seed);
        let finished = match population.classes {
            1 => one_class(population, cohorts, &mut random),
            _ => many_classes(population, cohorts * 3 / 10, &mut random),
        };
        finished.iter().for_each(|cell| eprintln!("{}", cell.row()));
        cells.extend(finished);
    }
    print_table(&cells);
}
