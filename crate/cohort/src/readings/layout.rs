//! Which columns of a table say who read and in which arm, and which hold the answers.

use std::collections::HashSet;

use cxr_table::{Distinct, InputError, Mark, Table, cell, class_key, flat, listed, quoted, tick_box};

use super::scale::{abstention, says_yes_or_no};
use super::{AnswerColumns, Form, MAX_CATEGORIES, readers_choice};
use crate::notice::Notices;
use crate::read::Columns;
use crate::reading::ColumnRole;

const READERS: &[&str] =
    &["reader", "rater", "radiologist", "annotator", "observer", "coder", "grader", "rad"];
/// Names that are arms only if a case was read under several of their values, or the file under one.
const ARMS: &[&str] = &["modality", "treatment", "session", "mode", "phase"];
const ANSWERS: &[&str] = &["rating", "reading", "answer", "response", "grade", "call", "read", "opinion"];
const TRUTHS: &[&str] =
    &["truth", "groundtruth", "gt", "ytrue", "reference", "referencestandard", "goldstandard", "consensus"];
const RECORDS: &[&str] = &[
    "seconds",
    "duration",
    "readingtime",
    "timestamp",
    "worklist",
    "stratum",
    "blankbecause",
    "madewith",
    "remark",
    "remarks",
    "note",
    "notes",
    "comment",
    "comments",
];

pub(super) struct Keys {
    pub id: Option<usize>,
    pub reader: Option<usize>,
    pub arm: Option<usize>,
    pub worklist: Option<usize>,
    /// Whether the reading room wrote the table. Its blanks are then unread, and its numbers ratings.
    pub is_room: bool,
}

/// A column of answers.
pub(super) struct Place {
    pub column: usize,
    /// Empty if the heading names none.
    pub finding: String,
    /// The reader, if the heading names one.
    pub reader: Option<String>,
}

pub(super) enum Places {
    Columns(Vec<Place>),
    /// A row for each case and finding.
    Long {
        class: usize,
        value: usize,
    },
}

impl Keys {
    pub fn find(columns: &Columns, form: &Form, notices: &mut Notices) -> Result<Self, InputError> {
        let table = columns.table;
        let is_room = ["id", "reader", "arm", "worklist"].iter().all(|name| table.find(name).is_some());
        let open = || {
            (0..table.width())
                .filter(|&at| columns.chosen[at].is_none() && table.column(at).profile.filled() > 0)
        };
        let name = |at: usize| table.column(at).name.flat.as_str();
        let tells_apart =
            |at: usize| columns.varies_within_id(at) || table.cells(at).all(|cell| cell == table.cell(0, at));
        let is_reader = |&at: &usize| {
            let stem = ["id", "name", "number", "no"].iter().find_map(|end| name(at).strip_suffix(end));
            // A column headed "Radiologist" may hold what was read.
            (READERS.contains(&stem.unwrap_or(name(at))) || table.column(at).name.is_reader())
                && (tells_apart(at) || !(says_yes_or_no(table, at) || columns.says_normal(at)))
        };
        let is_arm = |&at: &usize| name(at) == "arm" || (ARMS.contains(&name(at)) && tells_apart(at));
        let chosen = |name: Option<&str>| table.find(name?);
        let reader = chosen(form.reader_column).or_else(|| open().find(is_reader));
        let arm =
            chosen(form.arm_column).or_else(|| open().filter(is_arm).min_by_key(|&at| name(at) != "arm"));
        for (column, what) in [(reader, "Readers"), (arm, "Arms")] {
            if let Some(column) = column.filter(|&at| columns.chosen[at].is_none() && !is_room) {
                notices.guess(
                    table.file(),
                    format!("{what} are taken from the column {}.", quoted(table.name(column))),
                );
            }
        }
        let id = match columns.with_role(ColumnRole::Id).next() {
            None if is_room => table.find("id"),
            _ => columns.ids.iter().map(|id| id.1).find(|&at| Some(at) != reader && Some(at) != arm),
        };
        Ok(Self { id, reader, arm, worklist: table.find("worklist"), is_room })
    }

    /// Whether some reader has two rows for one case in one arm.
    pub fn repeat(&self, table: &Table) -> bool {
        let mut seen = HashSet::new();
        let key = |row| [self.id, self.reader, self.arm].map(|column| column.map(|at| table.cell(row, at)));
        self.id.is_some() && !(0..table.row_count()).all(|row| seen.insert(key(row)))
    }
}

