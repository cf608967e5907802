//! Workbooks as their user sees them. A sheet's stated size is never trusted or allocated.

use std::collections::{BTreeMap, HashMap};
use std::io::Cursor;
use std::ops::Range;

use calamine::{Data, Ods, Reader, Sheet, SheetType, SheetVisible, Xls, Xlsx};

use crate::cell;
use crate::cell::Shape;
use crate::error::InputError;
use crate::format::contents::Contents;
use crate::format::looks;
use crate::format::looks::{Area, Looks, Sheets};
use crate::format::unread::damaged;
use crate::grid::{FirstRow, Grid};
use crate::limits::{MAX_COLUMNS, MAX_DENSE_CELLS, MAX_SHEETS, within};

/// Excel keeps 15 digits, so a larger whole number has lost its last ones.
const EXACT_BELOW: f64 = 1e15;
const FORMAT: &str = "workbook";

fn is_shown(sheet: &Sheet) -> bool {
    sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
}

fn path(member: &str, sheet: &Sheet) -> String {
    if member.is_empty() { sheet.name.clone() } else { format!("{member}/{}", sheet.name) }
}

pub(super) fn read_xlsx(contents: &mut Contents, member: &str, bytes: &[u8]) -> Result<(), InputError> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|_| damaged(FORMAT))?;
    let sheets = workbook.sheets_metadata().to_vec();
    within("", sheets.len(), MAX_SHEETS, "sheets")?;
    let mut looks: HashMap<String, Looks> = looks::of_xlsx(bytes).into_iter().flatten().collect();
    for sheet in sheets.iter().filter(|sheet| is_shown(sheet)) {
        let looks = looks.remove(&sheet.name).unwrap_or_default();
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(|_| damaged(FORMAT))?;
        let mut rows = Rows::new(&looks);
        // XlsxWriter stores 0 for each formula, and leaves the calculation to whoever opens the workbook.
        let (mut uncalculated, mut zeros, mut has_results) = (Vec::new(), Vec::new(), false);
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(|_| damaged(FORMAT))? {
            let mut value = Data::from(cell.value);
            let place = (cell.pos.0.saturating_add(1), cell.pos.1);
            match value {
                _ if cell.formula.is_none() => {}
                Data::Empty if looks.lacks_results => {
                    uncalculated.push(place);
                    value = Data::String("#N/A".to_owned());
                }
                Data::Float(0.0) | Data::Int(0) => zeros.push(place),
                _ => has_results = true,
            }
            rows.push(cell.pos, text_of(&value))?;
        }
        let mut grid = rows.finish()?;
        uncalculated.extend(zeros.into_iter().filter(|_| looks.is_stale && !has_results));
        grid.remarks.uncalculated = uncalculated;
        contents.add(path(member, sheet), grid)?;
    }
    Ok(())
}

pub(super) fn read_ods(contents: &mut Contents, member: &str, bytes: &[u8]) -> Result<(), InputError> {
    let looks = looks::of_ods(bytes).ok_or_else(|| damaged(FORMAT))?;
    read_whole::<Ods<_>>(contents, member, bytes, looks)
}

pub(super) fn read_xls(contents: &mut Contents, member: &str, bytes: &[u8]) -> Result<(), InputError> {
    let problem = "This is a workbook with a password, a damaged old .xls, or another Office document.";
    let unread = || InputError::new("", problem, "Save it as .xlsx without a password, or as CSV.");
    read_whole::<Xls<_>>(contents, member, bytes, looks::of_xls(bytes).ok_or_else(unread)?)
}

/// For the formats of which calamine holds every sheet in memory, blank cells included.
fn read_whole<'a, R: Reader<Cursor<&'a [u8]>>>(
    contents: &mut Contents,
    member: &str,
    bytes: &'a [u8],
    looks: Sheets,
) -> Result<(), InputError> {
    within("", looks.len(), MAX_SHEETS, "sheets")?;
    let areas =
        looks.iter().map(|(_, looks)| (looks.extent.0 as usize).saturating_mul(looks.extent.1 as usize));
    within("", areas.fold(0, usize::saturating_add), MAX_DENSE_CELLS, "cells in an .xls or .ods workbook")?;
    let fix = "Save it again without a password, or as CSV.";
    let unread = |_| InputError::new("", "This workbook is damaged, or has a password.", fix);
    let mut workbook = R::new(Cursor::new(bytes)).map_err(unread)?;
    let (sheets, plain) = (workbook.sheets_metadata().to_vec(), Looks::default());
    for (at, sheet) in sheets.iter().enumerate().filter(|(_, sheet)| is_shown(sheet)) {
        let range = workbook.worksheet_range(&sheet.name).map_err(unread)?;
        let (top, left) = range.start().unwrap_or_default();
        let mut rows = Rows::new(looks.get(at).map_or(&plain, |(_, looks)| looks));
        for (row, column, value) in range.used_cells() {
            rows.push((top + row as u32, left + column as u32), text_of(value))?;
        }
        contents.add(path(member, sheet), rows.finish()?)?;
    }
    Ok(())
}

