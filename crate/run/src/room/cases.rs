//! What a worklist takes from tables. Every other column stays behind.

use std::collections::{BTreeMap, HashMap};

use cxr_table::{IdKind, InputError, Label, Source, Table, cell, counted, is_ruined, quoted, read_table};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::WorklistCase;

/// Which columns of a table name its cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CaseColumns {
    pub id: String,
    pub patient: Option<String>,
}

/// The cases that a table names.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct CaseList {
    /// All the table's columns, to choose from.
    pub columns: Vec<String>,
    pub used: CaseColumns,
    /// The table's rows, of which several may name one case.
    pub rows: usize,
    /// Sorted by id. There are none if there is a `problem`.
    pub cases: Vec<WorklistCase>,
    /// Why the columns in use give no cases. Others may.
    pub problem: Option<String>,
}

impl CaseList {
    /// Unless columns are `chosen`, they are those whose names say the most.
    pub fn read(source: &Source, chosen: Option<CaseColumns>) -> Result<Self, InputError> {
        let table = read_table(source)?;
        let used = chosen.unwrap_or_else(|| likely_columns(&table));
        let (cases, problem) = match cases_in(&table, &used) {
            Ok(cases) => (cases, None),
            Err(error) => (Vec::new(), Some(error.to_string())),
        };
        Ok(Self { columns: table.names().to_vec(), used, rows: table.row_count(), cases, problem })
    }
}

fn likely_columns(table: &Table) -> CaseColumns {
    let columns = || 0..table.width();
    let kind = |column: usize| {
        let names_images = table.cells(column).all(cxr_table::has_image_extension);
        table.column(column).name.id_kind().or(names_images.then_some(IdKind::Image))
    };
    let id = columns().filter_map(|column| Some((kind(column)?, column))).min().map(|(_, column)| column);
    let id = id.or_else(|| columns().find(|&column| !table.counts_rows(column))).unwrap_or(0);
    let patient = columns().find(|&column| kind(column) == Some(IdKind::Patient));
    CaseColumns { id: table.name(id).into(), patient: patient.map(|column| table.name(column).into()) }
}

fn column_named(table: &Table, name: &str) -> Result<usize, InputError> {
    let column = table.require(name)?;
    table.check_unique(column).map(|()| column)
}

fn cases_in(table: &Table, used: &CaseColumns) -> Result<Vec<WorklistCase>, InputError> {
    let ids = column_named(table, &used.id)?;
    let patients = used.patient.as_ref().map(|name| column_named(table, name)).transpose()?;
    let mut cases = BTreeMap::new();
    for row in 0..table.row_count() {
        let id = table.cell(row, ids);
        if id.is_empty() {
            return Err(table.cell_error(row, ids, "The id is blank.", "Fill it in, or remove the row."));
        }
        let mut named = [Some(ids), patients].into_iter().flatten();
        if let Some(column) = named.find(|&column| is_ruined(table.cell(row, column))) {
            let problem =
                format!("A spreadsheet has rounded this id to {}.", quoted(table.cell(row, column)));
            return Err(table.cell_error(row, column, problem, "Export the table again, with ids as text."));
        }
        let patient = patients.map(|column| table.cell(row, column)).filter(|patient| !patient.is_empty());
        if cases.insert(id, patient).is_some_and(|earlier| earlier != patient) {
            let problem = format!("An earlier row gives {} another patient.", quoted(id));
            return Err(table.cell_error(row, ids, problem, "Correct it, or choose another column of ids."));
        }
    }
    let case = |(id, patient): (&str, Option<&str>)| WorklistCase {
        id: id.into(),
        patient: patient.map(Into::into),
        ..WorklistCase::default()
    };
    Ok(cases.into_iter().map(case).collect())
}

/// The cases of a table `id,patient,finding`, each asked for its own findings.
pub fn disputed_in(source: &Source) -> Result<Vec<WorklistCase>, InputError> {
    let table = read_table(source)?;
    let mut cases = cases_in(&table, &CaseColumns { id: "id".into(), patient: Some("patient".into()) })?;
    let (ids, findings) = (table.require("id")?, column_named(&table, "finding")?);
    for (id, finding) in table.cells(ids).zip(table.cells(findings)) {
        let place = cases.partition_point(|case| case.id.as_str() < id);
        let asked = cases[place].asked.get_or_insert_default();
        if !asked.iter().any(|known| known == finding) {
            asked.push(finding.into());
        }
    }
    Ok(cases)
}

/// For each of `ids` and each finding, whether a table of predictions calls it: by a word, or by a score at or above
/// `threshold`. A study that failed has no call.
pub fn calls_in(
    source: &Source,
    ids: &[String],
    findings: &[String],
    threshold: f64,
) -> Result<Vec<Vec<Option<bool>>>, InputError> {
    let table = read_table(source)?;
    let id_column = column_named(&table, &likely_columns(&table).id)?;
    let columns: Vec<usize> =
        findings.iter().map(|name| column_named(&table, name)).collect::<Result<_, _>>()?;
    let mut rows: HashMap<&str, Option<usize>> = ids.iter().map(|id| (id.as_str(), None)).collect();
    for (row, id) in table.cells(id_column).enumerate() {
        if rows.get_mut(id).is_some_and(|known| known.replace(row).is_some()) {
            let problem = format!("{} has several rows.", quoted(id));
            return Err(table.cell_error(
                row,
                id_column,
                problem,
                "Score the table, and take the calls from that.",
            ));
        }
    }
    let absent: Vec<&String> = ids.iter().filter(|id| rows[id.as_str()].is_none()).collect();
    if let Some(first) = absent.first() {
        let problem =
            format!("It has no row for {}, such as {}.", counted(absent.len(), "case"), quoted(first));
        return Err(table.error(problem, "Choose the predictions that these cases were drawn from."));
    }
    let call = |row: usize, column: usize| {
        let text = table.cell(row, column);
        match (cell::number(text), cell::label(text)) {
            (Some(score), _) => Ok(Some(score >= threshold)),
            (_, Some(Label::Positive)) => Ok(Some(true)),
            (_, Some(Label::Negative)) => Ok(Some(false)),
            (_, Some(_)) => Ok(None),
            _ if text.is_empty() || cell::says_failed(text) => Ok(None),
            _ => table.number(row, column).map(|_| None),
        }
    };
    let calls = |row: usize| columns.iter().map(|&column| call(row, column)).collect::<Result<Vec<_>, _>>();
    ids.iter().filter_map(|id| rows[id.as_str()]).map(calls).collect()
}

/// For each of `ids`, the files of an [image index](crate::image_index) that have it as a UID or accession number.
pub fn images_in(index: &Source, ids: &[String]) -> Result<Vec<Vec<String>>, InputError> {
    let table = read_table(index)?;
    let paths = table.require("id")?;
    let mut images: HashMap<&str, Vec<String>> = ids.iter().map(|id| (id.as_str(), Vec::new())).collect();
    for key in ["sop_uid", "series_uid", "study_uid", "accession"] {
        for (id, path) in table.cells(table.require(key)?).zip(table.cells(paths)) {
            if let Some(found) = images.get_mut(id).filter(|found| !found.iter().any(|known| known == path)) {
                found.push(path.into());
            }
        }
    }
    Ok(ids.iter().map(|id| images[id.as_str()].clone()).collect())
}
