//! Each image processor against transformers, through tests/oracle/pixels_hugging_face.py.

use cxr_imaging::{Activation, Recipe, Target, decode, prepare};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Case {
    settings: Value,
    config: Value,
    shape: [usize; 4],
    /// The mean, and then the value at every 7,919th place, going round.
    values: Vec<f64>,
}

#[test]
fn every_processor_gives_the_tensor_of_transformers() {
    let image = decode(include_bytes!("../../../../tests/fixtures/hugging-face/turned.png")).unwrap();
    let cases: Vec<Case> =
        serde_json::from_str(include_str!("../../../../tests/fixtures/hugging-face/cases.json")).unwrap();
    assert!(cases.len() > 100);
    let is_wrong = |case: &&Case| {
        let noted =
            Recipe::from_hugging_face(&case.settings.to_string(), Some(&case.config.to_string())).unwrap();
        if noted.notes.iter().any(|note| note.contains("keeps each image's proportions")) {
            return case.shape[2] == case.shape[3];
        }
        let tensor = prepare(&image, &noted.recipe, &Target::default()).unwrap();
        let data: Vec<f64> = tensor.data.iter().map(|&value| value.into()).collect();
        let mean = data.iter().sum::<f64>() / data.len() as f64;
        let ours = [mean].into_iter().chain((0..).map(|at| data[at * 7919 % data.len()]));
        noted.notes.iter().any(|note| !note.contains("4 is followed"))
            || tensor.shape != case.shape
            || ours
                .zip(&case.values)
                .any(|(ours, theirs)| (ours - theirs).abs() > 1e-5 * theirs.abs().max(1.0))
    };
    let wrong: Vec<_> =
        cases.iter().filter(is_wrong).map(|case| format!("{} {}", case.settings, case.config)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_unknown_processor_is_called_unknown() {
    for (settings, config) in [
        (r#"{"image_processor_type": "PerceiverImageProcessor", "size": 8}"#, None),
        (
            r#"{"image_processor_type": "ViTMatteImageProcessor", "size": 8}"#,
            Some(r#"{"model_type": "vit"}"#),
        ),
        (r#"{"size": 8}"#, Some(r#"{"model_type": "imagegpt"}"#)),
        (r#"{"size": 8}"#, Some("{}")),
        (r#"{"image_processor_type": "OwnImageProcessor"}"#, None),
    ] {
        let said = Recipe::from_hugging_face(settings, config)
            .map_or_else(|error| error.to_string(), |noted| noted.notes.concat());
        assert!(said.contains("unknown processor"), "{settings}: {said}");
    }
}

#[test]
fn without_a_problem_type_the_activation_is_the_guess_of_the_pipeline() {
    for (labels, guess) in [
        (r#""0": "a""#, Activation::Sigmoid),
        (r#""0": "a", "1": "", "2": "", "3": "d""#, Activation::Softmax),
    ] {
        let output = Recipe::hugging_face_labels(&format!(r#"{{"id2label": {{{labels}}}}}"#)).unwrap();
        assert_eq!((output.activation, output.fallback), (None, Some(guess)));
    }
}
