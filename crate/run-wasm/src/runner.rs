//! A loaded model that follows a recipe.

use std::collections::HashMap;

use cxr_imaging::limits::MAX_FILE_BYTES;
use cxr_run::limits::TABLE_BYTES;
use cxr_run::{ImageRecord, PartialRun, Records, ReferenceScores, RunResult, RunTables};
use js_sys::Function;
use serde::Serialize;
use ts_rs::TS;
use wasm_bindgen::prelude::*;

use crate::boundary::{Thrown, from_js, to_js};
use crate::input::Input;
use crate::model::ModelFiles;
use crate::picture::{Pixels, decode_input};
use crate::recipe::RecipeObject;
use crate::records::{FileSize, Resumed, record_line, record_of};

#[wasm_bindgen]
extern "C" {
    /// What `ModelFiles.fingerprint` gave.
    #[wasm_bindgen(typescript_type = "ModelFingerprint")]
    pub type FingerprintObject;
    /// What `Runner.selfCheck` gave.
    #[wasm_bindgen(typescript_type = "SelfCheck")]
    pub type CheckObject;
    /// What `Runner.parity` gave.
    #[wasm_bindgen(typescript_type = "ParityCheck")]
    pub type ParityObject;
}

/// An image beside the tensor that is made from it.
#[derive(Serialize, TS)]
pub struct TensorPreview {
    /// The image as a viewer shows it, reduced.
    original: Pixels,
    /// The original's width and height.
    size: [usize; 2],
    /// The tensor, pixel for pixel.
    tensor: Pixels,
    shape: [usize; 4],
    /// The tensor's smallest and largest value.
    range: [f32; 2],
    /// One per class, after the activation.
    scores: Vec<f64>,
    /// What is odd about the image.
    warnings: Vec<String>,
}

/// Turns image files into class scores.
///
/// A run is the text of `heading` followed by the `line` of each `record`, in any order. That text is a partial
/// run, which `resume` continues and `result` ends.
#[wasm_bindgen]
pub struct Runner(cxr_run::Runner);

#[wasm_bindgen]
impl Runner {
    /// Loads the model for the tensors that `recipe` makes, in the form that another runner's `check` found right.
    #[wasm_bindgen(constructor)]
    pub fn new(
        files: &ModelFiles,
        recipe: &RecipeObject,
        check: Option<CheckObject>,
    ) -> Result<Self, Thrown> {
        let check = check.map(|check| from_js(check.into())).transpose()?;
        Ok(Self(cxr_run::Runner::after(check, &files.0, &recipe.parse()?)?))
    }

    /// Loads the model, runs both its optimised and its plain graph on an image, and keeps the right one.
    pub fn checked(files: &ModelFiles, recipe: &RecipeObject, image: &Input) -> Result<Self, Thrown> {
        Ok(Self(cxr_run::Runner::checked(&files.0, &recipe.parse()?, &image.bytes(MAX_FILE_BYTES)?)?))
    }

    /// What the check on loading found, if it was made.
    #[wasm_bindgen(js_name = selfCheck, unchecked_return_type = "SelfCheck | undefined")]
    pub fn self_check(&self) -> JsValue {
        self.0.self_check().map_or(JsValue::UNDEFINED, |check| to_js(&check))
    }

    /// Changes the recipe without loading again. Gives `false`, and changes nothing, if the tensor's shape differs.
    pub fn follow(&mut self, recipe: &RecipeObject) -> Result<bool, Thrown> {
        Ok(self.0.follow(&recipe.parse()?)?)
    }

    /// What will be done, and what was guessed.
    #[wasm_bindgen(unchecked_return_type = "RunPlan")]
    pub fn plan(&self) -> JsValue {
        to_js(self.0.plan())
    }

    /// Refuses a run of so many files that its tables would not fit in memory.
    pub fn admit(&self, files: usize) -> Result<(), Thrown> {
        Ok(self.0.admit(files)?)
    }

    /// The first line of a run.
    pub fn heading(&self, fingerprint: FingerprintObject) -> Result<String, Thrown> {
        Ok(PartialRun::heading(&from_js(fingerprint.into())?, self.0.plan()))
    }

    /// Scores one file. A file that cannot be scored gives a record that says why.
    ///
    /// `earlier` is a line from `resume`, under any id. If it is that of the same content, the model is not run.
    #[wasm_bindgen(unchecked_return_type = "RecordLine")]
    pub fn record(&self, id: &str, image: &Input, earlier: Option<String>) -> JsValue {
        let earlier =
            earlier.and_then(|line| PartialRun::read_records("", line.as_bytes(), None).ok()?.pop_first());
        let mut resumed = false;
        let record = record_of(id, image, |bytes| match earlier {
            Some((_, earlier)) if self.0.reuse(&earlier, bytes) => {
                resumed = true;
                ImageRecord { id: id.into(), ..earlier }
            }
            _ => self.0.record(id, bytes),
        });
        record_line(record, resumed)
    }

