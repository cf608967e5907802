//! Tests of reading tables and joining them, through the crate's public interface.

mod damage;
mod dates;
mod doubts;
mod exports;
mod failures;
mod files;
mod forms;
mod images;
mod leakage;
mod limits;
mod predicted;
mod questions;
mod random_forms;
mod real_data;
mod roles;
mod several;
mod splits;
