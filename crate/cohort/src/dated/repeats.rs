//! Cases that stand in more than one export.

use std::collections::HashMap;

use cxr_table::{Groups, IdKind, InputError, Table, alike, counted, listed, quoted};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::stack::{Parts, name_of};
use super::{Dating, answer, day};
use crate::read::{Candidates, Columns, Side};
use crate::reading::{ColumnRole, Reading};

/// What to do where two exports give one id different scores or dates. Files go by the order of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Repeats {
    /// Keep the earlier file's rows.
    First,
    /// Keep the later file's.
    Last,
    /// They are different cases: each export numbers its own.
    Separate,
}

/// One export's cases.
struct Export<'a> {
    table: &'a Table,
    id: usize,
    ids: Vec<&'a str>,
    rows: Groups,
    /// The columns in which two copies of a case must agree: scores and the date.
    compared: Vec<usize>,
    /// The column that names each row's class, in long form.
    class: Option<usize>,
}

impl<'a> Export<'a> {
    /// `None` if nothing but a patient tells its cases apart.
    fn new(table: &'a Table, date_column: &str, reading: &Reading) -> Result<Option<Self>, InputError> {
        let own = reading.of_file(table.file());
        let columns = Columns::new(table, Side::Predictions, &own)?;
        let is_case = |id: &&(IdKind, usize)| {
            (id.0 != IdKind::Patient && Some(id.1) != table.find(date_column))
                || columns.chosen[id.1] == Some(ColumnRole::Id)
        };
        let Some(&(_, id)) = columns.ids.first().filter(is_case) else { return Ok(None) };
        let (candidates, ids) =
            (Candidates::find(&columns).unlike_measurements(&columns), table.distinct(id));
        Ok(Some(Self {
            table,
            id,
            rows: Groups::new(ids.values.len(), ids.of_row.iter().copied().zip(0..).collect()),
            ids: ids.values,
            class: candidates.class_column(),
            compared: table.find(date_column).into_iter().chain(candidates.values).collect(),
        }))
    }

    fn rows(&self, case: usize) -> Vec<usize> {
        let mut rows: Vec<usize> = self.rows.of(case).iter().map(|&row| row as usize).collect();
        rows.sort_by_key(|&row| self.class.map(|class| self.table.cell(row, class)));
        rows
    }
}

fn are_same(a: &str, b: &str) -> bool {
    let same_day = || {
        let days = day::read(a).zip(day::read(b));
        days.is_some_and(|(a, b)| {
            day::ORDERS
                .iter()
                .any(|&order| a.in_order(order).is_some() && a.in_order(order) == b.in_order(order))
        })
    };
    a == b || alike(a, b) || same_day()
}

