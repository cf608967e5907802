//! Protocols, and what the page must know before any table is loaded.

use cxr_cohort::{Choice, ColumnRole};
use cxr_evaluation::Protocol;
use cxr_stats::{Metric, MetricUnit};
use serde::Serialize;
use ts_rs::TS;
use wasm_bindgen::prelude::*;

use crate::boundary::{Answer, receive, send};

/// One entry of the registry of metrics.
#[derive(Serialize, TS)]
pub struct MetricInfo {
    metric: Metric,
    label: &'static str,
    explanation: &'static str,
    higher_is_better: Option<bool>,
    unit: MetricUnit,
    /// Whether it is a share, written in percent under every protocol.
    percent: bool,
}

/// Every metric, in the order of the results CSV.
#[wasm_bindgen(js_name = metricInfo, unchecked_return_type = "MetricInfo[]")]
pub fn metric_info() -> Answer {
    let info = |metric: Metric| MetricInfo {
        metric,
        label: metric.label(),
        explanation: metric.explanation(),
        higher_is_better: metric.higher_is_better(),
        unit: metric.unit(),
        percent: metric.unit() == MetricUnit::Fraction,
    };
    send(&Metric::ALL.into_iter().map(info).collect::<Vec<_>>())
}

/// The built-in protocols, the default first.
#[wasm_bindgen(js_name = builtInProtocols, unchecked_return_type = "Protocol[]")]
pub fn built_in_protocols() -> Answer {
    send(&Protocol::built_ins())
}

/// Opens a saved protocol. `name` is for messages.
#[wasm_bindgen(js_name = openProtocol, unchecked_return_type = "Protocol")]
pub fn open_protocol(name: &str, text: &str) -> Answer {
    send(&Protocol::from_json(name, text)?)
}

/// A protocol as a file.
#[wasm_bindgen(js_name = saveProtocol)]
pub fn save_protocol(#[wasm_bindgen(unchecked_param_type = "Protocol")] protocol: JsValue) -> Answer<String> {
    let protocol: Protocol = receive("protocol", protocol)?;
    protocol.validate()?;
    Ok(protocol.to_json())
}

/// The `format` of a saved file, such as `cxr-eval-protocol`.
#[wasm_bindgen(js_name = savedFormat)]
pub fn saved_format(text: &str) -> Option<String> {
    cxr_evaluation::saved_format(text)
}

/// The protocol after one answer to a question or a guess.
#[wasm_bindgen(js_name = chooseOption, unchecked_return_type = "Protocol")]
pub fn choose_option(
    #[wasm_bindgen(unchecked_param_type = "Protocol")] protocol: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Choice")] choice: JsValue,
) -> Answer {
    let (protocol, choice): (Protocol, Choice) = (receive("protocol", protocol)?, receive("choice", choice)?);
    send(&Protocol { reading: protocol.reading.patched(&choice.patch)?, ..protocol })
}

/// The protocol after a JSON merge patch.
#[wasm_bindgen(js_name = patchProtocol, unchecked_return_type = "Protocol")]
pub fn patch_protocol(
    #[wasm_bindgen(unchecked_param_type = "Protocol")] protocol: JsValue,
    patch: JsValue,
) -> Answer {
    let mut protocol = receive("protocol", protocol)?;
    cxr_cohort::merge_patch(&mut protocol, &receive("settings", patch)?);
    send(&protocol)
}

/// The protocol after a column of one file was given a role.
#[wasm_bindgen(js_name = setColumnRole, unchecked_return_type = "Protocol")]
pub fn set_column_role(
    #[wasm_bindgen(unchecked_param_type = "Protocol")] protocol: JsValue,
    file: &str,
    column: &str,
    #[wasm_bindgen(unchecked_param_type = "ColumnRole")] role: JsValue,
) -> Answer {
    let (protocol, role): (Protocol, ColumnRole) = (receive("protocol", protocol)?, receive("role", role)?);
    send(&Protocol { reading: protocol.reading.with_column_role(file, column, role), ..protocol })
}

/// The paths that an operating system or an archiver left, and nobody meant to add.
#[wasm_bindgen(js_name = junkAmong)]
pub fn junk_among(mut paths: Vec<String>) -> Vec<String> {
    paths.retain(|path| cxr_cohort::is_junk_name(path));
    paths
}

/// Text that no spreadsheet will run as a formula.
#[wasm_bindgen(js_name = spreadsheetSafe)]
pub fn spreadsheet_safe(text: &str) -> String {
    cxr_cohort::spreadsheet_safe(text).into_owned()
}
