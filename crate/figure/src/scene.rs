//! A figure laid out: shapes in pixels, with the origin at the top left.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::pen::{Colour, Pen, Symbol};
use crate::text::FONT_SIZE;

pub type Point = (f64, f64);

/// What only the screen needs is not serialised.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scene {
    pub width: f64,
    pub height: f64,
    /// The alternative text.
    pub description: String,
    /// The lowest first.
    pub shapes: Vec<Shape>,
    /// The operating point, which lies on top and which the page moves.
    #[serde(skip)]
    pub marker: Option<Shape>,
    #[serde(skip)]
    pub live: Option<Live>,
    #[serde(skip)]
    pub hints: Vec<Hint>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Shape {
    Drawn(Outline, Style),
    Text(Text),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Outline {
    Line(Vec<Point>),
    Polygon(Vec<Point>),
    Symbol { symbol: Symbol, at: Point, scale: f64 },
    Rectangle { corner: Point, size: Point, radius: f64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Style {
    pub fill: Option<Colour>,
    pub stroke: Option<Colour>,
    pub weight: f64,
    pub dash: [f32; 4],
    pub opacity: f64,
}

/// One line of text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Text {
    /// On the baseline.
    pub at: Point,
    pub text: String,
    /// Follows the text, in a quieter colour.
    pub detail: String,
    pub size: f64,
    pub colour: Colour,
    pub anchor: Anchor,
    pub bold: bool,
    /// Whether it reads from the bottom up.
    pub upright: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// The values behind one place, which the pointer or the arrow keys call up.
#[derive(Clone, Debug)]
pub struct Hint {
    pub x: f64,
    pub y: f64,
    /// The heading first.
    pub lines: Vec<String>,
}

/// What the page needs to move the operating point without drawing again.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Live {
    pub kind: LiveKind,
    /// The values at the left and right edges.
    pub from: f64,
    pub to: f64,
    /// The edges of the area inside the axes.
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
    /// The marker as SVG, for the page to translate: a symbol to its point, and a line to its x.
    pub marker: String,
}

/// What a chart's operating point stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LiveKind {
    Roc,
    PrecisionRecall,
    Threshold,
}

impl Style {
    pub fn stroke(pen: Pen, weight: f64) -> Self {
        Self { fill: None, stroke: Some(pen.colour), weight, dash: pen.dash, opacity: 1.0 }
    }

    pub fn fill(colour: Colour, opacity: f64) -> Self {
        Self { fill: Some(colour), stroke: None, weight: 1.0, dash: [0.0; 4], opacity }
    }

    pub(crate) fn dashes(&self) -> &[f32] {
        &self.dash[..self.dash.iter().take_while(|&&length| length > 0.0).count()]
    }

    pub(crate) fn rule(colour: Colour, weight: f64) -> Self {
        Self::stroke(Pen::solid(colour), weight)
    }
}

impl Shape {
    pub(crate) fn segment(from: Point, to: Point, style: Style) -> Self {
        Self::Drawn(Outline::Line(vec![from, to]), style)
    }

    /// A pen's symbol, rimmed so that it stands clear of the lines under it.
    pub(crate) fn symbol(pen: Pen, at: Point, scale: f64) -> Self {
        let outline = Outline::Symbol { symbol: pen.symbol, at, scale };
        let rim = Style::rule(Colour::Paper, scale.min(1.25));
        Self::Drawn(outline, Style { fill: Some(pen.colour), ..rim })
    }

    pub(crate) fn ring(pen: Pen, at: Point) -> Self {
        Self::Drawn(Outline::Symbol { symbol: Symbol::Circle, at, scale: 1.6 }, Style::rule(pen.colour, 2.0))
    }
}

impl Text {
    /// Centred on `y`.
    pub(crate) fn new((x, y): Point, text: &str, anchor: Anchor) -> Self {
        Self {
            at: (x, y + 4.0),
            text: text.into(),
            detail: String::new(),
            size: FONT_SIZE,
            colour: Colour::Ink,
            anchor,
            bold: false,
            upright: false,
        }
    }
}

impl Scene {
    pub(crate) fn draw(&mut self, outline: Outline, style: Style) {
        self.shapes.push(Shape::Drawn(outline, style));
    }

    pub(crate) fn segment(&mut self, from: Point, to: Point, style: Style) {
        self.shapes.push(Shape::segment(from, to, style));
    }

    pub(crate) fn write(&mut self, text: Text) {
        self.shapes.push(Shape::Text(text));
    }

    pub(crate) fn hint(&mut self, (x, y): Point, lines: Vec<String>) {
        self.hints.push(Hint { x, y, lines });
    }
}
