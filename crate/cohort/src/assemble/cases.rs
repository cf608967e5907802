//! Which cases are scored, and in which order.

use std::collections::BTreeMap;

use super::Joined;
use crate::cohort::{Cohort, LabelCounts};
use crate::distinct::Groups;
use crate::error::{Choice, InputError, counted, quoted};
use crate::ids::{Found, patient_in_path, stem};
use crate::ledger::LeftOutReason;
use crate::notice::{CohortWarningKind, Notices};
use crate::prediction::Draft;
use crate::table::Table;
use crate::truth::{Class, patient_cell};

/// The settled cases. Once they are, each draft's records are numbered as `order` is.
pub(super) struct Cases<'a> {
    /// The scored cases of the truth, in the cohort's order.
    pub order: Vec<usize>,
    /// Why each case of the truth is not scored, if it is not.
    pub left_out: Vec<Option<LeftOutReason>>,
    /// In the cohort's order; empty where unknown.
    pub patients: Vec<&'a str>,
    /// The rows of the image index, in the cohort's order.
    pub images: Groups,
    pub label_counts: Vec<LabelCounts>,
}

impl LeftOutReason {
    /// Whether a truth row was wanted but has no score.
    pub(super) fn is_missing(self) -> bool {
        matches!(
            self,
            Self::NoPrediction
                | Self::MissingScore
                | Self::ImageProblem
                | Self::AmbiguousId
                | Self::NotInEveryModel
                | Self::NoId
        )
    }
}

impl<'a> Joined<'a> {
    pub(super) fn settle_cases(
        &mut self,
        classes: &[Class],
        notices: &mut Notices,
    ) -> Result<Cases<'a>, InputError> {
        self.cut_to_common_cases();
        let mut left_out = self.reasons();
        let predicted: Vec<usize> = (0..left_out.len()).filter(|&case| left_out[case].is_none()).collect();

        self.truth.check_labels(classes, self.reading)?;
        self.check_missing(&left_out, predicted.is_empty())?;

        let mut has_label = vec![false; predicted.len()];
        let mut label_counts = Vec::new();
        for class in classes {
            let (outcomes, counts) = self.truth.outcomes(class, &predicted, self.reading)?;
            self.truth.check_blanks(class, &predicted, counts, self.reading)?;
            has_label.iter_mut().zip(outcomes).for_each(|(has, outcome)| *has |= outcome.is_some());
            label_counts.push(counts);
        }
        for (&case, _) in predicted.iter().zip(has_label).filter(|(_, has)| !has) {
            left_out[case] = Some(LeftOutReason::NoLabel);
        }
        let mut order: Vec<usize> = predicted.into_iter().filter(|&case| left_out[case].is_none()).collect();
        if order.is_empty() {
            let fix = "Check the truth column, or count such labels as negative or positive.";
            return Err(self.truth.table().error("Every label is uncertain or blank.", fix));
        }

