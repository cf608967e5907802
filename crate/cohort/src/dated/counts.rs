//! A table that holds counts for each day or period, in place of cases.

use cxr_table::{Groups, InputError, Source, Table, cell, quoted, within};

use super::calendar::{Calendar, MAX_PERIODS};
use super::column::{self, DateCells};
use super::stack::Parts;
use super::{Dating, EXPORTS};
use crate::notice::{Guess, Notices};
use crate::read::{Conditions, Side};
use crate::reading::Reading;
use crate::terms::LeftOutReason;

/// The events and the cases of each period.
#[derive(Clone, Debug)]
pub struct Counts {
    pub calendar: Calendar,
    pub periods: Vec<(u32, u32)>,
    /// The rows that were left out for want of a date.
    pub undated: u32,
    pub guesses: Vec<Guess>,
    pub remarks: Vec<String>,
}

/// Adds up two columns by period. The date column may just number the periods. `files` is not empty.
pub fn read_counts(
    files: Vec<Source>,
    names: [&str; 2],
    reading: &Reading,
    dating: &Dating,
) -> Result<Counts, InputError> {
    let (mut notices, mut remarks) = (Notices::default(), Vec::new());
    let parts = Parts::new(files, Side::Predictions, reading, &mut notices)?;
    let date_column = column::choose(&[parts.tables.iter().collect()], dating, &mut notices)?;
    let (only, hidden) = (parts.tables[0].clone(), parts.dropped[0].clone());
    let stack = (parts.tables.len() > 1).then(|| parts.stack(EXPORTS, &mut remarks)).transpose()?;
    let table = stack.as_ref().map_or(&only, |stack| &stack.source.tables()[0]);
    let mut excluded = vec![None; table.row_count()];
    if stack.is_none() {
        excluded = hidden.iter().map(|hidden| hidden.then_some(LeftOutReason::Filtered)).collect();
    }
    let mut read = || {
        reading.filters.iter().try_for_each(|filter| table.require(&filter.column).map(drop))?;
        Conditions::new(table, &reading.filters, &[])?.exclude(&mut excluded, LeftOutReason::Filtered)?;
        let rows: Vec<usize> = (0..table.row_count()).filter(|&row| excluded[row].is_none()).collect();
        if rows.is_empty() {
            return Err(table.error("No row is left.", "Loosen the filters."));
        }
        let (places, calendar) = places(table, table.require(&date_column)?, &rows, dating, &mut notices)?;
        let (columns, mut periods) =
            ([table.require(names[0])?, table.require(names[1])?], vec![(0u32, 0u32); calendar.count]);
        for (&row, place) in rows.iter().zip(&places).filter_map(|(row, place)| Some((row, (*place)?))) {
            let (events, cases, own) = (
                count(table, row, columns[0])?,
                count(table, row, columns[1])?,
                &mut periods[place as usize],
            );
            if events > cases {
                let problem = format!("There are {events} events among {cases} cases.");
                return Err(table.cell_error(
                    row,
                    columns[0],
                    problem,
                    "Correct the cell, or swap the two columns.",
                ));
            }
            within(
                table.file(),
                (own.1 as usize).saturating_add(cases as usize),
                i32::MAX as usize,
                "cases in a period",
            )?;
            *own = (own.0 + events, own.1 + cases);
        }
        Ok((calendar, periods, places.iter().filter(|place| place.is_none()).count() as u32))
    };
    let (calendar, periods, undated) =
        read().map_err(|error| stack.iter().fold(error, |error, own| own.locate(error)))?;
    Ok(Counts { calendar, periods, undated, guesses: notices.guesses, remarks })
}

fn count(table: &Table, row: usize, column: usize) -> Result<u32, InputError> {
    let text = table.cell(row, column);
    // A count has no decimals, so a mark before three digits parts thousands.
    let is_grouped = cell::is_grouped(text, &[',', '.', ' ', '\'', '\u{a0}', '\u{202f}']);
    let digits = text.replace(|c: char| is_grouped && !c.is_alphanumeric() && c != '-' && c != '%', "");
    let whole = cell::number(&digits)
        .filter(|value| value.fract() == 0.0 && (0.0..=f64::from(i32::MAX)).contains(value));
    let problem = || format!("{} is not a count.", quoted(text));
    whole
        .map(|value| value as u32)
        .ok_or_else(|| table.cell_error(row, column, problem(), "Write a whole number, 0 or more."))
}

/// The place of each row's period.
fn places(
    table: &Table,
    column: usize,
    rows: &[usize],
    dating: &Dating,
    notices: &mut Notices,
) -> Result<(Vec<Option<u32>>, Calendar), InputError> {
    let number = |&row: &usize| {
        table.cell(row, column).parse::<u16>().ok().filter(|&number| number < 10_000).map(i32::from)
    };
    if let Some(numbers) = rows.iter().map(number).collect::<Option<Vec<i32>>>() {
        let (first, last) =
            numbers.iter().fold((i32::MAX, 0), |(first, last), &own| (first.min(own), last.max(own)));
        let count = (last - first) as usize + 1;
        within(table.file(), count, MAX_PERIODS, "periods")?;
        return Ok((
            numbers.iter().map(|own| Some((own - first) as u32)).collect(),
            Calendar { period: None, first, count },
        ));
    }
    let rows = Groups::new(rows.len(), (0..).zip(rows.iter().map(|&row| row as u32)).collect());
    let (days, calendar) = DateCells { table, column, rows: &rows, ids: &[] }.read(dating, notices)?;
    Ok((days.iter().map(|day| day.map(|day| calendar.place(day))).collect(), calendar))
}
