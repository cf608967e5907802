//! JSON and JSON Lines: records, rows, columns, maps from id to scores, and pandas' orientations.

pub(crate) mod node;

use std::collections::HashMap;

use crate::cell::Shape;
use crate::error::InputError;
use crate::format::json::node::{Node, each_record, list_of};
use crate::format::unread::not_a_table;
use crate::grid::{FirstRow, Grid};
use crate::limits::{MAX_COLUMNS, within};
use crate::names::Name;
use crate::path::has_image_extension;

/// The JSON in a text, without the comments or the Markdown fence around it, and the line on which it starts.
pub(super) fn body(text: &str) -> Option<(&str, u32)> {
    let is_remark =
        |line: &&str| line.trim().is_empty() || ["```", "//", "#"].iter().any(|mark| line.starts_with(mark));
    let (lines, bytes) = text
        .split_inclusive('\n')
        .take_while(is_remark)
        .fold((1, 0), |(lines, bytes), line| (lines + 1, bytes + line.len()));
    Some((text[bytes..].trim_end().trim_end_matches("```"), lines)).filter(|(body, _)| is_json(body))
}

/// Tells JSON from delimited text whose first cell happens to start with a bracket.
fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    let next = text.get(1..).and_then(|rest| rest.trim_start().bytes().next());
    match text.bytes().next() {
        Some(b'{') => matches!(next, None | Some(b'"' | b'}')),
        Some(b'[') => {
            next.is_none_or(|byte| b"{[]\"-0123456789".contains(&byte)) || text.trim_end().ends_with(']')
        }
        _ => false,
    }
}

pub(super) fn read(text: &str, first_line: u32) -> Result<Grid, InputError> {
    let mut records = Records::new();
    if let Some(fields) = each_record(text, first_line, &mut |line, record| records.add(None, &record, line))?
    {
        records.add_object(fields)?;
    }
    records.into_grid()
}

/// Rows whose columns become known as they arrive.
pub(super) struct Records {
    names: Vec<String>,
    columns: HashMap<String, usize>,
    rows: Grid,
    row: Vec<String>,
}

impl Records {
    pub fn new() -> Self {
        Self {
            names: Vec::new(),
            columns: HashMap::new(),
            rows: Grid::new(FirstRow::Unknown),
            row: Vec::new(),
        }
    }

    /// A file that is one object. Its records are numbered from 1 in place of lines.
    fn add_object(&mut self, mut fields: Vec<(String, Node)>) -> Result<(), InputError> {
        let list = |name: &str| fields.iter().find(|(key, _)| key == name).and_then(|(_, node)| node.items());
        if let (Some(names), Some(rows)) = (list("columns"), list("data")) {
            return self.add_split(names, list("index").unwrap_or(&[]), rows);
        }
        let is_scores = |node: &Node| node.named_scores().is_some_and(|_| !has_id(node));
        let holds_records =
            |node: &Node| matches!(node.items(), Some([Node::Map(_), ..])) && !is_scores(node);
        let mut lists = fields.iter().filter(|(key, node)| holds_records(node) && key != "schema");
        if let (Some((_, Node::List(records))), None) = (lists.next(), lists.next()) {
            return records.iter().zip(1..).try_for_each(|(record, line)| self.add(None, record, line));
        }
        let names_columns = fields.iter().any(|(key, _)| {
            let name = Name::new(key);
            name.id_kind().is_some() || name.label_rank().is_some() || name.is_score() || name.is_finding()
        });
        let nested: Vec<usize> =
            (0..fields.len()).filter(|&at| !matches!(fields[at].1, Node::Text(_))).collect();
        match nested[..] {
            [] if names_columns => self.add(None, &Node::Map(fields), 1),
            // A wrapper such as {"model": "x", "scores": {"a.png": 0.9}}.
            [at] if matches!(fields[at].1, Node::Map(_)) && (fields.len() > 1 || fields[at].1.is_deep()) => {
                let Node::Map(inner) = fields.swap_remove(at).1 else { return Ok(()) };
                self.add_object(inner)
            }
            [_, ..] if names_columns || inner_keys_are_ids(&fields) => self.add_columns(&fields),
            _ => fields.iter().zip(1..).try_for_each(|((id, record), line)| self.add(Some(id), record, line)),
        }
    }

