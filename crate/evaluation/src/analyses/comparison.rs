//! Several models side by side, and a folder of submissions as one leaderboard.

pub(crate) mod changes;
pub(crate) mod measure;
pub(crate) mod names;
pub(crate) mod paper;
mod ranks;
pub(crate) mod refused;
pub(crate) mod result;
pub(crate) mod rows;
pub(crate) mod section;
mod submissions;

pub use self::result::{RefusedSubmission, SubmissionFault};
pub use self::submissions::{Join, Submissions};

#[doc(hidden)]
pub fn declarations() -> String {
    crate::declare![RefusedSubmission, SubmissionFault]
}
