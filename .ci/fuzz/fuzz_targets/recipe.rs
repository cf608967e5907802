//! Any text is refused, or is a recipe that saves, opens again and gives a finite tensor.

#![no_main]

use std::sync::LazyLock;

use cxr_imaging::{Image, Recipe, Target, decode, prepare};

static IMAGE: LazyLock<Image> =
    LazyLock::new(|| decode(include_bytes!("../../../tests/fixtures/imaging/files/rgb.png")).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let imported = || Recipe::from_hugging_face(text, Some(text)).map(|noted| noted.recipe);
    let Ok(recipe) = Recipe::from_json(text).or_else(|_| imported()) else { return };
    assert_eq!(Recipe::from_json(&recipe.to_json()).as_ref(), Ok(&recipe));
    recipe.describe();
    let target = Target { width: Some(5), height: Some(4), ..Target::default() };
    if let Ok(tensor) = prepare(&IMAGE, &recipe, &target) {
        assert_eq!(tensor.data.len(), 5 * 4 * recipe.channels as usize);
        assert!(tensor.data.iter().all(|value| value.is_finite()));
        tensor.picture();
    }
});
