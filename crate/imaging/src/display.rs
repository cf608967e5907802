//! Pixels for people to look at. Nothing here reaches a model.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::image::look_up;
use crate::plane::Plane;
use crate::resample::{Level, resample};
use crate::tone::extent;
use crate::{Image, ImageWarning, Intensity, Resampler};

/// Opaque 8-bit pixels, as a canvas takes them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture {
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
    /// Red, green, blue and 255 for each pixel, row by row.
    pub rgba: Vec<u8>,
}

/// Window and level, as fractions of a [`DisplayImage`]'s range.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct DisplayWindow {
    /// What is shown as mid-grey.
    pub level: f32,
    /// The distance from black to white.
    pub width: f32,
}

/// An image for a viewer: upright, with bone white, and deep enough for window and level to be changed.
#[derive(Debug, Clone)]
pub struct DisplayImage {
    /// The window that the file asks for.
    pub window: DisplayWindow,
    /// Brightness from 0 to 1, which takes in what lies beyond that window.
    pub(crate) planes: Vec<Plane<f32>>,
}

impl Picture {
    /// `level` gives the value of a pixel, counted row by row, in red (0), green (1) or blue (2).
    pub(crate) fn new(width: usize, height: usize, level: impl Fn(usize, usize) -> u8) -> Self {
        let pixels = (0..width * height).map(|at| [level(at, 0), level(at, 1), level(at, 2), u8::MAX]);
        Self { width: width as u32, height: height as u32, rgba: pixels.collect::<Vec<_>>().into_flattened() }
    }

    /// The negative.
    pub fn inverted(mut self) -> Self {
        for pixel in self.rgba.as_chunks_mut::<4>().0 {
            *pixel = [!pixel[0], !pixel[1], !pixel[2], pixel[3]];
        }
        self
    }
}

impl Image {
    /// The brightness of each code, as in a [`DisplayImage`], and the window that the file asks for.
    pub(crate) fn display_table(&self) -> (Vec<f32>, DisplayWindow) {
        let too_dark = self.warnings.contains(&ImageWarning::LowBitsOnly);
        let intensity = if too_dark { Intensity::MinMax } else { Intensity::Viewer };
        let brightness = self.tone.brightness(intensity, &self.used);
        let (least, greatest) = extent(brightness[self.used.clone()].iter().copied().chain([0.0, 1.0]));
        let fraction = |brightness: f64| ((brightness - least) / (greatest - least)) as f32;
        let window = DisplayWindow { level: fraction(0.5), width: fraction(1.0) - fraction(0.0) };
        (brightness.into_iter().map(fraction).collect(), window)
    }

    /// The image for a viewer, shrunk if need be so that neither side is longer than `max_side`.
    pub fn display(&self, max_side: u32) -> DisplayImage {
        let (table, window) = self.display_table();
        let longer = self.width().max(self.height());
        let shown = longer.min(max_side as usize);
        let shrunk = |side: usize| ((side * shown + longer / 2) / longer).max(1);
        let (width, height) = (shrunk(self.width()), shrunk(self.height()));
        let shrink = |plane: Plane<f32>| {
            resample(plane.whole(), width, height, Resampler::PillowBilinear)
                .whole()
                .oriented(self.orientation)
        };
        DisplayImage { window, planes: look_up(self, &table).into_iter().map(shrink).collect() }
    }

    /// A small picture in the file's own window.
    pub fn thumbnail(&self, max_side: u32) -> Picture {
        self.display(max_side).picture(None)
    }
}

impl DisplayImage {
    /// The picture through this window, or else through the file's own.
    pub fn picture(&self, window: Option<DisplayWindow>) -> Picture {
        let DisplayWindow { level, width } = window.unwrap_or(self.window);
        let gain = 255.0 / width.max(1e-9);
        let shown: Vec<_> = self
            .planes
            .iter()
            .map(|plane| plane.map(|value| ((value - level) * gain + 127.5).to_byte()))
            .collect();
        let colours = [0, 1, 2].map(|colour| &shown[colour % shown.len()].data);
        Picture::new(shown[0].width, shown[0].height, |pixel, colour| colours[colour][pixel])
    }
}
