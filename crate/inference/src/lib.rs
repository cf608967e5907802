//! Tensor to model outputs: reads an ONNX file and runs it on one image at a time.
//!
//! [`inspect`] describes a file cheaply. [`Model::load_checked`] prepares it for one image shape and proves the
//! optimised graph against the plain one. [`Model::run`] computes its outputs.
//!
//! A file passes through `onnx` (decoded and checked), `guard` (tract infers its shapes) and `rewrite`
//! (convolutions become the layers of `kernel`). The `optimiser` works on what is left, and tract runs it
//! all, but for a `tail` of steps whose sizes depend on the image.

#![deny(unsafe_code, clippy::undocumented_unsafe_blocks)]

mod check;
mod description;
mod error;
mod graph;
mod guard;
#[allow(unsafe_code)]
mod kernel;
pub mod limits;
mod model;
mod onnx;
mod optimiser;
mod rewrite;
mod tail;

pub use check::{CheckObstacle, GraphForm, SelfCheck};
pub use description::{
    FinalActivation, InputElement, InputLayout, ModelInfo, ModelInput, ModelOutput, UnsupportedOperator,
};
pub use error::ModelError;
pub use model::{Kernels, Model, Output, inspect};
