//! The partial run on disk, which grows by a line for each file.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use cxr_run::{Fingerprint, ImageRecord, PartialRun, Records, Runner};
use rayon::prelude::*;

use super::images::Images;
use crate::failure::Failure;
use crate::output::{tell, write_file};

/// Where the partial run goes by default. A device or a pipe has no place beside it.
pub fn beside(out: &Path) -> Option<PathBuf> {
    let is_stream = out.starts_with("/dev") || out.metadata().is_ok_and(|found| !found.is_file());
    (!is_stream).then(|| out.with_added_extension("partial"))
}

/// The open partial run, if one is kept.
pub struct Journal(Option<(PathBuf, Mutex<File>)>);

impl Journal {
    /// Starts the partial run at `path`, or continues it, and gives the records that still stand for `images`.
    pub fn open(
        path: Option<&Path>,
        restart: bool,
        fingerprint: &Fingerprint,
        runner: &Runner,
        images: &Images,
    ) -> Result<(Self, Records), Failure> {
        let (plan, files) = (runner.plan(), &images.files);
        let Some(path) = path else { return Ok((Self(None), Records::new())) };
        let mut records = match File::open(path) {
            Ok(file) if !restart => PartialRun::read(&path.display().to_string(), BufReader::new(file))
                .and_then(|partial| partial.resume(fingerprint, plan))
                .map_err(|error| Failure::Refused(format!("{error} --restart discards it.")))?,
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(Failure::unreadable(path, &error));
            }
            _ => Records::new(),
        };
        // Writing it afresh drops a last line that was cut short, which the next line would otherwise run into.
        let mut text = PartialRun::heading(fingerprint, plan);
        text.extend(records.values().map(PartialRun::line));
        write_file(path, text.as_bytes())?;
        let file = File::options()
            .append(true)
            .open(path)
            .map_err(|error| Failure::unwritable(path.display(), &error))?;

        let earlier: Vec<_> =
            files.iter().filter_map(|file| Some((file, records.remove(&file.id)?))).collect();
        let kept: Records = earlier
            .into_par_iter()
            .filter(|(file, record)| images.read(file).is_ok_and(|bytes| runner.reuse(record, &bytes)))
            .map(|(file, record)| (file.id.clone(), record))
            .collect();
        if !kept.is_empty() {
            tell(
                "resuming",
                &format!("{} already holds {} of {} files.", path.display(), kept.len(), files.len()),
            );
        }
        Ok((Self(Some((path.to_owned(), Mutex::new(file)))), kept))
    }

    /// Hands the line to the operating system at once, so that killing the process cannot lose it.
    pub fn append(&self, record: &ImageRecord) -> Result<(), Failure> {
        let Some((path, file)) = &self.0 else { return Ok(()) };
        let line = PartialRun::line(record);
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(line.as_bytes()).map_err(|error| Failure::unwritable(path.display(), &error))
    }
}
