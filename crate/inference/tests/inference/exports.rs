//! Whole models against onnxruntime.

use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use cxr_inference::{Kernels, Model, Output, SelfCheck};

use crate::case::{Case, difference, fixtures};
use crate::graph::Graph;

/// Prints each model's difference and self-check, and returns how many models there were.
fn check_folder(folder: &Path, all_kernels: &[Kernels], tolerance: f32) -> usize {
    let (mut count, mut failures) = (0, Vec::new());
    for case in Case::all_in(folder) {
        for &kernels in all_kernels {
            let outputs = case.load(kernels).and_then(|model| model.run(&case.input));
            let difference = outputs.map(|outputs| difference(&outputs, &case.expected));
            let line = format!("{:24} {kernels:?}: {difference:?}", case.name);
            println!("{line}");
            if !difference.is_ok_and(|difference| difference <= tolerance) {
                failures.push(line);
            }
        }
        let checked =
            case.with_weights(|files| Model::load_checked(&case.onnx, files, case.shape, &case.input));
        let check = checked.map(|(_, check)| check);
        println!("{:24} {check:?}", case.name);
        if !matches!(check, Ok(SelfCheck::Agreed { .. })) {
            failures.push(format!("{}: {check:?}", case.name));
        }
        count += 1;
    }
    assert!(failures.is_empty(), "{failures:#?}");
    count
}

#[test]
fn miniatures_match_onnxruntime() {
    assert!(check_folder(&fixtures(), &[Kernels::Fastest, Kernels::Portable, Kernels::Tract], 1e-4) >= 34);
}

#[test]
#[ignore = "needs the exports that docs/models.md describes"]
fn full_size_exports_match_onnxruntime() {
    let cache = || env::home_dir().unwrap().join(".cache/cxr-eval/models");
    let folder = env::var_os("CXR_EVAL_MODELS").map_or_else(cache, PathBuf::from);
    assert!(check_folder(&folder, &[Kernels::Fastest, Kernels::Portable], 1e-4) >= 11);
    // One value that rounds the other way moves an output by a level or two of 256.
    assert!(check_folder(&folder.join("quantised"), &[Kernels::Fastest, Kernels::Portable], 2e-2) >= 3);
}

#[test]
fn the_real_covid3_cnn_matches_onnxruntime() {
    let beside_checkout = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let data = env::var_os("CXR_EVAL_DATA").map_or_else(beside_checkout, PathBuf::from);
    let Ok(onnx) = fs::read(data.join("covid3-cnn/model.onnx")) else {
        assert!(env::var("CI").as_deref() != Ok("true"), "CI needs the real data: set CXR_EVAL_DATA");
        return eprintln!("SKIPPED: no covid3-cnn in {}; set CXR_EVAL_DATA", data.display());
    };
    let stripes: Vec<_> = (0..3 * 128 * 128).map(|index| (index % 251) as f32 / 251.0).collect();
    let values =
        serde_json::from_slice(&fs::read(fixtures().join("covid3-cnn-stripes.json")).unwrap()).unwrap();
    let expected = [Output { name: "31".into(), values }];
    for kernels in [Kernels::Fastest, Kernels::Portable] {
        let outputs = Model::load_with(kernels, &onnx, &[], [3, 128, 128]).unwrap().run(&stripes).unwrap();
        assert!(difference(&outputs, &expected) <= 1e-4, "{outputs:?}");
    }
}

/// The expected values are SciPy's `expit`.
#[test]
fn a_final_sigmoid_keeps_tiny_scores_apart() {
    let mut graph = Graph::new(&[1, 1, 1, 3]);
    let logits = graph.step("Flatten", &["image"], &[]);
    let scores = graph.step("Sigmoid", &[&logits], &[]);
    let found =
        Model::load(&graph.file(&[&scores]), &[], [1, 1, 3]).unwrap().run(&[-30.0, -20.0, -12.0]).unwrap();
    for (found, expected) in found[0].values.iter().zip([9.357623e-14, 2.0611537e-9, 6.1441747e-6]) {
        assert!((found / expected - 1.0).abs() < 1e-6, "{found} is not {expected}");
    }
}

#[test]
fn threads_share_a_model_and_get_the_same_bits() {
    let case = Case::fixture("densenet");
    let model = case.load(Kernels::Fastest).unwrap();
    let alone = model.run(&case.input).unwrap();
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| (0..5).for_each(|_| assert_eq!(model.run(&case.input).unwrap(), alone)));
        }
    });
}

#[test]
fn every_exporter_s_convolutions_reach_our_kernels() {
    let networks = ["resnet", "densenet", "efficientnet", "mobilenet"];
    let names = networks.iter().flat_map(|name| [name.to_string(), format!("{name}-dynamo")]);
    let others = [
        "keras",
        "fixed-batch",
        "float16",
        "quantised-static",
        "efficientnet-qlinear",
        "standardised",
        "xrv",
    ];
    for name in names.chain(others.map(String::from)) {
        let steps = Case::fixture(&name).load(Kernels::Fastest).unwrap().steps();
        let is_tract_window =
            |step: &String| ["Im2col", "DepthWise", "MaxPool"].iter().any(|s| step.contains(s));
        assert!(steps.iter().any(|step| step.starts_with("cxr.")), "{name}: {steps:?}");
        assert!(!steps.iter().any(is_tract_window), "{name}: {steps:?}");
    }
}
