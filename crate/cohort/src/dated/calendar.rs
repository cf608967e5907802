//! Weeks, months and quarters, numbered and named.

use chrono::{Datelike, NaiveDate, Weekday};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::day::{self, Day, Meaning};

/// The most periods from the first case to the last.
pub const MAX_PERIODS: usize = 600;

/// The length of a period.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    /// From Monday to Sunday, numbered as in ISO 8601.
    Week,
    /// The default.
    #[default]
    Month,
    Quarter,
}

impl Period {
    pub fn word(self) -> &'static str {
        ["week", "month", "quarter"][self as usize]
    }

    /// Periods are numbered from the start of the era, whose first day is a Monday.
    pub(super) fn number(self, date: NaiveDate) -> i32 {
        match self {
            Self::Week => (date.num_days_from_ce() - 1) / 7,
            Self::Month => 12 * date.year() + date.month0() as i32,
            Self::Quarter => 4 * date.year() + date.month0() as i32 / 3,
        }
    }

    fn name(self, number: i32) -> String {
        match self {
            Self::Week => {
                let week =
                    NaiveDate::from_num_days_from_ce_opt(7 * number + 1).unwrap_or_default().iso_week();
                format!("{}-W{:02}", week.year(), week.week())
            }
            Self::Month => format!("{}-{:02}", number / 12, number % 12 + 1),
            Self::Quarter => format!("{}-Q{}", number / 4, number % 4 + 1),
        }
    }
}

/// The periods from the first with a case to the last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calendar {
    /// `None` where a table only numbers its periods.
    pub period: Option<Period>,
    pub(super) first: i32,
    pub count: usize,
}

impl Calendar {
    /// Such as `2026-W09`, `2026-03` or `2026-Q1`.
    pub fn names(&self) -> Vec<String> {
        let name = |number: i32| self.period.map_or_else(|| number.to_string(), |period| period.name(number));
        (self.first..).take(self.count).map(name).collect()
    }

    /// The place of a case's period.
    pub fn place(&self, day: Day) -> u32 {
        (self.period.unwrap_or_default().number(day.date) - self.first) as u32
    }

    /// The places of the first period that starts no earlier than a date or a named period does, and of the first
    /// that ends later. Either may lie outside the calendar. `None` unless the text can be read in only one way.
    pub fn around(&self, text: &str) -> Option<(i32, i32)> {
        let Some(period) = self.period else {
            return text
                .trim()
                .parse::<u16>()
                .ok()
                .map(|number| i32::from(number) - self.first)
                .map(|at| (at, at + 1));
        };
        let (first, next) = span(text)?;
        Some((period.number(first.pred_opt()?) + 1 - self.first, period.number(next) - self.first))
    }
}

/// The first day of what a text names, and the first after it.
fn span(text: &str) -> Option<(NaiveDate, NaiveDate)> {
    let months =
        |first: NaiveDate, count: u32| Some((first, first.checked_add_months(chrono::Months::new(count))?));
    let text = text.trim().to_lowercase();
    let numbered = |letter: char| {
        let (year, number) = text.split_once(letter)?;
        Some((
            i32::from(year.trim_end_matches(['-', ' ']).parse::<u16>().ok()?),
            u32::from(number.parse::<u8>().ok()?),
        ))
    };
    if let Some((year, quarter)) = numbered('q') {
        return months(NaiveDate::from_ymd_opt(year, 3 * quarter.checked_sub(1)? + 1, 1)?, 3);
    }
    if let Some((year, week)) = numbered('w') {
        let on = |day| NaiveDate::from_isoywd_opt(year, week, day);
        return Some((on(Weekday::Mon)?, on(Weekday::Sun)?.succ_opt()?));
    }
    let day = match day::read(&text)? {
        Meaning::Plain(day) | Meaning::Counted(day) => day,
        Meaning::Ordered(days) => {
            let mut days = days.into_iter().flatten();
            days.next().filter(|first| days.all(|other| other == *first))?
        }
    };
    if day.is_month { months(day.date, 1) } else { Some((day.date, day.date.succ_opt()?)) }
}
