//! Which cases are scored, and in which order.

use super::Joined;
use super::Kept;
use crate::cohort::{Cohort, FailureReason, LabelCounts};
use crate::distinct::Groups;
use crate::error::{InputError, counted, quoted};
use crate::ids::{Found, patient_in_path, stem};
use crate::ledger::LeftOutReason;
use crate::notice::{CohortWarningKind, Notices};
use crate::reading::LabelPolicy;
use crate::table::Table;
use crate::truth::{Class, patient_cell};

/// The settled cases. Once they are, each draft's records are numbered as `order` is.
pub(super) struct Cases<'a> {
    /// The cases of the truth that the cohort has, in its order.
    pub order: Vec<usize>,
    /// Why each case of the truth is not scored, if it is not.
    pub left_out: Vec<Option<LeftOutReason>>,
    /// The filtered column of the predictions or images that removed a case.
    pub filtered_by: Vec<Option<&'a str>>,
    /// Whether any run scored a case, in the cohort's order.
    pub scored: Vec<bool>,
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
        indices: &[usize],
        kept: Kept,
        notices: &mut Notices,
    ) -> Result<Cases<'a>, InputError> {
        let filtered_by = self.filtered_by();
        let mut left_out: Vec<Option<LeftOutReason>> = (0..self.truth.case_count())
            .map(|case| self.truth.exclusion(case).or(filtered_by[case].map(|_| LeftOutReason::Filtered)))
            .collect();
        let wanted: Vec<usize> = (0..left_out.len()).filter(|&case| left_out[case].is_none()).collect();
        self.settle_absences(&wanted);
        let predicted: Vec<usize> = wanted.iter().copied().filter(|&case| self.is_scored(case)).collect();
        self.truth.check_labels(classes, self.reading)?;
        self.check_some_left(&wanted, &predicted, &left_out)?;

        let counts_failures = kept == Kept::EveryCase
            && self.reading.failed.is_some_and(|policy| policy != LabelPolicy::LeaveOut);
        let mut has_label = vec![false; left_out.len()];
        let mut label_counts = Vec::new();
        for class in classes {
            let counts = self.truth.outcomes(class, &predicted, self.reading)?.1;
            self.truth.check_blanks(class, &predicted, counts, self.reading)?;
            let (outcomes, all_counts) = self.truth.outcomes(class, &wanted, self.reading)?;
            wanted.iter().zip(outcomes).for_each(|(&case, outcome)| has_label[case] |= outcome.is_some());
            label_counts.push(if counts_failures { all_counts } else { counts });
        }
        if !predicted.iter().any(|&case| has_label[case]) {
            let fix = "Check the truth column, or count such labels as negative or positive.";
            return Err(self.truth.table().error("Every label is uncertain or blank.", fix));
        }
        let mut order: Vec<usize> = wanted.iter().copied().filter(|&case| has_label[case]).collect();
        let truth = classes.iter().map(|class| Ok(self.truth.outcomes(class, &order, self.reading)?.0));
        let truth = truth.collect::<Result<Vec<_>, InputError>>()?;
        self.check_missing(
            &order,
            &indices.iter().copied().zip(truth.iter().map(Vec::as_slice)).collect::<Vec<_>>(),
            notices,
        )?;
        for &case in &wanted {
            let is_missing =
                !self.is_scored(case) && !counts_failures && (has_label[case] || kept == Kept::Scored);
            left_out[case] = is_missing
                .then(|| self.why_unscored(case))
                .or((!has_label[case]).then_some(LeftOutReason::NoLabel));
        }
        order.retain(|&case| kept == Kept::EveryCase || self.is_scored(case));

        let images = self.scored_images();
        let patients = self.patients(&images, notices)?;
        let contents = self.contents(classes)?;
        let ids = &self.truth.ids.values;
        order.sort_by_cached_key(|&case| {
            (patients[case].is_empty(), patients[case], stem(ids[case]), ids[case], contents(case))
        });
        drop(contents);
        let scored = order.iter().map(|&case| self.is_scored(case)).collect();
        for draft in &mut self.drafts {
            draft.records = draft.records.select(&order);
            draft.outcomes = order.iter().map(|&case| draft.outcomes[case]).collect();
        }
        let patients = order.iter().map(|&case| patients[case]).collect();
        Ok(Cases {
            images: images.select(&order),
            order,
            left_out,
            filtered_by,
            scored,
            patients,
            label_counts,
        })
    }

    /// For each case, the column of the predictions or of the images by which it is filtered out. A case
    /// stays if any filtered file keeps a row of it: it is then a failure of the others.
    fn filtered_by(&self) -> Vec<Option<&'a str>> {
        let count = self.truth.case_count();
        let (mut columns, mut is_kept, mut has_row) =
            (vec![None; count], vec![false; count], vec![false; count]);
        let index = self.index.as_ref().filter(|index| index.conditions.names().next().is_some());
        for file in &self.files {
            for (row, found) in file.link.found.iter().enumerate() {
                let Found::One(case, _) = *found else { continue };
                let image = index.zip(file.images.get(row).copied().flatten());
                let by_image =
                    || image.and_then(|(index, image)| index.conditions.failed_by(Some(image as usize)));
                match file.conditions.failed_by(Some(row)).or_else(by_image) {
                    Some(column) => columns[case as usize] = Some(column).max(columns[case as usize]),
                    None => {
                        is_kept[case as usize] |= image.is_some() || file.conditions.names().next().is_some()
                    }
                }
                has_row[case as usize] = true;
            }
        }
        let column = |case: usize| {
            let by_images = || match self.images.of(case) {
                _ if self.wanted_images(case).chain(self.predicted_images(case)).next().is_some() => None,
                [] => index?.conditions.failed_by(None).filter(|_| has_row[case]),
                [image, ..] => index?.conditions.failed_by(Some(*image as usize)),
            };
            columns[case].filter(|_| !is_kept[case]).or_else(by_images)
        };
        (0..count).map(column).collect()
    }

    /// The rows of the image index that a case's predictions name.
    fn predicted_images(&self, case: usize) -> impl Iterator<Item = u32> {
        self.drafts.iter().flat_map(move |draft| {
            let file = &self.files[draft.file];
            draft.records.of(case).iter().filter_map(|&record| *file.images.get(file.records.row(record))?)
        })
    }

    fn is_scored(&self, case: usize) -> bool {
        self.drafts.iter().any(|draft| draft.outcomes[case].is_scored())
    }

    /// The ledger's reason for a case that no run scored.
    fn why_unscored(&self, case: usize) -> LeftOutReason {
        match self.drafts.iter().filter_map(|draft| draft.outcomes[case].failure()).max() {
            None | Some(FailureReason::NoPrediction) => LeftOutReason::NoPrediction,
            Some(FailureReason::Image) => LeftOutReason::ImageProblem,
            Some(FailureReason::AmbiguousId) => LeftOutReason::AmbiguousId,
            Some(_) => LeftOutReason::MissingScore,
        }
    }

    /// Refuses a cohort without a scored case, and rows of the truth without an id unless they are allowed.
    fn check_some_left(
        &self,
        wanted: &[usize],
        predicted: &[usize],
        left_out: &[Option<LeftOutReason>],
    ) -> Result<(), InputError> {
        let table = self.truth.table();
        if let (Some(case), Some(column), false) = (
            left_out.iter().position(|&reason| reason == Some(LeftOutReason::NoId)),
            self.truth.id_column,
            self.reading.allows_missing(),
        ) {
            let problem = "This row has no id, so it can have no prediction.".to_owned();
            let error = table.cell_error(
                self.truth.first_row(case),
                column,
                problem,
                "Fill it in, or allow missing predictions.",
            );
            return Err(
                error.asking(vec![crate::Choice::allow_missing("Score the cases that have predictions")])
            );
        }
        match (predicted, wanted) {
            ([_, ..], _) => Ok(()),
            ([], []) => Err(table.error(
                "No case is left to score.",
                "Loosen the filters, or check that the files belong together.",
            )),
            ([], &[first, ..]) => {
                let problem = format!(
                    "Predictions are missing for {}, the first being {} ({}).",
                    counted(wanted.len(), "case"),
                    quoted(&self.truth.id(first)),
                    self.why_unscored(first).text()
                );
                let fix = "No case is left to score: check that the files belong together.";
                Err(self.files[0].columns.table.error(problem, fix))
            }
        }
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
