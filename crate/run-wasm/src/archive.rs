//! Zip archives.

use wasm_bindgen::prelude::*;

use crate::boundary::{Thrown, to_js};
use crate::input::{Input, Reader};

/// A zip archive, read one entry at a time.
#[wasm_bindgen]
pub struct Archive(cxr_run::Archive<Reader>);

#[wasm_bindgen]
impl Archive {
    /// Reads the directory. `name` is for messages.
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, zip: &Input) -> Result<Self, Thrown> {
        Ok(Self(cxr_run::Archive::open(name, zip.reader()?)?))
    }

    /// The files, sorted by path.
    #[wasm_bindgen(unchecked_return_type = "ArchiveEntry[]")]
    pub fn entries(&self) -> JsValue {
        to_js(&self.0.entries())
    }

    /// Unpacks one file.
    pub fn read(&mut self, index: u32) -> Result<Vec<u8>, Thrown> {
        self.0.read(index).map_err(Thrown::new)
    }

    /// The first `count` bytes of one file.
    pub fn head(&mut self, index: u32, count: u32) -> Vec<u8> {
        self.0.head(index, count)
    }
}
