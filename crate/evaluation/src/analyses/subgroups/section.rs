//! Subgroups in words, tables and figures, finding by finding.

use cxr_sort::Arrange;
use cxr_stats::{Metric, Scope};

use super::result::{Gap, SubgroupColumn, SubgroupLevel};
use crate::present::columns::Columns;
use crate::present::document::{FigurePlan, Section};
use crate::present::number::{count, counted, listed_some, p_equals, p_value};
use crate::present::table::{Cell, Table, TableTopic, row};
use crate::present::terms::in_sentence;
use crate::protocol::Headline;
use crate::results::Evaluation;

pub(crate) fn section(evaluation: &Evaluation) -> Option<Section> {
    let mut section = Section::new("subgroups", "Subgroups");
    section.paragraphs(evaluation.subgroups.is_empty().then_some("No subgroups were analysed."));
    for model in 0..evaluation.models.len() {
        section.tables([gap_table(evaluation, model).about(evaluation, model)]);
        section.figures((0..evaluation.subgroups.len()).map(|column| figure(evaluation, model, column)));
        section.tables(
            evaluation
                .subgroups
                .iter()
                .map(|column| table(evaluation, model, column).about(evaluation, model)),
        );
    }
    section.paragraphs(evaluation.subgroups.iter().filter(|column| column.hidden > 0).map(|column| format!(
        "By {}, {} hidden: groups under {} patients, and others that would reveal them by subtraction, are not shown.",
        column.column,
        counted(column.hidden, "group is", "groups are"),
        evaluation.protocol.report.smallest_subgroup
    )));
    Some(section)
}

/// A gap and the group that has it.
struct Found<'a> {
    column: &'a SubgroupColumn,
    level: &'a SubgroupLevel,
    gap: Gap,
    size: f64,
}

/// One model's gaps among the groups that are shown. Missed findings come first, and among those the widest.
fn gaps(evaluation: &Evaluation, model: usize) -> Vec<Found<'_>> {
    let mut found = Vec::new();
    for column in &evaluation.subgroups {
        for level in &column.levels {
            let own = &level.models[model];
            let size = |gap: &Gap| {
                own.from_rest.get(Scope::Class(gap.class), gap.metric).and_then(|from_rest| from_rest.value)
            };
            found.extend(own.gaps.iter().map(|&gap| Found {
                column,
                level,
                gap,
                size: size(&gap).map_or(0.0, f64::abs),
            }));
        }
    }
    let is_lesser = |own: &Found| own.gap.metric != Metric::Sensitivity;
    found.arrange_by(|a, b| is_lesser(a).cmp(&is_lesser(b)).then(b.size.total_cmp(&a.size)));
    found
}

fn group_name(column: &SubgroupColumn, level: &SubgroupLevel) -> String {
    format!("{} = {}", column.column, level.value)
}

/// Such as "Sensitivity for Edema is 0.0% (n = 24) where site = Ward, against 80.0% on the other cases".
fn describe(
    evaluation: &Evaluation,
    model: usize,
    Found { column, level, gap, .. }: &Found,
) -> Option<String> {
    let (own, scope, style) = (&level.models[model], Scope::Class(gap.class), evaluation.style(gap.metric));
    let estimate = own.estimates.get(scope, gap.metric)?;
    let rest = estimate.value? - own.from_rest.get(scope, gap.metric)?.value?;
    Some(format!(
        "{} for {} is {} (n = {}) where {}, against {} on the other cases",
        gap.metric.label(),
        evaluation.scope_name(scope),
        style.value(estimate),
        count(estimate.n),
        group_name(column, level),
        style.number(libm::round(rest * 1e12) / 1e12)
    ))
}

/// `all` counts the gaps in hidden groups too.
pub(crate) fn gap_warning(evaluation: &Evaluation, model: usize, all: u32) -> String {
    let found = gaps(evaluation, model);
    let Some((worst, words)) =
        found.first().and_then(|worst| Some((worst, describe(evaluation, model, worst)?)))
    else {
        return "The model does worse in a subgroup by more than chance explains. That group is too small to be shown here.".into();
    };
    let more = if all > 1 {
        format!(" Subgroups has {}.", counted(all - 1, "more such gap", "more such gaps"))
    } else {
        String::new()
    };
    format!(
        "{words}. Chance does not explain that ({}, allowing for the number of comparisons).{more}",
        p_equals(worst.gap.p_holm)
    )
}

