//! Images drawn for the screen.

use cxr_imaging::limits::MAX_FILE_BYTES;
use cxr_imaging::{DisplayImage, DisplayWindow, Image, Picture, decode};
use js_sys::Uint8ClampedArray;
use serde::Serialize;
use ts_rs::TS;
use wasm_bindgen::prelude::*;

use crate::boundary::{Thrown, to_js};
use crate::input::Input;

/// What `ImageData` is made from.
#[derive(Serialize, TS)]
pub struct Pixels {
    width: u32,
    height: u32,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[ts(type = "Uint8ClampedArray<ArrayBuffer>")]
    rgba: Uint8ClampedArray,
}

impl From<Picture> for Pixels {
    fn from(Picture { width, height, rgba }: Picture) -> Self {
        Self { width, height, rgba: rgba.as_slice().into() }
    }
}

pub fn decode_input(image: &Input) -> Result<Image, Thrown> {
    Ok(decode(&image.bytes(MAX_FILE_BYTES)?)?)
}

/// An image as a viewer first shows it, at most `longest_side` pixels a side.
#[wasm_bindgen(unchecked_return_type = "Pixels")]
pub fn thumbnail(image: &Input, longest_side: u32) -> Result<JsValue, Thrown> {
    Ok(to_js(&Pixels::from(decode_input(image)?.thumbnail(longest_side))))
}

/// An image kept at its full depth, to be drawn through one window after another.
#[wasm_bindgen]
pub struct ImageView {
    /// The width of the original.
    #[wasm_bindgen(readonly)]
    pub width: usize,
    /// The height of the original.
    #[wasm_bindgen(readonly)]
    pub height: usize,
    display: DisplayImage,
}

#[wasm_bindgen]
impl ImageView {
    /// Decodes an image and reduces it to at most `longest_side` pixels a side.
    #[wasm_bindgen(constructor)]
    pub fn new(image: &Input, longest_side: u32) -> Result<Self, Thrown> {
        let image = decode_input(image)?;
        Ok(Self { width: image.width(), height: image.height(), display: image.display(longest_side) })
    }

    /// Draws through a window that is measured against the file's own: centre 0.5 and width 1 give that one.
    #[wasm_bindgen(unchecked_return_type = "Pixels")]
    pub fn draw(&self, centre: f32, width: f32) -> JsValue {
        to_js(&Pixels::from(windowed(&self.display, centre, width)))
    }
}

pub fn windowed(display: &DisplayImage, centre: f32, width: f32) -> Picture {
    let own = display.window;
    let window = DisplayWindow { level: own.level + (centre - 0.5) * own.width, width: width * own.width };
    display.picture(((centre, width) != (0.5, 1.0)).then_some(window))
}
