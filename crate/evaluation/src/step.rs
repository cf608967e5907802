//! The steps of a study before and after scoring. Each goes from files and a protocol to a document and files.

use cxr_cohort::{Guess, Source};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::analyses::{agree, monitor, pool, readers, sample};
use crate::present::document::Document;
use crate::protocol::Protocol;
use crate::refusal::Refusal;

/// A step that stands alone. Its choices are the protocol's field of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Sample,
    Agree,
    Readers,
    Monitor,
    Pool,
}

/// What a file is to a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Slot {
    Truth,
    Predictions,
    ImageIndex,
    Readings,
    Adjudication,
    /// Site summaries, saved evaluations, and tables of published sites.
    Sites,
}

/// A file given to a step. `name` is for messages.
#[derive(Clone, Debug)]
pub struct StepFile {
    pub slot: Slot,
    pub name: String,
    pub bytes: Vec<u8>,
}

/// A file that a step made for the next one.
#[derive(Clone, Debug, Serialize, TS)]
pub struct MadeFile {
    /// A word that stays, such as `truth` or `disputed`.
    pub kind: &'static str,
    /// What its button says, such as "Truth table (CSV)".
    pub label: String,
    /// The name to offer it under.
    pub name: String,
    pub text: String,
    pub holds_ids: bool,
}

/// What a step found. The document, the CSV and the JSON hold no id, no file's name and no reader's name.
#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct StepOutcome {
    pub document: Document,
    /// With the columns of the results CSV.
    pub results_csv: String,
    /// The result as a saved file.
    pub json: String,
    pub files: Vec<MadeFile>,
    /// What was guessed in reading the tables. For the screen only.
    pub guesses: Vec<Guess>,
    /// What became of each file's rows, and whatever else may name a file or a person. For the screen only.
    pub remarks: Vec<String>,
    /// The columns that the step's choices can name.
    pub columns: Vec<String>,
    /// Why `--check` should end with status 3, if it should.
    pub alarm: Option<String>,
}

impl StepOutcome {
    pub(crate) fn new(document: Document, results_csv: String, json: String) -> Self {
        let (files, guesses, remarks, columns) = Default::default();
        Self { document, results_csv, json, files, guesses, remarks, columns, alarm: None }
    }
}

impl Step {
    /// The same files and protocol give the same bytes on every platform.
    pub fn run(self, files: Vec<StepFile>, protocol: &Protocol) -> Result<StepOutcome, Refusal> {
        protocol.validate()?;
        let run = match self {
            Self::Sample => sample::run,
            Self::Agree => agree::run,
            Self::Readers => readers::run,
            Self::Monitor => monitor::run,
            Self::Pool => pool::run,
        };
        run(StepFiles { files, held: 0 }, protocol)
    }
}

/// The files of one step, each of which is freed as it is taken.
pub(crate) struct StepFiles {
    files: Vec<StepFile>,
    /// The memory of the tables that have been opened.
    held: usize,
}

impl StepFiles {
    pub fn take(&mut self, slot: Slot) -> Vec<StepFile> {
        self.files.extract_if(.., |file| file.slot == slot).collect()
    }

    pub fn tables(&mut self, slot: Slot) -> Result<Vec<Source>, Refusal> {
        let open = |file: StepFile| {
            let source = Source::open(&file.name, &file.bytes)?;
            self.held += source.held_bytes();
            cxr_table::within_memory(&file.name, self.held)?;
            Ok(source)
        };
        self.files.extract_if(.., |file| file.slot == slot).map(open).collect()
    }

    /// The table of a slot that takes one at most.
    pub fn table(&mut self, slot: Slot) -> Result<Option<Source>, Refusal> {
        let mut tables = self.tables(slot)?;
        if let [first, second, ..] = &tables[..] {
            let problem = format!("It was given for the same purpose as {}.", first.name());
            return Err(Refusal::saved(second.name(), problem, "Remove one of the two."));
        }
        Ok(tables.pop())
    }
}
