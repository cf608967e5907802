//! A model's files, and the bare model.

use cxr_imaging::limits::MAX_FILE_BYTES;
use cxr_inference::limits::MODEL_BYTES;
use cxr_run::limits::TABLE_BYTES;
use wasm_bindgen::prelude::*;

use crate::boundary::{Thrown, to_js};
use crate::input::Input;
use crate::recipe::RecipeObject;

/// An ONNX file with its weights and class embeddings.
#[wasm_bindgen]
pub struct ModelFiles(pub(crate) cxr_run::ModelFiles);

#[wasm_bindgen]
impl ModelFiles {
    /// Reads what an ONNX file says about itself. `name` is for messages.
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, onnx: &Input) -> Result<Self, Thrown> {
        Ok(Self(cxr_run::ModelFiles::new(name, onnx.named_bytes(name, MODEL_BYTES)?)?))
    }

    /// What the model says about itself.
    #[wasm_bindgen(unchecked_return_type = "ModelInfo")]
    pub fn info(&self) -> JsValue {
        to_js(self.0.info())
    }

    /// Supplies one of the `weight_files` that `info` names.
    #[wasm_bindgen(js_name = addWeights)]
    pub fn add_weights(&mut self, name: &str, weights: &Input) -> Result<(), Thrown> {
        self.0.add_weights(name, weights.named_bytes(name, MODEL_BYTES)?);
        Ok(())
    }

    /// Makes the model the image encoder of a zero-shot classifier.
    #[wasm_bindgen(js_name = setEmbeddings)]
    pub fn set_embeddings(&mut self, name: &str, table: &Input) -> Result<(), Thrown> {
        Ok(self.0.set_embeddings(name, &table.named_bytes(name, TABLE_BYTES)?)?)
    }

    /// Whether this file gives the model a tensor, as the image of `Runner.checked` must.
    pub fn takes(&self, recipe: &RecipeObject, image: &Input) -> Result<bool, Thrown> {
        Ok(self.0.takes(&recipe.parse()?, &image.bytes(MAX_FILE_BYTES).unwrap_or_default())?)
    }

    /// The SHA-256 of each file.
    #[wasm_bindgen(unchecked_return_type = "ModelFingerprint")]
    pub fn fingerprint(&self) -> JsValue {
        to_js(&self.0.fingerprint())
    }
}

/// A model that runs on tensors that the caller makes.
#[wasm_bindgen]
pub struct Model(cxr_inference::Model);

#[wasm_bindgen]
impl Model {
    /// Loads the model for tensors of `shape`: three sizes in the model's own order, without the batch.
    #[wasm_bindgen(constructor)]
    pub fn new(files: &ModelFiles, shape: &[usize]) -> Result<Self, Thrown> {
        let shape =
            shape.try_into().map_err(|_| Thrown::new("A shape has three sizes, without the batch."))?;
        Ok(Self(files.0.load(shape)?))
    }

    /// The outputs, each with its length.
    #[wasm_bindgen(unchecked_return_type = "ModelOutput[]")]
    pub fn outputs(&self) -> JsValue {
        to_js(&self.0.outputs())
    }

    /// The values of all outputs, one after another.
    pub fn run(&self, tensor: &[f32]) -> Result<Vec<f32>, Thrown> {
        Ok(self.0.run(tensor)?.into_iter().flat_map(|output| output.values).collect())
    }
}
