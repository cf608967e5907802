//! Why an image or a recipe cannot be used. The caller adds the file's name.

use std::fmt::Display;

use thiserror::Error;

use crate::ImageFormat;
use crate::limits::{MAX_PIXELS, MAX_SIDE};

/// Why a file gives no tensor. The text is the reason that the ledger shows, and holds nothing about a patient.
#[derive(Debug, Clone, PartialEq, Error)]
pub enum ImageError {
    /// The file has no bytes.
    #[error("The file is empty. Copy or export it again.")]
    Empty,
    /// The content is none of the known formats.
    #[error("This is not a DICOM, PNG, JPEG, TIFF or BMP image. If it is an image, save it as one of those.")]
    NotAnImage,
    /// The file is cut short or corrupt.
    #[error("This {format} file is damaged or incomplete ({cause}). Copy or export it again.")]
    Damaged {
        /// What the file starts as.
        format: ImageFormat,
        /// What was wrong.
        cause: String,
    },
    /// The file is valid, but in a form that cannot be read.
    #[error(
        "This {format} file uses {feature}, which cannot be read by cxr-eval. Export it as uncompressed \
         greyscale DICOM or as PNG."
    )]
    Unsupported {
        /// The file's format.
        format: ImageFormat,
        /// What it uses.
        feature: String,
    },
    /// The image states a size past the limits.
    #[error(
        "The image is {width} x {height} pixels, and the limit is {} million pixels and {MAX_SIDE} a side. \
         If the file is not damaged, export it smaller.",
        MAX_PIXELS / 1_000_000
    )]
    TooManyPixels {
        /// The stated width.
        width: usize,
        /// The stated height.
        height: usize,
    },
    /// Another of the [`limits`](crate::limits) is passed.
    #[error("The file has more than {limit} {unit}, which is cxr-eval's limit. Export it in a simpler form.")]
    PastLimit {
        /// The limit.
        limit: usize,
        /// What it counts.
        unit: &'static str,
    },
    /// The index of a DICOM export.
    #[error("This is a DICOMDIR, the index of an export and not an image. Nothing needs doing.")]
    DicomDirectory,
    /// A DICOM structured report or document.
    #[error("This is a DICOM report or document, not an image. Nothing needs doing.")]
    DicomReport,
    /// Any other DICOM file without pixel data.
    #[error("This DICOM file holds no image. If it should, it was cut short: export it again.")]
    NoPixels,
    /// Several frames or pages in one file.
    #[error(
        "The file holds several frames, and only single images are scored. Export the wanted frame alone."
    )]
    MultiFrame,
    /// Left out by [`Recipe::modalities`](crate::Recipe::modalities).
    #[error("The modality is {modality}, not a radiograph. To score it, let the recipe take any modality.")]
    OtherModality {
        /// The header's modality.
        modality: String,
    },
    /// Left out by [`Recipe::modalities`](crate::Recipe::modalities).
    #[error(
        "This is the detector's unprocessed image (FOR PROCESSING), not the one that is read. Export the one for \
         presentation, or let the recipe take any image."
    )]
    Unprocessed,
    /// Left out by [`Recipe::laterals`](crate::Recipe::laterals).
    #[error("This is a lateral view, and the recipe leaves those out.")]
    Lateral,
    /// Padding, or resizing by the shorter side, would pass the pixel limit.
    #[error("The image is too long and thin to pad or resize. Check that it is a radiograph.")]
    TooThin,
    /// The recipe cannot be used with any image.
    #[error(transparent)]
    Recipe(#[from] RecipeError),
}

impl ImageFormat {
    pub(crate) fn damaged(self, cause: impl Display) -> ImageError {
        ImageError::Damaged { format: self, cause: cause.to_string().trim_end_matches('.').to_owned() }
    }

    pub(crate) fn unsupported(self, feature: impl Display) -> ImageError {
        ImageError::Unsupported { format: self, feature: feature.to_string() }
    }
}

/// Why a recipe, or a Hugging Face configuration, cannot be used.
#[derive(Debug, Clone, PartialEq, Error)]
pub enum RecipeError {
    /// Not JSON, or a field is unknown or of the wrong type.
    #[error("The settings cannot be read: {cause}. Correct that place, or save the file again.")]
    Unreadable {
        /// What the parser found, with its line and column.
        cause: String,
    },
    /// JSON of another kind.
    #[error("This is not a recipe: a recipe starts with \"format\": \"cxr-eval-recipe\" and \"version\": 1.")]
    NotARecipe,
    /// Saved by a later release.
    #[error(
        "This recipe has version {version}: it was saved by a newer cxr-eval. Open it with that release."
    )]
    Newer {
        /// The file's version.
        version: u32,
    },
    /// A value is out of range.
    #[error("The setting \"{field}\" must be {expected}.")]
    Invalid {
        /// The field, as it is spelt in the file.
        field: &'static str,
        /// What it may be.
        expected: String,
    },
}

impl RecipeError {
    /// The same, by the labels and percentages of the page's editor and not the fields of a file.
    pub fn in_form(&self) -> String {
        let Self::Invalid { field, expected } = self else { return self.to_string() };
        let label = match *field {
            "trim" => {
                return "What is removed at two opposite edges must add up to between 0% and 99%.".into();
            }
            "width" => "The width",
            "height" => "The height",
            "resize" => "The size before the crop",
            "channels" => "The number of channels",
            "scale" => "What black and white become",
            "standardise.mean" => "The mean",
            "standardise.sd" => "The SD",
            "output.temperature" => "The temperature",
            "output.classes" => "The output names",
            _ => return self.to_string(),
        };
        format!("{label} must be {expected}.")
    }
}
