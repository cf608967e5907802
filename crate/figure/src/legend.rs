//! The key under a figure.

use crate::pen::Pen;
use crate::scene::{Anchor, Outline, Point, Scene, Shape, Style, Text};
use crate::text::{text_width, wrapped};

const ROW: f64 = 18.0;
const SWATCH: f64 = 28.0;
const GAP: f64 = 16.0;

/// How an entry shows its pen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Swatch {
    Line,
    Symbol,
    LineAndSymbol,
    Block,
    /// A pale block.
    Band,
    /// An upright line.
    Tick,
    /// What marks a flagged point.
    Ring,
}

#[derive(Clone, Debug)]
pub struct LegendEntry {
    pub name: String,
    /// Follows the name, and is kept on one line.
    pub detail: String,
    pub pen: Pen,
    pub swatch: Swatch,
}

pub(crate) const BAND_OPACITY: f64 = 0.18;

impl LegendEntry {
    pub fn new(name: &str, pen: Pen, swatch: Swatch) -> Self {
        Self { name: name.into(), detail: String::new(), pen, swatch }
    }

    fn detail_width(&self) -> f64 {
        if self.detail.is_empty() { 0.0 } else { text_width(&self.detail) + 8.0 }
    }

    fn draw_swatch(&self, scene: &mut Scene, (x, y): Point) {
        let (middle, stroke) = (x + SWATCH / 2.0, Style::stroke(self.pen, 1.75));
        if matches!(self.swatch, Swatch::Line | Swatch::LineAndSymbol) {
            scene.segment((x, y), (x + SWATCH, y), stroke);
        }
        let block =
            Outline::Rectangle { corner: (x + 4.0, y - 5.0), size: (SWATCH - 8.0, 10.0), radius: 0.0 };
        scene.shapes.push(match self.swatch {
            Swatch::Line => return,
            Swatch::Symbol | Swatch::LineAndSymbol => Shape::symbol(self.pen, (middle, y), 1.0),
            Swatch::Block => Shape::Drawn(block, Style::fill(self.pen.colour, 1.0)),
            Swatch::Band => Shape::Drawn(block, Style::fill(self.pen.colour, BAND_OPACITY)),
            Swatch::Tick => Shape::segment((middle, y - 5.0), (middle, y + 5.0), stroke),
            Swatch::Ring => Shape::ring(self.pen, (middle, y)),
        });
    }
}

/// Adds `entries` at the foot of the scene, in as many equal columns as fit.
pub(crate) fn draw(entries: &[LegendEntry], scene: &mut Scene) {
    let room = scene.width - SWATCH - 8.0;
    let whole = |entry: &LegendEntry| text_width(&entry.name) + entry.detail_width();
    let pitch = SWATCH + 6.0 + entries.iter().map(whole).fold(0.0, f64::max).min(room) + GAP;
    let columns = (((scene.width + GAP) / pitch) as usize).max(1);
    let mut top = scene.height + 4.0;
    for (at, entry) in entries.iter().enumerate() {
        // A name too long for a line has the one column to itself, and goes on below.
        let mut lines =
            if whole(entry) > room { wrapped(&entry.name, room) } else { vec![entry.name.clone()] };
        if lines.last().is_none_or(|last| text_width(last) + entry.detail_width() > room) {
            lines.push(String::new());
        }
        let x = 1.0 + (at % columns) as f64 * pitch;
        entry.draw_swatch(scene, (x, top + ROW / 2.0));
        for (row, line) in lines.iter().enumerate() {
            let detail = if row + 1 == lines.len() { entry.detail.clone() } else { String::new() };
            let y = top + (row as f64 + 0.5) * ROW;
            scene.write(Text { detail, ..Text::new((x + SWATCH + 6.0, y), line, Anchor::Start) });
        }
        scene.height = top + lines.len() as f64 * ROW + 2.0;
        if (at + 1) % columns == 0 {
            top = scene.height - 2.0;
        }
    }
}
