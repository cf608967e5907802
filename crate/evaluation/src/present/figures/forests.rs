//! Forest plots by class, by subgroup and by model.

use cxr_figure::{Colour, Figure, Forest, ForestRow, LegendEntry, Notation, Pen, RowKind, Swatch, short};
use cxr_stats::{Estimate, Metric, Scope};

use super::written;
use crate::present::number::count;
use crate::present::table::Cell;
use crate::results::Evaluation;

fn row(
    evaluation: &Evaluation,
    name: &str,
    model: usize,
    metric: Metric,
    estimate: Option<&Estimate>,
) -> ForestRow {
    let (value, interval) =
        (estimate.and_then(|own| own.value), estimate.and_then(|own| own.lower.zip(own.upper)));
    let mut row = ForestRow::new(name, written(evaluation, metric, estimate), value, interval);
    row.remarks.extend(estimate.and_then(|own| own.note.clone()));
    ForestRow { pen: Pen::nth(model), ..row }
}

/// One without rows, of a metric.
fn forest(evaluation: &Evaluation, [names, counts]: [&str; 2], metric: Metric) -> Forest {
    let notation = if evaluation.style(metric).is_percent() { Notation::Percent } else { Notation::Number };
    Forest::new([names, counts, metric.label()], metric.label(), notation, Vec::new())
}

fn figure(name: &'static str, title: String, caption: String, forest: Forest) -> Option<Figure> {
    let has_value = forest.rows.iter().any(|row| row.value.is_some());
    has_value.then(|| Figure::new(name, &title, &caption, &format!("{title}."), forest))
}

/// Such as " (mean over classes)". Nothing where there is only one class.
fn scope_remark(evaluation: &Evaluation, scope: Scope) -> String {
    match scope {
        _ if evaluation.is_binary() => String::new(),
        Scope::Class(_) => format!(" ({})", evaluation.scope_name(scope)),
        Scope::Group(_) => format!(" (mean over {} classes)", evaluation.scope_name(scope)),
        Scope::Macro => " (mean over classes)".into(),
        Scope::Micro => " (all classes pooled)".into(),
    }
}

/// One metric for each class and group of classes, with the other models as ticks.
pub(super) fn classes(evaluation: &Evaluation, model: usize, metric: Metric) -> Option<Figure> {
    let result = evaluation.models.get(model).filter(|_| !evaluation.is_binary())?;
    let at = |name: &str, scope: Scope| {
        let mut row = row(evaluation, name, model, metric, result.estimates.get(scope, metric));
        for (index, other) in evaluation.models.iter().enumerate() {
            if let Some(value) =
                other.estimates.get(scope, metric).and_then(|own| own.value).filter(|_| index != model)
            {
                row.others
                    .push((value, format!("{} {}", other.name, evaluation.style(metric).number(value))));
            }
        }
        row
    };
    let (mut forest, mut order) = (forest(evaluation, ["Class", "Positives"], metric), Vec::new());
    for (index, class) in evaluation.cohort.classes.iter().enumerate() {
        let place = order.partition_point(|&positives| positives >= class.positives);
        order.insert(place, class.positives);
        forest.rows.insert(
            place,
            ForestRow { count: count(class.positives), ..at(&class.name, Scope::Class(index)) },
        );
    }
    for index in 0..=evaluation.groups.len() {
        let group = evaluation.groups.get(index);
        let (name, scope) =
            group.map_or(("all classes", Scope::Macro), |group| (&group.name, Scope::Group(index)));
        if result.estimates.get(scope, metric).is_some() {
            forest.rows.push(ForestRow { kind: RowKind::Pooled, ..at(&format!("Mean, {name}"), scope) });
        }
    }
    if evaluation.models.len() > 1 {
        forest.legend.push(LegendEntry::new(&result.name, Pen::nth(model), Swatch::Symbol));
        forest.legend.push(LegendEntry::new("Other models", Pen::solid(Colour::Guide), Swatch::Tick));
    }
    let caption = format!("Each class with its {} interval, the commonest first.", evaluation.level());
    figure("classes", format!("{} by class", metric.label()), caption, forest)
}

