//! Drawing figures.
