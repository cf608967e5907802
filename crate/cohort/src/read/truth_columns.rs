//! Which columns hold the truth.

use cxr_sort::Arrange;
use cxr_table::{InputError, Shape, alike, cell, class_key, count_numbers, listed};

use crate::read::columns::{Columns, Layout, Side};
use crate::read::words::{Items, LabelWords, OutputNames};
use crate::reading::{Answer, ColumnRole, Reading};

/// The user's columns come first; then long form, columns named as the outputs are, a column named as
/// labels are, and any columns that say yes or no.
pub(crate) fn find_layout(
    columns: &Columns<'_>,
    outputs: &OutputNames,
    reading: &Reading,
) -> Result<Layout, InputError> {
    let table = columns.table;
    let mut chosen: Vec<usize> = columns.with_role(ColumnRole::Truth).collect();
    if let (Some(rules), []) = (columns.rules, &chosen[..]) {
        return Ok(Layout::Single(table.require(&rules.truth_column)?));
    }
    let search = Search { columns, outputs, reading };
    if chosen.is_empty() {
        return search.detect();
    }
    if reading.truth_columns.is_empty()
        && chosen.iter().all(|&column| !table.column(column).name.is_generic())
        && let Ok(Layout::Wide(detected)) = search.detect()
        && detected.len() > 1
    {
        // A column marked in a preview joins the other classes.
        chosen.extend(detected);
        chosen.arrange();
    }
    Ok(match chosen[..] {
        [column] => search.alone(column),
        _ => Layout::Wide(chosen),
    })
}

struct Search<'a> {
    columns: &'a Columns<'a>,
    outputs: &'a OutputNames,
    reading: &'a Reading,
}

