//! The parity check: our outputs against reference scores from the model's author.

use std::collections::{BTreeMap, BTreeSet};

use cxr_imaging::Activation;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::activation::{activate, is_fraction};
use crate::table::{NumberRow, NumberTable};
use crate::{Records, RunError, RunPlan};

/// What rounding and another inference engine explain.
const SAME: f64 = 1e-3;
/// What another decoder or library version explains, in logits. That is 0.02 at a probability of one half.
const CLOSE: f64 = 0.08;
/// What writing a probability with two decimals explains.
const ROUNDED: f64 = 0.005;

const LAYOUT: &str = "Each row is an image's file name, then one score per class.";

/// How our outputs compare with the author's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ParityVerdict {
    /// Every difference is at most 0.001.
    Same,
    /// Every difference is at most 0.08 in logits, or what that makes in probability.
    Close,
    /// The preprocessing, the model or the order of the classes is not the author's.
    Different,
}

/// The result of a parity check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ParityCheck {
    /// The verdict.
    pub verdict: ParityVerdict,
    /// The largest absolute difference.
    pub largest_difference: f64,
    /// What was compared and found, in sentences that hold no file name.
    pub summary: String,
    /// The image and class that agree least, with both values.
    pub worst: String,
}

/// The scores that a model's author got for some images.
pub struct ReferenceScores {
    name: String,
    table: NumberTable,
}

impl ReferenceScores {
    /// Reads a table of file names and scores. `name` is for messages.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, RunError> {
        let table = NumberTable::read(name, bytes, LAYOUT)?;
        if let Some(NumberRow { line, tag: Some(tag), .. }) = table.rows.first() {
            return Err(RunError::file(
                &format!("{name}, line {line}"),
                format!("\"{tag}\" is not a number. {LAYOUT}"),
            ));
        }
        Ok(Self { name: name.to_owned(), table })
    }

    /// Those of `ids` that the check needs.
    pub fn choose<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<Vec<&'a str>, RunError> {
        Ok(self.pairs(ids)?.into_iter().map(|(id, _)| id).collect())
    }

    /// Compares the records of the chosen images with their rows.
    pub fn compare(&self, plan: &RunPlan, records: &Records) -> Result<ParityCheck, RunError> {
        let (classes, by_position) = self.match_classes(plan)?;
        let pairs = self.pairs(records.keys().map(String::as_str))?;
        let probabilities =
            self.table.rows.iter().flat_map(|row| &row.values).all(|&value| is_fraction(value));
        let activation = if probabilities { plan.activation } else { Activation::None };

        let (mut largest_difference, mut furthest, mut worst) = (0.0_f64, -1.0, String::new());
        for (id, row) in &pairs {
            let record = &records[*id];
            if let Some(problem) = &record.problem {
                return Err(RunError::file(id, format!("the parity check needs this image. {problem}")));
            }
            let ours = activate(activation, &record.outputs);
            for (&class, theirs) in classes.iter().zip(&row.values) {
                let difference = (ours[class] - theirs).abs();
                // Near 0 and 1, a small difference in probability is a large one in logits.
                let middle = ours[class].midpoint(*theirs);
                let allowed =
                    if probabilities { (CLOSE * middle * (1.0 - middle)).max(ROUNDED) } else { CLOSE };
                largest_difference = largest_difference.max(difference);
                if difference / allowed > furthest {
                    furthest = difference / allowed;
                    worst = format!(
                        "{id}, {}: {:.6} here, {theirs:.6} in the reference.",
                        plan.classes()[class],
                        ours[class]
                    );
                }
            }
        }

        let (verdict, meaning) = if largest_difference <= SAME {
            (ParityVerdict::Same, "The model runs here as it does for its author.")
        } else if furthest <= 1.0 {
            (
                ParityVerdict::Close,
                "That is close, but more than rounding: the resampler or the grey conversion may differ.",
            )
        } else {
            (
                ParityVerdict::Different,
                "The preprocessing, the activation or the order of the classes is not the author's. Correct it before trusting a result.",
            )
        };
        let absent = match self.table.rows.len() - pairs.len() {
            0 => String::new(),
            rows => format!(
                " The images of {rows} of the reference's {} rows were not found.",
                self.table.rows.len()
            ),
        };
        let summary = format!(
            "On {} image{}, the {} differ from the reference scores by at most {largest_difference:.6}{}. {meaning}{absent}",
            pairs.len(),
            if pairs.len() == 1 { "" } else { "s" },
            if probabilities { "probabilities" } else { "raw outputs" },
            if by_position { ", with the columns taken in order" } else { "" },
        );
        Ok(ParityCheck { verdict, largest_difference, summary, worst })
    }

    /// Pairs rows with images: by the whole path, or else by a file name that only one of each has.
    fn pairs<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a str>,
    ) -> Result<Vec<(&'a str, &NumberRow)>, RunError> {
        let mut by_name: BTreeMap<&str, (BTreeSet<&'a str>, usize)> = BTreeMap::new();
        for row in &self.table.rows {
            by_name.entry(file_name(&row.key)).or_default().1 += 1;
        }
        for id in ids {
            by_name.entry(file_name(id)).and_modify(|(ids, _)| ids.extend([id]));
        }
        let find = |row: &NumberRow| {
            let (ids, rows) = &by_name[file_name(&row.key)];
            ids.get(row.key.as_str()).or(ids.first().filter(|_| (ids.len(), *rows) == (1, 1))).copied()
        };
        let pairs: Vec<_> = self.table.rows.iter().filter_map(|row| Some((find(row)?, row))).collect();
        if pairs.is_empty() {
            let cause = format!(
                "none of its images, such as \"{}\", is among those given. Add the author's reference images.",
                self.table.rows[0].key
            );
            return Err(RunError::file(&self.name, cause));
        }
        Ok(pairs)
    }

    /// The class of each column, and whether they had to be matched by position.
    fn match_classes(&self, plan: &RunPlan) -> Result<(Vec<usize>, bool), RunError> {
        let class_of =
            |column: &String| plan.classes().iter().position(|class| class.eq_ignore_ascii_case(column));
        let named: Vec<usize> = self.table.columns.iter().filter_map(class_of).collect();
        if named.len() == self.table.columns.len() {
            return Ok((named, false));
        }
        if named.is_empty() && self.table.columns.len() == plan.named().count() {
            return Ok((plan.named().map(|(at, _)| at).collect(), true));
        }
        if named.is_empty() && self.table.columns.len() == plan.classes().len() {
            return Ok(((0..self.table.columns.len()).collect(), true));
        }
        let cause = format!(
            "its {} score columns do not match the model's {} outputs by name. Give the outputs the names of those columns.",
            self.table.columns.len(),
            plan.classes().len()
        );
        Err(RunError::file(&self.name, cause))
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
