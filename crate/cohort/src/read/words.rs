//! What the words in a label column mean: yes or no, or the names of classes.

use std::collections::BTreeMap;

use cxr_sort::Arrange;
use cxr_table::{
    Distinct, InputError, Label, MAX_CLASSES, Table, alike, cell, class_key, count_numbers, is_no_finding,
    quoted, within,
};

use crate::reading::{Answer, Each, Reading};

/// The built-in label words with the user's own.
#[derive(Clone, Copy)]
pub(crate) struct LabelWords<'a> {
    mapping: &'a BTreeMap<String, Label>,
    positive: Option<&'a str>,
    negative: Option<&'a str>,
}

impl<'a> LabelWords<'a> {
    pub fn new(reading: &'a Reading) -> Self {
        Self { mapping: &reading.labels, positive: None, negative: None }
    }

    /// For the truth, in which the user may have named the one value that is positive, or the one that is negative.
    pub fn of_truth(reading: &'a Reading) -> Self {
        Self {
            positive: reading.positive.as_deref(),
            negative: reading.negative.as_deref(),
            ..Self::new(reading)
        }
    }

    pub fn mapped(&self, cell: &str) -> Option<Label> {
        self.mapping.iter().find(|(word, _)| alike(word, cell)).map(|(_, &label)| label)
    }

    pub fn meaning(&self, cell: &str) -> Option<Label> {
        if let Some(negative) = self.negative {
            return self.mapped(cell).or(Some(match cell::label(cell) {
                _ if alike(cell, negative) || keyed(cell).0 == keyed(negative).0 => Label::Negative,
                Some(label) if label != Label::Positive && cell::label(negative) != Some(Label::Positive) => {
                    label
                }
                Some(Label::Positive) if cell::label(negative) == Some(Label::Positive) => Label::Negative,
                Some(unclear @ (Label::Blank | Label::Uncertain)) => unclear,
                _ => Label::Positive,
            }));
        }
        let Some(positive) = self.positive else { return self.mapped(cell).or_else(|| cell::label(cell)) };
        self.mapped(cell).or_else(|| match (cell::label(cell), cell::label(positive)) {
            _ if alike(cell, positive) => Some(Label::Positive),
            (Some(unclear @ (Label::Blank | Label::Uncertain)), _) => Some(unclear),
            (Some(own), Some(wanted)) if own == wanted => Some(Label::Positive),
            // Among yes and no, a third word is a mistake and not another class.
            (None, Some(_)) if cell::number(cell).is_none() => None,
            _ => Some(Label::Negative),
        })
    }

    /// Whether the user's mapping makes a column one of labels.
    pub fn cover<'c>(&self, mut cells: impl Iterator<Item = &'c str>) -> bool {
        !self.mapping.is_empty() && cells.all(|cell| self.meaning(cell).is_some())
    }

    pub fn read(&self, table: &Table, row: usize, column: usize) -> Result<Label, InputError> {
        let cell = table.cell(row, column);
        self.meaning(cell).ok_or_else(|| {
            let choice = |(label, word)| {
                Answer::Labels(Each(&[cell], label)).choice(&format!("{} is {word}", quoted(cell)))
            };
            let fix = "Map it to positive, negative or uncertain.";
            let error = table.cell_error(row, column, format!("{} is not a label.", quoted(cell)), fix);
            let meanings = [
                (Label::Positive, "positive"),
                (Label::Negative, "negative"),
                (Label::Uncertain, "uncertain"),
            ];
            let mut choices = Vec::from(meanings.map(choice));
            if cell::number(cell).is_some() {
                choices.push(choice((Label::Blank, "a missing value")));
                choices.extend([cell, "1"].map(|code| {
                    Answer::Positive(code).choice(&format!("Only {} is positive", quoted(code)))
                }));
            }
            error.asking(choices)
        })
    }
}

/// A column whose cells name classes: one, or a list of them.
pub(crate) struct Items<'a> {
    pub cells: Distinct<'a>,
    /// Each class's key and name, sorted by key.
    pub classes: Vec<(String, String)>,
    /// The classes that each different cell names.
    named: Vec<Vec<u32>>,
    pub is_list: bool,
}

