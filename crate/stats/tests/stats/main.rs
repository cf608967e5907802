//! The statistics against other libraries, published values, and laws that every metric must obey.

mod cohort;
mod edges;
mod laws;
mod oracle;
mod planning;
mod published;
mod weights;
