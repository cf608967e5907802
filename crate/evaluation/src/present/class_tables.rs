//! One model's tables with a row for each class, group of classes or subgroup.

use cxr_stats::{Estimate, Metric, RocPoint, Scope};

use super::headlines::yardstick;
use super::number::{count, counted, stated_percent, threshold};
use super::table::{Footnotes, TableTopic, TextTable};
use super::terms::{in_sentence, rule_name};
use crate::evaluation::{Evaluation, ModelResult, Scoped, SubgroupColumn};
use crate::protocol::Headline;

pub(super) fn all(evaluation: &Evaluation, at: usize) -> Vec<TextTable> {
    let model = &evaluation.models[at];
    let mut tables = vec![counts(evaluation, model), classes(evaluation, model), groups(evaluation, model)];
    tables.push(operating_points(evaluation, model));
    tables.extend(evaluation.subgroups.iter().map(|column| subgroups(evaluation, at, column)));
    tables
}

/// Columns of estimates: the protocol's headlines, each followed by its yardstick.
pub(super) struct Columns<'a> {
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

    pub fn cells(&mut self, estimates: &Scoped<Estimate>, scope: Scope) -> Vec<String> {
        // A mean over classes has other intervals than the classes above it.
        let is_mean = matches!((self.scope, scope), (Scope::Class(_), Scope::Macro));
        let columns = self.headlines.iter().zip(&self.names).map(|(headline, name)| {
            let (style, estimate) =
                (self.evaluation.headline_style(headline), estimates.get(scope, headline.metric));
            match estimate.filter(|_| headline.metric.basis() == cxr_stats::MetricBasis::Truth) {
                Some(yardstick) => style.value(yardstick),
                None => self.footnotes.cell(if is_mean { "the means" } else { name }, style, estimate),
            }
        });
        columns.collect()
    }

    pub fn table(&self, topic: TableTopic, title: &str, first: &[&str]) -> TextTable {
        TextTable::new(topic, title, first.iter().copied().chain(self.names.iter().map(String::as_str)))
    }
}

fn counts(evaluation: &Evaluation, model: &ModelResult) -> TextTable {
    let cells = [Metric::Tp, Metric::Fn, Metric::Fp, Metric::Tn];
    let header = ["Class", "Called positive at"].into_iter().chain(cells.map(Metric::label));
    let mut table = TextTable::new(TableTopic::Counts, "2 x 2 counts", header);
    for (class, detail) in model.classes.iter().enumerate() {
        let scope = Scope::Class(class);
        let number =
            |metric| Some(evaluation.style(metric).number(model.estimates.get(scope, metric)?.value?));
        if let Some(numbers) = cells.into_iter().map(number).collect::<Option<Vec<_>>>() {
            table.rows.push(
                [evaluation.scope_name(scope), rule_name(detail.rule)].into_iter().chain(numbers).collect(),
            );
        }
    }
    if model.runs > 1 {
        table.notes.push(format!("Means of {} runs.", model.runs));
    }
    table
}

fn classes(evaluation: &Evaluation, model: &ModelResult) -> TextTable {
    let mut columns = Columns::new(evaluation, evaluation.protocol.leading_metrics(), Scope::Class(0));
    let mut table = columns.table(TableTopic::Classes, "Results by class", &["Class", "Positive / all"]);
    for (at, class) in evaluation.cohort.classes.iter().enumerate() {
        let share = format!(
            "{} / {}",
            count(class.positives),
            count(u64::from(class.positives) + u64::from(class.negatives))
        );
        table.rows.push(
            [vec![class.name.clone(), share], columns.cells(&model.estimates, Scope::Class(at))].concat(),
        );
    }
    if !evaluation.is_binary() {
        let name = evaluation.scope_name(Scope::Macro);
        table.rows.push([vec![name, String::new()], columns.cells(&model.estimates, Scope::Macro)].concat());
    }
    table.notes = columns.footnotes.lines(evaluation);
    table
}

