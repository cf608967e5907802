//! A cohort as a sample: the file that lists who was drawn, and columns of weights.

mod narrow;

use std::collections::{BTreeSet, HashMap, HashSet};

use cxr_table::{InputError, Source, Table, counted, joined_spellings, quoted, value_key};

use crate::cohort::Cohort;
use crate::link::ids::match_ids;
use crate::notice::caution::CohortWarningKind;
use crate::notice::{Caution, Notices};
use crate::read::{Side, choose_table};
use crate::reading::{Answer, LabelPolicy, Reading};
use crate::terms::{FailureReason, LeftOutReason};

/// The columns of a sample's file.
const SAMPLE_COLUMNS: [&str; 4] = ["id", "patient", "stratum", "weight"];

/// The stratum of the studies that had no usable score when the sample was drawn.
pub const FAILED_STRATUM: &str = "failed";

/// Beyond these, sums of weights would lose the lightest cases.
const WEIGHTS: std::ops::RangeInclusive<f64> = 1e-9..=1e9;

/// What became of a case that was drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// It is this case of the cohort.
    Read(usize),
    /// A filter or the split removed it.
    Filtered,
    /// Its labels are all blank or uncertain.
    Unreadable,
    /// The truth has no row for it, or says that nobody read it.
    Unread,
}

/// One row of a sample.
#[derive(Clone, Debug)]
pub struct Member {
    pub id: String,
    /// Empty without such a column.
    pub stratum: String,
    pub weight: f64,
    pub outcome: Outcome,
}

/// A sample beside its cohort.
#[derive(Clone, Debug)]
pub struct Drawn {
    /// Sorted by id.
    pub members: Vec<Member>,
    /// The cases of the first prediction file, drawn or not.
    pub predicted: u32,
}

impl Cohort {
    /// Keeps the cases that a sample lists, under its patients, and enters the others in the ledger.
    pub fn keep_drawn(&mut self, sample: &Source, reading: &Reading) -> Result<Drawn, InputError> {
        let table = choose_table(sample, Side::Truth, reading, &mut Notices::default())?;
        table.check()?;
        let [id, patient, stratum, weight] = SAMPLE_COLUMNS.map(|name| table.find(name));
        let Some((id, weight)) = id.zip(weight) else {
            let fix = "Give the file that was made when the sample was drawn: it has id, patient, stratum and weight.";
            return Err(table.error("This is no sample, as it lacks the column \"id\" or \"weight\".", fix));
        };
        [Some(id), patient, stratum, Some(weight)]
            .into_iter()
            .flatten()
            .try_for_each(|at| table.check_unique(at))?;
        check_ids(&table, id)?;
        let predicted = self.predicted_ids();
        let (outcomes, predicted) =
            (self.outcomes(&table.cells(id).collect::<Vec<_>>(), &predicted), predicted.len());

        let names = stratum.map_or(Vec::new(), |column| joined_spellings(table.cells(column), &value_key));
        let mut members = Vec::new();
        for (row, &outcome) in outcomes.iter().enumerate() {
            let name = names.get(row).copied().unwrap_or("");
            if let Some(column) =
                stratum.filter(|&column| name.is_empty() && table.column(column).profile.filled() > 0)
            {
                return Err(table.cell_error(row, column, "This case has no stratum.", "Fill it in."));
            }
            let (id, weight) = (table.cell(row, id).to_owned(), weight_at(&table, row, weight)?);
            members.push(Member {
                id,
                stratum: name.to_owned(),
                weight,
                outcome: outcome.unwrap_or(Outcome::Unread),
            });
        }
        self.check_fit(&table, id, &members, &outcomes, reading)?;

        let mut rows: Vec<Option<usize>> = vec![None; self.ids.len()];
        for (row, member) in members.iter().enumerate() {
            let Outcome::Read(case) = member.outcome else { continue };
            let first = *rows[case].get_or_insert(row);
            if (members[first].weight, &members[first].stratum) != (member.weight, &member.stratum) {
                let problem =
                    format!("This row and line {} are one case of the truth, but differ.", table.line(first));
                return Err(table.cell_error(
                    row,
                    weight,
                    problem,
                    "Draw whole patients, or give each image its truth.",
                ));
            }
        }
        // A sample that knew no patients gives each case's id as its patient.
        let patient = patient
            .filter(|&at| table.cells(at).zip(table.cells(id)).any(|(own, id)| !own.is_empty() && own != id));
        let patient_of = |case: usize| Some(table.cell(rows[case]?, patient?)).filter(|own| !own.is_empty());
        let places = self.narrow(&|case| rows[case].is_some(), &patient_of, &members);
        for member in &mut members {
            if let Outcome::Read(case) = &mut member.outcome {
                *case = places[*case];
            }
        }
        members.sort_by(|a, b| a.id.cmp(&b.id));
        self.warnings.retain(|warning| warning.kind != CohortWarningKind::MissingTruth);
        Ok(Drawn { members, predicted: predicted as u32 })
    }