impl Places {
    /// `known` are the names of the truth's classes, and of the findings in earlier tables.
    pub fn find(
        columns: &Columns,
        keys: &Keys,
        form: &Form,
        known: &[String],
        (is_truth, is_alone): (bool, bool),
        notices: &mut Notices,
    ) -> Result<Self, InputError> {
        let table = columns.table;
        let known: Vec<String> =
            known.iter().filter(|name| !name.is_empty()).map(|name| class_key(name)).collect();
        let is_finding =
            |at: usize| table.column(at).name.is_finding() || known.contains(&table.column(at).name.key);
        let of_finding =
            |column: usize| Place { column, finding: finding_in(table.name(column)), reader: None };
        let open = candidates(columns, keys, is_truth);
        let chosen: Vec<usize> =
            (columns.with_role(ColumnRole::Truth).chain(columns.with_role(ColumnRole::Score))).collect();
        if keys.is_room && chosen.is_empty() {
            let is_answer = |cell: &str| {
                cell::label(cell).is_some() || cell::number(cell).is_some() || abstention(cell).is_some()
            };
            let (found, added): (Vec<usize>, Vec<usize>) = open.iter().partition(|&&at| {
                is_finding(at)
                    || table.cells(at).any(|cell| !cell.is_empty() && is_answer(cell))
                    || table.column(at).profile.filled() == 0
            });
            if !added.is_empty() {
                let names = listed(&Vec::from_iter(added.iter().map(|&at| table.name(at))));
                notices.guess(table.file(), format!("These columns hold no answers: {names}."));
            }
            if !found.is_empty() {
                return Ok(Self::Columns(found.into_iter().map(of_finding).collect()));
            }
        }
        let mut guess = |text: String| notices.guess(table.file(), text);
        let names = |columns: &[usize]| listed(&Vec::from_iter(columns.iter().map(|&at| table.name(at))));
        let those =
            |test: &dyn Fn(usize) -> bool| Vec::from_iter(open.iter().copied().filter(|&at| test(at)));
        let is_answer = |at: usize| finding_in(table.name(at)).is_empty();

        let is_class =
            |at: usize| table.column(at).profile.is_text() && table.column(at).name.label_rank().is_some();
        let class = columns.with_role(ColumnRole::Class).next().or(those(&is_class).first().copied());
        let values =
            if chosen.is_empty() { those(&|at| is_answer(at) && Some(at) != class) } else { chosen.clone() };
        if let (Some(class), &[value]) = (class, &values[..])
            && class != value
            && (columns.chosen[class].is_some()
                || says_yes_or_no(table, value)
                || table.cells(class).all(|cell| known.contains(&class_key(cell)))
                || (keys.repeat(table) && !columns.has_boxes()))
        {
            guess(format!("The finding is in {}, and the answer in {}.", names(&[class]), names(&[value])));
            return Ok(Self::Long { class, value });
        }

        let may_name_readers = keys.reader.is_none() && form.columns != Some(AnswerColumns::Findings);
        let by_reader = those(&|at| may_name_readers && reader_in(table.name(at)).is_some());
        let is_filled = |at: usize| table.column(at).profile.filled() > 0;
        let is_few = |at: usize| Distinct::up_to(MAX_CATEGORIES, table.cells(at)).is_some();
        let flags = those(&|at| says_yes_or_no(table, at));
        let named = those(&|at| is_finding(at) || (!flags.is_empty() && flags.contains(&at)));
        let tiers = [
            chosen.clone(),
            by_reader,
            if named.iter().any(|&at| is_finding(at)) { named.clone() } else { Vec::new() },
            those(&|at| is_answer(at) && is_filled(at)),
            named,
            those(&|at| table.is_numeric(at)),
            those(&|at| is_filled(at) && is_few(at)),
        ];
        let Some(found) = tiers.into_iter().find(|tier| !tier.is_empty()) else {
            let fix = format!("Choose the column of answers among {}.", listed(table.names()));
            return Err(table.error("No column of readings was found.", fix));
        };
        found.iter().try_for_each(|&at| table.check_unique(at))?;
        if chosen.is_empty() {
            guess(format!("The readings are in {}.", names(&found)));
        }

        let in_heading = |&column: &usize| {
            let (reader, rest) = reader_in(table.name(column)).filter(|_| may_name_readers)?;
            Some(Place { column, finding: finding_in(&rest), reader: Some(reader) })
        };
        if let Some(places) = found.iter().map(in_heading).collect() {
            return Ok(Self::Columns(places));
        }
        if may_name_readers && found.len() > 1 && is_alone {
            if form.columns == Some(AnswerColumns::Readers) {
                let place = |column| Place {
                    column,
                    finding: String::new(),
                    reader: Some(table.name(column).to_owned()),
                };
                return Ok(Self::Columns(found.into_iter().map(place).collect()));
            }
            if !found.iter().any(|&at| is_finding(at)) {
                let answers = [
                    ("Each is a reader", AnswerColumns::Readers),
                    ("Each is a finding", AnswerColumns::Findings),
                ];
                let choices = answers.map(|(label, value)| readers_choice(label, "columns", value));
                let problem = format!("The columns {} could be readers or findings.", names(&found));
                return Err(table.error(problem, "Say which they are.").asking(choices.into()));
            }
        }
        if found.iter().filter(|&&at| is_answer(at)).count() > 1 {
            let choice = |&at: &usize| readers_choice(table.name(at), "reading_columns", [table.name(at)]);
            let problem = format!("The answers could be in any of {}.", names(&found));
            return Err(table
                .error(problem, "Choose one column.")
                .asking(found.iter().map(choice).collect()));
        }
        Ok(Self::Columns(found.into_iter().map(of_finding).collect()))
    }

