//! Tables of typed cells, and the footnotes that those call for.

use std::fmt;

use cxr_stats::{Difference, Estimate, Metric};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::number::{NumberStyle, count, listed, stated_percent};
use crate::results::Evaluation;

/// A row of anything that makes a cell.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($crate::present::table::Cell::from($cell)),*] };
}
pub(crate) use row;

/// A table of a [`Document`](crate::Document). The first cell of each row heads it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Table {
    pub topic: TableTopic,
    /// The model it is about, if it is about one.
    pub model: Option<usize>,
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    pub notes: Vec<Footnote>,
}

/// Text, or a number with its interval.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Cell {
    pub text: String,
    pub numeric: bool,
    /// Such as "91.7 to 97.6%".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<String>,
    /// The mark of its footnote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mark: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<CellSubject>,
}

/// What a cell stands for, so that the page can explain it or lead to it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "kind", content = "of", rename_all = "snake_case")]
pub enum CellSubject {
    Metric(Metric),
    Class(usize),
    Model(usize),
    /// A table of the ledger.
    Input(usize),
    Verdict(cxr_stats::Verdict),
    /// Cases that [`Study::cases`](crate::Study::cases) lists: model, class and cell.
    Cases((usize, usize, crate::results::judged::OutcomeCell)),
}

/// A line below a table.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Footnote {
    /// Present if only the cells with this mark are meant.
    pub mark: Option<String>,
    pub text: String,
}

/// A [`Table`] as plain text.
#[derive(Clone, Debug, Serialize, TS)]
pub struct TextTable {
    pub topic: TableTopic,
    /// The model it is about, if it is about one.
    pub model: Option<usize>,
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

/// What a table is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TableTopic {
    /// Rows scored and left out.
    Flow,
    /// Truth counts by class.
    Cohort,
    /// The protocol's leading metrics.
    Headlines,
    Criteria,
    /// The 2 x 2 counts, a row for each class.
    Counts,
    /// The leading metrics, a row for each class.
    Classes,
    /// The leading metrics, a row for each group of classes.
    Groups,
    /// Every other metric, for the only class or the mean over classes.
    OtherMetrics,
    /// Youden's point and the stated targets; exploratory.
    OperatingPoints,
    Subgroups,
    Leaderboard,
    Comparisons,
    /// Further metrics, a row for each class.
    MoreByClass,
    /// Whatever an analysis shows in its own section.
    Analysis,
}

impl Cell {
    pub(crate) fn number(text: impl Into<String>) -> Self {
        Self { text: text.into(), numeric: true, ..Self::default() }
    }

    /// A number, or "n/a".
    pub(crate) fn or_none(text: Option<String>) -> Self {
        Self::number(text.unwrap_or_else(|| "n/a".into()))
    }

    pub(crate) fn estimate(style: NumberStyle, estimate: &Estimate) -> Self {
        Self { interval: style.interval(estimate), ..Self::number(style.value(estimate)) }
    }

    pub(crate) fn difference(style: NumberStyle, difference: &Difference) -> Self {
        let (value, interval) = style.difference(difference);
        Self { interval, ..Self::number(value) }
    }

    pub(crate) fn about(self, subject: CellSubject) -> Self {
        Self { subject: Some(subject), ..self }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<u32> for Cell {
    fn from(number: u32) -> Self {
        Self::number(count(number))
    }
}

/// Such as "95.5% (91.7 to 97.6%) \[a\]".
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        self.interval.iter().try_for_each(|interval| write!(f, " ({interval})"))?;
        self.mark.iter().try_for_each(|mark| write!(f, " [{mark}]"))
    }
}

impl fmt::Display for Footnote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.mark.iter().try_for_each(|mark| write!(f, "[{mark}] "))?;
        f.write_str(&self.text)
    }
}

impl From<&Table> for TextTable {
    fn from(table: &Table) -> Self {
        Self {
            topic: table.topic,
            model: table.model,
            title: table.title.clone(),
            header: table.header.clone(),
            rows: table.rows.iter().map(|row| row.iter().map(Cell::to_string).collect()).collect(),
            notes: table.notes.iter().map(Footnote::to_string).collect(),
        }
    }
}

impl Table {
    pub(crate) fn new<S: Into<String>>(
        topic: TableTopic,
        title: impl Into<String>,
        header: impl IntoIterator<Item = S>,
    ) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        Self { topic, model: None, title: title.into(), header, rows: Vec::new(), notes: Vec::new() }
    }

    pub(crate) fn note(&mut self, text: impl Into<String>) {
        self.notes.push(Footnote { mark: None, text: text.into() });
    }

    /// Drops the columns that are not wanted.
    pub(crate) fn keep_columns(&mut self, wanted: impl Fn(usize) -> bool) {
        for column in (0..self.header.len()).rev().filter(|&column| !wanted(column)) {
            self.header.remove(column);
            self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }

    /// Marks the table as one model's, naming it in the title if there are others.
    pub(crate) fn about(mut self, evaluation: &Evaluation, model: usize) -> Self {
        if evaluation.models.len() > 1 {
            self.title = format!("{}: {}", self.title, evaluation.models[model].name);
        }
        Self { model: Some(model), ..self }
    }
}

/// Collects the methods and notes of a table's estimates, so that each is said once below it.
#[derive(Default)]
pub(crate) struct Footnotes {
    /// Each interval method with the columns that use it.
    methods: Vec<(&'static str, Vec<String>)>,
    notes: Vec<String>,
}

impl Footnotes {
    /// The cell for an estimate, with a mark if it has a note.
    pub fn cell(&mut self, column: &str, style: NumberStyle, estimate: Option<&Estimate>) -> Cell {
        let Some(estimate) = estimate else { return Cell::or_none(None) };
        if let Some(method) = estimate.method {
            let at = place(
                &mut self.methods,
                |(label, _)| *label == method.label(),
                || (method.label(), Vec::new()),
            );
            place(&mut self.methods[at].1, |known| known == column, || column.to_owned());
        }
        self.marked(Cell::estimate(style, estimate), estimate.note.as_deref())
    }

    pub fn marked(&mut self, cell: Cell, note: Option<&str>) -> Cell {
        Cell {
            mark: note.map(|note| mark(place(&mut self.notes, |known| known == note, || note.to_owned()))),
            ..cell
        }
    }

    /// Writes them below their table.
    pub fn close(self, table: Table, evaluation: &Evaluation) -> Table {
        self.close_at(table, evaluation.protocol.statistics.level)
    }

    /// The same for intervals at this level.
    pub fn close_at(self, mut table: Table, level: f64) -> Table {
        let methods: Vec<String> =
            self.methods.iter().map(|(label, columns)| format!("{label} for {}", listed(columns))).collect();
        if !methods.is_empty() {
            table.note(format!("In brackets, {} intervals: {}.", stated_percent(level), methods.join("; ")));
        }
        let footnote = |(at, note): (usize, &String)| Footnote {
            mark: Some(mark(at)),
            text: format!("{}.", note.trim_end_matches('.')),
        };
        table.notes.extend(self.notes.iter().enumerate().map(footnote));
        table
    }
}

/// The place of an item, which is added if it is new.
fn place<T>(items: &mut Vec<T>, is_it: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> usize {
    items.iter().position(is_it).unwrap_or_else(|| {
        items.push(new());
        items.len() - 1
    })
}

/// a to z, then aa, ab and so on.
fn mark(at: usize) -> String {
    let letter = char::from(b'a' + (at % 26) as u8);
    if at < 26 { letter.into() } else { format!("{}{letter}", mark(at / 26 - 1)) }
}
