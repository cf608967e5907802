//! The last word on which columns hold the scores, once the truth's classes are known.

use std::collections::HashMap;

use cxr_sort::Arrange;
use cxr_table::{
    Distinct, Fault, InputError, MAX_CLASSES, Mark, Name, Shape, cell, class_key, listed, quoted,
};

use crate::interpret::truth::labels::Labels;
use crate::notice::Notices;
use crate::read::{Candidates, Columns, Layout, Side, keyed, preference};
use crate::reading::{ColumnRole, Reading, ScoreKind};

impl Candidates {
    pub fn select(
        &self,
        columns: &Columns<'_>,
        labels: &Labels,
        reading: &Reading,
        notices: &mut Notices,
    ) -> Result<Layout, InputError> {
        let table = columns.table;
        if let Some((class, value)) = self.long {
            return Ok(Layout::Long { class, value });
        }
        let is_chosen = |at: &usize| columns.chosen[*at].is_some();
        let mut picked: Vec<usize> = self.values.iter().copied().filter(is_chosen).collect();
        if let Some(column) = self.names.filter(is_chosen).filter(|_| picked.is_empty()) {
            return Ok(Layout::Single(column));
        }
        if let Some(empty) = columns.with_role(ColumnRole::Score).find(|at| !picked.contains(at)) {
            picked.push(empty);
        }
        let joins_others = reading.score_columns.is_empty() && labels.classes.len() != 1;
        if picked.is_empty() || joins_others {
            let detected = self.detect(columns, labels, reading);
            let is_generic = |at: &usize| table.column(*at).name.is_generic() && table.has_header();
            if picked.is_empty() || !picked.iter().chain(&detected).any(is_generic) {
                picked.extend(detected);
            }
            picked.arrange();
            picked.dedup();
        }
        let decisions = self
            .values
            .iter()
            .copied()
            .find(|&at| table.column(at).name.mark == Some(Mark::Prediction))
            .or(self.names);
        match (&picked[..], decisions) {
            (&[column], Some(decisions))
                if column != decisions
                    && !is_chosen(&column)
                    && is_confidence(columns, column, decisions, labels) =>
            {
                let (confidence, used) = (quoted(table.name(column)), quoted(table.name(decisions)));
                let text = format!(
                    "{confidence} looks like the confidence in the predicted class, so the decisions in {used} are scored."
                );
                notices.guess(table.file(), text);
                Ok(if Some(decisions) == self.names {
                    Layout::Single(decisions)
                } else {
                    alone(columns, decisions, labels, reading)
                })
            }
            (&[column], _) => Ok(alone(columns, column, labels, reading)),
            ([], _) => self.names.map(Layout::Single).ok_or_else(|| {
                table
                    .error(
                        "No column of scores was found.",
                        format!("Choose the score column among {}.", listed(table.names())),
                    )
                    .of_kind(Fault::NoScores)
            }),
            _ => Ok(Layout::Wide(picked)),
        }
    }

    /// Columns that name a class come before one that is just `score`, and that before unknown numbers.
    fn detect(&self, columns: &Columns<'_>, labels: &Labels, reading: &Reading) -> Vec<usize> {
        let table = columns.table;
        let name = |at: usize| -> &Name { &table.column(at).name };
        let has_decimals = |at: usize| table.column(at).profile.has_decimals();
        let those = |from: &[usize], test: &dyn Fn(usize) -> bool| {
            from.iter().copied().filter(|&at| test(at)).collect::<Vec<_>>()
        };
        if !table.has_header() {
            return self.values.clone();
        }
        let mut wanted: Vec<String> = labels.classes.iter().map(|class| class.key.clone()).collect();
        wanted.extend(reading.class_map.values().chain(&reading.target).map(|name| class_key(name)));
        let class_of = |at: usize| if name(at).is_generic() { "" } else { name(at).key.as_str() };
        let mut top = HashMap::new();
        for &at in &self.values {
            let held = top.entry(class_of(at)).or_insert(preference(columns, at));
            *held = preference(columns, at).min(*held);
        }
        let best = those(&self.values, &|at| preference(columns, at) == top[class_of(at)]);
        let (generic, named) =
            (those(&best, &|at| name(at).is_generic()), those(&best, &|at| !name(at).is_generic()));
        let matched = those(&named, &|at| wanted.contains(&name(at).key));
        let marked = those(&named, &|at| {
            name(at).is_score() && (has_decimals(at) || !generic.iter().any(|&at| has_decimals(at)))
        });
        if !matched.is_empty() || !marked.is_empty() {
            // Other outputs are written in the same style as those that are known to be outputs.
            let known = if matched.is_empty() { &marked } else { &matched };
            let is_alike = |at: usize| {
                known.iter().any(|&own| {
                    name(own).mark == name(at).mark
                        && (name(at).is_score() || has_decimals(own) == has_decimals(at))
                })
            };
            // A class's column that holds no numbers is read too, so that its cells are reported.
            let is_spoilt = |&at: &usize| {
                let has_scores = top.contains_key(name(at).key.as_str());
                columns.side != Side::Both
                    && table.column(at).profile.is_text()
                    && wanted.contains(&name(at).key)
                    && !has_scores
            };
            return those(&named, &is_alike).into_iter().chain(columns.free().filter(is_spoilt)).collect();
        }
        let is_outranked = !generic.iter().any(|&at| has_decimals(at))
            && named.iter().filter(|&&at| has_decimals(at)).count() > 1;
        match (generic.is_empty() || is_outranked, named.iter().any(|&at| has_decimals(at))) {
            (false, _) => generic,
            (true, true) => those(&named, &has_decimals),
            (true, false) => named,
        }
    }
}

/// One column of whole numbers that are all labels of the truth names the predicted class.
fn alone(columns: &Columns<'_>, column: usize, labels: &Labels, reading: &Reading) -> Layout {
    let table = columns.table;
    let is_label =
        |cell: &&str| Shape::of(cell) == Shape::Blank || labels.vocabulary.contains(&keyed(cell).0);
    let names_classes = table.column(column).name.is_generic()
        && matches!(reading.scores_of(table.file()), None | Some(ScoreKind::Decision))
        && !labels.vocabulary.is_empty()
        && Distinct::up_to(MAX_CLASSES, table.cells(column))
            .is_some_and(|cells| cells.values.iter().all(is_label));
    if names_classes { Layout::Single(column) } else { Layout::Wide(vec![column]) }
}

/// Whether a `probability` column belongs to whichever class was predicted, and not to the positive one:
/// it then does not separate the decisions.
fn is_confidence(columns: &Columns<'_>, column: usize, decisions: usize, labels: &Labels) -> bool {
    let table = columns.table;
    if !table.column(column).name.is_generic() || !table.column(decisions).name.is_generic() {
        return false;
    }
    let Some(decided) = Distinct::up_to(MAX_CLASSES, table.cells(decisions)) else { return false };
    let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); decided.values.len()];
    for (cell, &decision) in table.cells(column).zip(&decided.of_row) {
        if let Some(value) =
            cell::number(cell).filter(|_| Shape::of(decided.values[decision as usize]) != Shape::Blank)
        {
            let (lowest, highest) = &mut ranges[decision as usize];
            (*lowest, *highest) = (lowest.min(value), highest.max(value));
        }
    }
    ranges.retain(|(lowest, highest)| lowest <= highest);
    match ranges[..] {
        [a, b] => labels.classes.len() > 2 || (a.0.min(b.0) >= 0.5 && a.0 < b.1 && b.0 < a.1),
        _ => ranges.len() > 2 && labels.open,
    }
}
