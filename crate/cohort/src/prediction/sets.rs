//! One file's records as a set of scores for each model and run, with one value for each case.

use std::collections::BTreeMap;

use super::{Head, Predictions, reduce_choices};
use crate::cohort::{FailureReason, Output, PredictionSet};
use crate::distinct::{Distinct, Groups};
use crate::error::{Choice, InputError, quoted};
use crate::filter::meeting_any;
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
    /// The records of each case of the truth: those with a score or, if none has, those without.
    pub records: Groups,
    pub outcomes: Vec<Outcome>,
}

/// What a run made of a case.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Scored,
    /// Scored, though not from all its images.
    Partial,
    Failed(FailureReason),
    /// It has no record. It may yet turn out to have failed, or to be unlisted.
    Absent,
}

impl Outcome {
    pub fn is_scored(self) -> bool {
        matches!(self, Self::Scored | Self::Partial)
    }

    pub fn failure(self) -> Option<FailureReason> {
        if let Self::Failed(reason) = self { Some(reason) } else { None }
    }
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
        let failed_rows = meeting_any(truth.table(), &reading.failed_when, Some(table));
        let mut drafts = Vec::new();
        for head in 0..self.heads.len() {
            for (&(model, run), members) in &groups {
                let names = [model.map(|name| name.1), self.heads[head].model.as_deref()];
                let model = names.into_iter().flatten().collect::<Vec<_>>().join(" ");
                let all = Groups::new(truth.case_count(), members.clone());
                let (records, outcomes) = self.usable(head, &all, &failed_rows, truth, reading)?;
                drafts.push(Draft {
                    file,
                    head,
                    model,
                    named_after_file: false,
                    run: run.map(|name| name.1.to_owned()),
                    records,
                    outcomes,
                });
            }
        }
        Ok(drafts)
    }

    /// Drops repeats and records without a score. Refuses repeats that differ, and asks how to reduce.
    /// `failed_rows` are the rows of the truth whose status says so.
    fn usable(
        &mut self,
        head: usize,
        all: &Groups,
        failed_rows: &[bool],
        truth: &Truth<'_>,
        reading: &Reading,
    ) -> Result<(Groups, Vec<Outcome>), InputError> {
        let (needed, exclusive) = (self.heads[head].needed_outputs(), self.heads[head].exclusive);
        let (mut kept, mut outcomes) = (Vec::new(), Vec::with_capacity(all.count()));
        for case in 0..all.count() {
            let records = match all.of(case) {
                several @ [_, _, ..] => &self.without_repeats(several, &needed, truth, case, reading)?,
                one => one,
            };
            let has_failed = truth.rows.of(case).iter().any(|&row| failed_rows[row as usize]);
            let failure = |record: u32| {
                let mut blanks =
                    needed.iter().map(|&output| self.scores.outputs[output].values[record as usize].is_nan());
                let is_blank = if exclusive { blanks.any(|blank| blank) } else { blanks.all(|blank| blank) };
                is_blank.then(|| self.scores.failures[record as usize].unwrap_or(FailureReason::Blank))
            };
            let status = has_failed.then_some(FailureReason::Status);
            let worst = status.or(records.iter().filter_map(|&record| failure(record)).max());
            let is_scored = !has_failed && records.iter().any(|&record| failure(record).is_none());
            for &record in records {
                let is_usable = is_scored && failure(record).is_none();
                if is_usable || !is_scored {
                    kept.push((case as u32, record));
                }
                if !is_usable {
                    self.dropped[record as usize] = Some(LeftOutReason::MissingScore);
                }
            }
            outcomes.push(match (is_scored, worst) {
                (true, None) => Outcome::Scored,
                (true, Some(_)) => Outcome::Partial,
                (false, worst) => worst.map_or(Outcome::Absent, Outcome::Failed),
            });
        }
        Ok((Groups::new(all.count(), kept), outcomes))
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
            drafts.iter().map(|draft| self.most_positive(draft, reduce)).collect();
        for (at, output) in self.scores.outputs.iter_mut().enumerate() {
            let source = std::mem::take(&mut output.values);
            for ((set, draft), chosen) in sets.iter_mut().zip(drafts).zip(&chosen) {
                let (head, records) = (&self.heads[draft.head], chosen.as_ref().unwrap_or(&draft.records));
                if !head.outputs.contains(&at) {
                    continue;
                }
                let scored = |case: usize| set.present[case].then(|| records.of(case));
                let value = |case| scored(case).map_or(f64::NAN, |records| reduced(records, &source, reduce));
                let values: Vec<f64> = (0..records.count()).map(value).collect();
                let has_gaps =
                    values.iter().zip(&set.present).any(|(value, &present)| present && value.is_nan());
                if has_gaps && !head.class_output.contains(&Some(at)) {
                    continue;
                }
                let calls = output.calls.as_ref().map(|calls| {
                    let call = |case: usize| {
                        let own = scored(case)?.iter().filter_map(|&record| calls[record as usize]).max();
                        own.or((values[case] == f64::NEG_INFINITY).then_some(false))
                    };
                    (0..values.len()).map(call).collect()
                });
                for class in (0..classes.len()).filter(|&class| head.class_output[classes[class]] == Some(at))
                {
                    set.class_output[class] = set.outputs.len();
                    set.calls[class].clone_from(&calls);
                }
                set.outputs.push(Output { name: output.name.clone(), values });
            }
        }
        sets
    }

    /// For one class among exclusive outputs, the maximum is the whole record that most favours it.
    fn most_positive(&self, draft: &Draft, reduce: Option<Reduce>) -> Option<Groups> {
        let head = &self.heads[draft.head];
        let (&[own], Some(Reduce::Max), true) = (&head.scored_outputs()[..], reduce, head.exclusive) else {
            return None;
        };
        let value = |output: usize, record: u32| self.scores.outputs[output].values[record as usize];

        let order = |a: &u32, b: &u32| {
            let others = head.outputs.iter().map(|&output| value(output, *b).total_cmp(&value(output, *a)));
            others.fold(value(own, *a).total_cmp(&value(own, *b)), std::cmp::Ordering::then)
        };
        let best = |case: usize| Some((case as u32, draft.records.of(case).iter().copied().max_by(order)?));
        Some(Groups::new(draft.records.count(), (0..draft.records.count()).filter_map(best).collect()))
    }
}

