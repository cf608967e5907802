//! Image files and a model to predictions: the part that the page and the command line share.
//!
//! [`ModelFiles`] holds a model and what belongs to it, and loads a [`Runner`] for a recipe. The runner's
//! [`RunPlan`] says what will be done and what was guessed. Each file becomes an [`ImageRecord`], in any order
//! and on any thread. Records are the lines of a [`PartialRun`], and all that a [`RunResult`]
//! is made from, so a resumed run ends as an unbroken one does.
//!
//! [`room`] holds the files with which people read the same images.

#![forbid(unsafe_code)]

mod activation;
mod archive;
mod error;
pub mod limits;
mod model_files;
mod occlusion;
mod parity;
mod partial;
mod plan;
mod predictions;
mod record;
mod result;
pub mod room;
mod runner;
mod table;
mod warning;
mod zero_shot;

pub use archive::{Archive, ArchiveEntry};
pub use cxr_cohort::is_junk_name as is_system_file;
pub use error::RunError;
pub use model_files::{Fingerprint, ModelFiles};
pub use occlusion::Occlusion;
pub use parity::{ParityCheck, ParityVerdict, ReferenceScores};
pub use partial::PartialRun;
pub use plan::RunPlan;
pub use predictions::{OutputKind, Predictions, image_index};
pub use record::{ImageRecord, Records, file_hash};
pub use result::{FileProblem, FlaggedImages, RunAccount, RunResult, RunTables};
pub use runner::Runner;
pub use warning::RunWarning;
