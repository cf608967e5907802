//! Several tables as one, with their columns matched by name.

use std::collections::HashMap;

use cxr_table::{InputError, Source, Table, counted, file_name, listed, quoted};

use crate::notice::Notices;
use crate::read::{Side, choose_table, visible_rows};
use crate::reading::Reading;
use crate::reading::file::FileReading;

/// The tables of some files, in the order of the files' names.
pub(super) struct Parts {
    pub tables: Vec<Table>,
    /// Whether each row of each table is left out.
    pub dropped: Vec<Vec<bool>>,
    /// The rows whose id another table gives to another case, with the column of that id.
    pub renamed: HashMap<(usize, usize), usize>,
    /// A file with one table, which needs no stacking.
    only: Option<Source>,
}

/// One table, whose lines run on from one file to the next.
pub(super) struct Stack {
    pub source: Source,
    /// Empty for a file that is as it came.
    files: Vec<String>,
}

/// A sheet of a workbook, or a member of a zip, goes by both names.
pub(super) fn name_of(table: &Table) -> String {
    if table.sheet().is_empty() {
        table.file().to_owned()
    } else {
        format!("{} ({})", table.file(), table.sheet())
    }
}

impl Parts {
    pub fn new(
        mut files: Vec<Source>,
        side: Side,
        reading: &Reading,
        notices: &mut Notices,
    ) -> Result<Self, InputError> {
        files.sort_by(|a, b| (a.name(), a.sha256()).cmp(&(b.name(), b.sha256())));
        let mut firsts: HashMap<String, String> = HashMap::new();
        files.retain(|file| {
            let first = firsts.get(file.sha256());
            first.iter().for_each(|first| {
                notices.guess(file.name(), format!("It is a copy of {first}, and counts once."))
            });
            first.is_none() && firsts.insert(file.sha256().to_owned(), file.name().to_owned()).is_none()
        });
        let only = Some(&files[0]).filter(|file| files.len() == 1 && file.tables().len() == 1).cloned();
        let mut tables = Vec::new();
        for file in files {
            let own = reading.for_file(file.name()).and_then(|own| own.sheet.as_ref());
            let is_chosen = own.or(reading.sheet.as_ref()).or(reading.prediction_sheet.as_ref()).is_some();
            match file.tables() {
                all @ [first, _, ..] if !is_chosen && all.iter().all(|other| are_alike(first, other)) => {
                    notices.guess(
                        file.name(),
                        format!("Its {} tables have like columns, and are read as one.", all.len()),
                    );
                    tables.extend_from_slice(all);
                }
                _ => tables.push(choose_table(&file, side, reading, notices)?),
            }
        }
        let mut dropped = Vec::new();
        for table in &tables {
            table.check()?;
            dropped.push(visible_rows(table, reading)?.iter().map(Option::is_some).collect());
        }
        Ok(Self { tables, dropped, renamed: HashMap::new(), only })
    }

