//! Importing the `preprocessor_config.json` and `config.json` of a Hugging Face image classifier.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::stages::*;
use super::{NotedRecipe, Recipe, parse_json, require};
use crate::RecipeError;

/// Processors that read a bare number in `size` as the shorter side. The others read it as a square.
const BY_SHORTER_SIDE: [&str; 7] =
    ["Bit", "CLIP", "ConvNext", "Levit", "MobileNet", "MobileViT", "PoolFormer"];
/// Settings that have no effect on the tensor.
const INERT: [&str; 4] = ["do_convert_rgb", "processor_class", "data_format", "return_tensors"];

#[derive(Deserialize)]
struct Preprocessor {
    image_processor_type: Option<String>,
    feature_extractor_type: Option<String>,
    do_resize: Option<bool>,
    size: Option<Size>,
    resample: Option<u32>,
    crop_pct: Option<f64>,
    do_center_crop: Option<bool>,
    crop_size: Option<Size>,
    do_rescale: Option<bool>,
    rescale_factor: Option<f64>,
    do_normalize: Option<bool>,
    image_mean: Option<PerChannel>,
    image_std: Option<PerChannel>,
    do_flip_channel_order: Option<bool>,
    #[serde(flatten)]
    others: BTreeMap<String, serde_json::Value>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "a size must be a number, a height and a width, or a shortest_edge")]
enum Size {
    Side(u32),
    Exact { height: u32, width: u32 },
    Pair([u32; 2]),
    Shorter { shortest_edge: u32 },
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a mean or SD must be a number or a list of numbers")]
enum PerChannel {
    All(f64),
    Each(Vec<f64>),
}

#[derive(Deserialize)]
struct Config {
    id2label: Option<BTreeMap<usize, String>>,
    problem_type: Option<String>,
    num_channels: Option<u32>,
}

impl Size {
    fn width_and_height(self) -> (u32, u32) {
        match self {
            Self::Side(side) | Self::Shorter { shortest_edge: side } => (side, side),
            Self::Exact { height, width } | Self::Pair([height, width]) => (width, height),
        }
    }
}

impl PerChannel {
    fn to_vec(&self) -> Vec<f64> {
        match self {
            Self::All(value) => vec![*value],
            Self::Each(values) => values.clone(),
        }
    }
}

impl Recipe {
    /// The recipe of a `preprocessor_config.json`, with the labels of its `config.json` if that is given.
    pub fn from_hugging_face(
        preprocessor_config: &str,
        config: Option<&str>,
    ) -> Result<NotedRecipe, RecipeError> {
        let preprocessor: Preprocessor = parse_json(preprocessor_config)?;
        let mut noted =
            NotedRecipe { recipe: Self { name: "hugging-face".into(), ..Self::default() }, notes: vec![] };
        preprocessor.import_geometry(&mut noted)?;
        preprocessor.import_values(&mut noted)?;
        for (key, value) in &preprocessor.others {
            if !(value.is_null() || *value == false || key.starts_with('_') || INERT.contains(&key.as_str()))
            {
                noted.notes.push(format!(
                    "The setting \"{key}\" was not imported. Check the recipe with reference scores."
                ));
            }
        }
        if let Some(config) = config {
            let config: Config = parse_json(config)?;
            noted.recipe.channels = config.num_channels.unwrap_or(3);
            noted.recipe.output = config.output()?;
        }
        noted.recipe.validate()?;
        Ok(noted)
    }

    /// The class names and activation of a `config.json`. A repeated name gets its index added.
    pub fn hugging_face_labels(config: &str) -> Result<RecipeOutput, RecipeError> {
        let output = parse_json::<Config>(config)?.output()?;
        require(!output.classes.is_empty(), "id2label", "present, to name the classes")?;
        Ok(output)
    }
}

impl Preprocessor {
    fn is(&self, family: &str) -> bool {
        let kind = self.image_processor_type.as_ref().or(self.feature_extractor_type.as_ref());
        kind.is_some_and(|kind| kind.starts_with(family))
    }