/// Keeps one export's rows of each case. Copies that agree count once, and for those that differ it asks.
pub(super) fn settle(
    parts: &mut Parts,
    date_column: &str,
    reading: &Reading,
    dating: &Dating,
    has_truth: bool,
    remarks: &mut Vec<String>,
) -> Result<(), InputError> {
    let Parts { tables, dropped, renamed, .. } = parts;
    if tables.len() < 2 {
        return Ok(());
    }
    let exports: Vec<Option<Export>> =
        tables.iter().map(|table| Export::new(table, date_column, reading)).collect::<Result<_, _>>()?;
    let Some(leader) = exports.iter().flatten().next() else {
        remarks.push(
            "The exports have no id column, so a case that stands in two of them counts twice.".to_owned(),
        );
        return Ok(());
    };
    let id_name = leader.table.name(leader.id);
    if let Some(table) = tables.iter().find(|table| table.find(id_name).is_none()) {
        let problem = format!(
            "There is no column {}, in which {} has its ids.",
            quoted(id_name),
            name_of(leader.table)
        );
        return Err(
            table.error(problem, format!("Rename its id column, which is one of {}.", listed(table.names())))
        );
    }
    let mut holders: HashMap<&str, (usize, usize)> =
        HashMap::with_capacity(tables.iter().map(Table::row_count).sum());
    let (mut copies, mut differing) = (0, 0);
    for (at, own) in exports.iter().enumerate().filter_map(|(at, own)| Some((at, own.as_ref()?))) {
        // For each earlier export, the compared columns that it has too.
        let mut shared: HashMap<usize, Vec<(usize, usize)>> = HashMap::new();
        for (case, id) in own.ids.iter().enumerate().filter(|(_, id)| !id.is_empty()) {
            let holder = holders.entry(id).or_insert((at, case));
            let Some(other) = exports[holder.0].as_ref().filter(|_| holder.0 != at) else { continue };
            let pair = |&column: &usize| Some((column, other.table.find(own.table.name(column))?));
            let shared =
                shared.entry(holder.0).or_insert_with(|| own.compared.iter().filter_map(pair).collect());
            let (rows, earlier) = (own.rows(case), other.rows(holder.1));
            let mut cells = rows
                .iter()
                .zip(&earlier)
                .flat_map(|(&row, &its)| shared.iter().map(move |&(a, b)| [(row, a), (its, b)]));
            let difference =
                cells.find(|[a, b]| !are_same(own.table.cell(a.0, a.1), other.table.cell(b.0, b.1)));
            let rule = match (difference, dating.repeats) {
                (None, _) if rows.len() >= earlier.len() => Repeats::Last,
                (None, _) => Repeats::First,
                (Some(cells), None) => return Err(question(own, other, id, cells, has_truth)),
                (Some(_), Some(rule)) => rule,
            };
            *if difference.is_some() { &mut differing } else { &mut copies } += 1;
            match rule {
                Repeats::First => rows.iter().for_each(|&row| dropped[at][row] = true),
                Repeats::Last => {
                    earlier.iter().for_each(|&row| dropped[holder.0][row] = true);
                    *holder = (at, case);
                }
                Repeats::Separate if has_truth => {
                    let problem = format!(
                        "The id {} stands for several cases, so it cannot find its truth.",
                        quoted(id)
                    );
                    return Err(own.table.cell_error(
                        rows[0],
                        own.id,
                        problem,
                        "Choose an id column that no export uses again.",
                    ));
                }
                Repeats::Separate => renamed.extend(rows.iter().map(|&row| ((at, row), own.id))),
            }
        }
    }
    if copies > 0 {
        remarks
            .push(format!("Left out {} that another export gives alike.", counted(copies, "repeated case")));
    }
    if let Some(rule) = dating.repeats.filter(|_| differing > 0) {
        let fate = [
            "the earlier file's rows were kept",
            "the later file's rows were kept",
            "each is a case of its own",
        ];
        remarks.push(format!(
            "For {} on which two exports differ, {}.",
            counted(differing, "id"),
            fate[rule as usize]
        ));
    }
    Ok(())
}

fn question(
    own: &Export,
    other: &Export,
    id: &str,
    [here, there]: [(usize, usize); 2],
    has_truth: bool,
) -> InputError {
    let problem = format!(
        "The id {} has {} here, but {} on line {} of {}.",
        quoted(id),
        quoted(own.table.cell(here.0, here.1)),
        quoted(other.table.cell(there.0, there.1)),
        other.table.line(there.0),
        name_of(other.table)
    );
    let answers = [
        (Repeats::Last, "Keep the file whose name comes later"),
        (Repeats::First, "Keep the file whose name comes earlier"),
        (Repeats::Separate, "They are different cases: each export numbers its own"),
    ];
    let choices = answers[..if has_truth { 2 } else { 3 }]
        .iter()
        .map(|(rule, label)| answer(label, "repeats", json!(rule)));
    let error = own.table.cell_error(here.0, here.1, problem, "Say which export counts where they differ.");
    InputError { file: name_of(own.table), ..error.asking(choices.collect()) }
}