fn start_set(draft: &Draft, head: &Head, classes: &[usize], reduce: Option<Reduce>) -> PredictionSet {
    let mut sizes = (0..draft.records.count()).map(|case| draft.records.of(case).len());
    let is_averaged = reduce == Some(Reduce::Mean) && sizes.any(|size| size > 1);
    PredictionSet {
        model: draft.model.clone(),
        named_after_file: draft.named_after_file,
        run: draft.run.clone(),
        file: draft.file,
        kind: if is_averaged && head.kind == ScoreKind::Decision { ScoreKind::Score } else { head.kind },
        exclusive: head.exclusive,
        outputs: Vec::new(),
        class_output: vec![0; classes.len()],
        has_class: classes.iter().map(|&class| head.class_output[class].is_some()).collect(),
        present: draft.outcomes.iter().map(|outcome| outcome.is_scored()).collect(),
        failures: draft.outcomes.iter().map(|outcome| outcome.failure()).collect(),
        calls: vec![None; classes.len()],
        lost_images: draft.outcomes.iter().filter(|&&outcome| outcome == Outcome::Partial).count() as u32,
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

/// The one value of a scored case. Without a record it is unlisted, and blanks give way to scores.
fn reduced(records: &[u32], source: &[f64], reduce: Option<Reduce>) -> f64 {
    let all = records.iter().map(|&record| source[record as usize]);
    match records {
        [] => f64::NEG_INFINITY,
        &[record] => source[record as usize],
        _ if !all.clone().any(f64::is_finite) => all.fold(f64::NAN, f64::max),
        _ => {
            // Sorted, so that the sum does not depend on the order of the rows.
            let mut values: Vec<f64> = all.filter(|value| value.is_finite()).collect();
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
