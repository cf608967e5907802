//! The tables of one call: files, the submissions in a folder, and what a caller holds in memory.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use cxr_cohort::{InputError, MAX_FILE_BYTES, Source, is_junk_name};

use crate::failure::Failure;
use crate::input;

/// What a program that calls the library says about one of the paths in its flags.
pub struct Given {
    pub path: PathBuf,
    /// If present, the path is only a name for these.
    pub bytes: Option<Vec<u8>>,
    /// The name of its model.
    pub label: Option<String>,
}

/// Reads tables, and counts the memory that they take together.
pub struct Tables<'a> {
    given: &'a [Given],
    held: Cell<usize>,
}

impl<'a> Tables<'a> {
    pub fn new(given: &'a [Given]) -> Self {
        Self { given, held: Cell::new(0) }
    }

    /// A file as it is.
    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>, Failure> {
        let bytes = self.read(path, MAX_FILE_BYTES)?;
        self.hold(path, bytes.len())?;
        Ok(bytes)
    }

    pub(super) fn read(&self, path: &Path, limit: usize) -> Result<Vec<u8>, InputError> {
        self.in_memory(path).map_or_else(|| input::bytes_of(path, limit), |bytes| Ok(bytes.to_vec()))
    }

    pub(super) fn table(&self, path: &Path) -> Result<Source, Failure> {
        let source = Source::open(&path.to_string_lossy(), &self.read(path, MAX_FILE_BYTES)?)?;
        self.hold(path, source.held_bytes())?;
        Ok(source)
    }

    /// A table, or a folder of images with one folder for each class.
    pub(super) fn truth(&self, path: &Path) -> Result<Source, Failure> {
        if self.is_folder(path) { input::truth(path) } else { self.table(path) }
    }

    /// As [`table`](Self::table), but a fault of this file alone is set apart from a failure of the command.
    pub(super) fn submission(&self, path: &Path) -> Result<Result<Source, InputError>, Failure> {
        let name = path.to_string_lossy();
        let opened = self.read(path, MAX_FILE_BYTES).and_then(|bytes| Source::open(&name, &bytes));
        self.hold(path, opened.as_ref().map_or(0, Source::held_bytes))?;
        Ok(opened)
    }

    /// The name that the caller gave to the model of each of these paths, which may repeat.
    pub(super) fn labels(&self, paths: &[PathBuf]) -> Vec<Option<&'a str>> {
        let mut named = Vec::from_iter(self.given.iter().filter(|own| own.label.is_some()));
        let label =
            |path: &PathBuf| named.remove(named.iter().position(|own| own.path == *path)?).label.as_deref();
        paths.iter().map(label).collect()
    }

    pub(super) fn is_folder(&self, path: &Path) -> bool {
        self.in_memory(path).is_none() && path.is_dir()
    }

    pub(super) fn in_memory(&self, path: &Path) -> Option<&'a [u8]> {
        self.given.iter().filter(|own| own.path == path).find_map(|own| own.bytes.as_deref())
    }

    fn hold(&self, path: &Path, bytes: usize) -> Result<(), Failure> {
        self.held.set(self.held.get() + bytes);
        Ok(cxr_table::within_memory(&path.to_string_lossy(), self.held.get())?)
    }
}

/// The files below a folder in the order of their names, less hidden ones, the records of runs and `others`.
/// What cannot be reached stays in the list, to be refused when it is read.
pub(super) fn submissions_in(folder: &Path, others: &[&Path]) -> Result<Vec<PathBuf>, Failure> {
    let is_shown = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name.ends_with(".run.json") || is_junk_name(&name))
    };
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_shown)
    {
        match entry {
            Ok(entry) => files.extend(entry.file_type().is_file().then(|| entry.into_path())),
            Err(error) => files.extend(error.path().map(Path::to_owned)),
        }
    }
    let others: Vec<PathBuf> = others.iter().filter_map(|path| path.canonicalize().ok()).collect();
    files.retain(|file| !file.canonicalize().is_ok_and(|real| others.contains(&real)));
    if files.is_empty() {
        return Err(Failure::Refused(format!(
            "{}: this folder holds no submission. Check the path.",
            folder.display()
        )));
    }
    Ok(files)
}
