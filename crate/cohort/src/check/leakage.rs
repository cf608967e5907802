//! Signs that a result is too good: overlap with training, duplicate images and shortcuts.

use std::collections::{BTreeMap, BTreeSet};

use cxr_sort::Arrange;
use cxr_table::{Distinct, Groups};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::attributes::Attributes;
use crate::interpret::{Class, Interpreted, Outcomes};
use crate::notice::{Caution, Notices};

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

/// How many of the `scored` cases share their pixels with another, if any has an image, and their ids in groups.
pub(crate) fn find_duplicate_images(
    tables: &Interpreted<'_>,
    scored: &[usize],
    images: &Groups,
    notices: &mut Notices,
) -> (Option<u32>, Vec<Vec<String>>) {
    let mut places_of: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for ((place, &case), index) in scored.iter().enumerate().zip(tables.index.iter().cycle()) {
        let hashes = images.of(case).iter().map(|&image| index.table.cell(image as usize, index.pixel_hash));
        hashes
            .filter(|hash| !hash.is_empty())
            .for_each(|hash| _ = places_of.entry(hash).or_default().insert(place));
    }
    let mut groups: Vec<&BTreeSet<usize>> = places_of.values().filter(|places| places.len() > 1).collect();
    groups.arrange();
    let cases = groups.iter().copied().flatten().collect::<BTreeSet<_>>().len() as u32;
    if cases > 0 {
        notices.warn(Caution::DuplicateImages { cases, groups: groups.len() as u32 });
    }
    let ids = |places: &BTreeSet<usize>| places.iter().map(|&place| tables.truth.id(scored[place])).collect();
    ((!places_of.is_empty()).then_some(cases), groups.into_iter().map(ids).collect())
}

/// `truth` holds the labels of the cohort's cases for which `is_scored` holds.
pub(crate) fn find_shortcuts(
    attributes: &Attributes,
    is_scored: &[bool],
    truth: &[Outcomes],
    classes: &[Class],
    notices: &mut Notices,
) -> Vec<Shortcut> {
    let mut shortcuts = Vec::new();
    for (column, cells) in attributes.possible_shortcuts() {
        let cells = cells.zip(is_scored).filter_map(|(cell, &scored)| scored.then_some(cell));
        let Some(levels) = Distinct::up_to(MOST_LEVELS.min(truth[0].len() / 2), cells) else { continue };
        let fits = truth
            .iter()
            .zip(classes)
            .filter_map(|(truth, class)| Some((best_balanced_accuracy(&levels, truth)?, class)));
        if let Some((balanced_accuracy, class)) = fits.rev().max_by(|a, b| a.0.total_cmp(&b.0))
            && balanced_accuracy >= SHORTCUT_ACCURACY
        {
            shortcuts.push(Shortcut {
                column: column.to_owned(),
                class: class.name.clone(),
                balanced_accuracy,
            });
        }
    }
    if let Some(balanced_accuracy) = shortcuts.iter().map(|own| own.balanced_accuracy).max_by(f64::total_cmp)
    {
        let columns = shortcuts.iter().map(|own| own.column.clone()).collect();
        notices.warn(Caution::Shortcut { columns, balanced_accuracy });
    }
    shortcuts
}

/// Each level answers with the side of which it holds the larger share.
fn best_balanced_accuracy(levels: &Distinct<'_>, truth: &[Option<bool>]) -> Option<f64> {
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
