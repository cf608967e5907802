//! Making, reading and saving recipes.

use cxr_imaging::Recipe;
use cxr_imaging::limits::MAX_RECIPE_BYTES;
use js_sys::JSON;
use wasm_bindgen::prelude::*;

use crate::boundary::{Thrown, to_js};
use crate::input::Input;

#[wasm_bindgen]
extern "C" {
    /// A recipe as a plain object.
    #[wasm_bindgen(typescript_type = "Recipe")]
    pub type RecipeObject;
}

impl RecipeObject {
    /// It goes through JSON because only that way is a misspelt field noticed.
    pub fn parse(&self) -> Result<Recipe, Thrown> {
        let json = JSON::stringify(self).ok().and_then(|json| json.as_string());
        Recipe::from_json(&json.unwrap_or_default()).map_err(|error| Thrown::new(error.in_form()))
    }
}

fn text(name: &str, file: &Input) -> Result<String, Thrown> {
    Ok(String::from_utf8_lossy(&file.named_bytes(name, MAX_RECIPE_BYTES)?).into_owned())
}

/// The built-in recipes.
#[wasm_bindgen(js_name = builtInRecipes, unchecked_return_type = "Recipe[]")]
pub fn built_in_recipes() -> JsValue {
    to_js(&Recipe::BUILT_IN.map(Recipe::built_in))
}

/// Reads a saved recipe. `name` is for messages.
#[wasm_bindgen(js_name = readRecipe, unchecked_return_type = "Recipe")]
pub fn read_recipe(name: &str, json: &Input) -> Result<JsValue, Thrown> {
    Ok(to_js(&Recipe::from_json(&text(name, json)?).map_err(|error| Thrown::of_file(name, error))?))
}

/// Checks a recipe and gives its saved form.
#[wasm_bindgen(js_name = saveRecipe)]
pub fn save_recipe(recipe: &RecipeObject) -> Result<String, Thrown> {
    Ok(recipe.parse()?.to_json())
}

/// The recipe that a Hugging Face `preprocessor_config.json` describes, with its `config.json` if there is one.
/// `name` is for messages.
#[wasm_bindgen(js_name = readHuggingFacePreprocessor, unchecked_return_type = "NotedRecipe")]
pub fn read_hugging_face_preprocessor(
    name: &str,
    json: &Input,
    config: Option<Input>,
) -> Result<JsValue, Thrown> {
    let config = config.map_or(Ok("{}".into()), |config| text("config.json", &config))?;
    let noted = Recipe::from_hugging_face(&text(name, json)?, Some(&config));
    Ok(to_js(&noted.map_err(|error| Thrown::of_file(name, error))?))
}

/// The class names and activation in a Hugging Face `config.json`. `name` is for messages.
#[wasm_bindgen(js_name = readHuggingFaceLabels, unchecked_return_type = "RecipeOutput")]
pub fn read_hugging_face_labels(name: &str, json: &Input) -> Result<JsValue, Thrown> {
    Ok(to_js(&Recipe::hugging_face_labels(&text(name, json)?).map_err(|error| Thrown::of_file(name, error))?))
}
