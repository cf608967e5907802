//! The kinds of image file.

use std::fmt;

/// What a file is, by its content.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImageFormat {
    /// With or without a preamble.
    Dicom,
    /// Portable Network Graphics.
    Png,
    /// JFIF, EXIF or Adobe JPEG.
    Jpeg,
    /// TIFF or BigTIFF.
    Tiff,
    /// Windows bitmap.
    Bmp,
}

impl fmt::Display for ImageFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Dicom => "DICOM",
            Self::Png => "PNG",
            Self::Jpeg => "JPEG",
            Self::Tiff => "TIFF",
            Self::Bmp => "BMP",
        })
    }
}
