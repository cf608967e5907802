//! The training list: how common each class was in it, and what it shares with the cohort.

use std::collections::HashSet;

use crate::cohort::{Cohort, TrainingClass};
use crate::columns::{Columns, Side};
use crate::error::{InputError, counted};
use crate::ids::{Fold, has_image_extension, tail, telling_depth};
use crate::names::IdKind;
use crate::notice::{CohortWarningKind, Notices};
use crate::reading::{Collapse, Reading, SplitPart};
use crate::role::choose_table;
use crate::source::Source;
use crate::truth::{self, Class, Outputs, Truth};

/// What the comparison needs to know of the scored truth.
pub(crate) struct Tested<'a> {
    pub classes: &'a [Class],
    /// The name and kind of the truth's id column.
    pub id_column: Option<(&'a str, IdKind)>,
    pub ids: Vec<&'a str>,
    /// The ids of the patients who are really known.
    pub patients: Vec<&'a str>,
}

impl Cohort {
    pub(crate) fn compare_with_training(
        &mut self,
        source: &Source,
        tested: &Tested<'_>,
        reading: &Reading,
        notices: &mut Notices,
    ) -> Result<(), InputError> {
        // What was detected in the list matters less than what was found, so only the latter is shown.
        let unshown = &mut Notices::default();
        let table = choose_table(source, Side::Truth, reading, unshown)?;
        table.check()?;
        let mut own = Reading {
            filters: Vec::new(),
            split: None,
            collapse: reading.collapse.or(Some(Collapse::Any)),
            ..reading.clone()
        };
        own.truth_columns.retain(|name| table.find(name).is_some());
        let probe = Columns::new(&table, Side::Truth, &own)?;
        let is_divided = probe.rules.is_some_and(|rules| rules.split.is_some())
            || truth::stated_parts(&probe).contains(&Some(SplitPart::Train));
        let reading = &Reading { split: is_divided.then_some(SplitPart::Train), ..own.clone() };
        let columns = Columns::new(&table, Side::Truth, reading)?;
        let alike = tested.id_column.and_then(|(name, kind)| {
            columns.ids.iter().find(|id| table.find(name) == Some(id.1) || id.0 == kind)
        });
        let bare_list = (table.width() == 1 && columns.ids.is_empty()).then_some(0);
        let id_column =
            alike.or(columns.ids.first()).filter(|id| id.0 != IdKind::Patient).map(|id| id.1).or(bare_list);
        let mut training = Truth::without_labels(&columns, id_column, reading, unshown)?;
        let cases: Vec<usize> =
            (0..training.case_count()).filter(|&case| training.exclusion(case).is_none()).collect();
        self.leakage.training_cases = Some(cases.len() as u32);

        let patients: HashSet<String> = cases
            .iter()
            .map(|&case| patient_key(training.patients[case]))
            .filter(|key| !key.is_empty())
            .collect();
        if !patients.is_empty() && !tested.patients.is_empty() {
            let shared = tested.patients.iter().filter(|patient| patients.contains(&patient_key(patient)));
            self.leaked_ids.patients = shared.map(|&patient| patient.to_owned()).collect();
            self.leakage.shared_patients = Some(self.leaked_ids.patients.len() as u32);
        }
        if id_column.is_some() && tested.id_column.is_some_and(|(_, kind)| kind != IdKind::Patient) {
            let ids: Vec<&str> = cases.iter().map(|&case| training.ids.values[case]).collect();
            self.leaked_ids.files = shared_files(&tested.ids, &ids);
            self.leakage.shared_files = Some(self.leaked_ids.files.len() as u32);
        }
        self.warn_of_overlap(table.file(), notices);

        match count_classes(&mut training, &cases, tested.classes, reading) {
            Ok(counts) => {
                self.training = Some(counts).filter(|counts| counts.iter().any(|class| class.labelled > 0))
            }
            Err(error) => notices.guess(table.file(), format!("Its labels are not used. {}", error.problem)),
        }
        Ok(())
    }

    fn warn_of_overlap(&self, file: &str, notices: &mut Notices) {
        let checks = [
            (self.leakage.shared_patients, CohortWarningKind::SharedPatients, "patient"),
            (self.leakage.shared_files, CohortWarningKind::SharedFiles, "file name"),
        ];
        for (count, kind, what) in checks {
            match count {
                None => notices
                    .guess(file, format!("Shared {what}s could not be checked: one of the tables has none.")),
                Some(0) => notices.guess(file, format!("No {what} is shared with the scored cases.")),
                Some(count) => {
                    let shared = format!(
                        "{} {}",
                        counted(count as usize, what),
                        if count == 1 { "is" } else { "are" }
                    );
                    let text = format!(
                        "{shared} also in the training list, so the results are likely too good. Remove the overlap and score again."
                    );
                    notices.warn(kind, text);
                }
            }
        }
    }
}

/// Generous, as a missed overlap is worse than a false alarm: letter case and leading zeros are ignored.
fn patient_key(patient: &str) -> String {
    let trimmed = patient.trim_start_matches('0');
    if trimmed.is_empty() && !patient.is_empty() { "0" } else { trimmed }.to_lowercase()
}

/// Compares as much of the paths as it takes to tell files apart, and extensions if both lists have them.
fn shared_files(tested: &[&str], trained: &[&str]) -> Vec<String> {
    let have_extensions = [tested, trained].iter().all(|ids| ids.iter().any(|id| has_image_extension(id)));
    let fold = if have_extensions { Fold::Case } else { Fold::CaseAndExtension };
    let have_folders = [tested, trained].iter().all(|ids| ids.iter().any(|id| id.contains(['/', '\\'])));
    let depth = if have_folders { telling_depth(tested).max(telling_depth(trained)) } else { 1 };
    let trained: HashSet<String> = trained.iter().map(|id| tail(id, depth, fold)).collect();
    let mut shared: Vec<&str> =
        tested.iter().copied().filter(|id| trained.contains(&tail(id, depth, fold))).collect();
    shared.sort();
    shared.into_iter().map(str::to_owned).collect()
}

fn count_classes(
    training: &mut Truth<'_>,
    cases: &[usize],
    tested: &[Class],
    reading: &Reading,
) -> Result<Vec<TrainingClass>, InputError> {
    let unshown = &mut Notices::default();
    let mut outputs = Outputs::new([].iter(), reading);
    outputs.keys.extend(tested.iter().flat_map(|class| class.keys.iter().cloned()));
    outputs.keys.sort();
    let layout = truth::find_layout(training.columns, &outputs, reading)?;
    training.read_labels(&layout, &outputs, reading, unshown)?;
    let classes = training.classes(reading, unshown);
    let count = |wanted: &Class| {
        let are_binary = classes.len() == 1 && tested.len() == 1 && !(wanted.named && classes[0].named);
        let Some(class) =
            classes.iter().find(|class| are_binary || class.keys.iter().any(|key| wanted.keys.contains(key)))
        else {
            let was_sought = training.labels.open && wanted.named;
            return Ok(TrainingClass {
                positives: 0,
                labelled: if was_sought { cases.len() as u32 } else { 0 },
            });
        };
        let outcomes = training.outcomes(class, cases, reading)?.0;
        let labelled = outcomes.iter().flatten();
        Ok(TrainingClass {
            positives: labelled.clone().filter(|&&positive| positive).count() as u32,
            labelled: labelled.count() as u32,
        })
    };
    tested.iter().map(count).collect()
}