    fn import_geometry(&self, NotedRecipe { recipe, notes }: &mut NotedRecipe) -> Result<(), RecipeError> {
        recipe.resampler = match self.resample {
            Some(0) => Resampler::PillowNearest,
            Some(1) => Resampler::PillowLanczos,
            Some(2) => Resampler::PillowBilinear,
            Some(3) => Resampler::PillowBicubic,
            Some(_) => {
                return require(false, "resample", "0 (nearest), 1 (Lanczos), 2 (bilinear) or 3 (bicubic)");
            }
            None => {
                notes.push("The file names no resampler, so Pillow's bilinear is assumed.".into());
                Resampler::PillowBilinear
            }
        };
        let Some(size) = self.size else {
            return require(false, "size", "present, as it is in a preprocessor_config.json");
        };
        if self.do_resize == Some(false) {
            notes
                .push("The file turns resizing off, but images are resized to its size all the same.".into());
        }
        let crop = self.crop_size.filter(|_| self.do_center_crop != Some(false)).map(Size::width_and_height);
        let (width, height) = size.width_and_height();
        (recipe.width, recipe.height) = crop.unwrap_or((width, height));

        let by_shorter_side = match size {
            Size::Shorter { .. } => true,
            Size::Side(_) => BY_SHORTER_SIDE.iter().any(|family| self.is(family)),
            Size::Exact { .. } | Size::Pair(_) => false,
        };
        let kept = match self.crop_pct {
            None if self.is("ConvNext") || self.is("Levit") => 0.875,
            stated => stated.unwrap_or(1.0),
        };
        require(kept > 0.0 && kept <= 1.0, "crop_pct", "above 0 and at most 1")?;
        if by_shorter_side && self.is("ConvNext") && width >= 384 {
            recipe.resize = Resize::Stretch;
        } else if by_shorter_side {
            recipe.resize = Resize::ShorterSide { pixels: (f64::from(width) / kept) as u32 };
            if crop.is_none() && kept == 1.0 {
                notes
                    .push("The file keeps each image's proportions. Here the centre square is taken.".into());
            }
        } else if crop.is_some_and(|crop| crop != (width, height)) || kept < 1.0 {
            let stretched = |side: u32| (f64::from(side) / kept) as u32;
            recipe.resize = Resize::StretchAndCrop { width: stretched(width), height: stretched(height) };
        }
        Ok(())
    }

    fn import_values(&self, NotedRecipe { recipe, notes }: &mut NotedRecipe) -> Result<(), RecipeError> {
        recipe.scale.white = match (self.do_rescale, self.rescale_factor) {
            (Some(false), _) => 255.0,
            (_, Some(factor)) if (255.0 * factor - 1.0).abs() > 1e-9 => 255.0 * factor,
            _ => 1.0,
        };
        let flips = self.do_flip_channel_order.unwrap_or(self.is("MobileViT"));
        if flips {
            recipe.channel_order = ChannelOrder::Bgr;
        }
        match (self.do_normalize, &self.image_mean, &self.image_std) {
            (Some(false), ..) => {}
            (_, Some(mean), Some(sd)) => {
                let (mut mean, mut sd) = (mean.to_vec(), sd.to_vec());
                if flips {
                    mean.reverse();
                    sd.reverse();
                }
                recipe.standardise = Standardise::MeanSd { mean, sd };
            }
            (Some(true), ..) => {
                return require(false, "image_mean", "present with image_std, since do_normalize is on");
            }
            (None, ..) => notes.push("The file gives no mean and SD, so none is applied.".into()),
        }
        Ok(())
    }
}

impl Config {
    fn output(&self) -> Result<RecipeOutput, RecipeError> {
        let mut seen = BTreeSet::new();
        let mut classes = Vec::new();
        for (position, (&index, label)) in self.id2label.iter().flatten().enumerate() {
            require(position == index, "id2label", "numbered from 0 without a gap")?;
            classes.push(if seen.insert(label) { label.clone() } else { format!("{label} ({index})") });
        }
        let activation = match self.problem_type.as_deref() {
            Some("single_label_classification") => Some(Activation::Softmax),
            Some("multi_label_classification") => Some(Activation::Sigmoid),
            Some("regression") => Some(Activation::None),
            _ => None,
        };
        let output = RecipeOutput { activation, classes, ..RecipeOutput::default() };
        output.validate()?;
        Ok(output)
    }
}
