//! One model's tables with a row for each class or group of classes.

use cxr_stats::{Metric, RocPoint, Scope};

use super::columns::Columns;
use super::number::{stated_percent, threshold};
use super::table::{Cell, Table, TableTopic, row};
use super::terms::rule_name;
use crate::protocol::Headline;
use crate::results::{Evaluation, ModelResult};

/// Given for each class, where the protocol does not lead with them.
const FURTHER: [Metric; 8] = [
    Metric::Ppv,
    Metric::Npv,
    Metric::PpvAtPrevalence,
    Metric::NpvAtPrevalence,
    Metric::AveragePrecision,
    Metric::F1,
    Metric::Ece,
    Metric::NetBenefit,
];

/// The results of an only class are the main results, so it gets just its counts.
pub(super) fn by_class(evaluation: &Evaluation, model: &ModelResult) -> Vec<Table> {
    if evaluation.is_binary() {
        return vec![counts(evaluation, model)];
    }
    let led_with = first_columns(evaluation);
    let is_further = |&metric: &Metric| {
        let has_value = model
            .estimates
            .classes
            .iter()
            .any(|class| class.get(&metric).is_some_and(|own| own.value.is_some()));
        has_value && led_with.iter().all(|headline| headline.metric != metric)
    };
    let further: Vec<Headline> = FURTHER.into_iter().filter(is_further).map(Headline::plain).collect();
    let more = (!further.is_empty())
        .then(|| classes(evaluation, model, further, TableTopic::MoreByClass, "More results by class"));
    [leading(evaluation, model)]
        .into_iter()
        .chain(more)
        .chain([groups(evaluation, model), counts(evaluation, model)])
        .collect()
}

/// Where this table opens the results, it gives predictive values at a stated prevalence, which are the ones to act
/// on, and leaves the sample's and net benefit to the next.
fn first_columns(evaluation: &Evaluation) -> Vec<Headline> {
    let (mut metrics, statistics) = (evaluation.protocol.leading_metrics(), &evaluation.protocol.statistics);
    if evaluation.leads_with_findings() {
        let stated = |headline: Headline| match headline.metric {
            Metric::NetBenefit => {
                (!statistics.class_prevalences.is_empty()).then(|| Headline::plain(Metric::PpvAtPrevalence))
            }
            Metric::Ppv if statistics.prevalence.is_some() => Some(Headline::plain(Metric::PpvAtPrevalence)),
            Metric::Npv if statistics.prevalence.is_some() => Some(Headline::plain(Metric::NpvAtPrevalence)),
            _ => Some(headline),
        };
        metrics = metrics.into_iter().filter_map(stated).collect();
    }
    metrics
}

pub(super) fn leading(evaluation: &Evaluation, model: &ModelResult) -> Table {
    classes(evaluation, model, first_columns(evaluation), TableTopic::Classes, "Results by class")
}

fn classes(
    evaluation: &Evaluation,
    model: &ModelResult,
    metrics: Vec<Headline>,
    topic: TableTopic,
    title: &str,
) -> Table {
    let is_at_prevalence = metrics.iter().any(|headline| headline.metric.needs_prevalence());
    let mut columns = Columns::new(evaluation, metrics, Scope::Class(0));
    let mut table = columns.table(topic, title, &["Class", "Positive / all"]);
    let classes = evaluation.classes_in_order(model).into_iter().map(Scope::Class);
    for scope in
        classes.chain((!evaluation.is_binary() && !evaluation.leads_with_findings()).then_some(Scope::Macro))
    {
        let first = row![evaluation.scope_cell(scope), Columns::positives(&model.estimates, scope)];
        table.rows.push([first, columns.cells(&model.estimates, scope)].concat());
    }
    let statistics = &evaluation.protocol.statistics;
    if is_at_prevalence && !statistics.class_prevalences.is_empty() {
        let stated = statistics
            .class_prevalences
            .iter()
            .map(|(class, &value)| (class.as_str(), value))
            .chain(statistics.prevalence.map(|value| ("the others", value)));
        table.note(format!(
            "Stated prevalences: {}.",
            stated
                .map(|(class, value)| format!("{class} {}", stated_percent(value)))
                .collect::<Vec<_>>()
                .join(", ")
        ));
    }
    columns.close(table)
}

