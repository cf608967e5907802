//! A run saved as it goes, in JSON Lines: a heading, then one line per file.

use std::io::{BufRead, Read};

use cxr_imaging::{Recipe, RecipeOutput};
use cxr_saved::{Format, SavedFault, sha256};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Fingerprint, ImageRecord, Records, RunError, RunPlan, limits};

const SAVED: Format = Format {
    name: "cxr-eval-partial-run",
    noun: "partial run",
    version: 2,
    max_bytes: usize::MAX,
    sealed: false,
};
/// Each record's line opens with this, then the first digits of the SHA-256 of the record's JSON.
const BEFORE_CHECK: &str = "{\"check\":\"";
const CHECK_DIGITS: usize = 8;
const BEFORE_RECORD: &str = "\",\"image\":";

/// The recipes that we make, and the field of each that was otherwise when version 1 was written.
const CORRECTED_SINCE_1: [(&str, &str); 2] =
    [("torchxrayvision", "intensity"), ("hugging-face", "exif_rotation")];

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Heading {
    #[serde(skip)]
    version: u64,
    sha256: Fingerprint,
    recipe: Recipe,
}

/// The records of a run so far, and what they were made with.
pub struct PartialRun {
    name: String,
    heading: Heading,
    records: Records,
}

impl PartialRun {
    /// The first line of a partial run.
    pub fn heading(fingerprint: &Fingerprint, plan: &RunPlan) -> String {
        let heading =
            Heading { version: SAVED.version, sha256: fingerprint.clone(), recipe: plan.recipe.clone() };
        format!("{}\n", SAVED.stamped(&heading))
    }

    /// The line to append for one file. A later line replaces an earlier one of the same id.
    pub fn line(record: &ImageRecord) -> String {
        let json = serde_json::to_string(record).expect("a record has only text keys");
        format!("{BEFORE_CHECK}{}{BEFORE_RECORD}{json}}}\n", &sha256(json.as_bytes())[..CHECK_DIGITS])
    }

    /// Whether a file that starts with these bytes was written as a partial run, whole or not.
    pub fn recognise(first_bytes: &[u8]) -> bool {
        first_bytes.starts_with(format!("{{\"format\":\"{}\"", SAVED.name).as_bytes())
    }

    /// Reads a partial run. A last line that was cut short is dropped; damage anywhere else is an error.
    pub fn read(name: &str, mut reader: impl BufRead) -> Result<Self, RunError> {
        let heading = next_line(name, &mut reader)?.unwrap_or_default();
        let heading = parse_heading(&heading).map_err(|cause| RunError::file(name, cause))?;
        let records = Self::read_records(name, reader, Some(heading.recipe.output.classes.len()))?;
        Ok(Self { name: name.to_owned(), heading, records })
    }

    /// Reads the lines that follow the heading. Each scored record must have `classes` outputs, if that is given.
    pub fn read_records(
        name: &str,
        mut reader: impl BufRead,
        classes: Option<usize>,
    ) -> Result<Records, RunError> {
        let mut records = Records::new();
        let (mut number, mut total) = (1, 0);
        while let Some(line) = next_line(name, &mut reader)? {
            number += 1;
            total += line.len() as u64;
            if total > limits::PARTIAL_RUN_BYTES || records.len() > limits::FILES {
                return Err(too_large(name));
            }
            let is_whole = |record: &ImageRecord| {
                record.outputs.iter().all(|output| output.is_finite())
                    && (record.problem.is_some()
                        || classes.is_none_or(|classes| record.outputs.len() == classes))
            };
            match parse_record(&line).filter(is_whole) {
                Some(record) => drop(records.insert(record.id.clone(), record)),
                None if !line.ends_with(b"\n") => {}
                None => {
                    let cause = format!(
                        "line {number} of this partial run is damaged. Delete that line, or start the run again."
                    );
                    return Err(RunError::file(name, cause));
                }
            }
        }
        Ok(records)
    }

    /// The recipe that the run followed.
    pub fn recipe(&self) -> &Recipe {
        &self.heading.recipe
    }