        let images = self.scored_images();
        let patients = self.patients(&images, notices)?;
        let contents = self.contents(classes)?;
        let ids = &self.truth.ids.values;
        order.sort_by_cached_key(|&case| {
            (patients[case].is_empty(), patients[case], stem(ids[case]), ids[case], contents(case))
        });
        drop(contents);
        self.drafts.iter_mut().for_each(|draft| draft.records = draft.records.select(&order));
        let patients = order.iter().map(|&case| patients[case]).collect();
        Ok(Cases { images: images.select(&order), order, left_out, patients, label_counts })
    }

    /// Models are compared on the same cases: within each run that they share, and over all their runs.
    fn cut_to_common_cases(&mut self) {
        let count = self.truth.case_count();
        let mut of_run: BTreeMap<Option<&str>, Vec<bool>> = BTreeMap::new();
        for draft in &self.drafts {
            let kept = of_run.entry(draft.run.as_deref()).or_insert_with(|| vec![true; count]);
            kept.iter_mut().enumerate().for_each(|(case, kept)| *kept &= !draft.records.of(case).is_empty());
        }
        let mut of_model: BTreeMap<Option<&str>, Vec<bool>> = BTreeMap::new();
        for draft in &self.drafts {
            let kept = of_model.entry(Some(&draft.model)).or_insert_with(|| vec![false; count]);
            kept.iter_mut().zip(&of_run[&draft.run.as_deref()]).for_each(|(kept, in_run)| *kept |= in_run);
        }
        let mut common: Vec<bool> = (0..count).map(|case| of_model.values().all(|kept| kept[case])).collect();
        if let Some(index) = &self.index {
            // Predictions that name no image are filtered through the images of their case.
            for (case, common) in common.iter_mut().enumerate() {
                let images = self.images.of(case);
                let names_images = || self.predicted_images(case).next().is_some();
                *common &= images.iter().any(|&image| !index.is_filtered(image))
                    || (images.is_empty() && index.keeps_imageless)
                    || names_images();
            }
        }
        let cut = |draft: &Draft| {
            let in_run = &of_run[&draft.run.as_deref()];
            let kept = (0..count).filter(|&case| common[case] && in_run[case]);
            Groups::new(
                count,
                kept.flat_map(|case| draft.records.of(case).iter().map(move |&record| (case as u32, record)))
                    .collect(),
            )
        };
        let cuts: Vec<Groups> = self.drafts.iter().map(cut).collect();
        self.drafts.iter_mut().zip(cuts).for_each(|(draft, records)| draft.records = records);
    }

    /// The rows of the image index that a case's predictions name.
    fn predicted_images(&self, case: usize) -> impl Iterator<Item = u32> {
        self.drafts.iter().flat_map(move |draft| {
            let file = &self.files[draft.file];
            draft.records.of(case).iter().filter_map(|&record| *file.images.get(file.records.row(record))?)
        })
    }

    /// Why each case has no score. Where several reasons hold, the first in the enum's order is given.
    fn reasons(&self) -> Vec<Option<LeftOutReason>> {
        let mut hints: Vec<Vec<LeftOutReason>> = vec![Vec::new(); self.truth.case_count()];
        for file in &self.files {
            for (row, found) in file.link.found.iter().enumerate() {
                let dropped = file.dropped[file.records.of_row[row] as usize]
                    .filter(|&reason| reason != LeftOutReason::Repeated);
                match *found {
                    Found::One(case, _) if !self.is_scored(case as usize) => {
                        hints[case as usize].push(
                            file.records.excluded[row].or(dropped).unwrap_or(LeftOutReason::NotInEveryModel),
                        );
                    }
                    Found::Ambiguous(case) => hints[case as usize].push(LeftOutReason::AmbiguousId),
                    _ => {}
                }
            }
        }
        let reason = |(case, hints): (usize, &Vec<LeftOutReason>)| {
            if self.is_scored(case) || self.truth.exclusion(case).is_some() {
                return self.truth.exclusion(case);
            }
            let images = self.images.of(case);
            let of_images = self.index.as_ref().and_then(|index| {
                let wanted = || images.iter().filter(|&&image| !index.is_filtered(image));
                if wanted().next().is_none()
                    && !(images.is_empty() && (index.keeps_imageless || hints.is_empty()))
                {
                    return Some(LeftOutReason::Filtered);
                }
                wanted().any(|&image| index.problem(image).is_some()).then_some(LeftOutReason::ImageProblem)
            });
            // A filter accounts for a case only if it took all of the case's predictions.
            let is_filtered = hints.iter().all(|&hint| hint == LeftOutReason::Filtered);
            let of_rows =
                hints.iter().copied().filter(|&hint| is_filtered || hint != LeftOutReason::Filtered).min();
            Some(of_images.or(of_rows).unwrap_or(LeftOutReason::NoPrediction))
        };
        hints.iter().enumerate().map(reason).collect()
    }

    fn is_scored(&self, case: usize) -> bool {
        self.drafts.iter().any(|draft| !draft.records.of(case).is_empty())
    }

    fn check_missing(&self, left_out: &[Option<LeftOutReason>], none_left: bool) -> Result<(), InputError> {
        let table = self.truth.table();
        let missing: Vec<usize> = (0..left_out.len())
            .filter(|&case| left_out[case].is_some_and(LeftOutReason::is_missing))
            .collect();
        let Some(&first) = missing.first().filter(|_| none_left || !self.reading.allow_missing) else {
            let fix = "Loosen the filters, or check that the files belong together.";
            return if none_left { Err(table.error("No case is left to score.", fix)) } else { Ok(()) };
        };
        let (count, why) = (counted(missing.len(), "case"), left_out[first].map_or("", LeftOutReason::text));
        let problem = format!(
            "Predictions are missing for {count}, the first being {} ({why}).",
            quoted(&self.truth.id(first))
        );
        let error = match none_left {
            true => table.error(problem, "No case is left to score: check that the files belong together."),
            false => table
                .error(problem, "A model must not be judged on a subset of its own choosing: complete the predictions, or allow missing ones.")
                .asking(vec![Choice::switch("Score the cases that have predictions", "allow_missing")]),
        };
        let column = self.truth.id_column.map(|column| table.name(column).into());
        Err(InputError { column, ..error.at_line(table.line(self.truth.first_row(first))) })
    }

    /// The images behind each case's scores or, where the predictions name none, all of the case's images.
    fn scored_images(&self) -> Groups {
        let mut pairs = Vec::new();
        for (case, index) in
            (0..self.truth.case_count()).filter_map(|case| Some((case, self.index.as_ref()?)))
        {
            let before = pairs.len();
            pairs.extend(self.predicted_images(case).map(|image| (case as u32, image)));
            if pairs.len() == before {
                let usable = self
                    .images
                    .of(case)
                    .iter()
                    .filter(|&&image| !index.is_filtered(image) && index.problem(image).is_none());
                pairs.extend(usable.map(|&image| (case as u32, image)));
            }
        }
        Groups::new(self.truth.case_count(), pairs)
    }

    /// Patients come from the truth; if it has none, from a prediction file; and else from the images.
    fn patients(&self, images: &Groups, notices: &mut Notices) -> Result<Vec<&'a str>, InputError> {
        let is_known = |patients: &[&str]| patients.iter().any(|patient| !patient.is_empty());
        let cases = 0..self.truth.case_count();
        let wanted = self.reading.patient_column.as_ref();
        let may_give = |table: &Table| wanted.is_none_or(|name| table.find(name).is_some());
        if is_known(&self.truth.patients) && may_give(self.truth.table()) {
            return Ok(self.truth.patients.clone());
        }
        for (at, file) in self.files.iter().enumerate().filter(|(_, file)| may_give(file.columns.table)) {
            let (table, column, id) = (file.columns.table, file.columns.patient, file.id_column());
            column.map_or(Ok(()), |column| file.columns.check_ids(column))?;
            let of_row = |row| {
                column
                    .map(|column| patient_cell(table, row, column))
                    .or_else(|| patient_in_path(table.cell(row, id?)))
            };
            let of_case = |case| {
                let records = self
                    .drafts
                    .iter()
                    .filter(|draft| draft.file == at)
                    .flat_map(|draft| draft.records.of(case));
                records.filter_map(|&record| of_row(file.records.row(record))).max().unwrap_or("")
            };
            let patients: Vec<&str> = cases.clone().map(of_case).collect();
            if is_known(&patients) {
                return Ok(patients);
            }
        }
        let Some((table, column)) = self.index.as_ref().and_then(|index| Some((index.table, index.patient?)))
        else {
            return Ok(vec![""; cases.len()]);
        };
        let of_case = |case| {
            images.of(case).iter().map(|&image| table.cell(image as usize, column)).max().unwrap_or("")
        };
        let patients: Vec<&str> = cases.map(of_case).collect();
        if is_known(&patients) {
            notices.guess(table.file(), "Patients are taken from the images' headers.".to_owned());
        }
        Ok(patients)
    }

    /// Cases without ids are ordered by what they hold, since their order in the file must not matter.
    fn contents(&self, classes: &[Class]) -> Result<impl Fn(usize) -> (Vec<u64>, Vec<&'a str>), InputError> {
        let everyone: Vec<usize> =
            (0..self.truth.case_count()).filter(|_| self.truth.id_column.is_none()).collect();
        let outcomes = classes.iter().map(|class| Ok(self.truth.outcomes(class, &everyone, self.reading)?.0));
        let outcomes = outcomes.collect::<Result<Vec<_>, InputError>>()?;
        Ok(move |case: usize| {
            if self.truth.id_column.is_some() {
                return (Vec::new(), Vec::new());
            }
            let mut numbers: Vec<u64> =
                outcomes.iter().map(|class| class[case].map_or(2, u64::from)).collect();
            for draft in &self.drafts {
                let outputs = &self.files[draft.file].scores.outputs;
                let scored = self.files[draft.file].heads[draft.head].scored_outputs();
                let records = draft.records.of(case).iter();
                numbers.extend(records.flat_map(|&record| {
                    scored.iter().map(move |&output| outputs[output].values[record as usize].to_bits())
                }));
            }
            let (table, row) = (self.truth.table(), self.truth.first_row(case));
            (numbers, (0..table.width()).map(|column| table.cell(row, column)).collect())
        })
    }
}

impl Cases<'_> {
    pub fn number_patients(&self, cohort: &mut Cohort, notices: &mut Notices) {
        for (at, patient) in self.patients.iter().enumerate() {
            if patient.is_empty() || at == 0 || *patient != self.patients[at - 1] {
                cohort.patient_ids.push(if patient.is_empty() {
                    cohort.ids[at].clone()
                } else {
                    (*patient).to_owned()
                });
            }
            cohort.patients.push(cohort.patient_ids.len() as u32 - 1);
        }
        let blank = self.patients.iter().filter(|patient| patient.is_empty()).count();
        cohort.patients_known = blank < self.patients.len();
        if cohort.patients_known && blank > 0 {
            let text = format!(
                "The patient is unknown for {}. Each counts as a patient of its own.",
                counted(blank, "case")
            );
            notices.warn(CohortWarningKind::BlankPatients, text);
        }
    }
}
