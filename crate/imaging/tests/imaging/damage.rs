//! Files cut short and corrupted. A panic would end a worker, so there must be none.

use cxr_imaging::{Recipe, Target, decode, prepare, read_header};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::files::FILES;

/// A browser runs one in so many of the cases, to stay within its time limit.
const STEP: usize = if cfg!(target_arch = "wasm32") { 10 } else { 1 };

#[test]
fn a_file_cut_anywhere_is_refused_or_has_every_pixel() {
    let mut wrong = Vec::new();
    for (name, bytes) in
        FILES.iter().filter(|(name, bytes)| bytes.len() < 5000 && !name.starts_with("refused"))
    {
        let whole = decode(bytes).unwrap().pixel_hash();
        for length in (0..bytes.len()).rev().step_by(STEP) {
            if decode(&bytes[..length]).is_ok_and(|image| image.pixel_hash() != whole) {
                wrong.push(format!("{name} cut to {length} of {}", bytes.len()));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_jpeg_cut_short_and_filled_with_zeros_is_refused() {
    let mut bytes = super::files::file("grey.jpg").to_vec();
    let length = bytes.len();
    bytes[length - 100..].fill(0);
    assert!(decode(&bytes).is_err());
}

#[test]
fn a_corrupt_file_is_refused_with_a_reason_or_gives_a_finite_tensor() {
    let mut random = fastrand::Rng::with_seed(8);
    let target = Target { width: Some(8), height: Some(8), ..Target::default() };
    let recipes = Recipe::BUILT_IN.map(|name| Recipe::built_in(name).unwrap());
    let (mut refused, mut read) = (0, 0);
    for (name, bytes) in FILES {
        for round in 0..40 / STEP {
            let mut bytes = bytes.to_vec();
            for _ in 0..random.u32(1..4) {
                let at = random.u32(..bytes.len() as u32) as usize;
                bytes[at] =
                    [0, 0xFF, random.u8(..), bytes[at] ^ (1 << random.u32(..8))][random.u32(..4) as usize];
            }
            let header = read_header(&bytes);
            match decode(&bytes) {
                Ok(image) => {
                    let tensor = prepare(&image, &recipes[round % recipes.len()], &target).unwrap();
                    assert!(tensor.data.iter().all(|value| value.is_finite()), "{name}, round {round}");
                    assert_eq!(header.as_ref(), Ok(image.header()), "{name}, round {round}");
                    read += 1;
                }
                Err(error) => {
                    assert!(error.to_string().ends_with('.'), "{name}, round {round}: {error}");
                    refused += 1;
                }
            }
        }
    }
    assert!(refused > 500 / STEP && read > 500 / STEP, "{refused} refused and {read} read");
}

#[test]
fn a_png_with_any_byte_changed_is_refused_or_has_every_pixel() {
    for name in ["grey8.png", "interlaced.png", "palette.png"] {
        let whole = super::files::image(name).pixel_hash();
        for at in 0..super::files::file(name).len() {
            let mut bytes = super::files::file(name).to_vec();
            bytes[at] ^= 0x10;
            assert!(!decode(&bytes).is_ok_and(|image| image.pixel_hash() != whole), "{name}, byte {at}");
        }
    }
}
