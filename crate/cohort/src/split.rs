//! Seeded, stratified splits by patient.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::columns::{Columns, Side};
use crate::error::{InputError, counted};
use crate::export::write_row;
use crate::limits::{MAX_ROWS, MAX_RUNS, within};
use crate::notice::Notices;
use crate::python_random::PythonRandom;
use crate::reading::{Reading, SplitPart};
use crate::role::choose_table;
use crate::source::Source;
use crate::truth::{self, Outputs, Truth};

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

/// One case's place in a split.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SplitRow {
    /// The case's id.
    pub id: String,
    /// The patient's id, or the case's when patients are not known.
    pub patient: String,
    /// `1` or `0` in a binary task; otherwise the positive classes joined by `|`, or `No Finding`.
    pub label: String,
    /// `Train` or `Val`.
    pub split: SplitPart,
    /// The Monte Carlo resample, from 1.
    pub resample: Option<u32>,
}

impl Default for SplitPlan {
    fn default() -> Self {
        Self { seed: 42, train_fraction: 0.8, monte_carlo: None }
    }
}

/// Splits a truth table. Rows come in the table's order, once for each resample.
///
/// A patient's stratum is the rarest class that any of their cases is positive for, or else "negative".
pub fn split(source: &Source, reading: &Reading, plan: &SplitPlan) -> Result<Vec<SplitRow>, InputError> {
    let reading = &Reading { split: Some(SplitPart::All), ..reading.clone() };
    let notices = &mut Notices::default();
    let table = choose_table(source, Side::Truth, reading, notices)?;
    table.check()?;
    let filtered = reading.filters.iter().map(|filter| &filter.column);
    for name in filtered.chain(&reading.id_column).chain(&reading.patient_column) {
        table.require(name)?;
    }
    let columns = Columns::new(&table, Side::Truth, reading)?;
    let outputs = Outputs::new([].iter(), reading);
    let layout = truth::find_layout(&columns, &outputs, reading)?;
    let truth = Truth::read(&columns, columns.own_id(), &layout, &outputs, reading, notices)?;
    let cases: Vec<usize> = (0..truth.case_count()).filter(|&case| truth.exclusion(case).is_none()).collect();
    let classes = truth.classes(reading, notices);
    let outcomes = classes.iter().map(|class| Ok(truth.outcomes(class, &cases, reading)?.0));
    let outcomes = outcomes.collect::<Result<Vec<_>, InputError>>()?;

    let positives = |class: &usize| outcomes[*class].iter().filter(|&&outcome| outcome == Some(true)).count();
    let mut commonest_first: Vec<usize> = (0..classes.len()).collect();
    commonest_first.sort_by_cached_key(|class| usize::MAX - positives(class));
    let mut rows = Vec::new();
    let mut strata = BTreeMap::new();
    for (at, &case) in cases.iter().enumerate() {
        let is_positive = |class: &usize| outcomes[*class][at] == Some(true);
        let found: Vec<&str> =
            (0..classes.len()).filter(is_positive).map(|class| classes[class].name.as_str()).collect();
        let label = match (classes.len(), found.is_empty()) {
            _ if outcomes.iter().all(|class| class[at].is_none()) => String::new(),
            (1, none) => u8::from(!none).to_string(),
            (_, true) => "No Finding".to_owned(),
            (_, false) => found.join("|"),
        };
        let id = truth.id(case);
        let patient =
            if truth.patients[case].is_empty() { id.clone() } else { truth.patients[case].to_owned() };
        let stratum = strata.entry(patient.clone()).or_insert(0);
        *stratum = commonest_first.iter().rposition(is_positive).map_or(0, |rank| rank + 1).max(*stratum);
        rows.push(SplitRow { id, patient, label, split: SplitPart::Train, resample: None });
    }
    let strata = strata.iter().map(|(patient, &stratum)| (patient.as_str(), stratum)).collect();
    let draws = plan.validation_patients(table.file(), &strata)?;
    within(table.file(), draws.len().saturating_mul(rows.len()), MAX_ROWS, "rows in a split")?;
    let placed = draws.iter().zip(1..).flat_map(|(validation, number)| {
        rows.iter().map(move |row| SplitRow {
            split: if validation.binary_search(&row.patient.as_str()).is_ok() {
                SplitPart::Val
            } else {
                SplitPart::Train
            },
            resample: plan.monte_carlo.map(|_| number),
            ..row.clone()
        })
    });
    Ok(placed.collect())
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
            validation.sort();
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

/// A split as CSV: `id,patient,label,split`, and `resample` for Monte Carlo resamples.
pub fn split_csv(rows: &[SplitRow]) -> String {
    let width = if rows.iter().any(|row| row.resample.is_some()) { 5 } else { 4 };
    let mut csv = String::new();
    write_row(&mut csv, &["id", "patient", "label", "split", "resample"][..width]);
    for row in rows {
        let part = if row.split == SplitPart::Val { "val" } else { "train" };
        let resample = row.resample.unwrap_or(0).to_string();
        write_row(&mut csv, &[&row.id, &row.patient, &row.label, part, &resample][..width]);
    }
    csv
}
