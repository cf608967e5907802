//! A recipe in plain sentences, for a report's methods.

use super::Recipe;
use super::stages::*;

impl Recipe {
    /// What was done to each image, in the past tense. Call it on the [fitted](Recipe::fit_to) recipe.
    pub fn describe(&self) -> String {
        let mut sentences = Vec::new();
        match (self.modalities, self.laterals) {
            (Modalities::Any, Laterals::Keep) => {}
            (Modalities::Any, Laterals::LeaveOut) => {
                sentences.push("DICOM lateral views were left out".into())
            }
            (Modalities::Radiographs, Laterals::Keep) => {
                sentences.push("DICOM images other than radiographs were left out".into());
            }
            (Modalities::Radiographs, Laterals::LeaveOut) => {
                sentences.push("DICOM lateral views and images other than radiographs were left out".into());
            }
        }
        sentences.push(self.describe_brightness());
        sentences.push(format!("Each image was {}", listed(self.image_steps())));
        sentences.push(self.describe_values());
        sentences.join(". ") + "."
    }

    fn describe_brightness(&self) -> String {
        let source = match self.intensity {
            Intensity::Viewer => "as a viewer shows it (through any DICOM rescale, window or lookup table)",
            Intensity::FullRange => "from the full range of the stored bits",
            Intensity::FromZero => "from zero to the largest number of the stored bits",
            Intensity::MinMax => "from each image's own minimum and maximum",
        };
        let precision = match self.precision {
            Precision::EightBit => "rounded to 8 bits",
            Precision::Float => "not rounded",
        };
        format!("Brightness was taken {source}, with MONOCHROME1 inverted, and was {precision}")
    }

    fn image_steps(&self) -> Vec<String> {
        let mut steps: Vec<String> = Vec::new();
        if self.channels == 1 || self.colour == Colour::Grey {
            let how = match self.grey {
                GreyConversion::Pillow => "as Pillow does",
                GreyConversion::Opencv => "as OpenCV does",
                GreyConversion::FirstChannel => "by keeping its first channel",
                GreyConversion::Mean => "by averaging its channels",
            };
            steps.push(format!("made grey {how}"));
        }
        if self.exif_rotation == ExifRotation::Apply {
            steps.push("turned by any EXIF orientation".into());
        }
        let equalised = |at: EqualiseAt| match self.equalise {
            Equalise::Pillow if at == self.equalise_at => Some("histogram-equalised as Pillow does".into()),
            Equalise::Opencv if at == self.equalise_at => Some("histogram-equalised as OpenCV does".into()),
            _ => None,
        };
        steps.extend(equalised(EqualiseAt::FullSize));
        let Trim { top, bottom, left, right } = self.trim;
        let edges = [("top", top), ("bottom", bottom), ("left", left), ("right", right)];
        let cuts = edges.iter().filter(|(_, share)| *share > 0.0);
        let cuts: Vec<_> =
            cuts.map(|(edge, share)| format!("{}% at the {edge}", (share * 100.0) as f32)).collect();
        if !cuts.is_empty() {
            steps.push(format!("trimmed by {}", listed(cuts)));
        }
        match self.square {
            Square::None => {}
            Square::Crop => steps.push("cropped to its centre square".into()),
            Square::Pad => steps.push("padded with black to a square".into()),
        }
        let (size, by) = (format!("{} x {} pixels", self.width, self.height), self.resampler.name());
        match self.resize {
            Resize::Stretch => steps.push(format!("resized to {size} with {by}")),
            Resize::StretchAndCrop { width, height } => steps.extend([
                format!("resized to {width} x {height} with {by}"),
                format!("cropped to the central {size}"),
            ]),
            Resize::ShorterSide { pixels } => steps.extend([
                format!("resized to a shorter side of {pixels} with {by}"),
                format!("cropped to the central {size}"),
            ]),
            Resize::Fit => {
                steps.extend([
                    format!("resized in proportion with {by}"),
                    format!("padded with black to {size}"),
                ]);
            }
        }
        steps.extend(equalised(EqualiseAt::TensorSize));
        steps
    }

    fn describe_values(&self) -> String {
        let channels = match (self.channels, self.channel_order) {
            (1, _) => "one channel",
            (_, ChannelOrder::Rgb) => "RGB channels",
            (_, ChannelOrder::Bgr) => "BGR channels",
        };
        let layout = match self.layout {
            TensorLayout::Nchw => "NCHW",
            TensorLayout::Nhwc => "NHWC",
        };
        let numbers = |values: &[f64]| values.iter().map(f64::to_string).collect::<Vec<_>>().join(", ");
        let standardised = match &self.standardise {
            Standardise::None => String::new(),
            Standardise::MeanSd { mean, sd } => {
                format!(" and standardised with mean {} and SD {}", numbers(mean), numbers(sd))
            }
            Standardise::PerImage => " and standardised by each image's own mean and SD".into(),
        };
        let ValueRange { black, white } = self.scale;
        format!(
            "The model got {channels} ({layout}), scaled from {black} (black) to {white} (white){standardised}"
        )
    }
}

impl Resampler {
    fn name(self) -> &'static str {
        match self {
            Self::PillowNearest => "Pillow's nearest-neighbour sampling",
            Self::PillowBilinear => "Pillow's antialiased bilinear filter",
            Self::PillowBicubic => "Pillow's antialiased bicubic filter",
            Self::PillowLanczos => "Pillow's Lanczos filter",
            Self::OpencvLinear => "OpenCV's linear interpolation (no antialiasing)",
            Self::OpencvArea => "OpenCV's area interpolation",
            Self::OpencvCubic => "OpenCV's cubic interpolation (no antialiasing)",
            Self::ScikitImage => "scikit-image's default filter",
            Self::Torchxrayvision => "scikit-image's filter as torchxrayvision sets it",
        }
    }
}

/// "a", "a and b", or "a, b and c".
fn listed(mut items: Vec<String>) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
