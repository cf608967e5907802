//! NumPy's .npy format, versions 1 to 3: vectors and matrices of numbers, booleans or text.

use super::damaged;
use crate::error::{InputError, quoted};
use crate::grid::{FirstRow, Grid};
use crate::limits::{MAX_CELLS, MAX_COLUMNS, MAX_ROWS, within};

const FORMAT: &str = ".npy file";

/// Reads what follows the magic string.
pub(super) fn read(bytes: &[u8]) -> Result<Grid, InputError> {
    let (header, data) = split_header(bytes).ok_or_else(|| damaged(FORMAT))?;
    let field = |name: &str| Some(header.split_once(name)?.1.split_once(':')?.1.trim_start());
    let descr = field("descr").ok_or_else(|| damaged(FORMAT))?;
    let element = Element::new(descr).ok_or_else(|| {
        let problem =
            format!("Arrays of type {} cannot be read.", quoted(descr.split(", '").next().unwrap_or("")));
        InputError::new("", problem, "Save an array of plain numbers, or a CSV file.")
    })?;
    let by_column = field("fortran_order").ok_or_else(|| damaged(FORMAT))?.starts_with("True");
    let (rows, columns) = match field("shape").and_then(dimensions).ok_or_else(|| damaged(FORMAT))?[..] {
        [rows] => (rows, 1),
        [rows, columns] | [rows, 1, columns] | [rows, columns, 1] => (rows, columns),
        _ => {
            let fix = "Save one row for each case and one column for each class.";
            return Err(InputError::new("", "This array is neither a vector nor a matrix.", fix));
        }
    };
    within("", rows, MAX_ROWS, "rows")?;
    within("", columns, MAX_COLUMNS, "columns")?;
    within("", rows.saturating_mul(columns), MAX_CELLS, "cells")?;
    if (rows * columns).checked_mul(element.size) != Some(data.len()) {
        return Err(damaged(FORMAT));
    }
    let mut grid = Grid::new(FirstRow::Data);
    for row in 0..rows {
        for column in 0..columns {
            let at = if by_column { column * rows + row } else { row * columns + column };
            grid.push(&element.text(&data[at * element.size..][..element.size]))?;
        }
        grid.end_row(row as u32 + 1)?;
    }
    Ok(grid)
}

fn split_header(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = match *bytes {
        [1, _, a, b, ref rest @ ..] => (u32::from_le_bytes([a, b, 0, 0]), rest),
        [2 | 3, _, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length as usize)?;
    Some((str::from_utf8(header).ok()?, data))
}

fn dimensions(shape: &str) -> Option<Vec<usize>> {
    let sizes =
        shape.strip_prefix('(')?.split_once(')')?.0.split(',').map(str::trim).filter(|size| !size.is_empty());
    sizes.map(|size| Some(usize::try_from(size.parse::<u64>().ok()?).unwrap_or(usize::MAX))).collect()
}

struct Element {
    kind: u8,
    size: usize,
    big_endian: bool,
}

impl Element {
    fn new(descr: &str) -> Option<Self> {
        let code = descr.strip_prefix(['\'', '"'])?.split(['\'', '"']).next()?;
        let kind = *code.as_bytes().get(1)?;
        let size = match (kind, code.get(2..)?.parse::<u16>().ok()?) {
            (b'f', size @ (2 | 4 | 8))
            | (b'i' | b'u' | b'b', size @ (1 | 2 | 4 | 8))
            | (b'S', size @ 1..) => usize::from(size),
            (b'U', length @ 1..) => 4 * usize::from(length),
            _ => return None,
        };
        Some(Self { kind, size, big_endian: code.starts_with('>') })
    }

    /// A float32 is written as the shortest decimal that gives it back, as pandas would save it.
    fn text(&self, bytes: &[u8]) -> String {
        let unused_bits = 64usize.saturating_sub(8 * self.size);
        match (self.kind, self.size) {
            (b'S', _) => String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned(),
            (b'U', _) => {
                let codes = bytes.chunks(4).map(|code| self.bits(code) as u32).take_while(|&code| code != 0);
                codes.map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
            }
            (b'f', 8) => format!("{:?}", f64::from_bits(self.bits(bytes))),
            (b'f', 4) => format!("{:?}", f32::from_bits(self.bits(bytes) as u32)),
            (b'f', _) => format!("{:?}", half(self.bits(bytes))),
            (b'i', _) => ((self.bits(bytes) << unused_bits) as i64 >> unused_bits).to_string(),
            _ => self.bits(bytes).to_string(),
        }
    }

    fn bits(&self, bytes: &[u8]) -> u64 {
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) }
    }
}

/// An IEEE 754 half-precision number.
fn half(bits: u64) -> f64 {
    let fraction = (bits & 0x3ff) as f64;
    let magnitude = match bits >> 10 & 0x1f {
        0 => libm::ldexp(fraction, -24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => libm::ldexp(1024.0 + fraction, exponent as i32 - 25),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}
