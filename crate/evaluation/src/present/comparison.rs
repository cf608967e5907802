//! What the comparison of models found, in words and tables.

use cxr_stats::{Metric, Scope};

use super::class_tables::Columns;
use super::number::p_value;
use super::table::{Footnotes, TableTopic, TextTable};
use super::terms::in_sentence;
use crate::evaluation::{Evaluation, Leaderboard, PairedComparison};
use crate::protocol::Headline;

pub(super) fn sentences(evaluation: &Evaluation) -> Vec<String> {
    let Some(board) = &evaluation.leaderboard else { return Vec::new() };
    let metric = in_sentence(&evaluation.full_name(board.metric, board.scope));
    let mut lines = match &board.unranked {
        Some(reason) => vec![format!("No ranking is claimed: {reason}.")],
        None => [leader(evaluation, board, &metric)]
            .into_iter()
            .chain(findings(evaluation, board, &metric))
            .collect(),
    };
    if let Some(runs) = &board.run_ranks {
        let (changed, all) = (runs.changed, runs.ranks.len());
        lines.push(format!(
            "In {changed} of {all} runs, the order by {metric} differs from the order of the means."
        ));
    }
    lines
}

fn leader(evaluation: &Evaluation, board: &Leaderboard, metric: &str) -> String {
    let firsts: Vec<_> = board.standings.iter().filter(|standing| standing.rank == Some(1)).collect();
    let names = evaluation.model_names(firsts.iter().map(|standing| standing.model));
    match firsts[..] {
        [only] => {
            let percent = evaluation.style(Metric::Prevalence);
            let share =
                only.first_share.map(|share| format!(", and in {} of the resamples", percent.number(share)));
            format!("{names} has the best {metric} on these cases{}.", share.unwrap_or_default())
        }
        _ => format!("{names} tie for the best {metric} on these cases."),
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
            "{} has a {} {metric} than {reference}: {}, p {} after Holm's correction.",
            evaluation.models[row.model].name,
            if better { "better" } else { "worse" },
            evaluation.style(row.metric).difference(&row.difference),
            if p < 0.001 { "< 0.001".into() } else { format!("= {}", p_value(Some(p))) },
        ));
    }
    if !undetected.is_empty() {
        let names = evaluation.model_names(undetected);
        lines.push(format!("No difference in {metric} from {reference} was detected for {names}. That does not show that they are equivalent."));
    }
    lines
}

pub(super) fn tables(evaluation: &Evaluation) -> Vec<TextTable> {
    evaluation
        .leaderboard
        .iter()
        .flat_map(|board| [standings(evaluation, board), differences(evaluation, board)])
        .collect()
}

fn standings(evaluation: &Evaluation, board: &Leaderboard) -> TextTable {
    let leading = [vec![Headline::plain(board.metric)], evaluation.protocol.leading_metrics()].concat();
    let mut columns = Columns::new(evaluation, leading, board.scope);
    let ranked = board.unranked.is_none();
    let first: &[&str] = if ranked { &["Model", "Rank", "First in resamples"] } else { &["Model"] };
    let mut table = columns.table(
        TableTopic::Leaderboard,
        if ranked { "Leaderboard" } else { "Models (not ranked)" },
        first,
    );
    let has_runs = evaluation.models.iter().any(|model| model.runs > 1);
    table.header.extend(has_runs.then(|| format!("SD of {} between runs", in_sentence(&columns.names[0]))));
    for standing in &board.standings {
        let model = &evaluation.models[standing.model];
        let mut row = vec![model.name.clone()];
        if ranked {
            row.push(standing.rank.map_or("n/a".into(), |rank| rank.to_string()));
            row.push(
                standing
                    .first_share
                    .map_or("n/a".into(), |share| evaluation.style(Metric::Prevalence).number(share)),
            );
        }
        row.extend(columns.cells(&model.estimates, board.scope));
        let sd = model.spread.as_ref().and_then(|spread| spread.get(board.scope, board.metric)?.sd);
        row.extend(
            has_runs.then(|| sd.map_or("n/a".into(), |sd| evaluation.style(board.metric).distance(sd))),
        );
        table.rows.push(row);
    }
    table.notes.extend((!evaluation.is_binary()).then(|| "Values are means over classes.".into()));
    table.notes.extend(columns.footnotes.lines(evaluation));
    table
}

/// The primary comparisons, then the headlines'. With few classes, each class's follow; the CSV has them all.
fn differences(evaluation: &Evaluation, board: &Leaderboard) -> TextTable {
    const MOST_CLASS_ROWS: usize = 30;
    let title = format!("Paired differences from {}", evaluation.models[board.reference].name);
    let difference = format!("Difference ({} interval)", evaluation.level());
    let mut table = TextTable::new(
        TableTopic::Comparisons,
        title,
        ["Model", "Metric", &difference, "p", "Holm's p", "Test"],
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
    rows.sort_by_key(|row| (!row.primary, row.scope != board.scope));
    let mut footnotes = Footnotes::default();
    for row in rows {
        let difference = &row.difference;
        table.rows.push(vec![
            evaluation.models[row.model].name.clone(),
            evaluation.full_name(row.metric, row.scope),
            footnotes.marked(evaluation.style(row.metric).difference(difference), difference.note.as_deref()),
            p_value(difference.p),
            if row.primary { p_value(row.p_holm) } else { "exploratory".into() },
            difference.method.map_or("", |method| method.label()).to_owned(),
        ]);
    }
    table
        .notes
        .push("A difference that is not detected is no evidence of equivalence: read the interval.".into());
    table.notes.extend(footnotes.lines(evaluation));
    table
}
