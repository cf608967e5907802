//! The image processors of transformers 4: which settings each reads, and what it takes for those left out.

use serde::Deserialize;

use super::Resampler::{self, PillowBicubic, PillowBilinear, PillowNearest};

/// A mean and an SD for each channel.
type Statistics = [[f64; 3]; 2];

const HALVES: Statistics = [[0.5; 3]; 2];
const IMAGENET: Statistics = [[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]];
const OPENAI: Statistics = [[0.48145466, 0.4578275, 0.40821073], [0.26862954, 0.26130258, 0.27577711]];

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "a size must be a number, a height and a width, or a shortest_edge")]
pub(super) enum Size {
    Side(u32),
    Exact { height: u32, width: u32 },
    Pair([u32; 2]),
    Shorter { shortest_edge: u32 },
}

/// What a processor does besides resizing, cropping, rescaling and normalising.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Habit {
    None,
    /// Below 384 it enlarges by `crop_pct` and crops to `size`; from there it stretches.
    ConvNext,
    /// It may subtract 1, and under `include_top` divides by the SD a second time.
    EfficientNet,
    /// It enlarges a shorter side by 256 / 224.
    Levit,
    /// It gives BGR, and never normalises.
    MobileVit,
    /// It enlarges by `crop_pct`, and then reads a square as a shorter side.
    PoolFormer,
}

#[derive(Clone, Copy)]
pub(super) struct Processor {
    /// The class name, before `ImageProcessor` or `FeatureExtractor`.
    pub name: &'static str,
    /// The values of `model_type` that get it when no processor is named.
    models: &'static str,
    /// If it is a shorter side, so is a bare number in the file.
    pub size: Size,
    pub resampler: Resampler,
    /// The side of the centre crop. Without one, `crop_size` is not read.
    pub crop: Option<u32>,
    pub statistics: Statistics,
    pub habit: Habit,
}

const fn shorter(shortest_edge: u32) -> Size {
    Size::Shorter { shortest_edge }
}

const VIT: Processor = Processor {
    name: "ViT",
    models: "vit vit_msn swin swinv2 swiftformer dinat nat ijepa",
    size: Size::Side(224),
    resampler: PillowBilinear,
    crop: None,
    statistics: HALVES,
    habit: Habit::None,
};
const CROPPING: Processor = Processor { resampler: PillowBicubic, crop: Some(224), ..VIT };
const CLIP: Processor =
    Processor { name: "CLIP", models: "clip metaclip_2", size: shorter(224), statistics: OPENAI, ..CROPPING };
const MOBILE: Processor = Processor { size: shorter(256), crop: Some(224), ..VIT };

#[rustfmt::skip]
const PROCESSORS: [Processor; 17] = [
    VIT,
    CLIP,
    Processor { name: "Beit", models: "beit data2vec-vision", size: Size::Side(256), ..CROPPING },
    Processor { name: "Bit", models: "bit dinov2 focalnet hiera", ..CLIP },
    Processor { name: "ConvNext", models: "convnext convnextv2 cvt regnet resnet van", size: shorter(384), habit: Habit::ConvNext, ..VIT },
    Processor { name: "DeiT", models: "deit", size: Size::Side(256), ..CROPPING },
    Processor { name: "EfficientFormer", models: "efficientformer", statistics: IMAGENET, ..CROPPING },
    Processor { name: "EfficientNet", models: "efficientnet", size: Size::Side(346), resampler: PillowNearest, crop: Some(289), habit: Habit::EfficientNet, ..VIT },
    Processor { name: "Levit", models: "levit", statistics: IMAGENET, habit: Habit::Levit, ..CLIP },
    Processor { name: "MobileNetV1", models: "mobilenet_v1", ..MOBILE },
    Processor { name: "MobileNetV2", models: "mobilenet_v2", ..MOBILE },
    Processor { name: "MobileViT", models: "mobilevit mobilevitv2", size: shorter(224), crop: Some(256), habit: Habit::MobileVit, ..VIT },
    Processor { name: "PoolFormer", models: "poolformer", statistics: IMAGENET, habit: Habit::PoolFormer, ..CLIP },
    Processor { name: "Pvt", models: "pvt pvt_v2", statistics: IMAGENET, ..VIT },
    Processor { name: "Segformer", models: "segformer", size: Size::Side(512), statistics: IMAGENET, ..VIT },
    Processor { name: "Siglip", models: "siglip", resampler: PillowBicubic, ..VIT },
    Processor { name: "ViTHybrid", models: "vit_hybrid", ..CLIP },
];

impl Processor {
    /// The processor of this class name, such as `ViTImageProcessor`.
    pub fn named(class: &str) -> Option<Self> {
        let class = class.trim_end_matches("Fast").trim_end_matches("Pil");
        let name = class.strip_suffix("ImageProcessor").or(class.strip_suffix("FeatureExtractor"))?;
        PROCESSORS.into_iter().find(|processor| processor.name == name)
    }

    /// The processor that transformers gives this `model_type`.
    pub fn of_model(model_type: &str) -> Option<Self> {
        PROCESSORS.into_iter().find(|processor| processor.models.split(' ').any(|own| own == model_type))
    }
}

impl Size {
    pub fn width_and_height(self) -> (u32, u32) {
        match self {
            Self::Side(side) | Self::Shorter { shortest_edge: side } => (side, side),
            Self::Exact { height, width } | Self::Pair([height, width]) => (width, height),
        }
    }
}
