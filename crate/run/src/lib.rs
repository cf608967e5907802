//! Image files and a model to predictions, resumably.
