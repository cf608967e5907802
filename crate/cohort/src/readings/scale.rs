//! What the cells of one finding mean: yes or no, categories, or ratings.

use std::collections::BTreeMap;

use cxr_table::{InputError, Label, Table, alike, cell, flat, listed, quoted, value_key};

use super::sessions::in_counting_order;
use super::{Answer, AnswerScale, Form, MAX_CATEGORIES, readers_choice};
use crate::read::LabelWords;
use crate::reading::{self, Each, Reading};

const UNSURE: &[&str] = &["unsure", "notsure", "uncertain", "equivocal", "indeterminate"];
const UNREADABLE: &[&str] = &["unreadable", "notreadable", "nondiagnostic", "uninterpretable", "ungradable"];

/// The answer in a cell that declines to give one.
pub(super) fn abstention(cell: &str) -> Option<Answer> {
    let word = if cell.len() > 3 { flat(cell) } else { String::new() };
    match word.as_str() {
        word if cell == "?" || UNSURE.contains(&word) => Some(Answer::Unsure),
        word => UNREADABLE.contains(&word).then_some(Answer::Unreadable),
    }
}

/// Whether a column says yes or no, apart from abstentions and a few stray cells.
pub(super) fn says_yes_or_no(table: &Table, column: usize) -> bool {
    let profile = table.column(column).profile;
    let is_known = |cell: &str| cell::label(cell).is_some() || abstention(cell).is_some();
    profile.is_labels() || (profile.filled() > 0 && table.cells(column).all(is_known))
}

impl From<Label> for Answer {
    fn from(label: Label) -> Self {
        match label {
            Label::Positive => Self::YES,
            Label::Negative => Self::NO,
            Label::Uncertain => Self::Unsure,
            Label::Blank => Self::Missing,
        }
    }
}

/// The different cells of a finding, and how often each occurs.
pub(super) type Cells<'a> = BTreeMap<&'a str, usize>;

pub(super) struct Meanings<'a> {
    pub scale: AnswerScale,
    pub words: Vec<String>,
    labels: LabelWords<'a>,
    /// Whether yes and no keep their meaning, although another word was named as positive or negative.
    keeps_flags: bool,
}

impl<'a> Meanings<'a> {
    /// `are_rated` says that numbers are ratings, even if they are only 0 and 1.
    pub fn new(cells: &Cells, are_rated: bool, reading: &'a Reading, form: &Form) -> Self {
        let plain = LabelWords::new(reading);
        let given: Vec<(&str, usize)> = cells
            .iter()
            .map(|(&cell, &count)| (cell, count))
            .filter(|(cell, _)| declined(cell, plain).is_none())
            .collect();
        let count = |test: &dyn Fn(&str) -> bool| {
            given.iter().filter(|own| test(own.0)).map(|own| own.1).sum::<usize>()
        };
        let (all, numbers) = (count(&|_| true), count(&|cell| cell::number(cell).is_some()));

        // The label that is positive in a truth table need not be one of the readers', nor mean the same.
        let named = reading.positive.as_ref().or(reading.negative.as_ref());
        let is_told = named.is_some_and(|named| given.iter().any(|own| alike(own.0, named)))
            && (form.truth.is_none() || numbers == 0 || (given.len() <= 2 && !are_rated));
        let labels = if is_told { LabelWords::of_truth(reading) } else { plain };
        let understood = count(&|cell| labels.meaning(cell).is_some());
        let flags = count(&|cell| cell::number(cell).is_some() && labels.meaning(cell).is_some());
        let scale = form.scale.unwrap_or(match () {
            _ if is_told => AnswerScale::YesNo,
            _ if !form.grades.is_empty() || (are_rated && 2 * numbers > all) => AnswerScale::Ratings,
            // A few other numbers among 0 and 1 are asked about.
            _ if 2 * understood >= all && (numbers - flags) * 20 <= all => AnswerScale::YesNo,
            _ if 2 * numbers > all => AnswerScale::Ratings,
            _ => AnswerScale::Categories,
        });
        let mut words = Vec::new();
        match scale {
            AnswerScale::Categories => {
                let mut spellings = given;
                spellings
                    .sort_by_cached_key(|&(cell, count)| (in_counting_order(cell), std::cmp::Reverse(count)));
                spellings.dedup_by_key(|own| value_key(own.0));
                words.extend(spellings.into_iter().map(|own| own.0.to_owned()));
            }
            AnswerScale::Ratings => words.extend_from_slice(form.grades),
            AnswerScale::YesNo => {}
        }
        let keeps_flags = is_told
            && named.is_some_and(|named| cell::label(named).is_none() && cell::number(named).is_none());
        Self { scale, words, labels, keeps_flags }
    }

    pub fn check_size(&self, table: &Table, column: usize) -> Result<(), InputError> {
        if self.scale != AnswerScale::Categories || self.words.len() <= MAX_CATEGORIES {
            return Ok(());
        }
        let problem = format!(
            "There are {} different answers, and the limit is {MAX_CATEGORIES} categories.",
            self.words.len()
        );
        Err(table.error(problem, "Choose another column of answers.").in_column(table.name(column)))
    }

    pub fn read(&self, table: &Table, row: usize, column: usize) -> Result<Answer, InputError> {
        let cell = table.cell(row, column);
        let place = self.words.iter().position(|word| value_key(word) == value_key(cell));
        if let Some(answer) =
            place.map(|place| Answer::Given(place as f64)).or_else(|| declined(cell, self.labels))
        {
            return Ok(answer);
        }
        if self.scale == AnswerScale::YesNo {
            if let Some(label) =
                cell::label(cell).filter(|_| self.keeps_flags && self.labels.mapped(cell).is_none())
            {
                return Ok(label.into());
            }
            return self.labels.read(table, row, column).map(Answer::from).map_err(|mut error| {
                let other = match cell::number(cell) {
                    Some(_) => readers_choice("The answers are ratings", "scale", AnswerScale::Ratings),
                    None => readers_choice("The answers are categories", "scale", AnswerScale::Categories),
                };
                error.choices.push(other);
                error
            });
        }
        cell::number(cell)
            .filter(|_| self.words.is_empty())
            .map(|value| Answer::Given(value + 0.0))
            .ok_or_else(|| {
                let answers =
                    [(Label::Uncertain, "The reader was unsure"), (Label::Blank, "There is no answer")];
                let choices = answers
                    .map(|(meaning, label)| reading::Answer::Labels(Each(&[cell], meaning)).choice(label));
                let among = if self.words.is_empty() {
                    "a rating".to_owned()
                } else {
                    format!("one of {}", listed(&self.words))
                };
                let error = table.cell_error(
                    row,
                    column,
                    format!("{} is not {among}.", quoted(cell)),
                    "Correct the cell, or say what it means.",
                );
                error.asking(choices.into())
            })
    }
}

/// The answer in a cell that gives no value on any scale. "None" may be a category.
fn declined(cell: &str, labels: LabelWords) -> Option<Answer> {
    match labels.mapped(cell) {
        Some(label) => Some(Answer::from(label)).filter(|answer| answer.value().is_none()),
        None if cell::label(cell) == Some(Label::Blank) && !cell.eq_ignore_ascii_case("none") => {
            Some(Answer::Missing)
        }
        None => abstention(cell),
    }
}