impl<'a> Items<'a> {
    pub fn new(table: &'a Table, column: usize, outputs: &OutputNames) -> Result<Self, InputError> {
        let cells = table.distinct(column);
        let separators: &[char] = if is_cohen_metadata(table) { &['/'] } else { &['|', ';', '\n'] };
        let lists: Vec<Vec<&str>> =
            cells.values.iter().map(|cell| items_of(cell, separators, outputs)).collect();
        let spellings = Distinct::new(lists.iter().flatten().map(|item| item.trim()));
        let named = |error: InputError| error.in_column(table.name(column));
        within(table.file(), spellings.values.len(), 4 * MAX_CLASSES, "different labels").map_err(named)?;
        let list_of = |item: usize| {
            lists.iter().position(|list| list.iter().any(|own| own.trim() == spellings.values[item]))
        };
        if let Some(list) = spellings
            .values
            .iter()
            .position(|item| is_fragment(item) && !outputs.has(&class_key(item)))
            .and_then(list_of)
        {
            let row = cells.of_row.iter().position(|&own| own as usize == list).unwrap_or(0);
            let problem = format!(
                "{} is neither a label nor a list of labels, and its layout is not read.",
                quoted(cells.values[list])
            );
            return Err(table.cell_error(
                row,
                column,
                problem,
                "Choose another column, or save one value in each cell.",
            ));
        }
        let keyed: Vec<(String, String)> = spellings.values.iter().map(|item| keyed(item)).collect();
        // A class goes by the spelling that most rows give it.
        let (mut rows, mut uses) = (vec![0i64; lists.len()], vec![0i64; keyed.len()]);
        cells.of_row.iter().for_each(|&cell| rows[cell as usize] += 1);
        let rows_of_items =
            lists.iter().zip(rows).flat_map(|(list, rows)| std::iter::repeat_n(rows, list.len()));
        spellings
            .of_row
            .iter()
            .zip(rows_of_items)
            .for_each(|(&spelling, rows)| uses[spelling as usize] += rows);
        let mut order: Vec<usize> = (0..keyed.len()).filter(|&at| !keyed[at].0.is_empty()).collect();
        order.arrange_by_key(|&at| (&keyed[at].0, -uses[at], &keyed[at].1));
        let mut classes: Vec<(String, String)> = order.into_iter().map(|at| keyed[at].clone()).collect();
        classes.dedup_by(|later, first| later.0 == first.0);
        within(table.file(), classes.len(), MAX_CLASSES, "classes").map_err(named)?;
        let class_of: Vec<Option<usize>> =
            keyed.iter().map(|(key, _)| classes.binary_search_by(|class| class.0.cmp(key)).ok()).collect();
        let mut items =
            spellings.of_row.iter().map(|&spelling| class_of[spelling as usize].map(|class| class as u32));
        let named = lists.iter().map(|list| items.by_ref().take(list.len()).flatten().collect()).collect();
        let is_list =
            lists.iter().any(|list| list.len() > 1) || classes.iter().any(|(key, _)| is_no_finding(key));
        Ok(Self { cells, classes, named, is_list })
    }

    /// What each different cell says of the classes for which `wanted` holds.
    pub fn labels(&self, words: LabelWords<'_>, wanted: &dyn Fn(&str) -> bool) -> Vec<Label> {
        let is_wanted: Vec<bool> = self.classes.iter().map(|(key, _)| wanted(key)).collect();
        let is_unclear = |name: &str| matches!(words.mapped(name), Some(Label::Uncertain | Label::Blank));
        let is_unclear: Vec<bool> = self.classes.iter().map(|(_, name)| is_unclear(name)).collect();
        let label = |(cell, named): (&&str, &Vec<u32>)| match words.mapped(cell) {
            Some(label @ (Label::Blank | Label::Uncertain | Label::Negative)) => label,
            None if cell.contains('?') && matches!(named[..], [class] if is_wanted[class as usize]) => {
                Label::Uncertain
            }
            _ if named.iter().any(|&class| is_wanted[class as usize]) => Label::Positive,
            _ if *cell == "todo" || named.iter().any(|&class| is_unclear[class as usize]) => Label::Uncertain,
            _ if named.is_empty() && cell.eq_ignore_ascii_case("none") => Label::Negative,
            _ => cell::label(cell)
                .filter(|label| matches!(label, Label::Blank | Label::Uncertain))
                .unwrap_or(Label::Negative),
        };
        self.cells.values.iter().zip(&self.named).map(label).collect()
    }
}

