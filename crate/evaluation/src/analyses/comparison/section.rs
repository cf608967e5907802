//! What the comparison of models found, in words and tables.

use cxr_cohort::LabelPolicy;
use cxr_sort::Arrange;
use cxr_stats::{Metric, Reason, Scope, Verdict};

use super::result::{ChangedCalls, Leaderboard, PairedComparison, Standing, Unranked};
use crate::present::columns::Columns;
use crate::present::document::{FigurePlan, Section};
use crate::present::number::{count, p_equals, p_value};
use crate::present::table::{Cell, CellSubject, Footnotes, Table, TableTopic, row};
use crate::present::terms::{counting_name, in_sentence};
use crate::protocol::Headline;
use crate::results::Evaluation;
use crate::results::judged::OutcomeCell;

pub(crate) fn section(evaluation: &Evaluation) -> Option<Section> {
    let (board, mut section) =
        (evaluation.leaderboard.as_ref()?, Section::new("models", "Comparison of models"));
    section.paragraphs(sentences(evaluation));
    section.tables([standings(evaluation, board)]);
    section.figures([FigurePlan::Models, FigurePlan::Differences, FigurePlan::Ranks]);
    section.tables([changed_calls(evaluation, board), differences(evaluation, board)]);
    Some(section)
}

/// Why no ranking is claimed, if none is.
pub(crate) fn unranked(board: &Leaderboard) -> Option<String> {
    let words = board.why_unranked.map(|why| match why {
        Unranked::TooFewPatients => Reason::TooFewToCompare.text().to_owned(),
        Unranked::TooFewValues => format!("fewer than two models have a value of {}", board.metric.label()),
        Unranked::DifferentClasses => "each model lacks a class that another has".to_owned(),
    });
    words.or_else(|| board.unranked.clone())
}

pub(crate) fn sentences(evaluation: &Evaluation) -> Vec<String> {
    let Some(board) = &evaluation.leaderboard else { return Vec::new() };
    let metric = in_sentence(&evaluation.full_name(board.metric, board.scope));
    let mut lines = match unranked(board) {
        Some(reason) => vec![format!("No ranking is claimed: {reason}.")],
        None => [leader(evaluation, board, &metric)]
            .into_iter()
            .chain(findings(evaluation, board, &metric))
            .collect(),
    };
    if !board.incomplete.is_empty() && board.incomplete.len() < evaluation.models.len() {
        lines[0] += &format!(
            " Not ranked, for lack of some classes: {}.",
            evaluation.model_names(board.incomplete.iter().copied())
        );
    }
    if let ([_, _], [first, ..]) = (&evaluation.models[..], &board.changes[..]) {
        let [missed, found] = [|own: &ChangedCalls| own.newly_missed, |own: &ChangedCalls| own.newly_found]
            .map(|number: fn(&ChangedCalls) -> u32| {
                count(board.changes.iter().map(|own| u64::from(number(own))).sum::<u64>())
            });
        let [model, reference] = [first.model, board.reference].map(|side| &evaluation.models[side].name);
        lines.push(format!("{model} misses {missed} of the positives that {reference} finds, and finds {found} that it misses."));
    }
    for row in board.comparisons.iter().filter(|row| row.primary) {
        let Some((verdict, margin)) = row.non_inferior.zip(evaluation.protocol.comparison.margin) else {
            continue;
        };
        let [model, reference] = [row.model, board.reference].map(|side| &evaluation.models[side].name);
        let margin = evaluation.style(row.metric).distance(margin);
        lines.push(format!(
            "Against {reference}, with a margin of {margin} in {metric}, {model} is {}.",
            inferiority(verdict)
        ));
    }
    if let Some(runs) = &board.run_ranks {
        lines.push(format!(
            "In {} of {} runs, the order by {metric} differs from the order of the means.",
            runs.changed,
            runs.ranks.len()
        ));
    }
    lines
}

pub(super) fn inferiority(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Met => "non-inferior",
        Verdict::NotMet => "inferior",
        Verdict::Inconclusive => "inconclusive",
    }
}

