//! Cohorts that own their data: read from a fixture, drawn at random, or written out.

use cxr_stats::{Analysis, ClassSample, Estimate, Metric, Sample, Scope, StatsSettings, analyse};
use serde::Deserialize;

#[derive(Clone, Deserialize)]
pub struct Cohort {
    pub patients: Vec<u32>,
    pub truth: Vec<Vec<Option<bool>>>,
    pub probability: Vec<Vec<f64>>,
    pub threshold: f64,
    pub settings: StatsSettings,
    pub exclusive: bool,
    #[serde(skip)]
    decisions: std::cell::OnceCell<Vec<Vec<bool>>>,
}

impl Cohort {
    pub fn new(patients: Vec<u32>, truth: Vec<Vec<Option<bool>>>, probability: Vec<Vec<f64>>) -> Cohort {
        let settings = StatsSettings {
            resamples: 200,
            prevalence: Some(0.1),
            at_specificity: Some(0.8),
            at_sensitivity: Some(0.9),
            ..StatsSettings::default()
        };
        Cohort {
            patients,
            truth,
            probability,
            threshold: 0.5,
            settings,
            exclusive: false,
            decisions: Default::default(),
        }
    }

    /// One class and one case for each patient, from runs of (count, truth, probability).
    pub fn of_runs(runs: &[(usize, bool, f64)]) -> Cohort {
        let cases = runs.iter().flat_map(|&(count, truth, p)| std::iter::repeat_n((Some(truth), p), count));
        let (truth, probability): (Vec<_>, Vec<_>) = cases.unzip();
        Cohort::new((0..truth.len() as u32).collect(), vec![truth], vec![probability])
    }

    /// Three classes from common to rare, with ties, repeated patients and cases that are not scored.
    pub fn random(seed: u64) -> Cohort {
        let mut random = fastrand::Rng::with_seed(seed);
        let (count, most_cases, levels) =
            (random.u32(2..160), random.usize(1..4), [4.0, 20.0, 1e6][random.usize(..3)]);
        let patients: Vec<u32> =
            (0..count).flat_map(|patient| vec![patient; random.usize(1..=most_cases)]).collect();
        let mut class = |prevalence: f64| -> (Vec<_>, Vec<_>) {
            let case = |_| {
                let positive = random.f64() < prevalence;
                let p: f64 = 0.7 * random.f64() + 0.3 * f64::from(positive);
                ((random.f64() > 0.05).then_some(positive), (p * levels).round() / levels)
            };
            patients.iter().map(case).unzip()
        };
        let (truth, probability) = [0.5, 0.2, 0.02].into_iter().map(&mut class).unzip();
        Cohort { exclusive: true, ..Cohort::new(patients, truth, probability) }
    }

    /// The cases at these places.
    pub fn rows(&self, rows: &[usize]) -> Cohort {
        fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| values[row]).collect()
        }
        Cohort {
            patients: pick(&self.patients, rows),
            truth: self.truth.iter().map(|truth| pick(truth, rows)).collect(),
            probability: self.probability.iter().map(|probability| pick(probability, rows)).collect(),
            decisions: Default::default(),
            ..self.clone()
        }
    }

    /// The same patients, with only these cases scored.
    pub fn only(&self, keep: impl Fn(usize) -> bool) -> Cohort {
        let mask = |truth: &Vec<Option<bool>>| {
            (0..truth.len()).map(|case| truth[case].filter(|_| keep(case))).collect()
        };
        Cohort { truth: self.truth.iter().map(mask).collect(), ..self.clone() }
    }

    pub fn sample(&self) -> Sample<'_> {
        let decide = |probability: &Vec<f64>| probability.iter().map(|&p| p >= self.threshold).collect();
        let decisions = self.decisions.get_or_init(|| self.probability.iter().map(decide).collect());
        let class = |index: usize| ClassSample {
            name: ["A", "B", "C", "D", "E", "F", "G"][index],
            truth: &self.truth[index],
            rank: Some(&self.probability[index]),
            probability: Some(&self.probability[index]),
            decision: Some(&decisions[index]),
            threshold: Some(self.threshold),
        };
        Sample {
            patients: &self.patients,
            patient_count: self.patients.last().map_or(0, |&last| last as usize + 1),
            classes: (0..self.truth.len()).map(class).collect(),
            exclusive: self.exclusive,
        }
    }

    pub fn analyse(&self) -> Analysis {
        analyse(&self.sample(), &[], &self.settings)
    }

    /// Every estimate that applies.
    pub fn estimates(&self) -> Vec<(Scope, Metric, Estimate)> {
        let analysis = self.analyse();
        let scopes = (0..self.truth.len()).map(Scope::Class).chain([Scope::Macro, Scope::Micro]);
        let pairs = scopes.flat_map(|scope| Metric::ALL.map(|metric| (scope, metric)));
        pairs.filter_map(|(scope, metric)| Some((scope, metric, analysis.estimate(scope, metric)?))).collect()
    }
}

/// Both are missing, or they agree within `tolerance`, taken as relative above 1.
#[track_caller]
pub fn assert_close(
    actual: impl Into<Option<f64>>,
    expected: impl Into<Option<f64>>,
    tolerance: f64,
    what: impl std::fmt::Debug,
) {
    let (actual, expected) = (actual.into(), expected.into());
    let close = actual.zip(expected).is_some_and(|(a, e)| (a - e).abs() <= tolerance * e.abs().max(1.0));
    assert!(close || actual == expected, "{what:?}: {actual:?}, expected {expected:?}");
}
