//! The tables of readers' figures, and of a model's distance from them.

use cxr_stats::readers::Inference;
use cxr_stats::{Difference, Metric, Verdict};

use super::measure::{COUNTS, MATCHED, METRICS};
use super::result::{AgainstReaders, ModelGap};
use crate::present::number::{NumberStyle, count, listed, p_value, stated_percent};
use crate::present::table::{Cell, Footnotes, Table, TableTopic, row};

/// `None` is the average one.
pub(crate) fn reader_name(reader: Option<usize>) -> String {
    reader.map_or_else(|| "Average reader".to_owned(), |at| format!("Reader {}", at.saturating_add(1)))
}

/// "Reader 2", or "Readers 1 and 3".
pub(crate) fn reader_names(readers: &[usize]) -> String {
    let numbers: Vec<String> = readers.iter().map(|at| (at + 1).to_string()).collect();
    format!("Reader{} {}", if readers.len() == 1 { "" } else { "s" }, listed(&numbers))
}

pub(super) fn inferiority(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Met => "non-inferior",
        Verdict::NotMet => "inferior",
        Verdict::Inconclusive => "inconclusive",
    }
}

pub(super) fn measure_name(metric: Metric) -> &'static str {
    match metric {
        Metric::Auroc => "AUROC",
        Metric::Sensitivity => "Sensitivity",
        Metric::Specificity => "Specificity",
        Metric::SensitivityAtSpecificity => "Sensitivity at the reader's specificity",
        _ => "Specificity at the reader's sensitivity",
    }
}

pub(super) fn style(metric: Metric) -> NumberStyle {
    NumberStyle::of(metric, false)
}

pub(super) fn difference(metric: Metric, Inference { estimate, .. }: &Inference) -> Cell {
    let (value, lower, upper) = (estimate.value, estimate.lower, estimate.upper);
    Cell::difference(style(metric), &Difference { value, lower, upper, ..Difference::default() })
}

/// What the places in a result stand for.
pub(super) struct Words<'a> {
    pub against: &'a AgainstReaders,
    pub classes: Vec<&'a str>,
    /// One empty name if there is only one arm.
    pub arms: Vec<&'a str>,
    pub level: f64,
    pub margin: Option<f64>,
}

