//! Any bytes are refused, or are a zip, a partial run, a protocol or an evaluation that can be used.

#![no_main]

use std::io::Cursor;

use cxr_evaluation::{Evaluation, ExportForm, Protocol};
use cxr_run::{Archive, PartialRun, image_index};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(mut archive) = Archive::open("a.zip", Cursor::new(bytes)) {
        for entry in archive.entries().to_vec() {
            assert!(archive.read(entry.index).map_or(true, |read| read.len() == entry.bytes as usize));
        }
    }
    PartialRun::read("run", bytes).ok();
    if let Ok(records) = PartialRun::read_records("run", bytes, None) {
        image_index(&records);
    }
    let Ok(text) = str::from_utf8(bytes) else { return };
    if let Ok(protocol) = Protocol::from_json("protocol", text) {
        assert_eq!(Protocol::from_json("protocol", &protocol.to_json()).unwrap(), protocol);
    }
    if let Ok(evaluation) = Evaluation::from_json("evaluation", text) {
        for form in
            [ExportForm::ResultsCsv, ExportForm::ComparisonsCsv, ExportForm::Text, ExportForm::ReportLatex]
        {
            evaluation.export(form);
        }
    }
});
