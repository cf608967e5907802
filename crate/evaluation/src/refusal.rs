//! Why a protocol or a saved file was refused.

use cxr_cohort::InputError;

/// An input that cannot be scored, with the place and the fix.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// A table, or the join of two.
    #[error(transparent)]
    Table(#[from] InputError),
    /// A choice in the protocol, whether it came from a file, a flag or the page.
    #[error("Setting {field}: {problem} {fix}")]
    Setting { field: String, problem: String, fix: String },
    /// A saved protocol or evaluation.
    #[error("{file}: {problem} {fix}")]
    Saved { file: String, problem: String, fix: String },
}

impl Refusal {
    pub(crate) fn setting(field: &str, problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Setting { field: field.to_owned(), problem: problem.into(), fix: fix.into() }
    }

    /// Says which saved file held a refused setting.
    pub(crate) fn in_file(self, file: &str) -> Self {
        match self {
            Self::Setting { field, problem, fix } => Self::saved(file, format!("{field}: {problem}"), fix),
            other => other,
        }
    }

    pub(crate) fn saved(file: &str, problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Saved { file: file.to_owned(), problem: problem.into(), fix: fix.into() }
    }
}
