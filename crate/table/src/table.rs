//! A grid seen as named columns and rows of data.

use std::collections::HashSet;
use std::sync::Arc;

use crate::cell;
use crate::cell::{Profile, Shape};
use crate::distinct::Distinct;
use crate::error::{Fault, InputError};
use crate::grid::{Grid, Row, TextForm};
use crate::header::Start;
use crate::names::{Name, class_key, flat};
use crate::path::has_image_extension;
use crate::phrase::{counted, listed, quoted};

/// One table of a [`Source`](crate::Source), without its titles and its empty rows and columns.
/// Cloning is cheap.
#[derive(Debug, Clone)]
pub struct Table {
    file: Arc<str>,
    sheet: Arc<str>,
    grid: Arc<Grid>,
    frame: Arc<Frame>,
    /// If it is several files end to end: each one's name, and the line after which its own are counted.
    pub(crate) parts: Arc<[(String, u32)]>,
}

#[derive(Debug)]
struct Frame {
    start: Start,
    names: Vec<String>,
    columns: Vec<Column>,
    rows: Vec<u32>,
    /// Lines of text around the table that are not part of it.
    skipped: Vec<u32>,
    fault: Option<InputError>,
}

/// What is known of a column before it has a role.
#[derive(Debug)]
pub struct Column {
    position: usize,
    /// Empty when the file gives the column no name.
    pub name: Name,
    pub profile: Profile,
    /// Whether a workbook hides it.
    pub hidden: bool,
}

impl Column {
    pub fn is_unnamed(&self) -> bool {
        self.name.flat.is_empty()
    }
}

impl Table {
    pub(crate) fn new(file: &str, sheet: &str, grid: Grid) -> Self {
        let frame = Arc::new(Frame::new(&grid, None));
        Self { file: file.into(), sheet: sheet.into(), grid: Arc::new(grid), frame, parts: Arc::new([]) }
    }

    pub(crate) fn held_bytes(&self) -> usize {
        self.grid.held_bytes() + size_of_val(&self.frame.rows[..])
    }

    pub fn with_header_line(&self, line: u32) -> Self {
        Self { frame: Arc::new(Frame::new(&self.grid, Some(line))), ..self.clone() }
    }

    /// The column names; `column 1`, `column 2` and so on where the file gives none.
    pub fn names(&self) -> &[String] {
        &self.frame.names
    }

    /// Whether the file names its columns.
    pub fn has_header(&self) -> bool {
        self.frame.start.header.is_some()
    }

    /// The number of rows of data.
    pub fn row_count(&self) -> usize {
        self.frame.rows.len()
    }

    /// The line on which a row starts.
    pub fn line(&self, row: usize) -> u32 {
        self.grid.line(self.frame.rows[row] as usize)
    }

    /// The file and the line that the user knows one of this table's lines by.
    pub fn origin(&self, line: u32) -> Option<(&str, u32)> {
        let (file, start) = self.parts.iter().rfind(|(_, start)| *start < line)?;
        Some((file, line - start))
    }

    /// How a message about the row `beside` refers to another row: `line 7`, or `line 7 of march.csv`.
    pub fn cite(&self, row: usize, beside: usize) -> String {
        match [row, beside].map(|row| self.origin(self.line(row))) {
            [Some((file, line)), Some((own, _))] if file != own => format!("line {line} of {file}"),
            [origin, _] => format!("line {}", origin.map_or(self.line(row), |(_, line)| line)),
        }
    }

