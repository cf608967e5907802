//! One file's records as a set of scores for each model and run, with one value for each case.

use std::collections::BTreeMap;

use cxr_table::{Choice, Distinct, Groups, InputError, MAX_RUNS, MAX_SCORES, file_name, quoted, within};

use crate::interpret::{Predictions, Truth, disagreement};
use crate::link::Found;
use crate::read::{Side, meeting_any};
use crate::reading::{Answer, ColumnRole, Each, FileAnswer, Reading, reduce_choices};
use crate::terms::FailureReason;

/// The records of one run of one model.
#[derive(Default)]
pub(crate) struct SetRecords {
    pub file: usize,
    pub head: usize,
    /// Empty until [`name_sets`] if nothing in the file names it.
    pub model: String,
    pub named_after_file: bool,
    pub run: Option<String>,
    /// The records of each case of the truth: those with a score or, if none has, those without.
    pub records: Groups,
    pub coverage: Vec<Coverage>,
    /// The records that only say again what another does.
    pub repeats: Vec<u32>,
}

/// What a run made of a case.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Coverage {
    Scored,
    /// Scored, though not from all its images.
    Partial,
    Failed(FailureReason),
    /// It has no record. It may yet turn out to have failed, or to be unlisted.
    Absent,
}

impl Coverage {
    pub fn is_scored(self) -> bool {
        matches!(self, Self::Scored | Self::Partial)
    }

    pub fn failure(self) -> Option<FailureReason> {
        if let Self::Failed(reason) = self { Some(reason) } else { None }
    }
}

impl Predictions<'_> {
    /// The records of each model and run, sorted by name, with numbers in their numerical order.
    pub fn sets(
        &self,
        file: usize,
        truth: &Truth<'_>,
        reading: &Reading,
    ) -> Result<Vec<SetRecords>, InputError> {
        let table = self.columns.table;
        let mut groups: BTreeMap<_, Vec<(u32, u32)>> = BTreeMap::new();
        for record in 0..self.records.count() as u32 {
            let row = self.records.row(record);
            let (None, Found::One(case, _)) = (self.records.excluded[row], self.link.found[row]) else {
                continue;
            };
            let name = |column: Option<usize>| match column.map(|column| (column, table.cell(row, column))) {
                Some((column, "")) => {
                    Err(table.cell_error(row, column, "This cell is blank.", "Name the row's model or run."))
                }
                cell => Ok(cell.map(|(_, name)| (name.parse::<u64>().ok(), name))),
            };
            if truth.exclusion(case as usize).is_none() {
                let names = (name(self.columns.model)?, name(self.columns.run)?);
                groups.entry(names).or_default().push((case, record));
            }
        }
        if groups.is_empty() {
            groups.insert((None, None), Vec::new());
        }
        let count = groups.len() * self.heads.len();
        within(table.file(), count, MAX_RUNS, "models and runs")?;
        within(table.file(), count.saturating_mul(truth.case_count()), MAX_SCORES, "scores")?;
        let failed_rows = meeting_any(truth.table(), &reading.failed_when, Some(table));
        let mut sets = Vec::new();
        for head in 0..self.heads.len() {
            for (&(model, run), members) in &groups {
                let names = [model.map(|name| name.1), self.heads[head].model.as_deref()];
                let model = names.into_iter().flatten().collect::<Vec<_>>().join(" ");
                let all = Groups::new(truth.case_count(), members.clone());
                let run = run.map(|name| name.1.to_owned());
                sets.push(SetRecords {
                    file,
                    model,
                    run,
                    ..self.usable(head, &all, &failed_rows, truth, reading)?
                });
            }
        }
        Ok(sets)
    }

    /// Drops repeats and records without a score. Refuses repeats that differ, and asks how to reduce.
    /// `failed_rows` are the rows of the truth whose status says so.
    fn usable(
        &self,
        head: usize,
        all: &Groups,
        failed_rows: &[bool],
        truth: &Truth<'_>,
        reading: &Reading,
    ) -> Result<SetRecords, InputError> {
        let (needed, exclusive) = (self.heads[head].needed_outputs(), self.heads[head].exclusive);
        let (mut kept, mut coverage, mut repeats) = (Vec::new(), Vec::with_capacity(all.count()), Vec::new());
        for case in 0..all.count() {
            let records = match all.of(case) {
                several @ [_, _, ..] => &self.without_repeats(several, &needed, truth, case, reading)?,
                one => one,
            };
            repeats.extend(all.of(case).iter().filter(|record| records.binary_search(record).is_err()));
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
            let usable = records.iter().filter(|&&record| !is_scored || failure(record).is_none());
            kept.extend(usable.map(|&record| (case as u32, record)));
            coverage.push(match (is_scored, worst) {
                (true, None) => Coverage::Scored,
                (true, Some(_)) => Coverage::Partial,
                (false, worst) => worst.map_or(Coverage::Absent, Coverage::Failed),
            });
        }
        Ok(SetRecords {
            head,
            records: Groups::new(all.count(), kept),
            coverage,
            repeats,
            ..SetRecords::default()
        })
    }

    fn without_repeats(
        &self,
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
        let ids = Distinct::new(records.iter().map(|&record| self.id(self.records.row(record))));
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
        }
        if let ([first, second, ..], None) = (&firsts[..], reading.reduce) {
            let problem = format!(
                "This row and {} are both scores for {} of the truth.",
                table.cite(self.records.row(*first), self.records.row(*second)),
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
        let mut choices = Vec::new();
        for name in differing.take(5).map(|column| table.name(column)) {
            let roles = [
                ("model", Answer::ModelColumn(name), self.columns.model),
                ("run", Answer::RunColumn(name), self.columns.run),
            ];
            let open = roles.into_iter().filter(|(.., column)| column.is_none());
            choices.extend(
                open.map(|(what, answer, _)| answer.choice(&format!("{} names the {what}", quoted(name)))),
            );
        }
        choices.extend(reduce_choices().into_iter().filter(|_| is_per_study));
        if let (Side::Both, [(_, id), others @ ..]) = (self.columns.side, &self.columns.ids[..]) {
            let role = if self.columns.patient.is_none() && others.is_empty() {
                ColumnRole::Patient
            } else {
                ColumnRole::Other
            };
            let own =
                FileAnswer::Roles(Each(&[table.name(*id)], role)).choice(table, "Each row is another case");
            choices.extend(self.columns.chosen[*id].is_none().then_some(own));
        }
        choices
    }
}

/// Names the sets that their files leave unnamed. `files` holds the file names.
pub(crate) fn name_sets(sets: &mut [SetRecords], files: &[&str], reading: &Reading) {
    let stems: Vec<&str> = files.iter().map(|file| file_stem(file)).collect();
    let are_runs = reading.runs && files.len() > 1;
    let mut taken: Vec<(String, usize)> = Vec::new();
    for set in sets {
        if set.model.is_empty() {
            set.model = if are_runs { common_start(&stems) } else { stems[set.file] }.to_owned();
            set.named_after_file = true;
        }
        if are_runs {
            let number = set.file + 1;
            set.run = Some(set.run.as_ref().map_or(number.to_string(), |run| format!("{number}: {run}")));
        } else if taken.iter().any(|(model, file)| *model == set.model && *file != set.file) {
            set.model = format!("{} ({})", set.model, set.file + 1);
        } else {
            taken.push((set.model.clone(), set.file));
        }
    }
}

/// The name that a file gives its model.
pub fn file_stem(file: &str) -> &str {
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