fn groups(evaluation: &Evaluation, model: &ModelResult) -> TextTable {
    let mut columns = Columns::new(evaluation, evaluation.protocol.leading_metrics(), Scope::Macro);
    let mut table = columns.table(TableTopic::Groups, "Means over groups of classes", &["Group", "Classes"]);
    for (at, group) in evaluation.groups.iter().enumerate() {
        let first = vec![group.name.clone(), group.classes.len().to_string()];
        table.rows.push([first, columns.cells(&model.estimates, Scope::Group(at))].concat());
        let names: Vec<&str> =
            group.classes.iter().map(|&class| evaluation.cohort.classes[class].name.as_str()).collect();
        table.notes.push(format!("{} ({}): {}.", group.name, group.basis, names.join(", ")));
    }
    table.notes.extend(columns.footnotes.lines(evaluation));
    table
}

fn operating_points(evaluation: &Evaluation, model: &ModelResult) -> TextTable {
    let header = ["Class", "Chosen for", "Threshold", "Sensitivity", "Specificity"];
    let mut table = TextTable::new(TableTopic::OperatingPoints, "Other thresholds (exploratory)", header);
    let statistics = &evaluation.protocol.statistics;
    let target = |noun: &str, value: Option<f64>| {
        format!("{noun} at least {}", value.map(stated_percent).unwrap_or_default())
    };
    let percent = evaluation.style(Metric::Sensitivity);
    for (class, detail) in evaluation.cohort.classes.iter().zip(&model.classes) {
        let points = [
            ("Youden's point".to_owned(), detail.curves.youden),
            (target("specificity", statistics.at_specificity), detail.curves.at_specificity),
            (target("sensitivity", statistics.at_sensitivity), detail.curves.at_sensitivity),
        ];
        for (purpose, point) in points {
            let Some(RocPoint { threshold: cut, sensitivity, specificity }) = point else { continue };
            let cut = cut.map_or("none".into(), threshold);
            table.rows.push(vec![
                class.name.clone(),
                purpose,
                cut,
                percent.number(sensitivity),
                percent.number(specificity),
            ]);
        }
    }
    table.notes.push("These thresholds were chosen on the very cases that they are judged on, so they will do worse on new ones.".into());
    if model.runs > 1 {
        table.notes.push("From the first run.".into());
    }
    table
}

fn subgroups(evaluation: &Evaluation, model: usize, column: &SubgroupColumn) -> TextTable {
    let scope = evaluation.leading_scope();
    let leading = evaluation.protocol.leading_metrics();
    let has_ece = leading.iter().any(|headline| headline.metric == Metric::Ece);
    let is_defined = |&metric: &Metric| {
        evaluation.models[model].estimates.get(scope, metric).is_some_and(|own| own.value.is_some())
    };
    let primary =
        leading.iter().map(|headline| headline.metric).find(is_defined).unwrap_or(leading[0].metric);
    let mut columns = Columns::new(evaluation, leading, scope);
    let title = format!("Results by {}", column.column);
    let mut table = columns.table(TableTopic::Subgroups, &title, &[&column.column, "Cases (patients)"]);
    let primary_name = evaluation.metric_name(primary, scope);
    table.header.push(format!("{primary_name} minus the rest"));
    for level in &column.levels {
        let own = &level.models[model];
        let patients =
            evaluation.cohort.patients.map(|_| format!(" ({})", count(level.patients))).unwrap_or_default();
        let mut row =
            [vec![level.value.clone(), count(level.cases) + &patients], columns.cells(&own.estimates, scope)]
                .concat();
        row.push(own.from_rest.get(scope, primary).map_or("n/a".into(), |difference| {
            columns
                .footnotes
                .marked(evaluation.style(primary).difference(difference), difference.note.as_deref())
        }));
        table.rows.push(row);
    }
    if column.hidden > 0 {
        table.notes.push(format!(
            "{} hidden: groups under {} patients, others that would reveal them by subtraction, and dates are not shown.",
            counted(column.hidden, "group is", "groups are"),
            evaluation.protocol.report.smallest_subgroup
        ));
    }
    if !table.rows.is_empty() {
        let means = if evaluation.is_binary() { "" } else { "Values are means over classes. " };
        let name = in_sentence(&primary_name);
        table.notes.push(format!(
            "{means}Differences in {name} are exploratory: with many groups, some differ by chance."
        ));
        table.notes.extend(has_ece.then(|| {
            "ECE is higher in small groups whatever the calibration: do not compare it between rows.".into()
        }));
    }
    table.notes.extend(columns.footnotes.lines(evaluation));
    table
}
