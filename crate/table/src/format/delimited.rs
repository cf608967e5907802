//! Text separated by commas, tabs, semicolons, pipes or runs of spaces.
//!
//! The splitting is our own because general CSV readers accept what must be refused here: a quote that
//! is never closed swallows the rest of the file. It also allows a space before an opening quote.

use crate::cell::Shape;
use crate::error::InputError;
use crate::format::covidx;
use crate::grid::{FirstRow, Grid};
use crate::header::names_an_id;
use crate::limits::MAX_CELLS;
use crate::path::has_image_extension;
use crate::phrase::quoted;

/// In order of preference when they fit equally well.
const DELIMITERS: [u8; 5] = *b"\t;,| ";
const SAMPLE_ROWS: usize = 200;
/// Stands for the delimiter of a file with one column.
const NO_DELIMITER: u8 = b'\n';

const NAMED: [(&str, u8); 6] = [
    ("tab", b'\t'),
    ("space", b' '),
    ("none", NO_DELIMITER),
    ("comma", b','),
    ("semicolon", b';'),
    ("pipe", b'|'),
];

pub(super) fn read(text: &str, separator: Option<&str>) -> Result<Grid, InputError> {
    let text = text.trim_end_matches('\u{1a}');
    let (stated, body) = stated_delimiter(text).map_or((None, text), |(own, body)| (Some(own), body));
    let delimiter =
        separator.map(delimiter_named).transpose()?.or(stated).unwrap_or_else(|| detect_delimiter(text));
    let mut grid = Grid::new(FirstRow::Unknown);
    grid.delimited = true;
    let name = NAMED[..3].iter().find(|named| named.1 == delimiter).map(|named| named.0.to_owned());
    grid.remarks.form.separator = Some(name.unwrap_or_else(|| char::from(delimiter).to_string()));
    let count = |byte| memchr::memchr_iter(byte, body.as_bytes()).count();
    let separators = count(b'\n') + if delimiter == NO_DELIMITER { 0 } else { count(delimiter) };
    if separators <= MAX_CELLS {
        grid.reserve(body.len() - separators, separators + 1);
    }
    if delimiter == b' ' {
        Splitter::new(&body.replace('\u{a0}', " "), delimiter).fill(&mut grid, usize::MAX)?;
        return covidx::as_list(grid);
    }
    Splitter::new(body, delimiter).fill(&mut grid, usize::MAX)?;
    Ok(grid)
}

fn delimiter_named(name: &str) -> Result<u8, InputError> {
    match (NAMED.iter().find(|named| named.0.eq_ignore_ascii_case(name)), name.as_bytes()) {
        (Some(&(_, byte)), _) | (_, &[byte @ (b'\t' | b' ' | b'!' | b'#'..=b'~')]) => Ok(byte),
        (_, b"\\t") => Ok(b'\t'),
        _ => Err(InputError::new(
            "",
            format!("{} is not a separator.", quoted(name)),
            "Give one character, tab, space or none.",
        )),
    }
}

pub(crate) fn are_one_separator(one: &str, other: &str) -> bool {
    delimiter_named(one).is_ok_and(|one| delimiter_named(other).is_ok_and(|other| one == other))
}

/// Excel's `sep=;` first line. Its line end stays, so that lines keep their numbers.
fn stated_delimiter(text: &str) -> Option<(u8, &str)> {
    let first = text.split(['\r', '\n']).next()?;
    let (word, rest) = first.trim_start_matches('"').split_at_checked(4)?;
    let delimiter =
        rest.bytes().next().filter(|byte| byte.is_ascii() && word.eq_ignore_ascii_case("sep="))?;
    Some((delimiter, &text[first.len()..]))
}

