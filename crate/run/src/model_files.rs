//! A model file with its weights and class embeddings.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cxr_inference::{GraphForm, Model, ModelError, ModelInfo, inspect};
use cxr_saved::sha256;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::RunError;
use crate::zero_shot::Embeddings;

/// The files that together turn a tensor into class scores.
pub struct ModelFiles {
    pub(crate) name: String,
    pub(crate) embeddings: Option<Embeddings>,
    bytes: Vec<u8>,
    info: ModelInfo,
    weights: Vec<(String, Vec<u8>)>,
}

/// The SHA-256 of each of the [`ModelFiles`], in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "ModelFingerprint")]
pub struct Fingerprint {
    /// Of the ONNX file.
    pub model: String,
    /// Of each weight file, in the order of their names.
    pub weights: Vec<String>,
    /// Of the table of class embeddings.
    pub embeddings: Option<String>,
}

impl ModelFiles {
    /// Reads what an ONNX file says about itself. `name` is for messages.
    pub fn new(name: &str, bytes: Vec<u8>) -> Result<Self, RunError> {
        let info = inspect(&bytes).map_err(|error| RunError::file(name, error))?;
        Ok(Self { name: name.to_owned(), embeddings: None, bytes, info, weights: Vec::new() })
    }

    /// What the model says about itself.
    pub fn info(&self) -> &ModelInfo {
        &self.info
    }

    /// Supplies one of [`ModelInfo::weight_files`].
    pub fn add_weights(&mut self, name: &str, bytes: Vec<u8>) {
        self.weights.push((name.to_owned(), bytes));
        self.weights.sort_by(|one, other| one.0.cmp(&other.0));
    }

    /// Makes the model the image encoder of a zero-shot classifier, with this table of class embeddings.
    pub fn set_embeddings(&mut self, name: &str, bytes: &[u8]) -> Result<(), RunError> {
        self.embeddings = Some(Embeddings::read(name, bytes)?);
        Ok(())
    }

    /// Hashes the files.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint {
            model: sha256(&self.bytes),
            weights: self.weights.iter().map(|(_, bytes)| sha256(bytes)).collect(),
            embeddings: self.embeddings.as_ref().map(|embeddings| embeddings.sha256.clone()),
        }
    }

    /// Loads the bare model for tensors of `shape`, which has no batch axis.
    pub fn load(&self, shape: [usize; 3]) -> Result<Model, RunError> {
        self.load_as(GraphForm::default(), shape)
    }

    pub(crate) fn load_as(&self, form: GraphForm, shape: [usize; 3]) -> Result<Model, RunError> {
        self.load_by(|bytes, weights| Model::load_as(form, bytes, weights, shape))
    }

    /// Hands the model and its weights to `load`, whose error or panic is laid to this file.
    pub(crate) fn load_by<T>(
        &self,
        load: impl FnOnce(&[u8], &[(&str, &[u8])]) -> Result<T, ModelError>,
    ) -> Result<T, RunError> {
        let weights: Vec<_> =
            self.weights.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect();
        let broke_off = ModelError::Damaged { cause: "its steps do not fit together".into() };
        catch_unwind(AssertUnwindSafe(|| load(&self.bytes, &weights)))
            .unwrap_or(Err(broke_off))
            .map_err(|error| RunError::file(&self.name, error))
    }
}
