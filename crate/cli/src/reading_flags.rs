//! The flags that say how tables are read and joined. Each is a field of the protocol's `reading` or `readers`.

use cxr_cohort::readings::{AnswerColumns, AnswerScale};
use cxr_cohort::{
    Collapse, Filter, Label, LabelPolicy, LeadingZeros, Reading, Reduce, RoundedPatients, ScoreKind,
    SplitPart, Unlisted, Unmatched,
};
use cxr_evaluation::readers::ReadersPlan;
use cxr_stats::readers::Covariance;

use crate::failure::Failure;
use crate::flag_values::{named_word, pair, set, set_list, word};

/// The flags that apply to a truth table alone.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading the truth")]
pub struct TruthFlags {
    /// The column that joins the files
    #[arg(long, value_name = "C")]
    id_column: Option<String>,
    /// The column that says which cases belong to one patient
    #[arg(long, value_name = "C")]
    patient_column: Option<String>,
    /// A column that holds the truth; repeat for more
    #[arg(long, value_name = "C")]
    truth_column: Vec<String>,
    /// The label that counts as positive; all others are negative
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    positive: Option<String>,
    /// The label that counts as negative; all others are positive
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    negative: Option<String>,
    /// Names for columns that have none
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    classes: Vec<String>,
    /// What another word means: positive, negative, uncertain or blank
    #[arg(long, value_name = "WORD=MEANING", value_parser = named_word::<Label>, allow_hyphen_values = true)]
    label: Vec<(String, Label)>,
    /// What an uncertain label counts as
    #[arg(long, value_name = "leave-out|negative|positive", value_parser = word::<LabelPolicy>)]
    uncertain: Option<LabelPolicy>,
    /// What a blank label counts as
    #[arg(long, value_name = "leave-out|negative|positive", value_parser = word::<LabelPolicy>)]
    blank: Option<LabelPolicy>,
    /// How several truth rows become one case
    #[arg(long, value_name = "any|majority|all", value_parser = word::<Collapse>)]
    collapse: Option<Collapse>,
    /// Keep only these rows; also COLUMN!=VALUE, COLUMN>=X and COLUMN<=X
    #[arg(long = "where", value_name = "COLUMN=VALUE")]
    filters: Vec<Filter>,
    /// The sheet of a workbook, or the member of a zip
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The encoding of text files, such as UTF-8, windows-1252 or Shift_JIS
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// What separates cells: one character, tab, space or none
    #[arg(long, value_name = "CHARACTER")]
    separator: Option<String>,
    /// Use patient ids that a spreadsheet has rounded, or treat the cases as independent
    #[arg(long, value_name = "keep|ignore", value_parser = word::<RoundedPatients>)]
    rounded_patients: Option<RoundedPatients>,
    /// Whether 007 and 7 are one id
    #[arg(long, value_name = "ignore|keep", value_parser = word::<LeadingZeros>)]
    leading_zeros: Option<LeadingZeros>,
    /// A choice for one file, such as sheet, header_line, scores, join_by_order or role.COLUMN
    #[arg(long, value_name = "NAME:FIELD=VALUE")]
    pub file: Vec<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading and joining the predictions")]
pub struct PredictionFlags {
    /// A column that holds scores; in a binary task each is a model
    #[arg(long, value_name = "C")]
    score_column: Vec<String>,
    /// What the scores are
    #[arg(long, value_name = "probability|logit|score|decision", value_parser = word::<ScoreKind>)]
    scores: Option<ScoreKind>,
    /// Exactly one output is right for each case; --exclusive=false denies it
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    exclusive: Option<bool>,
    /// The sheet with the predictions, when one workbook holds both tables
    #[arg(long, value_name = "NAME")]
    prediction_sheet: Option<String>,
    /// The output for a truth class; several classes may share one
    #[arg(long, value_name = "TRUTH=OUTPUT", value_parser = pair)]
    map: Vec<(String, String)>,
    /// For an output that listed findings never name: skip it, or score it as absent
    #[arg(long, value_name = "OUTPUT=skip|absent", value_parser = named_word::<Unmatched>)]
    unmatched: Vec<(String, Unmatched)>,
    /// The part of the split to score
    #[arg(long, value_name = "val|train|all", value_parser = word::<SplitPart>)]
    split: Option<SplitPart>,
    /// Row n of the predictions belongs to row n of the truth
    #[arg(long)]
    join_by_order: bool,
    /// Leave out truth rows that have no prediction, instead of refusing
    #[arg(long)]
    allow_missing: bool,
    /// What a case without a usable score counts as in the leading figures
    #[arg(long, value_name = "leave-out|negative|positive", value_parser = word::<LabelPolicy>)]
    failed: Option<LabelPolicy>,
    /// A status that marks a failed study; repeat for more
    #[arg(long, value_name = "COLUMN=VALUE")]
    failed_when: Vec<Filter>,
    /// The predictions list only what was flagged, and the rest is negative
    #[arg(long, value_name = "negative", value_parser = word::<Unlisted>)]
    unlisted: Option<Unlisted>,
    /// Leave out ids that could match several rows, instead of refusing
    #[arg(long)]
    skip_ambiguous_ids: bool,
    /// How the scores of several images become the score of one truth row
    #[arg(long, value_name = "max|mean", value_parser = word::<Reduce>)]
    reduce: Option<Reduce>,
    /// The column that names the model of each row
    #[arg(long, value_name = "C")]
    model_column: Option<String>,
    /// The column that names the run (seed, fold, resample) of each row
    #[arg(long, value_name = "C")]
    run_column: Option<String>,
    /// The prediction files are runs of one model
    #[arg(long)]
    runs: bool,
}

/// How tables of readings are laid out.
#[derive(clap::Args)]
pub struct LayoutFlags {
    /// The column that says who read
    #[arg(long, value_name = "C", help_heading = READINGS)]
    reader_column: Option<String>,
    /// The column that says in which arm
    #[arg(long, value_name = "C", help_heading = READINGS)]
    arm_column: Option<String>,
    /// A column that holds answers; repeat for more
    #[arg(long, value_name = "C", help_heading = READINGS)]
    reading_column: Vec<String>,
    /// What the several columns of one table stand for
    #[arg(long, value_name = "findings|readers", value_parser = word::<AnswerColumns>, help_heading = READINGS)]
    columns: Option<AnswerColumns>,
    /// What the answers are
    #[arg(long, value_name = "yes-no|categories|ratings", value_parser = word::<AnswerScale>, help_heading = READINGS)]
    scale: Option<AnswerScale>,
    /// Grades that are words, the lowest first; they count as 1, 2 and so on
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', help_heading = READINGS)]
    grades: Vec<String>,
    /// The rating from which an answer is yes
    #[arg(long, value_name = "X", allow_negative_numbers = true, help_heading = READINGS)]
    positive_from: Option<f64>,
    /// Use only this arm
    #[arg(long, value_name = "NAME", help_heading = READINGS)]
    arm: Option<String>,
    /// Take readings of one arm although they come from different worklists
    #[arg(long, help_heading = READINGS)]
    mixed_worklists: bool,
}

/// How readers are compared with a model, or with themselves.
#[derive(clap::Args)]
pub struct ComparisonFlags {
    /// The reader that is a model, and so no part of the average reader
    #[arg(long, value_name = "NAME", help_heading = READINGS)]
    model_reader: Option<String>,
    /// How the covariances of AUROCs are estimated [default: jackknife]
    #[arg(long, value_name = "jackknife|delong", value_parser = word::<Covariance>, help_heading = READINGS)]
    covariance: Option<Covariance>,
}

const READINGS: &str = "Readings";

impl LayoutFlags {
    pub fn apply(&self, plan: &mut ReadersPlan) {
        set(&mut plan.reader_column, self.reader_column.clone());
        set(&mut plan.arm_column, self.arm_column.clone());
        set_list(&mut plan.reading_columns, self.reading_column.clone());
        set(&mut plan.columns, self.columns);
        set(&mut plan.scale, self.scale);
        set_list(&mut plan.grades, self.grades.iter().map(|grade| grade.trim().to_owned()).collect());
        set(&mut plan.positive_from, self.positive_from);
        set(&mut plan.arm, self.arm.clone());
        plan.mixed_worklists |= self.mixed_worklists;
    }
}

impl ComparisonFlags {
    pub fn apply(&self, plan: &mut ReadersPlan) {
        set(&mut plan.model_reader, self.model_reader.clone());
        set(&mut plan.covariance, self.covariance);
    }
}

impl TruthFlags {
    pub fn apply(self, reading: &mut Reading) -> Result<(), Failure> {
        set(&mut reading.id_column, self.id_column);
        set(&mut reading.patient_column, self.patient_column);
        set_list(&mut reading.truth_columns, self.truth_column);
        set(&mut reading.positive, self.positive);
        set_list(&mut reading.classes, self.classes.iter().map(|class| class.trim().to_owned()).collect());
        reading.labels.extend(self.label);
        set(&mut reading.uncertain, self.uncertain);
        set(&mut reading.blank, self.blank);
        set(&mut reading.collapse, self.collapse);
        reading.filters.extend(self.filters);
        set(&mut reading.sheet, self.sheet);
        set(&mut reading.negative, self.negative);
        set(&mut reading.encoding, self.encoding);
        set(&mut reading.separator, self.separator);
        set(&mut reading.rounded_patients, self.rounded_patients);
        set(&mut reading.leading_zeros, self.leading_zeros);
        for setting in self.file {
            *reading =
                reading.with_file_setting(&setting).map_err(|error| Failure::Usage(error.to_string()))?;
        }
        Ok(())
    }
}

impl PredictionFlags {
    pub fn apply(self, reading: &mut Reading) {
        set_list(&mut reading.score_columns, self.score_column);
        set(&mut reading.scores, self.scores);
        set(&mut reading.exclusive, self.exclusive);
        set(&mut reading.prediction_sheet, self.prediction_sheet);
        reading.class_map.extend(self.map);
        reading.unmatched.extend(self.unmatched);
        set(&mut reading.split, self.split);
        reading.join_by_order |= self.join_by_order;
        reading.allow_missing |= self.allow_missing;
        set(&mut reading.failed, self.failed);
        reading.failed_when.extend(self.failed_when);
        set(&mut reading.unlisted, self.unlisted);
        reading.skip_ambiguous_ids |= self.skip_ambiguous_ids;
        set(&mut reading.reduce, self.reduce);
        set(&mut reading.model_column, self.model_column);
        set(&mut reading.run_column, self.run_column);
        reading.runs |= self.runs;
    }
}
