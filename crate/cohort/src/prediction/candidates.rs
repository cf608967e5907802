//! Which columns hold the scores. The last word waits until the truth's classes are known.

use std::collections::HashMap;

use crate::cell::{self, Shape};
use crate::columns::{Columns, Layout, Side};
use crate::distinct::Distinct;
use crate::error::{InputError, listed, quoted};
use crate::limits::MAX_CLASSES;
use crate::names::{Mark, Name, class_key};
use crate::notice::Notices;
use crate::reading::{ColumnRole, Reading, ScoreKind};
use crate::truth::{Items, Labels, Outputs, keyed};

/// The columns of a file that could hold scores.
#[derive(Debug)]
pub(crate) struct Candidates {
    /// Columns of numbers, or of yes and no.
    values: Vec<usize>,
    /// A column that names the predicted classes.
    names: Option<usize>,
    /// The class and value columns of long form.
    long: Option<(usize, usize)>,
    /// The keys of the classes that the file names.
    pub keys: Vec<String>,
    /// How many value columns name no class.
    pub unnamed: usize,
}

/// Sorts the better of two columns for one class first: probabilities before scores before decisions.
fn preference(columns: &Columns<'_>, column: usize) -> (bool, bool, Mark) {
    let own = columns.table.column(column);
    (columns.chosen[column].is_none(), !own.profile.has_decimals(), own.name.mark.unwrap_or(Mark::Truth))
}

impl Candidates {
    pub fn find(columns: &Columns<'_>) -> Self {
        let table = columns.table;
        let (name, profile) = (|at: usize| &table.column(at).name, |at: usize| table.column(at).profile);
        let chosen: Vec<usize> = columns.with_role(ColumnRole::Score).collect();
        // Beside the truth, only a name or decimals tell a prediction from a label.
        let may_be =
            |&at: &usize| columns.side != Side::Both || name(at).is_score() || profile(at).has_decimals();
        let open: Vec<usize> = columns.free().filter(may_be).chain(chosen.iter().copied()).collect();
        let holds_values = |at: usize| profile(at).is_numeric() || profile(at).is_labels();
        let mut values: Vec<usize> = open.iter().copied().filter(|&at| holds_values(at)).collect();
        values.sort();
        // Beside `prob_Effusion`, a plain column of 0 and 1 is a copy of the truth or of some other fact.
        if values.iter().any(|&at| name(at).is_score() && profile(at).has_decimals()) {
            values.retain(|&at| name(at).is_score() || profile(at).has_decimals() || chosen.contains(&at));
        }
        if values.iter().any(|&at| name(at).mark != Some(Mark::Truth) && name(at).label_rank().is_none()) {
            let is_copy = |at: usize| name(at).mark == Some(Mark::Truth) || name(at).label_rank().is_some();
            values.retain(|&at| !is_copy(at) || profile(at).has_decimals() || chosen.contains(&at));
        }
        let measured: Vec<usize> = values.iter().copied().filter(|&at| !profile(at).is_labels()).collect();
        let is_call = |at: usize| {
            let scored = |key| measured.iter().any(|&other| name(other).key == key);
            profile(at).is_labels() && !name(at).is_score() && name(at).called_class().is_some_and(scored)
        };
        values.retain(|&at| !is_call(at) || chosen.contains(&at));
        let texts = || open.iter().copied().filter(|&at| profile(at).is_text());
        let names = (texts().find(|at| chosen.contains(at)))
            .or_else(|| texts().find(|&at| name(at).is_score()))
            .or_else(|| texts().find(|&at| name(at).label_rank().is_some()))
            .or_else(|| texts().next().filter(|_| open.len() == 1));
        let generic = || values.iter().copied().filter(|&at| name(at).is_generic() || chosen.contains(&at));
        let is_one_value = chosen.len() == 1
            || (chosen.is_empty() && values.iter().all(|&at| name(at).is_generic() || !name(at).is_score()));
        let value = generic().min_by_key(|&at| preference(columns, at)).filter(|_| is_one_value);
        let long = value.and_then(|value| Some((columns.class_column(value)?, value)));

        let unnamed = values.iter().filter(|&&at| name(at).is_generic()).count();
        let mut keys: Vec<String> =
            values.iter().filter(|&&at| !name(at).is_generic()).map(|&at| name(at).key.clone()).collect();
        let numbered =
            value.filter(|&at| profile(at).count(Shape::Integer) > 0 && !profile(at).has_decimals());
        if let Some(column) =
            long.map(|(class, _)| class).or(names.filter(|_| values.is_empty())).or(numbered)
        {
            let items =
                Items::new(table, column, &Outputs::default()).map(|items| items.classes).unwrap_or_default();
            keys.extend(items.into_iter().map(|(key, _)| key));
            keys.extend(
                Distinct::up_to(MAX_CLASSES, table.cells(column))
                    .filter(|_| long.is_some())
                    .into_iter()
                    .flat_map(|cells| cells.values)
                    .map(class_key),
            );
        }
        Self { values, names, long, keys, unnamed }
    }

    pub fn class_column(&self) -> Option<usize> {
        self.long.map(|(class, _)| class)
    }

    /// Whether a table that also has labels holds predictions, and not just other measurements.
    pub fn are_evident(&self, columns: &Columns<'_>) -> bool {
        let table = columns.table;
        let labels: Vec<usize> = columns.free().filter(|&at| table.column(at).profile.is_labels()).collect();
        let has_twin = |at: usize| {
            let is_twin =
                |other: usize| other != at && table.column(other).name.key == table.column(at).name.key;
            !table.column(at).is_unnamed() && labels.iter().any(|&other| is_twin(other))
        };
        let is_fractions =
            |at: usize| table.cells(at).filter_map(cell::number).all(|value| (0.0..=1.0).contains(&value));
        let is_named = |at: usize| {
            let name = &table.column(at).name;
            columns.chosen[at].is_some()
                || (name.is_score()
                    && (name.is_generic() || name.mark != Some(Mark::Score) || is_fractions(at)))
        };
        self.values.iter().chain(&self.names).any(|&at| is_named(at) || has_twin(at))
            || (self.values.len() == 1 && columns.free().count() <= 2 && is_fractions(self.values[0]))
    }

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
            picked.sort();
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
                table.error(
                    "No column of scores was found.",
                    format!("Choose the score column among {}.", listed(table.names())),
                )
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
