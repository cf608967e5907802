//! Seeded random graphs against onnxruntime, in every form and with no self-check to fall back on.

use std::env;

use cxr_inference::{GraphForm, Kernels, Model};

use crate::oracle::{Tally, cases};

/// Graphs that are on disk at one time.
const BATCH: usize = 2000;

/// `npm run models -- --graphs COUNT` asks for more.
#[test]
fn random_graphs_are_right_or_refused_by_name() {
    let number = |name, default| env::var(name).map_or(default, |number| number.parse().unwrap());
    let (first, count) = (number("CXR_EVAL_FIRST_GRAPH", 0), number("CXR_EVAL_GRAPHS", 600));
    let mut tallies =
        [Some(Kernels::Fastest), Some(Kernels::Portable), None].map(|kernels| (kernels, Tally::default()));
    for done in (0..count).step_by(BATCH) {
        for case in cases("models_random", &[first + done, BATCH.min(count - done)].map(|n| n.to_string())) {
            for (kernels, tally) in &mut tallies {
                tally.add(&case, 1e-4, || match *kernels {
                    Some(kernels) => case.load(kernels),
                    None => Model::load_as(GraphForm::Plain, &case.onnx, &[], case.shape),
                });
            }
        }
    }
    for (kernels, tally) in &tallies {
        tally.print(&kernels.map_or("Plain".into(), |kernels| format!("Optimised, {kernels:?}")));
    }
    for (_, tally) in tallies {
        assert_eq!(tally.wrong, [""; 0]);
        assert_eq!(tally.right + tally.refusals(), count);
        assert!(tally.refusals() * 100 <= count, "too many are refused");
        assert!(!tally.refused.contains_key("the model"), "a refusal names no step");
    }
}