    /// Every record by id, unless the model or the recipe has changed. Class names and the activation may
    /// change, since records hold the outputs that come before them.
    pub fn resume(self, fingerprint: &Fingerprint, plan: &RunPlan) -> Result<Records, RunError> {
        let then = &self.heading.sha256;
        let mut changed = changed_steps(&self.heading.recipe, &plan.recipe);
        if self.heading.version == 1 && self.heading.recipe.name == plan.recipe.name {
            changed.retain(|field| !CORRECTED_SINCE_1.contains(&(&plan.recipe.name, field)));
        }
        let difference = if (&then.model, &then.weights) != (&fingerprint.model, &fingerprint.weights) {
            "another model".to_owned()
        } else if then.embeddings != fingerprint.embeddings {
            "other class embeddings".to_owned()
        } else if !changed.is_empty() || self.heading.recipe.output.classes.len() != plan.classes().len() {
            format!(
                "another recipe (it differs in {})",
                if changed.is_empty() { "output".into() } else { changed.join(", ") }
            )
        } else {
            return Ok(self.records);
        };
        let cause = format!(
            "this partial run was made with {difference}, so it cannot be continued. Go back to what it was made with, or start the run again."
        );
        Err(RunError::file(&self.name, cause))
    }
}

/// The fields that differ, among those that decide a record.
fn changed_steps(then: &Recipe, now: &Recipe) -> Vec<String> {
    let steps = |recipe: &Recipe| {
        let output =
            RecipeOutput { activation: None, fallback: None, classes: Vec::new(), ..recipe.output.clone() };
        match serde_json::to_value(Recipe { name: String::new(), output, ..recipe.clone() }) {
            Ok(Value::Object(fields)) => fields,
            _ => unreachable!("a recipe is a JSON object"),
        }
    };
    let now = steps(now);
    steps(then)
        .into_iter()
        .filter(|(field, value)| now.get(field) != Some(value))
        .map(|(field, _)| field)
        .collect()
}

fn next_line(name: &str, reader: &mut impl BufRead) -> Result<Option<Vec<u8>>, RunError> {
    let mut line = Vec::new();
    let count = reader
        .take(limits::PARTIAL_LINE_BYTES)
        .read_until(b'\n', &mut line)
        .map_err(|error| RunError::file(name, format!("cannot be read: {error}. Add it again.")))?;
    if count as u64 == limits::PARTIAL_LINE_BYTES {
        return Err(too_large(name));
    }
    Ok((count > 0).then_some(line))
}

fn too_large(name: &str) -> RunError {
    let (total, line) = (limits::PARTIAL_RUN_BYTES >> 20, limits::PARTIAL_LINE_BYTES >> 20);
    let cause = format!(
        "a partial run may hold {} files in {total} MB, and {line} MB in one line. Run fewer images at a time.",
        limits::FILES
    );
    RunError::file(name, cause)
}

fn parse_heading(line: &[u8]) -> Result<Heading, String> {
    let damaged =
        |cause: String| format!("line 1 of this partial run is damaged ({cause}). Start the run again.");
    let mut version = 0;
    let heading = SAVED.read_migrating(&String::from_utf8_lossy(line), |found, _| version = found);
    let heading: Heading = heading.map_err(|error| match error.fault {
        SavedFault::Newer(_) => error.to_string(),
        SavedFault::Field(cause) => damaged(cause),
        _ => "this is not a partial run, or its first line is damaged. Start the run again.".into(),
    })?;
    heading.recipe.validate().map_err(|error| damaged(error.to_string()))?;
    Ok(Heading { version, ..heading })
}

fn parse_record(line: &[u8]) -> Option<ImageRecord> {
    let line = str::from_utf8(line).ok()?.trim_end();
    let (check, rest) = line.strip_prefix(BEFORE_CHECK)?.split_at_checked(CHECK_DIGITS)?;
    let json = rest.strip_prefix(BEFORE_RECORD)?.strip_suffix('}')?;
    sha256(json.as_bytes()).starts_with(check).then(|| serde_json::from_str(json).ok())?
}
