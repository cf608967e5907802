//! A file, parsed once.

use std::sync::Arc;

use cxr_sort::Arrange;
use sha2::{Digest, Sha256};

use crate::error::InputError;
use crate::format;
use crate::format::contents::Contents;
use crate::grid::{FirstRow, Grid, TextForm};
use crate::limits::{ALWAYS_KEPT_BYTES, MAX_FILE_BYTES, MAX_KEPT_BYTES};
use crate::names::Name;
use crate::path::is_junk_name;
use crate::table::Table;

/// A parsed file: every sheet of a workbook, or every table in a zip. Cloning is cheap.
#[derive(Debug, Clone)]
pub struct Source {
    sha256: String,
    /// Never empty.
    tables: Vec<Table>,
    /// The file, if it holds text that might have to be read in another way.
    bytes: Option<(Arc<[u8]>, Reader)>,
    label: Option<String>,
    /// Whether it is all ASCII, which nearly every encoding reads alike.
    is_ascii: bool,
}

type Reader = fn(&mut Contents, &[u8]) -> Result<(), InputError>;

/// The name of the table that the arrays of an .npz make together.
pub const ALL_ARRAYS: &str = "all arrays";

impl Source {
    /// Parses a file. The format is told from the bytes; `name` is for messages and model names.
    pub fn open(name: &str, bytes: &[u8]) -> Result<Self, InputError> {
        Self::open_as(name, bytes, &TextForm::default(), |contents, bytes| {
            format::read(contents, "", bytes, 0)
        })
    }

    /// As [`open`](Self::open) for text in UTF-8, which cannot then be read in another encoding, and `None` for
    /// anything else. A program that calls only this is linked without workbooks, archives and other encodings.
    pub fn open_plain(name: &str, bytes: &[u8]) -> Option<Result<Self, InputError>> {
        if bytes.len() > MAX_FILE_BYTES || !format::text::is_plain(bytes) {
            return None;
        }
        Some(Self::open_as(name, bytes, &TextForm::default(), |contents, bytes| {
            let text = str::from_utf8(bytes).ok().filter(|_| contents.form.encoding.is_none());
            let text =
                text.ok_or_else(|| InputError::new("", "It was opened as UTF-8.", "Open it again."))?;
            format::read_text(contents, "", text.strip_prefix('\u{feff}').unwrap_or(text), "UTF-8")
        }))
    }

    /// This file with its text read in another encoding, or split at another separator.
    pub fn reopened(&self, form: &TextForm) -> Result<Self, InputError> {
        match &self.bytes {
            _ if *form == TextForm::default() || !holds_text(&self.tables) => Ok(self.clone()),
            None if self.reads_alike(form) => Ok(self.clone()),
            Some((bytes, read)) => Self::open_as(self.name(), bytes, form, *read),
            None => {
                let problem = format!(
                    "The encoding and separator can be set only where they are in doubt, in files of up to {} MiB.",
                    MAX_KEPT_BYTES >> 20
                );
                Err(InputError::new(self.name(), problem, "Save it as UTF-8 with commas."))
            }
        }
    }

    /// Whether `form` is sure to give the tables that there are.
    fn reads_alike(&self, form: &TextForm) -> bool {
        let is_own = |stated: &str| {
            let mut own = self.tables.iter().filter_map(|table| table.form().separator.as_deref());
            own.all(|own| format::delimited::are_one_separator(own, stated))
        };
        (self.is_ascii || form.encoding.is_none()) && form.separator.as_deref().is_none_or(is_own)
    }

    /// The memory that its tables take.
    pub fn held_bytes(&self) -> usize {
        let kept = self.bytes.as_ref().map_or(0, |(bytes, _)| bytes.len());
        kept + self.tables.iter().map(Table::held_bytes).sum::<usize>()
    }

    fn open_as(name: &str, bytes: &[u8], form: &TextForm, read: Reader) -> Result<Self, InputError> {
        let mut contents = Contents { form: form.clone(), ..Contents::default() };
        read(&mut contents, bytes).map_err(|error| InputError { file: name.to_owned(), ..error })?;
        if let Some(grid) = arrays_side_by_side(&contents.sheets) {
            contents.sheets.insert(0, (ALL_ARRAYS.to_owned(), grid));
        }
        let mut tables: Vec<Table> =
            contents.sheets.into_iter().map(|(sheet, grid)| Table::new(name, &sheet, grid)).collect();
        if tables.iter().any(|table| table.row_count() > 0) {
            tables.retain(|table| table.row_count() > 0);
        } else {
            tables.first().map_or(Ok(()), Table::check)?;
            return Err(InputError::new(name, "This file is empty.", "Check that it is the right file."));
        }
        let is_ascii = bytes.is_ascii();
        let is_plain = || {
            is_ascii && b"\t;,|".iter().filter(|&&mark| memchr::memchr(mark, bytes).is_some()).count() == 1
        };
        let is_in_doubt = bytes.len() <= MAX_KEPT_BYTES && (bytes.len() <= ALWAYS_KEPT_BYTES || !is_plain());
        let kept = (holds_text(&tables) && is_in_doubt).then(|| (bytes.into(), read));
        Ok(Self { sha256: sha256(bytes), tables, bytes: kept, label: None, is_ascii })
    }

