//! Zip archives, read one entry at a time.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cxr_cohort::is_junk_name;
use cxr_imaging::limits::MAX_FILE_BYTES;
use serde::Serialize;
use ts_rs::TS;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::{RunError, limits};

const ADVICE: &str = "Unpack it and add the folder instead.";

/// A file in an [`Archive`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct ArchiveEntry {
    /// Its path in the archive, with forward slashes.
    pub path: String,
    /// What [`Archive::read`] takes.
    pub index: u32,
    /// Its stated size once unpacked, or `u32::MAX` if it is larger.
    pub bytes: u32,
}

/// An open zip archive. Only its directory is held in memory.
pub struct Archive<R> {
    zip: ZipArchive<Metered<R>>,
    entries: Vec<ArchiveEntry>,
}

impl<R: Read + Seek> Archive<R> {
    /// Reads the directory. `name` is for messages.
    pub fn open(name: &str, mut reader: R) -> Result<Self, RunError> {
        let refuse = |cause: &str| RunError::file(name, format!("this zip archive {cause}. {ADVICE}"));
        let damaged = |error: ZipError| refuse(&format!("is damaged or incomplete ({error})"));
        let length = reader.seek(SeekFrom::End(0)).map_err(|error| damaged(error.into()))?;
        let allowance = Arc::new(AtomicU64::new(limits::ZIP_DIRECTORY_BYTES));
        let zip = ZipArchive::new(Metered { reader, allowance: allowance.clone() });
        if allowance.swap(u64::MAX, Relaxed) == 0 || zip.as_ref().is_ok_and(|zip| zip.len() > limits::FILES) {
            return Err(refuse(&format!("lists more than the limit of {} files", limits::FILES)));
        }
        let zip = zip.map_err(damaged)?;

        let mut entries = Vec::new();
        let mut packed = 0u64;
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index).map_err(damaged)?;
            packed = packed.saturating_add(entry.compressed_size());
            let path = entry.name().map_err(damaged)?.replace('\\', "/");
            if entry.is_dir() || is_junk_name(&path) {
                continue;
            }
            if entry.encrypted() {
                return Err(refuse("is protected by a password"));
            }
            entries.push(ArchiveEntry {
                path,
                index: index as u32,
                bytes: entry.size().try_into().unwrap_or(u32::MAX),
            });
        }
        // Entries that share their bytes are how a small archive unpacks without end.
        if packed > length {
            return Err(refuse("claims more content than it holds"));
        }
        entries.sort_by(|one, other| one.path.cmp(&other.path));
        if zip.has_duplicate_names() || entries.windows(2).any(|pair| pair[0].path == pair[1].path) {
            return Err(refuse("holds two files of the same name"));
        }
        Ok(Self { zip, entries })
    }

    /// The files, sorted by path.
    pub fn entries(&self) -> &[ArchiveEntry] {
        &self.entries
    }

    /// Unpacks one file, or gives the reason for the ledger. It never unpacks more than the stated size.
    pub fn read(&mut self, index: u32) -> Result<Vec<u8>, String> {
        let mut entry = self.zip.by_index(index as usize).map_err(cannot_unpack)?;
        let stated = entry.size();
        if stated > MAX_FILE_BYTES as u64 {
            return Err(format!("The file unpacks to more than the limit of {} MB.", MAX_FILE_BYTES >> 20));
        }
        let mut bytes = Vec::with_capacity(stated.min(32 << 20) as usize);
        entry
            .by_ref()
            .take(stated + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| cannot_unpack(error.into()))?;
        if bytes.len() as u64 != stated {
            return Err(cannot_unpack(ZipError::InvalidArchive("its size is not the stated one".into())));
        }
        Ok(bytes)
    }

    /// The first `count` bytes of one file, or as many as can be unpacked.
    pub fn head(&mut self, index: u32, count: u32) -> Vec<u8> {
        let mut bytes = Vec::new();
        if let Ok(entry) = self.zip.by_index(index as usize) {
            // A damaged file is reported when it is read whole.
            let _ = entry.take(count.into()).read_to_end(&mut bytes);
        }
        bytes
    }
}

fn cannot_unpack(error: ZipError) -> String {
    format!("The file cannot be unpacked from its zip archive ({error}). {ADVICE}")
}

/// A reader that fails once its allowance is used up.
struct Metered<R> {
    reader: R,
    allowance: Arc<AtomicU64>,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.allowance.load(Relaxed);
        if left == 0 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let count = self.reader.read(buffer)?;
        self.allowance.store(left.saturating_sub(count as u64), Relaxed);
        Ok(count)
    }
}

impl<R: Seek> Seek for Metered<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.reader.stream_position()
    }
}