    /// pandas' `orient="split"`.
    fn add_split(&mut self, names: &[Node], index: &[Node], rows: &[Node]) -> Result<(), InputError> {
        for (at, row) in rows.iter().enumerate() {
            index.get(at).map_or(Ok(()), |id| self.set(INDEX, id))?;
            let cells = row.items().filter(|cells| cells.len() == names.len());
            let cells = cells.ok_or_else(|| not_a_table("its rows and its columns differ in length"))?;
            names.iter().zip(cells).try_for_each(|(name, cell)| self.set(name.text(), cell))?;
            self.end_row(at as u32 + 1)?;
        }
        Ok(())
    }

    /// Each field is a column: a list, or a map from the row's key to its cell.
    fn add_columns(&mut self, columns: &[(String, Node)]) -> Result<(), InputError> {
        let mut rows: Vec<(&str, Vec<(&str, &Node)>)> = Vec::new();
        let mut row_of_key = HashMap::new();
        for (name, column) in columns {
            match column {
                Node::Text(_) => {}
                Node::List(cells) if rows.is_empty() || rows.len() == cells.len() => {
                    rows.resize(cells.len(), ("", Vec::new()));
                    rows.iter_mut().zip(cells).for_each(|(row, cell)| row.1.push((name, cell)));
                }
                Node::List(_) => return Err(not_a_table("its lists differ in length")),
                Node::Map(cells) => {
                    for (key, cell) in cells {
                        let row = *row_of_key.entry(key.clone()).or_insert(rows.len());
                        if row == rows.len() {
                            rows.push((key, Vec::new()));
                        }
                        rows[row].1.push((name, cell));
                    }
                }
            }
        }
        for ((key, cells), line) in rows.into_iter().zip(1..) {
            self.put(INDEX, key.to_owned())?;
            cells.into_iter().try_for_each(|(name, cell)| self.set(name, cell))?;
            self.end_row(line)?;
        }
        Ok(())
    }

    /// A task of Label Studio has a row for each annotation, with the fields of its `data`.
    fn add_task(&mut self, data: &Node, annotations: &[Node], line: u32) -> Result<(), InputError> {
        let is_done =
            |annotation: &&Node| annotation.field("was_cancelled").is_none_or(|flag| flag.text() != "true");
        let done: Vec<Option<&Node>> = annotations.iter().filter(is_done).map(Some).collect();
        for annotation in if done.is_empty() { vec![None] } else { done } {
            let field = |name| annotation.and_then(|annotation| annotation.field(name));
            self.set("data", data)?;
            let annotator = field("completed_by").map(|who| who.field("id").unwrap_or(who).text());
            self.put("annotator", annotator.unwrap_or("").to_owned())?;
            self.put("choices", field("result").and_then(Node::chosen_labels).unwrap_or_default())?;
            self.end_row(line)?;
        }
        Ok(())
    }

    pub fn add(&mut self, key: Option<&str>, record: &Node, line: u32) -> Result<(), InputError> {
        if let (Some(data), Some(annotations)) =
            (record.field("data"), record.field("annotations").and_then(Node::items))
        {
            return self.add_task(data, annotations, line).map_err(|error| error.at_line(line));
        }
        key.map_or(Ok(()), |key| self.put(INDEX, key.to_owned()))?;
        match record {
            Node::List(cells) if key.is_none() && record.named_scores().is_none() => {
                cells.iter().enumerate().try_for_each(|(at, cell)| self.set(&format!("{UNNAMED}{at}"), cell))
            }
            Node::Map(fields) => self.set_fields(fields, &|name| name.to_owned()),
            _ => self.set(UNNAMED, record),
        }
        .map_err(|error| error.at_line(line))?;
        self.end_row(line)
    }

    /// In `{"labels": ["Mass", "Edema"], "scores": [0.9, 0.1]}`, the one list names the numbers of the other.
    fn set_fields(
        &mut self,
        fields: &[(String, Node)],
        column: &dyn Fn(&str) -> String,
    ) -> Result<(), InputError> {
        let labels = fields
            .iter()
            .find_map(|(name, node)| node.names().filter(|_| Name::new(name).label_rank().is_some()));
        for (name, cell) in fields {
            let is_scores = |items: &[Node]| {
                Name::new(name).is_score() && items.iter().all(|item| item.text().parse::<f64>().is_ok())
            };
            match labels.as_ref().zip(cell.items()) {
                Some((labels, items)) if labels.len() == items.len() && is_scores(items) => {
                    labels
                        .iter()
                        .zip(items)
                        .try_for_each(|(label, score)| self.set(&format!("{name} {label}"), score))?;
                }
                _ => self.set(&column(name), cell)?,
            }
        }
        Ok(())
    }

