//! The answers to questions, as changes to a reading. Their patches and flags are derived here alone.

use std::collections::BTreeMap;

use cxr_table::{Choice, Label, Table, file_name};
use serde::Serialize;
use serde_json::{Value, json};

use crate::reading::filter::Filter;
use crate::reading::options::{
    Collapse, ColumnRole, HiddenRows, LabelPolicy, LeadingZeros, Reduce, RoundedPatients, ScoreKind,
    Unlisted, Unmatched,
};

/// A new value for the field of the reading that has the variant's name.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Answer<'a> {
    IdColumn(&'a str),
    Positive(&'a str),
    Negative(&'a str),
    RoundedPatients(RoundedPatients),
    TruthColumns(&'a [&'a str]),
    ScoreColumns(&'a [&'a str]),
    Classes(&'a [&'a str]),
    Exclusive(bool),
    JoinByOrder(bool),
    AllowMissing(bool),
    Failed(LabelPolicy),
    /// The conditions that there are, and then the new one.
    FailedWhen(&'a [Filter]),
    Unlisted(Unlisted),
    ModelColumn(&'a str),
    RunColumn(&'a str),
    PredictionSheet(&'a str),
    Labels(Each<'a, Label>),
    Uncertain(LabelPolicy),
    Blank(LabelPolicy),
    ClassMap(Each<'a, &'a str>),
    #[serde(rename = "class_map")]
    ClassPairs(BTreeMap<&'a str, &'a str>),
    Unmatched(Each<'a, Unmatched>),
    LeadingZeros(LeadingZeros),
    SkipAmbiguousIds(bool),
    Reduce(Reduce),
    Collapse(Collapse),
    Files(Each<'a, FileAnswer<'a>>),
}

/// The same for one file.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FileAnswer<'a> {
    Sheet(&'a str),
    Scores(ScoreKind),
    FailureCodes(bool),
    LogProbabilities(bool),
    HiddenRows(HiddenRows),
    Uncertain(LabelPolicy),
    Blank(LabelPolicy),
    Roles(Each<'a, ColumnRole>),
}

/// Entries of a map that all have one value.
pub(crate) struct Each<'a, T>(pub &'a [&'a str], pub T);

impl<T: Serialize> Serialize for Each<'_, T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|key| (key, &self.1)))
    }
}

impl Answer<'_> {
    /// This answer as it is offered.
    pub fn choice(self, label: &str) -> Choice {
        let patch = json!(self);
        let flags = match self {
            Self::FailedWhen([.., new]) => flags("failed_when", &json!(new.to_string())),
            Self::Classes(names) => flags("classes", &json!(names.join(","))),
            _ => entries(&patch).flat_map(|(field, value)| flags(field, value)).collect(),
        };
        Choice { label: label.to_owned(), flag: flags.join(" "), patch }
    }
}

impl FileAnswer<'_> {
    pub fn choice(self, table: &Table, label: &str) -> Choice {
        Answer::Files(Each(&[file_name(table.file())], self)).choice(label)
    }
}

/// The answer that scores a model on what it has predicted.
pub fn allow_missing_choice(label: &str) -> Choice {
    Answer::AllowMissing(true).choice(label)
}

pub(crate) fn reduce_choices() -> Vec<Choice> {
    vec![
        Answer::Reduce(Reduce::Max).choice("Take the highest score"),
        Answer::Reduce(Reduce::Mean).choice("Take the mean score"),
    ]
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

/// The flags that set a field, quoted for a shell. A value such as `-1` must not look like another flag.
pub(crate) fn flags(field: &str, value: &Value) -> Vec<String> {
    let flag = match field {
        "class_map" => "map".to_owned(),
        "truth_columns" | "score_columns" | "reading_columns" | "labels" | "files" => {
            field[..field.len() - 1].replace('_', "-")
        }
        _ => field.replace('_', "-"),
    };
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let pair = |(key, value): (&String, &Value)| format!("{key}={}", text(value));
    let settings = |(file, own): (&String, &Value)| {
        let roles = entries(&own["roles"]).map(|role| format!("role.{}", pair(role)));
        let others = entries(own).filter(|(_, value)| !value.is_object()).map(pair);
        roles.chain(others).map(|setting| format!("{file}:{setting}")).collect::<Vec<_>>()
    };
    let values = match value {
        Value::Bool(on) => return vec![format!("--{flag}{}", if *on { "" } else { "=false" })],
        Value::Array(items) => items.iter().map(text).collect(),
        Value::Object(_) if field == "files" => entries(value).flat_map(settings).collect(),
        Value::Object(_) => entries(value).map(pair).collect(),
        _ if ["blank", "uncertain", "failed"].contains(&field) => vec![text(value).replace('_', "-")],
        _ => vec![text(value)],
    };
    let with_value = |value: String| {
        let plain = !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "_-=.,:/+".contains(c));
        let word = if plain { value.clone() } else { format!("'{}'", value.replace('\'', r"'\''")) };
        format!("--{flag}{}{word}", if value.starts_with('-') { '=' } else { ' ' })
    };
    values.into_iter().map(with_value).collect()
}
