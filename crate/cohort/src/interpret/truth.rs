//! A truth table as cases, each with a patient and a label for every class.

pub(crate) mod cases;
pub(crate) mod classes;
pub(crate) mod labels;
pub(crate) mod leftovers;
pub(crate) mod merge;