fn leader(evaluation: &Evaluation, board: &Leaderboard, metric: &str) -> String {
    let firsts: Vec<_> = board.standings.iter().filter(|standing| standing.rank == Some(1)).collect();
    let names = evaluation.model_names(firsts.iter().map(|standing| standing.model));
    let cases = if board.ranked_on_all_cases { counting_name(LabelPolicy::Negative) } else { "these cases" };
    match firsts[..] {
        [_] if board.incomplete.len() + 1 == board.standings.len() => {
            format!("{names} is the only model with every class.")
        }
        [Standing { tie_broken_by: Some(tie_break), .. }] => format!(
            "{names} ties for the best {metric} on {cases}, and comes first by {}.",
            in_sentence(&evaluation.full_name(*tie_break, board.scope))
        ),
        [only] => {
            let percent = evaluation.style(Metric::Prevalence);
            let share =
                only.first_share.map(|share| format!(", and in {} of the resamples", percent.number(share)));
            format!("{names} has the best {metric} on {cases}{}.", share.unwrap_or_default())
        }
        _ => format!("{names} tie for the best {metric} on {cases}."),
    }
}

/// Which models differ from the reference after Holm's correction.
fn findings(evaluation: &Evaluation, board: &Leaderboard, metric: &str) -> Vec<String> {
    let reference = &evaluation.models[board.reference].name;
    let alpha = 1.0 - evaluation.protocol.statistics.level;
    let (mut lines, mut undetected) = (Vec::new(), Vec::new());
    for row in board.comparisons.iter().filter(|row| row.primary) {
        let Some((p, value)) = row.p_holm.zip(row.difference.value) else { continue };
        if p >= alpha - 1e-12 {
            undetected.push(row.model);
            continue;
        }
        let better = (value > 0.0) == (row.metric.higher_is_better() != Some(false));
        lines.push(format!(
            "{} has a {} {metric} than {reference}: {}, {} after Holm's correction.",
            evaluation.models[row.model].name,
            if better { "better" } else { "worse" },
            Cell::difference(evaluation.style(row.metric), &row.difference),
            p_equals(p),
        ));
    }
    if !undetected.is_empty() {
        let names = evaluation.model_names(undetected);
        lines.push(format!("No difference in {metric} from {reference} was detected for {names}. That does not show that they are equivalent."));
    }
    lines
}

pub(crate) fn standings(evaluation: &Evaluation, board: &Leaderboard) -> Table {
    let tie_breaks = &evaluation.protocol.comparison.tie_breaks;
    let mut leading = [vec![Headline::plain(board.metric)], evaluation.protocol.leading_metrics()].concat();
    leading.extend(tie_breaks.iter().copied().map(Headline::plain));
    leading.extend(
        evaluation
            .models
            .iter()
            .any(|model| model.failures.is_some())
            .then_some(Headline::plain(Metric::FailureRate)),
    );
    let mut columns = Columns::new(evaluation, leading, board.scope);
    let (ranked, style) = (unranked(board).is_none(), evaluation.style(board.metric));
    let on_all = format!("{} on all cases", columns.names[0]);
    let title = if ranked { "Leaderboard" } else { "Models (not ranked)" };
    let mut table = columns.table(
        TableTopic::Leaderboard,
        title,
        &["Model", "Rank", "Plausible ranks", "First in resamples", &on_all],
    );
    table.header.push(format!("SD of {} between runs", in_sentence(&columns.names[0])));
    for standing in &board.standings {
        let model = &evaluation.models[standing.model];
        let lacking = model.missing_classes.as_ref().filter(|_| board.incomplete.contains(&standing.model));
        let lacking = lacking.map(|missing| format!("on only {} of the classes", missing.scored));
        let name = columns
            .footnotes
            .marked(Cell::from(&*model.name).about(CellSubject::Model(standing.model)), lacking.as_deref());
        let all_cases = model
            .beside
            .first()
            .map_or(&model.estimates, |other| &other.estimates)
            .get(board.scope, board.metric);
        let tie = standing.tie_broken_by.map(|metric| {
            format!("a tie was broken by {}", in_sentence(&evaluation.full_name(metric, board.scope)))
        });
        let first = row![
            name,
            columns.footnotes.marked(Cell::or_none(standing.rank.map(count)), tie.as_deref()),
            Cell::or_none(standing.rank_interval.map(|[best, worst]| {
                if best == worst { count(best) } else { format!("{best} to {worst}") }
            })),
            Cell::or_none(
                standing.first_share.map(|share| evaluation.style(Metric::Prevalence).number(share))
            ),
            Cell::or_none(all_cases.map(|estimate| style.value(estimate))),
        ];
        let sd = model.spread.as_ref().and_then(|spread| spread.get(board.scope, board.metric)?.sd);
        table.rows.push(
            [
                first,
                columns.cells(&model.estimates, board.scope),
                row![Cell::or_none(sd.map(|sd| style.distance(sd)))],
            ]
            .concat(),
        );
    }
    let (has_runs, last) = (evaluation.models.iter().any(|model| model.runs > 1), table.header.len() - 1);
    let has_intervals = board.standings.iter().any(|standing| standing.rank_interval.is_some());
    table.keep_columns(|column| match column {
        1 | 3 => ranked,
        2 => has_intervals,
        4 => board.ranked_on_all_cases,
        _ => column < last || has_runs,
    });
    if has_intervals {
        table.note(format!(
            "Plausible ranks are a {} interval for each model's rank on patients like these, from its resampled differences from all the others at once.",
            evaluation.level()
        ));
    }
    if board.ranked_on_all_cases {
        table.note("Ranks are on all cases, with a failure flagging nothing. The other columns are on the cases that each model processed.");
    }
    if !evaluation.is_binary() {
        table.note("Values are means over classes.");
    }
    columns.close(table)
}

