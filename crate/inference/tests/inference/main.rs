//! Models against onnxruntime's outputs, our kernels against tract's, and bad files against the limits.

mod case;
mod corrupt;
mod described;
mod exports;
mod graph;
mod refusals;
mod rewrites;
mod standard;
