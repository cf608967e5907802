//! Writing: whole files or nothing, never over an input, and no panic on a closed stream.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::failure::Failure;

/// Refuses an output that is one of the inputs, by any path or link. Call it before the work starts.
pub fn protect_inputs<P: AsRef<Path>>(
    out: &Path,
    inputs: impl IntoIterator<Item = P>,
) -> Result<(), Failure> {
    if !out.is_file() {
        return Ok(());
    }
    // Opening a named pipe to identify it would block, or use up what it holds.
    let is_out = |input: &Path| input.is_file() && same_file::is_same_file(out, input).unwrap_or(false);
    match inputs.into_iter().find(|input| is_out(input.as_ref())) {
        Some(input) => Err(Failure::Refused(format!(
            "{}: writing it would overwrite the input {}. Choose another output file.",
            out.display(),
            input.as_ref().display()
        ))),
        None => Ok(()),
    }
}

/// Writes a file so that a reader sees the old content or the new, never a part.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    replace(path, bytes).map_err(|error| Failure::unwritable(path.display(), &error))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        // A device or a pipe cannot be replaced, only written to.
        return fs::write(path, bytes);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut draft =
        tempfile::Builder::new().prefix(".cxr-eval-").make_in(folder, |at| fs::File::create_new(at))?;
    if let Some(found) = existing {
        draft.as_file().set_permissions(found.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(&target).map(drop).map_err(|failed| failed.error)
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
