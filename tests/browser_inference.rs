//! Models in a browser, through the 128-bit kernels, against onnxruntime's outputs.

#![cfg(target_arch = "wasm32")]

use cxr_inference::{Model, ModelError, SelfCheck, inspect};
use wasm_bindgen_test::wasm_bindgen_test;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

macro_rules! fixture {
    ($name:literal, $extension:literal) => {
        &include_bytes!(concat!("fixtures/models/", $name, $extension))[..]
    };
}

fn assert_matches_onnxruntime(onnx: &[u8], input: &[u8], recorded: &[u8]) {
    let recorded: serde_json::Value = serde_json::from_slice(recorded).unwrap();
    let shape = serde_json::from_value(recorded["shape"].clone()).unwrap();
    let input: Vec<_> = input.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    let weights = [("separate.weights", fixture!("separate", ".weights"))];
    let (model, check) = Model::load_checked(onnx, &weights, shape, &input).unwrap();
    assert!(matches!(check, SelfCheck::Agreed { .. }), "{check}");
    let outputs = model.run(&input).unwrap();
    assert_eq!(outputs.len(), recorded["outputs"].as_array().unwrap().len());
    for (index, output) in outputs.iter().enumerate() {
        let expected: Vec<f32> =
            serde_json::from_value(recorded["outputs"][index]["values"].clone()).unwrap();
        let tolerance = 1e-4 * expected.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let is_close = output.values.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= tolerance);
        assert!(is_close && output.values.len() == expected.len(), "{output:?} is not {expected:?}");
    }
}

macro_rules! models {
    ($($test:ident: $name:literal,)*) => {$(
        #[wasm_bindgen_test]
        fn $test() {
            assert_matches_onnxruntime(fixture!($name, ".onnx"), fixture!($name, ".input"), fixture!($name, ".json"));
        }
    )*};
}

models! {
    resnet: "resnet",
    densenet: "densenet-dynamo",
    efficientnet: "efficientnet",
    mobilenet: "mobilenet-dynamo",
    convnext: "convnext",
    vit: "vit-dynamo",
    keras: "keras",
    boolean_masks: "masked",
    operating_points: "xrv-dynamo",
    standardised_weights: "standardised",
    pitfalls: "pitfalls",
    quantised_operators: "efficientnet-qlinear",
    fixed_batch: "fixed-batch",
    open_size: "open-size",
    several_outputs: "several-outputs",
    uint8: "uint8",
    float16: "float16",
    separate_weights: "separate",
    dynamically_quantised: "quantised-dynamic",
    statically_quantised: "quantised-static",
}

#[wasm_bindgen_test]
fn a_cut_file_is_refused() {
    assert!(matches!(inspect(&fixture!("resnet", ".onnx")[..5000]), Err(ModelError::Damaged { .. })));
}

/// The product of these sizes wraps to zero in 32 bits.
#[wasm_bindgen_test]
fn a_huge_input_is_refused() {
    let outcome = Model::load(fixture!("open-size", ".onnx"), &[], [1, 1 << 16, 1 << 16]);
    assert!(matches!(outcome, Err(ModelError::TooLarge { .. })));
}
