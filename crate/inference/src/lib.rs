//! Tensor to model outputs: reads an ONNX file and runs it on one image at a time.
//!
//! [`inspect`] describes a file cheaply. [`Model::load`] prepares it for one image shape, and
//! [`Model::run`] computes its outputs.
//!
//! A file passes through `onnx` (decoded and checked), `guard` (tract infers its shapes) and `rewrite`
//! (convolutions become the layers of `kernel`). tract then optimises what is left, and runs it all.

mod arguments;
mod corrections;
mod description;
mod error;
mod guard;
mod kernel;
pub mod limits;
mod model;
mod onnx;
mod rewrite;

pub use description::{
    FinalActivation, InputElement, InputLayout, ModelInfo, ModelInput, ModelOutput, UnsupportedOperator,
};
pub use error::ModelError;
pub use model::{Kernels, Model, Output, inspect};
