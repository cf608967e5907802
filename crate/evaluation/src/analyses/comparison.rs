//! Several models side by side.

pub(crate) mod changes;
pub(crate) mod measure;
pub(crate) mod result;
pub(crate) mod rows;
pub(crate) mod section;

#[doc(hidden)]
pub fn declarations() -> String {
    String::new()
}
