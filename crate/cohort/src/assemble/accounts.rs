//! The ledger of a cohort, and the warnings that follow from it.

use super::cases::Cases;
use super::{Joined, Kept};
use crate::columns::Side;
use crate::error::InputError;
use crate::error::counted;
use crate::filter::Conditions;
use crate::ids::Found;
use crate::ledger::{Fate, FilterEffect, Ledger, LeftOutReason};
use crate::notice::{CohortWarningKind, Notices};
use crate::role::TableRole;
use crate::truth::Class;
use std::collections::BTreeMap;

impl Joined<'_> {
    pub(super) fn ledger(
        &self,
        cases: &Cases<'_>,
        classes: &[Class],
        kept: Kept,
        notices: &mut Notices,
    ) -> Result<Ledger, InputError> {
        let mut ledger = Ledger::default();
        ledger.summary.filters = self.filter_effects(cases, classes)?;
        self.enter_truth(&mut ledger, cases);
        (0..self.files.len()).for_each(|file| self.enter_predictions(&mut ledger, file, cases));
        let tables = &ledger.summary.tables;
        let missing: u32 = tables[0]
            .left_out
            .iter()
            .filter(|count| {
                count.reason.is_missing() && (kept == Kept::Scored || count.reason == LeftOutReason::NoId)
            })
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
        Ok(ledger)
    }

    fn filter_effects(&self, cases: &Cases<'_>, classes: &[Class]) -> Result<Vec<FilterEffect>, InputError> {
        use LeftOutReason::{Filtered, OtherSplit, OutsideBenchmark};
        let (truth, table) = (&self.truth, self.truth.table());
        let rules = Conditions::new(table, truth.columns.rules.map_or(&[], |rules| &rules.filters), &[])?;
        let filters = Conditions::new(table, &self.reading.filters, &[])?;
        let cause = |row: usize| match truth.excluded[row]? {
            OutsideBenchmark => Some((OutsideBenchmark, rules.failed_by(Some(row)))),
            OtherSplit => Some((OtherSplit, None)),
            Filtered => Some((Filtered, filters.failed_by(Some(row)))),
            _ => None,
        };
        let mut removed: BTreeMap<_, Vec<usize>> =
            (0..table.row_count()).filter_map(cause).map(|cause| (cause, Vec::new())).collect();
        let others = self.files.iter().map(|file| (&file.conditions, file.columns.table));
        for (conditions, table) in
            others.chain(self.index.iter().map(|index| (&index.conditions, index.table)))
        {
            for column in (0..table.row_count()).filter_map(|row| conditions.failed_by(Some(row))) {
                removed.entry((Filtered, Some(column))).or_default();
            }
        }
        for case in 0..truth.case_count() {
            if let Some(cause) = cause(truth.first_row(case))
                .or(cases.filtered_by[case].map(|column| (Filtered, Some(column))))
            {
                removed.entry(cause).or_default().push(case);
            }
        }
        let effect = |((reason, column), cases): ((LeftOutReason, Option<&str>), Vec<usize>)| {
            let (mut is_positive, mut positives) = (vec![false; cases.len()], Vec::new());
            for class in classes {
                let outcomes = truth.outcomes(class, &cases, self.reading)?.0;
                is_positive.iter_mut().zip(&outcomes).for_each(|(any, own)| *any |= *own == Some(true));
                positives.push(outcomes.iter().filter(|&&own| own == Some(true)).count() as u32);
            }
            let positive_cases = is_positive.iter().filter(|&&any| any).count() as u32;
            Ok(FilterEffect {
                reason,
                column: column.map(str::to_owned),
                cases: cases.len() as u32,
                positive_cases,
                positives,
            })
        };
        removed.into_iter().map(effect).collect()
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
                .filter(|&case| draft.outcomes[case].is_scored())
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
                    .unwrap_or(LeftOutReason::MissingScore),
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
            .filter(|&case| cases.scored[case])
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
