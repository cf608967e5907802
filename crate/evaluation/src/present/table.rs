//! Tables of formatted text, and the footnotes that their cells call for.

use cxr_stats::Estimate;
use serde::Serialize;
use ts_rs::TS;

use super::number::{NumberStyle, listed, stated_percent};
use crate::evaluation::Evaluation;

/// A table of formatted cells. The first cell of each row heads it.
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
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
}

impl TextTable {
    pub(super) fn new<S: Into<String>>(
        topic: TableTopic,
        title: impl Into<String>,
        header: impl IntoIterator<Item = S>,
    ) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        Self { topic, model: None, title: title.into(), header, rows: Vec::new(), notes: Vec::new() }
    }

    /// Marks the table as one model's, naming it in the title if there are others.
    pub(super) fn about(mut self, evaluation: &Evaluation, model: usize) -> Self {
        if evaluation.models.len() > 1 {
            self.title = format!("{}: {}", self.title, evaluation.models[model].name);
        }
        Self { model: Some(model), ..self }
    }
}

/// Collects the methods and notes of a table's estimates, so that each is said once below it.
#[derive(Default)]
pub(super) struct Footnotes {
    /// Each interval method with the columns that use it.
    methods: Vec<(&'static str, Vec<String>)>,
    notes: Vec<String>,
}

impl Footnotes {
    /// The cell for an estimate, with a mark such as \[a\] if it has a note.
    pub fn cell(&mut self, column: &str, style: NumberStyle, estimate: Option<&Estimate>) -> String {
        let Some(estimate) = estimate else { return "n/a".into() };
        if let Some(method) = estimate.method {
            let at = place(
                &mut self.methods,
                |(label, _)| *label == method.label(),
                || (method.label(), Vec::new()),
            );
            place(&mut self.methods[at].1, |known| known == column, || column.to_owned());
        }
        self.marked(style.estimate(estimate), estimate.note.as_deref())
    }

    pub fn marked(&mut self, text: String, note: Option<&str>) -> String {
        match note {
            Some(note) => format!(
                "{text} [{}]",
                mark(place(&mut self.notes, |known| known == note, || note.to_owned()))
            ),
            None => text,
        }
    }

    pub fn lines(self, evaluation: &Evaluation) -> Vec<String> {
        let methods: Vec<String> =
            self.methods.iter().map(|(label, columns)| format!("{label} for {}", listed(columns))).collect();
        let level = stated_percent(evaluation.protocol.statistics.level);
        let intervals =
            (!methods.is_empty()).then(|| format!("In brackets, {level} intervals: {}.", methods.join("; ")));
        let notes = self
            .notes
            .iter()
            .enumerate()
            .map(|(at, note)| format!("[{}] {}.", mark(at), note.trim_end_matches('.')));
        intervals.into_iter().chain(notes).collect()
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
