//! What `inspect` reads from a file.

use cxr_inference::FinalActivation::{LogSoftmax, Sigmoid, Softmax};
use cxr_inference::InputElement::{Float, Uint8};
use cxr_inference::InputLayout::{Nchw, Nhwc};
use cxr_inference::{Kernels, Model, ModelInfo, inspect};

use crate::case::Case;
use crate::graph::Graph;

fn info(name: &str) -> ModelInfo {
    inspect(&Case::fixture(name).onnx).unwrap()
}

#[test]
fn inputs_of_exports() {
    for (name, layout, channels, size, element) in [
        ("resnet", Nchw, 1, Some(48), Float),
        ("vit-dynamo", Nchw, 3, Some(16), Float),
        ("keras", Nhwc, 3, Some(30), Float),
        ("open-size", Nchw, 1, None, Float),
        ("uint8", Nhwc, 1, Some(32), Uint8),
        ("float16", Nchw, 1, Some(32), Float),
        ("no-batch-axis", Nchw, 1, Some(32), Float),
    ] {
        let input = info(name).input;
        let found = (input.layout, input.channels, input.height, input.width, input.element);
        assert_eq!(found, (Some(layout), Some(channels), size, size, element), "{name}");
    }
}

#[test]
fn partly_stated_inputs() {
    for (stated, expected) in [
        (&[-1, -1, 20, 30][..], (Some(Nchw), None, Some(20), Some(30))),
        (&[1, 20, 30, -1], (Some(Nhwc), None, Some(20), Some(30))),
        (&[0, -1, -1, 3], (Some(Nhwc), Some(3), None, None)),
        (&[-1, 20, 30], (Some(Nchw), Some(1), Some(20), Some(30))),
        (&[-1, -1, -1, -1], (None, None, None, None)),
    ] {
        let input = inspect(&Graph::new(stated).file(&["image"])).unwrap().input;
        assert_eq!((input.layout, input.channels, input.height, input.width), expected, "{stated:?}");
    }
}

#[test]
fn outputs_have_lengths_and_final_activations() {
    let case = Case::fixture("several-outputs");
    let stated = inspect(&case.onnx).unwrap().outputs;
    let found: Vec<_> = stated.iter().map(|output| (&*output.name, output.length, output.ends_in)).collect();
    let expected = [
        ("scores", Some(5), None),
        ("exclusive", Some(5), Some(Softmax)),
        ("independent", Some(5), Some(Sigmoid)),
        ("logarithms", Some(5), Some(LogSoftmax)),
        ("label", None, None),
    ];
    assert_eq!(found, expected);
    assert_eq!(case.load(Kernels::Fastest).unwrap().outputs()[4].length, Some(1));
    assert_eq!(info("keras").outputs[0].ends_in, Some(Softmax));
}

#[test]
fn scores_that_are_remapped_after_an_activation_are_told_apart() {
    let origin = |model: &Model| (model.outputs()[0].ends_in, model.remapped(0));
    for name in ["masked", "xrv", "xrv-dynamo"] {
        assert_eq!(
            origin(&Case::fixture(name).load(Kernels::Fastest).unwrap()),
            (None, Some(Sigmoid)),
            "{name}"
        );
    }
    // Gates and attention hold sigmoids and softmaxes too.
    for name in ["efficientnet", "efficientnet-qlinear", "vit", "levit"] {
        assert_eq!(origin(&Case::fixture(name).load(Kernels::Fastest).unwrap()), (None, None), "{name}");
    }
    // Each step takes the last result, and then the operands named after it.
    for (steps, expected) in [
        ("Sigmoid, Mul half", (None, Some(Sigmoid))),
        ("Softmax, Gather first", (None, Some(Softmax))),
        ("Sigmoid, Gather first", (Some(Sigmoid), None)),
        ("Softmax, Log", (Some(LogSoftmax), None)),
        ("LogSoftmax, Exp", (Some(Softmax), None)),
        ("Sigmoid, Mul image", (None, None)),
        ("Sigmoid, MatMul half", (None, None)),
        ("Softmax, ArgMax", (None, None)),
    ] {
        let mut graph = Graph::new(&[1, 1, 2, 2]);
        let (half, first) = (graph.floats(&[2, 2], || 0.5), graph.integer(0));
        let output = steps.split(", ").fold(String::from("image"), |last, step| {
            let step = step.replace("half", &half).replace("first", &first);
            let words: Vec<_> = step.split(' ').collect();
            graph.step(words[0], &[&[&*last], &words[1..]].concat(), &[])
        });
        assert_eq!(
            origin(&Model::load(&graph.file(&[&output]), &[], [1, 2, 2]).unwrap()),
            expected,
            "{steps}"
        );
    }
}

#[test]
fn warnings_and_weight_files() {
    for (name, word) in [
        ("float16", "16-bit"),
        ("quantised-static", "quantised"),
        ("quantised-dynamic", "quantised"),
        ("vit-qlinear", "quantised"),
        ("fixed-batch", "3 images"),
    ] {
        assert!(matches!(&info(name).warnings[..], [warning] if warning.contains(word)), "{name}");
    }
    assert_eq!(info("resnet").warnings, [""; 0]);
    assert_eq!(info("separate").weight_files, ["separate.weights"]);
}
