//! The account of every row: scored, or left out with a reason.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::export::write_row;
use crate::role::TableRole;
use crate::table::Table;

/// What became of every row of every table.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Ledger {
    /// The counts, fit for a report.
    pub summary: LedgerSummary,
    /// The file name of each of the summary's tables.
    pub files: Vec<String>,
    /// Every row that was not scored, by file and line.
    pub left_out: Vec<LeftOutRow>,
}

/// The ledger's counts. It holds no id and no file name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct LedgerSummary {
    /// The truth, then each prediction file in the order given, then the image index if there is one.
    pub tables: Vec<TableLedger>,
    /// What the benchmark's rules, the split and each filtered column removed, in that order.
    #[serde(default)]
    pub filters: Vec<FilterEffect>,
}

/// The cases that one filter, split or benchmark rule removed, after those before it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct FilterEffect {
    /// A benchmark's rule, the split or a filter.
    pub reason: LeftOutReason,
    /// The column that was tested; `None` for the split.
    pub column: Option<String>,
    /// The cases that lost all their rows.
    pub cases: u32,
    /// Those that are positive for any scored class.
    pub positive_cases: u32,
    /// Those that are positive for each class.
    pub positives: Vec<u32>,
}

/// One table's account: `total` is `scored` plus the counts in `left_out`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct TableLedger {
    /// Truth, predictions or image index.
    pub role: TableRole,
    /// Rows of data.
    pub total: u32,
    /// Rows that went into a scored case. Several rows can make one case.
    pub scored: u32,
    /// The other rows, by reason.
    pub left_out: Vec<LeftOutCount>,
    /// How the scored rows of a prediction file found their truth.
    pub matched: Vec<MatchCount>,
}

/// How many rows were left out for one reason.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct LeftOutCount {
    /// The reason, as a key.
    pub reason: LeftOutReason,
    /// The reason in words.
    pub text: String,
    /// The number of rows.
    pub count: u32,
}

/// How many rows were joined in one way.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct MatchCount {
    /// The way, as a key.
    pub by: IdMatch,
    /// The way in words.
    pub text: String,
    /// The number of rows.
    pub count: u32,
}

/// A row that was not scored. It holds identifiers.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct LeftOutRow {
    /// The row's file.
    pub file: String,
    /// The row's line.
    pub line: u32,
    /// The row's id, if it has one.
    pub id: String,
    /// The reason, as a key.
    pub reason: LeftOutReason,
    /// The reason in words; for an image, what was wrong with it.
    pub text: String,
}

/// Why a row was not scored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LeftOutReason {
    /// The benchmark's own rules exclude it.
    OutsideBenchmark,
    /// It belongs to the other part of the split.
    OtherSplit,
    /// A filter excludes it.
    Filtered,
    /// Its id is blank.
    NoId,
    /// It repeats another row.
    Repeated,
    /// Its id could match several rows.
    AmbiguousId,
    /// Its image could not be scored.
    ImageProblem,
    /// No prediction has its id.
    NoPrediction,
    /// Its score is blank or not a number.
    MissingScore,
    /// No truth row has its id.
    NoTruth,
    /// Another model has no prediction for it. Only saved evaluations hold this reason.
    NotInEveryModel,
    /// All its labels are uncertain or blank.
    NoLabel,
}

/// How a prediction found its truth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum IdMatch {
    /// The ids are the same.
    Exact,
    /// The ids differ only in folder, extension or letter case.
    Loose,
    /// The ids differ in leading zeros.
    LeadingZeros,
    /// The truth names the folder that holds the image.
    ParentFolder,
    /// The truth holds a value from the image's DICOM header.
    Header,
    /// The rows are in the same order.
    Order,
}

/// What became of one row.
pub(crate) enum Fate<'a> {
    Scored(Option<IdMatch>),
    /// With the row's id, and words that say more than the reason's own.
    LeftOut(LeftOutReason, &'a str, Option<&'a str>),
}

impl Ledger {
    /// Every left-out row as CSV: `file,line,id,reason`.
    pub fn left_out_csv(&self) -> String {
        let mut csv = "file,line,id,reason\n".to_owned();
        for row in &self.left_out {
            write_row(&mut csv, &[&row.file, &row.line.to_string(), &row.id, &row.text]);
        }
        csv
    }

    /// Accounts for a table. Each row has exactly one fate, so the totals cannot fail to add up.
    pub(crate) fn enter<'a>(&mut self, table: &Table, role: TableRole, fate: &dyn Fn(usize) -> Fate<'a>) {
        let total = table.row_count() as u32;
        let mut entry = TableLedger { role, total, scored: 0, left_out: Vec::new(), matched: Vec::new() };
        for row in 0..table.row_count() {
            match fate(row) {
                Fate::Scored(by) => {
                    entry.scored += 1;
                    let Some(by) = by else { continue };
                    match entry.matched.binary_search_by_key(&by, |count| count.by) {
                        Ok(at) => entry.matched[at].count += 1,
                        Err(at) => {
                            entry.matched.insert(at, MatchCount { by, text: by.text().to_owned(), count: 1 })
                        }
                    }
                }
                Fate::LeftOut(reason, id, detail) => {
                    match entry.left_out.binary_search_by_key(&reason, |count| count.reason) {
                        Ok(at) => entry.left_out[at].count += 1,
                        Err(at) => {
                            entry.left_out.insert(
                                at,
                                LeftOutCount { reason, text: reason.text().to_owned(), count: 1 },
                            );
                        }
                    }
                    let (file, text) = (table.file().to_owned(), detail.unwrap_or(reason.text()).to_owned());
                    self.left_out.push(LeftOutRow {
                        file,
                        line: table.line(row),
                        id: id.to_owned(),
                        reason,
                        text,
                    });
                }
            }
        }
        self.summary.tables.push(entry);
        self.files.push(table.file().to_owned());
    }
}

impl TableLedger {
    /// The rows that were left out for a reason.
    pub fn count(&self, reason: LeftOutReason) -> u32 {
        self.left_out.iter().find(|count| count.reason == reason).map_or(0, |count| count.count)
    }
}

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
