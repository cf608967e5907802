//! `cxr_eval._native`: the command `score` and the steps, for tables that may lie in memory.

#![forbid(unsafe_code)]

mod flags;

use std::cell::RefCell;
use std::path::PathBuf;

use clap::ValueEnum;
use cxr_cohort::merge_patch;
use cxr_eval::failure::Failure;
use cxr_eval::format::Format;
use cxr_eval::score::{Caller, Given, Tables};
use cxr_eval::{input, output, step};
use cxr_evaluation::{Block, Evaluation, ExportForm, Protocol, Step, StepFile, StepOutcome, from_json_value};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde_json::{Value, json};

use crate::flags::Setting;

pyo3::import_exception!(cxr_eval.errors, Refusal);
pyo3::import_exception!(cxr_eval.errors, CriterionNotMet);

/// A label such as `warning`, and the text that the command line would write after it.
type Remark = (String, String);

/// A path, the bytes that it stands for if it is no file, and a name for its model.
type Table<'py> = (PathBuf, Option<Bound<'py, PyBytes>>, Option<String>);

enum Found {
    Scored(Box<Evaluation>),
    Step(Box<StepOutcome>),
}

/// What a call found.
#[pyclass(frozen, module = "cxr_eval._native")]
struct Outcome {
    found: Found,
    #[pyo3(get)]
    remarks: Vec<Remark>,
}

#[pymethods]
impl Outcome {
    /// What `--format` would write.
    fn export(&self, py: Python, format: &str) -> PyResult<Vec<u8>> {
        let format = Format::from_str(format, true).map_err(Refusal::new_err)?;
        Ok(py.detach(|| match &self.found {
            Found::Scored(evaluation) => format.of_evaluation(evaluation),
            Found::Step(outcome) => format.of_step(outcome),
        }))
    }

    /// The other tables that it gives, by kind.
    fn made(&self) -> Vec<(&'static str, String)> {
        match &self.found {
            Found::Scored(evaluation) => vec![("comparisons", evaluation.export(ExportForm::ComparisonsCsv))],
            Found::Step(outcome) => outcome.files.iter().map(|file| (file.kind, file.text.clone())).collect(),
        }
    }

    fn alarm(&self) -> Option<String> {
        if let Found::Step(outcome) = &self.found { outcome.alarm.clone() } else { None }
    }
}

fn raised(failure: Failure) -> PyErr {
    match failure {
        Failure::Criterion(text) => CriterionNotMet::new_err(text),
        Failure::Refused(text) | Failure::Usage(text) => Refusal::new_err(text),
    }
}

fn given(tables: Vec<Table>) -> Vec<Given> {
    let given =
        |(path, bytes, label): Table| Given { path, bytes: bytes.map(|own| own.as_bytes().into()), label };
    tables.into_iter().map(given).collect()
}

#[pyfunction]
fn score(py: Python, flags: Vec<(String, Setting)>, tables: Vec<Table>) -> PyResult<Outcome> {
    let (args, given) = (flags::parse(flags).map_err(Refusal::new_err)?, given(tables));
    let scored = py.detach(|| {
        let remarks = RefCell::new(Vec::new());
        let tell = |label: &str, text: &str| remarks.borrow_mut().push((label.to_owned(), text.to_owned()));
        let evaluation =
            cxr_eval::score::evaluate(args, &Caller { given: &given, tell: &tell, prints: false })?;
        Ok(Outcome { found: Found::Scored(Box::new(evaluation)), remarks: remarks.into_inner() })
    });
    scored.map_err(raised)
}

/// `slots` follow `tables`. `patches` are JSON merge patches of the protocol.
#[pyfunction]
fn run_step(
    py: Python,
    name: &str,
    slots: Vec<String>,
    tables: Vec<Table>,
    protocol: PathBuf,
    patches: Vec<String>,
) -> PyResult<Outcome> {
    let given = given(tables);
    let outcome = py.detach(|| {
        let mut fields = json!(input::protocol(&protocol)?);
        for patch in patches {
            merge_patch(&mut fields, &patch.parse::<Value>().map_err(Failure::refused)?);
        }
        let protocol: Protocol = from_json_value(fields).map_err(Failure::Usage)?;
        let (tables, mut files) = (Tables::new(&given), Vec::new());
        for (slot, own) in slots.into_iter().zip(&given) {
            let slot = from_json_value(slot.into()).map_err(Failure::Usage)?;
            let paths = if own.bytes.is_some() { vec![own.path.clone()] } else { step::files_at(&own.path)? };
            for path in paths {
                files.push(StepFile {
                    slot,
                    bytes: tables.bytes(&path)?,
                    name: path.to_string_lossy().into(),
                });
            }
        }
        Ok(from_json_value::<Step>(name.into()).map_err(Failure::Usage)?.run(files, &protocol)?)
    });
    let outcome = outcome.map_err(raised)?;
    let mut remarks =
        Vec::from_iter(step::guess_lines(&outcome.guesses).into_iter().map(|line| ("guess".into(), line)));
    remarks.extend(outcome.remarks.iter().map(|remark| ("ledger".into(), remark.clone())));
    for block in outcome.document.sections.iter().flat_map(|section| &section.blocks) {
        if let Block::Warnings { lines } = block {
            remarks.extend(lines.iter().map(|line| (output::label_of(line).into(), line.text.clone())));
        }
    }
    Ok(Outcome { found: Found::Step(Box::new(outcome)), remarks })
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Outcome, run_step, score};
}
