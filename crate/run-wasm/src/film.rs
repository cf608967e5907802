//! A film for a reader: kept whole, and drawn in the screen's own pixels.

use cxr_imaging::{Film, FilmPart, Framing, ImageWarning};
use serde::Serialize;
use ts_rs::TS;
use wasm_bindgen::prelude::*;

use crate::boundary::{Thrown, from_js, to_js};
use crate::input::Input;
use crate::picture::{Pixels, decode_input, windowed};

/// The part of a film that is on the screen. It holds nothing from the file's header.
#[derive(Serialize, TS)]
pub struct FilmPicture {
    pixels: Pixels,
    /// Where on the screen the pixels go.
    left: usize,
    top: usize,
    /// The size of the whole film.
    width: usize,
    height: usize,
    /// Why it may not look as it should.
    warnings: Vec<String>,
}

/// A decoded film.
#[wasm_bindgen]
pub struct FilmView {
    film: Film,
    warnings: Vec<String>,
    /// A change of window alone need not go through the whole film again.
    last: Option<(Framing, FilmPart)>,
}

#[wasm_bindgen]
impl FilmView {
    /// Decodes an image, and keeps all of it.
    #[wasm_bindgen(constructor)]
    pub fn new(image: &Input) -> Result<Self, Thrown> {
        let image = decode_input(image)?;
        let is_for_models = |warning: &ImageWarning| {
            matches!(warning, ImageWarning::SixteenBitGrey | ImageWarning::LowBitsOnly)
        };
        let warnings = image.warnings().iter().filter(|warning| !is_for_models(warning));
        Ok(Self { warnings: warnings.map(ToString::to_string).collect(), film: image.into(), last: None })
    }

    /// The window is measured as for `ImageView`.
    #[wasm_bindgen(unchecked_return_type = "FilmPicture")]
    pub fn draw(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Framing")] framing: JsValue,
        centre: f32,
        width: f32,
        inverted: bool,
    ) -> Result<JsValue, Thrown> {
        let framing: Framing = from_js(framing)?;
        let kept = self.last.take().filter(|(last, _)| *last == framing).map(|(_, part)| part);
        let part = (kept.or_else(|| self.film.part(framing)))
            .ok_or_else(|| Thrown::new("The film is off the screen. Reset the view."))?;
        let picture = windowed(&part.image, centre, width);
        let pixels = if inverted { picture.inverted() } else { picture }.into();
        let ((width, height), warnings) = (self.film.size(), self.warnings.clone());
        let drawn = FilmPicture { pixels, left: part.left, top: part.top, width, height, warnings };
        self.last = Some((framing, part));
        Ok(to_js(&drawn))
    }
}
