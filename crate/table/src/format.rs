//! Bytes to grids of cells. The format is told from the content, never from the name.
//!
//! Errors leave the file name empty for [`Source::open`](crate::Source::open) to fill in.

mod archive;
pub(crate) mod contents;
mod covidx;
pub(crate) mod delimited;
pub(crate) mod json;
mod looks;
mod npy;
#[cfg(not(target_arch = "wasm32"))]
mod parquet;
pub(crate) mod text;
mod unread;
mod workbook;

use crate::error::InputError;
use crate::format::archive::Inner;
use crate::format::contents::Contents;
use crate::limits::{MAX_FILE_BYTES, MAX_PACKING, within};

/// Adds the grids of a file, which lies under this name inside so many archives.
pub(crate) fn read(
    contents: &mut Contents,
    name: &str,
    bytes: &[u8],
    depth: usize,
) -> Result<(), InputError> {
    within("", bytes.len(), MAX_FILE_BYTES, "bytes in a table")?;
    within("", depth, MAX_PACKING, "archives inside each other")?;
    let inner: Inner<'_> = &|contents, name, bytes| read(contents, name, bytes, depth + 1);
    let grid = match bytes {
        [0x1f, 0x8b, ..] => return archive::read_gzip(contents, name, bytes, inner),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
            return archive::read_zip(contents, name, bytes, inner);
        }
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => npy::read(bytes)?,
        #[cfg(not(target_arch = "wasm32"))]
        [b'P', b'A', b'R', b'1', 0x15, ..] => parquet::read(contents, bytes)?,
        #[cfg(target_arch = "wasm32")]
        [b'P', b'A', b'R', b'1', 0x15, ..] => {
            return Err(InputError::new(
                "",
                "Parquet files are read only on the command line.",
                "Save it as CSV.",
            ));
        }
        [0xd0, 0xcf, 0x11, 0xe0, ..] => return workbook::read_xls(contents, name, bytes),
        _ => {
            let (text, encoding) = text::decode(bytes, contents.form.encoding.as_deref())?;
            return read_text(contents, name, &text, encoding);
        }
    };
    contents.add(name.to_owned(), grid)
}

pub(crate) fn read_text(
    contents: &mut Contents,
    name: &str,
    text: &str,
    encoding: &str,
) -> Result<(), InputError> {
    let mut grid = match json::body(text) {
        Some((body, line)) => json::read(body, line)?,
        None => delimited::read(text, contents.form.separator.as_deref())?,
    };
    grid.remarks.form.encoding = Some(encoding.to_owned());
    contents.add(name.to_owned(), grid)
}
