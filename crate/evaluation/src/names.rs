//! Finding the class or model that a setting names.

use cxr_cohort::class_key;

use crate::refusal::Refusal;

/// The place of a name, exact or else apart from case and separators.
pub(crate) fn position(name: &str, among: &[String]) -> Option<usize> {
    let key = class_key(name);
    among
        .iter()
        .position(|known| known == name)
        .or_else(|| among.iter().position(|known| class_key(known) == key))
}

/// The same, or a refusal that lists the names there are.
pub(crate) fn find_name(field: &str, noun: &str, name: &str, among: &[String]) -> Result<usize, Refusal> {
    position(name, among).ok_or_else(|| {
        Refusal::setting(
            field,
            format!("there is no {noun} \"{name}\"."),
            format!("Choose from: {}.", among.join(", ")),
        )
    })
}
