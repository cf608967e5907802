//! How readings are laid out, and how readers are compared.

use cxr_cohort::readings::{AnswerColumns, AnswerScale, Form, MAX_CATEGORIES};
use cxr_cohort::{Source, value_key};
use cxr_stats::readers::Covariance;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::refusal::Refusal;

/// It holds for agreement, for reader studies and for scoring against readers. What is not set is detected.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct ReadersPlan {
    /// `--reader-column C`: the column that says who read.
    pub reader_column: Option<String>,
    /// `--arm-column C`: the column that says in which arm.
    pub arm_column: Option<String>,
    /// `--reading-column C`, repeated: the columns that hold the answers.
    pub reading_columns: Vec<String>,
    /// `--columns findings|readers`: what the several columns of one table stand for.
    pub columns: Option<AnswerColumns>,
    /// `--scale yes-no|categories|ratings`.
    pub scale: Option<AnswerScale>,
    /// `--grades A,B,...`: grades that are words, the lowest first. They count as 1, 2 and so on.
    pub grades: Vec<String>,
    /// `--positive-from X`: the rating from which an answer is yes.
    pub positive_from: Option<f64>,
    /// `--arm NAME`: the only arm to use.
    pub arm: Option<String>,
    /// `--mixed-worklists`: take readings of one arm although they come from different worklists.
    pub mixed_worklists: bool,
    /// `--model-reader NAME`: the reader that is a model. Empty if none is.
    pub model_reader: Option<String>,
    /// `--covariance jackknife|delong`.
    pub covariance: Covariance,
}

impl ReadersPlan {
    pub(crate) fn validate(&self) -> Result<(), Refusal> {
        if self.positive_from.is_some_and(|from| !from.is_finite()) {
            return Err(Refusal::setting(
                "positive_from",
                "this is not a number.",
                "Give one of the ratings.",
            ));
        }
        let repeats =
            |at: usize| self.grades[..at].iter().any(|other| value_key(other) == value_key(&self.grades[at]));
        if self.grades.len() > MAX_CATEGORIES || (0..self.grades.len()).any(repeats) {
            let fix = format!("Name each once, and at most {MAX_CATEGORIES}.");
            return Err(Refusal::setting("grades", "a grade repeats, or there are too many.", fix));
        }
        Ok(())
    }

    pub(crate) fn form<'a>(&'a self, truth: Option<(&'a Source, &'a [String])>) -> Form<'a> {
        Form {
            reader_column: self.reader_column.as_deref(),
            arm_column: self.arm_column.as_deref(),
            reading_columns: &self.reading_columns,
            columns: self.columns,
            scale: self.scale,
            grades: &self.grades,
            mixed_worklists: self.mixed_worklists,
            truth,
        }
    }

    /// A copy for results, without the fields that may hold a reader's name.
    pub(crate) fn without_names(&self) -> Self {
        Self { reading_columns: Vec::new(), model_reader: None, ..self.clone() }
    }
}
