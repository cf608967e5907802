//! Which cases the cohort holds, and in which order.

use cxr_sort::Arrange;
use cxr_table::{Fault, Groups, InputError, counted, quoted};

use crate::interpret::{Interpreted, Outcomes};
use crate::join::absences::check_missing;
use crate::join::joined::Joined;
use crate::link::stem;
use crate::notice::Notices;
use crate::reading::{LabelPolicy, allow_missing_choice};
use crate::terms::{FailureReason, LabelCounts, LeftOutReason};

/// The cases that a cohort is to hold.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kept {
    Scored,
    EveryCase,
}

/// The settled cases. All but `order` and `label_counts` is by the truth's numbers.
pub(crate) struct Cases<'a> {
    /// The cases of the truth that the cohort has, in its order.
    pub order: Vec<usize>,
    /// Why each case is not scored, if it is not.
    pub left_out: Vec<Option<LeftOutReason>>,
    /// Empty where unknown.
    pub patients: Vec<&'a str>,
    /// The rows of the image index.
    pub images: Groups,
    pub label_counts: Vec<LabelCounts>,
}

impl<'a> Joined<'a> {
    pub fn cases(&self, kept: Kept, notices: &mut Notices) -> Result<Cases<'a>, InputError> {
        let Interpreted { truth, classes, reading, .. } = &self.tables;
        let predicted: Vec<usize> =
            self.wanted.iter().copied().filter(|&case| self.is_scored(case)).collect();
        truth.check_labels(classes, reading)?;
        self.check_some_left(&predicted)?;
        let (outcomes, all_counts) = self.tables.outcomes(&self.wanted)?;
        let counts =
            if predicted == self.wanted { all_counts.clone() } else { self.tables.outcomes(&predicted)?.1 };
        classes
            .iter()
            .zip(&counts)
            .try_for_each(|(class, &counts)| truth.check_blanks(class, &predicted, counts, notices))?;

        let counts_failures =
            kept == Kept::EveryCase && reading.failed.is_some_and(|policy| policy != LabelPolicy::LeaveOut);
        let excluded =
            |case| truth.exclusion(case).or(self.filtered_by[case].map(|_| LeftOutReason::Filtered));
        let mut left_out: Vec<Option<LeftOutReason>> = (0..truth.case_count()).map(excluded).collect();
        let mut order = Vec::new();
        for (at, &case) in self.wanted.iter().enumerate() {
            let has_label = outcomes.iter().any(|class| class[at].is_some());
            let is_missing = !self.is_scored(case) && !counts_failures && (has_label || kept == Kept::Scored);
            left_out[case] = is_missing
                .then(|| self.why_unscored(case))
                .or((!has_label).then_some(LeftOutReason::NoLabel));
            order.extend(has_label.then_some(case));
        }
        if !order.iter().any(|&case| self.is_scored(case)) {
            let fix = "Check the truth column, or count such labels as negative or positive.";
            return Err(truth.table().error("Every label is uncertain or blank.", fix));
        }
        check_missing(&self.tables, &self.sets, &order, notices)?;
        order.retain(|&case| kept == Kept::EveryCase || self.is_scored(case));

