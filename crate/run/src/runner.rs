//! A loaded model that follows a recipe.

use cxr_imaging::{Image, NotedRecipe, Recipe, Target, Tensor, TensorLayout, prepare};
use cxr_inference::{InputElement, InputLayout, Model, ModelInfo};

use crate::activation::activate;
use crate::zero_shot::{DEFAULT_TEMPERATURE, Embeddings};
use crate::{ImageRecord, ModelFiles, RunError, RunPlan};

/// Turns image files into class scores. Threads may share one.
pub struct Runner {
    name: String,
    info: ModelInfo,
    model: Model,
    embeddings: Option<Embeddings>,
    plan: RunPlan,
    output: usize,
}

impl Runner {
    /// Loads the model for the tensors that `recipe` makes.
    pub fn new(files: &ModelFiles, recipe: &Recipe) -> Result<Self, RunError> {
        let (name, info, embeddings) = (files.name.clone(), files.info().clone(), files.embeddings.clone());
        let fitted = fit(recipe, &info)?;
        let model = files.load(shape(&fitted.recipe))?;
        let (plan, output) = RunPlan::settle(fitted, &info, model.outputs(), embeddings.as_ref())
            .map_err(|cause| RunError::file(&name, cause))?;
        Ok(Self { name, info, model, embeddings, plan, output })
    }

    /// Changes the recipe without loading again. Gives `false`, and changes nothing, if the tensor's shape differs.
    pub fn follow(&mut self, recipe: &Recipe) -> Result<bool, RunError> {
        let fitted = fit(recipe, &self.info)?;
        if shape(&fitted.recipe) != shape(&self.plan.recipe) {
            return Ok(false);
        }
        (self.plan, self.output) =
            RunPlan::settle(fitted, &self.info, self.model.outputs(), self.embeddings.as_ref())
                .map_err(|cause| RunError::file(&self.name, cause))?;
        Ok(true)
    }

    /// What the runner does.
    pub fn plan(&self) -> &RunPlan {
        &self.plan
    }

    /// Scores the bytes of one file. A file that cannot be scored gives a record that says why.
    pub fn record(&self, id: &str, bytes: &[u8]) -> ImageRecord {
        ImageRecord::of(id, bytes, |image| self.outputs(&self.tensor(image)?.data))
    }

    /// What the model gets for an image.
    pub fn tensor(&self, image: &Image) -> Result<Tensor, RunError> {
        self.plan.recipe.admit(image.header())?;
        Ok(prepare(image, &self.plan.recipe, &Target::default())?)
    }

    /// One value per class, before the activation.
    pub fn outputs(&self, tensor: &[f32]) -> Result<Vec<f32>, RunError> {
        let mut all = self.model.run(tensor).map_err(|error| RunError::Inference(error.to_string()))?;
        let mut values = all.swap_remove(self.output).values;
        if Some(values.len() as u32) != self.plan.outputs[self.output].length {
            return Err(RunError::Inference(
                "the length of its output depends on the image. Use a classifier.".into(),
            ));
        }
        if let Some(embeddings) = &self.embeddings {
            values = embeddings
                .logits(&values, self.plan.recipe.output.temperature.unwrap_or(DEFAULT_TEMPERATURE));
        }
        if !values.iter().all(|value| value.is_finite()) {
            return Err(RunError::Inference("its output is not a number. Check the preprocessing.".into()));
        }
        Ok(values)
    }

    /// One score per class, after the activation.
    pub fn scores(&self, tensor: &[f32]) -> Result<Vec<f64>, RunError> {
        Ok(activate(self.plan.activation, &self.outputs(tensor)?))
    }

    pub(crate) fn takes_whole_numbers(&self) -> bool {
        self.info.input.element == InputElement::Uint8
    }
}

fn fit(recipe: &Recipe, info: &ModelInfo) -> Result<NotedRecipe, RunError> {
    let input = &info.input;
    Ok(recipe.fit_to(&Target {
        width: input.width,
        height: input.height,
        channels: input.channels,
        layout: input.layout.map(|layout| match layout {
            InputLayout::Nchw => TensorLayout::Nchw,
            InputLayout::Nhwc => TensorLayout::Nhwc,
        }),
        uint8: input.element == InputElement::Uint8,
    })?)
}

fn shape(recipe: &Recipe) -> [usize; 3] {
    match recipe.layout {
        TensorLayout::Nchw => [recipe.channels, recipe.height, recipe.width],
        TensorLayout::Nhwc => [recipe.height, recipe.width, recipe.channels],
    }
    .map(|size| size as usize)
}
