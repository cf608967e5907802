//! Files cut short or changed at random. A panic fails the test, as it would end a worker in the page.

use std::panic;

use cxr_inference::{Model, inspect};
use fastrand::Rng;

use crate::case::{Case, fixtures};

#[test]
fn a_file_cut_anywhere_is_refused() {
    let mut random = Rng::with_seed(1);
    for case in Case::all_in(&fixtures()) {
        // What follows the operator set is notes, without which the file is still whole.
        for length in (0..40).map(|_| random.usize(..case.onnx.len() - 100)) {
            assert!(inspect(&case.onnx[..length]).is_err(), "{} cut to {length}", case.name);
        }
    }
}

/// Where a byte is likely to be a number that shapes the graph: a small value after a small key.
/// Changing a weight or a name seldom reaches anything new.
fn structural_bytes(onnx: &[u8]) -> Vec<usize> {
    let is_number = |at: usize| matches!(onnx[at - 1], 0x08 | 0x10 | 0x18 | 0x40) && onnx[at] < 0x41;
    let is_raw_integer = |at: usize| onnx[at] != 0 && onnx[at + 1..].starts_with(&[0; 7]);
    (1..onnx.len()).filter(|&at| is_number(at) || is_raw_integer(at)).collect()
}

/// ONNX has no checksum, so a changed file may still be a model. `CXR_EVAL_ROUNDS` asks for a longer search.
#[test]
fn a_changed_file_runs_or_is_refused() {
    let rounds = std::env::var("CXR_EVAL_ROUNDS").map_or(25, |rounds| rounds.parse().unwrap());
    let (mut refused, mut panics) = (0, Vec::new());
    for case in Case::all_in(&fixtures()) {
        let structural = structural_bytes(&case.onnx);
        for seed in 0..rounds {
            let (mut random, mut onnx) = (Rng::with_seed(seed), case.onnx.clone());
            for _ in 0..random.u8(1..=2) {
                let (at, byte) = match random.u8(..4) {
                    0 => (random.usize(..onnx.len()), random.u8(..)),
                    _ => (
                        *random.choice(&structural).unwrap(),
                        *random.choice(&[0, 0, 1, 2, 3, 4, 7, 9, 127]).unwrap(),
                    ),
                };
                onnx[at] = byte;
            }
            match panic::catch_unwind(|| Model::load(&onnx, &[], case.shape)?.run(&case.input)) {
                Ok(outcome) => refused += usize::from(outcome.is_err()),
                Err(_) => panics.push(format!("{} with seed {seed}", case.name)),
            }
        }
    }
    assert!(panics.is_empty(), "{panics:#?}");
    assert!(refused > 0);
}
