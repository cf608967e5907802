//! The account of every row: scored, or left out with a reason.

use std::collections::BTreeMap;

use cxr_table::{Table, write_csv};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::terms::{IdMatch, LeftOutReason, TableRole};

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

/// What became of one row.
pub(crate) enum Fate<'a> {
    Scored(Option<IdMatch>),
    /// With the row's id, and words that say more than the reason's own.
    LeftOut(LeftOutReason, &'a str, Option<&'a str>),
}

impl Ledger {
    /// Every left-out row as CSV: `file,line,id,reason`.
    pub fn left_out_csv(&self) -> String {
        let cells =
            |row: &LeftOutRow| [&row.file, &row.line.to_string(), &row.id, &row.text].map(String::clone);
        write_csv(&["file", "line", "id", "reason"], self.left_out.iter().map(cells))
    }

    /// Accounts for a table. Each row has exactly one fate, so the totals cannot fail to add up.
    pub(crate) fn enter<'a>(&mut self, table: &Table, role: TableRole, fate: &dyn Fn(usize) -> Fate<'a>) {
        let (mut matched, mut left_out) = (BTreeMap::new(), BTreeMap::new());
        for row in 0..table.row_count() {
            match fate(row) {
                Fate::Scored(by) => *matched.entry(by).or_insert(0) += 1,
                Fate::LeftOut(reason, id, detail) => {
                    *left_out.entry(reason).or_insert(0) += 1;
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
        let way = |(by, count): (Option<IdMatch>, u32)| {
            Some(MatchCount { by: by?, text: by?.text().into(), count })
        };
        let why = |(reason, count): (LeftOutReason, u32)| LeftOutCount {
            reason,
            text: reason.text().into(),
            count,
        };
        self.summary.tables.push(TableLedger {
            role,
            total: table.row_count() as u32,
            scored: matched.values().sum(),
            left_out: left_out.into_iter().map(why).collect(),
            matched: matched.into_iter().filter_map(way).collect(),
        });
        self.files.push(table.file().to_owned());
    }
}

impl TableLedger {
    /// The rows that were left out for a reason.
    pub fn count(&self, reason: LeftOutReason) -> u32 {
        self.left_out.iter().find(|count| count.reason == reason).map_or(0, |count| count.count)
    }
}
