//! Stratified samples.
