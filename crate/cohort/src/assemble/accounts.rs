//! The ledger of a cohort, and the warnings that follow from it.

use super::Joined;
use super::cases::Cases;
use crate::columns::Side;
use crate::error::counted;
use crate::ids::Found;
use crate::ledger::{Fate, Ledger, LeftOutReason};
use crate::notice::{CohortWarningKind, Notices};
use crate::role::TableRole;

impl Joined<'_> {
    pub(super) fn ledger(&self, cases: &Cases<'_>, notices: &mut Notices) -> Ledger {
        let mut ledger = Ledger::default();
        self.enter_truth(&mut ledger, cases);
        (0..self.files.len()).for_each(|file| self.enter_predictions(&mut ledger, file, cases));
        let tables = &ledger.summary.tables;
        let missing: u32 = tables[0]
            .left_out
            .iter()
            .filter(|count| count.reason.is_missing())
            .map(|count| count.count)
            .sum();
        if missing > 0 {
            let text = format!(
                "{missing} of {} had no usable prediction and {} left out. The results describe the rest, which may be the easier cases.",
                counted((missing + tables[0].scored) as usize, "truth row"),
                if missing == 1 { "was" } else { "were" }
            );
            notices.warn(CohortWarningKind::MissingPredictions, text);
        }
        let unmatched: u32 = tables[1..]
            .iter()
            .map(|table| table.count(LeftOutReason::NoTruth) + table.count(LeftOutReason::NoId))
            .sum();
        if unmatched > 0 {
            let text = format!(
                "No truth was found for {}. If there should be, check the ids in the ledger.",
                counted(unmatched as usize, "prediction row")
            );
            notices.warn(CohortWarningKind::MissingTruth, text);
        }
        self.enter_images(&mut ledger, cases);
        ledger
    }

    fn enter_truth(&self, ledger: &mut Ledger, cases: &Cases<'_>) {
        let truth = &self.truth;
        ledger.enter(truth.table(), TableRole::Truth, &|row| {
            let case = truth.ids.of_row[row] as usize;
            let repeated =
                (!truth.merges_rows && truth.first_row(case) != row).then_some(LeftOutReason::Repeated);
            match truth.excluded[row].or(repeated).or(cases.left_out[case]) {
                Some(reason) => Fate::LeftOut(reason, truth.ids.values[case], None),
                None => Fate::Scored(None),
            }
        });
    }

    fn enter_predictions(&self, ledger: &mut Ledger, at: usize, cases: &Cases<'_>) {
        let file = &self.files[at];
        let mut is_scored = vec![false; file.records.count()];
        for draft in self.drafts.iter().filter(|draft| draft.file == at) {
            (0..cases.order.len())
                .flat_map(|case| draft.records.of(case))
                .for_each(|&record| is_scored[record as usize] = true);
        }
        ledger.enter(file.columns.table, TableRole::Predictions, &|row| {
            let record = file.records.of_row[row] as usize;
            let reason = match (file.records.excluded[row], file.link.found[row]) {
                (Some(reason), _) => reason,
                (None, Found::One(_, by)) if is_scored[record] => {
                    return Fate::Scored((file.columns.side != Side::Both).then_some(by));
                }
                (None, Found::One(case, _)) => file.dropped[record]
                    .or(cases.left_out[case as usize])
                    .unwrap_or(LeftOutReason::NotInEveryModel),
                (None, Found::Ambiguous(_)) => LeftOutReason::AmbiguousId,
                (None, Found::Nothing) if file.id(row).is_empty() => LeftOutReason::NoId,
                (None, Found::Nothing) => LeftOutReason::NoTruth,
            };
            Fate::LeftOut(reason, file.id(row), None)
        });
    }

    fn enter_images(&self, ledger: &mut Ledger, cases: &Cases<'_>) {
        let Some(index) = &self.index else { return };
        let mut reasons = vec![Some(LeftOutReason::NoTruth); index.table.row_count()];
        let of_case = |case: usize| cases.left_out[case].or(Some(LeftOutReason::NoPrediction));
        for case in 0..self.truth.case_count() {
            self.images.of(case).iter().for_each(|&image| reasons[image as usize] = of_case(case));
        }
        for (image, found) in self.files.iter().flat_map(|file| file.images.iter().zip(&file.link.found)) {
            if let (Some(image), Found::One(case, _)) = (image, found) {
                reasons[*image as usize] = of_case(*case as usize);
            }
        }
        (0..cases.order.len())
            .flat_map(|case| cases.images.of(case))
            .for_each(|&image| reasons[image as usize] = None);
        ledger.enter(index.table, TableRole::ImageIndex, &|row| {
            let image = row as u32;
            match (reasons[row], index.problem(image)) {
                (None, _) => Fate::Scored(None),
                (_, Some(problem)) => {
                    Fate::LeftOut(LeftOutReason::ImageProblem, index.id(image), Some(problem))
                }
                _ if index.is_filtered(image) => {
                    Fate::LeftOut(LeftOutReason::Filtered, index.id(image), None)
                }
                (Some(reason), None) => Fate::LeftOut(reason, index.id(image), None),
            }
        });
    }
}
