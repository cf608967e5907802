//! What was detected, and what deserves caution.

pub(crate) mod caution;
pub(crate) mod wording;

use cxr_table::Choice;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(crate) use crate::notice::caution::Caution;
use crate::notice::caution::CohortWarningKind;

/// Something that was detected rather than told. It may quote files and cells, so it is for the screen.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Guess {
    /// The file that it is about.
    pub file: String,
    /// The guess as a sentence.
    pub text: String,
    /// Other readings, or a suggestion that was not applied.
    pub choices: Vec<Choice>,
}

/// A caution about the cohort. It may name classes and columns, but no id, file or other cell.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct CohortWarning {
    /// What it is about.
    pub kind: CohortWarningKind,
    /// The likely cause and the fix: the words of `cautions`.
    pub text: String,
    /// The same as data.
    #[serde(default)]
    pub cautions: Vec<Caution>,
}

/// Collects guesses and warnings while a cohort is assembled.
#[derive(Debug, Default)]
pub(crate) struct Notices {
    pub guesses: Vec<Guess>,
    pub warnings: Vec<CohortWarning>,
}

impl Notices {
    pub fn guess(&mut self, file: &str, text: String) {
        self.offer(file, text, Vec::new());
    }

    pub fn offer(&mut self, file: &str, text: String, choices: Vec<Choice>) {
        if !self.guesses.iter().any(|guess| guess.file == file && guess.text == text) {
            self.guesses.push(Guess { file: file.to_owned(), text, choices });
        }
    }

    pub fn warn(&mut self, caution: Caution) {
        let (kind, text) = (caution.kind(), caution.to_string());
        match self.warnings.binary_search_by_key(&kind, |warning| warning.kind) {
            Ok(at) if self.warnings[at].cautions.contains(&caution) => {}
            Ok(at) => {
                self.warnings[at].text += &format!(" {text}");
                self.warnings[at].cautions.push(caution);
            }
            Err(at) => self.warnings.insert(at, CohortWarning { kind, text, cautions: vec![caution] }),
        }
    }
}
