//! Which columns hold the scores. The last word waits until the truth's classes are known.

use cxr_sort::Arrange;
use cxr_table::{Distinct, MAX_CLASSES, Mark, Shape, cell, class_key};

use crate::read::columns::{Columns, Side};
use crate::read::words::{Items, OutputNames};
use crate::reading::ColumnRole;

/// The columns of a file that could hold scores.
#[derive(Debug)]
pub(crate) struct Candidates {
    /// Columns of numbers, or of yes and no.
    pub values: Vec<usize>,
    /// A column that names the predicted classes.
    pub names: Option<usize>,
    /// The class and value columns of long form.
    pub long: Option<(usize, usize)>,
    /// The classes that the file names.
    pub outputs: OutputNames,
}

/// Sorts the better of two columns for one class first: probabilities before scores before decisions.
pub(crate) fn preference(columns: &Columns<'_>, column: usize) -> (bool, bool, Mark) {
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
        values.arrange();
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
            let items = Items::new(table, column, &OutputNames::default())
                .map(|items| items.classes)
                .unwrap_or_default();
            keys.extend(items.into_iter().map(|(key, _)| key));
            let cells = Distinct::up_to(MAX_CLASSES, table.cells(column)).filter(|_| long.is_some());
            keys.extend(cells.into_iter().flat_map(|cells| cells.values).map(class_key));
        }
        Self { values, names, long, outputs: OutputNames { keys, unnamed } }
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
}
