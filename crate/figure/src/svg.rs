//! A scene as SVG. Whatever a user's text holds, it stays text.

use crate::pen::{Colour, Symbol};
use crate::scene::{Anchor, Outline, Point, Scene, Shape, Style, Text};
use crate::text::FONT_SIZE;

/// Arial and its metric twins are on every machine, so the layout holds wherever a figure is opened.
const FONT: &str = "Arial, Helvetica, 'Liberation Sans', sans-serif";

/// Where an SVG will be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    /// Colours are CSS variables, which follow the page's theme.
    Screen,
    /// Colours are written out, on white.
    Paper,
}

/// `text` for XML or HTML, in content or in an attribute. Characters that XML forbids become spaces.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            _ if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') => escaped.push(' '),
            _ => escaped.push(letter),
        }
    }
    escaped
}

/// A hundredth of a pixel is finer than any printer.
fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}

struct Writer {
    svg: String,
    ground: Ground,
}

impl Writer {
    fn put(&mut self, text: &str) {
        self.svg.push_str(text);
    }

    fn word(&mut self, name: &str, value: &str) {
        for part in [" ", name, "=\"", value, "\""] {
            self.put(part);
        }
    }

    fn number(&mut self, name: &str, value: f64) {
        self.word(name, &rounded(value).to_string());
    }

    fn place(&mut self, [across, down]: [&str; 2], (x, y): Point) {
        self.number(across, x);
        self.number(down, y);
    }

    fn colour(&mut self, name: &str, colour: Colour) {
        let value = match self.ground {
            Ground::Paper => format!("#{:06x}", colour.on_paper()),
            Ground::Screen => format!("var(--figure-{}, #{:06x})", colour.name(), colour.on_paper()),
        };
        self.word(name, &value);
    }

    fn path(&mut self, points: &[Point], end: &str) {
        self.put("<path d=\"");
        for (at, &(x, y)) in points.iter().enumerate() {
            self.put(&format!("{}{},{}", if at == 0 { "M" } else { "L" }, rounded(x), rounded(y)));
        }
        self.put(end);
    }

    /// Leaves the tag open.
    fn outline(&mut self, outline: &Outline) {
        match outline {
            Outline::Line(points) => {
                self.path(points, if points.len() > 2 { "\" stroke-linejoin=\"round\"" } else { "\"" });
            }
            Outline::Polygon(points) => self.path(points, "Z\""),
            &Outline::Symbol { symbol, at, scale } => {
                if symbol == Symbol::Circle {
                    let r = rounded(Symbol::RADIUS * scale);
                    self.put(&format!("<path d=\"M-{r},0A{r},{r} 0 1,0 {r},0A{r},{r} 0 1,0 -{r},0Z\""));
                } else {
                    self.path(&symbol.corners(scale), "Z\"");
                }
                self.word("transform", &format!("translate({},{})", rounded(at.0), rounded(at.1)));
            }
            &Outline::Rectangle { corner, size, radius } => {
                self.put("<rect");
                self.place(["x", "y"], corner);
                self.place(["width", "height"], size);
                if radius > 0.0 {
                    self.number("rx", radius);
                }
            }
        }
    }

    fn style(&mut self, style: &Style) {
        match style.fill {
            Some(fill) => self.colour("fill", fill),
            None => self.word("fill", "none"),
        }
        if let Some(stroke) = style.stroke {
            self.colour("stroke", stroke);
            self.number("stroke-width", style.weight);
        }
        if !style.dashes().is_empty() {
            let lengths: Vec<String> =
                style.dashes().iter().map(|&length| f64::from(length).to_string()).collect();
            self.word("stroke-dasharray", &lengths.join(" "));
        }
        if style.opacity < 1.0 {
            self.number(if style.fill.is_some() { "fill-opacity" } else { "stroke-opacity" }, style.opacity);
        }
    }

    fn text(&mut self, text: &Text) {
        self.put("<text");
        if text.upright {
            let (x, y) = (rounded(text.at.0), rounded(text.at.1));
            self.word("transform", &format!("translate({x},{y}) rotate(-90)"));
        } else {
            self.place(["x", "y"], text.at);
        }
        match text.anchor {
            Anchor::Start => {}
            Anchor::Middle => self.word("text-anchor", "middle"),
            Anchor::End => self.word("text-anchor", "end"),
        }
        if text.size != FONT_SIZE {
            self.number("font-size", text.size);
        }
        if text.bold {
            self.word("font-weight", "bold");
        }
        if text.colour != Colour::Ink {
            self.colour("fill", text.colour);
        }
        self.put(">");
        self.put(&escape(&text.text));
        if !text.detail.is_empty() {
            self.put("<tspan dx=\"4\"");
            self.colour("fill", Colour::Muted);
            self.put(&format!("> {}</tspan>", escape(&text.detail)));
        }
        self.put("</text>");
    }

    fn shape(&mut self, shape: &Shape) {
        match shape {
            Shape::Drawn(outline, style) => {
                self.outline(outline);
                self.style(style);
                self.put("/>");
            }
            Shape::Text(text) => self.text(text),
        }
    }

    /// Lines and areas that follow each other in one style share a group, which states it once.
    fn shapes(&mut self, shapes: &[Shape]) {
        let shared = |shape: &Shape| match shape {
            Shape::Drawn(Outline::Symbol { .. }, _) | Shape::Text(_) => None,
            Shape::Drawn(_, style) => Some(*style),
        };
        for run in shapes.chunk_by(|a, b| shared(a).is_some() && shared(a) == shared(b)) {
            let Some(style) = shared(&run[0]) else {
                self.shape(&run[0]);
                continue;
            };
            self.put("<g");
            self.style(&style);
            self.put(">");
            for shape in run {
                if let Shape::Drawn(outline, _) = shape {
                    self.outline(outline);
                    self.put("/>");
                }
            }
            self.put("</g>");
        }
    }
}

impl Shape {
    pub(crate) fn svg(&self) -> String {
        let mut writer = Writer { svg: String::new(), ground: Ground::Screen };
        writer.shape(self);
        writer.svg
    }
}

impl Scene {
    /// One `svg` element, which to a screen reader is one image.
    pub fn svg(&self, ground: Ground) -> String {
        let mut writer = Writer { svg: "<svg xmlns=\"http://www.w3.org/2000/svg\"".into(), ground };
        let size = (self.width, self.height);
        writer.place(["width", "height"], size);
        writer.word("viewBox", &format!("0 0 {} {}", rounded(size.0), rounded(size.1)));
        writer.word("font-family", FONT);
        writer.number("font-size", FONT_SIZE);
        writer.colour("fill", Colour::Ink);
        writer.word("role", "img");
        writer.word("aria-label", &escape(&self.description));
        writer.put(">");
        if ground == Ground::Paper {
            let sheet = Outline::Rectangle { corner: (0.0, 0.0), size, radius: 0.0 };
            writer.shape(&Shape::Drawn(sheet, Style::fill(Colour::Paper, 1.0)));
        }
        writer.shapes(&self.shapes);
        if self.live.is_some() {
            writer.put("<g class=\"operating-point\">");
            if let Some(marker) = &self.marker {
                writer.shape(marker);
            }
            writer.put("</g>");
        }
        writer.put("</svg>");
        writer.svg
    }
}
