//! From the cells of all tables to each finding's answers.

use std::collections::HashMap;

use cxr_table::{InputError, Label, MAX_CLASSES, Shape, counted, quoted, within};

use super::cases::Cases;
use super::questions::Part;
use super::scale::{Cells, Meanings, abstention, says_yes_or_no};
use super::sessions::Sessions;
use super::sheets::Sheet;
use super::{Answer, AnswerScale, Finding, Form, MAX_ANSWERS, readers_choice};
use crate::notice::Notices;
use crate::read::{Items, LabelWords};
use crate::reading::{self, LabelPolicy};

/// What a finding is called when no table says which it is.
pub(super) const UNNAMED: &str = "finding";

pub(super) struct Tables<'a> {
    pub sheets: &'a [Sheet<'a>],
    pub cases: &'a Cases,
    pub sessions: &'a Sessions<'a>,
    pub form: &'a Form<'a>,
}

impl<'a> Tables<'a> {
    pub fn findings(
        &self,
        notices: &mut Notices,
        remarks: &mut Vec<String>,
    ) -> Result<Vec<Finding>, InputError> {
        let (questions, lists) = self.questions()?;
        let (file, reading) = (self.sheets[0].table().file(), self.sheets[0].columns.reading);
        within(file, questions.len(), MAX_CLASSES, "findings")?;
        let size =
            questions.len().saturating_mul(self.sessions.all.len()).saturating_mul(self.cases.ids.len());
        within(file, size, MAX_ANSWERS, "readers times cases times findings")?;

        let cells: Vec<Cells> = questions.values().map(|(.., parts)| self.cells(parts)).collect();
        let is_rated =
            |cells: &Cells| Meanings::new(cells, false, reading, self.form).scale == AnswerScale::Ratings;
        let has_ratings = cells.iter().any(is_rated);
        let (mut findings, mut repeats) = (Vec::new(), 0);
        for ((key, (name, is_heading, parts)), cells) in questions.into_iter().zip(&cells) {
            // Beside rated findings, one that is 1 throughout was rated lowest.
            let is_room = parts.iter().all(|part| self.sheets[part.sheet].keys.is_room);
            let are_rated = (is_room || has_ratings) && !has_zero(cells);
            let is_listed = parts.iter().any(|part| part.list.is_some());
            let form =
                Form { scale: is_listed.then_some(AnswerScale::YesNo).or(self.form.scale), ..*self.form };
            let meanings = Meanings::new(cells, are_rated, reading, &form);
            meanings.check_size(self.sheets[parts[0].sheet].table(), parts[0].column)?;
            self.check_one_scale(&parts, meanings.scale)?;
            let answers = self.answers(&key, &parts, &lists, &meanings, &mut repeats, notices)?;
            let name = if key.is_empty() { UNNAMED.to_owned() } else { name };
            findings.push(Finding {
                name,
                key,
                is_heading,
                scale: meanings.scale,
                words: meanings.words,
                answers,
            });
        }
        let rated = findings.iter().filter(|own| own.scale == AnswerScale::Ratings && own.words.is_empty());
        let values: Vec<f64> = rated.flat_map(Finding::values).collect();
        if let (None, [Some(lowest), Some(highest)]) =
            (self.form.scale, [f64::min, f64::max].map(|end| values.iter().copied().reduce(end)))
        {
            let other = readers_choice("They are categories, in no order", "scale", AnswerScale::Categories);
            notices.offer(
                file,
                format!(
                    "The answers are ratings from {lowest} to {highest}; the higher is the more abnormal."
                ),
                vec![other],
            );
        }
        if repeats > 0 {
            remarks.push(format!(
                "Counted once: {} that a reader gave twice, alike.",
                counted(repeats, "answer")
            ));
        }
        Ok(findings)
    }

    fn rows<'p>(&'p self, part: &'p Part) -> &'p [usize] {
        part.rows.as_deref().unwrap_or(&self.sheets[part.sheet].rows)
    }

