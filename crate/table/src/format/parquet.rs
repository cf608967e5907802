//! Parquet, whose records become columns as those of JSON do.

use parquet::basic::Compression;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::{Field, Row};

use crate::error::InputError;
use crate::format::contents::Contents;
use crate::format::json::Records;
use crate::format::json::node::Node;
use crate::format::unread::damaged;
use crate::grid::Grid;
use crate::limits::{MAX_CELLS, MAX_ROWS, MAX_UNPACKED_BYTES, within};

const FORMAT: &str = "Parquet file";

pub(super) fn read(contents: &mut Contents, bytes: &[u8]) -> Result<Grid, InputError> {
    // The library panics on some damaged pages and on types that it cannot convert.
    let read = std::panic::AssertUnwindSafe(|| read_records(contents, bytes));
    std::panic::catch_unwind(read).unwrap_or_else(|_| Err(damaged(FORMAT)))
}

fn read_records(contents: &mut Contents, bytes: &[u8]) -> Result<Grid, InputError> {
    let file =
        SerializedFileReader::new(bytes::Bytes::copy_from_slice(bytes)).map_err(|_| damaged(FORMAT))?;
    let size = |count: i64| usize::try_from(count).unwrap_or(usize::MAX);
    within("", size(file.metadata().file_metadata().num_rows()), MAX_ROWS, "rows")?;
    let mut cells = 0usize;
    for column in file.metadata().row_groups().iter().flat_map(|group| group.columns()) {
        if !matches!(
            column.compression(),
            Compression::UNCOMPRESSED | Compression::SNAPPY | Compression::GZIP(_)
        ) {
            let problem = "This Parquet file uses a compression that is not read.";
            return Err(InputError::new("", problem, "Save it with snappy or gzip, or as CSV."));
        }
        contents.unpacked = contents.unpacked.saturating_add(size(column.uncompressed_size()));
        cells = cells.saturating_add(size(column.num_values()));
        within("", contents.unpacked, MAX_UNPACKED_BYTES, "bytes when unpacked")?;
        within("", cells, MAX_CELLS, "cells")?;
    }
    let mut records = Records::new();
    for (row, line) in file.get_row_iter(None).map_err(|_| damaged(FORMAT))?.zip(1..) {
        records.add(None, &fields_of(&row.map_err(|_| damaged(FORMAT))?), line)?;
    }
    records.into_grid()
}

fn fields_of(row: &Row) -> Node {
    // pandas stores an index without a name under one of its own.
    let name = |name: &String| if name == "__index_level_0__" { String::new() } else { name.clone() };
    Node::Map(row.get_column_iter().map(|(own, field)| (name(own), node_of(field))).collect())
}

fn node_of(field: &Field) -> Node {
    Node::Text(match field {
        Field::Group(row) => return fields_of(row),
        Field::ListInternal(list) => return Node::List(list.elements().iter().map(node_of).collect()),
        Field::MapInternal(map) => {
            let entry = |(key, value): &(Field, Field)| (node_of(key).text().to_owned(), node_of(value));
            return Node::Map(map.entries().iter().map(entry).collect());
        }
        Field::Null | Field::Bytes(_) => String::new(),
        Field::Str(text) => text.clone(),
        Field::Float(value) => format!("{value:?}"),
        Field::Double(value) => format!("{value:?}"),
        other => other.to_string(),
    })
}
