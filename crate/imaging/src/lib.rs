//! Bytes to pixels to tensor.
