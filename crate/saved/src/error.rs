//! Why a saved file cannot be opened. The caller adds the file's name.

use std::fmt;

use crate::Format;

/// A file that cannot be opened as the format that was asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedError {
    pub format: Format,
    pub fault: SavedFault,
}

/// What is wrong with a saved file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SavedFault {
    TooLarge,
    /// With what the parser found, and where.
    NotJson(String),
    NotAnObject,
    OtherFormat,
    NoVersion,
    /// With the file's version.
    Newer(u64),
    /// With the path of the field, and why it does not fit.
    Field(String),
    /// The checksum is not that of the content.
    Changed,
}

impl SavedError {
    /// What is wrong, in words that follow the file's name, and what to do.
    pub fn problem_and_fix(&self) -> (String, String) {
        let Format { name, noun, version, max_bytes, .. } = self.format;
        let another = format!("Choose a file that cxr-eval saved as its {noun}.");
        let stamp = format!("It must have \"format\": \"{name}\" and \"version\": {version}.");
        match &self.fault {
            SavedFault::TooLarge => (format!("a saved {noun} is at most {} MB.", max_bytes >> 20), another),
            SavedFault::NotJson(cause) => {
                (format!("not valid JSON: {cause}."), "Mend that place, or save it again.".into())
            }
            SavedFault::NotAnObject => (format!("not a saved {noun}."), another),
            SavedFault::OtherFormat => (format!("not a saved {noun}."), stamp),
            SavedFault::NoVersion => ("its format version is missing.".into(), stamp),
            SavedFault::Newer(found) => (
                format!(
                    "saved by a newer cxr-eval (format version {found}; this one reads up to {version})."
                ),
                "Open it with the newer version.".into(),
            ),
            SavedFault::Field(cause) => (format!("{cause}."), "Correct or remove that field.".into()),
            SavedFault::Changed => (
                "it was changed after it was saved.".into(),
                "Use the original file, or score the tables again.".into(),
            ),
        }
    }
}

impl fmt::Display for SavedError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (problem, fix) = self.problem_and_fix();
        write!(formatter, "{problem} {fix}")
    }
}

impl std::error::Error for SavedError {}
