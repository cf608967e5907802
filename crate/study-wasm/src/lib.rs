//! The module for a whole study: all that the scoring module does, every container of tables, and the other steps.

mod declarations;
mod plan;
mod report;
mod steps;

use cxr_bindings::scorer::Abilities;
use cxr_cohort::Source;
use cxr_evaluation::readers::Readings;
use cxr_evaluation::{Evaluation, Study};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    cxr_bindings::start(Some(Abilities {
        open: Source::open,
        open_evaluation: Evaluation::from_json,
        weighted: Study::new,
        of_sample: Study::of_sample,
        join_submissions: cxr_evaluation::comparison::Submissions::join,
        join_readings: Readings::join,
        compare_readers: Readings::compare,
        add_agreement: Evaluation::add_agreement,
    }));
}