    fn predicted_ids(&self) -> Vec<&str> {
        let others = self.ledger.left_out.iter().skip(self.left_out_of(0)).take(self.left_out_of(1));
        let ids = self.prediction_ids.iter().flatten().chain(others.map(|row| &row.id));
        ids.map(String::as_str).filter(|id| !id.is_empty()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The number of rows that one table of the ledger lost.
    fn left_out_of(&self, table: usize) -> usize {
        self.ledger.summary.tables[table].left_out.iter().map(|reason| reason.count as usize).sum()
    }

    /// The lines of a truth made from readings that are blank because nobody read the case.
    fn marked_unread(&self) -> HashSet<u32> {
        let truth = &self.attributes.0[0].table;
        let cells =
            truth.find(crate::readings::BLANK_BECAUSE).into_iter().flat_map(|column| truth.cells(column));
        cells.enumerate().filter(|&(_, why)| why == "unread").map(|(row, _)| truth.line(row)).collect()
    }

    /// `None` for an id that no file has.
    fn outcomes(&self, ids: &[&str], predicted: &[&str]) -> Vec<Option<Outcome>> {
        let mut known: HashMap<&str, Outcome> = HashMap::new();
        let unread = self.marked_unread();
        for row in &self.ledger.left_out {
            let outcome = match row.reason {
                LeftOutReason::Filtered | LeftOutReason::OtherSplit | LeftOutReason::OutsideBenchmark => {
                    Outcome::Filtered
                }
                LeftOutReason::NoLabel => Outcome::Unreadable,
                _ => Outcome::Unread,
            };
            known.entry(&row.id).and_modify(|own| *own = outcome.min(*own)).or_insert(outcome);
        }
        for row in self.ledger.left_out.iter().take(self.left_out_of(0)) {
            if row.reason == LeftOutReason::NoLabel && unread.contains(&row.line) {
                known.insert(&row.id, Outcome::Unread);
            }
        }
        known.extend(self.ids.iter().enumerate().map(|(case, id)| (id.as_str(), Outcome::Read(case))));
        for (case, own) in self.prediction_ids.iter().enumerate() {
            known.extend(own.iter().map(|id| (id.as_str(), Outcome::Read(case))));
        }
        let outcome = |(id, found): (&&str, crate::link::Found)| {
            known.get(id).or_else(|| known.get(predicted[found.sure()? as usize])).copied()
        };
        ids.iter().zip(match_ids(predicted, ids)).map(outcome).collect()
    }

    /// Refuses a sample that was drawn from other predictions, or of which nothing was read.
    fn check_fit(
        &self,
        table: &Table,
        id: usize,
        members: &[Member],
        outcomes: &[Option<Outcome>],
        reading: &Reading,
    ) -> Result<(), InputError> {
        let lacks = |case: usize| {
            self.predictions.iter().all(|set| set.failures[case] == Some(FailureReason::NoPrediction))
        };
        let is_foreign = |&row: &usize| match outcomes[row] {
            _ if members[row].stratum == FAILED_STRATUM => false,
            Some(Outcome::Read(case)) => lacks(case) && reading.failed.is_none(),
            outcome => outcome.is_none(),
        };
        let foreign: Vec<usize> = (0..members.len()).filter(is_foreign).collect();
        if let Some(&first) = foreign.first() {
            let (count, all, name) =
                (foreign.len(), counted(members.len(), "case"), quoted(&members[first].id));
            let problem =
                format!("The predictions lack {count} of this sample's {all}, the first being {name}.");
            let fix = "Give the predictions that the sample was drawn from, or the sample that was drawn from these.";
            let have_truth = foreign.iter().all(|&row| outcomes[row].is_some());
            let failed =
                have_truth.then(|| Answer::Failed(LabelPolicy::LeaveOut).choice("They are failed studies"));
            return Err(table.cell_error(first, id, problem, fix).asking(Vec::from_iter(failed)));
        }
        let is_scored = |member: &Member| matches!(member.outcome, Outcome::Read(case) if self.predictions.iter().any(|set| set.present[case]));
        if members.iter().any(is_scored) {
            return Ok(());
        }
        let fix = "Give the truth that was made by reading this sample, and check any filters.";
        Err(table.error("No case of this sample has both a label and a score.", fix))
    }

    /// Each case's number in a column of the truth, the predictions or the image index.
    pub fn weights(&self, name: &str) -> Result<Vec<f64>, InputError> {
        let found = self.attributes.0.iter().find_map(|own| Some((own, own.table.find(name)?)));
        let (own, column) = found.ok_or_else(|| self.attributes.0[0].table.no_such_column(name))?;
        let table = &own.table;
        table.check_unique(column)?;
        let of_case = |case: usize| {
            let mut rows = own.rows.of(case).iter().map(|&row| row as usize);
            let first = rows.next().ok_or_else(|| {
                let problem =
                    format!("It has no row for {}, which so has no weight.", quoted(&self.ids[case]));
                table.error(problem, "Put the weights in the truth table.")
            })?;
            let weight = weight_at(table, first, column)?;
            for row in rows {
                if weight_at(table, row, column)? != weight {
                    let problem =
                        format!("This row and line {} give one case two weights.", table.line(first));
                    return Err(table.cell_error(row, column, problem, "Correct one of them."));
                }
            }
            Ok(weight)
        };
        (0..self.ids.len()).map(of_case).collect()
    }

    /// Each case's text in a column that says how it was drawn. Such columns follow the label by design, so
    /// neither this nor the `other` one is a shortcut.
    pub fn strata(&mut self, name: Option<&str>, other: Option<&str>) -> Result<Vec<String>, InputError> {
        let is_meant = |column: &str| {
            [name, other].iter().flatten().any(|own| cxr_table::flat(own) == cxr_table::flat(column))
        };
        let shortcuts = &mut self.leakage.shortcuts;
        shortcuts.retain(|shortcut| !is_meant(&shortcut.column));
        let mut notices = Notices { warnings: std::mem::take(&mut self.warnings), guesses: Vec::new() };
        notices.warnings.retain(|warning| warning.kind != CohortWarningKind::Shortcut);
        if let Some(balanced_accuracy) = shortcuts.iter().map(|own| own.balanced_accuracy).reduce(f64::max) {
            notices.warn(Caution::Shortcut {
                columns: shortcuts.iter().map(|own| own.column.clone()).collect(),
                balanced_accuracy,
            });
        }
        self.warnings = notices.warnings;

        let Some(name) = name else { return Ok(vec![String::new(); self.ids.len()]) };
        let strata = self.column(name)?;
        let Some(case) = strata.iter().position(String::is_empty) else { return Ok(strata) };
        let own = self
            .attributes
            .0
            .iter()
            .find(|own| own.table.find(name).is_some())
            .unwrap_or(&self.attributes.0[0]);
        let error =
            own.table.error(format!("The case {} has no stratum.", quoted(&self.ids[case])), "Fill it in.");
        Err(InputError {
            line: own.rows.of(case).first().map(|&row| own.table.line(row as usize)),
            ..error.in_column(name)
        })
    }
}

fn check_ids(table: &Table, column: usize) -> Result<(), InputError> {
    let mut lines = HashMap::new();
    for (row, id) in table.cells(column).enumerate() {
        let problem = match lines.insert(id, table.line(row)) {
            _ if id.is_empty() => "This row has no id.".to_owned(),
            Some(line) => format!("{} is also on line {line}.", quoted(id)),
            None => continue,
        };
        return Err(table.cell_error(
            row,
            column,
            problem,
            "Use the sample as it was drawn, with each case once.",
        ));
    }
    Ok(())
}

fn weight_at(table: &Table, row: usize, column: usize) -> Result<f64, InputError> {
    let text = table.cell(row, column);
    cxr_table::cell::number(text).filter(|weight| WEIGHTS.contains(weight)).ok_or_else(|| {
        let problem = if text.is_empty() {
            "This case has no weight.".into()
        } else {
            format!("{} is no weight.", quoted(text))
        };
        let fix = "Give the number of cases that it stands for: above 0, and at most a billion.";
        table.cell_error(row, column, problem, fix)
    })
}

/// A sample as CSV, from the cells of its rows.
pub fn sample_csv(rows: impl Iterator<Item = [String; 4]>) -> String {
    cxr_table::write_csv(&SAMPLE_COLUMNS, rows)
}
