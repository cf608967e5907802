//! Agreement among readers.
