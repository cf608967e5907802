//! What each run was asked to score, and why it has no score for some of that.

use std::collections::BTreeMap;

use super::Joined;
use crate::cohort::FailureReason;
use crate::columns::{Layout, Side};
use crate::error::{Choice, InputError, counted, quoted};
use crate::ids::Found;
use crate::notice::{CohortWarningKind, Notices};
use crate::prediction::{Draft, Outcome};
use crate::reading::ScoreKind;

/// An export may list only what it flagged when this share of its scores is missing, and its lowest
/// score is at least this share of its highest.
const UNLISTED_SHARE: f64 = 0.1;

impl Joined<'_> {
    /// Gives an outcome to the `wanted` cases that a run has no record of.
    pub(super) fn settle_absences(&mut self, wanted: &[usize]) {
        let mut models: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        self.drafts
            .iter()
            .enumerate()
            .for_each(|(at, draft)| models.entry(&draft.model).or_default().push(at));
        let mut asked: Vec<(usize, Vec<usize>)> = Vec::new();
        for runs in models.values() {
            asked.extend(runs.iter().copied().zip(self.absences(runs, wanted)));
        }
        for (at, absent) in asked {
            let file = &self.files[self.drafts[at].file];
            let mut is_ambiguous = vec![false; self.truth.case_count()];
            for found in &file.link.found {
                if let Found::Ambiguous(case) = found {
                    is_ambiguous[*case as usize] = true;
                }
            }
            let is_unlisted = self.reading.unlisted.is_some() && !file.heads[self.drafts[at].head].exclusive;
            let names_images = file.images.iter().any(Option::is_some);
            for case in absent {
                let has_problem =
                    |&image: &u32| self.index.as_ref().is_some_and(|index| index.problem(image).is_some());
                self.drafts[at].outcomes[case] = match is_unlisted {
                    _ if self.wanted_images(case).any(|image| has_problem(&image)) => {
                        Outcome::Failed(FailureReason::Image)
                    }
                    _ if is_ambiguous[case] => Outcome::Failed(FailureReason::AmbiguousId),
                    true => Outcome::Scored,
                    false => Outcome::Failed(FailureReason::NoPrediction),
                };
            }
            for &case in wanted.iter().filter(|_| names_images && !is_unlisted) {
                let draft = &self.drafts[at];
                if draft.outcomes[case] == Outcome::Scored
                    && draft.records.of(case).len() < self.wanted_images(case).count()
                {
                    self.drafts[at].outcomes[case] = Outcome::Partial;
                }
            }
        }
    }

    /// For each run of one model, the cases that it was asked to score and has no record of.
    fn absences(&self, runs: &[usize], wanted: &[usize]) -> Vec<Vec<usize>> {
        let has = |draft: &Draft, case: usize| !draft.records.of(case).is_empty();
        let holders = |case: usize| runs.iter().filter(|&&at| has(&self.drafts[at], case)).count();
        let are_folds = self.reading.unlisted.is_none() && wanted.iter().all(|&case| holders(case) <= 1);
        let absences = |(place, &at): (usize, &usize)| {
            let draft = &self.drafts[at];
            let holds_truth = self.files[draft.file].columns.side == Side::Both;
            let is_peer = |other: &&Draft| other.file == draft.file && other.run == draft.run;
            let peers: Vec<&Draft> = self.drafts.iter().filter(is_peer).collect();
            let is_in_run = |case: usize| holds_truth && peers.iter().any(|peer| has(peer, case));
            // Nothing tells to which fold a case without any record belongs: it counts once, in the first.
            let is_nowhere = |case: usize| {
                let in_some_run = |other: &Draft| holds_truth && other.file == draft.file && has(other, case);
                let shared = |other: &Draft| runs.iter().any(|&own| self.drafts[own].run == other.run);
                place == 0
                    && holders(case) == 0
                    && !self.drafts.iter().any(|other| in_some_run(other) && shared(other))
            };
            let is_asked = |case: usize| !(holds_truth || are_folds) || is_in_run(case) || is_nowhere(case);
            wanted
                .iter()
                .copied()
                .filter(|&case| draft.outcomes[case] == Outcome::Absent && is_asked(case))
                .collect()
        };
        runs.iter().enumerate().map(absences).collect()
    }

    /// The images of a case that pass the filters.
    pub(super) fn wanted_images(&self, case: usize) -> impl Iterator<Item = u32> {
        let is_wanted = |image: &u32| self.index.as_ref().is_some_and(|index| !index.is_filtered(*image));
        self.images.of(case).iter().copied().filter(is_wanted)
    }

    /// Refuses a run with failures or blanks among the labelled `cases`, unless those are allowed.
    /// `truth` holds the labels of each of the truth's classes that is scored, in the order of `cases`.
    pub(super) fn check_missing(
        &self,
        cases: &[usize],
        truth: &[(usize, &[Option<bool>])],
        notices: &mut Notices,
    ) -> Result<(), InputError> {
        let mut folds = Vec::new();
        for draft in &self.drafts {
            let file = &self.files[draft.file];
            let (table, head) = (file.columns.table, &file.heads[draft.head]);
            let blank_class = |at: usize| {
                truth.iter().filter(|(_, labels)| labels[at].is_some()).find_map(|(class, _)| {
                    let output = &file.scores.outputs[head.class_output[*class]?];
                    let records = draft.records.of(cases[at]);
                    let is_blank = |&record: &u32| output.values[record as usize].is_nan();
                    (!records.is_empty() && records.iter().all(is_blank)).then_some(&output.name)
                })
            };
            let is_fold = file.columns.side != Side::Both;
            let gap = |at: usize| match draft.outcomes[cases[at]] {
                Outcome::Failed(reason) => Some((at, reason.text().to_owned())),
                Outcome::Absent => is_fold.then(|| (at, "only in another run".to_owned())),
                _ => blank_class(at).map(|name| (at, format!("blank for {}", quoted(name)))),
            };
            let mut gaps = (0..cases.len()).filter_map(gap);
            let Some((first, why)) = gaps.next() else { continue };
            let count = 1 + gaps.count();
            let unlisted = self.seems_to_list_flagged(draft, count, cases.len()).then(|| {
                Choice::word("Only what was flagged is listed: the rest is negative", "unlisted", "negative")
            });
            if self.reading.allows_missing() {
                if is_fold && cases.iter().any(|&case| draft.outcomes[case] == Outcome::Absent) {
                    folds.push(cases.iter().filter(|&&case| draft.outcomes[case].is_scored()).count());
                } else if let Some(choice) = unlisted {
                    let text = "Scores are missing, and none is low: this may list only what was flagged.";
                    notices.offer(table.file(), text.to_owned(), vec![choice]);
                }
                continue;
            }
            let set = [
                Some(&draft.model).filter(|_| !draft.named_after_file),
                draft.run.as_ref().filter(|_| file.columns.run.is_some()),
            ];
            let set: String = set.into_iter().flatten().map(|name| format!(" in {}", quoted(name))).collect();
            let problem = format!(
                "Predictions are missing for {}{set}, the first being {} ({why}).",
                counted(count, "case"),
                quoted(&self.truth.id(cases[first]))
            );
            let fix = "A model must not be judged on a subset of its own choosing: complete the predictions, or allow missing ones.";
            let choices = [
                Choice::allow_missing("Score the cases that have predictions"),
                Choice::word("Count a missing score as flagging nothing", "failed", "negative"),
            ];
            let line =
                draft.records.of(cases[first]).first().map(|&record| table.line(file.records.row(record)));
            return Err(InputError {
                line,
                ..table.error(problem, fix).asking(choices.into_iter().chain(unlisted).collect())
            });
        }
        if let (Some(fewest), Some(most)) = (folds.iter().min(), folds.iter().max()) {
            let text = format!(
                "The runs share no case, so they are taken as folds: each is scored on its own {fewest} to {most} of the {} cases.",
                cases.len()
            );
            notices.warn(CohortWarningKind::PartialRuns, text);
        }
        Ok(())
    }

    fn seems_to_list_flagged(&self, draft: &Draft, gaps: usize, cases: usize) -> bool {
        let file = &self.files[draft.file];
        let head = &file.heads[draft.head];
        let outputs = head.scored_outputs();
        let values = outputs.iter().flat_map(|&output| file.scores.outputs[output].values.iter().copied());
        let (lowest, highest) = (values.clone().fold(f64::NAN, f64::min), values.fold(f64::NAN, f64::max));
        let has_no_low_score =
            lowest >= UNLISTED_SHARE * highest || (head.kind == ScoreKind::Logit && lowest >= 0.0);
        self.reading.unlisted.is_none()
            && !head.exclusive
            && gaps as f64 >= UNLISTED_SHARE * cases as f64
            && (has_no_low_score || file.scores.open || matches!(file.layout, Layout::Long { .. }))
    }
}