    /// Each table is freed once its rows are in the stack.
    pub fn stack(self, name: &str, remarks: &mut Vec<String>) -> Result<Stack, InputError> {
        if let Some(source) = self.only {
            return Ok(Stack { source, files: Vec::new() });
        }
        let (header, places) = union(&self.tables);
        let mut files: Vec<String> = self.tables.iter().map(|table| table.file().to_owned()).collect();
        files.dedup();
        for (at, heading) in header.iter().enumerate().filter(|(_, heading)| !heading.is_empty()) {
            let lacking = self.tables.iter().zip(&places).filter(|(_, own)| !own.contains(&at));
            let lacking: Vec<String> =
                lacking.map(|(table, _)| file_name(&name_of(table)).to_owned()).collect();
            if !lacking.is_empty() {
                remarks.push(format!(
                    "The column {} counts as blank where it is missing: {}.",
                    quoted(heading),
                    listed(&lacking)
                ));
            }
        }
        let (mut starts, mut start) = (Vec::new(), 0u32);
        let header: Vec<&str> = header.iter().map(String::as_str).collect();
        let source = Source::from_rows(name, &header, |push| {
            for (at, (table, places)) in self.tables.into_iter().zip(&places).enumerate() {
                let mut cells = vec![""; header.len()];
                for row in (0..table.row_count()).filter(|&row| !self.dropped[at][row]) {
                    places
                        .iter()
                        .enumerate()
                        .for_each(|(column, &place)| cells[place] = table.cell(row, column));
                    let line = start.saturating_add(table.line(row));
                    let Some(&column) = self.renamed.get(&(at, row)) else {
                        push(&cells, line)?;
                        continue;
                    };
                    let (id, mut own) = (format!("{} ({})", table.cell(row, column), at + 1), cells.clone());
                    own[places[column]] = &id;
                    push(&own, line)?;
                }
                if let lines @ [first, ..] = table.skipped_lines() {
                    let lines = counted(lines.len(), "line");
                    remarks.push(format!(
                        "{}: skipped {lines} around the table, the first being line {first}.",
                        name_of(&table)
                    ));
                }
                starts.push((name_of(&table), start));
                start = start.saturating_add(table.line(table.row_count() - 1));
            }
            Ok(())
        })?;
        Ok(Stack { source: source.in_parts(starts), files })
    }
}

/// Whether two tables of one file are exports of one thing: most columns are shared, scores among them.
fn are_alike(first: &Table, other: &Table) -> bool {
    let shared: Vec<(usize, usize)> =
        (0..first.width()).filter_map(|at| Some((at, other.find(first.name(at))?))).collect();
    let has_decimals = |table: &Table, at: usize| table.column(at).profile.has_decimals();
    first.has_header()
        && 3 * shared.len() >= 2 * first.width().max(other.width())
        && shared.iter().all(|&(own, its)| has_decimals(first, own) == has_decimals(other, its))
}

/// Every heading, in the order in which they first occur, and the place among them of each column of each table.
fn union(tables: &[Table]) -> (Vec<String>, Vec<Vec<usize>>) {
    let (mut header, mut known) = (Vec::new(), HashMap::new());
    let mut places = |table: &Table| {
        let mut seen: HashMap<String, usize> = HashMap::new();
        let place = |at: usize| {
            let column = table.column(at);
            let nth = seen.entry(column.name.flat.clone()).and_modify(|nth| *nth += 1).or_default();
            *known.entry((column.name.flat.clone(), *nth)).or_insert_with(|| {
                header.push(
                    if column.is_unnamed() && table.has_header() { "" } else { table.name(at) }.to_owned(),
                );
                header.len() - 1
            })
        };
        (0..table.width()).map(place).collect()
    };
    let places = tables.iter().map(&mut places).collect();
    (header, places)
}

impl Stack {
    /// What is said of the columns and scores of one of its files holds for all.
    pub fn settle(&self, reading: &mut Reading) {
        let parts: Vec<FileReading> =
            self.files.iter().filter_map(|file| reading.for_file(file).cloned()).collect();
        if parts.is_empty() {
            return;
        }
        let own = reading.files.entry(file_name(self.source.name()).to_owned()).or_default();
        for part in parts {
            (own.scores, own.exclusive) = (own.scores.or(part.scores), own.exclusive.or(part.exclusive));
            own.failure_codes |= part.failure_codes;
            own.log_probabilities |= part.log_probabilities;
            own.roles = part.roles.into_iter().chain(std::mem::take(&mut own.roles)).collect();
        }
    }

    /// Gives an error the file and line that the user knows.
    pub fn locate(&self, error: InputError) -> InputError {
        if error.file != self.source.name() {
            return error;
        }
        let Some((file, line)) = error.line.and_then(|line| self.source.tables()[0].origin(line)) else {
            return InputError {
                file: if let [only] = &self.files[..] { only.clone() } else { error.file },
                ..error
            };
        };
        InputError { file: file.to_owned(), line: Some(line), ..error }
    }
}
