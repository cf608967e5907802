//! Conditions on a column that say which rows to keep.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::cell::{alike, number};
use crate::error::{InputError, listed, quoted};
use crate::ids::has_image_extension;
use crate::ledger::LeftOutReason;
use crate::names::{Name, flat};
use crate::table::Table;

/// A condition that a row must meet. Several `is` conditions on one column are alternatives.
///
/// ```
/// # use cxr_cohort::{Filter, FilterTest};
/// let filter: Filter = "view!=LL".parse()?;
/// assert_eq!((filter.column.as_str(), filter.test), ("view", FilterTest::IsNot));
/// # Ok::<(), cxr_cohort::InputError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    /// A column of the truth, the predictions or the image index.
    pub column: String,
    /// How the cell is compared.
    #[serde(default)]
    pub test: FilterTest,
    /// What the cell is compared with, in any letter case.
    pub value: String,
}

/// How a [`Filter`] compares.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FilterTest {
    /// `COLUMN=VALUE`
    #[default]
    Is,
    /// `COLUMN!=VALUE`
    IsNot,
    /// `COLUMN>=NUMBER`
    AtLeast,
    /// `COLUMN<=NUMBER`
    AtMost,
}

const SIGNS: [(FilterTest, &str); 4] = [
    (FilterTest::IsNot, "!="),
    (FilterTest::AtLeast, ">="),
    (FilterTest::AtMost, "<="),
    (FilterTest::Is, "="),
];

impl FromStr for Filter {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let parts = text.find('=').and_then(|at| {
            let (before, value) = text.split_at(at + 1);
            SIGNS
                .iter()
                .find_map(|&(test, sign)| Some((before.strip_suffix(sign)?.trim(), test, value.trim())))
        });
        match parts {
            Some((column, test, value)) if !column.is_empty() => {
                Ok(Self { column: column.to_owned(), test, value: value.to_owned() })
            }
            _ => {
                let fix = "Write COLUMN=VALUE, COLUMN!=VALUE, COLUMN>=NUMBER or COLUMN<=NUMBER.";
                Err(InputError::new("", format!("{} is not a filter.", quoted(text)), fix))
            }
        }
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = SIGNS.iter().find(|(test, _)| *test == self.test).map_or("", |(_, sign)| sign);
        write!(f, "{}{sign}{}", self.column, self.value)
    }
}

impl Filter {
    pub(crate) fn accepts(&self, cell: &str) -> bool {
        let numbers = || number(cell).zip(number(&self.value));
        match self.test {
            FilterTest::Is => alike(cell, &self.value),
            FilterTest::IsNot => !alike(cell, &self.value),
            FilterTest::AtLeast => numbers().is_some_and(|(cell, bound)| cell >= bound),
            FilterTest::AtMost => numbers().is_some_and(|(cell, bound)| cell <= bound),
        }
    }

    /// `keys` are the columns that the user chose as ids or patients.
    pub(crate) fn hide_identifier(&mut self, keys: &[&str]) {
        let name = Name::new(&self.column);
        let is_key = name.id_kind().is_some() || keys.iter().any(|key| flat(key) == name.flat);
        let is_personal = name.flat.ends_with("id")
            || ["name", "date", "birth"].iter().any(|word| name.flat.contains(word));
        if is_key || is_personal || could_identify(&self.value) {
            "(hidden)".clone_into(&mut self.value);
        }
    }
}

/// Whether a value has the look of an id, a date or a file name.
pub(crate) fn could_identify(value: &str) -> bool {
    value.len() > 24 || value.bytes().filter(u8::is_ascii_digit).count() > 3 || has_image_extension(value)
}

/// The filters that apply to one table, by column.
pub(crate) struct Conditions<'a> {
    table: &'a Table,
    columns: Vec<(usize, Vec<&'a Filter>)>,
}

impl<'a> Conditions<'a> {
    /// Takes the filters whose column is in `table` and in none of the `earlier` tables.
    pub fn new(table: &'a Table, filters: &'a [Filter], earlier: &[&Table]) -> Result<Self, InputError> {
        let mut columns: Vec<(usize, Vec<&Filter>)> = Vec::new();
        for filter in
            filters.iter().filter(|filter| earlier.iter().all(|table| table.find(&filter.column).is_none()))
        {
            let Some(column) = table.find(&filter.column) else { continue };
            if matches!(filter.test, FilterTest::AtLeast | FilterTest::AtMost)
                && number(&filter.value).is_none()
            {
                let problem =
                    format!("The filter {} does not compare with a number.", quoted(&filter.to_string()));
                return Err(InputError::new("", problem, "Give a number, or test for equality."));
            }
            match columns.iter_mut().find(|(other, _)| *other == column) {
                Some((_, filters)) => filters.push(filter),
                None => columns.push((column, vec![filter])),
            }
        }
        Ok(Self { table, columns })
    }

    /// Whether a row meets the conditions. `None` stands for a row of blanks.
    pub fn keep(&self, row: Option<usize>) -> bool {
        self.failed_by(row).is_none()
    }

    /// The tested columns.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.columns.iter().map(|(column, _)| self.table.name(*column))
    }

    /// The first column whose conditions a row fails.
    pub fn failed_by(&self, row: Option<usize>) -> Option<&'a str> {
        let cell = |column| row.map_or("", |row| self.table.cell(row, column));
        let failed = self.columns.iter().find(|(column, filters)| !meets(filters, cell(*column)));
        failed.map(|(column, _)| self.table.name(*column))
    }

    /// Gives a reason to the rows that fail and have none yet. Refuses a condition that no row meets.
    pub fn exclude(
        &self,
        rows: &mut [Option<LeftOutReason>],
        reason: LeftOutReason,
    ) -> Result<(), InputError> {
        for (column, filters) in &self.columns {
            if !self.table.cells(*column).any(|cell| meets(filters, cell)) {
                let problem = format!("No row meets the filter {}.", quoted(&filters[0].to_string()));
                let fix = format!("The column holds {}.", listed(&self.table.distinct(*column).sorted()));
                return Err(self.table.error(problem, fix).in_column(self.table.name(*column)));
            }
        }
        for (row, excluded) in rows.iter_mut().enumerate() {
            if excluded.is_none() && !self.keep(Some(row)) {
                *excluded = Some(reason);
            }
        }
        Ok(())
    }
}

/// Whether each row meets any of the conditions whose column is in `table` and not in the `preferred` one.
pub(crate) fn meeting_any(table: &Table, filters: &[Filter], preferred: Option<&Table>) -> Vec<bool> {
    let own =
        filters.iter().filter(|filter| preferred.is_none_or(|other| other.find(&filter.column).is_none()));
    let own: Vec<_> = own.filter_map(|filter| Some((table.find(&filter.column)?, filter))).collect();
    let meets = |row| own.iter().any(|(column, filter)| filter.accepts(table.cell(row, *column)));
    (0..table.row_count()).map(meets).collect()
}

fn meets(filters: &[&Filter], cell: &str) -> bool {
    let alternatives = || filters.iter().filter(|filter| filter.test == FilterTest::Is);
    (alternatives().next().is_none() || alternatives().any(|filter| filter.accepts(cell)))
        && filters.iter().all(|filter| filter.test == FilterTest::Is || filter.accepts(cell))
}
