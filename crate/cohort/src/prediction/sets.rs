//! One file's records as a set of scores for each model and run, with one value for each case.

use std::collections::BTreeMap;

use super::{Head, Predictions, reduce_choices};
use crate::cohort::{Output, PredictionSet};
use crate::distinct::{Distinct, Groups};
use crate::error::{Choice, InputError, quoted};
use crate::ids::Found;
use crate::ledger::LeftOutReason;
use crate::limits::{MAX_CELLS, MAX_RUNS, within};
use crate::reading::{Reading, Reduce, ScoreKind, file_name};
use crate::truth::{Truth, disagreement};

/// A set before the cohort's cases are settled.
pub(crate) struct Draft {
    pub file: usize,
    pub head: usize,
    /// Empty until [`name_sets`] if nothing in the file names it.
    pub model: String,
    pub named_after_file: bool,
    pub run: Option<String>,
    /// The records of each case of the truth.
    pub records: Groups,
}

impl Predictions<'_> {
    /// The records of each model and run, sorted by name, with numbers in their numerical order.
    pub fn drafts(
        &mut self,
        file: usize,
        truth: &Truth<'_>,
        reading: &Reading,
    ) -> Result<Vec<Draft>, InputError> {
        let table = self.columns.table;
        let mut groups: BTreeMap<_, Vec<(u32, u32)>> = BTreeMap::new();
        for record in 0..self.records.count() as u32 {
            let row = self.records.row(record);
            let (None, Found::One(case, _)) = (self.records.excluded[row], self.link.found[row]) else {
                continue;
            };
            let name = |column: Option<usize>| match column.map(|column| (column, table.cell(row, column))) {
                Some((column, "")) => Err(table.cell_error(
                    row,
                    column,
                    "This cell is blank.".to_owned(),
                    "Name the row's model or run.",
                )),
                cell => Ok(cell.map(|(_, name)| (name.parse::<u64>().ok(), name))),
            };
            if truth.exclusion(case as usize).is_none() {
                groups
                    .entry((name(self.columns.model)?, name(self.columns.run)?))
                    .or_default()
                    .push((case, record));
            }
        }
        if groups.is_empty() {
            groups.insert((None, None), Vec::new());
        }
        let sets = groups.len() * self.heads.len();
        within(table.file(), sets, MAX_RUNS, "models and runs")?;
        within(table.file(), sets.saturating_mul(truth.case_count()), MAX_CELLS, "scores")?;
        let mut drafts = Vec::new();
        for head in 0..self.heads.len() {
            for (&(model, run), members) in &groups {
                let names = [model.map(|name| name.1), self.heads[head].model.as_deref()];
                let model = names.into_iter().flatten().collect::<Vec<_>>().join(" ");
                let records =
                    self.usable(head, &Groups::new(truth.case_count(), members.clone()), truth, reading)?;
                drafts.push(Draft {
                    file,
                    head,
                    model,
                    named_after_file: false,
                    run: run.map(|name| name.1.to_owned()),
                    records,
                });
            }
        }
        Ok(drafts)
    }

    /// Drops repeats and records with a missing score. Refuses repeats that differ, and asks how to reduce.
    fn usable(
        &mut self,
        head: usize,
        all: &Groups,
        truth: &Truth<'_>,
        reading: &Reading,
    ) -> Result<Groups, InputError> {
        let needed = self.heads[head].needed_outputs();
        let mut kept = Vec::new();
        for case in 0..all.count() {
            let records = match all.of(case) {
                several @ [_, _, ..] => &self.without_repeats(several, &needed, truth, case, reading)?,
                one => one,
            };
            for &record in records {
                if needed.iter().any(|&output| self.scores.outputs[output].values[record as usize].is_nan()) {
                    self.dropped[record as usize] = Some(LeftOutReason::MissingScore);
                } else {
                    kept.push((case as u32, record));
                }
            }
        }
        Ok(Groups::new(all.count(), kept))
    }

    fn without_repeats(
        &mut self,
        records: &[u32],
        outputs: &[usize],
        truth: &Truth<'_>,
        case: usize,
        reading: &Reading,
    ) -> Result<Vec<u32>, InputError> {
        let table = self.columns.table;
        // Where the file's only id is the study's, its rows are that study's images.
        let is_per_study = self.link.column == self.id_column() && !self.link.is_indirect;
        if reading.reduce.is_some() && (is_per_study || self.id_column().is_none()) {
            return Ok(records.to_vec());
        }
        let id_column = self.id_column();
        let ids = Distinct::new(
            records
                .iter()
                .map(|&record| id_column.map_or("", |column| table.cell(self.records.row(record), column))),
        );
        let mut firsts: Vec<u32> = Vec::new();
        for (&record, &id) in records.iter().zip(&ids.of_row) {
            let Some(&first) = firsts.get(id as usize) else {
                firsts.push(record);
                continue;
            };
            let mut outputs = outputs.iter().map(|&output| &self.scores.outputs[output]);
            if let Some(output) = outputs.find(|output| {
                output.values[first as usize].to_bits() != output.values[record as usize].to_bits()
            }) {
                let rows = [first, record].map(|record| self.records.row(record));
                let fix = "Remove one of them, or say which column names the model or run, or how several scores become one.";
                return Err(disagreement(table, id_column, rows, output.column, fix)
                    .asking(self.explanations(rows, is_per_study)));
            }
            self.dropped[record as usize] = Some(LeftOutReason::Repeated);
        }
        if let ([first, second, ..], None) = (&firsts[..], reading.reduce) {
            let problem = format!(
                "This row and line {} are both scores for {} of the truth.",
                table.line(self.records.row(*first)),
                quoted(&truth.id(case))
            );
            let fix = "Say how the scores of several images become one.";
            return Err(table
                .cell_error(self.records.row(*second), id_column.unwrap_or(0), problem, fix)
                .asking(reduce_choices()));
        }
        Ok(firsts)
    }

    /// What could account for two rows of one id: a column of few values in which they differ, or two images.
    fn explanations(&self, [first, second]: [usize; 2], is_per_study: bool) -> Vec<Choice> {
        let table = self.columns.table;
        let has_few_values =
            |column| Distinct::up_to(100.min(table.row_count() / 2), table.cells(column)).is_some();
        let differing = (0..table.width()).filter(|&column| {
            let is_score =
                self.layout.value_columns().contains(&column) || table.column(column).name.mark.is_some();
            !is_score && table.cell(first, column) != table.cell(second, column) && has_few_values(column)
        });
        let roles = [("model", "model_column", self.columns.model), ("run", "run_column", self.columns.run)];
        let mut choices = Vec::new();
        for name in differing.take(5).map(|column| table.name(column)) {
            let open = roles.iter().filter(|(.., column)| column.is_none());
            choices.extend(open.map(|(what, field, _)| {
                Choice::text(&format!("{} names the {what}", quoted(name)), field, name)
            }));
        }
        choices.extend(reduce_choices().into_iter().filter(|_| is_per_study));
        choices
    }

    /// The finished sets of this file, for the cohort's cases and classes. It takes the file's values.
    pub fn finish(
        &mut self,
        drafts: &[&Draft],
        classes: &[usize],
        reduce: Option<Reduce>,
    ) -> Vec<PredictionSet> {
        let mut sets: Vec<PredictionSet> =
            drafts.iter().map(|draft| start_set(draft, &self.heads[draft.head], classes, reduce)).collect();
        if reduce == Some(Reduce::Max) {
            self.heads.iter().for_each(|head| to_log_probabilities(head, drafts, &mut self.scores));
        }
        let chosen: Vec<Option<Groups>> =
            drafts.iter().map(|draft| self.most_positive(draft, classes, reduce)).collect();
        for (at, output) in self.scores.outputs.iter_mut().enumerate() {
            let source = std::mem::take(&mut output.values);
            for ((set, draft), chosen) in sets.iter_mut().zip(drafts).zip(&chosen) {
                let (head, records) = (&self.heads[draft.head], chosen.as_ref().unwrap_or(&draft.records));
                if !head.outputs.contains(&at) {
                    continue;
                }
                let values: Vec<f64> =
                    (0..records.count()).map(|case| reduced(records.of(case), &source, reduce)).collect();
                if values.iter().zip(&set.present).any(|(value, &present)| present && value.is_nan()) {
                    continue;
                }
                for (slot, _) in set
                    .class_output
                    .iter_mut()
                    .zip(classes)
                    .filter(|(_, class)| head.class_output[**class] == Some(at))
                {
                    *slot = set.outputs.len();
                }
                set.outputs.push(Output { name: output.name.clone(), values });
            }
        }
        sets
    }

    /// For one class among exclusive outputs, the maximum is the whole record that most favours it.
    fn most_positive(&self, draft: &Draft, classes: &[usize], reduce: Option<Reduce>) -> Option<Groups> {
        let head = &self.heads[draft.head];
        let (&[class], Some(Reduce::Max), true) = (classes, reduce, head.exclusive) else { return None };
        let value = |output: usize, record: u32| self.scores.outputs[output].values[record as usize];
        let own = head.class_output[class]?;
        let order = |a: &u32, b: &u32| {
            let others = head.outputs.iter().map(|&output| value(output, *b).total_cmp(&value(output, *a)));
            others.fold(value(own, *a).total_cmp(&value(own, *b)), std::cmp::Ordering::then)
        };
        let best = |case: usize| Some((case as u32, draft.records.of(case).iter().copied().max_by(order)?));
        Some(Groups::new(draft.records.count(), (0..draft.records.count()).filter_map(best).collect()))
    }
}

