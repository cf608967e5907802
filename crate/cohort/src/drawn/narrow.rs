//! Cutting a finished cohort down to some of its cases.

use std::collections::{BTreeMap, HashSet};

use crate::attributes::CaseRows;
use crate::cohort::Cohort;
use crate::drawn::{Member, Outcome};
use crate::ledger::{LeftOutCount, LeftOutRow};
use crate::link::stem;
use crate::terms::{LeftOutReason, TableRole};

const NOT_DRAWN: &str = "not in the sample";

impl Cohort {
    /// Keeps the cases that `is_kept`, sorted again under any patient that `patient_of` gives. Returns each kept
    /// case's new place, by its old one.
    pub(super) fn narrow<'a>(
        &mut self,
        is_kept: &dyn Fn(usize) -> bool,
        patient_of: &dyn Fn(usize) -> Option<&'a str>,
        members: &[Member],
    ) -> Vec<usize> {
        self.enter_not_drawn(is_kept, members);
        let mut order: Vec<usize> = (0..self.ids.len()).filter(|&case| is_kept(case)).collect();
        self.patients_known |= order.iter().any(|&case| patient_of(case).is_some());
        let patient = |case: usize| {
            patient_of(case).unwrap_or(&self.patient_ids[self.patients[case] as usize]).to_owned()
        };
        order.sort_by_cached_key(|&case| (patient(case), stem(&self.ids[case])));
        let (mut numbers, mut names) = (Vec::new(), Vec::<String>::new());
        for name in order.iter().map(|&case| patient(case)) {
            names.extend(Some(name).filter(|name| names.last() != Some(name)));
            numbers.push(names.len() as u32 - 1);
        }
        let mut places = vec![0; self.ids.len()];
        order.iter().enumerate().for_each(|(place, &case)| places[case] = place);

        (self.patients, self.patient_ids) = (numbers, names);
        pick(&mut self.ids, &order);
        pick(&mut self.prediction_ids, &order);
        pick(&mut self.image_ids, &order);
        self.truth.iter_mut().for_each(|class| pick(class, &order));
        for set in &mut self.predictions {
            pick(&mut set.present, &order);
            pick(&mut set.failures, &order);
            set.outputs.iter_mut().for_each(|output| pick(&mut output.values, &order));
            set.calls.iter_mut().flatten().for_each(|calls| pick(calls, &order));
        }
        self.attributes.0.iter_mut().for_each(|own| own.rows = own.rows.select(&order));
        places
    }

    /// Moves the rows of the other cases from the scored ones, and those without truth from that reason.
    fn enter_not_drawn(&mut self, is_kept: &dyn Fn(usize) -> bool, members: &[Member]) {
        let unread: HashSet<&str> =
            members.iter().filter(|own| own.outcome == Outcome::Unread).map(|own| &*own.id).collect();
        let counts: Vec<usize> = (0..self.ledger.files.len()).map(|table| self.left_out_of(table)).collect();
        let mut earlier = std::mem::take(&mut self.ledger.left_out).into_iter();
        let mut tables = self.attributes.0.iter();
        for (at, (account, file)) in self.ledger.summary.tables.iter_mut().zip(&self.ledger.files).enumerate()
        {
            let is_truth =
                account.role == TableRole::Predictions && account.matched.is_empty() && account.scored > 0;
            let Some(CaseRows { table, rows, .. }) =
                (if is_truth { self.attributes.0.first() } else { tables.next() })
            else {
                continue;
            };
            let mut left_out: Vec<LeftOutRow> = earlier.by_ref().take(counts[at]).collect();
            // The case of each line that goes.
            let mut gone: BTreeMap<u32, usize> = BTreeMap::new();
            for case in (0..self.ids.len()).filter(|&case| !is_kept(case)) {
                gone.extend(rows.of(case).iter().map(|&row| (table.line(row as usize), case)));
            }
            let reason = LeftOutReason::Filtered;
            for row in &mut left_out {
                if gone.remove(&row.line).is_some()
                    || (row.reason == LeftOutReason::NoTruth && !unread.contains(&*row.id))
                {
                    (row.reason, row.text) = (reason, NOT_DRAWN.into());
                }
            }
            left_out.extend(gone.into_iter().map(|(line, case)| LeftOutRow {
                file: file.clone(),
                line,
                id: self.ids[case].clone(),
                reason,
                text: NOT_DRAWN.into(),
            }));
            left_out.sort_by_key(|row| row.line);

            let mut reasons = BTreeMap::new();
            left_out
                .iter()
                .for_each(|row| *reasons.entry((row.reason, row.text == NOT_DRAWN)).or_insert(0) += 1);
            let count = |((reason, is_not_drawn), count): ((LeftOutReason, bool), u32)| LeftOutCount {
                reason,
                text: if is_not_drawn { NOT_DRAWN } else { reason.text() }.into(),
                count,
            };
            account.left_out = reasons.into_iter().map(count).collect();
            let scored = account.total.saturating_sub(left_out.len() as u32);
            match &mut account.matched[..] {
                [only] => only.count = scored,
                // Which way each row was matched is no longer known.
                _ if scored != account.scored => account.matched.clear(),
                _ => {}
            }
            account.scored = scored;
            self.ledger.left_out.extend(left_out);
        }
    }
}

fn pick<T: Clone>(values: &mut Vec<T>, order: &[usize]) {
    *values = order.iter().map(|&case| values[case].clone()).collect();
}
