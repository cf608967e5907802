//! Saving, checking, fitting, importing and describing recipes.

use cxr_imaging::{
    Activation, ChannelOrder, Recipe, RecipeError, Resampler, Resize, Standardise, Target, TensorLayout,
    prepare,
};

const SAVED: &str = include_str!("../../../../tests/fixtures/saved/v1/recipe.json");

fn with(fields: &str) -> Result<Recipe, RecipeError> {
    Recipe::from_json(&format!(r#"{{"format": "cxr-eval-recipe", "version": 1, {fields}}}"#))
}

#[test]
fn the_saved_recipe_of_version_1_opens_and_saves_the_same() {
    let recipe = Recipe::from_json(SAVED).unwrap();
    assert_eq!(
        (recipe.resize, recipe.output.activation),
        (Resize::ShorterSide { pixels: 256 }, Some(Activation::Sigmoid))
    );
    let value = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(value(&recipe.to_json()), value(SAVED));
    for name in Recipe::BUILT_IN {
        let recipe = Recipe::built_in(name).unwrap();
        assert_eq!(Recipe::from_json(&format!("\u{feff}{}", recipe.to_json())), Ok(recipe));
    }
}

#[test]
fn a_bad_recipe_says_what_is_wrong() {
    for (fields, expected) in [
        (r#""widht": 3"#, "unknown field `widht`"),
        (r#""trim": {"up": 0.1}"#, "unknown field `up`"),
        (r#""output": {"clases": []}"#, "unknown field `clases`"),
        (r#""resize": {"kind": "fit", "pixels": 256}"#, "unknown field `pixels`"),
        (r#""standardise": {"kind": "per_image", "mean": [1]}"#, "unknown field `mean`"),
        (r#""resampler": "bilinear""#, "pillow_bilinear"),
        (r#""width": 100000"#, "\"width\" must be from 1 to 4096"),
        (r#""resize": {"kind": "shorter_side", "pixels": 0}"#, "\"resize\""),
        (r#""channels": 2"#, "1 or 3"),
        (r#""trim": {"top": 8}"#, "0.08 for 8%"),
        (r#""scale": {"black": 1, "white": 1}"#, "\"scale\""),
        (r#""standardise": {"kind": "mean_sd", "mean": [0], "sd": [0]}"#, "above zero"),
        (r#""standardise": {"kind": "mean_sd", "mean": [0, 0], "sd": [1]}"#, "one number or three"),
        (r#""output": {"classes": ["a", "a"]}"#, "repeated"),
        (r#""output": {"temperature": 0}"#, "above zero"),
        (&format!(r#""name": {}"#, "[".repeat(100_000)), "recursion limit"),
    ] {
        let error = with(fields).expect_err(fields).to_string();
        assert!(error.contains(expected), "{error}");
    }
    let newer = r#"{"format": "cxr-eval-recipe", "version": 2, "new": 1}"#;
    assert_eq!(Recipe::from_json(newer), Err(RecipeError::Newer { version: 2 }));
    for other in ["{}", "[]", r#"{"format": "cxr-eval-protocol", "version": 1}"#] {
        assert_eq!(Recipe::from_json(other), Err(RecipeError::NotARecipe));
    }
    for length in 0..SAVED.trim_end().len() {
        assert!(Recipe::from_json(&SAVED[..length]).is_err());
    }
}

#[test]
fn what_the_model_states_overrides_the_recipe_and_is_noted() {
    let recipe = Recipe::from_json(SAVED).unwrap();
    assert_eq!(recipe.fit_to(&Target::default()).unwrap().notes, [""; 0]);
    let layout = Some(TensorLayout::Nhwc);
    let target = Target { width: Some(448), height: Some(448), channels: Some(1), layout, uint8: false };
    let fitted = recipe.fit_to(&target).unwrap();
    assert_eq!(fitted.recipe.resize, Resize::ShorterSide { pixels: 512 });
    assert!(fitted.notes[0].contains("448 x 448") && fitted.notes[1].contains("0.4490 and 0.2260"));
    let again = fitted.recipe.fit_to(&target).unwrap();
    assert_eq!((again.recipe, again.notes), (fitted.recipe, vec![]));
    assert_eq!(prepare(&crate::files::image("rgb.png"), &recipe, &target).unwrap().shape, [1, 448, 448, 1]);
    assert!(recipe.fit_to(&Target { width: Some(1 << 30), ..target }).is_err());
}

#[test]
fn hugging_face_geometry_follows_each_processor() {
    let shorter = |pixels| Resize::ShorterSide { pixels };
    for (fields, side, resize) in [
        (r#""size": 224"#, 224, Resize::Stretch),
        (r#""size": {"height": 384, "width": 384}"#, 384, Resize::Stretch),
        (r#""size": {"shortest_edge": 256}, "do_center_crop": true, "crop_size": 224"#, 224, shorter(256)),
        (
            r#""feature_extractor_type": "CLIPFeatureExtractor", "size": 224, "crop_size": 224"#,
            224,
            shorter(224),
        ),
        (
            r#""feature_extractor_type": "ConvNextFeatureExtractor", "size": 224, "crop_pct": 0.875"#,
            224,
            shorter(256),
        ),
        (
            r#""image_processor_type": "ConvNextImageProcessor", "size": {"shortest_edge": 384}"#,
            384,
            Resize::Stretch,
        ),
        (
            r#""size": 256, "do_center_crop": true, "crop_size": 224"#,
            224,
            Resize::StretchAndCrop { width: 256, height: 256 },
        ),
        (r#""size": 256, "do_center_crop": false, "crop_size": 224"#, 256, Resize::Stretch),
    ] {
        let imported = Recipe::from_hugging_face(
            &format!(r#"{{{fields}, "resample": 3, "do_normalize": false}}"#),
            None,
        )
        .unwrap();
        let Recipe { width, height, resampler, .. } = imported.recipe;
        assert_eq!(
            (width, height, imported.recipe.resize, resampler),
            (side, side, resize, Resampler::PillowBicubic),
            "{fields}"
        );
        assert_eq!(imported.notes, [""; 0], "{fields}");
    }
}

#[test]
fn hugging_face_values_and_labels_are_imported_and_guesses_noted() {
    let preprocessor = r#"{"size": 224, "do_rescale": false, "do_flip_channel_order": true, "do_pad": true,
        "image_mean": [1, 2, 3], "image_std": 4}"#;
    let labels: Vec<_> = (0..11).rev().map(|index| format!(r#""{index}": "c{}""#, index % 10)).collect();
    let config =
        format!(r#"{{"problem_type": "multi_label_classification", "id2label": {{{}}}}}"#, labels.join(","));
    let imported = Recipe::from_hugging_face(preprocessor, Some(&config)).unwrap();
    let recipe = imported.recipe;
    assert_eq!((recipe.scale.white, recipe.channel_order), (255.0, ChannelOrder::Bgr));
    assert_eq!(recipe.standardise, Standardise::MeanSd { mean: vec![3.0, 2.0, 1.0], sd: vec![4.0] });
    assert_eq!(recipe.output.classes[8..], ["c8", "c9", "c0 (10)"]);
    assert_eq!(recipe.output.activation, Some(Activation::Sigmoid));
    assert_eq!(Recipe::hugging_face_labels(&config), Ok(recipe.output));
    assert!(imported.notes[0].contains("no resampler") && imported.notes[1].contains("do_pad"));

    for bad in [
        "{}",
        r#"{"size": 224, "resample": 5}"#,
        r#"{"size": {"longest_edge": 9}}"#,
        r#"{"size": 224, "do_normalize": true}"#,
    ] {
        assert!(Recipe::from_hugging_face(bad, None).is_err(), "{bad}");
    }
    assert!(Recipe::hugging_face_labels(r#"{"id2label": {"1": "a"}}"#).is_err());
}

#[test]
fn a_description_states_each_step() {
    assert_eq!(
        Recipe::built_in("covid-net-cxr-2").unwrap().describe(),
        "DICOM images other than radiographs were left out. Brightness was taken as a viewer shows it (through any \
         DICOM rescale, window or lookup table), with MONOCHROME1 inverted, and was rounded to 8 bits. Each image was \
         turned by any EXIF orientation, trimmed by 8% at the top, cropped to its centre square and resized to \
         480 x 480 pixels with OpenCV's linear interpolation (no antialiasing). The model got BGR channels (NHWC), \
         scaled from 0 (black) to 1 (white)."
    );
}

#[test]
fn a_form_gets_its_errors_in_its_own_words() {
    for (fields, expected) in [
        (
            r#""trim": {"top": 0.6, "bottom": 0.5}"#,
            "What is removed at two opposite edges must add up to between 0% and 99%.",
        ),
        (
            r#""standardise": {"kind": "mean_sd", "mean": [0], "sd": [0]}"#,
            "The SD must be one number or three, above zero.",
        ),
    ] {
        assert_eq!(with(fields).unwrap_err().in_form(), expected);
    }
}
