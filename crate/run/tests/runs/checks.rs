use cxr_imaging::Recipe;
use cxr_inference::SelfCheck;
use cxr_run::{Records, RunResult, Runner};
use serde_json::Value;

use crate::{fixture, load};

#[test]
fn the_check_is_made_on_an_image_that_the_model_takes_and_is_stated() {
    let ((files, unchecked), recipe) = (load("three"), Recipe::built_in("imagenet").unwrap());
    let (image, ct) = (fixture("runs/images/case-01.png"), fixture("runs/dicom/IM02"));
    assert_eq!(
        [&image[..], &ct, b"words"].map(|bytes| files.takes(&recipe, bytes).unwrap()),
        [true, false, false]
    );
    let runner = Runner::checked(&files, &recipe, &image).unwrap();
    let Some(check @ SelfCheck::Agreed { .. }) = runner.self_check() else { panic!("no agreement") };
    let account = RunResult::new(runner.plan(), &files.fingerprint(), &Records::new(), None).record;
    assert_eq!((account.description.last(), account.warnings), (Some(&check.to_string()), vec![]));
    assert!(runner.reuse(&unchecked.record("a", &image), &image));
}

#[test]
fn after_a_difference_the_plain_graph_runs_with_a_warning_and_no_optimised_score_is_kept() {
    let ((files, optimised), recipe) = (load("three"), Recipe::built_in("imagenet").unwrap());
    let check = SelfCheck::Differed { difference: 0.5, tolerance: 0.001 };
    let mut plain = Runner::after(Some(check), &files, &recipe).unwrap();
    assert!(plain.follow(&recipe).unwrap());
    assert_eq!(plain.plan().warnings, [check.to_string()]);

    let image = fixture("runs/images/case-01.png");
    let record = plain.record("a", &image);
    let expected: Value = serde_json::from_slice(&fixture("runs/expected.json")).unwrap();
    assert!((f64::from(record.outputs[1]) - expected["logits"][0][1].as_f64().unwrap()).abs() < 1e-5);
    assert!(plain.reuse(&record, &image) && !plain.reuse(&optimised.record("a", &image), &image));
}

#[test]
fn a_run_of_too_many_files_is_refused() {
    let files = cxr_run::ModelFiles::new("m", fixture("runs/five.onnx")).unwrap();
    let runner = Runner::new(&files, &Recipe::default()).unwrap();
    assert_eq!(runner.admit(1_000_000), Ok(()));
    assert!(runner.admit(1_000_001).unwrap_err().to_string().contains("the limit is 1000000 files"));
}
