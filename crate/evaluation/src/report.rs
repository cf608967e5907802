//! The document with its figures drawn, as HTML and Word.

#[doc(hidden)]
pub fn declarations() -> String {
    String::new()
}
