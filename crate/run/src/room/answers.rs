//! One reader's answers to one worklist, as a table with a row for each case.

use cxr_table::{InputError, Source, Table, cell, counted, listed, quoted, without_point_zero};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Worklist;
use crate::predictions::{text, write_csv};

/// What stands before the findings.
pub(super) const COLUMNS: [&str; 6] = ["id", "patient", "reader", "arm", "worklist", "seconds"];

const AS_SAVED: &str = "Use the file as the reading room saved it.";

/// All that a reader has said so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Answers {
    pub reader: String,
    /// In the order of the worklist.
    pub cases: Vec<CaseAnswers>,
}

/// What a reader has said of one case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CaseAnswers {
    /// For how long its film was on show.
    pub seconds: f64,
    /// One for each finding. It is empty until it is given.
    pub answers: Vec<String>,
}

impl Answers {
    /// The CSV. The mark at its start makes spreadsheets read it as UTF-8.
    pub fn save(&self, worklist: &Worklist) -> String {
        let digest = worklist.digest();
        let header = COLUMNS.into_iter().chain(worklist.findings.iter().map(String::as_str));
        let rows = worklist.cases.iter().zip(&self.cases).map(|(case, CaseAnswers { seconds, answers })| {
            let is_begun = answers.iter().any(|answer| !answer.is_empty());
            let seconds = if is_begun { format!("{seconds:.1}") } else { String::new() };
            let patient = case.patient.as_deref().unwrap_or_default();
            let answers = (0..worklist.findings.len()).map(|at| answers.get(at).map_or("", String::as_str));
            let first = [case.id.as_str(), patient, &self.reader, worklist.arm.name(), &digest, &seconds];
            first.into_iter().chain(answers).map(text).collect()
        });
        format!("\u{feff}{}", write_csv(header.map(text).collect(), rows))
    }

    /// Reads saved answers, or gives `None` for any other table. The reader sees the errors, so they quote no id.
    pub fn open(source: &Source, worklist: &Worklist) -> Result<Option<Self>, InputError> {
        let is_answers =
            |table: &&Table| ["reader", "worklist"].iter().all(|name| table.find(name).is_some());
        source.tables().iter().find(is_answers).map(|table| Self::read(table, worklist)).transpose()
    }

    fn read(table: &Table, worklist: &Worklist) -> Result<Self, InputError> {
        table.check()?;
        let find = |name: &str| {
            let missing = || table.error(format!("There is no column {}.", quoted(name)), AS_SAVED);
            let column = table.find(name).ok_or_else(missing)?;
            table.check_unique(column).map(|()| column)
        };
        let (id, reader, stated, seconds) =
            (find("id")?, find("reader")?, find("worklist")?, find("seconds")?);
        let digest = worklist.digest();
        if let Some(other) = table.cells(stated).find(|cell| *cell != digest) {
            let problem =
                format!("It answers the worklist {}, and the open one is \"{digest}\".", quoted(other));
            return Err(table.error(problem, "Add the worklist that these answers were given to."));
        }
        let findings: Vec<usize> =
            worklist.findings.iter().map(|name| find(name)).collect::<Result<_, _>>()?;
        let allowed = worklist.scale.answers();

        let mut cases = vec![None; worklist.cases.len()];
        for row in 0..table.row_count() {
            let refuse = |column: usize, problem: &str| table.cell_error(row, column, problem, AS_SAVED);
            if table.cell(row, reader).is_empty() || table.cell(row, reader) != table.cell(0, reader) {
                return Err(refuse(reader, "Every row must name the same reader."));
            }
            let place = (worklist.cases.binary_search_by(|case| case.id.as_str().cmp(table.cell(row, id))))
                .map_err(|_| {
                refuse(id, "This is no case of the worklist. A spreadsheet may have changed it.")
            })?;
            let answer = |(&column, finding): (&usize, &String)| {
                let given = without_point_zero(table.cell(row, column)).to_lowercase();
                if given.is_empty() {
                    Ok(given)
                } else if !worklist.cases[place].asks(finding) {
                    Err(refuse(column, "The worklist does not ask this of this case."))
                } else if allowed.contains(&given) {
                    Ok(given)
                } else {
                    Err(refuse(column, &format!("{} is not one of {}.", quoted(&given), listed(&allowed))))
                }
            };
            let answers = findings.iter().zip(&worklist.findings).map(answer).collect::<Result<_, _>>()?;
            let seconds = match table.cell(row, seconds) {
                "" => 0.0,
                time => (cell::number(time).filter(|time| *time >= 0.0))
                    .ok_or_else(|| refuse(seconds, &format!("{} is not a time.", quoted(time))))?,
            };
            if cases[place].replace(CaseAnswers { seconds, answers }).is_some() {
                return Err(refuse(id, "An earlier row has the same case."));
            }
        }
        let cases = cases.into_iter().collect::<Option<_>>().ok_or_else(|| {
            let (rows, wanted) = (counted(table.row_count(), "row"), counted(worklist.cases.len(), "case"));
            table.error(format!("It has {rows} for the worklist's {wanted}, so some were lost."), AS_SAVED)
        })?;
        Ok(Self { reader: table.cell(0, reader).to_owned(), cases })
    }
}
