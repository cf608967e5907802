//! Filters applied to the rows of one table.

use cxr_table::{InputError, Table, counted, listed, quantity, quoted};

use crate::reading::{FileAnswer, Filter, FilterTest, HiddenRows, Reading};
use crate::terms::LeftOutReason;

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
                && quantity(&filter.value).is_none()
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

    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// The first column whose conditions a row fails. `None` stands for a row of blanks.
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
                let error = self.table.error(problem, fix).in_column(self.table.name(*column));
                return Err(error.of_unmet(&filters[0].column));
            }
        }
        for (row, excluded) in rows.iter_mut().enumerate() {
            if excluded.is_none() && self.failed_by(Some(row)).is_some() {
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

/// Every row as taking part, apart from those that a workbook hides if the user says so.
pub(crate) fn visible_rows(
    table: &Table,
    reading: &Reading,
) -> Result<Vec<Option<LeftOutReason>>, InputError> {
    let mut excluded = vec![None; table.row_count()];
    match (table.hidden_rows().next(), reading.for_file(table.file()).and_then(|own| own.hidden_rows)) {
        (None, _) | (_, Some(HiddenRows::Take)) => {}
        (_, Some(HiddenRows::Leave)) => {
            table.hidden_rows().for_each(|row| excluded[row] = Some(LeftOutReason::Filtered))
        }
        (Some(first), None) => {
            let (count, all) = (table.hidden_rows().count(), counted(table.row_count(), "row"));
            let problem =
                format!("The sheet has {count} of its {all} hidden or filtered out, this one first.");
            let answers = [
                (HiddenRows::Leave, "Use only the visible rows"),
                (HiddenRows::Take, "Use the hidden rows too"),
            ];
            let choices = answers.map(|(rule, label)| FileAnswer::HiddenRows(rule).choice(table, label));
            return Err(table
                .error(problem, "Say whether they count.")
                .at_line(table.line(first))
                .asking(choices.into()));
        }
    }
    Ok(excluded)
}
