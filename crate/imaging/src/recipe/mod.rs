//! A recipe: every step from file to tensor, and from model output to class scores, as data.

mod describe;
mod hugging_face;
mod processors;
mod stages;
mod target;

use cxr_saved::{Format, SavedError, SavedFault};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use stages::*;
pub use target::Target;
use ts_rs::TS;

use crate::limits::{MAX_RECIPE_BYTES, MAX_TENSOR_SIDE};
use crate::{Header, Image, ImageError, RecipeError};

const SAVED: Format = Format {
    name: "cxr-eval-recipe",
    noun: "recipe",
    version: 1,
    max_bytes: MAX_RECIPE_BYTES,
    sealed: false,
};

/// Every step from file to tensor, in the order of the fields. A saved recipe may leave out any but the first two.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    /// Always `cxr-eval-recipe`.
    pub format: String,
    /// The version of the saved form.
    pub version: u32,
    /// What the page and the report call it.
    pub name: String,
    /// Which DICOM modalities are scored.
    pub modalities: Modalities,
    /// Whether lateral views are scored.
    pub laterals: Laterals,
    /// From stored values to brightness.
    pub intensity: Intensity,
    /// Whether brightness is rounded to 8 bits.
    pub precision: Precision,
    /// Whether colour is kept for a three-channel model.
    pub colour: Colour,
    /// How colour becomes grey, where it must.
    pub grey: GreyConversion,
    /// Whether EXIF orientation is applied.
    pub exif_rotation: ExifRotation,
    /// Histogram equalisation.
    pub equalise: Equalise,
    /// Whether equalisation comes here or after the resize.
    pub equalise_at: EqualiseAt,
    /// What is removed at the edges.
    pub trim: Trim,
    /// Cropping or padding to a square.
    pub square: Square,
    /// Where centre crops start.
    pub centring: Centring,
    /// How the image reaches `width` and `height`.
    pub resize: Resize,
    /// The interpolation.
    pub resampler: Resampler,
    /// The tensor's width, unless the model states one.
    pub width: u32,
    /// The tensor's height, unless the model states one.
    pub height: u32,
    /// 1 or 3, unless the model states it.
    pub channels: u32,
    /// RGB or BGR.
    pub channel_order: ChannelOrder,
    /// What black and white become.
    pub scale: ValueRange,
    /// Mean and SD, after scaling.
    pub standardise: Standardise,
    /// The order of the axes, unless the model states it.
    pub layout: TensorLayout,
    /// From the model's outputs to class scores.
    pub output: RecipeOutput,
}

/// A recipe, and a sentence for each thing that was guessed or changed in making it. Show the notes.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct NotedRecipe {
    /// The recipe.
    pub recipe: Recipe,
    /// What was guessed or changed.
    pub notes: Vec<String>,
}

impl Default for Recipe {
    /// RGB, Pillow's bilinear straight to 224 x 224, divided by 255.
    fn default() -> Self {
        Self {
            format: SAVED.name.into(),
            version: SAVED.version as u32,
            name: "custom".into(),
            modalities: Modalities::default(),
            laterals: Laterals::default(),
            intensity: Intensity::default(),
            precision: Precision::default(),
            colour: Colour::default(),
            grey: GreyConversion::default(),
            exif_rotation: ExifRotation::default(),
            equalise: Equalise::default(),
            equalise_at: EqualiseAt::default(),
            trim: Trim::default(),
            square: Square::default(),
            centring: Centring::default(),
            resize: Resize::default(),
            resampler: Resampler::default(),
            width: 224,
            height: 224,
            channels: 3,
            channel_order: ChannelOrder::default(),
            scale: ValueRange::default(),
            standardise: Standardise::default(),
            layout: TensorLayout::default(),
            output: RecipeOutput::default(),
        }
    }
}

impl Recipe {
    /// The names that [`Recipe::built_in`] knows.
    pub const BUILT_IN: [&str; 4] = ["covid-xray-pilot", "covid-net-cxr-2", "imagenet", "torchxrayvision"];

    /// The built-in recipe of this name.
    pub fn built_in(name: &str) -> Option<Self> {
        let plain = Self { name: name.into(), ..Self::default() };
        Some(match name {
            "covid-xray-pilot" => Self { width: 128, height: 128, ..plain },
            "covid-net-cxr-2" => Self {
                grey: GreyConversion::Opencv,
                exif_rotation: ExifRotation::Apply,
                trim: Trim { top: 0.08, ..Trim::default() },
                square: Square::Crop,
                resampler: Resampler::OpencvLinear,
                width: 480,
                height: 480,
                channel_order: ChannelOrder::Bgr,
                layout: TensorLayout::Nhwc,
                ..plain
            },
            "imagenet" => Self {
                standardise: Standardise::MeanSd {
                    mean: vec![0.485, 0.456, 0.406],
                    sd: vec![0.229, 0.224, 0.225],
                },
                ..plain
            },
            "torchxrayvision" => Self {
                intensity: Intensity::FromZero,
                precision: Precision::Float,
                colour: Colour::Grey,
                grey: GreyConversion::FirstChannel,
                square: Square::Crop,
                centring: Centring::Torchxrayvision,
                resampler: Resampler::Torchxrayvision,
                scale: ValueRange { black: -1024.0, white: 1024.0 },
                ..plain
            },
            _ => return None,
        })
    }

