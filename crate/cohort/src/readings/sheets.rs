//! The tables of readings, each with its key columns, its layout and the rows that take part.

use cxr_table::{InputError, Source, Table, counted, file_name, quoted};

use super::Form;
use super::layout::{Keys, Places};
use crate::notice::Notices;
use crate::read::{Columns, Conditions, Side, choose_table, visible_rows};
use crate::reading::{ColumnRole, Reading};
use crate::terms::LeftOutReason;

/// One table, with the reading as it holds for it.
pub(super) struct File<'a> {
    pub source: &'a Source,
    pub table: Table,
    /// The file's name, and the sheet's if the file holds a table for each reader.
    pub name: String,
    pub is_adjudication: bool,
    reading: Reading,
}

pub(super) struct Sheet<'a> {
    pub file: &'a File<'a>,
    pub columns: Columns<'a>,
    pub keys: Keys,
    pub places: Places,
    /// The rows that take part.
    pub rows: Vec<usize>,
    without_id: usize,
}

pub(super) fn choose<'a>(
    readings: &[&'a Source],
    adjudications: &[&'a Source],
    reading: &Reading,
    form: &Form,
    notices: &mut Notices,
) -> Result<Vec<File<'a>>, InputError> {
    if readings.is_empty() {
        return Err(InputError::new("", "There are no readings.", "Add a table of readings."));
    }
    reading.check_values()?;
    let (sources, mut files) = ([readings, adjudications].concat(), Vec::new());
    for (at, &source) in sources.iter().enumerate() {
        if let Some(twin) = sources[..at].iter().find(|other| other.sha256() == source.sha256()) {
            let problem = format!("This file is given twice: it has the same bytes as {}.", twin.name());
            let fix = "Remove one. If two readers did answer alike, give each file a column \"reader\".";
            return Err(InputError::new(source.name(), problem, fix));
        }
        let own = for_readings(source.name(), reading, form);
        let tables = match source.tables() {
            tables @ [first, _, ..]
                if tables.iter().all(|table| table.names() == first.names())
                    && reading.sheet.is_none()
                    && reading.for_file(source.name()).is_none_or(|own| own.sheet.is_none()) =>
            {
                notices.guess(source.name(), format!("Each of its {} tables holds readings.", tables.len()));
                tables
                    .iter()
                    .map(|table| (format!("{}, {}", source.name(), table.sheet()), table.clone()))
                    .collect()
            }
            _ => vec![(source.name().to_owned(), choose_table(source, Side::Truth, reading, notices)?)],
        };
        for (name, table) in tables {
            table.check()?;
            files.push(File {
                source,
                table,
                name,
                is_adjudication: at >= readings.len(),
                reading: own.clone(),
            });
        }
    }

    // Where there is a truth, a column that the reading names may be one of its own.
    let general = reading.filters.iter().map(|filter| &filter.column).chain(&reading.id_column);
    let general = general.chain(&reading.patient_column).filter(|_| form.truth.is_none());
    let named = general
        .chain(form.reading_columns)
        .map(String::as_str)
        .chain(form.reader_column)
        .chain(form.arm_column);
    match named.into_iter().find(|name| files.iter().all(|file| file.table.find(name).is_none())) {
        Some(name) => Err(files[0].table.no_such_column(name)),
        None => Ok(files),
    }
}

/// The reading without what concerns the truth alone. The columns that the user named can be no id.
fn for_readings(file: &str, reading: &Reading, form: &Form) -> Reading {
    let mut own = Reading { dataset: None, ..reading.of_file(file) };
    let labels = std::mem::take(&mut own.truth_columns);
    let key = if own.files.contains_key(file) { file } else { file_name(file) };
    let roles = &mut own.files.entry(key.to_owned()).or_default().roles;
    if form.truth.is_some_and(|(truth, _)| truth.name() == file) {
        roles
            .values_mut()
            .filter(|role| **role == ColumnRole::Truth)
            .for_each(|role| *role = ColumnRole::Other);
        roles.extend(labels.into_iter().map(|name| (name, ColumnRole::Other)));
    } else if form.truth.is_none() {
        roles.extend(labels.into_iter().map(|name| (name, ColumnRole::Truth)));
    }
    roles.extend(form.reading_columns.iter().map(|name| (name.clone(), ColumnRole::Truth)));
    roles.extend(
        form.reader_column.iter().chain(&form.arm_column).map(|&name| (name.to_owned(), ColumnRole::Other)),
    );
    own
}

pub(super) fn open<'a>(
    files: &'a [File<'a>],
    form: &Form,
    notices: &mut Notices,
) -> Result<Vec<Sheet<'a>>, InputError> {
    let is_alone = files.iter().filter(|file| !file.is_adjudication).count() == 1;
    let mut known: Vec<String> = form.truth.map_or(Vec::new(), |(_, classes)| classes.to_vec());
    let mut sheets = Vec::new();
    for file in files {
        let (table, reading) = (&file.table, &file.reading);
        let columns = Columns::new(table, Side::Truth, reading)?;
        // The roles are ours, and one table of several may well lack their columns.
        columns.announce_guesses(notices);

        let keys = Keys::find(&columns, form, notices)?;
        let is_truth = form.truth.is_some_and(|(truth, _)| truth.sha256() == file.source.sha256());
        let is_alone = is_alone && !file.is_adjudication;
        let places = Places::find(&columns, &keys, form, &known, (is_truth, is_alone), notices)?;
        if let Places::Columns(places) = &places {
            known.extend(places.iter().map(|place| place.finding.clone()));
        }
        let is_whole_study = is_alone && form.truth.is_none() && places.names_readers();
        if keys.id.is_none() && !is_whole_study {
            let fix = "Add a column that says which case each row is about, or choose the id column.";
            return Err(table.error("No id column was found.", fix));
        }

        let mut excluded = visible_rows(table, reading)?;
        Conditions::new(table, &reading.filters, &[])?.exclude(&mut excluded, LeftOutReason::Filtered)?;
        let (rows, without_id): (Vec<usize>, Vec<usize>) = (0..table.row_count())
            .filter(|&row| excluded[row].is_none())
            .partition(|&row| keys.id.is_none_or(|id| !table.cell(row, id).is_empty()));
        if let Some(id) = keys.id {
            columns.check_ids(id)?;
            if columns.chosen[id].is_none() && !keys.is_room {
                notices.guess(
                    table.file(),
                    format!("Cases are named by the column {}.", quoted(table.name(id))),
                );
            }
        }
        sheets.push(Sheet { file, columns, keys, places, rows, without_id: without_id.len() });
    }
    Ok(sheets)
}

impl<'a> Sheet<'a> {
    pub fn table(&self) -> &'a Table {
        self.columns.table
    }

    /// What became of its rows.
    pub fn account(&self) -> String {
        let all = self.table().row_count();
        let left_out =
            [(self.without_id, "without an id"), (all - self.rows.len() - self.without_id, "filtered out")];
        let left_out = left_out.iter().filter(|own| own.0 > 0).map(|(count, why)| format!("; {count} {why}"));
        format!(
            "{}: {} of {} taken{}.",
            self.file.name,
            self.rows.len(),
            counted(all, "row"),
            String::from_iter(left_out)
        )
    }
}
