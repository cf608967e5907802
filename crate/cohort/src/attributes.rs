//! The other columns of the tables, by case, for subgroups and shortcuts.

use cxr_table::{Groups, InputError, Table, alike, joined_spellings, listed, quoted, value_key};

const MIXED: &str = "mixed";

/// The truth, the prediction files and the image index, in that order.
#[derive(Debug, Clone, Default)]
pub(crate) struct Attributes(pub Vec<CaseRows>);

/// A table with the rows of each case of the cohort.
#[derive(Debug, Clone)]
pub(crate) struct CaseRows {
    pub table: Table,
    pub rows: Groups,
    /// The columns that hold neither ids, labels nor scores.
    pub offered: Vec<usize>,
    /// The columns that identify a case or a patient.
    pub private: Vec<usize>,
    /// The offered columns that are no restatement of the label.
    pub suspects: Vec<usize>,
}

impl CaseRows {
    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        (0..self.rows.count()).map(move |case| {
            let mut cells = self
                .rows
                .of(case)
                .iter()
                .map(|&row| self.table.cell(row as usize, column))
                .filter(|cell| !cell.is_empty());
            let first = cells.next().unwrap_or("");
            if cells.all(|cell| cell == first || alike(cell, first)) { first } else { MIXED }
        })
    }
}

impl Attributes {
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (at, own) in self.0.iter().enumerate() {
            let is_new = |name: &&str| self.0[..at].iter().all(|earlier| earlier.table.find(name).is_none());
            let filled = own.offered.iter().filter(|&&column| own.table.column(column).profile.filled() > 0);
            names.extend(filled.map(|&column| own.table.name(column)).filter(is_new).map(str::to_owned));
        }
        names
    }

    pub fn column(&self, name: &str) -> Result<Vec<String>, InputError> {
        let found = self.0.iter().find_map(|own| Some((own, own.table.find(name)?)));
        let Some((own, column)) = found.filter(|(own, column)| !own.private.contains(column)) else {
            let problem = match found {
                Some(_) => {
                    format!("The column {} identifies cases, so it cannot form subgroups.", quoted(name))
                }
                None => format!("There is no column {}.", quoted(name)),
            };
            let names = self.names();
            let fix = if names.is_empty() {
                "Add it to the truth table.".to_owned()
            } else {
                format!("Choose one of {}.", listed(&names))
            };
            return Err(self.0[0].table.error(problem, fix).of_unmet(name));
        };
        Ok(joined_spellings(own.cells(column), &value_key).into_iter().map(str::to_owned).collect())
    }

    pub fn possible_shortcuts(&self) -> impl Iterator<Item = (&str, impl Iterator<Item = &str>)> {
        self.0
            .iter()
            .flat_map(|own| own.suspects.iter().map(|&column| (own.table.name(column), own.cells(column))))
    }
}
