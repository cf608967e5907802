//! Tables to cases: reading, label formats, the join, the ledger, leakage and splits.
//!
//! A [`Source`] is a file, parsed once. [`assemble`] joins a truth source and prediction sources into a
//! [`Cohort`] under a [`Reading`], which holds every choice as data. Whatever the reading leaves open is
//! detected and reported as a [`Guess`]. Where two readings would give different results, the answer is an
//! [`InputError`] whose [`Choice`]s settle it. The [`Ledger`] accounts for every row.
//!
//! ```
//! use cxr_cohort::{Inputs, PredictionSource, Reading, Source, assemble};
//!
//! let truth = Source::open("truth.csv", b"image;Effusion\nb.png;no\na.png;yes\n")?;
//! let scores = Source::open("model.csv", b"path,prob_effusion\nx/a.png,0.9\nx/b.png,20%\n")?;
//! let predictions = vec![PredictionSource { source: &scores, stated: None }];
//! let inputs = Inputs { truth: &truth, predictions, training: None, image_index: None };
//! let cohort = assemble(&inputs, &Reading::default())?;
//!
//! assert_eq!(cohort.ids, ["a.png", "b.png"]);
//! assert_eq!(cohort.truth, [[Some(true), Some(false)]]);
//! assert_eq!(cohort.predictions[0].outputs[0].values, [0.9, 0.2]);
//! # Ok::<(), cxr_cohort::InputError>(())
//! ```
//!
//! The modules follow the data: `format` makes grids of cells, `table` finds their headers, `columns` their
//! ids, `truth` and `prediction` their labels and scores, `join` pairs the rows, and `assemble` does the rest.

mod assemble;
mod attributes;
mod cell;
mod cohort;
mod columns;
mod distinct;
mod error;
mod export;
mod filter;
mod format;
mod grid;
mod header;
mod ids;
mod image_index;
mod join;
mod leakage;
mod ledger;
mod limits;
mod names;
mod notice;
mod prediction;
mod preview;
mod python_random;
mod reading;
mod role;
mod source;
mod split;
mod table;
mod training;
mod truth;

pub use assemble::{Inputs, PredictionSource, assemble, assemble_every_case};
pub use cohort::{Cohort, FailureReason, LabelCounts, Output, PredictionSet, TrainingClass};
pub use error::{Choice, InputError};
pub use export::spreadsheet_safe;
pub use filter::{Filter, FilterTest};
pub use leakage::{Leakage, LeakedIds, Shortcut};
pub use ledger::{
    FilterEffect, IdMatch, Ledger, LedgerSummary, LeftOutCount, LeftOutReason, LeftOutRow, MatchCount,
    TableLedger,
};
pub use limits::MAX_FILE_BYTES;
pub use names::class_key;
pub use notice::{CohortWarning, CohortWarningKind, Guess};
pub use preview::{Preview, PreviewColumn, TableLayout, preview};
pub use reading::{
    Collapse, ColumnRole, DatasetRules, FileReading, Label, LabelPolicy, LeadingZeros, Reading, Reduce,
    ScoreKind, SplitPart, Unlisted, Unmatched,
};
pub use role::{TableRole, assign_roles, guess_role};
pub use source::{Source, read_table};
pub use split::{MonteCarlo, SplitPlan, SplitRow, split, split_csv};
pub use table::Table;
