//! How the scored cases stand for a population.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::results::Evaluation;
use crate::results::warning::{Concern, Severity};
use crate::scoring::measurement::Measurement;

/// The design of a sample, and what became of its cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Sampling {
    pub kind: SamplingKind,
    /// The sum of all weights: the cases that the sample stands for, unless the weights are `relative`.
    pub population: f64,
    /// Whether some weights are below 1, so that they are no numbers of cases.
    pub relative: bool,
    /// Whether all cases weigh the same and have one stratum, so that the usual methods apply.
    pub simple: bool,
    /// The sum of the next four.
    pub sampled: u32,
    /// The cases that nobody read. The others of their strata took their weight.
    pub unread: u32,
    /// The cases whose labels are all blank or uncertain.
    pub unreadable: u32,
    /// The cases that a filter removed.
    pub filtered: u32,
    pub read: u32,
    /// The cases of the predictions, where the weights stand for clearly another number.
    pub predicted: Option<u32>,
    pub strata: Vec<StratumCount>,
    /// Each class's weighted prevalence among the scored cases.
    pub prevalences: Vec<Option<f64>>,
    /// For each model and class with calls: the population's true negatives, false positives, false negatives and
    /// true positives. Empty if the weights are `relative`.
    pub tables: Vec<Vec<Option<[f64; 4]>>>,
}

/// Where the weights came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SamplingKind {
    /// The file of a sample.
    Drawn,
    /// A column of the tables.
    Column,
    /// The shares of the flagged and of the other cases that have a truth.
    Verification,
}

/// One stratum.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct StratumCount {
    /// Empty where the name could identify someone.
    pub name: String,
    pub population: f64,
    pub sampled: u32,
    pub read: u32,
    /// The patients among those read.
    pub patients: u32,
    /// The mean weight of the cases read.
    pub weight: f64,
}

impl Sampling {
    pub(crate) fn concerns(&self) -> impl Iterator<Item = (Severity, Concern)> {
        let gravity = if (self.unread + self.unreadable) * 10 > self.sampled {
            Severity::Serious
        } else {
            Severity::Warning
        };
        [
            (self.unread > 0, gravity, Concern::Unread),
            (self.unreadable > 0, gravity, Concern::Unreadable),
            (self.predicted.is_some(), Severity::Warning, Concern::OtherPopulation),
            (self.thin_strata() > 0, Severity::Warning, Concern::ThinStrata),
        ]
        .into_iter()
        .filter_map(|(applies, severity, concern)| applies.then_some((severity, concern)))
    }

    /// The strata in which fewer than 5 patients stand for others.
    pub(super) fn thin_strata(&self) -> u32 {
        self.strata.iter().filter(|own| (1..5).contains(&own.patients) && own.weight > 1.0).count() as u32
    }
}

/// For each class in which a model makes calls, the weight of each cell. With several runs, their mean.
pub(crate) fn population_tables(measurement: &Measurement, weights: &[f64]) -> Vec<Option<[f64; 4]>> {
    let of_class = |class: usize| {
        let mut cells = [0.0; 4];
        for (run, truths) in measurement.truths.iter().enumerate() {
            let calls =
                measurement.scores(run, class).decision().filter(|_| measurement.model.has_class(class))?;
            for ((truth, &called), weight) in truths[class].iter().zip(calls).zip(weights) {
                truth
                    .iter()
                    .for_each(|&positive| cells[2 * usize::from(positive) + usize::from(called)] += weight);
            }
        }
        Some(cells.map(|cell| cell / measurement.truths.len() as f64))
    };
    (0..measurement.setup.scopes.classes).map(of_class).collect()
}

impl Evaluation {
    /// Whether estimates differ from what the counts beside them would give.
    pub(crate) fn is_weighted(&self) -> bool {
        self.sampling.as_ref().is_some_and(|sampling| !sampling.simple)
    }
}
