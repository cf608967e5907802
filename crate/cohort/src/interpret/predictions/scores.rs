//! The numbers of a prediction file, from any layout.

use std::collections::HashMap;

use cxr_sort::Arrange;
use cxr_table::{
    InputError, Label, MAX_CLASSES, MAX_SCORES, Mark, Table, cell, counted, is_no_finding, listed, quoted,
    within,
};

use crate::interpret::predictions::numbers::{Numbers, decision};
use crate::interpret::truth::labels::{Labels, classes_of_rows};
use crate::interpret::truth::merge::disagreement;
use crate::notice::Notices;
use crate::read::{Columns, Items, LabelWords, Layout, OutputNames, keyed};
use crate::reading::{Reading, Reduce, reduce_choices};
use crate::terms::{FailureReason, LeftOutReason};

/// A record holds all outputs for one image: a row, or in long form the rows of one id, model and run.
pub(crate) struct Records {
    pub of_row: Vec<u32>,
    /// The first row that takes part, if any does.
    pub first_row: Vec<u32>,
    /// Why each row takes no part, if it does not.
    pub excluded: Vec<Option<LeftOutReason>>,
}

impl Records {
    pub fn new(columns: &Columns<'_>, layout: &Layout, excluded: Vec<Option<LeftOutReason>>) -> Self {
        let table = columns.table;
        let rows = 0..table.row_count() as u32;
        if !matches!(layout, Layout::Long { .. }) {
            return Self { of_row: rows.clone().collect(), first_row: rows.collect(), excluded };
        }
        let keys = [columns.ids.first().map(|id| id.1), columns.model, columns.run];
        let mut seen = HashMap::new();
        let mut first_row: Vec<u32> = Vec::new();
        let record_of = |row: u32| {
            let key = keys.map(|column| column.map(|column| table.cell(row as usize, column)));
            let record = *seen.entry(key).or_insert(first_row.len());
            match first_row.get_mut(record) {
                None => first_row.push(row),
                Some(first) if excluded[*first as usize].is_some() => *first = row,
                Some(_) => {}
            }
            record as u32
        };
        let of_row = rows.map(record_of).collect();
        Self { of_row, first_row, excluded }
    }

    pub fn count(&self) -> usize {
        self.first_row.len()
    }

    pub fn row(&self, record: u32) -> usize {
        self.first_row[record as usize] as usize
    }

    pub fn kept_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.of_row.len()).filter(|&row| self.excluded[row].is_none())
    }
}

/// The outputs of a file.
pub(crate) struct Scores {
    pub outputs: Vec<ScoreOutput>,
    /// Whether cells name the predicted classes, so that a class never predicted does not appear.
    pub open: bool,
    /// What each record has in place of some or all of its scores, other than blanks.
    pub failures: Vec<Option<FailureReason>>,
}

pub(crate) struct ScoreOutput {
    pub name: String,
    pub key: String,
    /// Whether the name says which class this is.
    pub named: bool,
    pub column: usize,
    pub says_logit: bool,
    /// One for each record; NaN where it is missing.
    pub values: Vec<f64>,
    /// The model's own yes or no for each record.
    pub calls: Option<Vec<Option<bool>>>,
}

impl ScoreOutput {
    pub fn new(table: &Table, column: usize, name: Option<&str>, values: Vec<f64>) -> Self {
        let (key, own) = name.map_or_else(|| (String::new(), table.name(column).to_owned()), keyed);
        let says_logit = table.column(column).name.mark == Some(Mark::Logit);
        Self { name: own, key, named: name.is_some(), column, says_logit, values, calls: None }
    }

    pub fn has_blanks(&self) -> bool {
        self.values.iter().any(|value| value.is_nan())
    }

    pub fn rename(&mut self, name: &str) {
        (self.key, self.name) = keyed(name);
        self.named = true;
    }
}

