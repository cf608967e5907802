//! Two models, two groups of cases, or an estimate and its target.

pub(crate) mod criterion;
pub(crate) mod difference;
pub(crate) mod ranks;
pub(crate) mod share;
pub(crate) mod shortfall;
pub(crate) mod sign_flip;
