//! The ledger of a cohort, and the warnings that follow from it.

use std::collections::BTreeMap;

use cxr_table::{InputError, MAX_LEFT_OUT, within};

use crate::interpret::{Outcomes, Predictions};
use crate::join::cases::{Cases, Kept};
use crate::join::joined::Joined;
use crate::ledger::{Fate, FilterEffect, Ledger};
use crate::link::Found;
use crate::notice::{Caution, Notices};
use crate::read::{Conditions, Side};
use crate::terms::{LeftOutReason, TableRole};

impl Joined<'_> {
    pub fn ledger(&self, cases: &Cases<'_>, kept: Kept, notices: &mut Notices) -> Result<Ledger, InputError> {
        use LeftOutReason::{AmbiguousId, ImageProblem, MissingScore, NoId, NoPrediction, NoTruth};
        let mut ledger = Ledger::default();
        ledger.summary.filters = self.filter_effects()?;
        let lost = |file: &Predictions<'_>| {
            let is_kept = |found: Found| matches!(found, Found::One(case, _) if cases.left_out[case as usize].is_none());
            file.link
                .found
                .iter()
                .zip(&file.records.excluded)
                .filter(|(found, why)| why.is_some() || !is_kept(**found))
                .count()
        };
        let repeats: usize = self.sets.iter().map(|set| set.repeats.len()).sum();
        let lost = self.tables.files.iter().map(lost).sum::<usize>() + repeats;
        within(
            self.tables.files[0].columns.table.file(),
            lost,
            MAX_LEFT_OUT,
            "prediction rows that are left out",
        )?;
        self.enter_truth(&mut ledger, cases);
        (0..self.tables.files.len()).for_each(|file| self.enter_predictions(&mut ledger, file, cases));
        let tables = &ledger.summary.tables;
        let failed: u32 = [AmbiguousId, ImageProblem, MissingScore, NoPrediction]
            .map(|reason| tables[0].count(reason))
            .iter()
            .sum();
        if let rows @ 1.. = tables[0].count(NoId) + if kept == Kept::Scored { failed } else { 0 } {
            notices.warn(Caution::MissingPredictions { rows, of: rows + tables[0].scored });
        }
        if let rows @ 1.. = tables[1..].iter().map(|table| table.count(NoTruth) + table.count(NoId)).sum() {
            notices.warn(Caution::MissingTruth { rows });
        }
        self.enter_images(&mut ledger, cases, NoTruth);
        Ok(ledger)
    }

    /// Accounts for the predictions and the images, where the predictions make the cases.
    pub fn enter_predicted(&self, ledger: &mut Ledger, cases: &Cases<'_>) -> Result<(), InputError> {
        let lost = self.tables.files[0].records.excluded.iter().flatten().count();
        within(self.tables.truth.table().file(), lost, MAX_LEFT_OUT, "prediction rows that are left out")?;
        self.enter_predictions(ledger, 0, cases);
        self.enter_images(ledger, cases, LeftOutReason::NoPrediction);
        Ok(())
    }

    fn filter_effects(&self) -> Result<Vec<FilterEffect>, InputError> {
        use LeftOutReason::{Filtered, OtherSplit, OutsideBenchmark};
        let (truth, table) = (&self.tables.truth, self.tables.truth.table());
        let rules = Conditions::new(table, truth.columns.rules.map_or(&[], |rules| &rules.filters), &[])?;
        let filters = Conditions::new(table, &self.tables.reading.filters, &[])?;
        let cause = |row: usize| match truth.excluded[row]? {
            OutsideBenchmark => Some((OutsideBenchmark, rules.failed_by(Some(row)))),
            OtherSplit => Some((OtherSplit, None)),
            Filtered => Some((Filtered, filters.failed_by(Some(row)))),
            _ => None,
        };
        let mut removed: BTreeMap<_, Vec<usize>> =
            (0..table.row_count()).filter_map(cause).map(|cause| (cause, Vec::new())).collect();
        let others = self.tables.files.iter().map(|file| (&file.conditions, file.columns.table));
        for (conditions, table) in
            others.chain(self.tables.index.iter().map(|index| (&index.conditions, index.table)))
        {
            for column in (0..table.row_count()).filter_map(|row| conditions.failed_by(Some(row))) {
                removed.entry((Filtered, Some(column))).or_default();
            }
        }
        for case in 0..truth.case_count() {
            if let Some(cause) =
                cause(truth.first_row(case)).or(self.filtered_by[case].map(|column| (Filtered, Some(column))))
            {
                removed.entry(cause).or_default().push(case);
            }
        }
        let effect = |((reason, column), cases): ((LeftOutReason, Option<&str>), Vec<usize>)| {
            let outcomes = self.tables.outcomes(&cases)?.0;
            let is_positive = |&at: &usize| outcomes.iter().any(|class| class[at] == Some(true));
            let positives = |class: &Outcomes| class.iter().filter(|&&own| own == Some(true)).count() as u32;
            Ok(FilterEffect {
                reason,
                column: column.map(str::to_owned),
                cases: cases.len() as u32,
                positive_cases: (0..cases.len()).filter(is_positive).count() as u32,
                positives: outcomes.iter().map(positives).collect(),
            })
        };
        removed.into_iter().map(effect).collect()
    }

    fn enter_truth(&self, ledger: &mut Ledger, cases: &Cases<'_>) {
        let truth = &self.tables.truth;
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
        let file = &self.tables.files[at];
        let (mut is_scored, mut is_repeat) =
            (vec![false; file.records.count()], vec![false; file.records.count()]);
        for set in self.sets.iter().filter(|set| set.file == at) {
            let scored = cases.order.iter().filter(|&&case| set.coverage[case].is_scored());
            scored
                .flat_map(|&case| set.records.of(case))
                .for_each(|&record| is_scored[record as usize] = true);
            set.repeats.iter().for_each(|&record| is_repeat[record as usize] = true);
        }
        ledger.enter(file.columns.table, TableRole::Predictions, &|row| {
            let record = file.records.of_row[row] as usize;
            let reason = match (file.records.excluded[row], file.link.found[row]) {
                (Some(reason), _) => reason,
                (None, Found::One(_, by)) if is_scored[record] => {
                    return Fate::Scored((file.columns.side != Side::Both).then_some(by));
                }
                (None, Found::One(..)) if is_repeat[record] => LeftOutReason::Repeated,
                (None, Found::One(case, _)) => {
                    cases.left_out[case as usize].unwrap_or(LeftOutReason::MissingScore)
                }
                (None, Found::Ambiguous(_)) => LeftOutReason::AmbiguousId,
                (None, Found::Nothing) if file.id(row).is_empty() => LeftOutReason::NoId,
                (None, Found::Nothing) => LeftOutReason::NoTruth,
            };
            Fate::LeftOut(reason, file.id(row), None)
        });
    }

    /// `stray` is the reason for an image of no case.
    fn enter_images(&self, ledger: &mut Ledger, cases: &Cases<'_>, stray: LeftOutReason) {
        let Some(index) = &self.tables.index else { return };
        let mut reasons = vec![Some(stray); index.table.row_count()];
        let of_case = |case: usize| cases.left_out[case].or(Some(LeftOutReason::NoPrediction));
        for case in 0..self.tables.truth.case_count() {
            self.tables.images.of(case).iter().for_each(|&image| reasons[image as usize] = of_case(case));
        }
        for (image, found) in
            self.tables.files.iter().flat_map(|file| file.images.iter().zip(&file.link.found))
        {
            if let (Some(image), Found::One(case, _)) = (image, found) {
                reasons[*image as usize] = of_case(*case as usize);
            }
        }
        let scored = cases.order.iter().filter(|&&case| self.is_scored(case));
        scored.flat_map(|&case| cases.images.of(case)).for_each(|&image| reasons[image as usize] = None);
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
