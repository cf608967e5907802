//! The columns of estimates that several tables share.

use cxr_stats::{Estimate, Metric, MetricBasis, Scope};

use super::number::count;
use super::table::{Cell, Footnotes, Table, TableTopic};
use crate::analyses::sample::section::with_note;
use crate::protocol::Headline;
use crate::results::Evaluation;
use crate::results::scoped::Scoped;

/// What a model that ignores the image scores.
pub(super) fn yardstick(metric: Metric) -> Option<Metric> {
    match metric {
        Metric::Accuracy => Some(Metric::MajorityBaseline),
        Metric::TopLabelAccuracy => Some(Metric::TopLabelBaseline),
        Metric::AveragePrecision | Metric::PrAucTrapezoid => Some(Metric::Prevalence),
        _ => None,
    }
}

/// Columns of estimates: the protocol's headlines, each followed by its yardstick.
pub(crate) struct Columns<'a> {
    evaluation: &'a Evaluation,
    headlines: Vec<Headline>,
    /// What the columns are named for.
    scope: Scope,
    pub names: Vec<String>,
    pub footnotes: Footnotes,
}

impl<'a> Columns<'a> {
    pub fn new(evaluation: &'a Evaluation, leading: Vec<Headline>, scope: Scope) -> Self {
        let mut headlines: Vec<Headline> = Vec::new();
        for headline in leading {
            let beside = yardstick(headline.metric).map(Headline::plain);
            for column in [headline].into_iter().chain(beside) {
                if headlines.iter().all(|known| known.metric != column.metric) {
                    headlines.push(column);
                }
            }
        }
        let names = headlines.iter().map(|headline| evaluation.headline_name(headline, scope)).collect();
        Self { evaluation, headlines, scope, names, footnotes: Footnotes::default() }
    }

    pub fn cells(&mut self, estimates: &Scoped<Estimate>, scope: Scope) -> Vec<Cell> {
        // A mean over classes has other intervals than the classes above it.
        let is_mean = matches!((self.scope, scope), (Scope::Class(_), Scope::Macro));
        let columns = self.headlines.iter().zip(&self.names).map(|(headline, name)| {
            let (style, estimate) =
                (self.evaluation.headline_style(headline), estimates.get(scope, headline.metric));
            match estimate.filter(|_| headline.metric.basis() == MetricBasis::Truth) {
                Some(yardstick) => Cell::number(style.value(yardstick)),
                None => self.footnotes.cell(if is_mean { "the means" } else { name }, style, estimate),
            }
        });
        columns.collect()
    }

    /// Such as "24 / 200", for a class.
    pub fn positives(estimates: &Scoped<Estimate>, scope: Scope) -> Cell {
        let share = estimates.get(scope, Metric::Prevalence).filter(|_| matches!(scope, Scope::Class(_)));
        let positives = estimates.get(scope, Metric::Sensitivity);
        let text =
            positives.zip(share).map(|(positives, all)| format!("{} / {}", count(positives.n), count(all.n)));
        Cell::number(text.unwrap_or_default())
    }

    /// Writes the footnotes below the table.
    pub fn close(self, table: Table) -> Table {
        self.footnotes.close(with_note(table, self.evaluation), self.evaluation)
    }

    pub fn table(&self, topic: TableTopic, title: &str, first: &[&str]) -> Table {
        Table::new(topic, title, first.iter().copied().chain(self.names.iter().map(String::as_str)))
    }
}