impl Scores {
    pub fn read(
        columns: &Columns<'_>,
        layout: &Layout,
        records: &Records,
        labels: &Labels,
        reading: &Reading,
        notices: &mut Notices,
    ) -> Result<Self, InputError> {
        let table = columns.table;
        within(table.file(), layout.value_columns().len(), MAX_CLASSES, "outputs")?;
        layout.value_columns().iter().try_for_each(|&column| table.check_unique(column))?;
        let mut numbers = Numbers::new(table, reading);
        let mut open = false;
        let outputs = match *layout {
            Layout::Single(column) if !LabelWords::new(reading).cover(table.cells(column)) => {
                open = true;
                Self::from_names(table, column, labels, &mut numbers)?
            }
            Layout::Long { class, value } => {
                Self::from_long(columns, class, value, records, &mut numbers, reading)?
            }
            _ => Self::from_columns(table, layout.value_columns(), records, &mut numbers)?,
        };
        numbers.check_spelling()?;
        let mut failures = vec![None; records.count()];
        for row in records.kept_rows() {
            let failure = &mut failures[records.of_row[row] as usize];
            *failure = numbers.failures[row].max(*failure);
        }
        if let Some(word) = numbers.word {
            notices
                .guess(table.file(), format!("Words such as {} are read as a missing score.", quoted(word)));
        }
        let mut scores = Self { outputs, open, failures };
        if reading.score_columns.is_empty() {
            let names: Vec<&str> = layout.value_columns().iter().map(|&column| table.name(column)).collect();
            let text = match *layout {
                Layout::Long { class, .. } => format!(
                    "There is a row for each case and class: the class is in {}, its score in",
                    quoted(table.name(class))
                ),
                _ => format!("The predictions are in {}:", counted(names.len(), "column")),
            };
            notices.guess(table.file(), format!("{text} {}.", listed(&names)));
        }
        scores.name_outputs(table, reading, notices)?;
        Ok(scores)
    }

    fn from_columns(
        table: &Table,
        columns: &[usize],
        records: &Records,
        numbers: &mut Numbers<'_>,
    ) -> Result<Vec<ScoreOutput>, InputError> {
        let output = |(&column, values): (&usize, Vec<f64>)| {
            let name = &table.column(column).name;
            let class = Some(name.class.as_str()).filter(|_| !name.is_generic());
            ScoreOutput::new(table, column, class, values)
        };
        let mut outputs: Vec<ScoreOutput> =
            columns.iter().zip(table.short_fractions(columns)).map(output).collect();
        for (row, excluded) in records.excluded.iter().enumerate() {
            let is_unread = excluded.is_some() || numbers.failures[row] == Some(FailureReason::Status);
            for output in &mut outputs {
                let value = &mut output.values.as_mut_slice()[row];
                if is_unread {
                    *value = f64::NAN;
                } else if value.is_nan() {
                    *value = numbers.read(row, output.column)?;
                }
            }
        }
        Ok(outputs)
    }

    fn from_long(
        columns: &Columns<'_>,
        class: usize,
        value: usize,
        records: &Records,
        numbers: &mut Numbers<'_>,
        reading: &Reading,
    ) -> Result<Vec<ScoreOutput>, InputError> {
        let table = columns.table;
        let has_no_score =
            |row: usize| numbers.failures[row].is_some() || cell::number(table.cell(row, value)).is_none();
        let (names, class_of_row) = classes_of_rows(columns, class, &has_no_score)?;
        within(table.file(), names.len().saturating_mul(records.count()), MAX_SCORES, "scores")?;
        let output =
            |name: &String| ScoreOutput::new(table, value, Some(name), vec![f64::NAN; records.count()]);
        let mut outputs: Vec<ScoreOutput> = names.iter().map(output).collect();
        let place = |row: usize| (class_of_row[row] as usize, records.of_row[row] as usize);
        let mut is_used = vec![false; outputs.len()];
        for row in records.kept_rows() {
            let (score, (class, record)) = (numbers.read(row, value)?, place(row));
            let held = &mut outputs[class].values[record];
            if (*held - score).abs() > 0.0 && reading.reduce != Some(Reduce::Max) {
                let first = records.kept_rows().find(|&other| place(other) == (class, record)).unwrap_or(row);
                let id = columns.ids.first().map(|id| id.1);
                let error =
                    disagreement(table, id, [first, row], value, "Remove one of them, or take the highest.");
                return Err(error.asking(reduce_choices()[..1].to_vec()));
            }
            *held = held.max(score);
            is_used[class] = !names[class].is_empty();
        }
        Ok(outputs.into_iter().zip(is_used).filter_map(|(output, used)| used.then_some(output)).collect())
    }

