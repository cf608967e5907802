//! Importing the `preprocessor_config.json` and `config.json` of a Hugging Face image classifier.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Deserializer};

use super::processors::{Habit, Processor, Size};
use super::stages::*;
use super::{NotedRecipe, Recipe, parse_json, require};
use crate::RecipeError;

/// Settings that have no effect on the tensor.
const INERT: [&str; 5] =
    ["do_convert_rgb", "processor_class", "data_format", "return_tensors", "default_to_square"];

#[derive(Deserialize)]
struct Settings {
    image_processor_type: Option<String>,
    feature_extractor_type: Option<String>,
    #[serde(default, deserialize_with = "off_if_null")]
    do_resize: Option<bool>,
    size: Option<Size>,
    use_square_size: Option<bool>,
    resample: Option<u32>,
    #[serde(default, deserialize_with = "off_if_null")]
    crop_pct: Option<f64>,
    #[serde(default, deserialize_with = "off_if_null")]
    do_center_crop: Option<bool>,
    crop_size: Option<Size>,
    #[serde(default, deserialize_with = "off_if_null")]
    do_rescale: Option<bool>,
    rescale_factor: Option<f64>,
    rescale_offset: Option<bool>,
    #[serde(default, deserialize_with = "off_if_null")]
    do_normalize: Option<bool>,
    image_mean: Option<PerChannel>,
    image_std: Option<PerChannel>,
    #[serde(default, deserialize_with = "off_if_null")]
    include_top: Option<bool>,
    #[serde(default, deserialize_with = "off_if_null")]
    do_flip_channel_order: Option<bool>,
    #[serde(flatten)]
    others: BTreeMap<String, serde_json::Value>,
}

/// A setting that is left out has the processor's default, but one that is null is false or zero.
fn off_if_null<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    Ok(Some(Option::deserialize(from)?.unwrap_or_default()))
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a mean or SD must be a number or a list of numbers")]
enum PerChannel {
    All(f64),
    Each(Vec<f64>),
}

#[derive(Deserialize)]
struct Config {
    model_type: Option<String>,
    id2label: Option<BTreeMap<usize, String>>,
    problem_type: Option<String>,
    num_channels: Option<u32>,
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
    ///
    /// Either file may name the processor. For a folder that has no `config.json`, give `{}`.
    pub fn from_hugging_face(
        preprocessor_config: &str,
        config: Option<&str>,
    ) -> Result<NotedRecipe, RecipeError> {
        let settings: Settings = parse_json(preprocessor_config)?;
        let config: Option<Config> = config.map(parse_json).transpose()?;
        let class = settings.image_processor_type.as_deref().or(settings.feature_extractor_type.as_deref());
        let model_type = config.as_ref().and_then(|config| config.model_type.as_deref());
        let processor = class.map_or_else(|| Processor::of_model(model_type?), Processor::named);

        // A pipeline turns each image upright as it loads it.
        let recipe =
            Self { name: "hugging-face".into(), exif_rotation: ExifRotation::Apply, ..Self::default() };
        let mut noted = NotedRecipe { recipe, notes: vec![] };
        settings.import_geometry(processor, &mut noted)?;
        settings.import_values(processor, &mut noted)?;
        let NotedRecipe { recipe, notes } = &mut noted;
        for (key, value) in &settings.others {
            if !(value.is_null() || *value == false || key.starts_with('_') || INERT.contains(&key.as_str()))
            {
                notes.push(format!(
                    "The setting \"{key}\" was not imported. Check the recipe with reference scores."
                ));
            }
        }
        if processor.is_none() && (class.is_some() || config.is_some()) {
            let which =
                class.or(model_type).map_or("the files name none".into(), |name| format!("\"{name}\""));
            notes.push(format!(
                "This is an unknown processor ({which}). Its settings are read as most processors read them, which \
                 may be wrong: check the recipe with reference scores."
            ));
        } else if class.is_some_and(|class| class.ends_with("Fast")) {
            notes.push(
                "The file names a fast processor. The Pillow one is followed, which rounds differently."
                    .into(),
            );
        }
        if processor.is_some_and(|processor| settings.depends_on_version(processor)) {
            notes.push(
"Versions 4 and 5 of transformers read this file differently, and 4 is followed. Check the recipe \
                 with reference scores.".into());
        }
        if let Some(config) = config {
            recipe.channels = config.num_channels.unwrap_or(3);
            recipe.output = config.output()?;
        }
        recipe.validate()?;
        Ok(noted)
    }