/// One metric of one class in each subgroup of one column.
pub(super) fn subgroups(
    evaluation: &Evaluation,
    model: usize,
    column: usize,
    class: usize,
    metric: Metric,
) -> Option<Figure> {
    let (breakdown, scope) = (evaluation.subgroups.get(column)?, Scope::Class(class));
    let overall = evaluation.models.get(model)?.estimates.get(scope, metric)?.value;
    let mut forest = forest(evaluation, [&breakdown.column, "n"], metric);
    forest.reference = overall.map(|value| ("All cases".into(), value));
    for level in &breakdown.levels {
        let own = level.models.get(model)?;
        let estimate = own.estimates.get(scope, metric);
        let mut row = row(evaluation, &level.value, model, metric, estimate);
        row.count = count(estimate.map_or(0, |own| own.n));
        if let Some(difference) = own.from_rest.get(scope, metric).filter(|own| own.value.is_some()) {
            row.remarks.insert(
                0,
                format!("Against the rest: {}", Cell::difference(evaluation.style(metric), difference)),
            );
        }
        forest.rows.push(row);
    }
    let caption = format!(
        "Each subgroup with its {} interval{}. Among many subgroups, some differ by chance alone.",
        evaluation.level(),
        scope_remark(evaluation, scope)
    );
    figure("subgroups", format!("{} by {}", metric.label(), breakdown.column), caption, forest)
}

/// The leaderboard's metric for each model.
pub(super) fn models(evaluation: &Evaluation) -> Option<Figure> {
    let board = evaluation.leaderboard.as_ref()?;
    let mut forest = forest(evaluation, ["Model", ""], board.metric);
    for standing in &board.standings {
        let result = &evaluation.models[standing.model];
        let estimate = result.estimates.get(board.scope, board.metric);
        forest.rows.push(row(evaluation, &result.name, standing.model, board.metric, estimate));
    }
    let caption = format!(
        "Each model with its {} interval{}. Models whose intervals overlap may still differ: only a paired difference tells.",
        evaluation.level(),
        scope_remark(evaluation, board.scope)
    );
    figure("models", format!("{} by model", board.metric.label()), caption, forest)
}

/// Each model's paired difference from the reference.
pub(super) fn differences(evaluation: &Evaluation) -> Option<Figure> {
    let board = evaluation.leaderboard.as_ref()?;
    let style = evaluation.style(board.metric);
    let (notation, unit) = if style.is_percent() {
        (Notation::Points, ", in percentage points")
    } else {
        (Notation::Number, "")
    };
    let axis = format!("Difference in {}{unit}", board.metric.label());
    let mut forest = Forest::new(["Model", "", "Difference"], &axis, notation, Vec::new());
    forest.reference = Some(("No difference".into(), 0.0));
    for standing in &board.standings {
        for pair in &board.comparisons {
            let (difference, name) = (&pair.difference, &evaluation.models[pair.model].name);
            // A difference without an interval would look surer than one with.
            let interval = difference.lower.zip(difference.upper);
            if pair.primary
                && pair.model == standing.model
                && pair.metric == board.metric
                && interval.is_some()
            {
                let mut row = ForestRow::new(
                    name,
                    Cell::difference(style, difference).to_string(),
                    difference.value,
                    interval,
                );
                row.remarks.extend(pair.p_holm.map(|p| format!("Holm's p {}", short(p, 2))));
                row.remarks.extend(difference.note.clone());
                forest.rows.push(ForestRow { pen: Pen::nth(pair.model), ..row });
            }
        }
    }
    let caption = format!(
        "Paired differences on the same cases, each with its {} interval. One that crosses zero shows no difference \
         detected, which is not equivalence.",
        evaluation.level()
    );
    figure(
        "differences",
        format!("Difference from {}", evaluation.models[board.reference].name),
        caption,
        forest,
    )
}