    /// Nested objects and lists of numbers spread over columns; a list of names stays in one cell.
    fn set(&mut self, name: &str, cell: &Node) -> Result<(), InputError> {
        if let Some(list) = cell.chosen_labels() {
            return self.put(name, list);
        }
        if let Some(scores) = cell.items().and_then(|_| cell.named_scores()) {
            return scores
                .into_iter()
                .try_for_each(|(label, score)| self.put(&format!("score {label}"), score));
        }
        match cell {
            Node::Text(text) => self.put(name, text.clone()),
            Node::Map(fields) => {
                let marked = Name::new(name).mark.is_some();
                self.set_fields(fields, &|inner| {
                    let says_class = Name::new(inner).is_generic() && !name.starts_with(UNNAMED);
                    if marked || says_class { format!("{name} {inner}") } else { inner.to_owned() }
                })
            }
            Node::List(items) if items.iter().any(|item| Shape::of(item.text()).is_number()) => {
                items.iter().enumerate().try_for_each(|(at, item)| self.set(&format!("{name} {at}"), item))
            }
            Node::List(items) if items.iter().all(|item| matches!(item, Node::Text(_))) => {
                self.put(name, list_of(items.iter().map(Node::text)))
            }
            // A batch of one, as in [[0.2, 0.8]].
            Node::List(items) if matches!(items[..], [Node::List(_)]) && !name.contains("box") => {
                self.set(name, &items[0])
            }
            // Boxes and the like: there is no one cell to make of them.
            Node::List(_) => Ok(()),
        }
    }

    fn put(&mut self, name: &str, text: String) -> Result<(), InputError> {
        let column = self.columns.get(name).copied().unwrap_or(self.names.len());
        if column == self.names.len() {
            within("", column + 1, MAX_COLUMNS, "columns")?;
            self.columns.insert(name.to_owned(), column);
            self.names.push(name.to_owned());
        }
        self.row.resize(self.row.len().max(column + 1), String::new());
        if !self.row[column].is_empty() && self.row[column] != text {
            let error =
                InputError::new("", "A record has two different values for this field.", "Keep one of them.");
            return Err(error.in_column(name));
        }
        self.row[column] = text;
        Ok(())
    }

    fn end_row(&mut self, line: u32) -> Result<(), InputError> {
        self.row.drain(..).try_for_each(|cell| self.rows.push(&cell))?;
        self.rows.end_row(line)
    }

    pub fn into_grid(self) -> Result<Grid, InputError> {
        if self.names.iter().all(|name| name.starts_with(UNNAMED)) {
            return Ok(self.rows);
        }
        let mut grid = Grid::new(FirstRow::Names);
        let shown = |name: &'_ String| !name.starts_with(UNNAMED) && name != INDEX;
        let names: Vec<&str> =
            self.names.iter().map(|name| if shown(name) { name.as_str() } else { "" }).collect();
        if self.names.iter().any(shown) {
            grid.push_row(&names, 0)?;
        } else {
            grid.first_row = FirstRow::Data;
        }
        for row in 0..self.rows.row_count() {
            self.rows.cells(row).try_for_each(|cell| grid.push(cell))?;
            grid.end_row(self.rows.line(row))?;
        }
        Ok(grid)
    }
}

/// Stand-ins for the name of the column of keys and for those of list items. No text file holds them.
const INDEX: &str = "\u{1}";
const UNNAMED: &str = "\u{2}";

/// Whether the objects of a list say whose they are, and so are rows.
fn has_id(list: &Node) -> bool {
    matches!(list.items(), Some([Node::Map(fields), ..]) if fields.iter().any(|(key, _)| Name::new(key).id_kind().is_some()))
}

/// Whether an object of objects is `{class: {id: score}}` rather than `{id: {class: score}}`. Ids are the keys
/// that name images, or else no scores or findings, or else hold digits, or else are more.
fn inner_keys_are_ids(fields: &[(String, Node)]) -> bool {
    let likeness = |fields: &[(String, Node)]| {
        let keys = || fields.iter().take(100).map(|(key, _)| key.as_str());
        let names_class = |key: &str| {
            let name = Name::new(key);
            name.class != key || name.is_finding() || name.label_rank().is_some()
        };
        let are_numbered = keys().all(|key| key.contains(|c: char| c.is_ascii_digit()));
        (
            keys().any(has_image_extension),
            !keys().any(names_class),
            are_numbered,
            are_numbered.then_some(fields.len()),
        )
    };
    let outer = likeness(fields);
    fields.iter().all(|(_, node)| matches!(node, Node::Map(inner) if likeness(inner) > outer))
}