    /// The lines of a partial run that have the hash of one of `files`, or else its id and size.
    /// It is refused if the model or recipe has changed.
    #[wasm_bindgen(unchecked_return_type = "Resumed")]
    pub fn resume(
        &self,
        name: &str,
        partial: &Input,
        fingerprint: FingerprintObject,
        #[wasm_bindgen(unchecked_param_type = "FileSize[]")] files: JsValue,
    ) -> Result<JsValue, Thrown> {
        let mut records = self.records(name, partial, fingerprint)?;
        records.retain(|_, record| self.0.could_have_made(record));
        let by_hash: HashMap<_, _> =
            records.values().filter_map(|record| Some((record.file_hash.as_ref()?, record))).collect();
        let mut resumed = Resumed::default();
        for FileSize { id, bytes, hash } in from_js::<Vec<_>>(files)? {
            let same = hash.as_ref().and_then(|hash| by_hash.get(hash).copied());
            let could_be = |record: &&ImageRecord| {
                record.stands_for(bytes as u64) && (hash.is_none() || record.file_hash.is_none())
            };
            let Some(record) = same.or(records.get(&id).filter(could_be)) else { continue };
            resumed.lines += &PartialRun::line(&ImageRecord { id: id.clone(), ..record.clone() });
            resumed.verified.extend(same.map(|_| id.clone()));
            resumed.ids.push(id);
        }
        Ok(to_js(&resumed))
    }

    /// The predictions and image index of a run. It is refused if the model or recipe has changed.
    #[wasm_bindgen(unchecked_return_type = "RunTables")]
    pub fn tables(&self, run: &Input, fingerprint: FingerprintObject) -> Result<JsValue, Thrown> {
        Ok(to_js(&RunTables::new(self.0.plan(), &self.records("the run", run, fingerprint)?)))
    }

    /// The `tables`, with the account of the run for its evaluation.
    #[wasm_bindgen(unchecked_return_type = "RunResult")]
    pub fn result(
        &self,
        run: &Input,
        fingerprint: FingerprintObject,
        parity: Option<ParityObject>,
    ) -> Result<JsValue, Thrown> {
        let parity = parity.map(|check| from_js(check.into())).transpose()?;
        let files = from_js(JsValue::clone(&fingerprint))?;
        let records = self.records("the run", run, fingerprint)?;
        Ok(to_js(&RunResult::new(self.0.plan(), &files, &records, parity.as_ref())))
    }

    /// An image, at most `longest_side` pixels a side, beside its tensor and scores.
    #[wasm_bindgen(unchecked_return_type = "TensorPreview")]
    pub fn preview(&self, image: &Input, longest_side: u32) -> Result<JsValue, Thrown> {
        let image = decode_input(image)?;
        let tensor = self.0.tensor(&image)?;
        Ok(to_js(&TensorPreview {
            original: image.thumbnail(longest_side).into(),
            size: [image.width(), image.height()],
            tensor: tensor.picture().into(),
            shape: tensor.shape,
            range: tensor
                .data
                .iter()
                .fold([f32::MAX, f32::MIN], |[low, high], &value| [low.min(value), high.max(value)]),
            scores: self.0.scores(&tensor.data)?,
            warnings: image.warnings_under(&self.0.plan().recipe).iter().map(ToString::to_string).collect(),
        }))
    }

    /// How the score of a class falls when each part of an image is hidden, and the tensor that the cells divide.
    #[wasm_bindgen(unchecked_return_type = "[Occlusion, Pixels]")]
    pub fn occlusion(
        &self,
        image: &Input,
        class_name: &str,
        #[wasm_bindgen(unchecked_param_type = "(done: number) => void")] progress: &Function,
    ) -> Result<JsValue, Thrown> {
        let tensor = self.0.tensor(&decode_input(image)?)?;
        let map = self
            .0
            .occlusion(&tensor, class_name, |done| drop(progress.call1(&JsValue::NULL, &done.into())))?;
        Ok(to_js(&(map, Pixels::from(tensor.picture()))))
    }

    /// Compares the lines of the records of `parityImages` with a table of the author's scores.
    #[wasm_bindgen(unchecked_return_type = "ParityCheck")]
    pub fn parity(&self, name: &str, reference: &Input, lines: &Input) -> Result<JsValue, Thrown> {
        let plan = self.0.plan();
        let records =
            PartialRun::read_records("the parity check", lines.reader()?, Some(plan.classes().len()))?;
        Ok(to_js(&read_reference(name, reference)?.compare(plan, &records)?))
    }

    fn records(&self, name: &str, run: &Input, fingerprint: FingerprintObject) -> Result<Records, Thrown> {
        Ok(PartialRun::read(name, run.reader()?)?.resume(&from_js(fingerprint.into())?, self.0.plan())?)
    }
}

/// Those of `ids` that a parity check against this table of reference scores needs.
#[wasm_bindgen(js_name = parityImages)]
pub fn parity_images(name: &str, reference: &Input, ids: Vec<String>) -> Result<Vec<String>, Thrown> {
    let chosen = read_reference(name, reference)?.choose(ids.iter().map(String::as_str))?;
    Ok(chosen.into_iter().map(str::to_owned).collect())
}

fn read_reference(name: &str, reference: &Input) -> Result<ReferenceScores, Thrown> {
    Ok(ReferenceScores::read(name, &reference.named_bytes(name, TABLE_BYTES)?)?)
}
