//! The cases to score, with their truth and predictions.

use cxr_table::InputError;

use crate::attributes::Attributes;
use crate::check::leakage::{Leakage, LeakedIds};
use crate::ledger::Ledger;
use crate::notice::{CohortWarning, Guess};
use crate::preview::Preview;
use crate::reading::ScoreKind;
use crate::terms::{FailureReason, LabelCounts, TrainingClass};

/// Joined truth and predictions. Cases are sorted by patient id and then by case id, and classes by
/// name, so nothing here depends on the order of rows or on the layout of the files.
#[derive(Debug, Clone)]
pub struct Cohort {
    /// Each case's id as the truth spells it, or `line N` when the truth has no ids.
    pub ids: Vec<String>,
    /// Each case's ids in the first prediction file that has it: several when scores were reduced.
    pub prediction_ids: Vec<Vec<String>>,
    /// Each case's ids in the image index; empty lists when there is no index or no such image.
    pub image_ids: Vec<Vec<String>>,
    /// Each case's patient, as an index into `patient_ids`: ascending and without gaps.
    pub patients: Vec<u32>,
    /// Each patient's id. A case with no known patient is its own, under the case's id.
    pub patient_ids: Vec<String>,
    /// Whether any file said who the patients are.
    pub patients_known: bool,
    /// The classes of the truth that any model predicts. A binary task has one.
    pub classes: Vec<String>,
    /// The classes of the truth that no model predicts, without "No Finding".
    pub unpredicted_classes: Vec<String>,
    /// Whether those are headings of columns. Names from cells could be free text, which no report may hold.
    pub unpredicted_are_headings: bool,
    /// `truth[class][case]`; `None` leaves the case out for that class.
    pub truth: Vec<Vec<Option<bool>>>,
    /// The unclear labels of each class.
    pub label_counts: Vec<LabelCounts>,
    /// Whether there are several classes and every case is positive for exactly one.
    pub single_label: bool,
    /// One set for each model and run, in the order of the files and by name within a file.
    pub predictions: Vec<PredictionSet>,
    /// What the training list holds of each class; `None` without a list or without labels in it.
    pub training: Option<Vec<TrainingClass>>,
    /// Overlap with training, duplicate images and shortcuts, as counts.
    pub leakage: Leakage,
    /// The ids behind those counts.
    pub leaked_ids: LeakedIds,
    /// What became of every row.
    pub ledger: Ledger,
    /// What was detected.
    pub guesses: Vec<Guess>,
    /// Cautions, the gravest first.
    pub warnings: Vec<CohortWarning>,
    /// The truth and then each prediction file, with the roles that their columns were given.
    pub previews: Vec<Preview>,
    pub(crate) attributes: Attributes,
}

/// The scores of one run of one model.
#[derive(Debug, Clone, PartialEq)]
pub struct PredictionSet {
    /// The model's display name: a file's stem, a column's name or a value of the model column.
    pub model: String,
    /// Whether `model` comes from a file name.
    pub named_after_file: bool,
    /// The run: a value of the run column, or the file's number from 1 when files are runs.
    pub run: Option<String>,
    /// The index of the prediction file that this set comes from.
    pub file: usize,
    /// What the values are.
    pub kind: ScoreKind,
    /// Whether exactly one output is right for each case. There are then at least two outputs.
    pub exclusive: bool,
    /// The outputs in the file's order, also those that have no truth.
    pub outputs: Vec<Output>,
    /// Each class's index in `outputs`, where `has_class` holds.
    pub class_output: Vec<usize>,
    /// Whether this set predicts each class.
    pub has_class: Vec<bool>,
    /// Whether this set has a score for each case. If not, the case has failed, or else it belongs to
    /// another fold or resample.
    pub present: Vec<bool>,
    /// Why each case that this run was to score has no usable score at all.
    pub failures: Vec<Option<FailureReason>>,
    /// `calls[class][case]`: the model's own yes or no, where the file has one beside the score.
    pub calls: Vec<Option<Vec<Option<bool>>>>,
    /// The cases that were scored although one of their several images failed or has no score.
    pub lost_images: u32,
}

/// One output of a model.
#[derive(Debug, Clone, PartialEq)]
pub struct Output {
    /// The output's name, without a prefix such as `prob_`.
    pub name: String,
    /// The value for each case as the file gives it. It is NaN where the case is not present or this
    /// finding alone is blank, and minus infinity where the finding is [unlisted](crate::Unlisted).
    pub values: Vec<f64>,
}

impl Cohort {
    /// The columns that can form subgroups: those of the truth, the predictions and the image index
    /// that hold no ids, labels or scores.
    pub fn column_names(&self) -> Vec<String> {
        self.attributes.names()
    }

    /// Each case's text in a column: empty when blank, and `mixed` when the case's rows differ.
    /// Spellings with one [`value_key`](crate::value_key) become the commonest. Id and patient columns are refused.
    pub fn column(&self, name: &str) -> Result<Vec<String>, InputError> {
        self.attributes.column(name)
    }
}
