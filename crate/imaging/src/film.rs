//! An image kept whole, of which a screen shows a part.

use serde::Deserialize;
use ts_rs::TS;

use crate::image::{Planes, with_planes};
use crate::plane::Plane;
use crate::{DisplayImage, DisplayWindow, Image};

/// An upright image with every pixel and every stored level.
#[derive(Debug, Clone)]
pub struct Film {
    planes: Planes,
    /// The brightness of each code.
    table: Vec<f32>,
    window: DisplayWindow,
}

/// How a film lies on a screen.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
pub struct Framing {
    /// The screen's columns.
    pub width: u16,
    /// The screen's rows.
    pub height: u16,
    /// At 1 the whole film just fits.
    pub zoom: f64,
    /// What lies in the middle of the screen, as a fraction of the film's width.
    pub x: f64,
    /// The same, as a fraction of its height.
    pub y: f64,
}

/// What a screen shows of a film, one value for each of the screen's pixels.
#[derive(Debug, Clone)]
pub struct FilmPart {
    /// The screen's first column that the film covers.
    pub left: usize,
    /// Its first such row.
    pub top: usize,
    /// It can still be drawn through any window.
    pub image: DisplayImage,
}

/// The weights that one pixel of the screen gives to a run of the film's.
struct Span {
    start: usize,
    weights: Vec<f32>,
}

impl From<Image> for Film {
    fn from(image: Image) -> Self {
        fn upright<T: Copy + Default>(planes: Vec<Plane<T>>, orientation: u8) -> Vec<Plane<T>> {
            let turned = |plane: Plane<T>| plane.whole().oriented(orientation);
            if orientation == 1 { planes } else { planes.into_iter().map(turned).collect() }
        }
        let (table, window) = image.display_table();
        let planes = match image.planes {
            Planes::Bytes(planes) => Planes::Bytes(upright(planes, image.orientation)),
            Planes::Words(planes) => Planes::Words(upright(planes, image.orientation)),
        };
        Self { planes, table, window }
    }
}

impl Film {
    /// Columns and rows, as shown.
    pub fn size(&self) -> (usize, usize) {
        with_planes!(&self.planes, planes => (planes[0].width, planes[0].height))
    }

    /// Shrinking averages all the pixels that fall on one of the screen's, enlarging interpolates linearly, and at
    /// one to one the values are the film's own. It is `None` if nothing of the film is on the screen.
    pub fn part(&self, framing: Framing) -> Option<FilmPart> {
        let (width, height) = self.size();
        let fit = (f64::from(framing.width) / width as f64).min(f64::from(framing.height) / height as f64);
        let (left, across) = spans(width, framing.width, fit * framing.zoom, framing.x)?;
        let (top, down) = spans(height, framing.height, fit * framing.zoom, framing.y)?;
        let planes = with_planes!(&self.planes, planes => {
            planes.iter().map(|plane| weigh(plane, &self.table, &across, &down)).collect()
        });
        Some(FilmPart { left, top, image: DisplayImage { window: self.window, planes } })
    }
}

/// Along one axis: the screen's first pixel that the film covers, and a span for each covered one.
fn spans(film: usize, screen: u16, scale: f64, middle: f64) -> Option<(usize, Vec<Span>)> {
    let (film, screen) = (film as f64, f64::from(screen));
    // The film starts at the edge of a pixel, or one to one would blur.
    let origin = (screen / 2.0 - middle * film * scale).round();
    let end = origin + (film * scale).round().max(1.0);
    if !(scale > 0.0 && end.is_finite()) {
        return None;
    }
    let covered = origin.max(0.0) as usize..end.min(screen) as usize;
    let reach = (1.0 / scale).max(1.0) / 2.0;
    let span = |pixel: usize| {
        let centre = ((pixel as f64 + 0.5 - origin) / scale).clamp(0.5, film - 0.5);
        let (from, to) = ((centre - reach).max(0.0), (centre + reach).min(film));
        let share = |at: usize| ((to.min(at as f64 + 1.0) - from.max(at as f64)) / (to - from)) as f32;
        Span { start: from as usize, weights: (from as usize..to.ceil() as usize).map(share).collect() }
    };
    (!covered.is_empty()).then(|| (covered.start, covered.map(span).collect()))
}

fn weigh<T: Copy + Into<usize>>(
    plane: &Plane<T>,
    table: &[f32],
    across: &[Span],
    down: &[Span],
) -> Plane<f32> {
    let left = across[0].start;
    let right = across.iter().map(|span| span.start + span.weights.len()).fold(left, usize::max);
    let mut sums = vec![0.0_f32; right - left];
    let mut data = Vec::with_capacity(across.len() * down.len());
    for rows in down {
        sums.fill(0.0);
        for (y, weight) in (rows.start..).zip(&rows.weights) {
            for (sum, &code) in sums.iter_mut().zip(&plane.data[y * plane.width + left..]) {
                *sum += weight * table[code.into()];
            }
        }
        data.extend(across.iter().map(|Span { start, weights }| {
            sums[start - left..].iter().zip(weights).map(|(sum, weight)| sum * weight).sum::<f32>()
        }));
    }
    Plane { width: across.len(), height: down.len(), data }
}
