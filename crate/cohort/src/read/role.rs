//! Which file, and which sheet of it, is which.

use cxr_table::{Source, Table, file_name};
use serde::Serialize;
use ts_rs::TS;

use crate::read::columns::{Columns, Layout, Side};
use crate::read::score_columns::Candidates;
use crate::read::truth_columns::find_layout;
use crate::read::words::OutputNames;
use crate::reading::Reading;
use crate::terms::TableRole;

const TRUTH_WORDS: [&str; 6] = ["truth", "ground", "label", "reference", "annotat", "metadata"];
const REFERENCE_WORDS: [&str; 4] = ["reference", "expected", "parity", "golden"];
const PREDICTION_WORDS: [&str; 7] = ["pred", "model", "reader", "output", "submission", "score", "vendor"];

/// What a file looks like on its own. Hard-label predictions look like truth: see [`assign_roles`].
pub fn guess_role(source: &Source) -> TableRole {
    let roles: Vec<TableRole> = source.tables().iter().map(sheet_role).collect();
    let has = |role| roles.contains(&role);
    if has(TableRole::Truth) && has(TableRole::Predictions) {
        return TableRole::Both;
    }
    let order = [TableRole::ImageIndex, TableRole::Both, TableRole::Truth, TableRole::Predictions];
    order.into_iter().find(|&role| has(role)).unwrap_or(TableRole::Unknown)
}

/// The role of each file of a set: at most one is `Truth` or `Both`. Among files that hold only labels,
/// names decide which is the truth, which the training list and which a reader's decisions.
pub fn assign_roles(sources: &[&Source]) -> Vec<TableRole> {
    let mut roles: Vec<TableRole> = sources.iter().map(|source| guess_role(source)).collect();
    let names: Vec<String> = sources.iter().map(|source| file_name(source.name()).to_lowercase()).collect();
    let says_training = |at: usize| names[at].contains("train") && !names[at].contains("trained");
    let truth = (0..roles.len())
        .filter(|&at| {
            roles[at] == TableRole::Both || (roles[at] == TableRole::Truth && truth_hint(&names[at]) >= 0)
        })
        .min_by_key(|&at| {
            let width = sources[at].tables()[0].width() as i32;
            let is_labellers =
                sources[at].tables()[0].is_labellers() && sources[at].tables()[0].cells(1).any(str::is_empty);
            let hint = truth_hint(&names[at]).max(1) - i32::from(truth_hint(&names[at]) == 0 || is_labellers);
            (says_training(at), roles[at] == TableRole::Both, -hint, is_labellers, -width)
        })
        .or_else(|| roles.iter().position(|&role| role == TableRole::Truth).filter(|_| roles.len() > 1));
    for (at, role) in roles.iter_mut().enumerate().filter(|(at, _)| Some(*at) != truth) {
        *role = match *role {
            TableRole::Truth | TableRole::Unknown if says_training(at) && truth_hint(&names[at]) >= 0 => {
                TableRole::Training
            }
            TableRole::Truth | TableRole::Both => TableRole::Predictions,
            other => other,
        };
    }
    roles
}

/// A file whose role [`assign_roles`] had to guess, although another would give other results.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct RoleDoubt {
    /// What it looks like.
    pub kind: RoleDoubtKind,
    /// The question, to stand after the file's name.
    pub text: String,
}

/// What a file in doubt looks like.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RoleDoubtKind {
    /// Labels beside the truth: a newer truth, or a reader's decisions.
    SecondTruth,
    /// The output of a report labeller: the truth, or decisions to score.
    Labeller,
    /// Scores that an author published, with which to check a model run.
    ReferenceScores,
}

/// For each file of a set, the doubt about its role, if there is one. The user should then be asked.
pub fn doubt_roles(sources: &[&Source]) -> Vec<Option<RoleDoubt>> {
    let doubt = |(source, role): (&&Source, TableRole)| {
        let name = file_name(source.name()).to_lowercase();
        let (kind, text) = match (role, guess_role(source)) {
            (TableRole::Predictions, TableRole::Truth) if source.tables().iter().any(Table::is_labellers) => {
                (
                    RoleDoubtKind::Labeller,
                    "This looks like a labeller's output. Is it the truth, or decisions to score?",
                )
            }
            (TableRole::Predictions, TableRole::Truth) if truth_hint(&name) >= 0 => (
                RoleDoubtKind::SecondTruth,
                "This holds only labels. Is it the truth, or decisions to score?",
            ),
            (TableRole::Predictions, _) if REFERENCE_WORDS.iter().any(|word| name.contains(word)) => (
                RoleDoubtKind::ReferenceScores,
                "Are these an author's scores with which to check the model, or predictions to score?",
            ),
            _ => return None,
        };
        Some(RoleDoubt { kind, text: text.to_owned() })
    };
    sources.iter().zip(assign_roles(sources)).map(doubt).collect()
}

/// Above zero for a name that suggests truth, and below for one that suggests predictions.
fn truth_hint(name: &str) -> i32 {
    let has = |words: &[&str]| i32::from(words.iter().any(|word| name.contains(word)));
    let is_truth = name.contains("truth") || name.split(['_', '-', '.', ' ']).any(|word| word == "gt");
    has(&TRUTH_WORDS) + 2 * i32::from(is_truth) - 2 * has(&PREDICTION_WORDS)
}

pub(crate) fn sheet_role(table: &Table) -> TableRole {
    match table_role(table) {
        TableRole::Truth if truth_hint(&table.sheet().to_lowercase()) < 0 => TableRole::Predictions,
        role => role,
    }
}

fn table_role(table: &Table) -> TableRole {
    if ["id", "problem", "pixel_hash"].iter().all(|name| table.names().iter().any(|own| own == name)) {
        return TableRole::ImageIndex;
    }
    let reading = Reading::default();
    let Ok(columns) = Columns::new(table, Side::Both, &reading) else { return TableRole::Unknown };
    let candidates = Candidates::find(&columns);
    let numbers = columns.free().filter(|&column| table.is_numeric(column)).count();
    let labels = match find_layout(&columns, &OutputNames::default(), &reading) {
        Ok(Layout::Wide(labels)) => labels.len(),
        Ok(Layout::Single(column)) if candidates.class_column() == Some(column) => 0,
        Ok(Layout::Single(column))
            if table.column(column).name.label_rank().is_none()
                && (numbers > 0 || columns.ids.is_empty()) =>
        {
            usize::from(table.column(column).profile.is_labels())
        }
        Ok(_) => usize::MAX,
        Err(question) if !question.choices.is_empty() => usize::MAX,
        Err(_) => 0,
    };
    let decimals = columns.free().filter(|&column| table.column(column).profile.has_decimals()).count();
    match (labels > 0, candidates.are_evident(&columns)) {
        (true, true) => TableRole::Both,
        (true, false) if labels >= decimals => TableRole::Truth,
        (_, evident) if evident || numbers > 0 => TableRole::Predictions,
        _ => TableRole::Unknown,
    }
}
