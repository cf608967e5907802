//! What a stratified sample is worth, and how often its intervals cover, on CheXNet's test set. The cheap label
//! is synthetic: the truth, with sensitivity 0.85 and specificity 0.98.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use cxr_cohort::{Cohort, Inputs, Predicted, PredictionSource, Reading, Source, assemble};
use cxr_evaluation::sample::{DrawUnit, Sampler};
use cxr_evaluation::{Evaluation, ExportForm, Protocol};
use cxr_stats::sampling::{Design, Totals};
use cxr_stats::{Analysis, ClassSample, Metric, Promise, Sample, Scope, StatsSettings, analyse_weighted};

const SIZE: u32 = 600;
const PROMISE: Promise = Promise { target: 0.8, confidence: 0.95 };
const METRICS: [Metric; 8] = {
    use Metric::*;
    [Sensitivity, Specificity, Ppv, Npv, Auroc, AveragePrecision, F1, Brier]
};

#[derive(Clone, Copy)]
struct Film {
    patient: u32,
    is_positive: bool,
    score: f64,
}

/// `None` without the data, unless this is CI.
fn chexnet() -> Option<Cohort> {
    let data = std::env::var("CXR_EVAL_DATA").unwrap_or("../shared/data".into());
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..").join(data).join("chexnet");
    if !folder.exists() && std::env::var("CI").as_deref() != Ok("true") {
        eprintln!("SKIPPED: no real data in {}", folder.display());
        return None;
    }
    let [truth, scores] = ["truth.csv", "preds.csv"]
        .map(|name| Source::open(name, &std::fs::read(folder.join(name)).unwrap()).unwrap());
    let predictions = vec![PredictionSource { source: &scores, stated: None }];
    Some(
        assemble(
            &Inputs { truth: &truth, predictions, training: None, image_index: None },
            &Reading::default(),
        )
        .unwrap(),
    )
}

/// `films` are sorted by patient.
fn patients_of(films: &[Film]) -> Vec<u32> {
    films
        .chunk_by(|a, b| a.patient == b.patient)
        .zip(0..)
        .flat_map(|(own, number)| vec![number; own.len()])
        .collect()
}

fn analysis(films: &[Film], threshold: f64, design: Option<&Design>, settings: &StatsSettings) -> Analysis {
    let (patients, scores) = (patients_of(films), Vec::from_iter(films.iter().map(|film| film.score)));
    let class = ClassSample {
        name: "",
        truth: &Vec::from_iter(films.iter().map(|film| Some(film.is_positive))),
        rank: Some(&scores),
        probability: Some(&scores),
        decision: Some(&Vec::from_iter(scores.iter().map(|&score| score >= threshold))),
        threshold: Some(threshold),
    };
    let patient_count = patients[patients.len() - 1] as usize + 1;
    analyse_weighted(
        &Sample { patients: &patients, patient_count, classes: vec![class], exclusive: false },
        &[],
        settings,
        design,
    )
}

#[derive(Debug, Default)]
struct Found {
    /// The variance of sensitivity with as many random films, and with random whole patients, over the sample's
    /// mean squared error.
    worth: [f64; 2],
    coverage: [f64; METRICS.len()],
    /// The share of samples that gave a threshold for [`PROMISE`], and of those that gave one that breaks it.
    thresholds: [f64; 2],
}

