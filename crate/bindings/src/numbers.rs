//! The one number format, for the figures and the slider, which write numbers that no document holds.

use cxr_evaluation::{NumberStyle, written_threshold};
use cxr_stats::{Difference, Estimate, Metric};
use wasm_bindgen::prelude::*;

/// An unknown metric is written as a share.
fn style(metric: &str, percent: bool) -> NumberStyle {
    NumberStyle::of(Metric::from_key(metric).unwrap_or(Metric::Prevalence), percent)
}

/// A value and its interval, if it has one. `percent` is that of the protocol's `report`.
#[wasm_bindgen(js_name = writeEstimate)]
pub fn write_estimate(
    metric: &str,
    percent: bool,
    value: Option<f64>,
    lower: Option<f64>,
    upper: Option<f64>,
) -> Vec<String> {
    let (style, estimate) = (style(metric, percent), Estimate { value, lower, upper, ..Estimate::default() });
    [style.value(&estimate)].into_iter().chain(style.interval(&estimate)).collect()
}

/// The same for a difference.
#[wasm_bindgen(js_name = writeDifference)]
pub fn write_difference(
    metric: &str,
    percent: bool,
    value: Option<f64>,
    lower: Option<f64>,
    upper: Option<f64>,
) -> Vec<String> {
    let (value, interval) =
        style(metric, percent).difference(&Difference { value, lower, upper, ..Difference::default() });
    [value].into_iter().chain(interval).collect()
}

/// Whether a metric is written as a percentage.
#[wasm_bindgen(js_name = isPercent)]
pub fn is_percent(metric: &str, percent: bool) -> bool {
    style(metric, percent).is_percent()
}

/// A threshold, with the digits that it needs.
#[wasm_bindgen(js_name = writeThreshold)]
pub fn write_threshold(value: f64) -> String {
    written_threshold(value)
}
