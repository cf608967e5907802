//! The tables that papers print, each with a row for every model in the leaderboard's order.

use cxr_stats::{Estimate, Metric, Note, Scope};

use super::result::Leaderboard;
use crate::analyses::subgroups::result::SubgroupColumn;
use crate::present::document::Section;
use crate::present::number::{NumberStyle, count, counted};
use crate::present::table::{Cell, Footnotes, Table, TableTopic, row};
use crate::present::terms::in_sentence;
use crate::protocol::Headline;
use crate::results::judged::RunSpread;
use crate::results::scoped::Scoped;
use crate::results::{Evaluation, ModelResult};

pub(crate) fn section(evaluation: &Evaluation) -> Option<Section> {
    let board = evaluation.leaderboard.as_ref()?;
    let (paper, mut section) = (Paper { evaluation, board }, Section::new("paper", "Models side by side"));
    let mut tables = Vec::new();
    tables.extend((!evaluation.is_binary()).then(|| paper.by_class()));
    tables.extend((!evaluation.groups.is_empty()).then(|| paper.by_group()));
    let shown = evaluation.subgroups.iter().filter(|column| !column.levels.is_empty());
    tables.extend(shown.map(|column| paper.by_subgroup(column)));
    tables.extend(evaluation.models.iter().any(|model| model.runs > 1).then(|| paper.over_runs()));
    section.tables(tables);
    (!section.blocks.is_empty()).then_some(section)
}

struct Paper<'a> {
    evaluation: &'a Evaluation,
    board: &'a Leaderboard,
}

/// What a column holds for every model.
struct Column<'a> {
    name: String,
    scope: Scope,
    metric: Metric,
    style: NumberStyle,
    /// A subgroup column and one of its levels, or else all cases.
    level: Option<(&'a SubgroupColumn, usize)>,
}

impl<'a> Paper<'a> {
    fn by_class(&self) -> Table {
        let (evaluation, metric) = (self.evaluation, self.class_metric());
        let scopes = (0..evaluation.cohort.classes.len()).map(Scope::Class).chain([Scope::Macro]);
        let columns: Vec<Column> =
            scopes.map(|scope| self.column(evaluation.scope_name(scope), scope, metric)).collect();
        let title = format!("{} by model and class", evaluation.metric_name(metric, Scope::Class(0)));
        let mut table = self.table(title, &columns, false);
        table.note("Results gives each value with its interval.");
        table
    }

    fn by_group(&self) -> Table {
        let (evaluation, metric) = (self.evaluation, self.class_metric());
        let mut columns = vec![self.column("All classes".into(), self.board.scope, metric)];
        for (at, group) in evaluation.groups.iter().enumerate() {
            let name =
                format!("{} ({})", group.name, counted(group.classes.len() as u32, "class", "classes"));
            columns.push(self.column(name, Scope::Group(at), metric));
        }
        let title = format!("{} by model and group of classes", evaluation.full_name(metric, Scope::Macro));
        self.table(title, &columns, true)
    }

    fn by_subgroup(&self, by: &'a SubgroupColumn) -> Table {
        let Leaderboard { metric, scope, .. } = *self.board;
        let mut columns = vec![self.column("All cases".into(), scope, metric)];
        for (at, level) in by.levels.iter().enumerate() {
            let name = format!("{} (n = {})", level.value, count(level.cases));
            columns.push(Column { level: Some((by, at)), ..self.column(name, scope, metric) });
        }
        let name = self.evaluation.full_name(metric, scope);
        let mut table = self.table(format!("{name} by model and {}", by.column), &columns, true);
        table.note(format!(
            "Groups differ in their cases, and so in the {} that any model can reach: compare within a column.",
            in_sentence(&name)
        ));
        if by.hidden > 0 {
            table.note(format!("{} hidden: see Subgroups.", counted(by.hidden, "group is", "groups are")));
        }
        table
    }

