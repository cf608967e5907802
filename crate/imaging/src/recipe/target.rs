//! Fitting a recipe to what a model states about its input.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{NotedRecipe, Recipe, Standardise, TensorLayout, ValueRange};
use crate::RecipeError;

/// What a model states about its input. Each thing that it states overrides the recipe.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "TensorTarget")]
pub struct Target {
    /// The width, if fixed.
    pub width: Option<u32>,
    /// The height, if fixed.
    pub height: Option<u32>,
    /// The number of channels, if fixed.
    pub channels: Option<u32>,
    /// The order of the axes, if it can be told.
    pub layout: Option<TensorLayout>,
    /// Whether the model takes whole numbers from 0 to 255, and so scales them itself.
    pub uint8: bool,
}

impl Recipe {
    /// The recipe as it is really followed for this model, with a note for each change that alters values.
    ///
    /// Fitting a fitted recipe changes nothing.
    pub fn fit_to(&self, target: &Target) -> Result<NotedRecipe, RecipeError> {
        self.validate()?;
        let mut notes = Vec::new();
        let mut recipe = Self {
            width: target.width.unwrap_or(self.width),
            height: target.height.unwrap_or(self.height),
            channels: target.channels.unwrap_or(self.channels),
            layout: target.layout.unwrap_or(self.layout),
            ..self.clone()
        };
        if (recipe.width, recipe.height) != (self.width, self.height) {
            notes.push(format!(
                "The model takes {} x {} pixels, so that size is used instead of the recipe's {} x {}.",
                recipe.width, recipe.height, self.width, self.height
            ));
            // A resize before a crop grows too, so that the same share of the image is kept.
            let growth = f64::from(recipe.width.max(recipe.height)) / f64::from(self.width.max(self.height));
            for pixels in recipe.resize.lengths() {
                *pixels = (f64::from(*pixels) * growth).round().max(1.0) as u32;
            }
        }
        let unscaled = ValueRange { black: 0.0, white: 255.0 };
        if target.uint8 && (recipe.scale != unscaled || recipe.standardise != Standardise::None) {
            (recipe.scale, recipe.standardise) = (unscaled, Standardise::None);
            notes.push(
                "The model takes whole numbers from 0 to 255, so the recipe's scaling, mean and SD are not applied."
                    .into(),
            );
        }
        if let (1, Standardise::MeanSd { mean, sd }) = (recipe.channels, &mut recipe.standardise) {
            let differs = |values: &[f64]| values.iter().any(|&value| value != values[0]);
            let averaged = differs(mean) || differs(sd);
            for values in [&mut *mean, &mut *sd] {
                *values = vec![if differs(values) { values.iter().sum::<f64>() / 3.0 } else { values[0] }];
            }
            if averaged {
                notes.push(format!(
                    "The tensor has one channel, so the recipe's three means and SDs are averaged: {:.4} and {:.4}.",
                    mean[0], sd[0]
                ));
            }
        }
        recipe.validate()?;
        Ok(NotedRecipe { recipe, notes })
    }
}
