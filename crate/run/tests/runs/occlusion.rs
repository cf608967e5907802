use cxr_imaging::decode;
use cxr_run::RunError;
use serde_json::Value;

use crate::{fixture, load};

#[test]
fn the_map_is_that_of_onnxruntime_from_logits_and_from_probabilities() {
    let expected: Value = serde_json::from_slice(&fixture("runs/expected.json")).unwrap();
    let assert_close = |ours: f64, theirs: &Value| {
        assert!((ours - theirs.as_f64().unwrap()).abs() < 1e-4, "{ours} is not {theirs}")
    };
    for model in ["three", "ends-in-softmax"] {
        let (_, runner) = load(model);
        let tensor = runner.tensor(&decode(&fixture("runs/images/case-01.png")).unwrap()).unwrap();
        let mut done = 0.0;
        let map = runner.occlusion(&tensor, "output_2", |fraction| done = fraction).unwrap();
        assert_eq!(
            (map.columns, map.rows, map.effects.len(), map.border_area, done),
            (8, 8, 64, 28.0 / 64.0, 1.0)
        );
        for (cell, &effect) in map.effects.iter().enumerate() {
            assert_close(effect, &expected["occlusion"]["effects"][cell]);
        }
        assert_close(map.border_share.unwrap(), &expected["occlusion"]["border_share"]);
        assert_close(map.score, &expected["three"][0][1]);
    }
}

#[test]
fn a_flat_image_has_no_border_share_and_an_unknown_class_no_map() {
    let (_, runner) = load("three");
    let mut tensor = runner.tensor(&decode(&fixture("runs/images/case-01.png")).unwrap()).unwrap();
    tensor.data.fill(0.5);
    assert_eq!(runner.occlusion(&tensor, "output_1", drop).unwrap().border_share, None);
    assert_eq!(runner.occlusion(&tensor, "other", drop), Err(RunError::UnknownClass("other".into())));
}
