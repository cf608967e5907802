//! NumPy's .npy format: vectors and matrices of numbers, booleans or text.

use npyz::{DType, NpyFile, Order, TypeChar};

use crate::error::InputError;
use crate::format::unread::damaged;
use crate::grid::{FirstRow, Grid};
use crate::limits::{MAX_CELLS, MAX_COLUMNS, MAX_ROWS, within};

const FORMAT: &str = ".npy file";
pub(super) const NOT_A_MATRIX: &str = "This array is neither a vector nor a matrix.";
pub(super) const UNREAD_TYPE: &str = "Arrays of this type cannot be read.";

pub(super) fn read(bytes: &[u8]) -> Result<Grid, InputError> {
    // The library trusts the header's stated length, and takes ever longer over nested brackets.
    let header = bytes.get(10..).unwrap_or_default().iter().skip(2).take_while(|&&byte| byte != b'\n');
    let is_plain = header.filter(|byte| b"([{".contains(byte)).count() <= 2;
    let is_short = matches!(bytes.get(6..), Some([1, ..] | [_, _, _, _, 0, 0, ..]));
    let unread = || InputError::new("", UNREAD_TYPE, "Save an array of plain numbers, or a CSV file.");
    let array = (is_plain && is_short)
        .then(|| NpyFile::new(bytes))
        .ok_or_else(unread)?
        .map_err(|_| damaged(FORMAT))?;
    let DType::Plain(element) = array.dtype() else { return Err(unread()) };
    let (rows, columns) = match *array.shape() {
        [rows] => (rows, 1),
        [rows, columns] | [rows, 1, columns] | [rows, columns, 1] => (rows, columns),
        _ => {
            let fix = "Save one row for each case and one column for each class.";
            return Err(InputError::new("", NOT_A_MATRIX, fix));
        }
    };
    let size @ [rows, columns] = [rows, columns].map(|size| usize::try_from(size).unwrap_or(usize::MAX));
    within("", rows, MAX_ROWS, "rows")?;
    within("", columns, MAX_COLUMNS, "columns")?;
    within("", rows.saturating_mul(columns), MAX_CELLS, "cells")?;
    let data = NpyFile::new(bytes).map_or(0, |array| array.into_inner().len());
    if (rows * columns).checked_mul(element.num_bytes().filter(|&size| size > 0).ok_or_else(unread)?)
        != Some(data)
    {
        return Err(damaged(FORMAT));
    }
    match (element.type_char(), element.size_field()) {
        // A float32 is written as the shortest decimal that gives it back, as pandas would save it.
        (TypeChar::Float, 2) => fill(array, size, |value: &half::f16| format!("{:?}", value.to_f64())),
        (TypeChar::Float, 4) => fill(array, size, |value: &f32| format!("{value:?}")),
        (TypeChar::Float, 8) => fill(array, size, |value: &f64| format!("{value:?}")),
        (TypeChar::Int, 1) => fill(array, size, i8::to_string),
        (TypeChar::Int, 2) => fill(array, size, i16::to_string),
        (TypeChar::Int, 4) => fill(array, size, i32::to_string),
        (TypeChar::Int, 8) => fill(array, size, i64::to_string),
        (TypeChar::Uint, 1) => fill(array, size, u8::to_string),
        (TypeChar::Uint, 2) => fill(array, size, u16::to_string),
        (TypeChar::Uint, 4) => fill(array, size, u32::to_string),
        (TypeChar::Uint, 8) => fill(array, size, u64::to_string),
        (TypeChar::Bool, _) => fill(array, size, |&value: &bool| u8::from(value).to_string()),
        (TypeChar::ByteStr | TypeChar::UnicodeStr, _) => fill(array, size, String::clone),
        _ => Err(unread()),
    }
}

fn fill<T: npyz::Deserialize>(
    array: NpyFile<&[u8]>,
    [rows, columns]: [usize; 2],
    text: fn(&T) -> String,
) -> Result<Grid, InputError> {
    let [down, across] = if array.order() == Order::Fortran { [1, rows] } else { [columns, 1] };
    let values: Vec<T> = array.into_vec().map_err(|_| damaged(FORMAT))?;
    let mut grid = Grid::new(FirstRow::Data);
    for row in 0..rows {
        (0..columns).try_for_each(|column| grid.push(&text(&values[row * down + column * across])))?;
        grid.end_row(row as u32 + 1)?;
    }
    Ok(grid)
}
