//! Following a model over time.

mod alarms;
mod counts;
mod figures;
mod measure;
mod mix;
mod periods;
mod plan;
mod result;
mod rows;
mod section;
mod tables;
mod warnings;

use cxr_cohort::dated::{DateOrder, Period, Repeats, assemble_dated};
use cxr_cohort::{Fault, Ledger, Source};
use cxr_saved::sha256;
use cxr_stats::monitoring::Limits;

pub use self::plan::MonitorPlan;
pub use self::result::{MixColumn, MixShift, Monitoring, PeriodFigure, PeriodResult, RiskChart};
use crate::present::number::{count, counted};
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::results::InputDigest;
use crate::step::{Slot, StepFiles, StepOutcome};

pub(crate) fn run(mut files: StepFiles, protocol: &Protocol) -> Result<StepOutcome, Refusal> {
    let (exports, mut remarks) = open_exports(&mut files)?;
    let (truths, index) = (files.tables(Slot::Truth)?, files.table(Slot::ImageIndex)?);
    let roles = [("Predictions", &exports[..]), ("Truth", &truths), ("Image index", index.as_slice())];
    let inputs = roles.into_iter().filter(|(_, files)| !files.is_empty()).map(digest).collect();
    let mut columns: Vec<String> = Vec::new();
    let tables = exports.iter().chain(&index).map(|file| &file.tables()[0]);
    for (table, at) in tables.flat_map(|table| (0..table.width()).map(move |at| (table, at))) {
        let is_new = !columns.iter().any(|known| known == table.name(at));
        columns.extend(is_new.then(|| table.name(at).to_owned()));
    }

    let (mut monitoring, guesses) = match protocol.monitor.count_columns().filter(|_| !exports.is_empty()) {
        Some(names) => counts::measure(exports, names, protocol, &mut remarks)?,
        None => {
            let mut dated = assemble_dated(
                exports,
                truths,
                index.as_ref(),
                &protocol.reading,
                &protocol.monitor.dating(),
            )?;
            remarks.append(&mut dated.remarks);
            remarks.extend(accounts(&dated.cohort.ledger));
            let guesses = std::mem::take(&mut dated.cohort.guesses);
            (measure::measure(dated, protocol, &mut remarks)?, guesses)
        }
    };
    monitoring.inputs = inputs;
    let outcome = StepOutcome::new(monitoring.document(protocol), monitoring.csv(), monitoring.to_json());
    Ok(StepOutcome {
        guesses,
        remarks,
        columns,
        alarm: monitoring.alarm(protocol.monitor.latest_only),
        ..outcome
    })
}

/// Among several exports, one with a header and no row is a month in which nothing was done.
fn open_exports(files: &mut StepFiles) -> Result<(Vec<Source>, Vec<String>), Refusal> {
    let (mut exports, mut empty) = (Vec::new(), Vec::new());
    for file in files.take(Slot::Predictions) {
        match Source::open(&file.name, &file.bytes) {
            Err(error) if error.fault == Fault::NoRows => empty.push(error),
            opened => exports.push(opened?),
        }
    }
    if exports.is_empty() && !empty.is_empty() {
        return Err(empty.remove(0).into());
    }
    Ok((
        exports,
        empty
            .iter()
            .map(|error| format!("{}: passed over, as it has no rows of data.", error.file))
            .collect(),
    ))
}

/// Of one file, or of the sorted digests of several.
fn digest((role, files): (&str, &[Source])) -> InputDigest {
    let mut digests: Vec<&str> = files.iter().map(Source::sha256).collect();
    digests.sort_unstable();
    let sha256 =
        if let [only] = digests[..] { only.to_owned() } else { sha256(digests.join("\n").as_bytes()) };
    InputDigest { role: role.to_owned(), sha256 }
}

fn accounts(ledger: &Ledger) -> impl Iterator<Item = String> {
    ledger.summary.tables.iter().zip(&ledger.files).map(|(table, file)| {
        let others = table.left_out.iter().map(|own| format!("; {}: {}", own.text, count(own.count)));
        format!(
            "{file}: {}, {} scored{}.",
            counted(table.total, "row", "rows"),
            count(table.scored),
            others.collect::<String>()
        )
    })
}

#[doc(hidden)]
pub fn declarations() -> String {
    crate::declare![MonitorPlan, Period, DateOrder, Repeats, Limits]
}
