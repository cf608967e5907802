//! What a model file says about itself.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What is known of a model before it is loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ModelInfo {
    /// The image that the model takes.
    pub input: ModelInput,
    /// The model's outputs, in the file's order.
    pub outputs: Vec<ModelOutput>,
    /// Every operator that stops the model from running. Empty for a model that can run.
    pub unsupported: Vec<UnsupportedOperator>,
    /// The separate files that hold weights, as paths below the model's folder.
    pub weight_files: Vec<String>,
    /// Whole sentences that the user should read before trusting a run.
    pub warnings: Vec<String>,
    /// A generous estimate of the memory that one loaded copy needs, in mebibytes.
    pub memory_mib: u32,
}

/// The image input of a model. `None` means that the file leaves the choice to the recipe.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ModelInput {
    /// The name of the input tensor.
    pub name: String,
    /// The order of the axes, where the stated sizes show it.
    pub layout: Option<InputLayout>,
    /// The number of colour channels.
    pub channels: Option<u32>,
    /// Rows of pixels.
    pub height: Option<u32>,
    /// Columns of pixels.
    pub width: Option<u32>,
    /// The type of each value.
    pub element: InputElement,
}

/// The order of an image tensor's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum InputLayout {
    /// Batch, channel, row, column: PyTorch's order.
    Nchw,
    /// Batch, row, column, channel: TensorFlow's order.
    Nhwc,
}

/// The type of the values that a model takes. [`Model::run`](crate::Model::run) converts to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum InputElement {
    /// Floating point of any width.
    Float,
    /// Whole grey levels from 0 to 255: the model does its own scaling.
    Uint8,
}

/// One output of a model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ModelOutput {
    /// The name of the output tensor.
    pub name: String,
    /// Values per image. Always known once the model is loaded.
    pub length: Option<u32>,
    /// The activation that the graph itself ends in, if any.
    pub ends_in: Option<FinalActivation>,
}

/// An activation at the end of a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FinalActivation {
    /// Probabilities that sum to 1.
    Softmax,
    /// Logarithms of probabilities that sum to 1. A softmax turns them into those probabilities.
    LogSoftmax,
    /// Independent probabilities.
    Sigmoid,
}

/// An operator that cannot be run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct UnsupportedOperator {
    /// The operator's ONNX name, after its domain if that is not the standard one.
    pub operator: String,
    /// How often the graph uses it.
    pub count: u32,
    /// What the operator is and what to do about it, in whole sentences.
    pub advice: String,
}
