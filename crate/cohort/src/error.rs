//! Why an input was refused, and the answers that would settle it.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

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
}

/// One answer to a question: a button in the page, a flag on the command line.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Choice {
    /// The answer in plain words.
    pub label: String,
    /// The same as command-line flags, quoted for a shell.
    pub flag: String,
    /// The same as a JSON merge patch for [`Reading::patched`](crate::Reading::patched).
    #[ts(type = "Record<string, unknown>")]
    pub patch: Value,
}

impl InputError {
    /// An error about a whole file.
    pub fn new(file: &str, problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            file: file.to_owned(),
            line: None,
            column: None,
            problem: problem.into().into(),
            fix: fix.into().into(),
            choices: Vec::new(),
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

    pub(crate) fn asking(mut self, choices: Vec<Choice>) -> Self {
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

impl Choice {
    /// The answer that scores a model on what it has predicted.
    pub fn allow_missing(label: &str) -> Self {
        Self::switch(label, "allow_missing")
    }

    /// Sets a list of conditions through a repeated flag: `--failed-when score=E7`.
    pub(crate) fn failed_when(label: &str, filters: &[crate::Filter]) -> Self {
        let flags = filters.last().map(|filter| flag_with("failed-when", &filter.to_string()));
        Self {
            label: label.to_owned(),
            flag: flags.unwrap_or_default(),
            patch: json!({ "failed_when": filters }),
        }
    }

    /// Takes their roles from columns of one file.
    pub(crate) fn unused(label: &str, file: &str, columns: &[&str]) -> Self {
        let flags: Vec<String> =
            columns.iter().map(|name| flag_with("file", &format!("{file}:role.{name}=other"))).collect();
        let roles: Value = columns.iter().map(|&name| (name, "other")).collect();
        Self {
            label: label.to_owned(),
            flag: flags.join(" "),
            patch: json!({ "files": { file: { "roles": roles } } }),
        }
    }

    /// Turns a switch on for one file only.
    pub(crate) fn file_switch(label: &str, file: &str, field: &str) -> Self {
        Self {
            patch: json!({ "files": { file: { field: true } } }),
            ..Self::for_file(label, file, field, "true")
        }
    }

    /// Sets a field that holds one word: `--uncertain leave-out`.
    pub(crate) fn word(label: &str, field: &str, word: &str) -> Self {
        let flag = format!("--{field} {word}").replace('_', "-");
        Self { label: label.to_owned(), flag, patch: json!({ field: word }) }
    }

    /// Sets a field that holds the user's own text: `--positive Poor`.
    pub(crate) fn text(label: &str, field: &str, text: &str) -> Self {
        let flag = flag_with(&field.replace('_', "-"), text);
        Self { label: label.to_owned(), flag, patch: json!({ field: text }) }
    }

    /// Turns a switch on: `--join-by-order`.
    pub(crate) fn switch(label: &str, field: &str) -> Self {
        Self {
            label: label.to_owned(),
            flag: format!("--{}", field.replace('_', "-")),
            patch: json!({ field: true }),
        }
    }

    /// Sets a list through a repeated flag: `--score-column a --score-column b`.
    pub(crate) fn list(label: &str, field: &str, flag: &str, items: &[&str]) -> Self {
        let flags: Vec<String> = items.iter().map(|item| flag_with(flag, item)).collect();
        Self { label: label.to_owned(), flag: flags.join(" "), patch: json!({ field: items }) }
    }

    /// Adds entries to a map through a repeated flag: `--label maybe=uncertain`.
    pub(crate) fn entries(label: &str, field: &str, flag: &str, keys: &[&str], value: &str) -> Self {
        let flags: Vec<String> = keys.iter().map(|key| flag_with(flag, &format!("{key}={value}"))).collect();
        let entries: Value = keys.iter().map(|&key| (key, value)).collect();
        Self { label: label.to_owned(), flag: flags.join(" "), patch: json!({ field: entries }) }
    }

    /// Sets a field for one file only: `--file scores.csv:scores=logit`.
    pub(crate) fn for_file(label: &str, file: &str, field: &str, value: &str) -> Self {
        let flag = flag_with("file", &format!("{file}:{field}={value}"));
        Self { label: label.to_owned(), flag, patch: json!({ "files": { file: { field: value } } }) }
    }
}

/// A flag and its value as a shell needs them. A value such as `-1` must not look like another flag.
fn flag_with(flag: &str, value: &str) -> String {
    let plain = !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "_-=.,:/+".contains(c));
    let word = if plain { value.to_owned() } else { format!("'{}'", value.replace('\'', r"'\''")) };
    format!("--{flag}{}{word}", if value.starts_with('-') { '=' } else { ' ' })
}

/// A user's text in quotes, cut to a length that suits a message and free of control characters.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 100;
    let shown: String = text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
    let cut = if text.chars().nth(LONGEST).is_some() { "…" } else { "" };
    format!("\"{shown}{cut}\"")
}

/// The first few names in quotes, and how many more there are.
pub(crate) fn listed<S: AsRef<str>>(names: &[S]) -> String {
    const MOST: usize = 12;
    let shown: Vec<String> = names.iter().take(MOST).map(|name| quoted(name.as_ref())).collect();
    match names.len().saturating_sub(MOST) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// "1 row", "2 rows", "3 classes".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = match (count, noun.ends_with('s')) {
        (1, _) => "",
        (_, true) => "es",
        (_, false) => "s",
    };
    format!("{count} {noun}{ending}")
}