    /// Predicted class names become a 0 or 1 for each class.
    fn from_names(
        table: &Table,
        column: usize,
        labels: &Labels,
        numbers: &mut Numbers<'_>,
    ) -> Result<Vec<ScoreOutput>, InputError> {
        let reading = numbers.reading;
        let mut known = OutputNames { keys: labels.vocabulary.clone(), unnamed: 0 };
        known.keys.arrange();
        let items = Items::new(table, column, &known)?;
        within(table.file(), items.classes.len().saturating_mul(table.row_count()), MAX_SCORES, "scores")?;
        let says_failed = |name: &str| cell::says_failed(name) && !known.has(&keyed(name).0);
        let is_word: Vec<bool> = items.cells.values.iter().map(|cell| says_failed(cell)).collect();
        for (failure, &cell) in numbers.failures.iter_mut().zip(&items.cells.of_row) {
            *failure = failure.or(is_word[cell as usize].then_some(FailureReason::Word));
        }
        let rows = || items.cells.of_row.iter().zip(&numbers.failures);
        let mut is_used = vec![false; is_word.len()];
        rows().for_each(|(&cell, failure)| is_used[cell as usize] |= failure.is_none());
        let is_named = |key: &str| {
            let said = items.labels(LabelWords::new(reading), &|own| own == key);
            said.iter().zip(&is_used).any(|(&label, &used)| used && label == Label::Positive)
        };
        let has_failures = is_used.contains(&false);
        let output = |key: &str, name: &str| {
            let said = items.labels(LabelWords::new(reading), &|own| own == key);
            let value = |cell: u32| decision(said[cell as usize], reading);
            let values = rows().map(|(&cell, failure)| failure.map_or(value(cell), |_| f64::NAN)).collect();
            let name =
                key.parse().ok().and_then(|at: usize| reading.classes.get(at)).map_or(name, String::as_str);
            ScoreOutput::new(table, column, Some(name), values)
        };
        let classes = items
            .classes
            .iter()
            .filter(|(key, name)| !is_no_finding(key) && cell::label(name) != Some(Label::Uncertain))
            .filter(|(key, _)| !has_failures || is_named(key));
        let mut outputs: Vec<ScoreOutput> = classes.map(|(key, name)| output(key, name)).collect();
        let is_known = |key: &String| known.has(key) || labels.classes.iter().any(|class| class.key == *key);
        let is_settled = |output: &ScoreOutput| {
            let mut settled = reading.unmatched.keys().chain(reading.class_map.values());
            is_known(&output.key) || settled.any(|name| keyed(name).0 == output.key)
        };
        // With no name left that could be a misspelling, the other classes were just never predicted.
        if outputs.iter().all(is_settled) {
            for class in &labels.classes {
                let is_label = known.keys.is_empty() || known.has(&class.key);
                if is_label
                    && (class.named || known.has(&class.key))
                    && outputs.iter().all(|output| output.key != class.key)
                {
                    outputs.push(output("", &class.name));
                }
            }
        }
        Ok(outputs)
    }

    /// Where each record has the score of only its best label, makes decisions of the labels.
    pub fn keep_top_labels(&mut self) -> bool {
        let count = self.outputs.len();
        let listed = |record: usize| {
            self.outputs.iter().map(move |output| output.values[record]).filter(|value| !value.is_nan())
        };
        let is_top = |record| {
            listed(record).count() <= 1
                && listed(record).all(|value| {
                    (1.0..=count as f64).contains(&(value * count as f64 + 1e-9).min(count as f64))
                })
        };
        if count < 2
            || !self.outputs.iter().all(|output| output.named)
            || !(0..self.failures.len()).all(is_top)
        {
            return false;
        }
        let has_label: Vec<bool> =
            (0..self.failures.len()).map(|record| listed(record).next().is_some()).collect();
        for output in &mut self.outputs {
            let values = output.values.iter_mut().zip(&has_label).filter(|(_, has)| **has);
            values.for_each(|(value, _)| *value = f64::from(!value.is_nan()));
        }
        true
    }

    /// Applies the user's names to outputs that have none, or only a number.
    fn name_outputs(
        &mut self,
        table: &Table,
        reading: &Reading,
        notices: &mut Notices,
    ) -> Result<(), InputError> {
        let names = &reading.classes;
        if names.is_empty() || self.open {
            return Ok(());
        }
        if self.outputs.iter().any(|output| output.named && output.key.parse::<u32>().is_err()) {
            if !names.iter().all(|name| self.outputs.iter().any(|output| output.key == keyed(name).0)) {
                notices.guess(
                    table.file(),
                    "The outputs have their own names, so the class names given are not used.".to_owned(),
                );
            }
            return Ok(());
        }
        if names.len() != self.outputs.len() {
            let problem = format!(
                "There are {} but {}.",
                counted(self.outputs.len(), "score column"),
                counted(names.len(), "class name")
            );
            return Err(table.error(problem, "Give one name for each column, in order."));
        }
        let mut numbers: Vec<Option<u32>> =
            self.outputs.iter().map(|output| output.key.parse().ok()).collect();
        let unsorted = numbers.clone();
        numbers.arrange();
        for (at, (output, number)) in self.outputs.iter_mut().zip(unsorted).enumerate() {
            output.rename(
                &names[if number.is_some() { numbers.partition_point(|other| *other < number) } else { at }],
            );
        }
        Ok(())
    }
}
