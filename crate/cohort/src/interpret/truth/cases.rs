//! The rows of a truth table that take part, and the cases that they make.

use std::collections::BTreeMap;

use cxr_table::{Distinct, Groups, InputError, Table};

use crate::interpret::truth::labels::{LabelReader, Labels};
use crate::interpret::truth::merge::{Merge, disagreement};
use crate::link::patient_in_path;
use crate::notice::Notices;
use crate::read::{Columns, Conditions, Layout, OutputNames, Side, visible_rows};
use crate::reading::{ColumnRole, DatasetRules, Reading, SplitPart};
use crate::split::plan::SplitPlan;
use crate::terms::LeftOutReason;

/// The cases of a truth table, numbered in the order in which their ids first occur.
pub(crate) struct Truth<'a> {
    pub columns: &'a Columns<'a>,
    /// Without one, each row is a case.
    pub id_column: Option<usize>,
    pub ids: Distinct<'a>,
    /// Why each row takes no part, if it does not.
    pub excluded: Vec<Option<LeftOutReason>>,
    /// The rows of each case that do.
    pub rows: Groups,
    /// Empty where unknown.
    pub patients: Vec<&'a str>,
    pub labels: Labels,
    /// Whether a case is meant to have several rows; otherwise the later ones are repeats.
    pub merges_rows: bool,
    first_rows: Vec<u32>,
}

impl<'a> Truth<'a> {
    pub fn read(
        columns: &'a Columns<'a>,
        id_column: Option<usize>,
        layout: &Layout,
        outputs: &OutputNames,
        reading: &Reading,
        notices: &mut Notices,
    ) -> Result<Self, InputError> {
        let mut truth = Self::without_labels(columns, id_column, reading, notices)?;
        truth.read_labels(layout, outputs, reading, notices)?;
        Ok(truth)
    }

    pub fn without_labels(
        columns: &'a Columns<'a>,
        id_column: Option<usize>,
        reading: &Reading,
        notices: &mut Notices,
    ) -> Result<Self, InputError> {
        let table = columns.table;
        id_column.map_or(Ok(()), |column| columns.check_ids(column))?;
        let ids = match id_column {
            Some(column) => table.distinct(column),
            None => Distinct {
                values: vec![""; table.row_count()],
                of_row: (0..table.row_count() as u32).collect(),
            },
        };
        let mut excluded = select_rows(columns, reading)?;
        let mut first_rows = Vec::with_capacity(ids.values.len());
        let mut members = Vec::with_capacity(table.row_count());
        for (row, &case) in ids.of_row.iter().enumerate() {
            if case as usize == first_rows.len() {
                first_rows.push(row as u32);
            }
            if id_column.is_some() && ids.value(row).is_empty() {
                excluded[row].get_or_insert(LeftOutReason::NoId);
            }
            if excluded[row].is_none() {
                members.push((case, row as u32));
            }
        }
        let rows = Groups::new(ids.values.len(), members);
        let (patients, labels, merges_rows) = (Vec::new(), Labels::default(), false);
        let mut truth =
            Self { columns, id_column, ids, excluded, rows, patients, labels, merges_rows, first_rows };
        truth.patients = truth.read_patients(notices)?;
        Ok(truth)
    }

    pub fn read_labels(
        &mut self,
        layout: &Layout,
        outputs: &OutputNames,
        reading: &Reading,
        notices: &mut Notices,
    ) -> Result<(), InputError> {
        let columns = self.columns;
        let merge = Merge::new(columns, &self.rows, self.removed_rows(), self.id_column, reading, notices);
        self.labels = LabelReader { columns, merge: &merge, outputs, reading, notices }.read(layout)?;
        self.merges_rows =
            merge.collapse.is_some() || columns.side == Side::Both || matches!(layout, Layout::Long { .. });
        Ok(())
    }

    /// The rows of the cases that take no part.
    fn removed_rows(&self) -> Groups {
        let rows = self.ids.of_row.iter().copied().zip(0..);
        Groups::new(
            self.case_count(),
            rows.filter(|&(case, _)| self.rows.of(case as usize).is_empty()).collect(),
        )
    }

