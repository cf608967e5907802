//! The choices that hold for one file.

use std::collections::BTreeMap;

use cxr_table::{InputError, file_name, quoted};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::reading::options::{ColumnRole, HiddenRows, LabelPolicy, LeadingZeros, Reduce, ScoreKind};

/// Choices that hold for one file. Those that [`Reading`](crate::Reading) also has mean the same here.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct FileReading {
    /// The sheet or zip member.
    pub sheet: Option<String>,
    /// The line that holds the column names, or 0 when none does.
    pub header_line: Option<u32>,
    /// The encoding of text.
    pub encoding: Option<String>,
    /// What separates cells.
    pub separator: Option<String>,
    /// What to do with the rows that a workbook hides. Unset, it is asked.
    pub hidden_rows: Option<HiddenRows>,
    /// What the scores are.
    pub scores: Option<ScoreKind>,
    /// Whether numbers such as -1 or 999 among the scores mark failures, where that is in doubt.
    pub failure_codes: bool,
    /// Whether the scores are natural logarithms of probabilities.
    pub log_probabilities: bool,
    /// What -1 counts as, among this file's labels or decisions.
    pub uncertain: Option<LabelPolicy>,
    /// What a blank counts as, among this file's labels or decisions.
    pub blank: Option<LabelPolicy>,
    /// Whether row n belongs to row n of the truth.
    pub join_by_order: Option<bool>,
    /// Names, in order, for columns that have none.
    pub classes: Vec<String>,
    /// The columns that hold scores.
    pub score_columns: Vec<String>,
    /// Whether exactly one output is right for each case.
    pub exclusive: Option<bool>,
    /// How the scores of several images become one.
    pub reduce: Option<Reduce>,
    /// Whether `007` and `7` are one id.
    pub leading_zeros: Option<LeadingZeros>,
    /// Whether to leave out ids that could match several rows.
    pub skip_ambiguous_ids: Option<bool>,
    /// The role of a column, by its name. On the command line: `--file NAME:role.COLUMN=ROLE`.
    pub roles: BTreeMap<String, ColumnRole>,
}

/// `NAME:FIELD=VALUE` as the file's name and a patch for its choices.
pub(crate) fn parse_file_setting(setting: &str) -> Result<(&str, Value), InputError> {
    let fields = json!(FileReading::default());
    let change = |(at, _): (usize, &str)| {
        let (file, rest) = (file_name(&setting[..at]), &setting[at + 1..]);
        if let Some((column, role)) = rest.strip_prefix("role.").and_then(|rest| rest.rsplit_once('=')) {
            return Some((file, json!({ "roles": { column: role } })));
        }
        let (field, text) = rest.split_once('=')?;
        let value = match (field, fields.get(field)?) {
            ("sheet" | "encoding" | "separator", _) => json!(text),
            (_, Value::Array(_)) => text.split(',').map(str::trim).collect(),
            _ => text.parse().unwrap_or_else(|_| json!(text.replace('-', "_"))),
        };
        Some((file, json!({ field: value })))
    };
    setting.match_indices(':').find_map(change).ok_or_else(|| {
        let names: Vec<&str> =
            fields.as_object().into_iter().flatten().map(|(name, _)| name.as_str()).collect();
        let fix = format!(
            "Write NAME:FIELD=VALUE, where FIELD is {}.",
            names.join(", ").replace(", roles", " or role.COLUMN")
        );
        InputError::new("", format!("{} is not a file setting.", quoted(setting)), fix)
    })
}