    /// The class names and activation of a `config.json`. A repeated name gets its index added.
    pub fn hugging_face_labels(config: &str) -> Result<RecipeOutput, RecipeError> {
        let output = parse_json::<Config>(config)?.output()?;
        require(!output.classes.is_empty(), "id2label", "present, to name the classes")?;
        Ok(output)
    }
}

fn habit(processor: Option<Processor>) -> Habit {
    processor.map_or(Habit::None, |processor| processor.habit)
}

impl Settings {
    /// Version 5 changed some defaults, and crops for any processor that is told to.
    fn depends_on_version(&self, processor: Processor) -> bool {
        (processor.crop.is_none() && self.do_center_crop == Some(true))
            || match processor.name {
                "ConvNext" | "EfficientNet" | "MobileViT" | "Pvt" => self.resample.is_none(),
                "Beit" => self.size.is_none() || self.do_center_crop.is_none(),
                _ => false,
            }
    }

    fn import_geometry(
        &self,
        processor: Option<Processor>,
        NotedRecipe { recipe, notes }: &mut NotedRecipe,
    ) -> Result<(), RecipeError> {
        recipe.resampler = match (self.resample, processor) {
            (Some(0), _) => Resampler::PillowNearest,
            (Some(1), _) => Resampler::PillowLanczos,
            (Some(2), _) => Resampler::PillowBilinear,
            (Some(3), _) => Resampler::PillowBicubic,
            (Some(_), _) => {
                return require(false, "resample", "0 (nearest), 1 (Lanczos), 2 (bilinear) or 3 (bicubic)");
            }
            (None, Some(processor)) => processor.resampler,
            (None, None) => {
                notes.push("The file names no resampler, so Pillow's bilinear is assumed.".into());
                Resampler::PillowBilinear
            }
        };
        let usual = processor.map(|processor| processor.size);
        let Some(size) = self.size.or(usual) else {
            return require(false, "size", "present, since this is an unknown processor");
        };
        if self.do_resize == Some(false) {
            notes
                .push("The file turns resizing off, but images are resized to its size all the same.".into());
        }
        let (width, height) = size.width_and_height();
        let mut by_shorter_side = self.use_square_size != Some(true)
            && matches!(
                (size, usual),
                (Size::Shorter { .. }, _) | (Size::Side(_), Some(Size::Shorter { .. }))
            );
        let crops = self.do_center_crop.unwrap_or(habit(processor) != Habit::EfficientNet);
        let crop = match processor {
            Some(processor) => processor.crop.map(|side| self.crop_size.unwrap_or(Size::Side(side))),
            None => self.crop_size,
        };
        let mut crop = crop.filter(|_| crops).map(Size::width_and_height);

        let stated = self.crop_pct.filter(|&kept| kept != 0.0);
        let kept = match habit(processor) {
            Habit::ConvNext => {
                (crop, by_shorter_side) = (Some((width, height)), width < 384);
                if by_shorter_side { stated.unwrap_or(0.875) } else { 1.0 }
            }
            Habit::PoolFormer if self.crop_pct != Some(0.0) => {
                by_shorter_side |= width == height;
                stated.unwrap_or(0.9)
            }
            Habit::Levit if by_shorter_side => 0.875,
            _ => stated.filter(|_| processor.is_none()).unwrap_or(1.0),
        };
        require(kept > 0.0 && kept <= 1.0, "crop_pct", "above 0 and at most 1")?;
        let enlarged = |side: u32| match habit(processor) {
            // Multiplying rounds differently from dividing, and at some sizes that is a pixel.
            Habit::Levit if by_shorter_side => (256.0 / 224.0 * f64::from(side)) as u32,
            _ => (f64::from(side) / kept) as u32,
        };
        let resized = (enlarged(width), enlarged(height));
        (recipe.width, recipe.height) =
            crop.unwrap_or(if processor.is_some() { resized } else { (width, height) });
        if by_shorter_side {
            recipe.resize = Resize::ShorterSide { pixels: resized.0 };
            if crop.is_none() && recipe.width == resized.0 {
                notes
                    .push("The file keeps each image's proportions. Here the centre square is taken.".into());
            }
        } else if resized != (recipe.width, recipe.height) {
            recipe.resize = Resize::StretchAndCrop { width: resized.0, height: resized.1 };
        }
        Ok(())
    }

