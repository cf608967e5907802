//! What a DICOM header says about a case.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The join keys and subgroup columns of one file. Names and birth dates are never read.
///
/// Every field is `None` for a format other than DICOM, and where the element is absent or blank.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "ImageHeader")]
pub struct Header {
    /// SOP Instance UID (0008,0018).
    pub sop_uid: Option<String>,
    /// Series Instance UID (0020,000E).
    pub series_uid: Option<String>,
    /// Study Instance UID (0020,000D).
    pub study_uid: Option<String>,
    /// Accession Number (0008,0050).
    pub accession: Option<String>,
    /// Patient ID (0010,0020).
    pub patient: Option<String>,
    /// View Position (0018,5101) in capitals, or else the meaning in View Code Sequence (0054,0220).
    pub view: Option<String>,
    /// Patient's Sex (0010,0040).
    pub sex: Option<String>,
    /// Patient's Age (0010,1010) in completed years.
    pub age: Option<u32>,
    /// Manufacturer (0008,0070).
    pub manufacturer: Option<String>,
    /// Institution Name (0008,0080).
    pub institution: Option<String>,
    /// The month of Study Date (0008,0020), as `2024-03`.
    pub month: Option<String>,
    /// Modality (0008,0060).
    pub modality: Option<String>,
}

impl Header {
    /// Whether the view is from the side. A lateral decubitus film is a frontal view, so it is not.
    pub fn is_lateral(&self) -> bool {
        let Some(view) = &self.view else { return false };
        let words = || view.split(|letter: char| !letter.is_ascii_alphabetic());
        words().any(|word| matches!(word, "L" | "LL" | "RL" | "LAT" | "LATERAL" | "LLAT" | "RLAT"))
            && !words().any(|word| word.starts_with("DECUB") || matches!(word, "AP" | "PA"))
    }
}
