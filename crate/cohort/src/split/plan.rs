//! Which patients a seeded, stratified split holds out.

use std::collections::BTreeMap;

use cxr_sort::Arrange;
use cxr_table::{InputError, MAX_RUNS, counted, within};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::split::python_random::PythonRandom;

/// How to divide patients between training and validation. The default is the pilot paper's.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct SplitPlan {
    /// Seeds the shuffle, as in Python's `random.Random(seed)`. 42 by default.
    pub seed: u32,
    /// The share of each label's patients that trains. 0.8 by default.
    pub train_fraction: f64,
    /// When set, draws several validation sets of a fixed size instead.
    pub monte_carlo: Option<MonteCarlo>,
}

/// Repeated random validation sets with a set number of patients for each class.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct MonteCarlo {
    /// The number of sets.
    pub resamples: u32,
    /// Validation patients for each class.
    pub positive_patients: u32,
    /// Validation patients who are positive for no class.
    pub negative_patients: u32,
}

impl Default for SplitPlan {
    fn default() -> Self {
        Self { seed: 42, train_fraction: 0.8, monte_carlo: None }
    }
}

impl SplitPlan {
    /// The sorted validation patients of each resample, given each patient's stratum (0 is negative).
    /// One generator shuffles each stratum's sorted ids in turn, and the first of each train.
    pub(crate) fn validation_patients<'a>(
        &self,
        file: &str,
        strata: &BTreeMap<&'a str, usize>,
    ) -> Result<Vec<Vec<&'a str>>, InputError> {
        let resamples = self.monte_carlo.map_or(1, |plan| plan.resamples as usize);
        within("", resamples, MAX_RUNS, "resamples in a split")?;
        if resamples == 0 || !(self.train_fraction > 0.0 && self.train_fraction < 1.0) {
            let fix = "Give a training fraction between 0 and 1, and at least one resample.";
            return Err(InputError::new("", "This split would leave one part empty.", fix));
        }
        let mut members = vec![Vec::new(); strata.values().max().map_or(0, |&last| last + 1)];
        strata.iter().for_each(|(&patient, &stratum)| members[stratum].push(patient));
        let mut random = PythonRandom::new(self.seed);
        let mut draws = Vec::new();
        for _ in 0..resamples {
            let mut validation = Vec::new();
            for (stratum, patients) in members.iter().enumerate().filter(|(_, patients)| !patients.is_empty())
            {
                let mut patients = patients.clone();
                random.shuffle(&mut patients);
                validation.extend(&patients[self.training_count(file, stratum, patients.len())?..]);
            }
            validation.arrange();
            draws.push(validation);
        }
        Ok(draws)
    }

    fn training_count(&self, file: &str, stratum: usize, patients: usize) -> Result<usize, InputError> {
        let Some(plan) = self.monte_carlo else {
            // Python rounds halves to even.
            return Ok(libm::rint(self.train_fraction * patients as f64) as usize);
        };
        let (wanted, kind) = match stratum {
            0 => (plan.negative_patients, "negative patient"),
            _ => (plan.positive_patients, "positive patient"),
        };
        patients.checked_sub(wanted as usize).ok_or_else(|| {
            let problem =
                format!("A resample needs {}, but a class has {patients}.", counted(wanted as usize, kind));
            InputError::new(file, problem, "Ask for fewer.")
        })
    }
}