    fn read_patients(&self, notices: &mut Notices) -> Result<Vec<&'a str>, InputError> {
        let table = self.table();
        let Some((column, of_row)) = self.columns.patient.zip(self.columns.patients(notices)?) else {
            let patients: Vec<&str> =
                self.ids.values.iter().map(|id| patient_in_path(id).unwrap_or("")).collect();
            if patients.iter().any(|patient| !patient.is_empty()) {
                notices.guess(table.file(), "Patients are taken from the paths.".to_owned());
            }
            return Ok(patients);
        };
        let patient_of = |case: usize| {
            let rows = self.rows.of(case).iter().map(|&row| row as usize);
            let named = rows.map(|row| (row, of_row[row]));
            let mut named = named.filter(|(_, patient)| !patient.is_empty());
            let Some((first, patient)) = named.next() else { return Ok("") };
            match named.find(|(_, other)| *other != patient) {
                None => Ok(patient),
                Some((row, _)) => {
                    let fix = "Correct one of them, or choose another id or patient column.";
                    Err(disagreement(table, self.id_column, [first, row], column, fix))
                }
            }
        };
        (0..self.case_count()).map(patient_of).collect()
    }

    pub fn table(&self) -> &'a Table {
        self.columns.table
    }

    pub fn case_count(&self) -> usize {
        self.ids.values.len()
    }

    pub fn first_row(&self, case: usize) -> usize {
        *self.rows.of(case).first().unwrap_or(&self.first_rows[case]) as usize
    }

    pub fn id(&self, case: usize) -> String {
        match self.id_column {
            Some(_) => self.ids.values[case].to_owned(),
            None => format!("line {}", self.table().line(self.first_row(case))),
        }
    }

    /// Why a case takes no part, when none of its rows does.
    pub fn exclusion(&self, case: usize) -> Option<LeftOutReason> {
        self.excluded[self.first_row(case)]
    }
}

/// Applies the benchmark's rules, the split and the user's filters, in that order: a filter must not
/// change which patients the benchmark's split holds out.
fn select_rows(columns: &Columns<'_>, reading: &Reading) -> Result<Vec<Option<LeftOutReason>>, InputError> {
    let table = columns.table;
    let mut excluded = visible_rows(table, reading)?;
    if let Some(rules) = columns.rules {
        rules.filters.iter().try_for_each(|filter| table.require(&filter.column).map(drop))?;
        Conditions::new(table, &rules.filters, &[])?
            .exclude(&mut excluded, LeftOutReason::OutsideBenchmark)?;
    }
    let benchmark = columns.rules.and_then(|rules| Some((rules, rules.split?)));
    if let Some(part) =
        reading.split.or(benchmark.map(|_| SplitPart::Val)).filter(|&part| part != SplitPart::All)
    {
        let parts = match benchmark {
            Some((rules, plan)) => benchmark_parts(table, rules, &plan, &excluded)?,
            None => stated_parts(columns),
        };
        if !parts.contains(&Some(part)) {
            let fix = "Score all rows, or add a column \"split\" that says train or val.";
            return Err(table.error("No row belongs to the chosen part of the split.", fix));
        }
        for (excluded, _) in excluded.iter_mut().zip(parts).filter(|(_, own)| *own != Some(part)) {
            excluded.get_or_insert(LeftOutReason::OtherSplit);
        }
    }
    Conditions::new(table, &reading.filters, &[])?.exclude(&mut excluded, LeftOutReason::Filtered)?;
    Ok(excluded)
}

/// Each row's part according to a `split` column; empty without one.
pub(crate) fn stated_parts(columns: &Columns<'_>) -> Vec<Option<SplitPart>> {
    let table = columns.table;
    let column = ["split", "subset", "set", "partition", "fold"].iter().find_map(|name| table.find(name));
    let column = column.filter(|&column| columns.chosen[column] != Some(ColumnRole::Other));
    column.into_iter().flat_map(|column| table.cells(column).map(SplitPart::named)).collect()
}

fn benchmark_parts(
    table: &Table,
    rules: &DatasetRules,
    plan: &SplitPlan,
    excluded: &[Option<LeftOutReason>],
) -> Result<Vec<Option<SplitPart>>, InputError> {
    let (patient, finding) = (table.require(&rules.patient_column)?, table.require(&rules.truth_column)?);
    let mut strata = BTreeMap::new();
    for row in (0..table.row_count()).filter(|&row| excluded[row].is_none()) {
        *strata.entry(table.cell(row, patient)).or_insert(0) |=
            usize::from(table.cell(row, finding).contains(&rules.positive_contains));
    }
    let validation = plan.validation_patients(table.file(), &strata)?.swap_remove(0);
    let part =
        |patient| if validation.binary_search(&patient).is_ok() { SplitPart::Val } else { SplitPart::Train };
    Ok(table.cells(patient).map(|patient| Some(part(patient))).collect())
}