    /// Truth from images sorted into one folder per class. The paths become the ids. Folders named
    /// `train`, `val` or `test` above the classes become a `split` column. Hidden files and documents
    /// are passed over.
    pub fn from_image_paths<S: AsRef<str>>(name: &str, paths: &[S]) -> Result<Self, InputError> {
        let mut paths: Vec<&str> = paths.iter().map(AsRef::as_ref).collect();
        paths.retain(|path| could_be_image(path));
        paths.arrange();
        let folder = |path, level| folder_at(path, level).unwrap_or("");
        let varies =
            |level: &usize| paths.iter().any(|path| folder(path, *level) != folder(paths[0], *level));
        let is_split = |level: &usize| {
            let parts = ["train", "training", "val", "valid", "validation", "validate", "test"];
            paths.iter().all(|path| parts.iter().any(|part| part.eq_ignore_ascii_case(folder(path, *level))))
        };
        let depth = paths.iter().map(|path| path.matches(['/', '\\']).count()).max().unwrap_or(0);
        let Some(class) = (0..depth).filter(varies).find(|level| !is_split(level)) else {
            let fix = "Add a truth table, or sort the images into one folder for each class.";
            return Err(InputError::new(name, "The images are not in folders of different classes.", fix));
        };
        let split = (0..class).find(is_split);
        let source = Self::from_rows(name, &["path", "label", split.map_or("", |_| "split")], |push| {
            paths.iter().zip(1..).try_for_each(|(path, line)| {
                let part = split.map_or("", |level| folder(path, level));
                push(&[path, folder(path, class), part], line)
            })
        })?;
        Ok(Self { sha256: sha256(paths.join("\n").as_bytes()), ..source })
    }

    /// A table whose `rows` come with their lines. Each gives its cells to the function that it is handed.
    pub fn from_rows(
        name: &str,
        header: &[&str],
        rows: impl FnOnce(&mut dyn FnMut(&[&str], u32) -> Result<(), InputError>) -> Result<(), InputError>,
    ) -> Result<Self, InputError> {
        let named = |error| InputError { file: name.to_owned(), ..error };
        let mut grid = Grid::new(FirstRow::Names);
        grid.push_row(header, 0).map_err(named)?;
        rows(&mut |cells, line| grid.push_row(cells, line).map_err(named))?;
        Ok(Self {
            sha256: sha256(name.as_bytes()),
            tables: vec![Table::new(name, "", grid)],
            bytes: None,
            label: None,
            is_ascii: false,
        })
    }

    /// Says that its table is several files end to end: each one's name, and the line after which its own are counted.
    pub fn in_parts(mut self, parts: Vec<(String, u32)>) -> Self {
        self.tables[0].parts = parts.into();
        self
    }

    /// The name that the file was opened under.
    pub fn name(&self) -> &str {
        self.tables[0].file()
    }

    /// The same file, with a name for its model that takes the place of the file's own.
    pub fn labelled(self, label: &str) -> Self {
        Self { label: Some(label.to_owned()), ..self }
    }

    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// The SHA-256 of the file, in lower-case hexadecimal.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    pub fn tables(&self) -> &[Table] {
        &self.tables
    }
}

/// The first table of a file, for files that are neither truth nor predictions.
pub fn read_table(source: &Source) -> Result<Table, InputError> {
    source.tables[0].check()?;
    Ok(source.tables[0].clone())
}

fn holds_text(tables: &[Table]) -> bool {
    tables.iter().any(|table| table.form().encoding.is_some())
}

