//! What each run was asked to score, and why it has no score for some of that.

use std::collections::{BTreeMap, HashSet};

use cxr_table::{Fault, InputError, counted, quoted};

use crate::interpret::{Head, Interpreted, Predictions};
use crate::join::sets::{Coverage, SetRecords};
use crate::link::Found;
use crate::notice::{Caution, Notices};
use crate::read::{Layout, Side};
use crate::reading::{Answer, LabelPolicy, ScoreKind, Unlisted, allow_missing_choice};
use crate::terms::FailureReason;

/// An export may list only what it flagged when this share of its scores is missing, and its lowest
/// score is at least this share of its highest.
const UNLISTED_SHARE: f64 = 0.1;

/// Decides what became of the `wanted` cases that a run has no record of, or not one for each image.
pub(crate) fn settle_absences(tables: &Interpreted<'_>, sets: &mut [SetRecords], wanted: &[usize]) {
    let mut models: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    sets.iter().enumerate().for_each(|(at, set)| models.entry(&set.model).or_default().push(at));
    let asked =
        models.values().flat_map(|runs| runs.iter().copied().zip(absences(tables, sets, runs, wanted)));
    for (at, absent) in asked.collect::<Vec<_>>() {
        let set = &mut sets[at];
        let file = &tables.files[set.file];
        let ambiguous =
            |found: &Found| if let Found::Ambiguous(case) = found { Some(*case as usize) } else { None };
        let ambiguous: HashSet<usize> = file.link.found.iter().filter_map(ambiguous).collect();
        let is_unlisted = tables.reading.unlisted.is_some() && !file.heads[set.head].exclusive;
        let has_problem = |image| tables.index.as_ref().is_some_and(|index| index.problem(image).is_some());
        for case in absent {
            set.coverage[case] = match is_unlisted {
                _ if tables.wanted_images(case).any(has_problem) => Coverage::Failed(FailureReason::Image),
                _ if ambiguous.contains(&case) => Coverage::Failed(FailureReason::AmbiguousId),
                true => Coverage::Scored,
                false => Coverage::Failed(FailureReason::NoPrediction),
            };
        }
        let names_images = !is_unlisted && file.images.iter().any(Option::is_some);
        for &case in wanted.iter().filter(|_| names_images) {
            if set.coverage[case] == Coverage::Scored
                && set.records.of(case).len() < tables.wanted_images(case).count()
            {
                set.coverage[case] = Coverage::Partial;
            }
        }
    }
}

/// For each run of one model, the cases that it was asked to score and has no record of.
fn absences(
    tables: &Interpreted<'_>,
    sets: &[SetRecords],
    runs: &[usize],
    wanted: &[usize],
) -> Vec<Vec<usize>> {
    let has = |set: &SetRecords, case: usize| !set.records.of(case).is_empty();
    let holders = |case: usize| runs.iter().filter(|&&at| has(&sets[at], case)).count();
    let are_folds = tables.reading.unlisted.is_none() && wanted.iter().all(|&case| holders(case) <= 1);
    let holds_truth = |at: usize| tables.files[sets[at].file].columns.side == Side::Both;
    // In a table that holds its own truth, the rows of all models say which cases a run has.
    let peers = |&at: &usize| {
        let is_peer =
            |other: &&SetRecords| holds_truth(at) && other.file == sets[at].file && other.run == sets[at].run;
        sets.iter().filter(is_peer).collect::<Vec<_>>()
    };
    let peers: Vec<Vec<&SetRecords>> = runs.iter().map(peers).collect();
    let absences = |(place, &at): (usize, &usize)| {
        let is_in_run = |case: usize| peers[place].iter().any(|peer| has(peer, case));
        // Nothing tells to which fold a case without any record belongs: it counts once, in the first.
        let is_nowhere =
            |case| place == 0 && holders(case) == 0 && !peers.iter().flatten().any(|peer| has(peer, case));
        let is_asked = |case: usize| !(holds_truth(at) || are_folds) || is_in_run(case) || is_nowhere(case);
        wanted
            .iter()
            .copied()
            .filter(|&case| sets[at].coverage[case] == Coverage::Absent && is_asked(case))
            .collect()
    };
    runs.iter().enumerate().map(absences).collect()
}

