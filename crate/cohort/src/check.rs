//! The fifth stage: signs that a result is too good. Only the cases that some run scored are looked at.

pub(crate) mod leakage;
pub(crate) mod training;

use cxr_table::{InputError, Source};

use crate::attributes::Attributes;
use crate::check::leakage::{Leakage, LeakedIds, find_duplicate_images, find_shortcuts};
use crate::check::training::compare_with_training;
use crate::join::{Cases, Joined};
use crate::notice::Notices;
use crate::terms::TrainingClass;

pub(crate) struct Checked {
    pub leakage: Leakage,
    pub leaked_ids: LeakedIds,
    pub training: Option<Vec<TrainingClass>>,
}

impl Checked {
    pub fn new(
        joined: &Joined<'_>,
        cases: &Cases<'_>,
        attributes: &Attributes,
        list: Option<&Source>,
        notices: &mut Notices,
    ) -> Result<Self, InputError> {
        let tables = &joined.tables;
        let is_scored: Vec<bool> = cases.order.iter().map(|&case| joined.is_scored(case)).collect();
        let scored: Vec<usize> = cases.order.iter().copied().filter(|&case| joined.is_scored(case)).collect();
        let overlap = list.map(|list| compare_with_training(list, tables, &scored, &cases.patients, notices));
        let overlap = overlap.transpose()?.unwrap_or_default();
        let (duplicates, duplicate_images) = find_duplicate_images(tables, &scored, &cases.images, notices);
        let count = |ids: &Option<Vec<String>>| ids.as_ref().map(|ids| ids.len() as u32);
        let leakage = Leakage {
            training_cases: overlap.cases,
            shared_patients: count(&overlap.patients),
            shared_files: count(&overlap.files),
            duplicate_images: duplicates,
            shortcuts: find_shortcuts(
                attributes,
                &is_scored,
                &tables.outcomes(&scored)?.0,
                &tables.classes,
                notices,
            ),
        };
        let (patients, files) = (overlap.patients.unwrap_or_default(), overlap.files.unwrap_or_default());
        Ok(Self {
            leakage,
            leaked_ids: LeakedIds { patients, files, duplicate_images },
            training: overlap.classes,
        })
    }
}
