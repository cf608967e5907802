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
//! The way there is a line of stages, each a folder that returns a finished value: `read` chooses tables
//! and columns, `link` matches ids, `interpret` makes labels and scores of cells, `join` settles the cases,
//! `check` looks for leakage, and `assemble` puts the cohort together. They share `terms`, `reading` and `notice`.

#![forbid(unsafe_code)]

mod assemble;
mod attributes;
mod check;
mod cohort;
pub mod dated;
pub mod drawn;
mod interpret;
mod join;
mod ledger;
mod link;
mod notice;
mod preview;
mod read;
mod reading;
pub mod readings;
mod split;
mod terms;

pub use assemble::predicted::{Predicted, assemble_predicted};
pub use assemble::{assemble, assemble_every_case};
pub use check::leakage::{Leakage, LeakedIds, Shortcut};
pub use cohort::{Cohort, Output, PredictionSet};
pub use cxr_table::{
    Choice, Fault, InputError, Label, MAX_FILE_BYTES, Source, Table, class_key, is_junk_name, quantity,
    read_table, spreadsheet_safe, text_key, value_key,
};
pub use join::sets::file_stem;
/// Applies a JSON merge patch (RFC 7386).
pub use json_patch::merge as merge_patch;
pub use ledger::{FilterEffect, Ledger, LedgerSummary, LeftOutCount, LeftOutRow, MatchCount, TableLedger};
pub use notice::caution::{Caution, CohortWarningKind};
pub use notice::{CohortWarning, Guess};
pub use preview::{Preview, PreviewColumn, preview};
pub use read::role::{RoleDoubt, RoleDoubtKind, assign_roles, doubt_roles, guess_role};
pub use read::{Inputs, PredictionSource};
pub use reading::answer::allow_missing_choice;
pub use reading::file::FileReading;
pub use reading::filter::{Filter, FilterTest};
pub use reading::options::{
    Collapse, ColumnRole, HiddenRows, LabelPolicy, LeadingZeros, Reduce, RoundedPatients, ScoreKind,
    SplitPart, Unlisted, Unmatched,
};
pub use reading::{DatasetRules, Reading};
pub use split::plan::{MonteCarlo, SplitPlan};
pub use split::{SplitRow, split, split_csv};
pub use terms::{FailureReason, IdMatch, LabelCounts, LeftOutReason, TableLayout, TableRole, TrainingClass};
