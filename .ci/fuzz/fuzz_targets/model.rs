//! Any bytes are refused in words, or described as a model with an output.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match cxr_inference::inspect(bytes) {
        Ok(info) => assert!(!info.outputs.is_empty()),
        Err(error) => assert!(error.to_string().ends_with('.')),
    }
});
