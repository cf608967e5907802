//! The fourth stage: what each model and run has for each case, which cases the cohort holds, and the ledger.

pub(crate) mod absences;
mod accounts;
pub(crate) mod cases;
pub(crate) mod joined;
mod patients;
pub(crate) mod sets;

pub(crate) use crate::join::cases::{Cases, Kept};
pub(crate) use crate::join::joined::Joined;
pub(crate) use crate::join::sets::{Coverage, SetRecords};
