//! The files of the reading room.
//!
//! A coordinator takes a [`CaseList`] from a table and saves a [`Worklist`]. A reader's [`Answers`] to it are one
//! CSV file, which is both the saved progress and the result.

mod answers;
mod cases;
mod worklist;

pub use answers::{Answers, CaseAnswers};
pub use cases::{CaseColumns, CaseList, calls_in, disputed_in, images_in};
pub use worklist::{Arm, CaseImage, Scale, Worklist, WorklistCase};
