//! Files that people bring in place of an ONNX model.

use crate::error::ModelError;

const FROM_PYTORCH: &str = "Ask its authors for an ONNX file, or export one with torch.onnx.export.";
const FROM_TENSORFLOW: &str = "Ask its authors for an ONNX file, or convert it with tf2onnx.";

/// Offset, signature, what it marks, and the way forward.
const SIGNATURES: &[(usize, &[u8], &str, &str)] = &[
    (
        0,
        b"PK\x03\x04",
        "a zip archive, such as a PyTorch or Keras checkpoint",
        "Unpack it if it holds an ONNX file. If not, export one with torch.onnx.export or tf2onnx.",
    ),
    (0, b"\x80\x02", "a Python pickle, such as a PyTorch checkpoint", FROM_PYTORCH),
    (0, b"\x80\x04", "a Python pickle, such as a PyTorch checkpoint", FROM_PYTORCH),
    (8, b"{\"", "a safetensors file (weights without a graph)", FROM_PYTORCH),
    (0, b"\x89HDF", "a Keras HDF5 file", FROM_TENSORFLOW),
    (4, b"TFL3", "a TensorFlow Lite file", FROM_TENSORFLOW),
    (4, b"ORTM", "a file in onnxruntime's own format", "Use the ONNX file that it was made from."),
    (0, b"version https://git-lfs", "a Git LFS pointer", "Fetch the real file with \"git lfs pull\"."),
    (0, b"<!DOCTYPE html", "a web page", "Download the file itself, not the page that shows it."),
    (0, b"<!doctype html", "a web page", "Download the file itself, not the page that shows it."),
];

/// Names the format of bytes that did not decode, if it is a known one.
pub(super) fn recognise(bytes: &[u8]) -> Option<ModelError> {
    SIGNATURES
        .iter()
        .find(|(offset, signature, ..)| bytes.get(*offset..).is_some_and(|rest| rest.starts_with(signature)))
        .map(|&(_, _, kind, advice)| ModelError::OtherFormat { kind, advice })
}
