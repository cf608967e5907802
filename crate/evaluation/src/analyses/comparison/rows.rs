//! Ranks and changed calls in the results CSV, and the rows of the comparisons CSV.

use cxr_stats::{Scope, Verdict};

use super::result::Leaderboard;
use super::section::{inferiority, unranked};
use crate::export::rows::{Rows, Sheet};
use crate::results::Evaluation;

pub(crate) fn rows(rows: &mut Rows) {
    let (evaluation, model) = (rows.evaluation, rows.at);
    let Some(board) = &evaluation.leaderboard else { return };
    let by =
        format!("by {}{}", board.metric.key(), if board.ranked_on_all_cases { " on all cases" } else { "" });
    for standing in board.standings.iter().filter(|standing| standing.model == model) {
        let note = match (unranked(board), standing.rank) {
            (Some(reason), _) => format!("no ranking is claimed: {reason}"),
            _ if board.incomplete.contains(&model) => "not ranked: it lacks classes that others have".into(),
            (None, None) => format!("not ranked: {} is undefined", board.metric.key()),
            (None, Some(_)) => match standing.tie_broken_by {
                Some(metric) => format!("{by}; a tie was broken by {}", metric.key()),
                None => by.clone(),
            },
        };
        let [best, worst] = standing.rank_interval.map_or([None; 2], |ends| ends.map(Some));
        let numbers = [standing.rank, best, worst, Some(board.standings.len() as u32), None];
        let method = standing.rank_interval.map(|_| "simultaneous_bootstrap");
        rows.add(board.scope, "rank", numbers.map(|number| number.map(f64::from)), method, &[note]);
        if standing.first_share.is_some() {
            rows.plain(board.scope, "first_rank_share", standing.first_share, evaluation.resamples, &by);
        }
    }
    if let Some(runs) = board.run_ranks.as_ref().filter(|runs| runs.models.contains(&model)) {
        let all = runs.ranks.len() as u32;
        let note = format!("share of runs whose order of models {by} differs from that of the means");
        rows.plain(
            board.scope,
            "ranking_change_share",
            Some(f64::from(runs.changed) / f64::from(all.max(1))),
            all,
            &note,
        );
    }
    let against = format!("against {}", evaluation.models[board.reference].name);
    for row in board.comparisons.iter().filter(|row| row.model == model) {
        let Some(verdict) = row.non_inferior else { continue };
        let (key, shown) =
            (format!("{}_non_inferior", row.metric.key()), f64::from(u8::from(verdict == Verdict::Met)));
        rows.plain(
            row.scope,
            &key,
            Some(shown),
            evaluation.cohort.cases,
            &format!("{} {against}", inferiority(verdict)),
        );
    }
    for (_, scope, key, count, n) in changes(board).filter(|change| change.0 == model) {
        rows.plain(scope, key, Some(count.into()), n, &against);
    }
}

/// Model, class, key, count, and the cases that it is among.
fn changes(board: &Leaderboard) -> impl Iterator<Item = (usize, Scope, &'static str, u32, u32)> {
    board.changes.iter().flat_map(|own| {
        [
            ("newly_missed", own.newly_missed, own.positives),
            ("newly_found", own.newly_found, own.positives),
            ("newly_flagged", own.newly_flagged, own.negatives),
            ("newly_cleared", own.newly_cleared, own.negatives),
        ]
        .map(|(key, count, n)| (own.model, Scope::Class(own.class), key, count, n))
    })
}

pub(crate) fn comparisons(evaluation: &Evaluation) -> String {
    let mut sheet =
        Sheet::new("model,reference,scope,class,metric,difference,lower,upper,p,p_holm,method,note");
    let Some(board) = &evaluation.leaderboard else { return sheet.finish() };
    let names = |model: usize| [model, board.reference].map(|side| evaluation.models[side].name.as_str());
    for row in &board.comparisons {
        let difference = &row.difference;
        let notes: Vec<String> = difference
            .note
            .iter()
            .cloned()
            .chain((!row.primary).then(|| "exploratory".into()))
            .chain(row.non_inferior.map(|verdict| format!("against the margin: {}", inferiority(verdict))))
            .collect();
        let numbers = [difference.value, difference.lower, difference.upper, difference.p, row.p_holm];
        sheet.row(
            evaluation,
            (names(row.model), row.scope, row.metric.key()),
            numbers,
            difference.method.map(|method| method.key()),
            &notes,
        );
    }
    for (model, scope, key, count, n) in changes(board) {
        sheet.row(
            evaluation,
            (names(model), scope, key),
            [Some(count.into()), None, None, None, None],
            None,
            &[format!("a count of cases, among {n}")],
        );
    }
    sheet.finish()
}
