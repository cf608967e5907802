//! The words for warnings, for the ledger's reasons and for failures.

use cxr_table::{Label, counted, listed};

use crate::notice::caution::Caution;
use crate::reading::{LabelPolicy, RoundedPatients};
use crate::terms::{FailureReason, IdMatch, LeftOutReason};

impl LeftOutReason {
    /// The reason in words that follow a count of rows.
    pub fn text(self) -> &'static str {
        match self {
            Self::OutsideBenchmark => "excluded by the benchmark's rules",
            Self::OtherSplit => "in the other part of the split",
            Self::Filtered => "excluded by a filter",
            Self::NoId => "no id",
            Self::Repeated => "repeat of another row",
            Self::AmbiguousId => "id could match several rows",
            Self::ImageProblem => "image could not be scored",
            Self::NoPrediction => "no prediction",
            Self::MissingScore => "score missing",
            Self::NoTruth => "no truth",
            Self::NotInEveryModel => "not predicted by every model",
            Self::NoLabel => "every label uncertain or blank",
        }
    }
}

impl IdMatch {
    /// The way in words that follow a count of rows.
    pub fn text(self) -> &'static str {
        match self {
            Self::Exact => "matched exactly",
            Self::Loose => "matched apart from folder, extension or letter case",
            Self::LeadingZeros => "matched apart from leading zeros",
            Self::ParentFolder => "matched by the image's folder",
            Self::Header => "matched through the DICOM header",
            Self::Order => "matched by row order",
        }
    }
}

impl FailureReason {
    /// The reason in words that follow a count of cases.
    pub fn text(self) -> &'static str {
        match self {
            Self::NoPrediction => "no prediction",
            Self::Blank => "blank score",
            Self::Word => "a word in place of the score",
            Self::Code => "a code in place of the score",
            Self::Status => "marked as failed",
            Self::Image => "image could not be scored",
            Self::AmbiguousId => "id could match several rows",
        }
    }
}

impl std::fmt::Display for Caution {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let some = |count: &u32, noun| counted(*count as usize, noun);
        let are =
            |count: &u32, noun| format!("{} {}", some(count, noun), if *count == 1 { "is" } else { "are" });
        let overlap = "also in the training list, so the results are likely too good. Remove the overlap and score again.";
        f.write_str(&match self {
            Self::SharedPatients { count } => format!("{} {overlap}", are(count, "patient")),
            Self::SharedFiles { count } => format!("{} {overlap}", are(count, "file name")),
            Self::Shortcut { columns, balanced_accuracy } => format!(
                "The label can be predicted from {} {} alone (balanced accuracy {balanced_accuracy:.2}). A model may have \
                 learnt that difference instead of the disease: test it on cases where the two do not go together.",
                if columns.len() == 1 { "the column" } else { "each of the columns" },
                listed(columns)
            ),
            Self::FlatteringTruth { second_look: false } => "The truth flatters the model: its readers saw the model's call. \
                 Make it from unaided readings."
                .to_owned(),
            Self::FlatteringTruth { second_look: true } => "The truth flatters the model: it comes from a second look at only \
                 those cases in which the two disagreed. Report the result on the first truth too."
                .to_owned(),
            Self::DuplicateImages { cases, groups } => format!(
                "{cases} cases share their pixels with another case, in {}. Each copy counts again: keep one of each.",
                some(groups, "group")
            ),
            Self::MissingPredictions { rows, of } => format!(
                "{rows} of {} had no usable prediction and {} left out. The results describe the rest, which may be the easier cases.",
                some(of, "truth row"),
                if *rows == 1 { "was" } else { "were" }
            ),
            Self::Folds { fewest, most, of } => format!(
                "The runs share no case, so they are taken as folds: each is scored on its own {fewest} to {most} of the {of} cases."
            ),
            Self::JoinedByOrder => "Predictions were joined to the truth by row order, on request. If either file was sorted or edited, every result is wrong.".to_owned(),
            Self::JoinedByRowNumber => "The ids of both tables only number their rows. If each table was numbered on its own, every result is wrong.".to_owned(),
            Self::ConstantOutputs { classes } => format!(
                "A model gives every case the same score for {}. It may never have learnt that output, whose figures then mean nothing.",
                listed(classes)
            ),
            Self::RoundedPatients { rule } => format!("A spreadsheet has rounded the patient ids. {}", match rule {
                RoundedPatients::Keep => "They are used as they are, which may merge patients and widen the intervals.",
                RoundedPatients::Ignore => "They are not used: cases are treated as independent, so the intervals may be too narrow.",
            }),
            Self::MissingTruth { rows } => format!(
                "No truth was found for {}. If there should be, check the ids in the ledger.",
                some(rows, "prediction row")
            ),
            Self::OutputsWithoutTruth { names } => format!("Outputs without truth are not scored: {}.", listed(names)),
            Self::ClassesWithoutOutput { count, names } if names.is_empty() => {
                format!("The truth names {} for which there is no output.", some(count, "other class"))
            }
            Self::ClassesWithoutOutput { names, .. } => {
                format!("Classes of the truth without an output are not scored: {}.", listed(names))
            }
            Self::UnclearLabels { label, count, counted_as } => {
                let fate = match counted_as {
                    LabelPolicy::LeaveOut => "left out for that class, which can flatter a model if these are the hard cases",
                    LabelPolicy::Negative => "counted as negative",
                    LabelPolicy::Positive => "counted as positive",
                };
                format!("{} {fate}.", are(count, if *label == Label::Blank { "blank label" } else { "uncertain label" }))
            }
            Self::BlankPatients { cases } => {
                format!("The patient is unknown for {}. Each counts as a patient of its own.", some(cases, "case"))
            }
        })
    }
}