    /// A cell's text, without surrounding spaces.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.grid.cell(self.frame.rows[row] as usize, self.frame.columns[column].position)
    }

    /// Whether a column holds numbers.
    pub fn is_numeric(&self, column: usize) -> bool {
        self.column(column).profile.is_numeric()
    }

    /// A cell as a finite number, or an error that names its place.
    pub fn number(&self, row: usize, column: usize) -> Result<f64, InputError> {
        let text = self.cell(row, column);
        let problem = || format!("{} is not a finite number.", quoted(text));
        cell::number(text).ok_or_else(|| {
            self.cell_error(row, column, problem(), "Correct the cell.").of_kind(Fault::NotANumber)
        })
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn sheet(&self) -> &str {
        &self.sheet
    }

    pub fn header_line(&self) -> u32 {
        self.frame.start.header.map_or(0, |row| self.grid.line(row))
    }

    /// The encoding and the separator in which text was read.
    pub fn form(&self) -> &TextForm {
        &self.grid.remarks.form
    }

    /// What was done to make a table of the file, as sentences.
    pub fn notes(&self) -> &[String] {
        &self.grid.remarks.notes
    }

    /// The rows that a workbook hides, or that its filter does.
    pub fn hidden_rows(&self) -> impl Iterator<Item = usize> {
        let hidden = &self.grid.remarks.hidden_lines;
        (0..if hidden.is_empty() { 0 } else { self.row_count() }).filter(move |&row| {
            let line = self.line(row);
            hidden
                .get(hidden.partition_point(|lines| lines.end <= line))
                .is_some_and(|lines| lines.contains(&line))
        })
    }

    /// Whether a column only numbers the rows, from 0 or from 1.
    pub fn counts_rows(&self, column: usize) -> bool {
        let first =
            self.cells(column).next().and_then(|cell| cell.parse::<usize>().ok()).filter(|&first| first <= 1);
        first.is_some_and(|first| {
            self.cells(column).zip(first..).all(|(cell, number)| cell.parse() == Ok(number))
        })
    }

    /// Whether this has all 14 columns of the CheXpert labeller, in whose output blank means "not mentioned".
    pub fn is_labellers(&self) -> bool {
        let names =
            self.frame.columns.iter().map(|column| &column.name).filter(|name| name.is_labeller_class());
        names.map(|name| name.key.as_str()).collect::<HashSet<_>>().len() >= 14
    }

    pub fn skipped_lines(&self) -> &[u32] {
        &self.frame.skipped
    }

    pub fn width(&self) -> usize {
        self.frame.columns.len()
    }

    pub fn column(&self, column: usize) -> &Column {
        &self.frame.columns[column]
    }

    pub fn name(&self, column: usize) -> &str {
        &self.frame.names[column]
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        (0..self.row_count()).map(move |row| self.cell(row, column))
    }

    /// For each of these columns, each row's number if it is a plain one from 0 to 1, and otherwise NaN. One pass along
    /// the rows reads nearly every score of a large file.
    pub fn short_fractions(&self, columns: &[usize]) -> Vec<Vec<f64>> {
        self.convert(columns, f64::NAN, cell::short_fraction)
    }

    /// The same for labels: each row's byte if its cell is just one, and otherwise 0.
    pub fn single_bytes(&self, columns: &[usize]) -> Vec<Vec<u8>> {
        self.convert(columns, 0, |cell| if cell.len() == 1 { cell[0] } else { 0 })
    }

    #[inline(always)]
    fn convert<T: Copy>(&self, columns: &[usize], fill: T, convert: impl Fn(&[u8]) -> T) -> Vec<Vec<T>> {
        let column = |&column: &usize| (self.column(column).position, vec![fill; self.row_count()]);
        let mut columns: Vec<_> = columns.iter().map(column).collect();
        for (at, &row) in self.frame.rows.iter().enumerate() {
            convert_row(self.grid.row(row as usize), at, &mut columns, &convert);
        }
        columns.into_iter().map(|(_, values)| values).collect()
    }

    pub fn distinct(&self, column: usize) -> Distinct<'_> {
        Distinct::new(self.cells(column))
    }

    /// A column by its name: as spelt, else apart from case and separators, else by its number from 1.
    pub fn find(&self, name: &str) -> Option<usize> {
        let wanted = flat(name);
        let names = self.names();
        let by_number = || {
            name.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < names.len() && !self.has_header())
        };
        (names.iter().position(|own| own == name))
            .or_else(|| names.iter().position(|own| !wanted.is_empty() && flat(own) == wanted))
            .or_else(by_number)
    }

    /// As [`find`](Self::find), but `Effusion` also finds `prob_Effusion` if no other column fits.
    pub fn require(&self, name: &str) -> Result<usize, InputError> {
        let by_class = || {
            let key = class_key(name);
            let mut fitting = (0..self.width()).filter(|&column| self.column(column).name.key == key);
            fitting.next().filter(|_| fitting.next().is_none())
        };
        self.find(name).or_else(by_class).ok_or_else(|| self.no_such_column(name))
    }

    pub fn no_such_column(&self, name: &str) -> InputError {
        let fix = format!("Choose one of {}.", listed(self.names()));
        self.error(format!("There is no column {}.", quoted(name)), fix).of_unmet(name)
    }

    /// Refuses a table whose rows do not line up, or that has none.
    pub fn check(&self) -> Result<(), InputError> {
        match &self.frame.fault {
            Some(fault) => Err(InputError { file: self.file().to_owned(), ..fault.clone() }),
            None => Ok(()),
        }
    }

    /// Refuses a column in use whose name another column shares with different contents.
    pub fn check_unique(&self, column: usize) -> Result<(), InputError> {
        let name = &self.column(column).name.flat;
        let is_twin =
            |other: usize| self.column(other).name.flat == *name && !self.cells(other).eq(self.cells(column));
        if name.is_empty() || !(0..self.width()).any(|other| other != column && is_twin(other)) {
            return Ok(());
        }
        let error =
            self.error("Two columns have this name and different contents.", "Rename or remove one of them.");
        Err(error.at_line(self.header_line().max(1)).in_column(self.name(column)))
    }

    pub fn error(&self, problem: impl Into<String>, fix: impl Into<String>) -> InputError {
        InputError::new(self.file(), problem, fix)
    }

    pub fn cell_error(&self, row: usize, column: usize, problem: impl Into<String>, fix: &str) -> InputError {
        self.error(problem, fix).at_line(self.line(row)).in_column(self.name(column))
    }
}

