//! What became of one file.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cxr_imaging::{Header, Image, ImageWarning, decode, read_header};
use serde::{Deserialize, Serialize};

use xxhash_rust::xxh3::xxh3_128;

use crate::RunError;

/// Records by id.
pub type Records = BTreeMap<String, ImageRecord>;

/// What became of one file: its outputs or its problem, and its row of the image index.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ImageRecord {
    /// The file's path below the folder.
    pub id: String,
    /// The file's size.
    pub bytes: u32,
    /// The XXH3 of the whole file, by which a resumed run knows it. Version 1 of partial runs has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file_hash: Option<String>,
    /// Whether the outputs come from the plain graph, because the optimised one failed its check.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub plain: bool,
    /// Why it was not scored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// One value per class, before the activation. Empty without a model, and where there is a problem.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<f32>,
    /// The hash of its stored pixels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pixel_hash: Option<String>,
    /// What its DICOM header says.
    #[serde(default, skip_serializing_if = "is_blank")]
    pub header: Header,
    /// Who gave out the patient's id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,
    /// What was odd about it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl ImageRecord {
    /// The record of a file when there is no model.
    pub fn indexed(id: &str, bytes: &[u8]) -> Self {
        Self::of(id, bytes, |image| Ok((Vec::new(), image.warnings().to_vec())))
    }

    /// The record of a file that could not even be read.
    pub fn failed(id: &str, problem: String) -> Self {
        Self { id: id.to_owned(), problem: Some(problem), ..Self::default() }
    }

    /// Whether a file of this size can be the one that was scored. [`Runner::reuse`](crate::Runner::reuse) decides.
    pub fn stands_for(&self, bytes: u64) -> bool {
        self.problem.is_none() && u64::from(self.bytes) == bytes
    }

    /// Whether these are the bytes that were scored. Without a hash of the file, its pixels and header are compared.
    pub(crate) fn is_of(
        &self,
        bytes: &[u8],
        warnings: impl FnOnce(&Image) -> Result<Vec<ImageWarning>, RunError>,
    ) -> bool {
        self.stands_for(bytes.len() as u64)
            && match &self.file_hash {
                Some(hash) => *hash == file_hash(bytes),
                None => {
                    let now = Self::of(&self.id, bytes, |image| Ok((self.outputs.clone(), warnings(image)?)));
                    *self == Self { file_hash: None, ..now }
                }
            }
    }

    /// A panic in a decoder or in tract costs this one file. In WebAssembly it ends the worker, which is replaced.
    pub(crate) fn of(id: &str, bytes: &[u8], score: impl FnOnce(&Image) -> Result<Scored, RunError>) -> Self {
        catch_unwind(AssertUnwindSafe(|| Self::decoded(id, bytes, score))).unwrap_or_else(|_| {
            Self::failed(id, "Reading or scoring this file broke off. Export the image again.".into())
        })
    }

    fn decoded(id: &str, bytes: &[u8], score: impl FnOnce(&Image) -> Result<Scored, RunError>) -> Self {
        let mut record =
            Self { id: id.to_owned(), bytes: bytes.len().try_into().unwrap_or(u32::MAX), ..Self::default() };
        record.file_hash = Some(file_hash(bytes));
        match decode(bytes) {
            Ok(image) => {
                record.header = image.header().clone();
                record.pixel_hash = Some(image.pixel_hash());
                record.issuer = image.issuer().map(str::to_owned);
                match score(&image) {
                    Ok((outputs, warnings)) => {
                        record.outputs = outputs;
                        record.warnings = warnings.iter().map(ToString::to_string).collect();
                    }
                    Err(error) => record.problem = Some(error.to_string()),
                }
            }
            Err(error) => {
                // Its keys still let the ledger tell a truth row why it has no prediction.
                record.header = read_header(bytes).unwrap_or_default();
                record.problem = Some(error.to_string());
            }
        }
        record
    }
}

/// An image's outputs, and what was odd about it.
type Scored = (Vec<f32>, Vec<ImageWarning>);

/// What [`ImageRecord::file_hash`] holds for these bytes.
pub fn file_hash(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}

fn is_blank(header: &Header) -> bool {
    *header == Header::default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_the_problem_of_its_file() {
        let image = include_bytes!("../../../tests/fixtures/runs/images/case-01.png");
        let record = ImageRecord::of("a.png", image, |_| panic!("as a library might"));
        assert_eq!(record.id, "a.png");
        assert!(record.problem.unwrap().contains("broke off"));
    }
}