/// Makes a grid of cells that come in reading order.
struct Rows<'a> {
    grid: Grid,
    row: u32,
    cells: Vec<String>,
    /// Merged ranges by their first cell.
    merged: HashMap<(u32, u32), &'a Area>,
    /// By column, the text of a merged range and the row at which it ends.
    carried: BTreeMap<u32, (u32, String)>,
}

impl<'a> Rows<'a> {
    fn new(looks: &'a Looks) -> Self {
        let mut grid = Grid::new(FirstRow::Unknown);
        let lines = |rows: &Range<u32>| rows.start.saturating_add(1)..rows.end.saturating_add(1);
        grid.remarks.hidden_lines = looks.hidden_rows.iter().map(lines).collect();
        grid.remarks.hidden_lines.sort_by_key(|lines| lines.start);
        grid.remarks.hidden_columns.clone_from(&looks.hidden_columns);
        grid.remarks.uncalculated =
            looks.uncalculated.iter().map(|&(line, past)| (line, past.saturating_sub(1))).collect();
        let merged = looks.merged.iter().map(|range| ((range.0.start, range.1.start), range)).collect();
        Self { grid, row: 0, cells: Vec::new(), merged, carried: BTreeMap::new() }
    }

    fn push(&mut self, (row, column): (u32, u32), text: String) -> Result<(), InputError> {
        if text.is_empty() {
            return Ok(());
        }
        if row > self.row {
            self.end_row()?;
            self.row = row;
        }
        if row < self.row || (column as usize) < self.cells.len() {
            return Err(damaged(FORMAT));
        }
        within("", column as usize + 1, MAX_COLUMNS, "columns")?;
        if let Some((rows, columns)) = self.merged.remove(&(row, column)) {
            // Text across columns is a title or a heading, and would pass for a row of names if it were repeated.
            let is_value = Shape::of(&text) != Shape::Text || cell::says_failed(&text);
            let columns = columns.clone().take(if is_value && text.len() < 100 { MAX_COLUMNS } else { 1 });
            self.carried.extend(columns.map(|column| (column, (rows.end, text.clone()))));
        }
        self.cells.resize(column as usize, String::new());
        self.cells.push(text);
        Ok(())
    }

    fn end_row(&mut self) -> Result<(), InputError> {
        self.carried.retain(|_, (end, _)| *end > self.row);
        for (&column, (_, text)) in &self.carried {
            self.cells.resize(self.cells.len().max(column as usize + 1), String::new());
            self.cells[column as usize].clone_from(text);
        }
        self.cells.drain(..).try_for_each(|cell| self.grid.push(&cell))?;
        self.grid.end_row(self.row.saturating_add(1))
    }

    fn finish(mut self) -> Result<Grid, InputError> {
        self.end_row()?;
        Ok(self.grid)
    }
}

fn text_of(value: &Data) -> String {
    match value {
        Data::Empty => String::new(),
        Data::Int(number) => number.to_string(),
        // Written as Excel shows it, so that an id of this size is refused as ruined.
        Data::Float(number) if number.abs() >= EXACT_BELOW => format!("{number:e}").replace('e', "E+"),
        Data::Float(number) => number.to_string(),
        Data::Bool(flag) => flag.to_string(),

        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => text.clone(),
        Data::DateTime(date) if date.is_datetime() && (0.0..3e6).contains(&date.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            let time = format!(" {hour:02}:{minute:02}:{second:02}");
            format!("{year:04}-{month:02}-{day:02}{}", if time == " 00:00:00" { "" } else { &time })
        }
        Data::DateTime(duration) => duration.as_f64().to_string(),
        Data::Error(_) => "#N/A".to_owned(),
    }
}
