//! The third stage: cells become labels and scores, and outputs are paired with classes.

pub(crate) mod order;
pub(crate) mod predictions;
pub(crate) mod truth;

use std::collections::BTreeSet;

use cxr_table::{Groups, InputError, class_key, is_no_finding};

use crate::interpret::predictions::Pairing;
pub(crate) use crate::interpret::predictions::Predictions;
pub(crate) use crate::interpret::predictions::heads::Head;
pub(crate) use crate::interpret::predictions::scores::{Records, Scores};
pub(crate) use crate::interpret::truth::cases::{Truth, stated_parts};
pub(crate) use crate::interpret::truth::classes::{Class, Outcomes};
pub(crate) use crate::interpret::truth::labels::Labels;
use crate::interpret::truth::leftovers::check_leftovers;
pub(crate) use crate::interpret::truth::merge::disagreement;
use crate::link::{ImageIndex, Linked};
use crate::notice::{Caution, Notices};
use crate::read::{Inputs, Layout};
use crate::reading::Reading;
use crate::terms::LabelCounts;

/// All that the tables say.
pub(crate) struct Interpreted<'a> {
    pub reading: &'a Reading,
    pub truth: Truth<'a>,
    pub truth_layout: Layout,
    /// The classes that any model predicts.
    pub classes: Vec<Class>,
    /// The names of the others.
    pub unpredicted: Vec<String>,
    pub files: Vec<Predictions<'a>>,
    pub index: Option<ImageIndex<'a>>,
    /// The images of each case of the truth, whether or not they have a prediction.
    pub images: Groups,
}

impl<'a> Interpreted<'a> {
    pub fn new(linked: Linked<'a>, inputs: &Inputs<'_>, notices: &mut Notices) -> Result<Self, InputError> {
        let Linked { truth, truth_layout, id_column, outputs, files, index } = linked;
        let reading = truth.reading;
        let images = index.as_ref().map_or(Vec::new(), |index| index.images_of_cases(truth, id_column));
        let truth = Truth::read(truth, id_column, &truth_layout, &outputs, reading, notices)?;
        let mut classes = truth.classes(reading, notices);
        let pairing = Pairing { truth: &truth, classes: Some(&classes), is_alone: files.len() == 1 };
        let files = files.into_iter().zip(&inputs.predictions);
        let files = files
            .map(|(file, input)| Predictions::read(file, input.stated, pairing, index.as_ref(), notices));
        let mut files = files.collect::<Result<Vec<_>, _>>()?;
        let mut unpredicted = Vec::new();
        for at in (0..classes.len()).rev() {
            if files.iter().flat_map(|file| &file.heads).all(|head| head.class_output[at].is_none()) {
                files
                    .iter_mut()
                    .flat_map(|file| &mut file.heads)
                    .for_each(|head| _ = head.class_output.remove(at));
                unpredicted.splice(
                    ..0,
                    Some(classes.remove(at).name).filter(|name| !is_no_finding(&class_key(name))),
                );
            }
        }
        check_leftovers(&truth, &classes, &|key| {
            files
                .iter()
                .flat_map(|file| &file.scores.outputs)
                .any(|own| !own.key.is_empty() && own.key == key && outputs.has(key))
        })?;
        let is_constant = |class: usize| files.iter().any(|file| file.is_constant(class));
        let constant: Vec<String> = (0..classes.len())
            .filter(|&class| is_constant(class))
            .map(|class| classes[class].name.clone())
            .collect();
        if !constant.is_empty() {
            notices.warn(Caution::ConstantOutputs { classes: constant });
        }
        let spare = files.iter().filter(|file| !file.scores.open).flat_map(|file| {
            let outputs = file.heads.iter().filter(|head| !head.exclusive).flat_map(Head::unscored_outputs);
            outputs.map(|output| file.scores.outputs[output].name.clone())
        });
        let names = Vec::from_iter(spare.collect::<BTreeSet<_>>());
        if !names.is_empty() {
            notices.warn(Caution::OutputsWithoutTruth { names });
        }
        let images = Groups::new(truth.case_count(), images);
        Ok(Self { reading, truth, truth_layout, classes, unpredicted, files, index, images })
    }

    /// The images of a case that pass the filters.
    pub fn wanted_images(&self, case: usize) -> impl Iterator<Item = u32> {
        let is_wanted = |image: &u32| self.index.as_ref().is_some_and(|index| !index.is_filtered(*image));
        self.images.of(case).iter().copied().filter(is_wanted)
    }

    /// `outcomes[class][case]` for the given cases, and the unclear labels among them.
    pub fn outcomes(&self, cases: &[usize]) -> Result<(Vec<Outcomes>, Vec<LabelCounts>), InputError> {
        self.classes.iter().map(|class| self.truth.outcomes(class, cases, self.reading)).collect()
    }
}
