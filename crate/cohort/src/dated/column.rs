//! Which column holds the dates, and what the whole of it says about the order of day and month.

use chrono::Datelike;
use cxr_table::{Groups, InputError, Shape, Table, counted, listed, quoted};
use serde_json::json;

use super::calendar::{Calendar, MAX_PERIODS, Period};
use super::day::{self, DateOrder, Day, Meaning, ORDERS};
use super::{Dating, answer};
use crate::notice::Notices;

const DATE_WORDS: [&str; 11] =
    ["date", "time", "day", "week", "month", "period", "datum", "fecha", "acquired", "performed", "created"];
/// An order that spreads the cases over this many years has taken their days for years.
const IMPLAUSIBLE_YEARS: i32 = 20;
const FORMS: &str = "Write it as 2026-03-31, 31/03/2026, 20260331 or 31 March 2026, or leave out such cases.";

/// The column that is named, or else the only one that holds dates. `places` are the tables of the predictions, of
/// the image index and of the truth.
pub(super) fn choose(
    places: &[Vec<&Table>],
    dating: &Dating,
    notices: &mut Notices,
) -> Result<String, InputError> {
    let first = places[0][0];
    let has = |name: &str, tables: &[&Table]| tables.iter().any(|table| table.find(name).is_some());
    let found =
        || places.iter().filter_map(|tables| tables.first()).map(|table| (*table, holding_dates(table)));
    let (table, names) = found().find(|(_, names)| !names.is_empty()).unwrap_or((first, Vec::new()));
    let choices = names.iter().map(|name| answer(name, "date_column", json!(name))).collect();
    let name = match (&dating.date_column, &names[..]) {
        (Some(name), _) if places.iter().any(|tables| has(name, tables)) => name.as_str(),
        (Some(name), _) => return Err(first.no_such_column(name).asking(choices)),
        (None, [name]) => {
            notices.guess(table.file(), format!("Dates are taken from the column {}.", quoted(name)));
            name
        }
        (None, []) => {
            let fix =
                format!("Choose the date column among {}, or add the image index.", listed(first.names()));
            return Err(first.error("No column of dates was found.", fix));
        }
        (None, _) => {
            let problem = format!("Several columns hold dates: {}.", listed(&names));
            return Err(table.error(problem, "Choose the date of the study.").asking(choices));
        }
    };
    match places[0].iter().find(|table| table.find(name).is_none()).filter(|_| has(name, &places[0])) {
        Some(lacking) => {
            let problem =
                format!("There is no column {}, in which other files have their dates.", quoted(name));
            Err(lacking.error(problem, "Rename its date column, or take the file away if it is no export."))
        }
        None => Ok(name.to_owned()),
    }
}

fn holding_dates(table: &Table) -> Vec<&str> {
    let holds_dates = |&column: &usize| {
        let own = table.column(column);
        let is_named = DATE_WORDS.iter().any(|word| own.name.flat.contains(word));
        let is_other = own.name.id_kind().is_some()
            || ["birth", "dob", "version"].iter().any(|word| own.name.flat.contains(word));
        let cells = table.cells(column).filter(|cell| Shape::of(cell) != Shape::Blank).take(20);
        let dates = cells.clone().filter_map(day::read);
        let dates = dates
            .filter(|meaning| is_named || (own.profile.is_text() && !matches!(meaning, Meaning::Counted(_))));
        !is_other && 2 * dates.count() > cells.count()
    };
    (0..table.width()).filter(holds_dates).map(|column| table.name(column)).collect()
}

/// A column of dates, with the rows of each case.
pub(super) struct DateCells<'a> {
    pub table: &'a Table,
    pub column: usize,
    pub rows: &'a Groups,
    /// For a case that has no row here.
    pub ids: &'a [String],
}