impl Search<'_> {
    fn detect(&self) -> Result<Layout, InputError> {
        let table = self.columns.table;
        let (name, profile) = (|at: usize| &table.column(at).name, |at: usize| table.column(at).profile);
        let is_score =
            |at: usize| name(at).is_score() && (self.columns.side == Side::Both || !profile(at).is_labels());
        let free: Vec<usize> =
            self.columns.free().filter(|&at| !is_score(at) && !self.columns.holds_outlines(at)).collect();
        let those =
            |test: &dyn Fn(usize) -> bool| free.iter().copied().filter(|&at| test(at)).collect::<Vec<_>>();
        let words = LabelWords::new(self.reading);
        let is_labels =
            |at: usize| profile(at).is_labels() || (profile(at).filled() > 0 && words.cover(table.cells(at)));

        let has_codes = |at: usize| {
            self.reading.positive.is_some() && profile(at).is_numeric() && !profile(at).has_decimals()
        };
        let values = those(&|at| (is_labels(at) || has_codes(at)) && name(at).is_generic());
        if let Some(long @ Layout::Long { .. }) = values.first().map(|&value| self.alone(value)) {
            return Ok(long);
        }
        // Whole numbers that the user explains, such as 1 for yes and 2 for no.
        let is_explained = self.reading.positive.is_some()
            || self.reading.negative.is_some()
            || !self.reading.labels.is_empty();
        let is_coded = |at: usize| {
            self.columns.side == Side::Truth
                && !profile(at).has_decimals()
                && (is_explained || !free.iter().any(|&at| is_labels(at) || name(at).label_rank().is_some()))
        };
        let is_output = |at: usize| {
            let flags = profile(at).count(Shape::Flag);
            !name(at).is_generic()
                && self.outputs.has(&name(at).key)
                && (!profile(at).is_numeric() || 2 * flags > profile(at).filled() || is_coded(at))
        };
        let mut flagged = those(&|at| (is_labels(at) && name(at).label_rank().is_none()) || is_output(at));
        // Of `Effusion` and `pred_Effusion`, the first is the truth.
        if flagged.iter().any(|&at| !name(at).is_score()) {
            flagged.retain(|&at| !name(at).is_score());
        }
        if self.columns.side == Side::Both {
            let keys: Vec<&str> = flagged.iter().map(|&at| name(at).key.as_str()).collect();
            flagged.retain(|&at| name(at).called_class().is_none_or(|key| !keys.contains(&key)));
        }
        if flagged.iter().any(|&at| is_output(at)) {
            flagged.retain(|&at| !name(at).is_generic());
            return Ok(Layout::Wide(flagged));
        }

        let rank = |at: usize| (!self.names_a_class(at), name(at).label_rank(), !is_labels(at));
        let named = those(&|at| {
            let holds_boxes =
                || profile(at).is_text() && table.cells(at).take(100).all(|cell| count_numbers(cell) >= 4);
            name(at).label_rank().is_some()
                && profile(at).filled() > 0
                && !profile(at).has_decimals()
                && !holds_boxes()
        });
        let ranks: Vec<_> = named.iter().map(|&at| rank(at)).collect();
        if let Some(&best) =
            ranks.iter().min().filter(|&&best| best != (true, Some(1), true) || flagged.is_empty())
        {
            // A heading such as `label` says no more than `outcome` or a finding's name, where each says yes or no.
            let is_tied =
                |own: (bool, Option<u8>, bool)| own == best || (!best.2 && !own.2 && own.0 == best.0);
            let mut tied: Vec<usize> =
                named.iter().zip(&ranks).filter(|(_, rank)| is_tied(**rank)).map(|(&at, _)| at).collect();
            tied.arrange_by_key(|&at| rank(at));
            tied.extend(
                flagged
                    .iter()
                    .filter(|&&at| !best.2 && self.outputs.keys.is_empty() && name(at).is_verdict()),
            );
            return self.one_of(&tied).map(Layout::Single);
        }
        let outlines = |at: &usize| self.columns.holds_outlines(*at) && self.columns.chosen[*at].is_none();
        if let Some(column) = (0..table.width()).find(outlines).filter(|_| flagged.is_empty()) {
            return Ok(Layout::Single(column));
        }
        let texts = those(&|at| profile(at).is_text() && !is_labels(at));
        let naming = texts.iter().copied().find(|&at| self.names_a_class(at));
        match (
            &flagged[..],
            naming,
            &those(&|at| profile(at).filled() > 0 && !profile(at).has_decimals())[..],
        ) {
            (_, Some(column), _) | ([], _, &[column]) => Ok(Layout::Single(column)),
            (&[column], ..) if name(column).is_finding() || name(column).is_generic() => {
                Ok(self.alone(column))
            }
            (&[column], ..) => {
                let rivals = those(&|at| at == column || named.contains(&at) || self.columns.says_normal(at));
                self.one_of(&rivals).map(|column| self.alone(column))
            }
            ([_, ..], ..) => Ok(Layout::Wide(flagged)),
            _ => {
                let fix = format!("Choose the truth column among {}.", listed(table.names()));
                Err(table.error("No column of labels was found.", fix))
            }
        }
    }

    /// The layout when one column holds all the labels.
    fn alone(&self, column: usize) -> Layout {
        let own = self.columns.table.column(column);
        let chosen_class = self.columns.with_role(ColumnRole::Class).next();
        if self.columns.holds_outlines(column) {
            return Layout::Single(column);
        }
        if !own.name.is_generic() && chosen_class.is_none() {
            let names_its_class = own.profile.is_labels() || self.outputs.has(&own.name.key);
            return if names_its_class { Layout::Wide(vec![column]) } else { Layout::Single(column) };
        }
        let may_be_long = chosen_class.is_some() || !own.profile.is_text();
        match may_be_long.then(|| self.columns.class_column(column)).flatten() {
            Some(class) => Layout::Long { class, value: column },
            None => Layout::Single(column),
        }
    }

    /// Whether the column's cells name an output, or hold the value that the user calls positive.
    fn names_a_class(&self, column: usize) -> bool {
        let table = self.columns.table;
        let profile = table.column(column).profile;
        if let Some(positive) = self.reading.positive.as_ref().or(self.reading.negative.as_ref()) {
            let holds = |cell: &str| {
                alike(cell, positive)
                    || cell.split(['|', ';', ',', '/']).any(|item| alike(item.trim(), positive))
            };
            return table.cells(column).any(holds);
        }
        let is_output = |(key, _): &(String, String)| {
            self.outputs.has(key) && !self.reading.target.iter().any(|name| class_key(name) == *key)
        };
        profile.is_text()
            && Items::new(table, column, self.outputs).is_ok_and(|items| items.classes.iter().any(is_output))
    }

    /// The first of some columns if they all say the same, and otherwise the question of which is meant.
    fn one_of(&self, tied: &[usize]) -> Result<usize, InputError> {
        let table = self.columns.table;
        let agree =
            |(a, b): (&str, &str)| a == b || cell::label(a).is_some_and(|own| cell::label(b) == Some(own));
        if tied.iter().all(|&at| table.cells(at).zip(table.cells(tied[0])).all(agree)) {
            return Ok(tied[0]);
        }
        let names: Vec<&str> = tied.iter().map(|&column| table.name(column)).collect();
        let choices = names.iter().map(|name| Answer::TruthColumns(&[name]).choice(name)).collect();
        let problem = format!("The truth could be in any of {}.", listed(&names));
        Err(table.error(problem, "Choose the truth column.").asking(choices))
    }
}
