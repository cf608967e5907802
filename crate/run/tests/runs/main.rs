//! Tests on the synthetic files of tests/fixtures/runs, which tests/oracle/runs.py makes.

mod archives;
mod checks;
mod occlusion;
mod partial_runs;
mod room;

use cxr_imaging::Recipe;
use cxr_run::{ModelFiles, Runner};

fn fixture(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../tests/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))).expect(path)
}

fn load(model: &str) -> (ModelFiles, Runner) {
    let files = ModelFiles::new(model, fixture(&format!("runs/{model}.onnx"))).unwrap();
    let runner = Runner::new(&files, &Recipe::built_in("imagenet").unwrap()).unwrap();
    (files, runner)
}

/// Copies of `bytes` that are cut short or have a few bytes changed.
fn damaged(bytes: &[u8], count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(11);
    (0..count).map(move |round| {
        let mut copy = bytes.to_vec();
        if round % 4 == 0 {
            copy.truncate(random.usize(..bytes.len()));
        } else {
            (0..round % 4).for_each(|_| copy[random.usize(..bytes.len())] ^= 1 << random.u8(..8));
        }
        copy
    })
}
