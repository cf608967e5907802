//! Why an input was refused, and the answers that would settle it.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::phrase::quoted;

/// A refusal or a question. It names the file, the place and the fix.
///
/// It may quote ids and cells, so it belongs on screen and never in a report.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct InputError {
    /// The file at fault; empty when the fault lies in the settings.
    pub file: String,
    /// The line of a text file, or the row of a sheet, counted from 1.
    pub line: Option<u32>,
    /// The column's name.
    pub column: Option<Box<str>>,
    /// What is wrong, as a sentence.
    pub problem: Box<str>,
    /// What to do, as a sentence that suits both the page and the command line.
    pub fix: Box<str>,
    /// When not empty the error is a question, and these are its answers.
    pub choices: Vec<Choice>,
    /// What a program may act on.
    #[serde(skip)]
    pub fault: Fault,
}

/// The kinds of error that callers tell apart.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    NotATable,
    /// A header, and nothing below it.
    NoRows,
    /// A row with too many cells or too few.
    BrokenRow,
    NotANumber,
    NoIds,
    /// No id is in the other table.
    OtherIds,
    /// Two rows of one id differ.
    RepeatedId,
    NoScores,
    MissingCases,
    MissingClasses,
    /// A setting names a column, sheet or label that cannot be used. The box keeps every `Result` small.
    Unmet(Box<String>),
    #[default]
    Other,
}

/// One answer to a question: a button in the page, a flag on the command line.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Choice {
    /// The answer in plain words.
    pub label: String,
    /// The same as command-line flags, quoted for a shell.
    pub flag: String,
    /// The same as a JSON merge patch for a reading.
    #[ts(type = "Record<string, unknown>")]
    pub patch: Value,
}

impl InputError {
    /// An error about a whole file.
    pub fn new(file: &str, problem: impl Into<String>, fix: impl Into<String>) -> Self {
        let (problem, fix) = (problem.into().into(), fix.into().into());
        Self {
            file: file.to_owned(),
            line: None,
            column: None,
            problem,
            fix,
            choices: Vec::new(),
            fault: Fault::Other,
        }
    }

    /// Names the line.
    pub fn at_line(mut self, line: u32) -> Self {
        self.line = Some(line);
        self
    }

    /// Names the column.
    pub fn in_column(mut self, column: &str) -> Self {
        self.column = Some(column.into());
        self
    }

    pub fn of_kind(self, fault: Fault) -> Self {
        Self { fault, ..self }
    }

    /// Tells which name in the settings is at fault.
    pub fn of_unmet(self, name: &str) -> Self {
        self.of_kind(Fault::Unmet(Box::new(name.to_owned())))
    }

    pub fn asking(mut self, choices: Vec<Choice>) -> Self {
        self.choices = choices;
        self
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.file.is_empty() {
            f.write_str(&self.file)?;
            if let Some(line) = self.line {
                write!(f, ", line {line}")?;
            }
            if let Some(column) = &self.column {
                write!(f, ", column {}", quoted(column))?;
            }
            f.write_str(": ")?;
        }
        write!(f, "{} {}", self.problem, self.fix)
    }
}

impl std::error::Error for InputError {}
