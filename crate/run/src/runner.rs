//! A loaded model that follows a recipe.

use std::panic::catch_unwind;

use cxr_imaging::{Image, ImageError, NotedRecipe, Recipe, Target, Tensor, TensorLayout, decode, prepare};
use cxr_inference::{GraphForm, InputElement, InputLayout, Model, ModelInfo, SelfCheck};

use crate::activation::activate;
use crate::plan::Loaded;
use crate::zero_shot::DEFAULT_TEMPERATURE;
use crate::{ImageRecord, ModelFiles, RunError, RunPlan, limits};

/// Turns image files into class scores. Threads may share one.
pub struct Runner {
    loaded: Loaded,
    plan: RunPlan,
    output: usize,
}

impl ModelFiles {
    /// Whether this file gives the model a tensor, as the image of [`Runner::checked`] must.
    pub fn takes(&self, recipe: &Recipe, image: &[u8]) -> Result<bool, RunError> {
        let (info, recipe) = (self.info(), fit(recipe, self.info())?.recipe);
        Ok(catch_unwind(|| tensor(&decode(image)?, &recipe, info)).is_ok_and(|made| made.is_ok()))
    }
}

impl Runner {
    /// Loads the model for the tensors that `recipe` makes, without checking it.
    pub fn new(files: &ModelFiles, recipe: &Recipe) -> Result<Self, RunError> {
        Self::after(None, files, recipe)
    }

    /// Loads the model, runs both its optimised and its plain graph on an image file, and keeps the right one.
    pub fn checked(files: &ModelFiles, recipe: &Recipe, image: &[u8]) -> Result<Self, RunError> {
        let fitted = fit(recipe, files.info())?;
        let mut values = tensor(&decode(image)?, &fitted.recipe, files.info())?.data;
        if values.windows(2).filter(|pair| pair[0] != pair[1]).count() < 3 {
            // A blank image would hide every fault that moves values about.
            values.iter_mut().step_by(7).for_each(|value| *value += if *value >= 1.0 { -1.0 } else { 1.0 });
        }
        let shape = shape(&fitted.recipe);
        let (model, check) =
            files.load_by(|bytes, weights| Model::load_checked(bytes, weights, shape, &values))?;
        Self::of(files, model, Some(check), fitted)
    }

    /// Loads the model in the form that another runner's check found right.
    pub fn after(check: Option<SelfCheck>, files: &ModelFiles, recipe: &Recipe) -> Result<Self, RunError> {
        let fitted = fit(recipe, files.info())?;
        let model = files.load_as(check.map(SelfCheck::form).unwrap_or_default(), shape(&fitted.recipe))?;
        Self::of(files, model, check, fitted)
    }

    fn of(
        files: &ModelFiles,
        model: Model,
        check: Option<SelfCheck>,
        fitted: NotedRecipe,
    ) -> Result<Self, RunError> {
        let (name, info, embeddings) = (files.name.clone(), files.info().clone(), files.embeddings.clone());
        let loaded = Loaded { name, info, model, check, embeddings };
        let (plan, output) = loaded.plan(fitted)?;
        Ok(Self { loaded, plan, output })
    }

    /// Changes the recipe without loading again. Gives `false`, and changes nothing, if the tensor's shape differs.
    pub fn follow(&mut self, recipe: &Recipe) -> Result<bool, RunError> {
        let fitted = fit(recipe, &self.loaded.info)?;
        if shape(&fitted.recipe) != shape(&self.plan.recipe) {
            return Ok(false);
        }
        (self.plan, self.output) = self.loaded.plan(fitted)?;
        Ok(true)
    }

    /// What the runner does.
    pub fn plan(&self) -> &RunPlan {
        &self.plan
    }

    /// What the check on loading found, if it was made.
    pub fn self_check(&self) -> Option<SelfCheck> {
        self.loaded.check
    }

    /// Refuses a run of so many files that its tables would not fit in memory.
    pub fn admit(&self, files: usize) -> Result<(), RunError> {
        let outputs = self.plan.classes().len();
        let most = limits::FILES.min(limits::SCORES / outputs);
        let cause = format!(
            "with its {outputs} outputs the limit is {most} files in a run, and there are {files}. Run one part at a time."
        );
        if files <= most { Ok(()) } else { Err(RunError::file(&self.loaded.name, cause)) }
    }

    /// Scores the bytes of one file. A file that cannot be scored gives a record that says why.
    pub fn record(&self, id: &str, bytes: &[u8]) -> ImageRecord {
        let score = |image: &Image| {
            Ok((self.outputs(&self.tensor(image)?.data)?, image.warnings_under(&self.plan.recipe)))
        };
        ImageRecord { plain: self.is_plain(), ..ImageRecord::of(id, bytes, score) }
    }

    /// Whether a record of a partial run holds for the file that now has these bytes. Problems are tried again.
    pub fn reuse(&self, earlier: &ImageRecord, bytes: &[u8]) -> bool {
        let recipe = &self.plan.recipe;
        self.could_have_made(earlier)
            && earlier
                .is_of(bytes, |image| Ok(recipe.admit_image(image).map(|()| image.warnings_under(recipe))?))
    }

    /// Whether a record has scores, and not those of an optimised graph that this runner found wrong.
    pub fn could_have_made(&self, earlier: &ImageRecord) -> bool {
        (earlier.plain || !self.is_plain()) && earlier.outputs.len() == self.plan.classes().len()
    }

    /// What the model gets for an image.
    pub fn tensor(&self, image: &Image) -> Result<Tensor, RunError> {
        Ok(tensor(image, &self.plan.recipe, &self.loaded.info)?)
    }

    /// One value per class, before the activation.
    pub fn outputs(&self, tensor: &[f32]) -> Result<Vec<f32>, RunError> {
        let mut all =
            self.loaded.model.run(tensor).map_err(|error| RunError::Inference(error.to_string()))?;
        let mut values = all.swap_remove(self.output).values;
        if Some(values.len() as u32) != self.plan.outputs[self.output].length {
            return Err(RunError::Inference(
                "the length of its output depends on the image. Use a classifier.".into(),
            ));
        }
        if let Some(embeddings) = &self.loaded.embeddings {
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

    fn is_plain(&self) -> bool {
        self.loaded.check.is_some_and(|check| check.form() == GraphForm::Plain)
    }

    pub(crate) fn takes_whole_numbers(&self) -> bool {
        self.loaded.info.input.element == InputElement::Uint8
    }
}

/// Follows a recipe that is already fitted to the model.
fn tensor(image: &Image, recipe: &Recipe, info: &ModelInfo) -> Result<Tensor, ImageError> {
    recipe.admit_image(image)?;
    prepare(image, recipe, &Target { uint8: info.input.element == InputElement::Uint8, ..Target::default() })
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