    /// The readers that the columns name, or else one `None`.
    pub fn headings(&self) -> Vec<Option<&str>> {
        match self {
            Self::Columns(places) if self.names_readers() => {
                places.iter().map(|own| own.reader.as_deref()).collect()
            }
            _ => vec![None],
        }
    }

    pub fn names_readers(&self) -> bool {
        matches!(self, Self::Columns(places) if places.iter().any(|place| place.reader.is_some()))
    }
}

/// The columns that may be taken for answers unasked.
fn candidates(columns: &Columns, keys: &Keys, is_truth: bool) -> Vec<usize> {
    let table = columns.table;
    let name = |at: usize| table.column(at).name.flat.as_str();
    let mut open: Vec<usize> = match keys.is_room {
        true => {
            (0..table.width()).filter(|&at| columns.chosen[at].is_none() && !columns.is_key(at)).collect()
        }
        false => columns.free().collect(),
    };
    open.retain(|&at| ![keys.id, keys.reader, keys.arm].contains(&Some(at)) && !RECORDS.contains(&name(at)));
    // The truth is the same for every reader of a case.
    let is_the_truth = |at: usize| {
        TRUTHS.contains(&name(at))
            || (is_truth
                && keys.reader.is_some_and(|reader| columns.varies_within_id(reader))
                && !columns.varies_within_id(at))
    };
    let others: Vec<usize> = open.iter().copied().filter(|&at| !is_the_truth(at)).collect();
    // A truth table may be given as one reader's.
    if others.is_empty() && keys.reader.is_none() { open } else { others }
}

/// The finding that a heading names: none for `rating`, and `Effusion` for `label_Effusion`.
fn finding_in(heading: &str) -> String {
    let name = cxr_table::Name::new(heading);
    if name.is_generic()
        || name.label_rank().is_some()
        || name.is_reader()
        || ANSWERS.contains(&name.key.as_str())
        || heading.starts_with("column ")
    {
        return String::new();
    }
    let has_mark = name.mark.is_some_and(|mark| mark != Mark::Filler) || tick_box(heading).is_some();
    if has_mark { name.class } else { heading.to_owned() }
}

/// The reader in a heading such as `rater_1`, `R2` or `Effusion (reader B)`, and the rest of it.
fn reader_in(heading: &str) -> Option<(String, String)> {
    let words: Vec<&str> =
        heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    (0..words.len()).find_map(|at| {
        let word = flat(words[at]);
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let end = match READERS.contains(&stem) {
            is_reader if stem.len() < word.len() && (is_reader || stem == "r") => at + 1,
            true if words.get(at + 1).is_some_and(|next| !["id", "name"].contains(&flat(next).as_str())) => {
                at + 2
            }
            _ => return None,
        };
        Some((words[at..end].join(" "), [&words[..at], &words[end..]].concat().join(" ")))
    })
}
