//! Models against onnxruntime's outputs, our kernels against tract's, and bad files against the limits.

mod case;
mod checked;
mod corrupt;
mod described;
mod exports;
mod graph;
mod network;
mod oracle;
mod random;
mod refusals;
mod rewrites;
mod standard;
mod transformers;
