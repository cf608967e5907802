//! Cases over time: a model's exports as one cohort, with the period of each case.
//!
//! ```
//! use cxr_cohort::dated::{Dating, assemble_dated};
//! use cxr_cohort::{Reading, Source};
//!
//! let march = Source::open("march.csv", b"id,date,Edema\na,31/03/2026,0.2\n")?;
//! let april = Source::open("april.csv", b"id,date,Edema\na,31/03/2026,0.2\nb,01/04/2026,0.9\n")?;
//! let dated = assemble_dated(vec![march, april], Vec::new(), None, &Reading::default(), &Dating::default())?;
//!
//! assert_eq!(dated.cohort.ids, ["a", "b"]);
//! assert_eq!(dated.calendar.names(), ["2026-03", "2026-04"]);
//! # Ok::<(), cxr_cohort::InputError>(())
//! ```

mod calendar;
mod column;
mod counts;
mod day;
mod repeats;
mod stack;

use cxr_table::{Choice, InputError, Source, Table};
use serde_json::{Value, json};

pub use self::calendar::{Calendar, MAX_PERIODS, Period};
use self::column::DateCells;
pub use self::counts::{Counts, read_counts};
pub use self::day::{DateOrder, Day};
pub use self::repeats::Repeats;
use self::stack::{Parts, Stack};
use crate::assemble::predicted::{Predicted, assemble_predicted};
use crate::cohort::Cohort;
use crate::notice::Notices;
use crate::read::Side;
use crate::reading::answer::flags;
use crate::reading::{ColumnRole, Reading};

/// What several tables are called together, in messages and in choices for one file.
const EXPORTS: &str = "exports";
const TRUTHS: &str = "truth-tables";

/// How dates are read. What is not set is detected, or asked.
#[derive(Clone, Debug, Default)]
pub struct Dating {
    pub date_column: Option<String>,
    pub date_order: Option<DateOrder>,
    pub period: Period,
    /// Whether to leave out the cases whose date is blank or cannot be read, instead of refusing.
    pub skip_undated: bool,
    pub repeats: Option<Repeats>,
}

/// A cohort of every predicted case, in time. It holds identifiers and dates.
#[derive(Clone, Debug)]
pub struct Dated {
    pub cohort: Cohort,
    /// `None` for a case that is left out for want of a date.
    pub days: Vec<Option<Day>>,
    pub calendar: Calendar,
    pub date_column: String,
    /// What was done to make one table of several. These name files.
    pub remarks: Vec<String>,
}

/// Reads one table of predictions or many, with truth for some cases or none.
pub fn assemble_dated(
    exports: Vec<Source>,
    truths: Vec<Source>,
    image_index: Option<&Source>,
    reading: &Reading,
    dating: &Dating,
) -> Result<Dated, InputError> {
    if exports.is_empty() {
        return Err(InputError::new(
            "",
            "There are no predictions.",
            "Add a prediction file, or a folder of them.",
        ));
    }
    let (mut notices, mut remarks) = (Notices::default(), Vec::new());
    let is_export = |truth: &Source| exports.iter().any(|export| export.sha256() == truth.sha256());
    let is_one_sheet = |file: &Source| file.tables().len() == 1;
    let holds_truth = match &truths[..] {
        [] => !reading.truth_columns.is_empty(),
        _ => truths.iter().all(|truth| is_export(truth) && is_one_sheet(truth)),
    };
    let truths =
        (!holds_truth && !truths.is_empty()).then(|| Parts::new(truths, Side::Truth, reading, &mut notices));
    let (truths, mut exports) =
        (truths.transpose()?, Parts::new(exports, Side::Predictions, reading, &mut notices)?);

    let index: Vec<&Table> = image_index.iter().map(|index| &index.tables()[0]).collect();
    let places =
        [exports.tables.iter().collect(), index, truths.iter().flat_map(|own| &own.tables).collect()];
    let date_column = column::choose(&places, dating, &mut notices)?;
    repeats::settle(
        &mut exports,
        &date_column,
        reading,
        dating,
        holds_truth || truths.is_some(),
        &mut remarks,
    )?;
    let exports = exports.stack(EXPORTS, &mut remarks)?;
    let truths = truths.map(|parts| parts.stack(TRUTHS, &mut remarks)).transpose()?;

    let mut reading = reading.clone();
    for stack in [&exports].into_iter().chain(&truths) {
        stack.settle(&mut reading);
        if stack.source.tables()[0].find(&date_column).is_some() {
            reading = reading.with_column_role(stack.source.name(), &date_column, ColumnRole::Other);
        }
    }
    let locate =
        |error| [&exports].into_iter().chain(&truths).fold(error, |error, stack: &Stack| stack.locate(error));
    let truth = if holds_truth { Some(&exports.source) } else { truths.as_ref().map(|own| &own.source) };
    let files = Predicted { predictions: &exports.source, truth, image_index };
    let mut cohort = assemble_predicted(files, &reading).map_err(locate)?;

    let found = cohort.attributes.0.iter().find_map(|own| Some((own, own.table.find(&date_column)?)));
    let (own, column) = found.ok_or_else(|| exports.source.tables()[0].no_such_column(&date_column))?;
    let cells = DateCells { table: &own.table, column, rows: &own.rows, ids: &cohort.ids };
    let (days, calendar) = cells.read(dating, &mut notices).map_err(locate)?;
    cohort.guesses.splice(..0, notices.guesses);
    Ok(Dated { cohort, days, calendar, date_column, remarks })
}

/// An answer that sets a field of the protocol's `monitor`.
fn answer(label: &str, field: &str, value: Value) -> Choice {
    let flag = flags(field, &value).join(" ");
    let flag = if field == "date_order" { flag.replace('_', "-") } else { flag };
    Choice { label: label.to_owned(), flag, patch: json!({ "monitor": { field: value } }) }
}
