//! Readers' answers: one table for each reader, or one for several, in any layout that truth can have.
//!
//! ```
//! use cxr_cohort::readings::{Answer, Form, Panel};
//! use cxr_cohort::{Reading, Source};
//!
//! let table = Source::open("readings.csv", b"id,reader,Effusion\na,Ann,yes\na,Bo,unsure\n")?;
//! let panel = Panel::read(&[&table], &[], &Reading::default(), &Form::default())?;
//! assert_eq!(panel.findings[0].answers, [[Answer::YES], [Answer::Unsure]]);
//! # Ok::<(), cxr_cohort::InputError>(())
//! ```

mod cases;
mod classes;
mod findings;
mod layout;
mod questions;
mod scale;
mod sessions;
mod sheets;
mod truth;

use cxr_table::{Choice, InputError, Source};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

pub(crate) use self::sessions::purpose;
pub use self::truth::Reference;
use crate::notice::{Guess, Notices};
use crate::reading::answer::flags;
use crate::reading::{LabelPolicy, Reading};

/// The column by which a truth table says that its blanks were left on purpose, and are never negative.
pub const BLANK_BECAUSE: &str = "blank_because";
/// The column in which a truth table says `assisted` or `second-look` of the cases that were labelled so.
pub const MADE_WITH: &str = "made_with";
/// The most readers in one study.
pub const MAX_READERS: usize = 200;
/// The most arms in one study.
pub const MAX_ARMS: usize = 20;
/// The most readers times arms times cases times findings.
pub const MAX_ANSWERS: usize = 20_000_000;
/// The most categories of one finding.
pub const MAX_CATEGORIES: usize = 50;

/// What readers answered with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AnswerScale {
    YesNo,
    /// Names in no order.
    Categories,
    /// Grades or ratings, of which the higher is the more abnormal.
    Ratings,
}

/// What the several columns of answers in one table stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AnswerColumns {
    Findings,
    Readers,
}

/// What the user says of the tables of readings. The rest is detected.
#[derive(Debug, Clone, Copy, Default)]
pub struct Form<'a> {
    pub reader_column: Option<&'a str>,
    pub arm_column: Option<&'a str>,
    pub reading_columns: &'a [String],
    pub columns: Option<AnswerColumns>,
    pub scale: Option<AnswerScale>,
    /// Grades that are words, the lowest first.
    pub grades: &'a [String],
    pub mixed_worklists: bool,
    /// The truth that the readers will be measured against, which may be one of their files, and its classes.
    pub truth: Option<(&'a Source, &'a [String])>,
}

/// What one reader said of one finding in one case.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Answer {
    Missing,
    Unsure,
    Unreadable,
    /// 1 for yes and 0 for no, a rating, or the place of a category.
    Given(f64),
}

impl Answer {
    pub const YES: Self = Self::Given(1.0);
    pub const NO: Self = Self::Given(0.0);

    pub fn value(self) -> Option<f64> {
        if let Self::Given(value) = self { Some(value) } else { None }
    }
}

/// One question that readers answered.
#[derive(Debug, Clone)]
pub struct Finding {
    pub name: String,
    /// Empty if the tables do not say which finding it is.
    key: String,
    /// Whether the name is a column's heading. A name from cells could be free text.
    pub is_heading: bool,
    pub scale: AnswerScale,
    /// The word for each value from 0: the categories, or grades that are words.
    pub words: Vec<String>,
    /// `answers[session][case]`.
    pub answers: Vec<Vec<Answer>>,
}

impl Finding {
    /// The same as yes or no, if it is that, or is rated and `from` says which ratings are yes.
    pub fn as_yes_no(&self, from: Option<f64>, unsure: LabelPolicy) -> Option<Self> {
        let from = match self.scale {
            AnswerScale::YesNo => 1.0,
            // Users count grades that are words from 1.
            AnswerScale::Ratings => from? - f64::from(!self.words.is_empty()),
            AnswerScale::Categories => return None,
        };
        let cut = |answer: &Answer| match (*answer, unsure.outcome()) {
            (Answer::Given(value), _) => Answer::Given(f64::from(value >= from)),
            (Answer::Unsure, Some(call)) => Answer::Given(f64::from(call)),
            (other, _) => other,
        };
        let answers = self.answers.iter().map(|own| own.iter().map(cut).collect()).collect();
        let (name, key) = (self.name.clone(), self.key.clone());
        Some(Self { name, key, scale: AnswerScale::YesNo, words: Vec::new(), answers, ..*self })
    }

