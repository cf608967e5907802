//! Why a command did not finish, and the exit status that says so.

use std::path::Path;
use std::process::ExitCode;
use std::{fmt, io};

use cxr_cohort::InputError;

/// The end of a command that did not succeed.
#[derive(Debug)]
pub enum Failure {
    /// An input was refused, or an output could not be written: status 1.
    Refused(String),
    /// The flags make no sense together: status 2.
    Usage(String),
    /// A criterion was not met under `--check`: status 3.
    Criterion(String),
}

pub(crate) fn unreadable(path: &Path, error: &io::Error) -> InputError {
    let fix = match error.kind() {
        io::ErrorKind::NotFound => "Check the path.",
        io::ErrorKind::IsADirectory => "Name a file, not a folder.",
        _ => "Check that it exists and that you may read it.",
    };
    InputError::new(&path.to_string_lossy(), format!("cannot be read: {error}."), fix)
}

impl Failure {
    /// Refuses with an error whose text already names the file, the cause and the fix.
    pub fn refused(error: impl fmt::Display) -> Self {
        Self::Refused(error.to_string())
    }

    /// A file or folder that could not be read.
    pub fn unreadable(path: &Path, error: &io::Error) -> Self {
        Self::refused(unreadable(path, error))
    }

    /// An output that could not be written.
    pub fn unwritable(name: impl fmt::Display, error: &io::Error) -> Self {
        Self::Refused(match error.kind() {
            io::ErrorKind::BrokenPipe => format!("{name}: the pipe was closed before all was written."),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                format!("{name}: the disk is full. Free some space, or write to another disk.")
            }
            io::ErrorKind::NotFound => format!("{name}: its folder does not exist. Create the folder first."),
            kind => format!("{name}: cannot be written: {kind}. Choose a place where you may write."),
        })
    }

    pub fn status(&self) -> ExitCode {
        ExitCode::from(match self {
            Self::Refused(_) => 1,
            Self::Usage(_) => 2,
            Self::Criterion(_) => 3,
        })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Refused(text) | Self::Usage(text) | Self::Criterion(text)) = self;
        f.write_str(text)
    }
}
