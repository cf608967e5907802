//! Cases that a script of tests/oracle writes as the test runs. Each may be refused, but none may be wrong.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cxr_inference::{Model, ModelError};

use crate::case::{Case, difference};

/// Runs `SCRIPT FOLDER ARGUMENTS`. Without Python the test fails, as it would have compared nothing.
pub fn cases(script: &str, arguments: &[String]) -> impl Iterator<Item = Case> + use<> {
    let installed = || env::home_dir().unwrap().join(".cache/cxr-eval/oracle/bin/python");
    let python = env::var_os("CXR_EVAL_PYTHON").map_or_else(installed, PathBuf::from);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(script);
    fs::remove_dir_all(&folder).ok();
    fs::create_dir_all(&folder).unwrap();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/oracle/{script}.py"));
    let status = Command::new(python).arg("-B").args([&script, &folder]).args(arguments).status();
    let advice = "use npm test, or set CXR_EVAL_PYTHON to a Python with tests/oracle/requirements.txt";
    assert!(status.expect(advice).success());
    Case::all_in(&folder)
}

#[derive(Default)]
pub struct Tally {
    pub right: usize,
    /// The names of the refused cases, by the operator that the refusal names.
    pub refused: BTreeMap<String, Vec<String>>,
    pub wrong: Vec<String>,
}

impl Tally {
    pub fn add(&mut self, case: &Case, tolerance: f32, load: impl Fn() -> Result<Model, ModelError>) {
        let run = || load()?.run(&case.input).map(|outputs| difference(&outputs, &case.expected));
        match catch_unwind(AssertUnwindSafe(run)) {
            Ok(Ok(difference)) if difference <= tolerance => self.right += 1,
            Ok(Ok(difference)) => self.wrong.push(format!("{}: off by {difference}", case.name)),
            Ok(Err(error)) => self.refused.entry(cause(&error)).or_default().push(case.name.clone()),
            Err(_) => self.wrong.push(format!("{}: panicked", case.name)),
        }
    }

    pub fn refusals(&self) -> usize {
        self.refused.values().map(Vec::len).sum()
    }

    pub fn print(&self, title: &str) {
        println!("{title}: {} right, {} refused, {} wrong", self.right, self.refusals(), self.wrong.len());
        for (cause, names) in &self.refused {
            println!(
                "  {} refused for {cause}, such as {}",
                names.len(),
                names[..names.len().min(5)].join(", ")
            );
        }
        self.wrong.iter().for_each(|case| println!("  wrong: {case}"));
    }
}

fn cause(error: &ModelError) -> String {
    match error {
        ModelError::Unsupported(operators) => operators[0].operator.clone(),
        ModelError::Step { step, .. } | ModelError::Selection { step } => {
            step.rsplit('(').next().unwrap().trim_end_matches(')').into()
        }
        other => other.to_string(),
    }
}
