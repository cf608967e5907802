//! Writing: all of a command's files or none, never over an input, and no panic on a closed stream.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use cxr_evaluation::{Severity, WarningLine};
use same_file::Handle;
use tempfile::{Builder, TempPath};

use crate::failure::Failure;
use crate::input::may_be_image;

/// Makes sure that each output has a file of its own that can be written and is no input, by any spelling or link.
/// Gives their real paths. Call it before the work starts.
pub fn reserve(outputs: &[&Path], inputs: &[&Path]) -> Result<Vec<PathBuf>, Failure> {
    let places = outputs.iter().map(|out| place(out)).collect::<Result<Vec<_>, _>>()?;
    for (at, out) in outputs.iter().enumerate() {
        let name = out.display();
        let overwrites = |what: String| {
            Err(Failure::Refused(format!(
                "{name}: writing it would overwrite {what}. Choose another output file."
            )))
        };
        if places[..at].iter().any(|other| *other == places[at] || is_same_file(other, out)) {
            return Err(Failure::Usage(format!("{name}: two outputs name this file. Give each its own.")));
        } else if let Some(input) = inputs.iter().find(|input| is_same_file(input, out)) {
            return overwrites(format!("the input {}", input.display()));
        } else if out.is_file() && inputs.iter().any(|input| input.is_dir()) && may_be_image(out) {
            // A link in the folder can lead to an image anywhere.
            return overwrites("an image or an archive of images".into());
        } else if !is_stream(out) {
            draft(&places[at], |_| Ok(())).map_err(|error| Failure::unwritable(name, &error))?;
        }
    }
    Ok(places)
}

/// Refuses an output that is the file into which standard output was sent.
pub fn reserve_standard_output(outputs: &[&Path]) -> Result<(), Failure> {
    let is_it = |out: &&&Path| {
        out.is_file() && Handle::from_path(out).is_ok_and(|own| Handle::stdout().is_ok_and(|it| it == own))
    };
    outputs.iter().find(is_it).map_or(Ok(()), |out| {
        Err(Failure::Usage(format!(
            "{}: standard output goes to this file too. Give each its own.",
            out.display()
        )))
    })
}

/// The real path of an output, which need not exist yet.
pub fn place(out: &Path) -> Result<PathBuf, Failure> {
    if out.is_dir() {
        return Err(Failure::Refused(format!("{}: this is a folder. Name a file to write.", out.display())));
    }
    let folder = out.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    match (out.canonicalize(), out.read_link()) {
        (Ok(real), _) => Ok(real),
        _ if is_stream(out) => Ok(out.to_owned()),
        (Err(error), Ok(target)) if error.kind() == io::ErrorKind::NotFound => {
            return place(&folder.join(target));
        }
        _ => folder.canonicalize().map(|folder| folder.join(out.file_name().unwrap_or_default())),
    }
    .map_err(|error| Failure::unwritable(out.display(), &error))
}

/// A device or a pipe cannot be replaced, only written to.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file())
}

/// Opening a named pipe to identify it would block, or use up what it holds.
fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

/// Makes something under a hidden name in the folder of `target`. It is removed when dropped.
fn beside<T>(target: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(T, TempPath)> {
    Ok(Builder::new().prefix(".cxr-eval-").make_in(target.parent().unwrap_or(target), make)?.into_parts())
}

fn draft(target: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<(File, TempPath)> {
    let (file, path) = beside(target, |at| File::create_new(at))?;
    if let Ok(found) = target.metadata() {
        file.set_permissions(found.permissions())?;
    }
    let mut writer = BufWriter::new(file);
    fill(&mut writer)?;
    Ok((writer.into_inner()?, path))
}

/// The files of one command. None takes the place of an older one before [`finish`](Self::finish).
#[derive(Default)]
pub struct Outputs {
    /// Each draft, and where it goes.
    drafts: Vec<(TempPath, PathBuf)>,
}

impl Outputs {
    pub fn add(&mut self, path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
        self.add_by(path, |writer| writer.write_all(bytes.as_ref()))
    }

    /// Adds the results, or prints them if no file is named for them.
    pub fn add_or_print(&mut self, path: Option<&Path>, bytes: &[u8]) -> Result<(), Failure> {
        path.map_or_else(|| print(&String::from_utf8_lossy(bytes)), |path| self.add(path, bytes))
    }

    pub fn add_by(
        &mut self,
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let (target, unwritable) = (place(path)?, |error| Failure::unwritable(path.display(), &error));
        if is_stream(path) {
            return File::create(path).and_then(|mut stream| fill(&mut stream)).map_err(unwritable);
        }
        let (file, draft) = draft(&target, fill).map_err(unwritable)?;
        file.sync_all().map_err(unwritable)?;
        self.drafts.push((draft, target));
        Ok(())
    }

    /// Puts each file in its place. If one cannot be, as when another program holds it open, the rest are put back.
    pub fn finish(self) -> Result<(), Failure> {
        let mut replaced: Vec<(PathBuf, Option<TempPath>)> = Vec::new();
        for (draft, target) in self.drafts {
            let keep = |at: &Path| fs::hard_link(&target, at).or_else(|_| fs::copy(&target, at).map(drop));
            let older = target.exists().then(|| beside(&target, keep)).transpose();
            match older.and_then(|older| Ok(draft.persist(&target).map(|()| older)?)) {
                Ok(older) => replaced.push((target, older.map(|((), path)| path))),
                Err(error) => {
                    for (target, older) in replaced {
                        // The first error is the one to tell.
                        let _ = older
                            .map_or_else(|| fs::remove_file(&target), |older| Ok(older.persist(&target)?));
                    }
                    return Err(Failure::unwritable(target.display(), &error));
                }
            }
        }
        Ok(())
    }
}

/// Writes a command's only file, so that a reader sees the old content or the new, never a part.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let mut outputs = Outputs::default();
    outputs.add(path, bytes)?;
    outputs.finish()
}

/// Writes results to standard output.
pub fn print(text: &str) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes())
        .and_then(|()| out.flush())
        .map_err(|error| Failure::unwritable("standard output", &error))
}

/// Writes a line such as `warning: ...` to standard error. A cell's control characters cannot steer the terminal.
pub fn tell(label: &str, text: &str) {
    let text = text.replace(|c: char| c.is_control() && c != '\n', " ");
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr().lock(), "{label}: {text}");
}

pub fn tell_warning(warning: &WarningLine) {
    tell(label_of(warning), &warning.text);
}

pub fn label_of(warning: &WarningLine) -> &'static str {
    if warning.severity == Severity::Note { "note" } else { "warning" }
}