impl Frame {
    fn new(grid: &Grid, header_line: Option<u32>) -> Self {
        let start = Start::find(grid, header_line);
        let end = end_of_data(grid, start);
        let mut header: Vec<&str> = start.header.map_or(Vec::new(), |row| grid.cells(row).collect());
        // Files that were joined end to end repeat their header. In one column of words, that may as well be a label.
        let is_header = |row: usize| grid.cells(row).eq(header.iter().copied());
        let mut others = (start.data..end).filter(|&row| !is_header(row));
        let repeats = !header.is_empty()
            && (grid.widest() > 1 || others.any(|row| Shape::of(grid.cell(row, 0)).is_number()));
        let is_data = |&row: &usize| !(repeats && is_header(row));
        let rows: Vec<u32> = (start.data..end).filter(is_data).map(|row| row as u32).collect();
        let all_rows = || rows.iter().map(|&row| row as usize);

        // numpy.savetxt starts its header with "#"; R's write.table gives row names no header.
        if let Some(first) = header.first_mut().filter(|first| first.starts_with('#')) {
            *first = first[1..].trim_start();
            if first.is_empty() && grid.delimited && all_rows().all(|row| grid.width(row) < header.len()) {
                header.remove(0);
            }
        }
        let has_row_name =
            |row| grid.width(row) == header.len() + 1 && !grid.cell(row, header.len()).is_empty();
        if grid.delimited && !header.is_empty() && !rows.is_empty() && all_rows().all(has_row_name) {
            header.insert(0, "");
        }

        let mut profiles = vec![Profile::default(); grid.widest().max(header.len())];
        for row in all_rows() {
            profile_row(grid, row, &mut profiles);
        }
        let (mut names, mut columns) = (Vec::new(), Vec::new());
        for (position, profile) in profiles.into_iter().enumerate() {
            let given =
                header.get(position).copied().filter(|name| !name.starts_with("Unnamed: ")).unwrap_or("");
            if !given.is_empty() || profile.filled() > 0 {
                let by_number = || format!("column {}", names.len() + 1);
                names.push(if given.is_empty() { by_number() } else { given.to_owned() });
                let hidden =
                    grid.remarks.hidden_columns.iter().any(|range| range.contains(&(position as u32)));
                columns.push(Column { position, name: Name::new(given), profile, hidden });
            }
        }
        let skipped = (0..start.header.unwrap_or(start.data)).chain(end..grid.row_count());
        let skipped = skipped.map(|row| grid.line(row)).collect();
        let fault = if rows.is_empty() || columns.is_empty() {
            Some(
                InputError::new(
                    "",
                    "This is not a table: it has no rows of data.",
                    "Check that it is the right file.",
                )
                .of_kind(Fault::NoRows),
            )
        } else {
            misaligned_row(grid, &rows, &header).or_else(|| {
                let is_data = |line: u32| rows.binary_search_by_key(&line, |&row| grid.line(row as usize)).is_ok();
                let &(line, position) = grid.remarks.uncalculated.iter().find(|(line, _)| is_data(*line))?;
                let problem = "This formula was never calculated, so the file does not hold the value that a spreadsheet shows.";
                let error = InputError::new("", problem, "Open the workbook in a spreadsheet program, and save it.");
                let column = columns.iter().position(|column| column.position == position as usize);
                Some(InputError { column: column.map(|at| names[at].as_str().into()), ..error.at_line(line) })
            })
        };
        Self { start, names, columns, rows, skipped, fault }
    }
}

