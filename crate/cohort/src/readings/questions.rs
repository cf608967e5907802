//! Which findings the tables ask about, and where each one's answers are.

use std::collections::BTreeMap;

use cxr_table::{InputError, class_key, is_no_finding};

use super::findings::{Tables, UNNAMED};
use super::layout::Places;
use super::scale::{abstention, says_yes_or_no};
use crate::interpret::truth::labels::classes_of_rows;
use crate::read::{Items, OutputNames};

/// Some cells that hold answers on one finding.
#[derive(Clone)]
pub(super) struct Part<'a> {
    pub sheet: usize,
    pub column: usize,
    pub reader: Option<&'a str>,
    /// Its rows, if they are not all of the sheet's.
    pub rows: Option<Vec<usize>>,
    /// For a column that lists findings, its place among those.
    pub list: Option<usize>,
}

/// A finding's name, whether that is a heading, and its cells.
pub(super) type Question<'a> = (String, bool, Vec<Part<'a>>);

impl<'a> Tables<'a> {
    /// The findings by key, and the columns that list findings.
    pub fn questions(&self) -> Result<(BTreeMap<String, Question<'a>>, Vec<Items<'a>>), InputError> {
        let mut questions: BTreeMap<String, Question> = BTreeMap::new();
        let mut add = |name: &str, is_heading: bool, part: Part<'a>| {
            let key = if name.is_empty() { String::new() } else { class_key(name) };
            questions.entry(key).or_insert_with(|| (name.to_owned(), is_heading, Vec::new())).2.push(part);
        };
        let classes = self.form.truth.iter().flat_map(|truth| truth.1).map(|name| class_key(name));
        let outputs = OutputNames { keys: classes.collect(), unnamed: 0 };
        let outputs = OutputNames::new([&outputs], self.sheets[0].columns.reading);
        let (mut naming, mut is_list) = (Vec::new(), false);
        for (at, sheet) in self.sheets.iter().enumerate() {
            let (table, part) =
                (sheet.table(), |column| Part { sheet: at, column, reader: None, rows: None, list: None });
            match sheet.places {
                Places::Long { class, value } => {
                    let (names, of_row) = classes_of_rows(&sheet.columns, class, &|_| false)?;
                    let mut rows = vec![Vec::new(); names.len()];
                    sheet.rows.iter().for_each(|&row| rows[usize::from(of_row[row])].push(row));
                    for (name, rows) in names.iter().zip(rows).filter(|(_, rows)| !rows.is_empty()) {
                        add(
                            if name == UNNAMED { "" } else { name },
                            false,
                            Part { rows: Some(rows), ..part(value) },
                        );
                    }
                }
                Places::Columns(ref places) => {
                    for place in places {
                        let part = Part { reader: place.reader.as_deref(), ..part(place.column) };
                        let is_text = table.column(place.column).profile.is_text()
                            && !says_yes_or_no(table, place.column);
                        if place.finding.is_empty()
                            && is_text
                            && self.form.scale.is_none()
                            && self.form.grades.is_empty()
                        {
                            let items = Items::new(table, place.column, &outputs)?;
                            is_list |= items.is_list || sheet.columns.has_boxes();
                            naming.push((part, items));
                        } else {
                            add(&place.finding, true, part);
                        }
                    }
                }
            }
        }

        // Whoever lists findings says no to those that only others list.
        let is_finding = |(key, name): &&(String, String)| !is_no_finding(key) && abstention(name).is_none();
        let names = naming.iter().flat_map(|(_, items)| &items.classes).filter(is_finding);
        let names: BTreeMap<&String, &String> = names.rev().map(|(key, name)| (key, name)).collect();
        for (at, (part, _)) in naming.iter().enumerate() {
            match is_list {
                true => {
                    names.values().for_each(|name| add(name, false, Part { list: Some(at), ..part.clone() }))
                }
                false => add("", true, part.clone()),
            }
        }
        // A column such as "label" is about the only finding that the other tables name.
        if questions.len() == 2 && questions.contains_key("") {
            let sheets = |parts: &[Part]| Vec::from_iter(parts.iter().map(|part| part.sheet));
            let [unnamed, named] = [questions.first_key_value(), questions.last_key_value()]
                .map(|own| own.map_or(Vec::new(), |own| sheets(&own.1.2)));
            if unnamed.iter().all(|sheet| !named.contains(sheet)) {
                let parts = questions.remove("").map_or(Vec::new(), |own| own.2);
                questions.values_mut().for_each(|own| own.2.extend(parts.clone()));
            }
        }
        Ok((questions, naming.into_iter().map(|(_, items)| items).collect()))
    }
}
