//! How often the control charts cry wolf, and how soon they find a shift, on CheXNet's real scores.
//!
//! `cargo run --release --example monitoring -- FOLDER [RUNS] [SCENARIO]`, where the folder holds `preds.csv` and
//! `truth.csv`. Each run deals the patients over 24 months anew.

use std::collections::HashMap;

use cxr_stats::monitoring::{Column, Design, Limits, Stream, StreamClass, Watched, watch};
use cxr_stats::{ClassSample, logit};

const MONTHS: usize = 24;
const SHIFT: f64 = 0.7;

struct Cases {
    patients: Vec<u32>,
    /// By class.
    logits: Vec<Vec<f64>>,
    truth: Vec<Vec<Option<bool>>>,
    views: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Scenario {
    name: &'static str,
    baseline: usize,
    /// The month, from 0, in which the shift starts.
    onset: usize,
    classes: usize,
    limits: Limits,
    has_truth: bool,
    hides_patients: bool,
    /// Whether a patient's films come three days apart, and so run over into later months.
    stays: bool,
    /// The standard deviation of a month's own offset in the logit, for each class.
    wobble: f64,
}

const USUAL: Scenario = Scenario {
    name: "baseline of 12 months",
    baseline: 12,
    onset: 12,
    classes: 14,
    limits: Limits::Adjusted,
    has_truth: false,
    hides_patients: false,
    stays: false,
    wobble: 0.0,
};

const SCENARIOS: [Scenario; 10] = [
    USUAL,
    Scenario { name: "baseline of 6, shift at once", baseline: 6, onset: 6, ..USUAL },
    Scenario { name: "baseline of 6, shift in month 13", baseline: 6, ..USUAL },
    Scenario { name: "with truth", has_truth: true, ..USUAL },
    Scenario { name: "stays that run over months", stays: true, ..USUAL },
    Scenario { name: "months that wobble by 0.1", baseline: 6, wobble: 0.1, ..USUAL },
    Scenario { name: "one class, wobbling by 0.2", baseline: 6, classes: 1, wobble: 0.2, ..USUAL },
    Scenario { name: "patients not named", hides_patients: true, ..USUAL },
    Scenario { name: "three-sigma limits", limits: Limits::ThreeSigma, ..USUAL },
    Scenario { name: "Laney's limits", limits: Limits::Laney, ..USUAL },
];

fn read(folder: &str) -> Cases {
    let text = |name: &str| {
        std::fs::read_to_string(format!("{folder}/{name}")).expect("the folder holds both files")
    };
    let (predictions, truth) = (text("preds.csv"), text("truth.csv"));
    let rows = |text| str::lines(text).map(|line| line.split(',').collect::<Vec<_>>()).collect::<Vec<_>>();
    let (mut scores, truth) = (rows(&predictions), rows(&truth));
    let names = scores.remove(0);
    let about: HashMap<&str, &Vec<&str>> = truth.iter().map(|row| (row[0], row)).collect();
    let patient = |row: &Vec<&str>| about[row[0]][2].parse::<u32>().expect("patients are numbered");
    scores.sort_by_key(patient);
    let logits = |at: usize| scores.iter().map(|row| logit(row[at].parse().expect("a score"))).collect();
    let labels =
        |at: usize| scores.iter().map(|row| Some(about[row[0]][1].contains(&names[at][5..]))).collect();
    Cases {
        patients: scores.iter().map(patient).collect(),
        logits: (1..names.len()).map(logits).collect(),
        truth: (1..names.len()).map(labels).collect(),
        views: scores.iter().map(|row| usize::from(about[row[0]][5] == "AP")).collect(),
    }
}

fn deal(cases: &Cases, stays: bool, random: &mut fastrand::Rng) -> Vec<Option<u32>> {
    let mut months = Vec::new();
    for films in cases.patients.chunk_by(|a, b| a == b) {
        let first = random.usize(..30 * MONTHS);
        let day = |film: usize| (first + if stays { 3 * film } else { 0 }) % (30 * MONTHS);
        months.extend((0..films.len()).map(|film| Some((day(film) / 30) as u32)));
    }
    months
}

/// `offset` gives what is added to the logits of a class in a month.
fn charts(
    cases: &Cases,
    months: &[Option<u32>],
    own: Scenario,
    offset: &dyn Fn(usize, usize) -> f64,
) -> Vec<Watched> {
    let count = months.len();
    let moved = |class: usize| {
        let offsets: Vec<f64> = (0..MONTHS).map(|month| offset(class, month)).collect();
        let months = months.iter().flatten();
        cases.logits[class]
            .iter()
            .zip(months)
            .map(|(logit, &month)| logit + offsets[month as usize])
            .collect()
    };
    let logits: Vec<Vec<f64>> = (0..own.classes).map(moved).collect();
    let calls: Vec<Vec<bool>> =
        logits.iter().map(|own| own.iter().map(|&logit| logit >= 0.0).collect()).collect();
    let (unknown, scored, failed) = (vec![None; count], vec![true; count], vec![false; count]);
    let class = |class: usize| {
        let truth = if own.has_truth { &cases.truth[class] } else { &unknown };
        let (rank, decision) = (Some(&logits[class][..]), Some(&calls[class][..]));
        let sample = ClassSample { name: "", truth, rank, probability: None, decision, threshold: None };
        StreamClass { sample, scored: &scored }
    };
    let each_their_own: Vec<u32> = (0..count as u32).collect();
    let stream = Stream {
        patients: if own.hides_patients { &each_their_own } else { &cases.patients },
        periods: months,
        period_count: MONTHS,
        failed: &failed,
        classes: (0..own.classes).map(class).collect(),
        columns: vec![Column { levels: 2, of_case: &cases.views }],
    };
    watch(&stream, &Design { limits: own.limits, ..Design::new(0..own.baseline) })
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let cases = read(arguments.get(1).expect("name the folder with CheXNet's files"));
    let runs: usize = arguments.get(2).map_or(400, |runs| runs.parse().expect("a number of runs"));
    println!("scenario | false alarm | found, one class shifts | found, all shift | start within a month");
    for own in SCENARIOS.into_iter().filter(|own| arguments.get(3).is_none_or(|name| own.name.contains(name)))
    {
        let (mut random, mut counts) = (fastrand::Rng::with_seed(1), [0; 4]);
        // Every third run is repeated with one class shifted, each in its turn, and with all.
        for run in 0..runs {
            let months = deal(&cases, own.stays, &mut random);
            let mut normal = || (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
            let wobbles: Vec<f64> = (0..own.classes * MONTHS).map(|_| own.wobble * normal()).collect();
            let episodes = |shifts: &dyn Fn(usize) -> bool| {
                let offset = |class, month| {
                    wobbles[class * MONTHS + month]
                        + if month >= own.onset && shifts(class) { SHIFT } else { 0.0 }
                };
                let charts = charts(&cases, &months, own, &offset).into_iter();
                charts
                    .flat_map(|one| one.chart.episodes.into_iter().map(move |episode| (one.class, episode)))
                    .collect()
            };
            let unchanged: Vec<_> = episodes(&|_| false);
            counts[0] += usize::from(unchanged.iter().any(|(_, episode)| episode.until >= own.baseline));
            if run % 3 == 0 {
                let (shifted, soon) = (run / 3 % own.classes, own.onset..own.onset + 3);
                let one = episodes(&|class| class == shifted);
                let found = one
                    .iter()
                    .filter(|(class, episode)| *class == Some(shifted) && soon.contains(&episode.raised));
                let first = found.min_by_key(|(_, episode)| episode.raised);
                counts[1] += usize::from(first.is_some());
                counts[2] += usize::from(
                    episodes(&|_| true).iter().any(|(_, episode)| soon.contains(&episode.raised)),
                );
                counts[3] +=
                    usize::from(first.is_some_and(|(_, episode)| episode.since.abs_diff(own.onset) <= 1));
            }
        }
        let [false_alarms, one, all, dated] = counts;
        let shifted = runs.div_ceil(3);
        println!(
            "{} | {false_alarms} of {runs} | {one} of {shifted} | {all} of {shifted} | {dated} of {one}",
            own.name
        );
    }
}