fn changed_calls(evaluation: &Evaluation, board: &Leaderboard) -> Table {
    let header = ["Model", "Class", "Newly missed", "Newly found", "New false alarms", "Newly cleared"];
    let mut table = Table::new(
        TableTopic::Analysis,
        format!("Calls that differ from {}", evaluation.models[board.reference].name),
        header,
    );
    for own in &board.changes {
        let counts = [
            (own.newly_missed, OutcomeCell::NewlyMissed),
            (own.newly_found, OutcomeCell::NewlyFound),
            (own.newly_flagged, OutcomeCell::NewlyFlagged),
            (own.newly_cleared, OutcomeCell::NewlyCleared),
        ];
        let cell = |(cases, cell): (u32, OutcomeCell)| Cell {
            subject: (cases > 0).then_some(CellSubject::Cases((own.model, own.class, cell))),
            ..cases.into()
        };
        let first = row![&*evaluation.models[own.model].name, evaluation.scope_name(Scope::Class(own.class))];
        table.rows.push([first, counts.map(cell).into()].concat());
    }
    table.note("Equal totals can hide many new misses. These are counted on the cases that both models were scored on.");
    if evaluation.sampling.is_some() {
        table.note("They are counts of the cases read, and are not weighted.");
    }
    table
}

/// The primary comparisons, then the headlines'. With few classes, each class's follow; the CSV has them all.
fn differences(evaluation: &Evaluation, board: &Leaderboard) -> Table {
    const MOST_CLASS_ROWS: usize = 30;
    let title = format!("Paired differences from {}", evaluation.models[board.reference].name);
    let difference = format!("Difference ({} interval)", evaluation.level());
    let mut table = Table::new(
        TableTopic::Comparisons,
        title,
        ["Model", "Metric", &difference, "p", "Holm's p", "Test", "Against the margin"],
    );
    let leading: Vec<Metric> =
        evaluation.protocol.leading_metrics().iter().map(|headline| headline.metric).collect();
    let with_classes = evaluation.cohort.classes.len() * (evaluation.models.len() - 1) <= MOST_CLASS_ROWS;
    let is_shown = |row: &&PairedComparison| match row.scope {
        _ if row.primary => true,
        _ if row.difference.value.is_none() => false,
        scope if scope == board.scope => leading.contains(&row.metric),
        scope => with_classes && matches!(scope, Scope::Class(_)) && row.metric == board.metric,
    };
    let mut rows: Vec<&PairedComparison> = board.comparisons.iter().filter(is_shown).collect();
    rows.arrange_by_key(|row| (!row.primary, row.scope != board.scope));
    let mut footnotes = Footnotes::default();
    for row in rows {
        let difference = &row.difference;
        table.rows.push(row![
            &*evaluation.models[row.model].name,
            evaluation.full_name(row.metric, row.scope),
            footnotes.marked(
                Cell::difference(evaluation.style(row.metric), difference),
                difference.note.as_deref()
            ),
            Cell::number(p_value(difference.p)),
            Cell::number(if row.primary { p_value(row.p_holm) } else { "exploratory".into() }),
            difference.method.map_or("", |method| method.label()),
            row.non_inferior.map_or("", inferiority),
        ]);
    }
    table.keep_columns(|column| column < 6 || evaluation.protocol.comparison.margin.is_some());
    table.note("A difference that is not detected is no evidence of equivalence: read the interval.");
    footnotes.close(table, evaluation)
}
