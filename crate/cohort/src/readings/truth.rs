//! A truth table without predictions, to measure readers against.

use cxr_table::{InputError, Source, counted};

use super::cases::in_order;
use crate::interpret::Truth;
use crate::notice::{Guess, Notices};
use crate::read::{Columns, OutputNames, Side, choose_table, find_layout};
use crate::reading::{Collapse, Reading};

/// The labelled cases, sorted by patient and then by id.
#[derive(Debug, Clone)]
pub struct Reference {
    pub ids: Vec<String>,
    /// Each case's patient, ascending from 0.
    pub patients: Vec<u32>,
    pub patients_known: bool,
    pub classes: Vec<String>,
    /// `truth[class][case]`.
    pub truth: Vec<Vec<Option<bool>>>,
    pub guesses: Vec<Guess>,
    /// What became of its cases. For the screen only.
    pub account: String,
    /// They name no file, case or patient.
    pub warnings: Vec<String>,
}

impl Reference {
    /// `holds_readings` says that the file is also among the readings, and so repeats each case's truth.
    pub fn read(source: &Source, reading: &Reading, holds_readings: bool) -> Result<Self, InputError> {
        let read = |collapse: Option<Collapse>| {
            Self::collapsed(source, &Reading { collapse, ..reading.of_file(source.name()) })
        };
        if !holds_readings || reading.collapse.is_some() {
            return read(reading.collapse);
        }
        let (any, all) = (read(Some(Collapse::Any))?, read(Some(Collapse::All))?);
        let differs =
            |&case: &usize| any.truth.iter().zip(&all.truth).any(|(any, all)| any[case] != all[case]);
        match (0..any.ids.len()).find(differs) {
            Some(case) => {
                let problem = format!(
                    "The rows of the case {} differ in their truth.",
                    cxr_table::quoted(&any.ids[case])
                );
                Err(InputError::new(source.name(), problem, "Correct them, or choose the truth column."))
            }
            None => Ok(any),
        }
    }

    fn collapsed(source: &Source, reading: &Reading) -> Result<Self, InputError> {
        let mut notices = Notices::default();
        let table = choose_table(source, Side::Truth, reading, &mut notices)?;
        table.check()?;
        let columns = Columns::new(&table, Side::Truth, reading)?;
        columns.announce(&mut notices);
        let Some(&(_, id)) = columns.ids.first() else {
            return Err(
                table.error("No id column was found.", "Choose the column that joins it to the readings.")
            );
        };
        let outputs = OutputNames::new([], reading);
        let layout = find_layout(&columns, &outputs, reading)?;
        let truth = Truth::read(&columns, Some(id), &layout, &outputs, reading, &mut notices)?;
        let classes = truth.classes(reading, &mut notices);
        truth.check_labels(&classes, reading)?;

        let kept: Vec<usize> =
            (0..truth.case_count()).filter(|&case| truth.exclusion(case).is_none()).collect();
        let ids: Vec<String> = kept.iter().map(|&case| truth.id(case)).collect();
        let named: Vec<&str> = kept.iter().map(|&case| truth.patients[case]).collect();
        let (order, patients) = in_order(&named, &ids);
        let cases: Vec<usize> = order.iter().map(|&at| kept[at]).collect();
        let (mut outcomes, mut unclear) = (Vec::new(), 0);
        for class in &classes {
            let (own, counts) = truth.outcomes(class, &cases, reading)?;
            truth.check_blanks(class, &cases, counts, &mut notices)?;
            unclear += counts.uncertain + counts.blank;
            outcomes.push(own);
        }
        let (all, filtered) = (counted(truth.case_count(), "case"), truth.case_count() - cases.len());
        let account = format!(
            "{}: {} of {all} taken; {filtered} filtered out or without an id; {} uncertain or blank.",
            source.name(),
            cases.len(),
            counted(unclear as usize, "label")
        );
        Ok(Self {
            account,
            ids: order.iter().map(|&at| ids[at].clone()).collect(),
            patients,
            patients_known: named.iter().any(|patient| !patient.is_empty()),
            classes: classes.into_iter().map(|class| class.name).collect(),
            truth: outcomes,
            guesses: notices.guesses,
            warnings: notices.warnings.into_iter().map(|warning| warning.text).collect(),
        })
    }
}
