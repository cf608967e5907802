//! Signs that a result is too good: overlap with training, duplicate images and shortcuts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::cohort::Cohort;
use crate::distinct::Distinct;
use crate::error::{counted, listed};
use crate::notice::{CohortWarningKind, Notices};

const MOST_LEVELS: usize = 20;
const SHORTCUT_ACCURACY: f64 = 0.9;
/// With fewer cases on a side, some column will fit the label by chance.
const FEWEST_CASES: u32 = 5;

/// Leakage findings as counts. A check that could not be made is `None`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Leakage {
    /// Cases in the training list.
    pub training_cases: Option<u32>,
    /// Scored patients who are also in the training list.
    pub shared_patients: Option<u32>,
    /// Scored cases whose file name is also in the training list.
    pub shared_files: Option<u32>,
    /// Scored cases that have the same pixels as another scored case.
    pub duplicate_images: Option<u32>,
    /// Columns that predict a label.
    pub shortcuts: Vec<Shortcut>,
}

/// A column of at most 20 levels that predicts a label with a balanced accuracy of 0.9 or more.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Shortcut {
    /// The column.
    pub column: String,
    /// The class that it predicts best.
    pub class: String,
    /// The balanced accuracy of the best rule from level to label.
    pub balanced_accuracy: f64,
}

/// The ids behind [`Leakage`], sorted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct LeakedIds {
    /// Patients who are also in the training list.
    pub patients: Vec<String>,
    /// Cases that are also in the training list.
    pub files: Vec<String>,
    /// Groups of cases with the same pixels.
    pub duplicate_images: Vec<Vec<String>>,
}

impl Cohort {
    /// `hashes` holds a pixel hash and a case for each image.
    pub(crate) fn find_duplicate_images(&mut self, hashes: &[(&str, usize)], notices: &mut Notices) {
        let mut cases_of: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for &(hash, case) in hashes {
            let cases = cases_of.entry(hash).or_default();
            if cases.last() != Some(&case) {
                cases.push(case);
            }
        }
        let mut groups: Vec<Vec<usize>> = cases_of.into_values().filter(|cases| cases.len() > 1).collect();
        groups.sort();
        let mut is_duplicate = vec![false; self.ids.len()];
        groups.iter().flatten().for_each(|&case| is_duplicate[case] = true);
        let count = is_duplicate.iter().filter(|&&duplicate| duplicate).count();
        self.leakage.duplicate_images = (!hashes.is_empty()).then_some(count as u32);
        let ids = |cases: &Vec<usize>| cases.iter().map(|&case| self.ids[case].clone()).collect();
        self.leaked_ids.duplicate_images = groups.iter().map(ids).collect();
        if count > 0 {
            let text = format!(
                "{count} cases share their pixels with another case, in {}. Each copy counts again: keep one of each.",
                counted(groups.len(), "group")
            );
            notices.warn(CohortWarningKind::DuplicateImages, text);
        }
    }

    pub(crate) fn find_shortcuts(&mut self, scored: &[bool], notices: &mut Notices) {
        let count = scored.iter().filter(|&&scored| scored).count();
        for (column, cells) in self.attributes.possible_shortcuts() {
            let cells = cells.zip(scored).filter_map(|(cell, &scored)| scored.then_some(cell));
            let Some(levels) = Distinct::up_to(MOST_LEVELS.min(count / 2), cells) else { continue };
            let fits = self.truth.iter().zip(&self.classes);
            let fits = fits.filter_map(|(truth, class)| {
                Some((
                    best_balanced_accuracy(
                        &levels,
                        truth.iter().zip(scored).filter_map(|(own, &scored)| scored.then_some(own)),
                    )?,
                    class,
                ))
            });
            if let Some((balanced_accuracy, class)) = fits.rev().max_by(|a, b| a.0.total_cmp(&b.0))
                && balanced_accuracy >= SHORTCUT_ACCURACY
            {
                let (column, class) = (column.to_owned(), class.clone());
                self.leakage.shortcuts.push(Shortcut { column, class, balanced_accuracy });
            }
        }
        let columns: Vec<&str> =
            self.leakage.shortcuts.iter().map(|shortcut| shortcut.column.as_str()).collect();
        let accuracies = self.leakage.shortcuts.iter().map(|shortcut| shortcut.balanced_accuracy);
        if let Some(best) = accuracies.max_by(f64::total_cmp) {
            let text = format!(
                "The label can be predicted from {} {} alone (balanced accuracy {best:.2}). A model may have learnt \
                 that difference instead of the disease: test it on cases where the two do not go together.",
                if columns.len() == 1 { "the column" } else { "each of the columns" },
                listed(&columns)
            );
            notices.warn(CohortWarningKind::Shortcut, text);
        }
    }
}

/// Each level answers with the side of which it holds the larger share.
fn best_balanced_accuracy<'a>(
    levels: &Distinct<'_>,
    truth: impl Iterator<Item = &'a Option<bool>>,
) -> Option<f64> {
    let mut counts = vec![[0u32; 2]; levels.values.len()];
    for (&level, outcome) in levels.of_row.iter().zip(truth) {
        if let Some(positive) = outcome {
            counts[level as usize][usize::from(*positive)] += 1;
        }
    }
    let [negatives, positives] =
        [0, 1].map(|side| u64::from(counts.iter().map(|count| count[side]).sum::<u32>()));
    let right = counts
        .iter()
        .map(|&[negative, positive]| (u64::from(negative) * positives).max(u64::from(positive) * negatives));
    (negatives.min(positives) >= u64::from(FEWEST_CASES))
        .then(|| right.sum::<u64>() as f64 / (2 * negatives * positives) as f64)
}
