//! What was detected, and what deserves caution.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::error::Choice;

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
    /// The likely cause and the fix.
    pub text: String,
}

/// The subjects of warnings, the gravest first. Each occurs at most once in a cohort.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CohortWarningKind {
    /// Patients are in both the training list and the cohort.
    SharedPatients,
    /// File names are in both the training list and the cohort.
    SharedFiles,
    /// A column that is not a label predicts the label.
    Shortcut,
    /// Several cases have the same pixels.
    DuplicateImages,
    /// Truth rows were left out for want of a prediction.
    MissingPredictions,
    /// The runs of a model were each given other cases.
    PartialRuns,
    /// Rows were joined by position, which nothing can check.
    JoinedByOrder,
    /// Predictions were left out for want of truth.
    MissingTruth,
    /// Outputs or truth classes are not scored, as they have no partner.
    UnscoredClasses,
    /// Uncertain or blank labels were left out or given a value.
    UnclearLabels,
    /// Some cases have no patient id, and count as a patient each.
    BlankPatients,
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

    pub fn warn(&mut self, kind: CohortWarningKind, text: String) {
        match self.warnings.binary_search_by_key(&kind, |warning| warning.kind) {
            Ok(at) => self.warnings[at].text += &format!(" {text}"),
            Err(at) => self.warnings.insert(at, CohortWarning { kind, text }),
        }
    }
}