/// What the summary says: the worst gap, and the groups that are too small to tell.
pub(crate) fn sentences(evaluation: &Evaluation, model: usize) -> Vec<String> {
    let levels = || {
        evaluation.subgroups.iter().flat_map(|column| column.levels.iter().map(move |level| (column, level)))
    };
    let worst = gaps(evaluation, model).into_iter().next().map(|Found { column, level, gap, .. }| {
        let name = in_sentence(&evaluation.full_name(gap.metric, Scope::Class(gap.class)));
        format!("The worst gap between subgroups is in {name} where {}.", group_name(column, level))
    });
    let none = (!evaluation.is_unchecked() && levels().next().is_some())
        .then(|| "No subgroup shown does worse than chance explains.".to_owned());
    let small: Vec<String> = (levels().filter(|(_, level)| !level.models[model].too_small.is_empty()))
        .map(|(column, level)| match &level.models[model].too_small[..] {
            _ if evaluation.is_binary() => group_name(column, level),
            classes @ ([_] | [_, _]) => {
                format!("{} ({})", group_name(column, level), evaluation.class_names(classes))
            }
            classes => format!("{} ({} findings)", group_name(column, level), classes.len()),
        })
        .collect();
    let too_small = (!small.is_empty()).then(|| {
        format!(
            "Too small to tell, with fewer than 10 positive patients: {}.",
            listed_some(&small[..small.len().min(4)], small.len(), "other groups")
        )
    });
    worst.or(none).into_iter().chain(too_small).collect()
}

fn gap_table(evaluation: &Evaluation, model: usize) -> Table {
    let header = ["Group", "Class", "Metric", "In the group", "n", "Minus the rest", "Holm's p"];
    let mut table = Table::new(TableTopic::Subgroups, "Gaps that chance does not explain", header);
    for Found { column, level, gap, .. } in gaps(evaluation, model) {
        let (own, scope, style) =
            (&level.models[model], Scope::Class(gap.class), evaluation.style(gap.metric));
        let Some((estimate, from_rest)) =
            own.estimates.get(scope, gap.metric).zip(own.from_rest.get(scope, gap.metric))
        else {
            continue;
        };
        let numbers = row![
            Cell::estimate(style, estimate),
            estimate.n,
            Cell::difference(style, from_rest),
            Cell::number(p_value(Some(gap.p_holm)))
        ];
        table.rows.push(
            [row![group_name(column, level), evaluation.scope_name(scope), gap.metric.label()], numbers]
                .concat(),
        );
    }
    table
}

/// The finding and metric of the column's worst gap, or else the commonest finding by the leading metric.
fn figure(evaluation: &Evaluation, model: usize, column: usize) -> FigurePlan {
    let worst = gaps(evaluation, model)
        .into_iter()
        .find(|found| found.column.column == evaluation.subgroups[column].column);
    let predicted =
        (0..evaluation.cohort.classes.len()).rev().filter(|&class| evaluation.models[model].predicts(class));
    let commonest = predicted.max_by_key(|&class| evaluation.cohort.classes[class].positives).unwrap_or(0);
    let (class, metric) = worst
        .map_or((commonest, evaluation.leading_metric(model)), |found| (found.gap.class, found.gap.metric));
    FigurePlan::Subgroups { model, column, class, metric }
}

fn table(evaluation: &Evaluation, model: usize, column: &SubgroupColumn) -> Table {
    let (result, primary) = (&evaluation.models[model], evaluation.leading_metric(model));
    let mut leading = evaluation.protocol.leading_metrics();
    let has_ece = leading.iter().any(|headline| headline.metric == Metric::Ece);
    leading.extend(result.failures.as_ref().map(|_| Headline::plain(Metric::FailureRate)));
    let mut columns = Columns::new(evaluation, leading, Scope::Class(0));
    let first = ["Class", &column.column, "Positive / all", "Patients"];
    let mut table = columns.table(TableTopic::Subgroups, &format!("Results by {}", column.column), &first);
    let primary_name = evaluation.metric_name(primary, Scope::Class(0));
    table.header.push(format!("{primary_name} minus the rest"));

    let classes =
        (0..evaluation.cohort.classes.len()).filter(|&class| result.predicts(class)).map(Scope::Class);
    let defines_means = evaluation.protocol.statistics.recipe_means && !evaluation.is_binary();
    for scope in classes.chain(defines_means.then_some(Scope::Macro)) {
        for level in &column.levels {
            let own = &level.models[model];
            let is_small = matches!(scope, Scope::Class(class) if own.too_small.contains(&class));
            let positives = columns.footnotes.marked(
                Columns::positives(&own.estimates, scope),
                is_small.then_some("too few positive patients to tell"),
            );
            let mut cells = [
                row![evaluation.scope_cell(scope), &*level.value, positives, level.patients],
                columns.cells(&own.estimates, scope),
            ]
            .concat();
            cells.push(own.from_rest.get(scope, primary).map_or(Cell::or_none(None), |difference| {
                columns.footnotes.marked(
                    Cell::difference(evaluation.style(primary), difference),
                    difference.note.as_deref(),
                )
            }));
            table.rows.push(cells);
        }
    }
    table.keep_columns(|at| {
        !((at == 0 && evaluation.is_binary()) || (at == 3 && evaluation.cohort.patients.is_none()))
    });
    table.note(format!(
        "Differences in {} are exploratory: with many groups, some differ by chance.",
        in_sentence(&primary_name)
    ));
    if has_ece {
        table.note("ECE is higher in small groups whatever the calibration: do not compare it between rows.");
    }
    columns.close(table)
}
