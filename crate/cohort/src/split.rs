//! Seeded, stratified splits by patient.

pub(crate) mod plan;
pub(crate) mod python_random;

use std::collections::BTreeMap;

use cxr_sort::Arrange;
use cxr_table::{InputError, MAX_ROWS, Source, within, write_csv};
use serde::Serialize;
use ts_rs::TS;

use crate::interpret::Truth;
use crate::notice::Notices;
use crate::read::{Columns, OutputNames, Side, choose_table, find_layout};
use crate::reading::{Reading, SplitPart};
use crate::split::plan::SplitPlan;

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

/// Splits a truth table. Rows come in the table's order, once for each resample.
///
/// A patient's stratum is the rarest class that any of their cases is positive for, or else "negative".
pub fn split(source: &Source, reading: &Reading, plan: &SplitPlan) -> Result<Vec<SplitRow>, InputError> {
    let reading = &Reading { split: Some(SplitPart::All), ..reading.of_file(source.name()) };
    reading.check_values()?;
    let notices = &mut Notices::default();
    let table = choose_table(source, Side::Truth, reading, notices)?;
    table.check()?;
    let filtered = reading.filters.iter().map(|filter| &filter.column);
    for name in filtered.chain(&reading.id_column).chain(&reading.patient_column) {
        table.require(name)?;
    }
    let columns = Columns::new(&table, Side::Truth, reading)?;
    let outputs = OutputNames::new([], reading);
    let layout = find_layout(&columns, &outputs, reading)?;
    let truth = Truth::read(&columns, columns.own_id(), &layout, &outputs, reading, notices)?;
    let cases: Vec<usize> = (0..truth.case_count()).filter(|&case| truth.exclusion(case).is_none()).collect();
    let classes = truth.classes(reading, notices);
    let outcomes = classes.iter().map(|class| Ok(truth.outcomes(class, &cases, reading)?.0));
    let outcomes = outcomes.collect::<Result<Vec<_>, InputError>>()?;

    let positives = |class: &usize| outcomes[*class].iter().filter(|&&outcome| outcome == Some(true)).count();
    let mut commonest_first: Vec<usize> = (0..classes.len()).collect();
    commonest_first.arrange_by_cached_key(|class| usize::MAX - positives(class));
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

/// A split as CSV: `id,patient,label,split`, and `resample` for Monte Carlo resamples.
pub fn split_csv(rows: &[SplitRow]) -> String {
    let width = if rows.iter().any(|row| row.resample.is_some()) { 5 } else { 4 };
    let cells = rows.iter().map(|row| {
        let part = if row.split == SplitPart::Val { "val" } else { "train" };
        [&row.id, &row.patient, &row.label, part, &row.resample.unwrap_or(0).to_string()].map(str::to_owned)
    });
    write_csv(&["id", "patient", "label", "split", "resample"][..width], cells)
}
