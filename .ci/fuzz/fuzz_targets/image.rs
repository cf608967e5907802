//! Any bytes give an error or a finite tensor.

#![no_main]

use cxr_imaging::{Recipe, Target, decode, prepare, read_header};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let header = read_header(bytes);
    let Ok(image) = decode(bytes) else { return };
    assert_eq!(header.as_ref(), Ok(image.header()));
    // Large images only repeat the same paths, slowly.
    if image.width() * image.height() > 10_000 {
        return;
    }
    let recipe = Recipe::built_in(Recipe::BUILT_IN[bytes.len() % Recipe::BUILT_IN.len()]).unwrap();
    let target = Target { width: Some(5), height: Some(4), ..Target::default() };
    assert!(prepare(&image, &recipe, &target).unwrap().data.iter().all(|value| value.is_finite()));
    image.pixel_hash();
    image.thumbnail(4);
});
