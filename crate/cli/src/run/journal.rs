//! The partial run on disk, which grows by a line for each file.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use cxr_run::{Fingerprint, ImageRecord, PartialRun, Records, Runner};
use rayon::prelude::*;

use super::images::Images;
use crate::failure::Failure;
use crate::input::head;
use crate::output::{Outputs, tell};

/// Where the partial run goes by default. A device or a pipe has no place beside it.
pub fn beside(out: &Path) -> Option<PathBuf> {
    let is_stream = (out.starts_with("/dev") && !out.starts_with("/dev/shm"))
        || out.metadata().is_ok_and(|found| !found.is_file());
    (!is_stream).then(|| out.with_added_extension("partial"))
}

/// Refuses a file that is not a partial run, since it would be written over.
pub fn reserve(path: &Path) -> Result<(), Failure> {
    if path.metadata().is_ok_and(|found| !found.is_file() || found.len() > 0)
        && !PartialRun::recognise(&head(path))
    {
        return Err(Failure::Refused(format!(
            "{}: this is not a partial run, and it is left as it is. Move it, or give --partial another name.",
            path.display()
        )));
    }
    Ok(())
}

/// The partial run.
#[derive(Default)]
pub struct Journal {
    /// Absent if none is kept.
    open: Option<(PathBuf, Mutex<File>)>,
    /// Whether an earlier attempt left scores in it.
    pub had_scores: bool,
}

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
        let Some(path) = path else { return Ok((Self::default(), Records::new())) };
        let mut records = match File::open(path) {
            Ok(file) if !restart && !head(path).is_empty() => {
                PartialRun::read(&path.display().to_string(), BufReader::new(file))
                    .and_then(|partial| partial.resume(fingerprint, plan))
                    .map_err(|error| Failure::Refused(format!("{error} --restart discards it.")))?
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(Failure::unreadable(path, &error));
            }
            _ => Records::new(),
        };
        let had_scores = records.values().any(|record| !record.outputs.is_empty());
        // Writing it afresh drops a last line that was cut short, which the next line would otherwise run into.
        let mut lines = [PartialRun::heading(fingerprint, plan)]
            .into_iter()
            .chain(records.values().map(PartialRun::line));
        let mut afresh = Outputs::default();
        afresh.add_by(path, move |writer| lines.try_for_each(|line| writer.write_all(line.as_bytes())))?;
        afresh.finish()?;
        let file = File::options()
            .append(true)
            .open(path)
            .map_err(|error| Failure::unwritable(path.display(), &error))?;

        let earlier: Vec<_> =
            files.iter().filter_map(|file| Some((file, records.remove(&file.id)?))).collect();
        let check = |(file, record)| {
            let holds = images.with(file, |bytes| runner.reuse(&record, bytes));
            holds.map(|holds| (holds == Ok(true)).then(|| (record.id.clone(), record))).transpose()
        };
        let kept: Records = earlier.into_par_iter().filter_map(check).collect::<Result<_, _>>()?;
        if !kept.is_empty() {
            tell(
                "resuming",
                &format!("{} already holds {} of {} files.", path.display(), kept.len(), files.len()),
            );
        }
        Ok((Self { open: Some((path.to_owned(), Mutex::new(file))), had_scores }, kept))
    }

    /// Hands the line to the operating system at once, so that killing the process cannot lose it.
    pub fn append(&self, record: &ImageRecord) -> Result<(), Failure> {
        let Some((path, file)) = &self.open else { return Ok(()) };
        let line = PartialRun::line(record);
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(line.as_bytes()).map_err(|error| Failure::unwritable(path.display(), &error))
    }
}
