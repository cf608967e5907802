//! A table whose rows are a name and some numbers: class embeddings, or reference scores.

use cxr_cohort::{InputError, Source, read_table};

use crate::{RunError, limits};

pub struct NumberRow {
    pub line: u32,
    pub key: String,
    /// The cell of a second column of text, if there is one.
    pub tag: Option<String>,
    pub values: Vec<f64>,
}

/// It has at least one row and one column of numbers.
pub struct NumberTable {
    /// The names of the columns of numbers.
    pub columns: Vec<String>,
    pub rows: Vec<NumberRow>,
}

impl NumberTable {
    /// `layout` says, for errors, what a row should hold.
    pub fn read(name: &str, bytes: &[u8], layout: &str) -> Result<Self, RunError> {
        if bytes.len() > limits::TABLE_BYTES {
            let cause = format!("it is larger than the limit of {} MB. {layout}", limits::TABLE_BYTES >> 20);
            return Err(RunError::file(name, cause));
        }
        let unreadable = |error: InputError| RunError::Table(error.to_string());
        let table = read_table(&Source::open(name, bytes).map_err(unreadable)?).map_err(unreadable)?;
        let count = table.names().len();
        let is_text = |column: usize| column < count && !table.is_numeric(column);
        // Numbers before the names are a pandas index. A bare matrix has no names at all.
        let key = (0..2).find(|&column| is_text(column)).or(table.has_header().then_some(0));
        let tag = key.map(|key| key + 1).filter(|&column| is_text(column));
        let first = tag.or(key).map_or(0, |column| column + 1);
        if first >= count || table.row_count() == 0 {
            return Err(RunError::file(name, format!("it holds no numbers. {layout}")));
        }
        let row = |row: usize| {
            Ok(NumberRow {
                line: table.line(row),
                key: key.map_or_else(|| format!("output_{}", row + 1), |key| table.cell(row, key).to_owned()),
                tag: tag.map(|tag| table.cell(row, tag).to_owned()),
                values: (first..count).map(|column| table.number(row, column)).collect::<Result<_, _>>()?,
            })
        };
        let rows = (0..table.row_count()).map(row).collect::<Result<_, _>>().map_err(unreadable)?;
        Ok(Self { columns: table.names()[first..].to_vec(), rows })
    }
}
