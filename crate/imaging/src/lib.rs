//! Bytes to pixels to tensor.
//!
//! [`decode`] turns the bytes of one PNG, JPEG, TIFF, BMP or DICOM file into an [`Image`], which holds the
//! values as stored. [`prepare`] then follows a [`Recipe`] to the [`Tensor`] that a model gets. Nothing here
//! does I/O, and every result is the same natively and in WebAssembly.
//!
//! ```
//! use cxr_imaging::{Recipe, Target, decode, prepare};
//!
//! let image = decode(include_bytes!("../../../tests/fixtures/imaging/files/grey8.png"))?;
//! let recipe = Recipe::built_in("covid-xray-pilot").expect("a built-in recipe");
//! recipe.admit_image(&image)?;
//! let tensor = prepare(&image, &recipe, &Target::default())?;
//! assert_eq!(tensor.shape, [1, 3, 128, 128]);
//! # Ok::<(), cxr_imaging::ImageError>(())
//! ```

#![forbid(unsafe_code)]

mod codec;
mod decode;
mod dicom;
mod display;
mod equalise;
mod error;
mod film;
mod format;
mod header;
mod image;
pub mod limits;
mod plane;
mod prepare;
mod recipe;
mod resample;
mod tensor;
mod tone;

pub use decode::{RECOGNISE_BYTES, decode, memory_needed, read_header, recognise};
pub use display::{DisplayImage, DisplayWindow, Picture};
pub use error::{ImageError, RecipeError};
pub use film::{Film, FilmPart, Framing};
pub use format::ImageFormat;
pub use header::Header;
pub use image::{Image, ImageWarning, Stored};
pub use prepare::prepare;
pub use recipe::{
    Activation, Centring, ChannelOrder, Colour, Equalise, EqualiseAt, ExifRotation, GreyConversion,
    Intensity, Laterals, Modalities, NotedRecipe, Precision, Recipe, RecipeOutput, Resampler, Resize, Square,
    Standardise, Target, TensorLayout, Trim, ValueRange,
};
pub use tensor::Tensor;