fn start_set(draft: &Draft, head: &Head, classes: &[usize], reduce: Option<Reduce>) -> PredictionSet {
    let sizes = (0..draft.records.count()).map(|case| draft.records.of(case).len());
    let is_averaged = reduce == Some(Reduce::Mean) && sizes.clone().any(|size| size > 1);
    PredictionSet {
        model: draft.model.clone(),
        named_after_file: draft.named_after_file,
        run: draft.run.clone(),
        file: draft.file,
        kind: if is_averaged && head.kind == ScoreKind::Decision { ScoreKind::Score } else { head.kind },
        exclusive: head.exclusive,
        outputs: Vec::new(),
        class_output: vec![0; classes.len()],
        present: sizes.map(|size| size > 0).collect(),
    }
}

/// The logits of a softmax can be compared across images only after each image's are normalised.
fn to_log_probabilities(head: &Head, drafts: &[&Draft], scores: &mut super::Scores) {
    if !head.exclusive || head.kind != ScoreKind::Logit {
        return;
    }
    let cases = drafts.iter().flat_map(|draft| (0..draft.records.count()).map(|case| draft.records.of(case)));
    for record in cases.filter(|records| records.len() > 1).flatten().map(|&record| record as usize) {
        let logits = head.outputs.iter().map(|&output| scores.outputs[output].values[record]);
        let highest = logits.clone().fold(f64::NEG_INFINITY, f64::max);
        let total = highest + libm::log(logits.map(|logit| libm::exp(logit - highest)).sum());
        head.outputs.iter().for_each(|&output| scores.outputs[output].values[record] -= total);
    }
}