    fn over_runs(&self) -> Table {
        let (evaluation, scope) = (self.evaluation, self.board.scope);
        let mut headlines = evaluation.protocol.leading_metrics();
        let has = |metric: Metric| headlines.iter().any(|headline| headline.metric == metric);
        let more = [
            Some(self.board.metric).filter(|&metric| !has(metric)),
            has(Metric::Accuracy).then_some(Metric::MajorityBaseline),
        ];
        headlines.extend(more.into_iter().flatten().map(Headline::plain));
        let column = |headline: &Headline| Column {
            style: evaluation.headline_style(headline),
            ..self.column(evaluation.headline_name(headline, scope), scope, headline.metric)
        };
        let columns: Vec<Column> = headlines.iter().map(column).collect();
        let mut table = self.table("Mean and SD over runs".into(), &columns, false);
        table.header.insert(1, "Runs".into());
        for (cells, standing) in table.rows.iter_mut().zip(&self.board.standings) {
            cells.insert(1, evaluation.models[standing.model].runs.into());
        }
        if !evaluation.is_binary() {
            table.note("In each run, values are means over classes.");
        }
        table
    }

    /// The ranking metric, unless it belongs to no one class.
    fn class_metric(&self) -> Metric {
        let (evaluation, metric) = (self.evaluation, self.board.metric);
        let has_it = |model: &ModelResult| model.estimates.get(Scope::Class(0), metric).is_some();
        if evaluation.models.iter().any(has_it) {
            metric
        } else {
            evaluation.leading_metric(evaluation.leading_model())
        }
    }

    fn column(&self, name: String, scope: Scope, metric: Metric) -> Column<'a> {
        Column { name, scope, metric, style: self.evaluation.style(metric), level: None }
    }

    /// A model with runs gets their SD in the place of an interval.
    fn table(&self, title: String, columns: &[Column], with_intervals: bool) -> Table {
        let evaluation = self.evaluation;
        let header = ["Model"].into_iter().chain(columns.iter().map(|column| column.name.as_str()));
        let (mut table, mut footnotes) =
            (Table::new(TableTopic::Analysis, title, header), Footnotes::default());
        for standing in &self.board.standings {
            let mut cells = row![&*evaluation.models[standing.model].name];
            for column in columns {
                let (estimate, sd) = self.figures(column, standing.model);
                let sd = sd.map(|sd| format!(" ± {}", column.style.distance(sd).trim_end_matches(" points")));
                cells.push(match estimate {
                    Some(estimate) if sd.is_some() || !with_intervals => {
                        let bare = Estimate { value: estimate.value, ..Estimate::default() };
                        let cell = Cell::number(column.style.value(&bare) + &sd.unwrap_or_default());
                        footnotes.marked(cell, note_on_value(estimate).as_deref())
                    }
                    estimate => footnotes.cell("these values", column.style, estimate),
                });
            }
            table.rows.push(cells);
        }
        if evaluation.models.iter().any(|model| model.runs > 1) {
            table.note("After ± stands the sample SD between a model's runs, on the scale of their mean.");
        }
        if self.board.ranked_on_all_cases {
            table.note("Values are on the cases that each model processed, which are not the same for all.");
        }
        footnotes.close(table, evaluation)
    }

    /// One model's estimate in a column, and the SD between its runs.
    fn figures(&self, column: &Column<'a>, model: usize) -> (Option<&'a Estimate>, Option<f64>) {
        let whole = &self.evaluation.models[model];
        let (estimates, spread): (_, &Option<Scoped<RunSpread>>) = match column.level {
            Some((by, at)) => (&by.levels[at].models[model].estimates, &by.levels[at].models[model].spread),
            None => (&whole.estimates, &whole.spread),
        };
        let sd = spread.as_ref().and_then(|spread| spread.get(column.scope, column.metric)?.sd);
        let is_lacking = matches!(column.scope, Scope::Class(class) if !whole.predicts(class));
        (estimates.get(column.scope, column.metric).filter(|_| !is_lacking), sd)
    }
}

/// An estimate's notes, less those about its interval and the one that the table's own note makes.
fn note_on_value(estimate: &Estimate) -> Option<String> {
    let is_about_value = |note: &&Note| match note {
        Note::Runs { counted, all } => counted < all,
        Note::NoInterval(_)
        | Note::UnevenPatients
        | Note::PercentileEce
        | Note::PercentileMissedEce
        | Note::UndefinedResamples { .. }
        | Note::FewResamples { .. } => false,
        _ => true,
    };
    let notes: Vec<String> = estimate.notes.iter().filter(is_about_value).map(Note::to_string).collect();
    // An older evaluation has its notes only as words.
    if estimate.notes.is_empty() {
        estimate.note.clone()
    } else {
        (!notes.is_empty()).then(|| notes.join("; "))
    }
}