    /// Reads and validates a saved recipe.
    pub fn from_json(text: &str) -> Result<Self, RecipeError> {
        let fields: serde_json::Value = SAVED.read(text)?;
        // Read from the text, so that an error has its line.
        let recipe: Self = parse_json(text)?;
        // serde passes over fields beside a kind that has none, so those are looked for here.
        let understood = serde_json::json!(recipe);
        for stage in ["resize", "standardise"] {
            let mut given = fields[stage].as_object().into_iter().flat_map(serde_json::Map::keys);
            if let Some(field) = given.find(|field| understood[stage].get(field).is_none()) {
                return Err(RecipeError::Unreadable {
                    cause: format!("unknown field `{field}` in `{stage}`"),
                });
            }
        }
        recipe.validate()?;
        Ok(recipe)
    }

    /// The saved form, with every field written. Equal recipes give equal text.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a recipe has only text keys") + "\n"
    }

    /// Checks every value's range.
    pub fn validate(&self) -> Result<(), RecipeError> {
        SAVED.check(Some(&self.format), Some(self.version.into()))?;
        let side = format!("from 1 to {MAX_TENSOR_SIDE}");
        let is_side = |pixels| (1..=MAX_TENSOR_SIDE).contains(&pixels);
        require(is_side(self.width), "width", &side)?;
        require(is_side(self.height), "height", &side)?;
        let mut resize = self.resize;
        require(resize.lengths().into_iter().all(|pixels| is_side(*pixels)), "resize", &side)?;
        require(matches!(self.channels, 1 | 3), "channels", "1 or 3")?;

        let Trim { top, bottom, left, right } = self.trim;
        let leaves_some = |one: f64, other: f64| one >= 0.0 && other >= 0.0 && one + other <= 0.99;
        require(
            leaves_some(top, bottom) && leaves_some(left, right),
            "trim",
            "fractions, such as 0.08 for 8%, that leave some of the image",
        )?;

        // These bounds keep every value of the tensor finite.
        let is_modest = |value: &f64| value.abs() <= 1e9;
        let ValueRange { black, white } = self.scale;
        require(
            is_modest(&black) && is_modest(&white) && black != white,
            "scale",
            "two different numbers between -1e9 and 1e9",
        )?;
        if let Standardise::MeanSd { mean, sd } = &self.standardise {
            let fits = |values: &[f64]| matches!(values.len(), 1 | 3) && values.iter().all(is_modest);
            require(fits(mean), "standardise.mean", "one number or three")?;
            require(
                fits(sd) && sd.iter().all(|&sd| sd >= 1e-9),
                "standardise.sd",
                "one number or three, above zero",
            )?;
        }
        self.output.validate()
    }

    /// Whether this recipe scores this image, or else the reason for the ledger.
    pub fn admit_image(&self, image: &Image) -> Result<(), ImageError> {
        self.admit(image.header())?;
        if self.modalities == Modalities::Radiographs && image.unprocessed {
            return Err(ImageError::Unprocessed);
        }
        Ok(())
    }

    /// Whether this recipe scores an image with this header, or else the reason for the ledger.
    pub fn admit(&self, header: &Header) -> Result<(), ImageError> {
        if self.modalities == Modalities::Radiographs
            && let Some(modality) = &header.modality
            && !matches!(modality.as_str(), "CR" | "DX" | "RG" | "OT" | "SC" | "DR" | "XR")
        {
            return Err(ImageError::OtherModality { modality: modality.clone() });
        }
        if self.laterals == Laterals::LeaveOut && header.is_lateral() {
            return Err(ImageError::Lateral);
        }
        Ok(())
    }
}

impl RecipeOutput {
    fn validate(&self) -> Result<(), RecipeError> {
        let is_positive = |temperature: f64| temperature.is_finite() && temperature > 0.0;
        require(self.temperature.is_none_or(is_positive), "output.temperature", "above zero")?;
        let mut seen = std::collections::BTreeSet::new();
        let mut named = self.classes.iter().filter(|class| !class.trim().is_empty());
        require(
            named.all(|class| seen.insert(class)) && seen.is_empty() == self.classes.is_empty(),
            "output.classes",
            "names that are neither blank nor repeated, but for blanks among them at outputs to pass over",
        )
    }
}

fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T, RecipeError> {
    if text.len() > MAX_RECIPE_BYTES {
        return Err(too_large());
    }
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| RecipeError::Unreadable { cause: error.to_string() })
}

impl From<SavedError> for RecipeError {
    fn from(error: SavedError) -> Self {
        match error.fault {
            SavedFault::Newer(version) => Self::Newer { version: version.try_into().unwrap_or(u32::MAX) },
            SavedFault::NotJson(cause) => Self::Unreadable { cause },
            SavedFault::TooLarge => too_large(),
            _ => Self::NotARecipe,
        }
    }
}

fn too_large() -> RecipeError {
    RecipeError::Unreadable { cause: format!("the file is larger than {} MB", MAX_RECIPE_BYTES >> 20) }
}

fn require(holds: bool, field: &'static str, expected: &str) -> Result<(), RecipeError> {
    if holds { Ok(()) } else { Err(RecipeError::Invalid { field, expected: expected.into() }) }
}
