//! Excel workbooks, cell by cell: a sheet's stated size is never trusted or allocated.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use crate::error::InputError;
use crate::format::contents::Contents;
use crate::format::unread::damaged;
use crate::grid::{FirstRow, Grid};
use crate::limits::{MAX_SHEETS, within};

/// Excel keeps 15 digits, so a larger whole number has lost its last ones.
const EXACT_BELOW: f64 = 1e15;

pub(super) fn read(contents: &mut Contents, member: &str, bytes: &[u8]) -> Result<(), InputError> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|_| damaged("workbook"))?;
    let sheets = workbook.sheets_metadata().to_vec();
    within("", sheets.len(), MAX_SHEETS, "sheets")?;
    for sheet in sheets {
        if sheet.typ != SheetType::WorkSheet || sheet.visible != SheetVisible::Visible {
            continue;
        }
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(|_| damaged("workbook"))?;
        let mut grid = Grid::new(FirstRow::Unknown);
        let mut current = 0;
        while let Some(cell) = cells.next_cell().map_err(|_| damaged("workbook"))? {
            let (row, column) = cell.get_position();
            let text = text_of(cell.get_value());
            if text.is_empty() {
                continue;
            }
            if row > current {
                grid.end_row(current + 1)?;
                current = row;
            }
            if row < current || (column as usize) < grid.open_cells() {
                return Err(damaged("workbook"));
            }
            grid.skip_to(column as usize)?;
            grid.push(&text)?;
        }
        grid.end_row(current.saturating_add(1))?;
        contents
            .add(if member.is_empty() { sheet.name } else { format!("{member}/{}", sheet.name) }, grid)?;
    }
    Ok(())
}

fn text_of(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        // Written as Excel shows it, so that an id of this size is refused as ruined.
        DataRef::Float(number) if number.abs() >= EXACT_BELOW => format!("{number:e}").replace('e', "E+"),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::DateTime(date) if date.is_datetime() && (0.0..3e6).contains(&date.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            let time = format!(" {hour:02}:{minute:02}:{second:02}");
            format!("{year:04}-{month:02}-{day:02}{}", if time == " 00:00:00" { "" } else { &time })
        }
        DataRef::DateTime(duration) => duration.as_f64().to_string(),
        DataRef::Error(_) => "#N/A".to_owned(),
    }
}