impl Words<'_> {
    /// The headings of the columns that say which class and arm a row is about.
    fn headings(&self) -> impl Iterator<Item = &'static str> {
        [(self.classes.len() > 1).then_some("Finding"), (self.arms.len() > 1).then_some("Arm")]
            .into_iter()
            .flatten()
    }

    pub fn place(&self, class: usize, arm: usize) -> Vec<Cell> {
        let own = [(&self.classes, class), (&self.arms, arm)].into_iter().filter(|own| own.0.len() > 1);
        own.map(|(names, at)| names.get(at).copied().unwrap_or_default().into()).collect()
    }

    /// Says what the brackets hold, and writes the footnotes.
    pub fn close(&self, mut table: Table, notes: Footnotes, methods: &str) -> Table {
        table.note(format!("In brackets, {} intervals. {methods}", stated_percent(self.level)));
        notes.close_at(table, self.level)
    }

    pub fn figures(&self) -> Table {
        let has = |metric: Metric| self.against.figures.iter().any(|own| own.metric == metric);
        let metrics: Vec<Metric> = METRICS.into_iter().filter(|&metric| has(metric)).collect();
        let counts = if has(Metric::Tp) { &["Found", "Missed", "False alarms", "Cleared"][..] } else { &[] };
        let header = self
            .headings()
            .chain(["Reader"])
            .chain(metrics.iter().copied().map(measure_name))
            .chain(counts.iter().copied());
        let (mut table, mut notes) =
            (Table::new(TableTopic::Analysis, "The readers", header), Footnotes::default());
        for (class, arm) in
            (0..self.classes.len()).flat_map(|class| (0..self.arms.len()).map(move |arm| (class, arm)))
        {
            for reader in self.against.readers_of(class, arm) {
                let figure = |metric: Metric| self.against.figure(class, arm, reader, metric);
                let mut cells = [self.place(class, arm), row![reader_name(reader)]].concat();
                cells.extend(metrics.iter().map(|&metric| match figure(metric) {
                    Some(own) => notes.marked(Cell::estimate(style(metric), own), own.note.as_deref()),
                    None => Cell::or_none(None),
                }));
                let number = |&metric: &Metric| {
                    Cell::number(
                        figure(metric)
                            .and_then(|own| own.value)
                            .map_or(String::new(), |value| count(value as u32)),
                    )
                };
                table.rows.push(cells.into_iter().chain(COUNTS[..counts.len()].iter().map(number)).collect());
            }
        }
        let mut table = self.close(table, notes, "A reader's allow for the choice of patients, and the average reader's for the choice of readers too.");
        self.against
            .positive_from
            .iter()
            .for_each(|from| table.note(format!("A rating of {from} or more counts as yes.")));
        table
    }

    /// A model minus the average reader.
    pub fn average_gaps(&self, model: usize) -> Table {
        let header = self.headings().chain(["Measure", "Model", "Readers", "Model minus readers", "p"]);
        let mut table = Table::new(
            TableTopic::Analysis,
            "The model against the average reader",
            header.chain(self.margin.map(|_| "Against the margin")),
        );
        let mut notes = Footnotes::default();
        for own in self.against.gaps.iter().filter(|own| own.model == model && own.reader.is_none()) {
            let number =
                |value: Option<f64>| Cell::or_none(value.map(|value| style(own.metric).number(value)));
            let readers = own
                .of_model
                .value
                .zip(own.difference.estimate.value)
                .map(|(model, gap)| (model - gap).clamp(0.0, 1.0));
            let at_threshold = if matches!(own.metric, Metric::Sensitivity | Metric::Specificity) {
                " at the model's threshold"
            } else {
                ""
            };
            let gap = notes
                .marked(difference(own.metric, &own.difference), own.difference.estimate.note.as_deref());
            let cells = row![
                format!("{}{at_threshold}", measure_name(own.metric)),
                number(own.of_model.value),
                number(readers),
                gap,
                Cell::number(p_value(own.difference.p))
            ];
            let verdict = self.margin.map(|_| Cell::from(own.non_inferior.map_or("", inferiority)));
            table.rows.push(self.place(own.class, own.arm).into_iter().chain(cells).chain(verdict).collect());
        }
        let mut table = self.close(table, notes, "Each comparison is on the cases that both answered. An interval that holds 0 does not show that the two are alike.");
        self.margin_note(&mut table);
        table
    }

    pub fn margin_note(&self, table: &mut Table) {
        self.margin.iter().for_each(|margin| {
            table.note(format!(
                "Non-inferior: the whole interval lies above -{margin} (-{}).",
                style(Metric::Sensitivity).distance(*margin)
            ))
        });
    }

    /// A model minus each reader.
    pub fn reader_gaps(&self, model: usize) -> Table {
        let gaps: Vec<&ModelGap> =
            self.against.gaps.iter().filter(|own| own.model == model && own.reader.is_some()).collect();
        let has = |metric: &Metric| gaps.iter().any(|own| own.metric == *metric);
        let second = if has(&MATCHED[0]) { &MATCHED[..] } else { &METRICS[1..] };
        let metrics: Vec<Metric> = METRICS[..1].iter().chain(second).copied().filter(has).collect();
        let header = self.headings().chain(["Reader"]).chain(metrics.iter().copied().map(measure_name));
        let (mut table, mut notes) =
            (Table::new(TableTopic::Analysis, "The model minus each reader", header), Footnotes::default());
        for group in
            gaps.chunk_by(|a, b| (a.class, a.arm) == (b.class, b.arm)).filter(|_| self.against.readers > 1)
        {
            for first in group.iter().filter(|own| own.metric == group[0].metric) {
                let cell = |&metric: &Metric| match group
                    .iter()
                    .find(|own| (own.reader, own.metric) == (first.reader, metric))
                {
                    Some(own) => notes
                        .marked(difference(metric, &own.difference), own.difference.estimate.note.as_deref()),
                    None => Cell::or_none(None),
                };
                let cells: Vec<Cell> = metrics.iter().map(cell).collect();
                table.rows.push(
                    [self.place(first.class, first.arm), row![reader_name(first.reader)], cells].concat(),
                );
            }
        }
        self.close(table, notes, "They hold for that reader alone.")
    }
}