    /// The different values that were given, ascending.
    pub fn values(&self) -> Vec<f64> {
        let mut values: Vec<f64> = self.answers.iter().flatten().filter_map(|own| own.value()).collect();
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        values
    }
}

/// What an arm is for, by its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// `unaided`, or any name that says nothing.
    Plain,
    /// The model's call was shown.
    Assisted,
    Adjudication,
    /// Only cases in which the model and the truth disagreed were read again.
    SecondLook,
}

/// One reader in one arm.
#[derive(Debug, Clone)]
pub struct Session {
    /// The same for one person in every arm. Readers are in the order of their files, and by name within one.
    pub reader: usize,
    /// An identifier: a cell, a heading, or a file's name.
    pub name: String,
    /// Empty if the tables name none.
    pub arm: String,
    pub purpose: Purpose,
    /// The first file that holds it.
    pub file: String,
    pub sha256: String,
}

impl Session {
    /// Whether it is a reading of the cases, and no second opinion on some of them.
    pub fn is_first_reading(&self) -> bool {
        matches!(self.purpose, Purpose::Plain | Purpose::Assisted)
    }
}

/// All the readings of a study. Cases are sorted by patient and then by id, and findings by name.
#[derive(Debug, Clone)]
pub struct Panel {
    pub ids: Vec<String>,
    /// Each case's patient, ascending from 0.
    pub patients: Vec<u32>,
    /// Each case's patient id; empty where it is unknown.
    pub patient_ids: Vec<String>,
    /// By arm, and then by reader.
    pub sessions: Vec<Session>,
    pub findings: Vec<Finding>,
    pub guesses: Vec<Guess>,
    /// What became of the rows. For the screen only.
    pub remarks: Vec<String>,
    /// The columns of the tables.
    pub columns: Vec<String>,
}

impl Panel {
    /// Everything in `adjudications` is an adjudicator's, unless its arm says that it is a second look.
    pub fn read(
        readings: &[&Source],
        adjudications: &[&Source],
        reading: &Reading,
        form: &Form,
    ) -> Result<Self, InputError> {
        let mut notices = Notices::default();
        let files = sheets::choose(readings, adjudications, reading, form, &mut notices)?;
        let sheets = sheets::open(&files, form, &mut notices)?;
        let cases = cases::Cases::gather(&sheets, &mut notices)?;
        let sessions = sessions::Sessions::gather(&sheets, form)?;
        sessions.check_second_opinions(&sheets, &cases)?;
        let mut remarks: Vec<String> = sheets.iter().map(sheets::Sheet::account).collect();
        let tables = findings::Tables { sheets: &sheets, cases: &cases, sessions: &sessions, form };
        let findings = tables.findings(&mut notices, &mut remarks)?;
        let mut columns: Vec<String> = files.iter().flat_map(|file| file.table.names()).cloned().collect();
        columns.sort();
        columns.dedup();
        let cases::Cases { ids, patients, patient_ids, .. } = cases;
        let (sessions, guesses) = (sessions.all, notices.guesses);
        Ok(Self { ids, patients, patient_ids, sessions, findings, guesses, remarks, columns })
    }

    /// Drops the sessions that are not wanted.
    pub fn keep(&mut self, is_wanted: impl Fn(&Session) -> bool) {
        for finding in &mut self.findings {
            let mut sessions = self.sessions.iter();
            finding.answers.retain(|_| sessions.next().is_some_and(&is_wanted));
        }
        self.sessions.retain(is_wanted);
    }
}

/// The answer that sets one field of the protocol's `readers`.
pub fn readers_choice(label: &str, field: &str, value: impl Serialize) -> Choice {
    let value = json!(value);
    let flag = flags(field, &value).join(" ");
    Choice { label: label.to_owned(), flag, patch: json!({ "readers": { field: value } }) }
}
