//! The zip archives of a run. A folder may hold one for each study, so only a few are open at a time.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cxr_run::{Archive, ArchiveEntry, RunError};

const MOST_OPEN: usize = 4;

/// The outer error is the machine's, and the inner one the archive's own.
type Outcome<T, E> = io::Result<Result<T, E>>;

/// A file that remembers its error, which the zip reader would take for damage.
struct Watched {
    file: File,
    error: Arc<OnceLock<io::ErrorKind>>,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer).inspect_err(|error| _ = self.error.set(error.kind()))
    }
}

impl Seek for Watched {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

struct Open {
    archive: Mutex<Archive<BufReader<Watched>>>,
    error: Arc<OnceLock<io::ErrorKind>>,
}

#[derive(Default)]
pub struct Zips {
    /// The latest to be opened is first.
    open: Mutex<VecDeque<(PathBuf, Arc<Open>)>>,
}

impl Zips {
    pub fn entries(&self, path: &Path) -> Outcome<Vec<ArchiveEntry>, RunError> {
        let entries =
            |open: Arc<Open>| open.archive.lock().unwrap_or_else(PoisonError::into_inner).entries().to_vec();
        Ok(self.get(path)?.map(entries))
    }

    /// Unpacks one of the [`entries`](Self::entries), or gives the reason for the ledger.
    pub fn read(&self, path: &Path, entry: &ArchiveEntry) -> Outcome<Vec<u8>, String> {
        let changed = || io::Error::other("its zip archive was changed");
        let open = self.get(path)?.map_err(|_| changed())?;
        let mut archive = open.archive.lock().unwrap_or_else(PoisonError::into_inner);
        let entries = archive.entries();
        if !entries.binary_search_by(|own| own.path.cmp(&entry.path)).is_ok_and(|at| entries[at] == *entry) {
            return Err(changed());
        }
        let bytes = archive.read(entry.index);
        open.error.get().map_or(Ok(bytes), |&kind| Err(kind.into()))
    }

    fn get(&self, path: &Path) -> Outcome<Arc<Open>, RunError> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, found)) = open.iter().find(|(own, _)| own == path) {
            return Ok(Ok(found.clone()));
        }
        open.truncate(MOST_OPEN - 1);
        let error = Arc::new(OnceLock::new());
        let reader = BufReader::new(Watched { file: File::open(path)?, error: error.clone() });
        let archive = Archive::open(&path.file_name().unwrap_or_default().to_string_lossy(), reader);
        if let Some(&kind) = error.get() {
            return Err(kind.into());
        }
        let found = archive.map(|archive| Arc::new(Open { archive: Mutex::new(archive), error }));
        found.iter().for_each(|found| open.push_front((path.to_owned(), found.clone())));
        Ok(found)
    }
}
