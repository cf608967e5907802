//! A forest plot: names, estimates with intervals, and the same in figures.

use crate::axis::{Axis, Notation};
use crate::frame::Frame;
use crate::legend::{self, LegendEntry, Swatch};
use crate::pen::{Colour, Pen};
use crate::scene::{Anchor, Outline, Scene, Shape, Style, Text};
use crate::text::{shortened, text_width};

const ROW: f64 = 20.0;
const TOP: f64 = 24.0;
const GAP: f64 = 16.0;

#[derive(Clone, Debug)]
pub struct Forest {
    /// Over the names, the counts and the figures. Without the second there is no column of counts.
    pub headings: [String; 3],
    /// The title of the axis, whose range follows from the rows.
    pub axis: String,
    pub notation: Notation,
    pub rows: Vec<ForestRow>,
    /// An upright line to compare with, and its name.
    pub reference: Option<(String, f64)>,
    pub legend: Vec<LegendEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    /// A symbol on a line.
    Estimate,
    /// A diamond as wide as the interval, in a bold row.
    Pooled,
    /// A pale bar with no point, such as a prediction range.
    Range,
}

#[derive(Clone, Debug)]
pub struct ForestRow {
    pub kind: RowKind,
    pub name: String,
    pub count: String,
    /// The estimate and its interval as they are written in a table.
    pub figures: String,
    pub value: Option<f64>,
    pub interval: Option<(f64, f64)>,
    pub pen: Pen,
    /// Values to compare with, drawn as ticks, each with its line for the hint.
    pub others: Vec<(f64, String)>,
    /// Further lines for the hint.
    pub remarks: Vec<String>,
}

impl ForestRow {
    pub fn new(name: &str, figures: String, value: Option<f64>, interval: Option<(f64, f64)>) -> Self {
        Self {
            kind: RowKind::Estimate,
            name: name.into(),
            count: String::new(),
            figures,
            value,
            interval,
            pen: Pen::nth(0),
            others: Vec::new(),
            remarks: Vec::new(),
        }
    }

    fn draw(&self, frame: &Frame, y: f64, scene: &mut Scene) {
        let (colour, middle) = (self.pen.colour, self.value.map(|value| frame.across(value)));
        let mut lines = vec![self.name.clone(), self.figures.clone()];
        lines.extend_from_slice(&self.remarks);
        let ends = self.interval.map(|(lower, upper)| (frame.across(lower), frame.across(upper)));
        scene.hint((middle.or(ends.map(|ends| ends.0)).unwrap_or(frame.left), y), lines);
        for (value, line) in &self.others {
            let x = frame.across(*value);
            let reach = if self.kind == RowKind::Pooled { 9.0 } else { 5.0 };
            scene.segment((x, y - reach), (x, y + reach), Style::rule(Colour::Guide, 1.0));
            scene.hint((x, y), vec![self.name.clone(), line.clone()]);
        }
        match (self.kind, middle, ends) {
            (RowKind::Range, _, Some((left, right))) => {
                let bar =
                    Outline::Rectangle { corner: (left, y - 3.5), size: (right - left, 7.0), radius: 0.0 };
                scene.draw(bar, Style::fill(colour, 0.45));
            }
            (RowKind::Pooled, Some(x), _) => {
                let (left, right) = ends.unwrap_or((x - 6.0, x + 6.0));
                let diamond = Outline::Polygon(vec![(left, y), (x, y - 6.0), (right, y), (x, y + 6.0)]);
                scene.draw(diamond, Style { fill: Some(colour), ..Style::rule(colour, 0.5) });
            }
            _ => {
                if let Some((left, right)) = ends {
                    scene.segment((left, y), (right, y), Style::rule(colour, 1.75));
                }
                if let Some(x) = middle {
                    scene.shapes.push(Shape::symbol(self.pen, (x, y), 1.0));
                }
            }
        }
    }
}

impl Forest {
    pub fn new(headings: [&str; 3], axis: &str, notation: Notation, rows: Vec<ForestRow>) -> Self {
        let headings = headings.map(String::from);
        Self { headings, axis: axis.into(), notation, rows, reference: None, legend: Vec::new() }
    }

    pub(crate) fn draw(&self, scene: &mut Scene) {
        let mut values: Vec<f64> = self.reference.iter().map(|(_, value)| *value).collect();
        let mut widths = [0, 1, 2].map(|at| text_width(&self.headings[at]));
        for row in &self.rows {
            let (lower, upper) = row.interval.unwrap_or((f64::NAN, f64::NAN));
            values.extend_from_slice(&[row.value.unwrap_or(f64::NAN), lower, upper]);
            values.extend(row.others.iter().map(|(value, _)| value));
            for (width, text) in widths.iter_mut().zip([&row.name, &row.count, &row.figures]) {
                *width = width.max((1.06 * text_width(text)).ceil());
            }
            scene.description += &format!(" {}: {}.", row.name, row.figures);
        }
        let names = widths[0].min((0.3 * scene.width).round());
        let counts = if self.headings[1].is_empty() { names } else { names + GAP + widths[1] };
        let figures = scene.width - widths[2].min((0.4 * scene.width).round());
        let (x, bottom) =
            (Axis::around(&self.axis, &values, self.notation), TOP + self.rows.len() as f64 * ROW + 4.0);
        let (left, right) = (counts + GAP + 4.0, figures - GAP - 4.0);
        let frame = Frame { x: &x, y: &x, left, right, top: TOP, bottom, miniature: false };
        frame.draw_x(scene);

        let mut entries = self.legend.clone();
        if let Some((name, value)) = &self.reference {
            let x = frame.across(*value);
            scene.segment((x, TOP), (x, bottom), Style::stroke(Pen::GUIDE, 1.25));
            entries.push(LegendEntry::new(name, Pen::GUIDE, Swatch::Line));
        }
        let columns = |scene: &mut Scene, y: f64, [name, count, written]: [&String; 3], colour, bold| {
            for (x, text, anchor) in [
                (0.0, &shortened(name, names), Anchor::Start),
                (counts, count, Anchor::End),
                (figures, &shortened(written, scene.width - figures), Anchor::Start),
            ] {
                if !text.is_empty() && (anchor == Anchor::Start || counts > names) {
                    scene.write(Text { colour, bold, ..Text::new((x, y), text, anchor) });
                }
            }
        };
        columns(scene, TOP / 2.0 - 2.0, self.headings.each_ref(), Colour::Muted, false);
        for (at, row) in self.rows.iter().enumerate() {
            let y = TOP + (at as f64 + 0.5) * ROW;
            columns(
                scene,
                y,
                [&row.name, &row.count, &row.figures],
                Colour::Ink,
                row.kind == RowKind::Pooled,
            );
            row.draw(&frame, y, scene);
        }
        legend::draw(&entries, scene);
    }
}
