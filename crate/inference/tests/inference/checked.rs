//! The comparison of the optimised graph with the plain one.

use cxr_inference::{CheckObstacle, GraphForm, Model, ModelError, SelfCheck};

use crate::case::{Case, difference, fixtures};
use crate::graph::{Graph, ints};

fn is_optimised(model: &Model) -> bool {
    model.steps().iter().any(|step| step.starts_with("cxr."))
}

fn waves(count: usize) -> Vec<f32> {
    (0..count).map(|index| (index as f32).sin()).collect()
}

/// A convolution for our kernels, and then `steps`.
fn convolution_and(steps: impl FnOnce(&mut Graph, String) -> String) -> Vec<u8> {
    let (mut graph, mut random) = (Graph::new(&[1, 32, 12, 12]), fastrand::Rng::with_seed(0));
    let weights = graph.floats(&[32, 32, 3, 3], || random.f32() - 0.5);
    let map = graph.step("Conv", &["image", &weights], &[]);
    let output = steps(&mut graph, map);
    graph.file(&[&output])
}

#[test]
fn the_plain_form_of_every_miniature_matches_onnxruntime() {
    for case in Case::all_in(&fixtures()) {
        let plain = case
            .with_weights(|files| Model::load_as(GraphForm::Plain, &case.onnx, files, case.shape))
            .unwrap();
        assert!(!is_optimised(&plain), "{}", case.name);
        assert!(difference(&plain.run(&case.input).unwrap(), &case.expected) <= 1e-4, "{}", case.name);
    }
}

/// The sine of a huge number hangs on its last digit, and the two forms round differently.
#[test]
fn a_model_that_optimising_changes_is_run_plain() {
    let onnx = convolution_and(|graph, map| {
        let huge = graph.floats(&[], || 1e6);
        let map = graph.step("Mul", &[&map, &huge], &[]);
        graph.step("Sin", &[&map], &[])
    });
    let (shape, image) = ([32, 12, 12], waves(32 * 12 * 12));
    let (model, check) = Model::load_checked(&onnx, &[], shape, &image).unwrap();
    assert!(matches!(check, SelfCheck::Differed { difference: 0.01.., .. }), "{check}");
    let elsewhere = Model::load_as(check.form(), &onnx, &[], shape).unwrap();
    assert!(!is_optimised(&model) && model.run(&image) == elsewhere.run(&image));
    let saved = serde_json::to_value(check).unwrap();
    assert_eq!(saved["outcome"], "differed");
    assert_eq!(serde_json::from_value::<SelfCheck>(saved).unwrap(), check);
}

#[test]
fn a_check_that_cannot_be_made_says_why() {
    let onnx = convolution_and(|_, map| map);
    let (model, check) = Model::load_checked(&onnx, &[], [32, 12, 12], &[f32::NAN; 32 * 12 * 12]).unwrap();
    assert!(is_optimised(&model) && check == SelfCheck::Unchecked { cause: CheckObstacle::NotFinite });
    let refusal = Model::load_checked(&onnx, &[], [32, 12, 12], &[0.0; 5]);
    assert!(matches!(refusal, Err(ModelError::WrongShape { .. })));

    let mut graph = Graph::new(&[1, 1, 512, 512]);
    let weights = graph.floats(&[8, 1, 25, 25], || 1.0);
    let output = graph.step("Conv", &["image", &weights], &[ints("pads", &[12; 4])]);
    let (_, check) =
        Model::load_checked(&graph.file(&[&output]), &[], [1, 512, 512], &waves(512 * 512)).unwrap();
    assert_eq!(check, SelfCheck::Unchecked { cause: CheckObstacle::TooLarge });
}
