//! The files of a folder or zip archive, read one at a time.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use cxr_imaging::limits::MAX_FILE_BYTES;
use cxr_imaging::{RECOGNISE_BYTES, recognise};
use cxr_run::{Archive, is_system_file, limits};
use walkdir::WalkDir;

use crate::failure::Failure;

/// A file that may be an image.
pub struct ImageFile {
    /// Its path below the folder, with forward slashes.
    pub id: String,
    pub bytes: u64,
    place: Place,
}

enum Place {
    Disk(PathBuf),
    Entry {
        archive: usize,
        index: u32,
    },
    /// A folder, link or archive that cannot be opened, and why.
    Unreachable(String),
}

/// Everything below `--images`, sorted by id.
#[derive(Default)]
pub struct Images {
    pub files: Vec<ImageFile>,
    archives: Vec<Mutex<Archive<BufReader<File>>>>,
}

impl Images {
    /// Lists a folder, an archive or one image, without the run's own `inputs` and `outputs` (given as real paths).
    pub fn list(root: &Path, inputs: &[&Path], outputs: &[PathBuf]) -> Result<Self, Failure> {
        let mut images = Self::default();
        if fs::metadata(root).map_err(|error| Failure::unreadable(root, &error))?.is_dir() {
            images.add_folder(root, inputs, outputs)?;
        } else if head(root).starts_with(b"PK") {
            images.add_archive(root, "")?;
        } else {
            images.add_file(root.file_name().unwrap_or_default().to_string_lossy().into_owned(), root);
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

    /// The bytes of a file, or the reason for the ledger.
    pub fn read(&self, file: &ImageFile) -> Result<Vec<u8>, String> {
        match &file.place {
            Place::Disk(_) if file.bytes > MAX_FILE_BYTES as u64 => {
                Err(format!("The file is larger than the limit of {} MB.", MAX_FILE_BYTES >> 20))
            }
            Place::Disk(path) => fs::read(path).map_err(|error| cannot_open(error.kind())),
            Place::Entry { archive, index } => {
                self.archives[*archive].lock().unwrap_or_else(PoisonError::into_inner).read(*index)
            }
            Place::Unreachable(problem) => Err(problem.clone()),
        }
    }

    fn add_folder(&mut self, root: &Path, inputs: &[&Path], outputs: &[PathBuf]) -> Result<(), Failure> {
        let inputs: Vec<_> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        let id = |path: &Path| {
            let parts: Vec<_> =
                path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy()).collect();
            parts.join("/")
        };
        for entry in WalkDir::new(root).follow_links(true).min_depth(1) {
            let path = match entry {
                Ok(entry) if entry.file_type().is_dir() || is_system_file(&id(entry.path())) => continue,
                Ok(entry) => entry.into_path(),
                Err(error) if error.depth() == 0 => return Err(Failure::unreadable(root, &error.into())),
                Err(error) => {
                    let problem = error
                        .io_error()
                        .map_or("This link leads back to a folder above it.".into(), |error| {
                            cannot_open(error.kind())
                        });
                    self.files.push(ImageFile {
                        id: id(error.path().unwrap_or(root)),
                        bytes: 0,
                        place: Place::Unreachable(problem),
                    });
                    continue;
                }
            };
            let real = path.canonicalize().unwrap_or_default();
            if outputs.contains(&real) && recognise(&head(&path)).is_some() {
                return Err(Failure::Refused(format!(
                    "{}: writing it would overwrite an image. Choose another output file.",
                    path.display()
                )));
            } else if outputs.contains(&real) || inputs.contains(&real) {
                continue;
            } else if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
                || !path.is_file()
            {
                self.add_file(id(&path), &path);
            } else if let Err(failure) = self.add_archive(&path, &format!("{}/", id(&path))) {
                self.files.push(ImageFile {
                    id: id(&path),
                    bytes: 0,
                    place: Place::Unreachable(failure.to_string()),
                });
            }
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

    fn add_file(&mut self, id: String, path: &Path) {
        let (bytes, place) = match fs::metadata(path) {
            Ok(found) if found.is_file() => (found.len(), Place::Disk(path.to_owned())),
            Ok(_) => (0, Place::Unreachable("This is a device or a pipe, not a file.".into())),
            Err(error) => (0, Place::Unreachable(cannot_open(error.kind()))),
        };
        self.files.push(ImageFile { id, bytes, place });
    }

    fn add_archive(&mut self, path: &Path, prefix: &str) -> Result<(), Failure> {
        let file = File::open(path).map_err(|error| Failure::unreadable(path, &error))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let archive = Archive::open(&name, BufReader::new(file)).map_err(Failure::refused)?;
        self.files.extend(archive.entries().iter().map(|entry| ImageFile {
            id: format!("{prefix}{}", entry.path),
            bytes: entry.bytes.into(),
            place: Place::Entry { archive: self.archives.len(), index: entry.index },
        }));
        self.archives.push(Mutex::new(archive));
        Ok(())
    }
}

/// The first bytes of a regular file; none if it cannot be read.
fn head(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    if path.is_file() {
        // The error comes again, with its explanation, when the file is read whole.
        let _ = File::open(path).and_then(|file| file.take(RECOGNISE_BYTES as u64).read_to_end(&mut bytes));
    }
    bytes
}

fn cannot_open(kind: std::io::ErrorKind) -> String {
    format!("It cannot be opened ({kind}). Check that it exists and that you may read it.")
}