    fn cells(&self, parts: &[Part]) -> Cells<'a> {
        let mut cells = Cells::new();
        for part in parts.iter().filter(|part| part.list.is_none()) {
            let table = self.sheets[part.sheet].table();
            self.rows(part)
                .iter()
                .for_each(|&row| *cells.entry(table.cell(row, part.column)).or_default() += 1);
        }
        cells
    }

    /// Refuses a column of yes and no beside others of ratings or categories, among which it would mean neither.
    fn check_one_scale(&self, parts: &[Part], scale: AnswerScale) -> Result<(), InputError> {
        if scale == AnswerScale::YesNo || self.form.scale.is_some() {
            return Ok(());
        }
        let table = |part: &Part| self.sheets[part.sheet].table();
        let (flags, others): (Vec<Part>, Vec<Part>) =
            parts.iter().cloned().partition(|part| says_yes_or_no(table(part), part.column));
        let is_odd = |part: &&Part| {
            let own = self.cells(std::slice::from_ref(part));
            let has_words =
                own.keys().any(|cell| Shape::of(cell) == Shape::Word && abstention(cell).is_none());
            has_words || (has_zero(&own) && !has_zero(&self.cells(&others)))
        };
        match (flags.iter().find(is_odd), others.first()) {
            (Some(odd), Some(other)) => {
                let kind = if scale == AnswerScale::Ratings { "ratings" } else { "categories" };
                let problem =
                    format!("These answers are yes or no, but those in {} are {kind}.", table(other).file());
                let error = table(odd).error(problem, "Give all readers of a finding one scale.");
                Err(error.in_column(table(odd).name(odd.column)))
            }
            _ => Ok(()),
        }
    }

    fn answers(
        &self,
        key: &str,
        parts: &[Part],
        lists: &[Items],
        meanings: &Meanings,
        repeats: &mut usize,
        notices: &mut Notices,
    ) -> Result<Vec<Vec<Answer>>, InputError> {
        let (sessions, cases) = (self.sessions.all.len(), self.cases.ids.len());
        let (mut answers, mut origins) =
            (vec![vec![Answer::Missing; cases]; sessions], vec![(0, 0); sessions * cases]);
        let (mut first_blank, mut filled) = (None, None);
        for part in parts {
            let sheet = &self.sheets[part.sheet];
            let (table, reading) = (sheet.table(), sheet.columns.reading);
            let listed = part
                .list
                .map(|at| (&lists[at], lists[at].labels(LabelWords::new(reading), &|own| own == key)));
            let mut read: HashMap<&str, Answer> = HashMap::new();
            for &row in self.rows(part) {
                let (cell, session) =
                    (table.cell(row, part.column), self.sessions.of(part.sheet, sheet, row, part.reader));
                let mut answer = match (read.get(cell), &listed) {
                    (Some(&known), _) => known,
                    (None, Some((items, labels))) => {
                        let label: Label = labels[items.cells.of_row[row] as usize];
                        abstention(cell).unwrap_or(label.into())
                    }
                    (None, None) => meanings.read(table, row, part.column)?,
                };
                read.insert(cell, answer);
                let may_mean_no = meanings.scale == AnswerScale::YesNo
                    && !sheet.keys.is_room
                    && self.sessions.all[session].is_first_reading();
                if answer == Answer::Missing && may_mean_no && table.find(super::BLANK_BECAUSE).is_none() {
                    match reading.blank {
                        Some(LabelPolicy::LeaveOut) => {}
                        Some(policy) => {
                            answer = Answer::Given((policy == LabelPolicy::Positive).into());
                            filled.get_or_insert(table.file());
                        }
                        None => _ = first_blank.get_or_insert((table, row, part.column)),
                    }
                }

                let case = self.cases.of_row[part.sheet][row] as usize;
                let (held, origin) = (&mut answers[session][case], &mut origins[session * cases + case]);
                match *held {
                    _ if answer == Answer::Missing => {}
                    Answer::Missing => (*held, *origin) = (answer, (part.sheet, row)),
                    // A row for each box, or for each finding that was seen.
                    _ if origin.0 == part.sheet && (listed.is_some() || sheet.columns.has_boxes()) => {
                        if answer.value() > held.value() {
                            *held = answer;
                        }
                    }
                    earlier if earlier == answer && origin.0 == part.sheet => *repeats += 1,
                    _ => return Err(self.given_twice(*origin, part, row, session)),
                }
            }
        }
        if let Some(file) = filled {
            notices
                .guess(file, "A reader's blank counts as an answer, by the setting for blank labels.".into());
        }
        match first_blank.filter(|_| !answers.iter().flatten().any(|&answer| answer == Answer::NO)) {
            Some((table, row, column)) => {
                let answers = [
                    (LabelPolicy::Negative, "Blank means no"),
                    (LabelPolicy::LeaveOut, "Blank means not read"),
                ];
                let choices = answers.map(|(policy, label)| reading::Answer::Blank(policy).choice(label));
                let problem = "No reader ever says no to this finding, but some cells are blank.";
                Err(table.cell_error(row, column, problem, "Say what a blank means.").asking(choices.into()))
            }
            None => Ok(answers),
        }
    }

    fn given_twice(
        &self,
        (first, first_row): (usize, usize),
        part: &Part,
        row: usize,
        session: usize,
    ) -> InputError {
        let (sheet, session) = (&self.sheets[part.sheet], &self.sessions.all[session]);
        let (table, id) =
            (sheet.table(), quoted(&self.cases.ids[self.cases.of_row[part.sheet][row] as usize]));
        if first != part.sheet {
            let arm = if session.arm.is_empty() {
                String::new()
            } else {
                format!(" in the arm {}", quoted(&session.arm))
            };
            let (reader, file) = (quoted(&session.name), &self.sheets[first].file.name);
            let problem =
                format!("The reader {reader} is given twice{arm}: {file} has their answer for {id} too.");
            return table
                .error(problem, "Keep only their latest file, or correct the reader's name.")
                .at_line(table.line(row));
        }
        // Whatever else tells the two rows apart may name the reader, or the arm.
        let differs = |&at: &usize| {
            at != part.column
                && table.cell(row, at) != table.cell(first_row, at)
                && !table.column(at).profile.has_decimals()
        };
        let (field, what) = if sheet.keys.reader.is_none() && part.reader.is_none() {
            ("reader_column", "reader")
        } else {
            ("arm_column", "arm")
        };
        let choice = |at: usize| {
            readers_choice(&format!("{} names the {what}", quoted(table.name(at))), field, table.name(at))
        };
        let problem = format!(
            "One reader has two answers for {id}: this one, and another on line {}.",
            table.line(first_row)
        );
        let error = table.cell_error(
            row,
            part.column,
            problem,
            &format!("Correct one of them, or choose the column that names the {what}."),
        );
        error.asking((0..table.width()).filter(differs).take(10).map(choice).collect())
    }
}

fn has_zero(cells: &Cells) -> bool {
    cells.keys().any(|cell| cxr_table::cell::number(cell) == Some(0.0))
}
