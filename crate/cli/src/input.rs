//! Reading the tables and protocols that flags name.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use cxr_cohort::{Choice, InputError, MAX_FILE_BYTES, Source};
use cxr_evaluation::{MAX_PROTOCOL_BYTES, Protocol, Refusal};
#[cfg(feature = "run")]
use cxr_imaging::{RECOGNISE_BYTES, recognise};

use crate::failure::{Failure, unreadable};

/// A file's bytes. One past the limit is refused unread; a pipe is read no further than that.
pub fn read_file(path: &Path, limit: usize) -> Result<Vec<u8>, Failure> {
    Ok(bytes_of(path, limit)?)
}

pub(crate) fn bytes_of(path: &Path, limit: usize) -> Result<Vec<u8>, InputError> {
    let unreadable = |error| unreadable(path, &error);
    let file = File::open(path).map_err(unreadable)?;
    let stated = file.metadata().map_err(unreadable)?.len();
    let mut bytes = Vec::new();
    if stated <= limit as u64 {
        bytes.reserve(stated as usize);
        file.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    }
    if stated.max(bytes.len() as u64) > limit as u64 {
        let problem = format!("it is larger than the limit of {} MB.", limit >> 20);
        return Err(InputError::new(&path.to_string_lossy(), problem, "Check that it is the right file."));
    }
    Ok(bytes)
}

/// The first bytes of a regular file; none if it cannot be read.
#[cfg(feature = "run")]
pub fn head(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    if path.is_file() {
        // The error comes again, with its explanation, when the file is read whole.
        let _ = File::open(path).and_then(|file| file.take(RECOGNISE_BYTES as u64).read_to_end(&mut bytes));
    }
    bytes
}

/// Whether its content or its name is that of an image or a zip archive, damaged or not.
#[cfg(feature = "run")]
pub fn may_be_image(path: &Path) -> bool {
    const ENDINGS: [&str; 12] =
        ["png", "jpg", "jpeg", "tif", "tiff", "bmp", "gif", "webp", "dcm", "dicom", "ima", "zip"];
    let (head, ending) = (head(path), path.extension().unwrap_or_default());
    recognise(&head).is_some()
        || head.starts_with(b"PK\x03\x04")
        || ENDINGS.iter().any(|own| ending.eq_ignore_ascii_case(own))
}

/// Without the decoders, any file could be one.
#[cfg(not(feature = "run"))]
pub fn may_be_image(_path: &Path) -> bool {
    true
}

pub fn table(path: &Path) -> Result<Source, Failure> {
    let source = Source::open(&path.to_string_lossy(), &read_file(path, MAX_FILE_BYTES)?)?;
    cxr_table::within_memory(source.name(), source.held_bytes())?;
    Ok(source)
}

/// A table, or a folder of images with one folder for each class.
pub fn truth(path: &Path) -> Result<Source, Failure> {
    if !path.is_dir() {
        return table(path);
    }
    let with_slashes =
        |below: &PathBuf| below.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
    let images: Vec<String> = files_below(path)?.iter().map(with_slashes).collect();
    Ok(Source::from_image_paths(&path.to_string_lossy(), &images)?)
}

/// The path of each file below a folder, from that folder, in the order of their names.
pub(crate) fn files_below(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| Failure::unreadable(folder, &error.into()))?;
        if let Some(below) = entry.path().strip_prefix(folder).ok().filter(|_| entry.file_type().is_file()) {
            files.push(below.to_owned());
        }
    }
    Ok(files)
}

/// A built-in protocol by name, or else a saved one.
pub fn protocol(name: &Path) -> Result<Protocol, Failure> {
    let text = name.to_string_lossy();
    if let Some(built_in) = Protocol::built_in(&text) {
        return Ok(built_in);
    }
    if !name.exists() {
        let names: Vec<String> = Protocol::built_ins().into_iter().map(|protocol| protocol.name).collect();
        let problem =
            format!("{text}: there is no such protocol or file. The built-in ones are {}.", names.join(", "));
        return Err(if name.extension().is_some() {
            Failure::Refused(problem)
        } else {
            Failure::Usage(problem)
        });
    }
    let saved = String::from_utf8(read_file(name, MAX_PROTOCOL_BYTES)?).map_err(|_| {
        Failure::Refused(format!("{text}: a protocol is JSON in UTF-8, and this is not. Save it as UTF-8."))
    })?;
    Ok(Protocol::from_json(&text, &saved)?)
}

/// The answers to a question, a line each with its flags.
pub fn answers(choices: &[Choice]) -> String {
    choices.iter().map(|choice| format!("\n  {}: {}", choice.label, choice.flag)).collect()
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        Self::Refused(format!("{error}{}", answers(&error.choices)))
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Table(error) => error.into(),
            other => Self::refused(other),
        }
    }
}
