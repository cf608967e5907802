//! The area inside a pair of axes, with its grid, ticks and titles.

use crate::axis::Axis;
use crate::pen::Colour;
use crate::scene::{Anchor, Outline, Point, Scene, Style, Text};
use crate::text::{FONT_SIZE, shortened, text_width};

/// Narrower than this, a chart is a miniature: small type, few ticks, and no legend of its own.
pub(crate) const MINIATURE_BELOW: f64 = 200.0;

pub(crate) struct Frame<'a> {
    pub x: &'a Axis,
    pub y: &'a Axis,
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
    pub miniature: bool,
}

impl Frame<'_> {
    /// A value beyond an axis is put at its end.
    pub fn place(&self, (x, y): Point) -> Point {
        (self.across(x), self.bottom + self.y.share(y).clamp(0.0, 1.0) * (self.top - self.bottom))
    }

    pub fn across(&self, x: f64) -> f64 {
        self.left + self.x.share(x).clamp(0.0, 1.0) * (self.right - self.left)
    }

    fn label(&self, at: Point, text: &str, anchor: Anchor, colour: Colour) -> Text {
        Text { size: if self.miniature { 9.5 } else { FONT_SIZE }, colour, ..Text::new(at, text, anchor) }
    }

    fn title<'b>(&self, axis: &'b Axis) -> &'b str {
        if self.miniature && !axis.brief.is_empty() { axis.brief } else { &axis.title }
    }

    fn ticks(&self, axis: &Axis, length: f64) -> Vec<(f64, String)> {
        axis.ticks((length / if self.miniature { 30.0 } else { 60.0 }).round().clamp(2.0, 6.0))
    }

    /// Draws the horizontal axis, under which the scene then ends.
    pub fn draw_x(&self, scene: &mut Scene) {
        let (length, mut ticks) = (self.right - self.left, self.ticks(self.x, self.right - self.left));
        let mut every = 1;
        if !self.x.names.is_empty() {
            let mut widest: f64 = 0.0;
            for (_, name) in &mut ticks {
                *name = shortened(name, (length / self.x.names.len() as f64 - 12.0).max(110.0));
                widest = widest.max(text_width(name));
            }
            every = ((widest + 12.0) * ticks.len() as f64 / length).ceil().max(1.0) as usize;
        }
        let (gap, depth) = if self.miniature { (7.0, 30.0) } else { (11.0, 42.0) };
        for (value, name) in ticks.iter().step_by(every) {
            let x = self.across(*value);
            if self.x.names.is_empty() {
                scene.segment((x, self.top), (x, self.bottom), Style::rule(Colour::Grid, 1.0));
            } else {
                scene.segment((x, self.bottom), (x, self.bottom + 4.0), Style::rule(Colour::Guide, 1.0));
            }
            let half = if self.miniature { 0.4 } else { 0.5 } * text_width(name);
            let at = (x.min(scene.width - half).max(half), self.bottom + gap);
            scene.write(self.label(at, name, Anchor::Middle, Colour::Muted));
        }
        scene.segment((self.left, self.bottom), (self.right, self.bottom), Style::rule(Colour::Guide, 1.0));
        scene.height = self.bottom + depth;
        let title = shortened(self.title(self.x), scene.width);
        let half = if self.miniature { 0.0 } else { text_width(&title) / 2.0 };
        let middle = (self.left + length / 2.0).min(scene.width - half);
        scene.write(self.label((middle, scene.height - 9.0), &title, Anchor::Middle, Colour::Ink));
    }

    pub fn draw_y(&self, scene: &mut Scene) {
        for (value, name) in self.ticks(self.y, self.bottom - self.top) {
            let y = self.place((self.x.from, value)).1;
            if self.y.names.is_empty() {
                scene.segment((self.left, y), (self.right, y), Style::rule(Colour::Grid, 1.0));
                let x = self.left - if self.miniature { 4.0 } else { 6.0 };
                scene.write(self.label((x, y), &name, Anchor::End, Colour::Muted));
            } else {
                scene.write(Text::new((0.0, y), &shortened(&name, self.left - 14.0), Anchor::Start));
            }
        }
        if !self.y.names.is_empty() {
            return;
        }
        scene.segment((self.left, self.top), (self.left, self.bottom), Style::rule(Colour::Guide, 1.0));
        if self.miniature {
            let arrow = vec![(1.0, 4.5), (3.5, 2.0), (3.5, 10.0), (3.5, 2.0), (6.0, 4.5)];
            scene.draw(Outline::Line(arrow), Style::rule(Colour::Ink, 0.75));
        }
        scene.write(if self.miniature {
            self.label((9.0, 5.0), self.title(self.y), Anchor::Start, Colour::Ink)
        } else {
            let title = shortened(&self.y.title, self.bottom + self.top);
            Text {
                upright: true,
                ..Text::new((11.0, (self.top + self.bottom) / 2.0 - 4.0), &title, Anchor::Middle)
            }
        });
    }
}