fn detect_delimiter(text: &str) -> u8 {
    let sample = |delimiter| {
        let mut grid = Grid::new(FirstRow::Unknown);
        let outcome = Splitter::new(text, delimiter).fill(&mut grid, SAMPLE_ROWS);
        (grid, outcome)
    };
    if is_column_of_decimal_commas(&sample(NO_DELIMITER).0) {
        return NO_DELIMITER;
    }
    let mut best = (0.0, NO_DELIMITER);
    for delimiter in DELIMITERS {
        let (grid, outcome) = sample(delimiter);
        let fit = match outcome {
            // Only a limit has no line. Reading with this delimiter will report it.
            Err(error) if error.line.is_none() && delimiter != b' ' => return delimiter,
            Err(_) => fit(&grid, delimiter) / 2.0,
            Ok(()) => fit(&grid, delimiter),
        };
        if fit > best.0 {
            best = (fit, delimiter);
        }
    }
    best.1
}

/// Whether rows such as `0,25` are one number each, and not an id and a label.
fn is_column_of_decimal_commas(lines: &Grid) -> bool {
    let rows = 1..lines.row_count();
    let is_fraction = |line: &str| line.trim_start_matches('-').starts_with("0,") && line.len() > 3;
    rows.clone().all(|row| !lines.cell(row, 0).contains('.') && Shape::of(lines.cell(row, 0)).is_number())
        && rows.clone().any(|row| is_fraction(lines.cell(row, 0)))
        && (Shape::of(lines.cell(0, 0)).is_number() || !lines.cell(0, 0).contains(','))
}

/// The share of rows that have the usual width, plus the share of their cells free of other delimiters.
/// A header of that width outweighs both.
fn fit(grid: &Grid, delimiter: u8) -> f64 {
    let mut rows_of_width = vec![0; grid.widest() + 1];
    (0..grid.row_count()).for_each(|row| rows_of_width[grid.width(row)] += 1);
    let Some(width) = (2..rows_of_width.len()).max_by_key(|&width| rows_of_width[width]) else { return 0.0 };
    // A pipe or a space in some rows is more likely part of a list or of a name.
    let share_of_split_rows = 1.0 - f64::from(rows_of_width[1]) / grid.row_count() as f64;
    if share_of_split_rows < if b"| ".contains(&delimiter) { 0.5 } else { 0.2 } {
        return 0.0;
    }
    let usual = (0..grid.row_count()).filter(|&row| grid.width(row) == width);
    // Words with spaces between them are prose, unless some hold a digit or name an image.
    let is_data = |cell: &str| has_image_extension(cell) || cell.contains(|c: char| c.is_ascii_digit());
    if delimiter == b' ' && !usual.clone().flat_map(|row| grid.cells(row)).any(is_data) {
        return 0.0;
    }
    let is_clean = |cell: &&str| !cell.contains(['\t', ';', ',', '|', '"']) || Shape::of(cell).is_number();
    let clean = usual.clone().flat_map(|row| grid.cells(row)).filter(is_clean).count();
    let rows = f64::from(rows_of_width[width]);
    let fit = rows / grid.row_count() as f64 + clean as f64 / (rows * width as f64);
    let has_header =
        usual.take(3).any(|row| names_an_id(grid, row) && grid.cells(row).all(|cell| is_clean(&cell)));
    (if delimiter == b' ' { 0.6 * fit } else { fit }) + if has_header { 2.0 } else { 0.0 }
}

/// The most bytes of a row that are split in the quick way.
const PLAIN_BYTES: usize = 1 << 12;

/// Splits the start of a row, as far as it has no quote, space or other byte that may need a second look. That is nearly
/// all of a large file, and it takes no branch for a cell.
struct PlainCells {
    /// 0 for a byte of a cell, 1 for the delimiter, and 2 for anything else.
    kinds: [u8; 256],
    text: [u8; PLAIN_BYTES],
    ends: [u16; PLAIN_BYTES],
}

impl PlainCells {
    fn new(delimiter: u8) -> Self {
        let mut kinds = [2; 256];
        // Runs of spaces are one delimiter.
        if delimiter != b' ' && delimiter != NO_DELIMITER {
            let plain = (b'#'..=b'~').filter(|byte| !b"'=".contains(byte));
            plain.for_each(|byte| kinds[usize::from(byte)] = 0);
            kinds[usize::from(delimiter)] = 1;
        }
        Self { kinds, text: [0; PLAIN_BYTES], ends: [0; PLAIN_BYTES] }
    }