/// This and the next are calls of their own, since a browser optimises a busy function only for its next call.
#[inline(never)]
fn convert_row<T>(row: Row, at: usize, columns: &mut [(usize, Vec<T>)], convert: &impl Fn(&[u8]) -> T) {
    for (position, values) in columns {
        values.as_mut_slice()[at] = convert(row.bytes(*position));
    }
}

#[inline(never)]
fn profile_row(grid: &Grid, row: usize, profiles: &mut [Profile]) {
    let cells = grid.row(row);
    for (column, profile) in profiles[..grid.width(row)].iter_mut().enumerate() {
        match Shape::at_a_glance(cells.bytes(column)) {
            Some(shape) => profile.add_shape(shape),
            None => profile.add(grid.cell(row, column)),
        }
    }
}

/// Leaves out what follows a table: rows of totals, and a few lone cells of words after an empty line or a `#`.
fn end_of_data(grid: &Grid, start: Start) -> usize {
    let count = grid.row_count();
    let is_note = |row: usize| {
        let first = grid.cell(row, 0);
        first.starts_with("# ")
            || (grid.filled(row) == 1 && first.contains(' ') && !has_image_extension(first))
    };
    let notes = (start.data + 1..count).rev().take(5).take_while(|&row| is_note(row));
    let set_apart =
        |&row: &usize| grid.line(row) > grid.line(row - 1) + 1 || grid.cell(row, 0).starts_with('#');
    let end = notes.filter(|_| grid.filled(start.data) > 1).filter(set_apart).last().unwrap_or(count);
    let is_summary = |&row: &usize| {
        let first = grid.cells(row).find(|cell| !cell.is_empty()).unwrap_or("");
        first == "```"
            || ["total", "totals", "grandtotal", "sum", "mean", "average"].contains(&flat(first).as_str())
    };
    (start.data + 1..end).rev().take(3).take_while(is_summary).last().unwrap_or(end)
}

/// A row with cells beyond the header, or with too few, has lost or gained a delimiter. Only a writer that
/// never ends a row with a delimiter may leave blank cells off.
fn misaligned_row(grid: &Grid, rows: &[u32], header: &[&str]) -> Option<InputError> {
    if !grid.delimited {
        return None;
    }
    let rows = || rows.iter().map(|&row| row as usize);
    let reach =
        |row: usize| (0..grid.width(row)).rfind(|&at| !grid.cell(row, at).is_empty()).map_or(0, |at| at + 1);
    let (least, most) = match header.iter().rposition(|name| !name.is_empty()) {
        Some(last) => (last + 1, header.len()),
        None => rows().next().map(|first| (reach(first), grid.width(first)))?,
    };
    let short = || rows().filter(|&row| grid.width(row) < least);
    let omits_blanks =
        !header.is_empty() && short().count() > 1 && rows().all(|row| reach(row) == grid.width(row));
    let row = rows().find(|&row| reach(row) > most).or_else(|| short().next().filter(|_| !omits_blanks))?;
    let problem = format!("This row has {}, where the table has {most}.", counted(grid.width(row), "cell"));
    let fix = "Put quotes around cells that hold the delimiter, and check that the file was not cut short.";
    Some(InputError::new("", problem, fix).at_line(grid.line(row)).of_kind(Fault::BrokenRow))
}
