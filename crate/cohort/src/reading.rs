//! Every choice in reading tables and joining them, as data.

pub(crate) mod answer;
pub(crate) mod file;
pub(crate) mod filter;
pub(crate) mod options;

use std::collections::BTreeMap;

use cxr_table::{InputError, Label, file_name, quoted};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

pub(crate) use crate::reading::answer::{Answer, Each, FileAnswer, allow_missing_choice, reduce_choices};
use crate::reading::file::{FileReading, parse_file_setting};
pub(crate) use crate::reading::filter::{Filter, FilterTest};
use crate::reading::filter::{HIDDEN, could_identify};
pub(crate) use crate::reading::options::{
    Collapse, ColumnRole, HiddenRows, LabelPolicy, LeadingZeros, Reduce, RoundedPatients, ScoreKind,
    SplitPart, Unlisted, Unmatched,
};
use crate::split::plan::SplitPlan;

/// How to read the tables and which cases to take. What is not set is detected, and shown as a
/// [`Guess`](crate::Guess). Each field's first words are its command-line flag.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    /// `--id-column C`: the column that joins the files, in each file that has it.
    pub id_column: Option<String>,
    /// `--patient-column C`: the column that says which cases belong to one patient.
    pub patient_column: Option<String>,
    /// `--truth-column C`, repeated: the columns that hold the truth.
    pub truth_columns: Vec<String>,
    /// `--positive VALUE`: the label that counts as positive. All others are negative.
    pub positive: Option<String>,
    /// `--negative VALUE`: the label that counts as negative. All others are positive.
    pub negative: Option<String>,
    /// `--score-column C`, repeated: the columns that hold scores. In a binary task each is a model.
    pub score_columns: Vec<String>,
    /// `--classes A,B,...`: names, in order, for columns that have none.
    pub classes: Vec<String>,
    /// `--scores KIND`: what the scores are.
    pub scores: Option<ScoreKind>,
    /// `--exclusive`, `--exclusive=false`: whether exactly one output is right for each case.
    pub exclusive: Option<bool>,
    /// `--where COLUMN=VALUE`, repeated: the rows to keep.
    pub filters: Vec<Filter>,
    /// `--split val|train|all`: the part to score, by [`DatasetRules::split`] or a `split` column.
    pub split: Option<SplitPart>,
    /// `--join-by-order`: row n of the predictions belongs to row n of the truth.
    pub join_by_order: bool,
    /// `--allow-missing`: leave out truth rows that have no prediction, instead of refusing.
    pub allow_missing: bool,
    /// `--failed POLICY`: what a case without a usable score counts as. Any value allows such cases.
    pub failed: Option<LabelPolicy>,
    /// `--failed-when COLUMN=VALUE`, repeated: a row that meets any of these has failed, whatever its
    /// score. The column is one of the predictions, or else of the truth.
    pub failed_when: Vec<Filter>,
    /// `--unlisted negative`: the predictions list only what was flagged.
    pub unlisted: Option<Unlisted>,
    /// `--model-column C`: the column that names the model of each row.
    pub model_column: Option<String>,
    /// `--run-column C`: the column that names the run (seed, fold, resample) of each row.
    pub run_column: Option<String>,
    /// `--runs`: the prediction files are runs of one model.
    pub runs: bool,
    /// `--sheet NAME`: the sheet of a workbook or the member of a zip, in each file that has it.
    pub sheet: Option<String>,
    /// `--encoding NAME`: the encoding of every file of text, such as `windows-1252` or `Shift_JIS`.
    pub encoding: Option<String>,
    /// `--separator CHARACTER`: what separates their cells: one character, `tab`, `space` or `none`.
    pub separator: Option<String>,
    /// `--rounded-patients keep|ignore`: what to do with patient ids such as `8.4E+38`. Unset, it is asked.
    pub rounded_patients: Option<RoundedPatients>,
    /// `--prediction-sheet NAME`: the same for predictions, when one workbook holds both tables.
    pub prediction_sheet: Option<String>,
    /// `--label WORD=MEANING`, repeated: what other words in the truth mean.
    pub labels: BTreeMap<String, Label>,
    /// `--uncertain POLICY`: what an uncertain label (-1) counts as.
    pub uncertain: LabelPolicy,
    /// `--blank POLICY`: what a blank label counts as. Unset, it is negative in CheXpert and MIMIC
    /// labeller files; elsewhere it is left out, and above 5% of a class a choice is asked for.
    pub blank: Option<LabelPolicy>,
    /// `--map TRUTH=OUTPUT`, repeated: the output for a truth class. Classes that share an output
    /// become one, positive when any of them is.
    pub class_map: BTreeMap<String, String>,
    /// `--unmatched OUTPUT=RULE`, repeated: what to do with an output that list-form truth never names,
    /// or with a finding there that looks misspelt.
    pub unmatched: BTreeMap<String, Unmatched>,
    /// `--leading-zeros ignore|keep`: whether `007` and `7` are one id. Unset, it is asked when it matters.
    pub leading_zeros: Option<LeadingZeros>,
    /// `--skip-ambiguous-ids`: leave out ids that could match several rows, instead of refusing.
    pub skip_ambiguous_ids: bool,
    /// `--reduce max|mean`: how the scores of several images become the score of one truth row.
    pub reduce: Option<Reduce>,
    /// `--collapse any|majority|all`: how several truth rows become one case. Unset, tables of boxes
    /// or readers use `any`, and other rows that disagree are refused.
    pub collapse: Option<Collapse>,
    /// For a protocol about one finding: the names it goes by, the usual one first. When the truth
    /// holds one of them, the task is that finding against everything else.
    pub target: Vec<String>,
    /// A benchmark's rules for its own truth table. Other tables are read as usual.
    pub dataset: Option<DatasetRules>,
    /// `--file NAME:FIELD=VALUE`, repeated: choices for one file, by its name without folders.
    /// They come before the fields above.
    pub files: BTreeMap<String, FileReading>,
}

