//! Reports as HTML and Word.