fn counts(evaluation: &Evaluation, model: &ModelResult) -> Table {
    let cells = [Metric::Tp, Metric::Fn, Metric::Fp, Metric::Tn];
    let header = ["Class", "Called positive at"].into_iter().chain(cells.map(Metric::label));
    let mut table = Table::new(TableTopic::Counts, "2 x 2 counts", header);
    for (class, detail) in model.classes.iter().enumerate().filter(|&(class, _)| model.predicts(class)) {
        let scope = Scope::Class(class);
        let number = |metric| {
            Some(Cell::number(evaluation.style(metric).number(model.estimates.get(scope, metric)?.value?)))
        };
        if let Some(numbers) = cells.into_iter().map(number).collect::<Option<Vec<_>>>() {
            table.rows.push([row![evaluation.scope_name(scope), rule_name(detail.rule)], numbers].concat());
        }
    }
    if model.runs > 1 {
        table.note(format!("Means of {} runs.", model.runs));
    }
    if evaluation.is_weighted() {
        table.note("These are the cases read. Shares of them do not describe the population: see Sample and weights.");
    }
    table
}

fn groups(evaluation: &Evaluation, model: &ModelResult) -> Table {
    let mut columns = Columns::new(evaluation, evaluation.protocol.leading_metrics(), Scope::Macro);
    let mut table = columns.table(TableTopic::Groups, "Means over groups of classes", &["Group", "Classes"]);
    for (at, group) in evaluation.groups.iter().enumerate() {
        table.rows.push(
            [
                row![&*group.name, group.classes.len() as u32],
                columns.cells(&model.estimates, Scope::Group(at)),
            ]
            .concat(),
        );
        let names: Vec<&str> =
            group.classes.iter().map(|&class| evaluation.cohort.classes[class].name.as_str()).collect();
        table.note(format!("{} ({}): {}.", group.name, group.basis, names.join(", ")));
    }
    columns.close(table)
}

pub(super) fn operating_points(evaluation: &Evaluation, model: &ModelResult) -> Table {
    let header = ["Class", "Chosen for", "Threshold", "Sensitivity", "Specificity"];
    let mut table = Table::new(TableTopic::OperatingPoints, "Other thresholds (exploratory)", header);
    let statistics = &evaluation.protocol.statistics;
    let target = |noun: &str, value: Option<f64>| {
        format!("{noun} at least {}", value.map(stated_percent).unwrap_or_default())
    };
    let percent = |share: f64| Cell::number(evaluation.style(Metric::Sensitivity).number(share));
    for (class, detail) in evaluation.cohort.classes.iter().zip(&model.classes) {
        let points = [
            ("Youden's point".to_owned(), detail.curves.youden),
            (target("specificity", statistics.at_specificity), detail.curves.at_specificity),
            (target("sensitivity", statistics.at_sensitivity), detail.curves.at_sensitivity),
        ];
        for (purpose, point) in points {
            let Some(RocPoint { threshold: cut, sensitivity, specificity }) = point else { continue };
            let cut = Cell::number(cut.map_or("none".into(), threshold));
            table.rows.push(row![&*class.name, purpose, cut, percent(sensitivity), percent(specificity)]);
        }
    }
    table.note("These thresholds were chosen on the very cases that they are judged on, so they will do worse on new ones.");
    if model.runs > 1 {
        table.note("From the first run.");
    }
    table
}

/// The findings on the first sheet: estimates alone, of as many as fit.
pub(super) fn brief(evaluation: &Evaluation, model: &ModelResult) -> Table {
    const MOST_ROWS: usize = 16;
    let mut table = leading(evaluation, model);
    table.notes.clear();
    table.note(format!("Results gives all {}, with their intervals and notes.", table.rows.len()));
    table.rows.truncate(MOST_ROWS);
    let has_room = table.rows.len() <= MOST_ROWS / 2;
    for cell in table.rows.iter_mut().flatten() {
        (cell.interval, cell.mark) = (cell.interval.take().filter(|_| has_room), None);
    }
    table
}