fn reduced(records: &[u32], source: &[f64], reduce: Option<Reduce>) -> f64 {
    match records {
        [] => f64::NAN,
        &[record] => source[record as usize],
        _ => {
            // Sorted, so that the sum does not depend on the order of the rows.
            let mut values: Vec<f64> = records.iter().map(|&record| source[record as usize]).collect();
            values.sort_by(f64::total_cmp);
            let mean = || (values.iter().sum::<f64>() / values.len() as f64).clamp(f64::MIN, f64::MAX);
            if reduce == Some(Reduce::Mean) { mean() } else { values[values.len() - 1] }
        }
    }
}

/// Names the sets that their files leave unnamed. `files` holds the file names.
pub(crate) fn name_sets(drafts: &mut [Draft], files: &[&str], reading: &Reading) {
    let stems: Vec<&str> = files.iter().map(|file| file_stem(file)).collect();
    let are_runs = reading.runs && files.len() > 1;
    let mut taken: Vec<(String, usize)> = Vec::new();
    for draft in drafts {
        if draft.model.is_empty() {
            draft.model = if are_runs { common_start(&stems) } else { stems[draft.file] }.to_owned();
            draft.named_after_file = true;
        }
        if are_runs {
            let number = draft.file + 1;
            draft.run = Some(draft.run.as_ref().map_or(number.to_string(), |run| format!("{number}: {run}")));
        } else if taken.iter().any(|(model, file)| *model == draft.model && *file != draft.file) {
            draft.model = format!("{} ({})", draft.model, draft.file + 1);
        } else {
            taken.push((draft.model.clone(), draft.file));
        }
    }
}

fn file_stem(file: &str) -> &str {
    let name = file_name(file);
    let name = name
        .strip_suffix(".gz")
        .or_else(|| name.strip_suffix(".zip").filter(|rest| rest.ends_with(".csv")))
        .unwrap_or(name);
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
}

/// What the names of runs share, without the start of a run's number.
fn common_start<'a>(stems: &[&'a str]) -> &'a str {
    let first = stems[0];
    let differs = |&(at, c): &(usize, char)| stems.iter().any(|stem| !stem[at..].starts_with(c));
    let Some((at, _)) = first.char_indices().find(differs) else { return first };
    let shared =
        first[..at].trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches(['-', '_', ' ', '.']);
    if shared.is_empty() { "model" } else { shared }
}