fn simulate(cohort: &Cohort, finding: &str, sensitivity: f64, draw: DrawUnit, samples: u32) -> Found {
    let (class, set) =
        (cohort.classes.iter().position(|name| name == finding).unwrap(), &cohort.predictions[0]);
    let film = |case: usize| Film {
        patient: cohort.patients[case],
        is_positive: cohort.truth[class][case] == Some(true),
        score: set.outputs[set.class_output[class]].values[case],
    };
    let films: Vec<Film> = (0..cohort.ids.len()).map(film).collect();
    let mut positives: Vec<Film> = films.iter().copied().filter(|film| film.is_positive).collect();
    positives.sort_by(|a, b| b.score.total_cmp(&a.score));
    let score_at = |share: f64| positives[(share * positives.len() as f64) as usize].score;
    let (threshold, mut random) = (score_at(sensitivity), fastrand::Rng::with_seed(class as u64));

    let (mut scores, mut labels) = (format!("id,{finding}\n"), format!("id,patient,{finding}\n"));
    for (id, film) in cohort.ids.iter().zip(&films) {
        let cheap = u8::from(random.f64() < if film.is_positive { 0.85 } else { 0.02 });
        scores += &format!("{id},{}\n", film.score);
        labels += &format!("{id},{},{cheap}\n", film.patient);
    }
    let [scores, labels] = [("model.csv", scores), ("labels.csv", labels)]
        .map(|(name, text)| Source::open(name, text.as_bytes()).unwrap());
    let mut protocol = Protocol::default();
    (protocol.sample.size, protocol.sample.draw, protocol.decisions.threshold) =
        (Some(SIZE), draw, Some(threshold));
    let sampler =
        Sampler::new(Predicted { predictions: &scores, truth: Some(&labels), image_index: None }, &protocol)
            .unwrap();

    let whole =
        analysis(&films, threshold, None, &StatsSettings { resamples: 0, ..StatsSettings::default() });
    let truth = METRICS.map(|metric| whole.estimate(Scope::Class(0), metric).unwrap().value.unwrap());
    let places: HashMap<&str, usize> = cohort.ids.iter().map(String::as_str).zip(0..).collect();
    let (mut found, mut error, part) = (Found::default(), 0.0, 1.0 / f64::from(samples));
    for seed in 0..samples {
        let mut rows = sampler.draw(seed);
        rows.sort_by_cached_key(|row| places[row.id]);
        let read: Vec<Film> = rows.iter().map(|row| films[places[row.id]]).collect();
        let mut numbers = BTreeMap::new();
        let number = |name| {
            let next = numbers.len() as u32;
            *numbers.entry(name).or_insert(next)
        };
        let strata: Vec<u32> = rows.iter().map(|row| row.stratum).map(number).collect();
        let design = Design::new(
            &patients_of(&read),
            &Vec::from_iter(rows.iter().map(|row| row.weight)),
            &strata,
            Totals::Known,
        );
        let own = analysis(
            &read,
            threshold,
            Some(&design),
            &StatsSettings { resamples: 200, seed, ..StatsSettings::default() },
        );
        let estimates = METRICS.map(|metric| own.estimate(Scope::Class(0), metric).unwrap());
        error += part * (estimates[0].value.unwrap() - truth[0]).powi(2);
        for ((covered, own), truth) in found.coverage.iter_mut().zip(estimates).zip(truth) {
            *covered += part
                * f64::from(
                    own.lower.zip(own.upper).is_some_and(|(lower, upper)| (lower..=upper).contains(&truth)),
                );
        }
        if let Some(chosen) = design
            .threshold(PROMISE, &Vec::from_iter(read.iter().map(|film| Some((film.is_positive, film.score)))))
        {
            found.thresholds[0] += part;
            found.thresholds[1] += part * f64::from(chosen > score_at(PROMISE.target));
        }
    }

    // The variance of a ratio in a simple random sample, to first order, from the whole population.
    let pull = |film: &Film| {
        f64::from(film.is_positive) * (f64::from(film.score >= threshold) - truth[0]) / positives.len() as f64
    };
    let of_films: f64 = films.iter().map(|film| pull(film).powi(2)).sum();
    let of_patients =
        films.chunk_by(|a, b| a.patient == b.patient).map(|own| own.iter().map(pull).sum::<f64>().powi(2));
    found.worth = [of_films, of_patients.sum()]
        .map(|squares| squares * (films.len() as f64 / f64::from(SIZE) - 1.0) / error);
    found
}

#[test]
fn films_chosen_with_a_cheap_label_are_worth_twice_as_many_random_ones() {
    let Some(cohort) = chexnet() else { return };
    let found = simulate(&cohort, "Effusion", 0.6, DrawUnit::Cases, 200);
    assert!(found.worth[0] >= 2.0 && found.coverage[0] >= 0.93, "{found:?}");
}

#[test]
#[ignore = "it takes minutes, and prints the table of docs/sampling.md"]
fn every_design() {
    let Some(cohort) = chexnet() else { return };
    println!(
        "draw, finding, sensitivity, worth in films and patients, coverage of {METRICS:?}, thresholds found and broken"
    );
    for draw in [DrawUnit::Cases, DrawUnit::Patients] {
        for (finding, sensitivity) in
            ["Effusion", "Atelectasis", "Pneumothorax"].into_iter().flat_map(|own| [(own, 0.6), (own, 0.9)])
        {
            let Found { worth, coverage, thresholds } = simulate(&cohort, finding, sensitivity, draw, 500);
            println!("{draw:?} {finding} {sensitivity} {worth:.1?} {coverage:.3?} {thresholds:.3?}");
            assert!(worth[1] > 1.0, "no better than random patients");
        }
    }
}

#[test]
fn a_saved_evaluation_of_a_sample_opens_whole() {
    let text = include_str!("../../../../tests/fixtures/saved/v1/evaluation-of-sample.json");
    let opened = Evaluation::from_json("e", text).unwrap();
    let saved: serde_json::Value = serde_json::from_str(text).unwrap();
    crate::saved::assert_kept(&saved["sampling"], &serde_json::json!(opened.sampling), "sampling");
    assert!(opened.export(ExportForm::Text).contains("A sample of 199 cases was drawn"));
}
