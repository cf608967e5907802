//! One cell as a score, or as a sign that there is none.

use cxr_table::{InputError, Label, Table, cell, quoted};

use crate::read::{LabelWords, meeting_any};
use crate::reading::{Answer, Filter, FilterTest, Reading};
use crate::terms::FailureReason;

pub(super) fn decision(label: Label, reading: &Reading) -> f64 {
    let outcome = match label {
        Label::Positive => Some(true),
        Label::Negative => Some(false),
        Label::Uncertain => reading.uncertain.outcome(),
        Label::Blank => None,
    };
    outcome.map_or(f64::NAN, f64::from)
}

/// Reads scores, and watches for a file whose numbers can be read in two ways.
pub(super) struct Numbers<'a> {
    table: &'a Table,
    pub reading: &'a Reading,
    /// A cell such as `1,250`, and whether any cell shows that commas are decimal marks.
    grouped: Option<(usize, usize)>,
    has_decimal_comma: bool,
    percent: Option<(usize, usize)>,
    /// A plain number beyond 1.
    large: Option<(usize, usize)>,
    /// The failure that each row is known to have.
    pub failures: Vec<Option<FailureReason>>,
    /// The first word that was taken for one.
    pub word: Option<&'a str>,
}

impl<'a> Numbers<'a> {
    pub fn new(table: &'a Table, reading: &'a Reading) -> Self {
        let failed = meeting_any(table, &reading.failed_when, None);
        let failures = failed.into_iter().map(|failed| failed.then_some(FailureReason::Status)).collect();
        Self {
            table,
            reading,
            grouped: None,
            has_decimal_comma: false,
            percent: None,
            large: None,
            failures,
            word: None,
        }
    }

    pub fn read(&mut self, row: usize, column: usize) -> Result<f64, InputError> {
        let text = self.table.cell(row, column);
        if self.failures[row] == Some(FailureReason::Status) {
            return Ok(f64::NAN);
        }
        if let Some(value) = text.parse::<f64>().ok().filter(|value| value.is_finite()) {
            if value.abs() > 1.0 {
                self.large.get_or_insert((row, column));
            }
            // Adding zero turns -0 into 0, so that the two tie.
            return Ok(value + 0.0);
        }
        if let Some(value) = cell::number(text) {
            let is_grouped = |(whole, rest): (&str, &str)| {
                rest.len() == 3 && whole.len() <= 4 && !whole.trim_start_matches('-').starts_with('0')
            };
            match text.split_once(',') {
                _ if text.ends_with('%') => drop(self.percent.get_or_insert((row, column))),
                Some(parts) if is_grouped(parts) => drop(self.grouped.get_or_insert((row, column))),
                parts => self.has_decimal_comma |= parts.is_some_and(|(_, rest)| !rest.contains('.')),
            }
            return Ok(value + 0.0);
        }
        match LabelWords::new(self.reading).meaning(text) {
            Some(label) => Ok(decision(label, self.reading)),
            None if matches!(text, "-" | "--") => Ok(f64::NAN),
            None if cell::says_failed(text) => {
                self.failures[row] = Some(FailureReason::Word);
                self.word.get_or_insert(text);
                Ok(f64::NAN)
            }
            None => self.table.number(row, column).map_err(|error| {
                let own = Filter {
                    column: self.table.name(column).into(),
                    test: FilterTest::Is,
                    value: text.into(),
                };
                let filters = [&self.reading.failed_when[..], &[own]].concat();
                let choices =
                    vec![Answer::FailedWhen(&filters).choice(&format!("{} marks a failure", quoted(text)))];
                let fix = "Correct it, or leave the cell empty if there is no score.".into();
                InputError { fix, choices, ..error }
            }),
        }
    }

    pub fn check_spelling(&self) -> Result<(), InputError> {
        let cell = |(row, column)| quoted(self.table.cell(row, column));
        let (place, problem, fix) = match (self.large, self.percent, self.grouped) {
            (Some(large), Some(percent), _) if large.1 == percent.1 => (
                large,
                format!("{} has no percent sign, but {} has.", cell(large), cell(percent)),
                "Write all scores in the same way.",
            ),
            (Some(_), _, Some(grouped)) if !self.has_decimal_comma => {
                let problem = format!("In {}, the comma could mark decimals or thousands.", cell(grouped));
                (grouped, problem, "Save the scores with decimal points and without thousands marks.")
            }
            _ => return Ok(()),
        };
        Err(self.table.cell_error(place.0, place.1, problem, fix))
    }
}