        let images = self.scored_images();
        let patients = self.patients(&images, notices)?;
        self.sort(&mut order, &patients, &outcomes);
        Ok(Cases {
            order,
            left_out,
            patients,
            images,
            label_counts: if counts_failures { all_counts } else { counts },
        })
    }

    /// Every case that passes the filters, where the predictions make the cases. `known` gives a case's
    /// patient if they do not.
    pub fn predicted_cases(
        &self,
        known: &dyn Fn(usize) -> Option<&'a str>,
        notices: &mut Notices,
    ) -> Result<Cases<'a>, InputError> {
        let own = &self.tables.truth;
        if self.wanted.is_empty() {
            return Err(own.table().error("No case is left.", "Loosen the filters, or check the id column."));
        }
        let excluded = |case| own.exclusion(case).or(self.filtered_by[case].map(|_| LeftOutReason::Filtered));
        let (mut order, images) = (self.wanted.clone(), self.scored_images());
        let mut patients = self.patients(&images, notices)?;
        if patients.iter().all(|patient| patient.is_empty()) {
            patients = (0..own.case_count()).map(|case| known(case).unwrap_or("")).collect();
        }
        self.sort(&mut order, &patients, &[]);
        let left_out = (0..own.case_count()).map(excluded).collect();
        Ok(Cases { order, left_out, patients, images, label_counts: Vec::new() })
    }

    /// By patient and then by id. `outcomes` are those of the wanted cases.
    fn sort(&self, order: &mut [usize], patients: &[&str], outcomes: &[Outcomes]) {
        let truth = &self.tables.truth;
        let ids = &truth.ids.values;
        order.arrange_by_cached_key(|&case| {
            let (patient, stem) = (patients[case], stem(ids[case]));
            // The first bytes of the first text settle most comparisons, without a visit to the texts.
            let (mut start, first) = ([0; 16], if patient.is_empty() { &stem } else { patient });
            start.iter_mut().zip(first.bytes()).for_each(|(own, byte)| *own = byte);
            (patient.is_empty(), u128::from_be_bytes(start), patient, stem, ids[case])
        });
        if truth.id_column.is_none() {
            // Their order in the file must not matter, so cases without ids are ordered by what they hold.
            order.arrange_by_cached_key(|&case| {
                (patients[case].is_empty(), patients[case], self.contents(case, outcomes))
            });
        }
    }

    /// The ledger's reason for a case that no run scored.
    fn why_unscored(&self, case: usize) -> LeftOutReason {
        match self.sets.iter().filter_map(|set| set.coverage[case].failure()).max() {
            None | Some(FailureReason::NoPrediction) => LeftOutReason::NoPrediction,
            Some(FailureReason::Image) => LeftOutReason::ImageProblem,
            Some(FailureReason::AmbiguousId) => LeftOutReason::AmbiguousId,
            Some(_) => LeftOutReason::MissingScore,
        }
    }

    /// Refuses a cohort without a scored case, and rows of the truth without an id unless they are allowed.
    fn check_some_left(&self, predicted: &[usize]) -> Result<(), InputError> {
        let Interpreted { truth, reading, files, .. } = &self.tables;
        let nameless = truth.excluded.iter().position(|&reason| reason == Some(LeftOutReason::NoId));
        if let Some((row, column)) = nameless.zip(truth.id_column).filter(|_| !reading.allows_missing()) {
            let problem = "This row has no id, so it can have no prediction.".to_owned();
            let error =
                truth.table().cell_error(row, column, problem, "Fill it in, or allow missing predictions.");
            return Err(error.asking(vec![allow_missing_choice("Score the cases that have predictions")]));
        }
        match (predicted, &self.wanted[..]) {
            ([_, ..], _) => Ok(()),
            ([], []) => {
                let fix = "Loosen the filters, or check that the files belong together.";
                Err(truth.table().error("No case is left to score.", fix))
            }
            ([], wanted @ &[first, ..]) => {
                let (count, id, why) = (
                    counted(wanted.len(), "case"),
                    quoted(&truth.id(first)),
                    self.why_unscored(first).text(),
                );
                let problem = format!("Predictions are missing for {count}, the first being {id} ({why}).");
                let fix = "No case is left to score: check that the files belong together.";
                Err(files[0].columns.table.error(problem, fix).of_kind(Fault::MissingCases))
            }
        }
    }

    /// The images behind each case's scores or, where the predictions name none, all of the case's images.
    fn scored_images(&self) -> Groups {
        let Interpreted { truth, files, index, .. } = &self.tables;
        let mut pairs = Vec::new();
        for (&case, index) in self.wanted.iter().zip(index.iter().cycle()) {
            let of_file =
                |at: usize| self.rows(at, case).filter_map(move |row| *files[at].images.get(row)?);
            let mut images: Vec<u32> = (0..files.len()).flat_map(of_file).collect();
            if images.is_empty() {
                images
                    .extend(self.tables.wanted_images(case).filter(|&image| index.problem(image).is_none()));
            }
            pairs.extend(images.into_iter().map(|image| (case as u32, image)));
        }
        Groups::new(truth.case_count(), pairs)
    }

    /// A case's labels, scores and cells. `outcomes` are those of the wanted cases.
    fn contents(&self, case: usize, outcomes: &[Outcomes]) -> (Vec<u64>, Vec<&'a str>) {
        let at = self.wanted.partition_point(|&other| other < case);
        let mut numbers: Vec<u64> = outcomes.iter().map(|class| class[at].map_or(2, u64::from)).collect();
        for set in &self.sets {
            let file = &self.tables.files[set.file];
            for &record in set.records.of(case) {
                let scored = file.heads[set.head].class_output.iter().flatten();
                numbers.extend(
                    scored.map(|&output| file.scores.outputs[output].values[record as usize].to_bits()),
                );
            }
        }
        let (table, row) = (self.tables.truth.table(), self.tables.truth.first_row(case));
        (numbers, (0..table.width()).map(|column| table.cell(row, column)).collect())
    }
}
