//! From the cells of all tables to each finding's answers.

use std::collections::{BTreeMap, HashMap};

use cxr_table::{InputError, Label, MAX_CLASSES, class_key, counted, is_no_finding, quoted, within};

use super::cases::Cases;
use super::layout::Places;
use super::scale::{Cells, Meanings, abstention, says_yes_or_no};
use super::sessions::Sessions;
use super::sheets::Sheet;
use super::{Answer, AnswerScale, Finding, Form, MAX_ANSWERS, readers_choice};
use crate::interpret::truth::labels::classes_of_rows;
use crate::notice::Notices;
use crate::read::{Items, LabelWords, OutputNames};
use crate::reading::{self, LabelPolicy};

/// What a finding is called when no table says which it is.
const UNNAMED: &str = "finding";

pub(super) struct Tables<'a> {
    pub sheets: &'a [Sheet<'a>],
    pub cases: &'a Cases,
    pub sessions: &'a Sessions<'a>,
    pub form: &'a Form<'a>,
}

/// Some cells that hold answers on one finding.
#[derive(Clone)]
struct Part<'a> {
    sheet: usize,
    column: usize,
    reader: Option<&'a str>,
    /// Its rows, if they are not all of the sheet's.
    rows: Option<Vec<usize>>,
    /// For a column that lists findings, its place among those.
    list: Option<usize>,
}

/// A finding's name, whether that is a heading, and its cells.
type Question<'a> = (String, bool, Vec<Part<'a>>);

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
            let are_rated =
                is_room || (has_ratings && !cells.keys().any(|cell| matches!(*cell, "0" | "0.0")));
            let is_listed = parts.iter().any(|part| part.list.is_some());
            let form =
                Form { scale: is_listed.then_some(AnswerScale::YesNo).or(self.form.scale), ..*self.form };
            let meanings = Meanings::new(cells, are_rated, reading, &form);
            meanings.check_size(self.sheets[parts[0].sheet].table(), parts[0].column)?;
            let answers = self.answers(&key, &parts, &lists, &meanings, &mut repeats)?;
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
        if self.form.scale.is_none() && findings.iter().any(|own| own.scale == AnswerScale::Ratings) {
            let other = readers_choice("They are categories, in no order", "scale", AnswerScale::Categories);
            notices.offer(
                file,
                "The answers are ratings, of which the higher is the more abnormal.".to_owned(),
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

    /// The findings by key, and the columns that list findings.
    fn questions(&self) -> Result<(BTreeMap<String, Question<'a>>, Vec<Items<'a>>), InputError> {
        let mut questions: BTreeMap<String, Question> = BTreeMap::new();
        let mut add = |name: &str, is_heading: bool, part: Part<'a>| {
            let key = if name.is_empty() { String::new() } else { class_key(name) };
            questions.entry(key).or_insert_with(|| (name.to_owned(), is_heading, Vec::new())).2.push(part);
        };
        let classes = self.form.truth.iter().flat_map(|truth| truth.1).map(|name| class_key(name));
        let outputs = OutputNames { keys: classes.collect(), unnamed: 0 };
        let outputs = OutputNames::new([&outputs], self.sheets[0].columns.reading);
        let (mut naming, mut is_list) = (Vec::new(), false);
        for (at, sheet) in self.sheets.iter().enumerate() {
            let (table, part) =
                (sheet.table(), |column| Part { sheet: at, column, reader: None, rows: None, list: None });
            match sheet.places {
                Places::Long { class, value } => {
                    let (names, of_row) = classes_of_rows(&sheet.columns, class, &|_| false)?;
                    let mut rows = vec![Vec::new(); names.len()];
                    sheet.rows.iter().for_each(|&row| rows[usize::from(of_row[row])].push(row));
                    for (name, rows) in names.iter().zip(rows).filter(|(_, rows)| !rows.is_empty()) {
                        add(
                            if name == UNNAMED { "" } else { name },
                            false,
                            Part { rows: Some(rows), ..part(value) },
                        );
                    }
                }
                Places::Columns(ref places) => {
                    for place in places {
                        let part = Part { reader: place.reader.as_deref(), ..part(place.column) };
                        let is_text = table.column(place.column).profile.is_text()
                            && !says_yes_or_no(table, place.column);
                        if place.finding.is_empty()
                            && is_text
                            && self.form.scale.is_none()
                            && self.form.grades.is_empty()
                        {
                            let items = Items::new(table, place.column, &outputs)?;
                            is_list |= items.is_list || sheet.columns.has_boxes();
                            naming.push((part, items));
                        } else {
                            add(&place.finding, true, part);
                        }
                    }
                }
            }
        }

        // Whoever lists findings says no to those that only others list.
        let is_finding = |(key, name): &&(String, String)| !is_no_finding(key) && abstention(name).is_none();
        let names = naming.iter().flat_map(|(_, items)| &items.classes).filter(is_finding);
        let names: BTreeMap<&String, &String> = names.rev().map(|(key, name)| (key, name)).collect();
        for (at, (part, _)) in naming.iter().enumerate() {
            match is_list {
                true => {
                    names.values().for_each(|name| add(name, false, Part { list: Some(at), ..part.clone() }))
                }
                false => add("", true, part.clone()),
            }
        }
        // A column such as "label" is about the only finding that the other tables name.
        if questions.len() == 2 && questions.contains_key("") {
            let sheets = |parts: &[Part]| Vec::from_iter(parts.iter().map(|part| part.sheet));
            let [unnamed, named] = [questions.first_key_value(), questions.last_key_value()]
                .map(|own| own.map_or(Vec::new(), |own| sheets(&own.1.2)));
            if unnamed.iter().all(|sheet| !named.contains(sheet)) {
                let parts = questions.remove("").map_or(Vec::new(), |own| own.2);
                questions.values_mut().for_each(|own| own.2.extend(parts.clone()));
            }
        }
        Ok((questions, naming.into_iter().map(|(_, items)| items).collect()))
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

    fn answers(
        &self,
        key: &str,
        parts: &[Part],
        lists: &[Items],
        meanings: &Meanings,
        repeats: &mut usize,
    ) -> Result<Vec<Vec<Answer>>, InputError> {
        let (sessions, cases) = (self.sessions.all.len(), self.cases.ids.len());
        let (mut answers, mut origins) =
            (vec![vec![Answer::Missing; cases]; sessions], vec![(0, 0); sessions * cases]);
        let mut first_blank = None;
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
                        Some(policy) => {
                            answer = policy.outcome().map_or(answer, |call| Answer::Given(call.into()))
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
