//! What `inspect` reads from a file.

use cxr_inference::FinalActivation::{LogSoftmax, Sigmoid, Softmax};
use cxr_inference::InputElement::{Float, Uint8};
use cxr_inference::InputLayout::{Nchw, Nhwc};
use cxr_inference::{Kernels, ModelInfo, inspect};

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
fn warnings_and_weight_files() {
    for (name, word) in [
        ("float16", "16-bit"),
        ("quantised-static", "quantised"),
        ("quantised-dynamic", "quantised"),
        ("fixed-batch", "3 images"),
    ] {
        assert!(matches!(&info(name).warnings[..], [warning] if warning.contains(word)), "{name}");
    }
    assert_eq!(info("resnet").warnings, [""; 0]);
    assert_eq!(info("separate").weight_files, ["separate.weights"]);
}