impl DateCells<'_> {
    /// Each case's earliest day, and the periods that those span.
    pub fn read(
        &self,
        dating: &Dating,
        notices: &mut Notices,
    ) -> Result<(Vec<Option<Day>>, Calendar), InputError> {
        let mut meanings: Vec<Option<Meaning>> = vec![None; self.table.row_count()];
        let (mut undated, mut last) = (Vec::new(), ("", None));
        for case in 0..self.rows.count() {
            for &row in self.rows.of(case) {
                let cell = self.cell(row as usize);
                if cell != last.0 {
                    last = (cell, day::read(cell));
                }
                meanings[row as usize] = last.1;
            }
            undated.extend(
                self.rows.of(case).iter().all(|&row| meanings[row as usize].is_none()).then_some(case),
            );
        }
        if undated.len() == self.rows.count() || !(undated.is_empty() || dating.skip_undated) {
            return Err(self.undated(&undated));
        }
        let order = self.order(&meanings, dating, notices)?;
        let day = |row: usize| meanings[row]?.in_order(order);
        if let Some(row) = meanings.iter().position(|own| matches!(own, Some(Meaning::Counted(_)))) {
            let words = day(row).map(Day::words).unwrap_or_default();
            let text =
                format!("Numbers such as {} are read as dates: that one is {words}.", quoted(self.cell(row)));
            notices.guess(self.table.file(), text);
        }
        let calendar = self.calendar(&day, dating.period)?;
        let earliest = |case: usize| self.rows.of(case).iter().filter_map(|&row| day(row as usize)).min();
        Ok(((0..self.rows.count()).map(earliest).collect(), calendar))
    }

    fn cell(&self, row: usize) -> &str {
        self.table.cell(row, self.column)
    }

    fn error(&self, row: usize, problem: String, fix: &str) -> InputError {
        self.table.cell_error(row, self.column, problem, fix)
    }

    fn undated(&self, cases: &[usize]) -> InputError {
        let all = match cases.len() {
            1 => String::new(),
            count if count == self.rows.count() => " No case has a date that can be read.".to_owned(),
            count => format!(" In all, {} have no date that can be read.", counted(count, "case")),
        };
        let error = match cases
            .iter()
            .filter_map(|&case| self.rows.of(case).first())
            .min()
            .map(|&row| row as usize)
        {
            Some(row) if self.cell(row).is_empty() => {
                self.error(row, format!("This date is blank.{all}"), FORMS)
            }
            Some(row) => self.error(row, format!("{} is not a date.{all}", quoted(self.cell(row))), FORMS),
            None => {
                let problem =
                    format!("The case {} has no row here, and so no date.{all}", quoted(&self.ids[cases[0]]));
                self.table
                    .error(problem, "Add it, or leave out such cases.")
                    .in_column(self.table.name(self.column))
            }
        };
        let skip = answer("Leave out the cases without a date", "skip_undated", json!(true));
        error.asking(Vec::from_iter((cases.len() < self.rows.count()).then_some(skip)))
    }

    /// The one order in which every cell is a day.
    fn order(
        &self,
        meanings: &[Option<Meaning>],
        dating: &Dating,
        notices: &mut Notices,
    ) -> Result<DateOrder, InputError> {
        let open = || {
            let rows = meanings.iter().enumerate();
            rows.filter_map(
                |(row, own)| if let Some(Meaning::Ordered(days)) = own { Some((row, *days)) } else { None },
            )
        };
        let Some((first, _)) = open().next() else { return Ok(DateOrder::YearFirst) };
        self.check_not_swapped(meanings, first)?;
        let misfit =
            |order: DateOrder| open().find(|(_, days)| days[order as usize].is_none()).map(|own| own.0);
        if let Some(order) = dating.date_order {
            let Some(row) = misfit(order).filter(|_| !dating.skip_undated) else { return Ok(order) };
            let problem = format!("{} is not a date with {}.", quoted(self.cell(row)), words(order));
            return Err(self.error(row, problem, "Correct it, or choose another order of day and month."));
        }
        let mut orders: Vec<DateOrder> =
            ORDERS.into_iter().filter(|&order| misfit(order).is_none()).collect();
        let is_plausible = |order: &DateOrder| {
            let years = || open().filter_map(|(_, days)| Some(days[*order as usize]?.date.year()));
            years().max().zip(years().min()).is_some_and(|(last, first)| last - first < IMPLAUSIBLE_YEARS)
        };
        if orders.iter().any(is_plausible) {
            orders.retain(is_plausible);
        }
        let Some(&order) = orders.first() else {
            let [by_day, by_month] = [ORDERS[0], ORDERS[1]].map(|order| misfit(order).unwrap_or(first));
            let (earlier, later) = (by_day.min(by_month), by_day.max(by_month));
            let problem = format!(
                "{} has day and month in another order than {} on {}.",
                quoted(self.cell(later)),
                quoted(self.cell(earlier)),
                self.table.cite(earlier, later)
            );
            return Err(self.error(later, problem, "Write all dates in one way, best as 2026-03-31."));
        };
        let differs = |(_, days): &(usize, [Option<Day>; 3])| {
            orders.iter().any(|&other| days[other as usize] != days[order as usize])
        };
        let Some((row, days)) = open().find(differs) else {
            let text = format!(
                "The dates in {} are read with {}.",
                quoted(self.table.name(self.column)),
                words(order)
            );
            notices.guess(self.table.file(), text);
            return Ok(order);
        };
        let reading = |order: &DateOrder| days[*order as usize].map(Day::words).unwrap_or_default();
        let readings: Vec<String> = orders.iter().map(reading).collect();
        let problem = format!(
            "{} could be {}, and no other date settles the order of day and month.",
            quoted(self.cell(row)),
            readings.join(" or ")
        );
        let choice =
            |order: &DateOrder| answer(&format!("It is {}", reading(order)), "date_order", json!(order));
        Err(self.error(row, problem, "Say which it is.").asking(orders.iter().map(choice).collect()))
    }

    /// A spreadsheet in another country takes 03/04 for a date with day and month swapped, and leaves 13/04 as text.
    fn check_not_swapped(&self, meanings: &[Option<Meaning>], text_row: usize) -> Result<(), InputError> {
        let is_as_left = |meaning: &Meaning| match *meaning {
            Meaning::Plain(day) | Meaning::Counted(day) => day.date.day() <= 12 && !day.is_month,
            Meaning::Ordered([by_day, by_month, _]) => by_day.is_none() || by_month.is_none(),
        };
        let converted =
            meanings.iter().position(|own| matches!(own, Some(Meaning::Plain(_) | Meaning::Counted(_))));
        let all = || meanings.iter().flatten();
        let Some(row) = converted.filter(|_| all().count() >= 20 && all().all(is_as_left)) else {
            return Ok(());
        };
        let problem = format!(
            "Dates such as {} all lie on the first 12 days of a month, and all later days are written as {} is. \
             A spreadsheet has probably swapped day and month in the former.",
            quoted(self.cell(row)),
            quoted(self.cell(text_row))
        );
        Err(self.error(row, problem, "Export the table again, and do not save it from a spreadsheet."))
    }

    fn calendar(&self, day: &dyn Fn(usize) -> Option<Day>, period: Period) -> Result<Calendar, InputError> {
        let days = || (0..self.table.row_count()).filter_map(|row| Some((day(row)?, row)));
        if let Some((_, row)) = days().find(|(day, _)| day.is_month && period == Period::Week) {
            let problem = format!("{} names a month, which does not say the week.", quoted(self.cell(row)));
            let choices = vec![answer("Follow it by month", "period", json!(Period::Month))];
            return Err(self
                .error(row, problem, "Choose months or quarters, or a column of days.")
                .asking(choices));
        }
        let Some((first, last)) = days().min().zip(days().max()) else {
            return Err(self
                .table
                .error("No case has a date in that order.", "Choose another order of day and month."));
        };
        let number = |day: Day| period.number(day.date);
        let count = (number(last.0) - number(first.0)) as usize + 1;
        if count > MAX_PERIODS {
            let problem = format!(
                "From {} to {} on {} there are {}; the limit is {MAX_PERIODS}.",
                quoted(self.cell(first.1)),
                quoted(self.cell(last.1)),
                self.table.cite(last.1, first.1),
                counted(count, period.word())
            );
            return Err(self.error(
                first.1,
                problem,
                "Correct the date that is wrong, or choose longer periods.",
            ));
        }
        Ok(Calendar { period: Some(period), first: number(first.0), count })
    }
}

fn words(order: DateOrder) -> &'static str {
    ["the day first", "the month first", "the year first"][order as usize]
}
