//! The files of a folder or zip archive, read one at a time.
//!
//! What is wrong with one file goes to the ledger. What is wrong with the machine, such as a folder that has gone
//! or no more file handles, ends the run: it would otherwise pass for a result on fewer images.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use cxr_imaging::limits::MAX_FILE_BYTES;
use cxr_imaging::memory_needed;
use cxr_run::{ArchiveEntry, is_system_file, limits};
use walkdir::WalkDir;

use super::memory::Budget;
use super::zips::Zips;
use crate::failure::Failure;
use crate::input::head;

/// The memory for the files, and for the decoded images, that are worked on at once.
const FILE_BYTES: u64 = 512 << 20;
const PIXEL_BYTES: u64 = 2 << 30;

const LOOP: &str = "This link leads back to a folder above it.";

/// A file that may be an image.
pub struct ImageFile {
    /// Its path below the folder, with forward slashes.
    pub id: String,
    bytes: u64,
    place: Place,
}

enum Place {
    Disk(PathBuf),
    Entry(Arc<Path>, ArchiveEntry),
    /// A folder, link or archive that cannot be opened, and why.
    Unreachable(String),
}

/// Everything below `--images`, sorted by id.
pub struct Images {
    pub files: Vec<ImageFile>,
    zips: Zips,
    for_files: Budget,
    for_pixels: Budget,
}

impl Images {
    /// Lists a folder, an archive or one image, without the run's own `inputs` and `outputs` (given as real paths).
    pub fn list(root: &Path, inputs: &[&Path], outputs: &[PathBuf]) -> Result<Self, Failure> {
        let (for_files, for_pixels) = (Budget::new(FILE_BYTES), Budget::new(PIXEL_BYTES));
        let mut images = Self { files: Vec::new(), zips: Zips::default(), for_files, for_pixels };
        let unreadable = |error| Failure::unreadable(root, &error);
        if fs::metadata(root).map_err(unreadable)?.is_dir() {
            let inputs = inputs.iter().filter_map(|input| input.canonicalize().ok());
            images.add_folder(root, &Vec::from_iter(inputs.chain(outputs.iter().cloned())))?;
        } else if head(root).starts_with(b"PK") {
            let entries = images.zips.entries(root).map_err(unreadable)?.map_err(Failure::refused)?;
            images.add_entries(root, "", entries);
        } else {
            images
                .add_file(&root.file_name().unwrap_or_default().to_string_lossy(), root)
                .map_err(unreadable)?;
        }
        images.files.sort_by(|one, other| one.id.cmp(&other.id));
        let refuse = |cause: String| Err(Failure::Refused(format!("{}: {cause}", root.display())));
        if let Some(pair) = images.files.windows(2).find(|pair| pair[0].id == pair[1].id) {
            return refuse(format!("two files would both have the id \"{}\". Rename one.", pair[0].id));
        }
        if images.files.is_empty() {
            return refuse("it holds no files. Name the folder that holds the images.".into());
        }
        Ok(images)
    }

    /// Hands a file's bytes to `decode` once there is the memory for it, or gives the reason for the ledger.
    pub fn with<T>(
        &self,
        file: &ImageFile,
        decode: impl FnOnce(&[u8]) -> T,
    ) -> Result<Result<T, String>, Failure> {
        let _file = self.for_files.take(file.bytes);
        let read = match &file.place {
            Place::Disk(_) if file.bytes > MAX_FILE_BYTES as u64 => {
                Ok(Err(format!("The file is larger than the limit of {} MB.", MAX_FILE_BYTES >> 20)))
            }
            Place::Disk(path) => fs::read(path).map(Ok),
            Place::Entry(zip, entry) => self.zips.read(zip, entry),
            Place::Unreachable(problem) => Ok(Err(problem.clone())),
        };
        // If even its size cannot be asked for any more, the whole folder was closed to us.
        let is_there = || match &file.place {
            Place::Disk(path) => path.exists(),
            _ => false,
        };
        let read =
            read.or_else(|error| own_problem(&file.id, &error, is_denied(&error) && is_there()).map(Err))?;
        Ok(read.map(|bytes| {
            let _pixels =
                self.for_pixels.take(std::panic::catch_unwind(|| memory_needed(&bytes)).unwrap_or(0));
            decode(&bytes)
        }))
    }

    /// `own` holds the real paths of the files to pass over.
    fn add_folder(&mut self, root: &Path, own: &[PathBuf]) -> Result<(), Failure> {
        let id = |path: &Path| {
            let parts: Vec<_> =
                path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy()).collect();
            parts.join("/")
        };
        for entry in WalkDir::new(root).follow_links(true).min_depth(1) {
            let (path, added) = match entry {
                Ok(entry) if entry.file_type().is_dir() || is_system_file(&id(entry.path())) => continue,
                Ok(entry) if entry.path().canonicalize().is_ok_and(|real| own.contains(&real)) => continue,
                Ok(entry) => (entry.path().to_owned(), self.add_file_or_zip(&id(entry.path()), entry.path())),
                Err(error) if error.depth() == 0 => return Err(Failure::unreadable(root, &error.into())),
                Err(error) => (
                    error.path().unwrap_or(root).to_owned(),
                    error.into_io_error().map_or(Ok(Some(LOOP.into())), Err),
                ),
            };
            let is_broken_link = || path.is_symlink() && !path.exists();
            let problem = added.or_else(|error| {
                own_problem(&id(&path), &error, is_denied(&error) || is_broken_link()).map(Some)
            })?;
            self.files.extend(problem.map(|problem| ImageFile {
                id: id(&path),
                bytes: 0,
                place: Place::Unreachable(problem),
            }));
            if self.files.len() > limits::FILES {
                return Err(Failure::Refused(format!(
                    "{}: it holds more than the limit of {} files. Run one part at a time.",
                    root.display(),
                    limits::FILES
                )));
            }
        }
        Ok(())
    }

    /// Gives the problem of an archive that is damaged.
    fn add_file_or_zip(&mut self, id: &str, path: &Path) -> io::Result<Option<String>> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) || !path.is_file()
        {
            return self.add_file(id, path).map(|()| None);
        }
        let added =
            self.zips.entries(path)?.map(|entries| self.add_entries(path, &format!("{id}/"), entries));
        Ok(added.err().map(|error| error.to_string()))
    }

    fn add_file(&mut self, id: &str, path: &Path) -> io::Result<()> {
        let found = fs::metadata(path)?;
        let place = if found.is_file() {
            Place::Disk(path.to_owned())
        } else {
            Place::Unreachable("This is a device or a pipe, not a file.".into())
        };
        self.files.push(ImageFile { id: id.to_owned(), bytes: found.len(), place });
        Ok(())
    }

    fn add_entries(&mut self, zip: &Path, prefix: &str, entries: Vec<ArchiveEntry>) {
        let zip: Arc<Path> = zip.into();
        self.files.extend(entries.into_iter().map(|entry| ImageFile {
            id: format!("{prefix}{}", entry.path),
            bytes: entry.bytes.into(),
            place: Place::Entry(zip.clone(), entry),
        }));
    }
}

fn is_denied(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::PermissionDenied
}

/// The reason for the ledger if the error lies with this one file, and else the end of the run.
fn own_problem(id: &str, error: &io::Error, is_its_own: bool) -> Result<String, Failure> {
    if is_its_own {
        return Ok(format!(
            "It cannot be opened ({}). Check that it exists and that you may read it.",
            error.kind()
        ));
    }
    Err(Failure::Refused(format!(
        "{id}: the run stopped here, as this file cannot be read now: {error}. No result was written. Put that \
         right, and give the same command again to resume."
    )))
}
