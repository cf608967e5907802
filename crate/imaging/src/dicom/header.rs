//! The few elements that identify and describe a case.

use dicom_core::Tag;
use dicom_dictionary_std::{tags, uids};

use super::data_set::DataSet;
use super::text;
use crate::Header;

/// None of these elements may pass 64 characters, each of at most four bytes or an escape sequence and two.
const MAX_TEXT_BYTES: usize = 512;

/// The text of an element of `item`, in the character set of the whole `data_set`.
fn text_in(data_set: &DataSet, item: &DataSet, tag: Tag) -> Option<String> {
    let bytes = item.bytes(tag);
    let character_set = data_set.bytes(tags::SPECIFIC_CHARACTER_SET);
    Some(text::decode(character_set, &bytes[..bytes.len().min(MAX_TEXT_BYTES)]))
        .filter(|text| !text.is_empty())
}

/// Who gave out the patient's id (PS3.3 10.15): by name, or else by universal id.
pub(super) fn issuer(data_set: &DataSet) -> Option<String> {
    text_in(data_set, data_set, tags::ISSUER_OF_PATIENT_ID).or_else(|| {
        let qualifiers = data_set.first_item(tags::ISSUER_OF_PATIENT_ID_QUALIFIERS_SEQUENCE)?;
        text_in(data_set, qualifiers, tags::UNIVERSAL_ENTITY_ID)
    })
}

/// Whether this is the detector's image before processing (PS3.3 C.8.11.1.1.1).
pub(super) fn is_unprocessed(data_set: &DataSet) -> bool {
    match data_set.code(tags::PRESENTATION_INTENT_TYPE) {
        "" => data_set.code(tags::SOP_CLASS_UID) == uids::DIGITAL_X_RAY_IMAGE_STORAGE_FOR_PROCESSING,
        intent => intent.eq_ignore_ascii_case("FOR PROCESSING"),
    }
}

pub(super) fn read(data_set: &DataSet) -> Header {
    let text = |tag: Tag| text_in(data_set, data_set, tag);
    let coded_view = || text_in(data_set, data_set.first_item(tags::VIEW_CODE_SEQUENCE)?, tags::CODE_MEANING);
    Header {
        sop_uid: text(tags::SOP_INSTANCE_UID),
        series_uid: text(tags::SERIES_INSTANCE_UID),
        study_uid: text(tags::STUDY_INSTANCE_UID),
        accession: text(tags::ACCESSION_NUMBER),
        patient: text(tags::PATIENT_ID),
        view: text(tags::VIEW_POSITION).or_else(coded_view).map(|view| view_position(&view)),
        sex: text(tags::PATIENT_SEX).map(|sex| sex.to_uppercase()),
        age: years(data_set.code(tags::PATIENT_AGE)),
        manufacturer: text(tags::MANUFACTURER),
        institution: text(tags::INSTITUTION_NAME),
        month: month(data_set.code(tags::STUDY_DATE)),
        // The ledger quotes it, so it is cut to the 16 characters of a code string.
        modality: text(tags::MODALITY).map(|modality| modality.to_uppercase().chars().take(16).collect()),
    }
}

/// Spells the two frontal views alike, whichever element named them.
fn view_position(view: &str) -> String {
    match view.to_uppercase().as_str() {
        "POSTERO-ANTERIOR" => "PA".into(),
        "ANTERO-POSTERIOR" => "AP".into(),
        other => other.into(),
    }
}

/// `045Y`, `018M`, `003W` or `010D`. A bare number, which anonymisers write, is years.
fn years(age: &str) -> Option<u32> {
    let digits = age.trim_end_matches(char::is_alphabetic);
    let per_year = match age[digits.len()..].to_ascii_uppercase().as_str() {
        "" | "Y" => 1,
        "M" => 12,
        "W" => 52,
        "D" => 365,
        _ => return None,
    };
    Some(digits.parse::<u32>().ok()? / per_year)
}

/// From `20240317`, or the older `2024.03.17`.
fn month(date: &str) -> Option<String> {
    let digits: String = date.chars().filter(char::is_ascii_digit).collect();
    let (year, month) = (digits.get(..4)?, digits.get(4..6)?);
    (digits.len() == 8 && year >= "1895" && ("01"..="12").contains(&month)).then(|| format!("{year}-{month}"))
}