/// Whether an item is a piece of some syntax or of a box, and so no class's name.
fn is_fragment(item: &str) -> bool {
    let unpaired = |open, close| item.matches(open).count() != item.matches(close).count();
    item.contains(['{', '}', '='])
        || item.starts_with(['"', '\'', '[', '<'])
        || item.contains("\":")
        || item.contains("':")
        || unpaired('[', ']')
        || (unpaired('(', ')') && count_numbers(item) > 0)
        || item.contains("tensor(")
        || count_numbers(item) >= 4
}

/// The names in a cell. A name that an output has is never taken apart, and spaces, `+`, `&` and `/`
/// separate only names that outputs have.
fn items_of<'a>(cell: &'a str, separators: &[char], outputs: &OutputNames) -> Vec<&'a str> {
    if cell.starts_with(['[', '(', '{']) && cell.ends_with([']', ')', '}']) {
        return literal_items(&cell[1..cell.len() - 1]);
    }
    // What is left of a Python list that has lost its outer brackets and quotes.
    if cell.contains("', '") {
        return cell.split("', '").map(|item| item.trim_matches(['\'', '[', ']', ' '])).collect();
    }
    if cell::label(cell) == Some(Label::Blank) || cell == "todo" {
        return Vec::new();
    }
    let is_output = |item: &str| outputs.has(&class_key(item));
    let split = |item: &'a str| {
        if !item.contains([',', ' ', '+', '&', '/'])
            || is_output(item)
            || cell::number(item).is_some_and(|_| item.ends_with(",0"))
        {
            return vec![item];
        }
        let parts = |marks: &[char]| {
            item.split(marks).filter(|part| !matches!(part.trim(), "" | "and")).collect::<Vec<_>>()
        };
        let joined = [parts(&[',', '+', '&', '/']), parts(&[',', ' '])]
            .into_iter()
            .find(|parts| parts.iter().all(|part| is_output(part)));
        let by_comma = parts(&[',']);
        if by_comma.iter().all(|part| is_output(part)) { by_comma } else { joined.unwrap_or(by_comma) }
    };
    cell.split(separators).flat_map(split).collect()
}

/// A label's key and name. `2.0` and `2` are one class.
pub(crate) fn keyed(item: &str) -> (String, String) {
    match cell::number(item) {
        Some(value) => (value.to_string(), value.to_string()),
        None => (class_key(item), item.to_owned()),
    }
}

/// The COVID-19 Image Data Collection writes findings as paths: `Pneumonia/Viral/COVID-19`.
fn is_cohen_metadata(table: &Table) -> bool {
    ["patientid", "finding", "RT_PCR_positive", "modality"].iter().all(|name| table.find(name).is_some())
}

/// The items of a Python or JSON list, whether or not they are in quotes.
fn literal_items(mut rest: &str) -> Vec<&str> {
    let mut items = Vec::new();
    loop {
        rest = rest.trim_start_matches([',', ' ']);
        let (item, after) = match rest.chars().next() {
            None => return items,
            Some(quote @ ('\'' | '"')) => rest[1..].split_once(quote).unwrap_or((&rest[1..], "")),
            Some(_) => rest.split_once(',').unwrap_or((rest, "")),
        };
        items.push(item);
        rest = after;
    }
}

/// What the predictions and the reading suggest that the truth will hold.
#[derive(Debug, Default)]
pub(crate) struct OutputNames {
    /// The keys of the class names that they use.
    pub keys: Vec<String>,
    /// The most outputs without names in any one file.
    pub unnamed: usize,
}

impl OutputNames {
    /// Those of all the files, with the names in the reading.
    pub fn new<'a>(files: impl IntoIterator<Item = &'a Self>, reading: &Reading) -> Self {
        let named = reading.class_map.keys().chain(&reading.classes).chain(&reading.target);
        let mut outputs = Self { keys: named.map(|name| class_key(name)).collect(), unnamed: 0 };
        for file in files {
            outputs.keys.extend_from_slice(&file.keys);
            outputs.unnamed = outputs.unnamed.max(file.unnamed);
        }
        outputs.keys.arrange();
        outputs
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.binary_search_by(|own| own.as_str().cmp(key)).is_ok()
    }
}