/// Refuses a run with failures or blanks among the labelled `cases`, unless those are allowed.
pub(crate) fn check_missing(
    tables: &Interpreted<'_>,
    sets: &[SetRecords],
    cases: &[usize],
    notices: &mut Notices,
) -> Result<(), InputError> {
    let mut folds = Vec::new();
    for set in sets {
        let file = &tables.files[set.file];
        let (table, is_fold) = (file.columns.table, file.columns.side != Side::Both);
        let mut with_blanks = Vec::new();
        for (class, output) in tables.classes.iter().zip(&file.heads[set.head].class_output) {
            if let Some(output) = output.map(|at| &file.scores.outputs[at]).filter(|own| own.has_blanks()) {
                with_blanks.push((tables.truth.outcomes(class, cases, tables.reading)?.0, output));
            }
        }
        let blank_class = |at: usize| {
            let records = set.records.of(cases[at]);
            let mut outputs = with_blanks.iter().filter(|(labels, _)| labels[at].is_some()).map(|own| own.1);
            outputs.find(|output| {
                !records.is_empty() && records.iter().all(|&record| output.values[record as usize].is_nan())
            })
        };
        let mut gaps = (0..cases.len()).filter_map(|at| match set.coverage[cases[at]] {
            Coverage::Failed(reason) => Some((cases[at], reason.text().to_owned())),
            Coverage::Absent => is_fold.then(|| (cases[at], "only in another run".to_owned())),
            _ => blank_class(at).map(|output| (cases[at], format!("blank for {}", quoted(&output.name)))),
        });
        let Some((first, why)) = gaps.next() else { continue };
        let count = 1 + gaps.count();
        let is_sparse =
            tables.reading.unlisted.is_none() && count as f64 >= UNLISTED_SHARE * cases.len() as f64;
        let unlisted = (is_sparse && seems_to_list_flagged(file, &file.heads[set.head])).then(|| {
            Answer::Unlisted(Unlisted::Negative)
                .choice("Only what was flagged is listed: the rest is negative")
        });
        if tables.reading.allows_missing() {
            if is_fold && cases.iter().any(|&case| set.coverage[case] == Coverage::Absent) {
                folds.push(cases.iter().filter(|&&case| set.coverage[case].is_scored()).count() as u32);
            } else if let Some(choice) = unlisted {
                let text = "The missing scores could be findings that were not flagged.";
                notices.offer(table.file(), text.to_owned(), vec![choice]);
            }
            continue;
        }
        let model = Some(&set.model).filter(|_| !set.named_after_file);
        let names = model.into_iter().chain(set.run.as_ref().filter(|_| file.columns.run.is_some()));
        let names: String = names.map(|name| format!(" in {}", quoted(name))).collect();
        let (count, id) = (counted(count, "case"), quoted(&tables.truth.id(first)));
        let problem = format!("Predictions are missing for {count}{names}, the first being {id} ({why}).");
        let fix = "A model must not be judged on a subset of its own choosing: complete the predictions, or allow missing ones.";
        let choices = [
            allow_missing_choice("Score the cases that have predictions"),
            Answer::Failed(LabelPolicy::Negative).choice("Count a missing score as flagging nothing"),
        ];
        let line = set.records.of(first).first().map(|&record| table.line(file.records.row(record)));
        return Err(InputError {
            line,
            ..table
                .error(problem, fix)
                .of_kind(Fault::MissingCases)
                .asking(choices.into_iter().chain(unlisted).collect())
        });
    }
    if let (Some(&fewest), Some(&most)) = (folds.iter().min(), folds.iter().max()) {
        notices.warn(Caution::Folds { fewest, most, of: cases.len() as u32 });
    }
    Ok(())
}

fn seems_to_list_flagged(file: &Predictions<'_>, head: &Head) -> bool {
    let outputs = head.scored_outputs();
    let values = file.scores.values_of(&outputs);
    let (lowest, highest) = (values.clone().fold(f64::NAN, f64::min), values.fold(f64::NAN, f64::max));
    let has_no_low_score =
        lowest >= UNLISTED_SHARE * highest || (head.kind == ScoreKind::Logit && lowest >= 0.0);
    !head.exclusive && (has_no_low_score || file.scores.open || matches!(file.layout, Layout::Long { .. }))
}
