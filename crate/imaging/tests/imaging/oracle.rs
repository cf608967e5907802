//! Every format and every stage against Pillow, OpenCV, scikit-image and pydicom.

use cxr_imaging::{RECOGNISE_BYTES, Recipe, Target, ValueRange, decode, prepare, recognise};
use serde_json::Value;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::files::{FILES, file};

const EXPECTED: &[u8] = include_bytes!("../../../../tests/fixtures/imaging/expected.f32");

fn cases() -> Vec<Value> {
    serde_json::from_str(include_str!("../../../../tests/fixtures/imaging/cases.json")).unwrap()
}

/// The shape and values that we give for a case.
fn ours(case: &Value) -> Result<(Vec<usize>, Vec<f32>), cxr_imaging::ImageError> {
    let image = decode(file(case["file"].as_str().unwrap()))?;
    let Some(changes) = case["recipe"].as_object() else {
        let stored = image.stored();
        return Ok((stored.shape, stored.values.into_iter().map(|value| value as f32).collect()));
    };
    let base =
        case["recipe"]["name"].as_str().map_or_else(Recipe::default, |name| Recipe::built_in(name).unwrap());
    let mut saved: Value = serde_json::from_str(&base.to_json()).unwrap();
    saved.as_object_mut().unwrap().extend(changes.clone());
    let tensor = prepare(&image, &Recipe::from_json(&saved.to_string())?, &Target::default())?;
    Ok((tensor.shape.to_vec(), tensor.data))
}

fn check(case: &Value) -> Result<(), String> {
    let (shape, values) = ours(case).map_err(|error| error.to_string())?;
    if case["shape"] != Value::from(shape.clone()) {
        return Err(format!("shape {shape:?}"));
    }
    let expected = EXPECTED[case["start"].as_u64().unwrap() as usize..].as_chunks().0;
    let gaps = values.iter().zip(expected).map(|(ours, &theirs)| (ours - f32::from_le_bytes(theirs)).abs());
    let gap = gaps.max_by(f32::total_cmp).unwrap();
    if f64::from(gap) <= case["within"].as_f64().unwrap() { Ok(()) } else { Err(format!("off by {gap}")) }
}

#[test]
fn every_case_matches_its_library() {
    let cases = cases();
    assert!(cases.len() > 250);
    let failed: Vec<_> =
        cases.iter().filter_map(|case| Some(format!("{}: {case}", check(case).err()?))).collect();
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}

/// The libraries say what is right. This digest only says that every machine gets the same bits, and it changes
/// whenever the fixtures do.
#[test]
fn every_machine_gets_the_same_bits() {
    let values = cases().into_iter().flat_map(|case| ours(&case).unwrap().1);
    let digest = values
        .fold(0_u64, |digest, value| (digest ^ u64::from(value.to_bits())).wrapping_mul(0x100_0000_01b3));
    assert_eq!(digest, 14_769_576_918_302_657_088);
}

#[test]
fn the_first_bytes_tell_the_format() {
    for (name, bytes) in FILES {
        let expected = match name.rsplit('.').next().unwrap() {
            "png" => "PNG",
            "jpg" => "JPEG",
            "tif" => "TIFF",
            "bmp" => "BMP",
            _ => "DICOM",
        };
        let format = recognise(&bytes[..bytes.len().min(RECOGNISE_BYTES)]);
        assert_eq!(format.map(|format| format.to_string()).as_deref(), Some(expected), "{name}");
    }
    for other in [
        &b"BMI,age,sex\n21.5,40,F\n"[..],
        b"MM\n1\n",
        b"{}",
        b"PK\x03\x04",
        &[0; 600],
        b"\x08\x08\x12\x07pytorch",
    ] {
        assert_eq!(recognise(other), None, "{other:?}");
    }
}

#[test]
fn a_uint8_model_gets_whole_unscaled_levels() {
    let image = super::files::image("rgb.png");
    let unscaled = Recipe { scale: ValueRange { black: 0.0, white: 255.0 }, ..Recipe::default() };
    let expected = prepare(&image, &unscaled, &Target::default()).unwrap();
    let target = Target { uint8: true, ..Target::default() };
    assert_eq!(prepare(&image, &Recipe::built_in("imagenet").unwrap(), &target).unwrap().data, expected.data);
    let unrounded = prepare(&image, &Recipe::built_in("torchxrayvision").unwrap(), &target).unwrap();
    assert!(unrounded.data.iter().all(|level| level.fract() == 0.0 && (0.0..=255.0).contains(level)));
}
