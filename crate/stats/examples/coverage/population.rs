//! Simulated patients whose true metrics are known.
//!
//! A score is `separation * truth + noise`, with standard normal noise, half of whose variance is shared by
//! the images of a patient, and a fifth also by the classes of a patient.

use std::f64::consts::{SQRT_2, TAU};

use cxr_stats::{ClassSample, Metric, Sample, logit, sigmoid};
use fastrand::Rng;

/// The share of the patients who have a class's finding.
const AFFECTED: f64 = 0.1;

/// The chance that a later image of such a patient shows it. The first always does.
const PERSISTS: f64 = 0.7;

/// The score from which a case is called positive: specificity is 80%.
const CUT: f64 = 0.841_621_233_572_914_3;

/// How many images a patient has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Images {
    /// One.
    Independent,
    /// One to five.
    Clustered,
    /// Thirty for one patient in twenty, else one.
    Uneven,
    /// Up to 100, with a chance that falls as the square of the number (Zipf's law).
    Zipf,
}

/// The numbers of images under Zipf's law, each with its chance.
fn zipf() -> impl Iterator<Item = (u32, f64)> {
    let weights = (1..=100).map(|images: u32| (images, 1.0 / f64::from(images * images)));
    let total: f64 = weights.clone().map(|(_, weight)| weight).sum();
    weights.map(move |(images, weight)| (images, weight / total))
}

#[derive(Clone, Copy)]
pub struct Population {
    pub images: Images,
    /// The expected number of patients with a class's finding.
    pub positive_patients: usize,
    pub auroc: f64,
    pub classes: usize,
    /// What the true log-odds are multiplied by: 1 for a calibrated model.
    pub confidence: f64,
}

/// One draw from a population.
pub struct Cohort {
    patients: Vec<u32>,
    truth: Vec<Vec<Option<bool>>>,
    probability: Vec<Vec<f64>>,
    decision: Vec<Vec<bool>>,
}

fn above(z: f64) -> f64 {
    libm::erfc(z / SQRT_2) / 2.0
}

fn density(z: f64) -> f64 {
    libm::exp(-z * z / 2.0) / TAU.sqrt()
}

fn normal(random: &mut Rng) -> f64 {
    (-2.0 * libm::log(1.0 - random.f64())).sqrt() * libm::cos(TAU * random.f64())
}

impl Population {
    fn separation(&self) -> f64 {
        (0..50).fold(0.0, |z, _| z + (self.auroc - above(-z)) / density(z)) * SQRT_2
    }

    fn prevalence(&self) -> f64 {
        let images = match self.images {
            Images::Independent => 1.0,
            Images::Clustered => 3.0,
            Images::Uneven => 0.95 + 0.05 * 30.0,
            Images::Zipf => zipf().map(|(images, chance)| f64::from(images) * chance).sum(),
        };
        AFFECTED * (1.0 + PERSISTS * (images - 1.0)) / images
    }

    /// The model's probability for a score.
    fn model(&self) -> impl Fn(f64) -> f64 {
        let (separation, prior, confidence) = (self.separation(), logit(self.prevalence()), self.confidence);
        move |score| sigmoid(confidence * (prior + separation * (score - separation / 2.0)))
    }

    /// A metric's value in the whole population, by numerical integration where it has no closed form.
    pub fn truth(&self, metric: Metric) -> f64 {
        const STEP: f64 = 1e-4;
        let (separation, prevalence) = (self.separation(), self.prevalence());
        let scores = (0..200_000).map(|step| f64::from(step) * STEP - 8.0);
        let called = |cut: f64| (prevalence * above(cut - separation), (1.0 - prevalence) * above(cut));
        let sensitivity = above(CUT - separation);
        match metric {
            Metric::Sensitivity => sensitivity,
            Metric::Specificity => above(-CUT),
            Metric::NegativeLikelihoodRatio => (1.0 - sensitivity) / above(-CUT),
            Metric::F1 => 2.0 * called(CUT).0 / (called(CUT).0 + called(CUT).1 + prevalence),
            Metric::Auroc => self.auroc,
            Metric::AveragePrecision => {
                let precision = |(tp, fp): (f64, f64)| tp / (tp + fp);
                scores.map(|score| precision(called(score)) * density(score - separation) * STEP).sum()
            }
            Metric::CalibrationSlope => 1.0 / self.confidence,
            Metric::Ece if self.confidence == 1.0 => 0.0,
            Metric::Ece => {
                let (model, mut gaps) = (self.model(), [0.0; 15]);
                for score in scores {
                    let (positive, negative) =
                        (prevalence * density(score - separation), (1.0 - prevalence) * density(score));
                    let p = model(score);
                    gaps[((p * 15.0) as usize).min(14)] += (positive - p * (positive + negative)) * STEP;
                }
                gaps.iter().map(|gap| gap.abs()).sum()
            }
            _ => unimplemented!("the true value of {metric:?}"),
        }
    }

    pub fn draw(&self, random: &mut Rng) -> Cohort {
        let (separation, model) = (self.separation(), self.model());
        let chances: Vec<(u32, f64)> = zipf().collect();
        let mut cohort = Cohort {
            patients: Vec::new(),
            truth: vec![Vec::new(); self.classes],
            probability: vec![Vec::new(); self.classes],
            decision: vec![Vec::new(); self.classes],
        };
        for patient in 0..(self.positive_patients as f64 / AFFECTED) as u32 {
            let images = match self.images {
                Images::Independent => 1,
                Images::Clustered => random.u32(1..=5),
                Images::Uneven => 1 + 29 * u32::from(random.f64() < 0.05),
                Images::Zipf => {
                    let mut left = random.f64();
                    let is_drawn = |&&(_, chance): &&(u32, f64)| {
                        left -= chance;
                        left < 0.0
                    };
                    chances.iter().find(is_drawn).map_or(1, |&(images, _)| images)
                }
            };
            cohort.patients.extend((0..images).map(|_| patient));
            let of_patient = 0.2f64.sqrt() * normal(random);
            for class in 0..self.classes {
                let (affected, shared) =
                    (random.f64() < AFFECTED, of_patient + 0.3f64.sqrt() * normal(random));
                for image in 0..images {
                    let positive = affected && (image == 0 || random.f64() < PERSISTS);
                    let score = separation * f64::from(positive) + shared + normal(random) / SQRT_2;
                    cohort.truth[class].push(Some(positive));
                    cohort.probability[class].push(model(score));
                    cohort.decision[class].push(score >= CUT);
                }
            }
        }
        cohort
    }
}

impl Cohort {
    /// With several classes only the ranks are given, which is all that mAP needs.
    pub fn sample(&self) -> Sample<'_> {
        let class = |index: usize| ClassSample {
            name: "",
            truth: &self.truth[index],
            rank: Some(&self.probability[index]),
            probability: (self.truth.len() == 1).then_some(&self.probability[index]),
            decision: Some(&self.decision[index]),
            threshold: None,
        };
        Sample {
            patients: &self.patients,
            patient_count: self.patients.last().map_or(0, |&last| last as usize + 1),
            classes: (0..self.truth.len()).map(class).collect(),
            exclusive: false,
        }
    }
}