    fn import_values(
        &self,
        processor: Option<Processor>,
        NotedRecipe { recipe, notes }: &mut NotedRecipe,
    ) -> Result<(), RecipeError> {
        let habit = habit(processor);
        let white = match (self.do_rescale, self.rescale_factor) {
            (Some(false), _) => 255.0,
            (_, Some(factor)) if (255.0 * factor - 1.0).abs() > 1e-9 => 255.0 * factor,
            _ => 1.0,
        };
        let offset = habit == Habit::EfficientNet
            && self.rescale_offset == Some(true)
            && self.do_rescale != Some(false);
        recipe.scale = if offset {
            ValueRange { black: -1.0, white: white - 1.0 }
        } else {
            ValueRange { black: 0.0, white }
        };

        let [mean, sd] = [(&self.image_mean, 0), (&self.image_std, 1)].map(|(stated, at)| {
            stated.as_ref().map(PerChannel::to_vec).or(processor.map(|own| own.statistics[at].to_vec()))
        });
        let normalises = self.do_normalize != Some(false) && habit != Habit::MobileVit;
        let divides_again = habit == Habit::EfficientNet && self.include_top != Some(false);
        let flips = match processor {
            Some(_) => habit == Habit::MobileVit && self.do_flip_channel_order != Some(false),
            None => self.do_flip_channel_order == Some(true),
        };
        if flips {
            recipe.channel_order = ChannelOrder::Bgr;
        }
        match (mean, sd) {
            _ if !normalises && !divides_again => {}
            (Some(mut mean), Some(mut sd)) => {
                if !normalises {
                    mean = vec![0.0];
                } else if divides_again {
                    sd.iter_mut().for_each(|sd| *sd *= *sd);
                } else if flips {
                    mean.reverse();
                    sd.reverse();
                }
                recipe.standardise = Standardise::MeanSd { mean, sd };
            }
            _ if self.do_normalize.is_some() => {
                return require(
                    false,
                    "image_mean",
                    "present with image_std, since this is an unknown processor",
                );
            }
            _ => notes.push("The file gives no mean and SD, so none is applied.".into()),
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
            let is_own = label.trim().is_empty() || seen.insert(label);
            classes.push(if is_own { label.clone() } else { format!("{label} ({index})") });
        }
        // As the image-classification pipeline chooses, which does so for a regression too.
        let (activation, fallback) = match (self.problem_type.as_deref(), classes.len()) {
            (Some("multi_label_classification"), _) => (Some(Activation::Sigmoid), None),
            (_, 1) => (None, Some(Activation::Sigmoid)),
            (Some("single_label_classification"), _) => (Some(Activation::Softmax), None),
            (_, 0) => (None, None),
            _ => (None, Some(Activation::Softmax)),
        };
        let output = RecipeOutput { activation, fallback, classes, ..RecipeOutput::default() };
        output.validate()?;
        Ok(output)
    }
}