    /// Pushes the cells that a delimiter ends, and says how many bytes they took with their delimiters.
    #[inline(never)]
    fn take(&mut self, rest: &[u8], grid: &mut Grid) -> Result<usize, InputError> {
        let (mut length, mut cells) = (0, 0);
        for &byte in &rest[..rest.len().min(PLAIN_BYTES)] {
            let kind = usize::from(self.kinds[usize::from(byte)]);
            if kind > 1 {
                break;
            }
            (self.text[length % PLAIN_BYTES], self.ends[cells % PLAIN_BYTES]) = (byte, length as u16);
            (length, cells) = (length + 1 - kind, cells + kind);
        }
        let length = self.ends[..cells].last().map_or(0, |&end| usize::from(end));
        let Ok(text) = str::from_utf8(&self.text[..length]) else { return Ok(0) };
        grid.push_plain(text, &self.ends[..cells])?;
        Ok(length + cells)
    }
}

struct Splitter<'a> {
    text: &'a str,
    delimiter: u8,
    at: usize,
    line: u32,
}

impl<'a> Splitter<'a> {
    fn new(text: &'a str, delimiter: u8) -> Self {
        Self { text, delimiter, at: 0, line: 1 }
    }

    fn fill(&mut self, grid: &mut Grid, most_rows: usize) -> Result<(), InputError> {
        let mut plain = PlainCells::new(self.delimiter);
        while self.at < self.text.len() && grid.row_count() < most_rows {
            let line = self.line;
            self.at += plain.take(&self.text.as_bytes()[self.at..], grid)?;
            self.row(grid)?;
            grid.end_row(line)?;
        }
        Ok(())
    }

    fn row(&mut self, grid: &mut Grid) -> Result<(), InputError> {
        loop {
            self.skip_spaces();
            match self.peek() {
                Some(b'"') => self.quoted_cell(grid)?,
                None | Some(b'\r' | b'\n') if self.delimiter == b' ' => {}
                _ => grid.push(self.until_separator())?,
            }
            let separator = self.peek();
            self.at += usize::from(separator.is_some());
            if matches!(separator, None | Some(b'\r' | b'\n')) {
                self.at += usize::from(separator == Some(b'\r') && self.peek() == Some(b'\n'));
                self.line += 1;
                return Ok(());
            }
        }
    }

    fn quoted_cell(&mut self, grid: &mut Grid) -> Result<(), InputError> {
        let start = self.at + 1;
        let mut end = start;
        loop {
            end += self.text[end..].find('"').ok_or_else(|| self.unclosed())?;
            if !self.text[end + 1..].starts_with('"') {
                break;
            }
            end += 2;
        }
        let inner = &self.text[start..end];
        self.at = end + 1;
        let trailing = self.until_separator().trim_end();
        let breaks = inner.matches('\n').count().max(inner.matches('\r').count());
        if breaks > 0 && !trailing.is_empty() {
            return Err(self.unclosed());
        }
        self.line += breaks as u32;
        if trailing.is_empty() && !inner.contains('"') {
            grid.push(inner)
        } else {
            grid.push(&(inner.replace("\"\"", "\"") + trailing))
        }
    }

    fn until_separator(&mut self) -> &'a str {
        let rest = &self.text[self.at..];
        let second = if self.delimiter == b' ' { b'\t' } else { self.delimiter };
        let ends = |byte| byte == self.delimiter || byte == second || byte == b'\n' || byte == b'\r';
        let length = rest.bytes().position(ends).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn skip_spaces(&mut self) {
        while self.peek() == Some(b' ') || (self.delimiter == b' ' && self.peek() == Some(b'\t')) {
            self.at += 1;
        }
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn unclosed(&self) -> InputError {
        let fix = "Close or remove it, and check that the file was not cut short.";
        InputError::new("", "A quotation mark opens here and is never closed.", fix).at_line(self.line)
    }
}