/// The arrays of an .npz as the columns of one table, if one of them holds ids. Others of its length join it.
fn arrays_side_by_side(sheets: &[(String, Grid)]) -> Option<Grid> {
    let arrays = sheets.iter().filter_map(|(name, grid)| Some((name.strip_suffix(".npy")?, grid)));
    let is_id = |name: &str| {
        [name, name.trim_end_matches('s')].iter().any(|name| Name::new(name).id_kind().is_some())
    };
    let rows = arrays.clone().find(|(name, grid)| is_id(name) && grid.widest() == 1)?.1.row_count();
    let arrays: Vec<(&str, &Grid)> = arrays.filter(|(_, grid)| grid.row_count() == rows).collect();
    let mut table = Grid::new(FirstRow::Names);
    for &(name, grid) in &arrays {
        let name = if is_id(name) { name.trim_end_matches('s') } else { name };
        let numbered = |at: usize| if grid.widest() == 1 { name.to_owned() } else { format!("{name} {at}") };
        (0..grid.widest()).try_for_each(|at| table.push(&numbered(at))).ok()?;
    }
    table.end_row(0).ok()?;
    for row in 0..rows {
        arrays.iter().flat_map(|(_, grid)| grid.cells(row)).try_for_each(|cell| table.push(cell)).ok()?;
        table.end_row(row as u32 + 1).ok()?;
    }
    (arrays.len() > 1).then_some(table)
}

/// DICOM files may have any extension or none, so only what is known to be something else is passed over.
fn could_be_image(path: &str) -> bool {
    const OTHERS: [&str; 12] =
        ["csv", "tsv", "txt", "json", "xlsx", "xml", "md", "pdf", "db", "ini", "zip", "onnx"];
    let is_hidden = |part: &str| {
        (part.starts_with('.') && !matches!(part, "." | "..")) || is_junk_name(part) || part == "DICOMDIR"
    };
    let is_other =
        |(_, extension): (&str, &str)| OTHERS.iter().any(|other| other.eq_ignore_ascii_case(extension));
    !path.split(['/', '\\']).any(is_hidden) && !path.rsplit_once('.').is_some_and(is_other)
}

fn folder_at(path: &str, level: usize) -> Option<&str> {
    path.rsplit_once(['/', '\\'])?.0.split(['/', '\\']).nth(level)
}

fn sha256(bytes: &[u8]) -> String {
    // A browser optimises a busy function only for its next call, so one call must not take the whole file.
    let hash = bytes.chunks(1 << 16).fold(Sha256::new(), Sha256::chain_update).finalize();
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::within_memory;

    fn form(encoding: Option<&str>, separator: Option<&str>) -> TextForm {
        TextForm { encoding: encoding.map(Into::into), separator: separator.map(Into::into) }
    }

    #[test]
    fn plain_text_opens_as_it_does_otherwise() {
        let cells =
            |source: Source| (source.tables[0].names().to_vec(), source.tables[0].cell(0, 0).to_owned());
        for text in ["id,größe\nä,1\n", "\u{feff}id;score\na;0,5\n", r#"[{"id":"a","score":1}]"#] {
            let plain = Source::open_plain("f", text.as_bytes()).unwrap().unwrap();
            assert_eq!(cells(plain), cells(Source::open("f", text.as_bytes()).unwrap()));
        }
        for other in [&b"id,gr\xf6\xdfe\na,1\n"[..], b"i\0d\0", b"PK\x03\x04", b"%PDF-1.4", b"<html>"] {
            assert!(Source::open_plain("f", other).is_none());
        }
    }

    #[test]
    fn a_large_file_that_is_beyond_doubt_is_held_once() {
        let text = format!("id,note\n{}", format!("a,{}\n", "b".repeat(997)).repeat(5000));
        let source = Source::open("f", text.as_bytes()).unwrap();
        assert!(source.held_bytes() < text.len() * 11 / 10);
        assert!(source.reopened(&form(Some("windows-1252"), Some("comma"))).is_ok());
        assert!(source.reopened(&form(None, Some(";"))).is_err());

        let doubtful = Source::open("f", format!("{text}c,d;e\n").as_bytes()).unwrap();
        assert_eq!(doubtful.reopened(&form(None, Some("none"))).unwrap().tables[0].names().len(), 1);
    }

    #[test]
    fn a_label_that_equals_its_heading_is_kept_and_a_repeated_header_is_not() {
        let cells = |text: &str| {
            let table = Source::open("f", text.as_bytes()).unwrap().tables[0].with_header_line(1);
            Vec::from_iter(table.cells(0)).join(" ")
        };
        assert_eq!(cells("Pneumonia\nNormal\nPneumonia\nNormal\n"), "Normal Pneumonia Normal");
        assert_eq!(cells("score\n0.2\nscore\n0.7\n"), "0.2 0.7");
        assert_eq!(cells("id,label\na,yes\nid,label\nb,no\n"), "a b");
    }

    #[test]
    fn the_file_that_makes_too_many_is_named() {
        assert!(within_memory("last.csv", 2 << 30).is_ok());
        assert!(within_memory("last.csv", (2 << 30) + 1).unwrap_err().to_string().starts_with("last.csv"));
    }
}
