//! One cell as a day, however it is written.

use chrono::{Datelike, Days, NaiveDate};
use cxr_table::normalised;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// How the months' names start in English, German, French, Spanish, Italian, Portuguese and Dutch.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz maerz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
/// Words that may stand within a date and say nothing.
const FILLERS: [&str; 14] =
    ["st", "nd", "rd", "th", "er", "of", "de", "del", "年", "月", "日", "년", "월", "일"];
/// Outside these years, a date is a placeholder or a slip.
const YEARS: std::ops::RangeInclusive<i32> = 1971..=2099;

/// What comes first in a date such as `03/04/26`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    YearFirst,
}

pub(super) const ORDERS: [DateOrder; 3] = [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst];

/// A day of the calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Day {
    pub(super) date: NaiveDate,
    /// Whether only the month is known. `date` is then its first day.
    pub(super) is_month: bool,
}

/// What a cell can mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Plain(Day),
    /// A number of days or seconds from some start.
    Counted(Day),
    /// By [`DateOrder`]. At least one is a day.
    Ordered([Option<Day>; 3]),
}

impl Meaning {
    pub fn in_order(self, order: DateOrder) -> Option<Day> {
        match self {
            Self::Plain(day) | Self::Counted(day) => Some(day),
            Self::Ordered(days) => days[order as usize],
        }
    }
}

#[derive(Clone, Copy)]
enum Part {
    /// With its number of digits.
    Number(u64, usize),
    Month(u64),
}

impl Day {
    fn new(year: u64, month: u64, day: u64) -> Option<Self> {
        let year =
            i32::try_from(if year < 100 { 2000 + year - if year > 68 { 100 } else { 0 } } else { year })
                .ok()?;
        Self::of(NaiveDate::from_ymd_opt(year, month.try_into().ok()?, day.try_into().ok()?)?)
    }

    fn of(date: NaiveDate) -> Option<Self> {
        YEARS.contains(&date.year()).then_some(Self { date, is_month: false })
    }

    fn month(year: u64, month: u64) -> Option<Self> {
        Self::new(year, month, 1).map(|day| Self { is_month: true, ..day })
    }

    /// Such as "3 April 2026".
    pub(super) fn words(self) -> String {
        let month = chrono::Month::try_from(self.date.month() as u8).map_or("", |month| month.name());
        format!("{} {month} {}", self.date.day(), self.date.year())
    }
}

fn starts_one_of(names: &str, word: &str) -> bool {
    word.chars().count() >= 3 && names.split(' ').any(|name| name.starts_with(word))
}

/// The numbers and the month's name, up to the third. What follows those is a time, which is passed over.
fn parts(text: &str) -> Option<([Option<Part>; 3], &str)> {
    let (mut parts, mut count, mut rest) = ([None; 3], 0, text);
    while let Some(start) = rest.find(char::is_alphanumeric).filter(|_| count < 3) {
        let is_number = rest.as_bytes()[start].is_ascii_digit();
        let ends = |c: char| {
            if is_number { !c.is_ascii_digit() } else { !c.is_alphanumeric() || c.is_ascii_digit() }
        };
        let word;
        (word, rest) = rest[start..].split_at(rest[start..].find(ends).unwrap_or(rest.len() - start));
        if is_number {
            parts[count] = Some(Part::Number(word.parse().ok()?, word.len()));
            if word.len() > 4 {
                return (count == 0).then_some((parts, rest));
            }
        } else {
            let word = word.to_lowercase();
            let mut months = (1..).zip(MONTHS).filter(|(_, names)| starts_one_of(names, &word));
            match (months.next(), months.next()) {
                (Some((month, _)), None) => parts[count] = Some(Part::Month(month)),
                _ if FILLERS.contains(&&*word) || starts_one_of(WEEKDAYS, &word) => continue,
                _ => return None,
            }
        }
        count += 1;
    }
    Some((parts, rest))
}

/// `None` if no order makes a day of it. The day is the one written: a time zone moves nothing.
pub(super) fn read(cell: &str) -> Option<Meaning> {
    use Part::{Month, Number};
    let text = normalised(cell);
    let ordered = |days: [Option<Day>; 3]| days.iter().any(Option::is_some).then_some(Meaning::Ordered(days));
    let after = |year, month, day, days| {
        Day::of(NaiveDate::from_ymd_opt(year, month, day)?.checked_add_days(Days::new(days))?)
    };
    let packed = |digits: u64| {
        Day::new(digits / 10_000, digits / 100 % 100, digits % 100).filter(|_| digits > 10_000_000)
    };
    let (parts, rest) = parts(&text)?;
    let is_time = rest.starts_with(':');
    let day = match parts {
        [Some(Number(days, 5)), None, None] => return after(1899, 12, 30, days).map(Meaning::Counted),
        [Some(Number(time, digits @ (10 | 13 | 16 | 19))), None, None] if text.starts_with('1') => {
            return after(1970, 1, 1, time / 10u64.pow(digits as u32 - 10) / 86_400).map(Meaning::Counted);
        }
        [Some(Number(month, 6)), None, None] => Day::month(month / 100, month % 100),
        [Some(Number(digits, 8)), None, None] if packed(digits).is_some() => packed(digits),
        [Some(Number(digits, 7 | 8)), None, None] if digits % 10_000 >= 100 => {
            let (first, second, year) = (digits / 1_000_000, digits / 10_000 % 100, digits % 10_000);
            return ordered([Day::new(year, second, first), Day::new(year, first, second), None]);
        }
        [Some(Number(time, digits @ (10 | 12 | 14))), None, None] => {
            packed(time / 10u64.pow(digits as u32 - 8))
        }
        [Some(Number(year, 4)), Some(Number(month, 1 | 2) | Month(month)), None]
        | [Some(Number(month, 1 | 2) | Month(month)), Some(Number(year, 4)), None] => Day::month(year, month),
        // As C's `ctime` writes it, with the year after the time.
        [Some(Month(month)), Some(Number(day, 1 | 2)), Some(Number(..))] if is_time => {
            Day::new(rest.rsplit(' ').next().filter(|year| year.len() == 4)?.parse().ok()?, month, day)
        }
        [Some(Number(_, 1 | 2)), ..] if is_time && matches!(parts[2], Some(Number(_, 1 | 2))) => None,
        [Some(Number(_, 1 | 2)), ..] if text[..text.len() - rest.len()].contains(':') => None,
        [Some(Number(year, 4)), Some(Number(month, 1 | 2) | Month(month)), Some(Number(day, 1 | 2))]
        | [Some(Number(day, 1 | 2)), Some(Month(month)), Some(Number(year, 4))]
        | [Some(Month(month)), Some(Number(day, 1 | 2)), Some(Number(year, 2 | 4))] => {
            Day::new(year, month, day)
        }
        [Some(Number(day, 1 | 2)), Some(Month(month)), Some(Number(year, 2))] => Day::new(year, month, day),
        [
            Some(Number(first, width @ (1 | 2))),
            Some(Number(second, 1 | 2)),
            Some(Number(last, digits @ (2 | 4))),
        ] => {
            let year_first = Day::new(first, second, last).filter(|_| (width, digits) == (2, 2));
            return ordered([Day::new(last, second, first), Day::new(last, first, second), year_first]);
        }
        _ => None,
    };
    day.map(Meaning::Plain)
}
