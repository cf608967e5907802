//! WebAssembly bindings for decoding images and running models.