/// How a benchmark derives binary truth from one published table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct DatasetRules {
    /// The rules apply only to a table that has all of these columns.
    pub when_columns: Vec<String>,
    /// The column of case ids.
    pub id_column: String,
    /// The column of patient ids.
    pub patient_column: String,
    /// The column of findings.
    pub truth_column: String,
    /// A case is positive when its finding contains this text, which also names the class.
    pub positive_contains: String,
    /// The rows that belong to the benchmark.
    pub filters: Vec<Filter>,
    /// The benchmark's split. Its validation part is scored unless [`Reading::split`] says otherwise.
    pub split: Option<SplitPlan>,
}

impl Reading {
    /// This reading after a JSON merge patch (RFC 7386), such as a [`Choice`](crate::Choice)'s.
    pub fn patched(&self, patch: &Value) -> Result<Self, InputError> {
        let mut fields = json!(self);
        json_patch::merge(&mut fields, patch);
        cxr_saved::from_json_value(fields).map_err(|cause| {
            InputError::new("", format!("A reading setting is not valid: {cause}."), "Correct the setting.")
        })
    }

    /// This reading after one `--file NAME:FIELD=VALUE`.
    pub fn with_file_setting(&self, setting: &str) -> Result<Self, InputError> {
        let (file, change) = parse_file_setting(setting)?;
        self.patched(&json!({ "files": { file: change } }))
    }

    /// This reading after a column's role was changed in a [`Preview`](crate::Preview).
    pub fn with_column_role(&self, file: &str, column: &str, role: ColumnRole) -> Self {
        let mut reading = self.clone();
        let roles = &mut reading.files.entry(file_name(file).to_owned()).or_default().roles;
        if !matches!(role, ColumnRole::Truth | ColumnRole::Score | ColumnRole::Other) {
            roles.retain(|_, held| *held != role);
        }
        roles.insert(column.to_owned(), role);
        reading
    }

    /// A copy for reports: without file and sheet names, and with filter values hidden unless they
    /// are short words, or short numbers in a column that names no case or patient.
    pub fn without_identifiers(&self) -> Self {
        let mut reading = self.clone();
        let mut keys: Vec<&str> =
            self.id_column.iter().chain(&self.patient_column).map(String::as_str).collect();
        let roles = self.files.values().flat_map(|file| &file.roles);
        keys.extend(
            roles
                .filter(|(_, role)| matches!(role, ColumnRole::Id | ColumnRole::Patient))
                .map(|(name, _)| name.as_str()),
        );
        reading
            .filters
            .iter_mut()
            .chain(&mut reading.failed_when)
            .for_each(|filter| filter.hide_identifier(&keys));
        reading.labels.retain(|word, _| !could_identify(word));
        reading.files.clear();
        reading.sheet = None;
        reading.prediction_sheet = None;
        reading
    }

    /// Whether a model may lack a score for some case or finding.
    pub fn allows_missing(&self) -> bool {
        self.allow_missing || self.failed.is_some()
    }

    /// This reading as it holds for one file.
    pub(crate) fn of_file(&self, file: &str) -> Self {
        let own = self.for_file(file).cloned().unwrap_or_default();
        let list = |own: Vec<String>, all: &Vec<String>| if own.is_empty() { all.clone() } else { own };
        Self {
            encoding: own.encoding.or(self.encoding.clone()),
            separator: own.separator.or(self.separator.clone()),
            uncertain: own.uncertain.unwrap_or(self.uncertain),
            blank: own.blank.or(self.blank),
            join_by_order: own.join_by_order.unwrap_or(self.join_by_order),
            classes: list(own.classes, &self.classes),
            score_columns: list(own.score_columns, &self.score_columns),
            exclusive: own.exclusive.or(self.exclusive),
            reduce: own.reduce.or(self.reduce),
            leading_zeros: own.leading_zeros.or(self.leading_zeros),
            skip_ambiguous_ids: own.skip_ambiguous_ids.unwrap_or(self.skip_ambiguous_ids),
            ..self.clone()
        }
    }

    /// Refuses conditions whose values were taken out for sharing: they would select other cases.
    pub(crate) fn check_values(&self) -> Result<(), InputError> {
        let hidden = self.filters.iter().chain(&self.failed_when).find(|filter| filter.value == HIDDEN);
        hidden.map_or(Ok(()), |filter| {
            let problem = format!(
                "The value of the condition on {} was hidden when this protocol was saved with a result.",
                quoted(&filter.column)
            );
            Err(InputError::new("", problem, "Enter the value again, or remove the condition."))
        })
    }

    pub(crate) fn scores_of(&self, file: &str) -> Option<ScoreKind> {
        self.for_file(file).and_then(|file| file.scores).or(self.scores)
    }

    pub(crate) fn for_file(&self, file: &str) -> Option<&FileReading> {
        self.files.get(file).or_else(|| self.files.get(file_name(file)))
    }
}
