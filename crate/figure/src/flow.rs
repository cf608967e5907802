//! A flow diagram: from each source, past what was left out, to one outcome.

use crate::pen::{Colour, Pen};
use crate::scene::{Anchor, Outline, Point, Scene, Style, Text};
use crate::text::wrapped;

const LINE_HEIGHT: f64 = 15.0;
const PADDING: f64 = 9.0;
const BOX: f64 = 150.0;
const GAP: f64 = 26.0;

/// Each box is a list of paragraphs, of which the first is bold.
#[derive(Clone, Debug)]
pub struct Flow {
    pub sources: Vec<FlowSource>,
    pub outcome: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct FlowSource {
    /// Such as "Truth" and "500 rows".
    pub source: Vec<String>,
    /// Such as "12 left out" and then the reasons. Empty if nothing was.
    pub left_out: Vec<String>,
    /// On the line to the outcome, such as "488 used".
    pub used: String,
    pub hint: Vec<String>,
}

struct TextBox {
    /// With whether each is bold.
    lines: Vec<(String, bool)>,
    size: Point,
}

impl TextBox {
    fn new(paragraphs: &[String], width: f64) -> Self {
        let mut lines = Vec::new();
        for (at, paragraph) in paragraphs.iter().enumerate() {
            for line in wrapped(paragraph, (width - 2.0 * PADDING) * if at == 0 { 0.92 } else { 1.0 }) {
                lines.push((line, at == 0));
            }
        }
        Self { size: (width, lines.len() as f64 * LINE_HEIGHT + 2.0 * PADDING), lines }
    }

    /// Returns where it ends below.
    fn draw(&self, corner: Point, style: Style, scene: &mut Scene) -> f64 {
        scene.draw(Outline::Rectangle { corner, size: self.size, radius: 4.0 }, style);
        for (row, (line, bold)) in self.lines.iter().enumerate() {
            let at = (corner.0 + PADDING, corner.1 + PADDING + (row as f64 + 0.5) * LINE_HEIGHT);
            scene.write(Text { bold: *bold, ..Text::new(at, line, Anchor::Start) });
        }
        corner.1 + self.size.1
    }
}

/// An arrow that ends at a point, going one way: (1, 0) is to the right.
fn arrow((x, y): Point, (dx, dy): Point, length: f64, scene: &mut Scene) {
    let (base_x, base_y) = (x - 7.0 * dx, y - 7.0 * dy);
    scene.segment((x - length * dx, y - length * dy), (base_x, base_y), Style::rule(Colour::Guide, 1.25));
    let head = vec![(x, y), (base_x - 3.5 * dy, base_y - 3.5 * dx), (base_x + 3.5 * dy, base_y + 3.5 * dx)];
    scene.draw(Outline::Polygon(head), Style::fill(Colour::Guide, 1.0));
}

impl Flow {
    pub(crate) fn draw(&self, scene: &mut Scene) {
        scene.width = scene.width.min(720.0);
        let (bus, line) = (scene.width - BOX - GAP, Style::rule(Colour::Guide, 1.25));
        let first = 1.0 + PADDING + LINE_HEIGHT;
        let (mut top, mut y) = (1.0, first);
        for FlowSource { source, left_out, used, hint } in &self.sources {
            y = top + PADDING + LINE_HEIGHT;
            top =
                TextBox::new(source, BOX).draw((1.0, top), Style { fill: Some(Colour::Wash), ..line }, scene);
            scene.segment((BOX + 1.0, y), (bus, y), line);
            scene
                .write(Text { colour: Colour::Muted, ..Text::new((bus - 6.0, y - 10.0), used, Anchor::End) });
            if !hint.is_empty() {
                scene.hint((BOX + 1.0, y), hint.clone());
            }
            if !left_out.is_empty() {
                arrow((BOX + 2.0 * GAP, y + 20.0), (0.0, 1.0), 20.0, scene);
                let aside = TextBox::new(left_out, bus - BOX - 2.0 * GAP + 6.0);
                top = top.max(aside.draw((BOX + GAP, y + 20.0), Style::stroke(Pen::GUIDE, 1.25), scene));
            }
            top += 14.0;
        }
        let (middle, outcome) = ((first + y) / 2.0, TextBox::new(&self.outcome, BOX));
        scene.segment((bus, first), (bus, y), line);
        arrow((bus + GAP - 1.0, middle), (1.0, 0.0), GAP - 1.0, scene);
        let corner = (bus + GAP - 1.0, (middle - outcome.size.1 / 2.0).max(1.0));
        scene.height = outcome.draw(corner, Style::rule(Colour::Blue, 1.25), scene).max(top - 14.0) + 1.0;
    }
}
