//! The value of `--recipe`.

use std::path::{Path, PathBuf};

use cxr_imaging::Recipe;
use cxr_imaging::limits::MAX_RECIPE_BYTES;

use crate::failure::Failure;
use crate::input::read_file;
use crate::output::tell;

pub const HELP: &str = "The preprocessing: covid-xray-pilot, covid-net-cxr-2, imagenet, torchxrayvision, a saved \
                        recipe, or a Hugging Face preprocessor_config.json (with the labels of a config.json beside it)";

/// A built-in recipe, a saved one, or a Hugging Face configuration.
pub fn read(name: &Path) -> Result<Recipe, Failure> {
    if let Some(recipe) = name.to_str().and_then(Recipe::built_in) {
        return Ok(recipe);
    }
    if !name.exists() {
        let known = Recipe::BUILT_IN.join(", ");
        return Err(Failure::Refused(format!(
            "{}: there is no such recipe or file. The built-in recipes are {known}.",
            name.display()
        )));
    }
    let refuse = |path: &Path, error| Failure::Refused(format!("{}: {error}", path.display()));
    let json = text(name)?;
    let is_hugging_face =
        ["\"image_processor_type\"", "\"feature_extractor_type\"", "\"do_resize\"", "\"image_mean\""];
    if !is_hugging_face.iter().any(|key| json.contains(key)) || json.contains("\"cxr-eval-recipe\"") {
        return Recipe::from_json(&json).map_err(|error| refuse(name, error));
    }
    let beside = config_beside(name).unwrap_or_default();
    let config = if beside.is_file() { text(&beside)? } else { String::new() };
    let is_its_own =
        ["\"id2label\"", "\"model_type\"", "\"num_channels\""].iter().any(|key| config.contains(key));
    let config = if is_its_own { config.as_str() } else { "{}" };
    let mut noted = Recipe::from_hugging_face(&json, Some(config)).map_err(|error| {
        let alone = Recipe::from_hugging_face(&json, None);
        refuse(if alone.err().as_ref() == Some(&error) { name } else { &beside }, error)
    })?;
    if !noted.recipe.output.classes.is_empty() {
        noted.notes.push(format!("The class names are those of {}.", beside.display()));
    }
    noted.notes.iter().for_each(|note| tell("guess", note));
    Ok(noted.recipe)
}

/// The file that is read with a Hugging Face recipe at this path.
pub fn config_beside(recipe: &Path) -> Option<PathBuf> {
    recipe.is_file().then(|| recipe.with_file_name("config.json"))
}

fn text(path: &Path) -> Result<String, Failure> {
    Ok(String::from_utf8_lossy(&read_file(path, MAX_RECIPE_BYTES)?).into_owned())
}
