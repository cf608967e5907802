//! The one number format, for the slider, which writes numbers that no document holds.

use cxr_evaluation::NumberStyle;
use cxr_stats::{Estimate, Metric};
use wasm_bindgen::prelude::*;

/// A share and its interval, if it has one.
#[wasm_bindgen(js_name = writeShare)]
pub fn write_share(value: Option<f64>, lower: Option<f64>, upper: Option<f64>) -> Vec<String> {
    let (style, estimate) =
        (NumberStyle::of(Metric::Prevalence, false), Estimate { value, lower, upper, ..Estimate::default() });
    [style.value(&estimate)].into_iter().chain(style.interval(&estimate)).collect()
}
