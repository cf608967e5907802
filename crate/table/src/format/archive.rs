//! Gzip and zip. Each stream is measured before memory is taken for it, since stated sizes can lie.

use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::error::InputError;
use crate::format::contents::Contents;
use crate::format::npy::{NOT_A_MATRIX, UNREAD_TYPE};
use crate::format::unread::{damaged, not_a_table};
use crate::format::workbook;
use crate::limits::{MAX_SHEETS, MAX_UNPACKED_BYTES, within};
use crate::path::{file_name, is_junk_name};
use crate::phrase::quoted;

const TABLE_EXTENSIONS: [&str; 15] = [
    "csv", "tsv", "tab", "psv", "txt", "dat", "json", "jsonl", "ndjson", "npy", "xlsx", "xls", "ods",
    "parquet", "gz",
];

/// Reads a member of an archive.
pub(super) type Inner<'a> = &'a dyn Fn(&mut Contents, &str, &[u8]) -> Result<(), InputError>;

pub(super) fn read_gzip(
    contents: &mut Contents,
    name: &str,
    bytes: &[u8],
    inner: Inner<'_>,
) -> Result<(), InputError> {
    let size = measure(contents, &mut MultiGzDecoder::new(bytes), "gzip file")?;
    let unpacked = unpack(&mut MultiGzDecoder::new(bytes), size, "gzip file")?;
    inner(contents, name, &unpacked)
}

pub(super) fn read_zip(
    contents: &mut Contents,
    name: &str,
    bytes: &[u8],
    inner: Inner<'_>,
) -> Result<(), InputError> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut members = Vec::new();
    for index in 0..zip.len() {
        let member = zip.by_index_raw(index).map_err(unreadable)?;
        members.push((index, String::from_utf8_lossy(member.name_raw()).into_owned()));
    }
    let has = |wanted: &str| members.iter().any(|(_, path)| path == wanted);
    if has("[Content_Types].xml") || has("xl/workbook.xml") || has("content.xml") {
        for (index, _) in &members {
            measure(contents, &mut zip.by_index(*index).map_err(unreadable)?, "workbook")?;
        }
        let read = if has("content.xml") { workbook::read_ods } else { workbook::read_xlsx };
        return read(contents, name, bytes);
    }
    members
        .retain(|(_, path)| !path.ends_with('/') && !is_junk_name(path) && !file_name(path).starts_with('.'));
    if members.len() > 1 {
        members.retain(|(_, path)| {
            let extension = path.rsplit('.').next().unwrap_or("").to_ascii_lowercase();
            TABLE_EXTENSIONS.contains(&extension.as_str())
        });
    }
    if members.is_empty() {
        return Err(not_a_table("the zip holds none"));
    }
    within("", members.len(), MAX_SHEETS, "tables in a zip")?;
    let (before, mut passed_over) = (contents.sheets.len(), None);
    for (index, path) in members {
        let size = measure(contents, &mut zip.by_index(index).map_err(unreadable)?, "zip")?;
        let unpacked = unpack(&mut zip.by_index(index).map_err(unreadable)?, size, "zip")?;
        let Err(mut error) = inner(contents, &path, &unpacked) else { continue };
        // Images and pickled objects lie beside the labels in many an .npz.
        let is_other_array = [NOT_A_MATRIX, UNREAD_TYPE].contains(&&*error.problem);
        error.problem = format!("In {}: {}", quoted(&path), error.problem).into();
        if !is_other_array {
            return Err(error);
        }
        passed_over = Some(error);
    }
    passed_over.filter(|_| contents.sheets.len() == before).map_or(Ok(()), Err)
}

fn measure(contents: &mut Contents, stream: &mut dyn Read, format: &str) -> Result<usize, InputError> {
    let allowance = (MAX_UNPACKED_BYTES - contents.unpacked) as u64 + 1;
    let size = io::copy(&mut stream.take(allowance), &mut io::sink()).map_err(|_| damaged(format))? as usize;
    contents.unpacked += size;
    within("", contents.unpacked, MAX_UNPACKED_BYTES, "bytes when unpacked")?;
    Ok(size)
}

fn unpack(stream: &mut dyn Read, size: usize, format: &str) -> Result<Vec<u8>, InputError> {
    let mut bytes = vec![0; size];
    stream.read_exact(&mut bytes).map_err(|_| damaged(format))?;
    Ok(bytes)
}

fn unreadable(cause: ZipError) -> InputError {
    match cause {
        ZipError::UnsupportedArchive(_)
        | ZipError::CompressionMethodNotSupported(_)
        | ZipError::InvalidPassword => {
            let problem = "This zip has a password, or uses a compression other than deflate.";
            InputError::new("", problem, "Unpack it and add the table itself.")
        }
        _ => damaged("zip or workbook"),
    }
}
