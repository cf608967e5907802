//! The choices at each stage of a [`Recipe`](crate::Recipe), in the order they are applied.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Which DICOM modalities are scored. Other file formats have no modality and always pass.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Modalities {
    /// CR, DX and RG, and files that name no real modality (OT, SC, DR, XR or none), unless they are unprocessed.
    #[default]
    Radiographs,
    /// Every single-frame image.
    Any,
}

/// What happens to DICOM images whose header says they are lateral views.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Laterals {
    /// They are scored.
    #[default]
    Keep,
    /// They go to the ledger.
    LeaveOut,
}

/// How stored values become brightness from 0 (black) to 255 (white). MONOCHROME1 is always inverted, once.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Intensity {
    /// As a viewer shows it: DICOM rescale or modality LUT, then VOI LUT or window. Otherwise the full range.
    #[default]
    Viewer,
    /// The whole range that the stored bits can hold, with no lookup table.
    FullRange,
    /// The darkest pixel of each image becomes black and the brightest white, after any modality transform.
    MinMax,
    /// As `full_range`, but a signed image has black at 0 and may go below it, as in torchxrayvision.
    FromZero,
}

/// Whether brightness is held in whole levels between the stages.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Precision {
    /// Rounded to 256 levels, as in a pipeline that reads or saves 8-bit images.
    #[default]
    EightBit,
    /// Never rounded, as in a pipeline that converts to floating point first.
    Float,
}

/// Whether the EXIF orientation of a JPEG or PNG is applied. That of a TIFF always is, as in both libraries.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExifRotation {
    /// Pixels stay as stored, as in Pillow.
    #[default]
    Ignore,
    /// Pixels are turned and mirrored, as in OpenCV.
    Apply,
}

/// Whether a three-channel model sees the colours of a colour image.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Colour {
    /// It does. A one-channel model still gets grey.
    #[default]
    Keep,
    /// It gets the same grey in each channel.
    Grey,
}

/// How colour becomes grey.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum GreyConversion {
    /// `Image.convert("L")`.
    #[default]
    Pillow,
    /// `cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)`. Like `cv2.imread`, it takes 16-bit grey to 8 bits by its high byte.
    Opencv,
    /// The red channel.
    FirstChannel,
    /// The mean of the three channels.
    Mean,
}

/// The fraction of the image removed at each edge. Each is rounded down to whole rows or columns.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Trim {
    /// Fraction of the height.
    pub top: f64,
    /// Fraction of the height.
    pub bottom: f64,
    /// Fraction of the width.
    pub left: f64,
    /// Fraction of the width.
    pub right: f64,
}

/// How the image is made square before it is resized.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Square {
    /// It keeps its shape.
    #[default]
    None,
    /// The centre square is kept.
    Crop,
    /// Black is added on both sides of the shorter dimension.
    Pad,
}

/// Where a centre crop starts when the excess is odd. Libraries differ by one pixel.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Centring {
    /// `excess // 2`, as in COVID-Net and Hugging Face.
    #[default]
    Floor,
    /// `round(excess / 2)`, halves to even.
    Torchvision,
    /// `side // 2 - crop // 2`.
    Torchxrayvision,
}

/// How the image reaches the tensor's width and height.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Resize {
    /// Straight to that size, whatever the proportions.
    #[default]
    Stretch,
    /// Straight to a larger size, then a centre crop to that size.
    StretchAndCrop {
        /// The width before the crop.
        width: u32,
        /// The height before the crop.
        height: u32,
    },
    /// In proportion until the shorter side has this length, then a centre crop to that size.
    ShorterSide {
        /// The length of the shorter side before the crop.
        pixels: u32,
    },
    /// In proportion until it fits inside that size, then padded with black.
    Fit,
}

impl Resize {
    /// The lengths that the image has before its crop.
    pub(super) fn lengths(&mut self) -> Vec<&mut u32> {
        match self {
            Self::Stretch | Self::Fit => vec![],
            Self::StretchAndCrop { width, height } => vec![width, height],
            Self::ShorterSide { pixels } => vec![pixels],
        }
    }
}

/// The interpolation, named for the code that it matches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Resampler {
    /// `Image.NEAREST`, exactly.
    PillowNearest,
    /// `Image.BILINEAR`, exactly. Antialiased; torchvision uses it on Pillow images.
    #[default]
    PillowBilinear,
    /// `Image.BICUBIC`, exactly.
    PillowBicubic,
    /// `Image.LANCZOS`, exactly.
    PillowLanczos,
    /// `cv2.INTER_LINEAR`, within one level. Not antialiased.
    OpencvLinear,
    /// `cv2.INTER_AREA`, within one level.
    OpencvArea,
    /// `cv2.INTER_CUBIC`, within one level.
    OpencvCubic,
    /// `skimage.transform.resize` with its defaults. Its result is never rounded.
    ScikitImage,
    /// `XRayResizer`: scikit-image with mid-grey beyond the edges.
    Torchxrayvision,
}

/// Histogram equalisation, of each channel on its own, over 256 levels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Equalise {
    /// None.
    #[default]
    None,
    /// `ImageOps.equalize`.
    Pillow,
    /// `cv2.equalizeHist`.
    Opencv,
}

/// When equalisation happens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EqualiseAt {
    /// On the whole image, before anything is cut, padded or resized.
    #[default]
    FullSize,
    /// On the image at the tensor's size.
    TensorSize,
}

/// The numbers that black and white become: 0 and 1 is "divided by 255", 0 and 255 is unscaled.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ValueRange {
    /// The value of black.
    pub black: f64,
    /// The value of white.
    pub white: f64,
}

impl Default for ValueRange {
    fn default() -> Self {
        Self { black: 0.0, white: 1.0 }
    }
}

/// What is subtracted from the scaled values, and what they are then divided by.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Standardise {
    /// Nothing.
    #[default]
    None,
    /// Fixed values: one for all channels, or three in the tensor's channel order.
    MeanSd {
        /// Subtracted.
        mean: Vec<f64>,
        /// Divided by.
        sd: Vec<f64>,
    },
    /// The mean and population SD of each image's own tensor. A flat image becomes zeros.
    PerImage,
}

/// The order of three channels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChannelOrder {
    /// Red first, as in Pillow.
    #[default]
    Rgb,
    /// Blue first, as in OpenCV.
    Bgr,
}

/// The order of a tensor's axes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TensorLayout {
    /// Batch, channel, row, column, as in PyTorch.
    #[default]
    Nchw,
    /// Batch, row, column, channel, as in TensorFlow.
    Nhwc,
}

/// What turns a model's outputs into probabilities.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    /// The classes are mutually exclusive.
    Softmax,
    /// Each class stands alone.
    Sigmoid,
    /// The outputs are used as they are.
    None,
}

impl std::fmt::Display for Activation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// From a model's outputs to class scores. What is left out is guessed from the model, and shown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct RecipeOutput {
    /// The name of the output tensor, for a model with several.
    pub tensor: Option<String>,
    /// The activation.
    pub activation: Option<Activation>,
    /// Where `activation` is left out, the guess for a model that has no activation of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub fallback: Option<Activation>,
    /// The name of each output, in order. An output whose name is blank is passed over.
    pub classes: Vec<String>,
    /// For zero-shot scoring, what cosine similarities are divided by.
    pub temperature: Option<f64>,
}
