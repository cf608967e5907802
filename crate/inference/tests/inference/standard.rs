//! Every operator against the ONNX standard: a step may be refused, but must never give other numbers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use cxr_inference::Kernels;

use crate::case::{Case, difference};

#[test]
fn each_operator_is_right_or_refused() {
    let Some(python) = env::var_os("CXR_EVAL_PYTHON") else {
        return eprintln!("SKIPPED: set CXR_EVAL_PYTHON to a Python with tests/oracle/requirements.txt");
    };
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("standard");
    fs::remove_dir_all(&folder).ok();
    fs::create_dir_all(&folder).unwrap();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/oracle/models_standard.py");
    assert!(Command::new(python).arg("-B").args([&script, &folder]).status().unwrap().success());

    let (mut right, mut refused, mut wrong) = (0, 0, Vec::new());
    for case in Case::all_in(&folder) {
        let run = || {
            let outputs = case.load(Kernels::Fastest)?.run(&case.input);
            outputs.map(|outputs| difference(&outputs, &case.expected))
        };
        match catch_unwind(AssertUnwindSafe(run)) {
            // The standard's own tolerance: some of its answers have four digits.
            Ok(Ok(..=1e-3)) => right += 1,
            Ok(Ok(difference)) => wrong.push(format!("{}: off by {difference}", case.name)),
            Ok(Err(_)) => refused += 1,
            Err(_) => wrong.push(format!("{}: panicked", case.name)),
        }
    }
    println!("{right} cases of the standard are right, and {refused} are refused");
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(right > 2000, "too many are refused");
}
