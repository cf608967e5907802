//! WebAssembly bindings for scoring.
