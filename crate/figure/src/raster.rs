//! A scene as PNG, for the versions of Word and LibreOffice that do not show SVG.

use ttf_parser::{Face, OutlineBuilder};
use zeno::{Command, Join, Mask, PathBuilder, Stroke, Transform};

use crate::pen::{Colour, Symbol};
use crate::scene::{Anchor, Outline, Point, Scene, Shape, Style, Text};

/// Noto Sans is so much wider than Arial, for which figures are laid out.
const NARROWING: f32 = 0.93;

struct Canvas {
    /// Red, green and blue.
    pixels: Vec<u8>,
    width: usize,
    height: usize,
    scale: f32,
}

impl Scene {
    /// A PNG that is `width` pixels wide, on white.
    pub fn png(&self, width: usize) -> Vec<u8> {
        let scale = width as f64 / self.width;
        let height = ((self.height * scale).round() as usize).max(1);
        let mut canvas = Canvas { pixels: vec![255; 3 * width * height], width, height, scale: scale as f32 };
        let face = Face::parse(notosans::REGULAR_TTF, 0).expect("the built-in font is valid");
        for shape in self.shapes.iter().chain(&self.marker) {
            match shape {
                Shape::Drawn(outline, style) => canvas.draw(&path(outline), style),
                Shape::Text(text) => canvas.write(text, &face),
            }
        }
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_deflate_compression(png::DeflateCompression::Level(4));
        encoder.set_filter(png::Filter::Up);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&canvas.pixels));
        written.expect("pixels of the stated size can be written to memory");
        bytes
    }
}

fn path(outline: &Outline) -> Vec<Command> {
    let point = |(x, y): Point| zeno::Point::new(x as f32, y as f32);
    let joined = |points: &[Point], closed: bool| -> Vec<Command> {
        let step = |(at, &to)| if at == 0 { Command::MoveTo(point(to)) } else { Command::LineTo(point(to)) };
        points.iter().enumerate().map(step).chain(closed.then_some(Command::Close)).collect()
    };
    let mut path = Vec::new();
    match *outline {
        Outline::Line(ref points) => return joined(points, false),
        Outline::Polygon(ref points) => return joined(points, !points.is_empty()),
        Outline::Symbol { symbol: Symbol::Circle, at, scale } => {
            path.add_circle(point(at), (Symbol::RADIUS * scale) as f32)
        }
        Outline::Symbol { symbol, at, scale } => {
            return joined(
                &Vec::from_iter(symbol.corners(scale).iter().map(|(x, y)| (at.0 + x, at.1 + y))),
                true,
            );
        }
        Outline::Rectangle { corner, size, radius } if radius > 0.0 => {
            path.add_round_rect(point(corner), size.0 as f32, size.1 as f32, radius as f32, radius as f32)
        }
        Outline::Rectangle { corner, size, .. } => path.add_rect(point(corner), size.0 as f32, size.1 as f32),
    };
    path
}

impl Canvas {
    fn draw(&mut self, path: &[Command], style: &Style) {
        if let Some(colour) = style.fill {
            self.paint(path, zeno::Fill::NonZero.into(), colour, style.opacity);
        }
        if let Some(colour) = style.stroke {
            let mut stroke = Stroke::new(style.weight as f32);
            stroke.join(Join::Round).dash(style.dashes(), 0.0);
            self.paint(path, stroke.into(), colour, style.opacity);
        }
    }

    fn paint(&mut self, path: &[Command], style: zeno::Style, colour: Colour, opacity: f64) {
        let transform = Some(Transform::scale(self.scale, self.scale));
        let bounds = zeno::bounds(path, style, transform);
        let within =
            |from: f32, to: f32, most: usize| (from as usize).min(most)..((to + 1.0) as usize).min(most);
        let across = within(bounds.min.x, bounds.max.x, self.width);
        let down = within(bounds.min.y, bounds.max.y, self.height);
        if across.is_empty() || down.is_empty() {
            return;
        }
        let mut mask = Mask::new(path);
        mask.style(style).transform(transform).size(across.len() as u32, down.len() as u32);
        let (coverage, _) = mask.offset((-(across.start as f32), -(down.start as f32))).render();
        let ([_, ink @ ..], strength) = (colour.on_paper().to_be_bytes(), (opacity.min(1.0) * 256.0) as u32);
        for (y, row) in down.zip(coverage.chunks(across.len())) {
            let pixels = self.pixels[3 * (y * self.width + across.start)..].chunks_mut(3);
            for (pixel, &covered) in pixels.zip(row).filter(|(_, covered)| **covered > 0) {
                let alpha = u32::from(covered) * strength / 256;
                for (channel, ink) in pixel.iter_mut().zip(ink) {
                    *channel = ((u32::from(*channel) * (255 - alpha) + u32::from(ink) * alpha) / 255) as u8;
                }
            }
        }
    }

    fn write(&mut self, text: &Text, face: &Face) {
        let mut letters = Letters { path: Vec::new(), advance: 0.0 };
        let main = letters.set(&text.text, face);
        let detail = if text.detail.is_empty() {
            Vec::new()
        } else {
            letters.set(&format!("  {}", text.detail), face)
        };
        let size = text.size as f32 / f32::from(face.units_per_em());
        let along = size * if text.bold { 1.0 } else { NARROWING };
        let start = -letters.advance
            * along
            * match text.anchor {
                Anchor::Start => 0.0,
                Anchor::Middle => 0.5,
                Anchor::End => 1.0,
            };
        let (x, y) = (text.at.0 as f32, text.at.1 as f32);
        let place = if text.upright {
            Transform::new(0.0, -along, -size, 0.0, x, y - start)
        } else {
            Transform::new(along, 0.0, 0.0, -size, x + start, y)
        };
        for (path, colour) in [(main, text.colour), (detail, Colour::Muted)] {
            let path: Vec<Command> = path.iter().map(|command| command.transform(&place)).collect();
            self.draw(
                &path,
                &Style { stroke: text.bold.then_some(colour), weight: 0.5, ..Style::fill(colour, 1.0) },
            );
        }
    }
}

/// A line of text as outlines, in the font's units.
struct Letters {
    path: Vec<Command>,
    advance: f32,
}

impl Letters {
    /// Goes on from where the last call ended. A letter that the font lacks is a box.
    fn set(&mut self, text: &str, face: &Face) -> Vec<Command> {
        for letter in text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }) {
            let glyph = face.glyph_index(letter).unwrap_or_default();
            face.outline_glyph(glyph, self);
            self.advance += f32::from(face.glyph_hor_advance(glyph).unwrap_or(0));
        }
        std::mem::take(&mut self.path)
    }

    fn at(&self, x: f32, y: f32) -> zeno::Point {
        zeno::Point::new(self.advance + x, y)
    }
}

impl OutlineBuilder for Letters {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.push(Command::MoveTo(self.at(x, y)));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.push(Command::LineTo(self.at(x, y)));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.push(Command::QuadTo(self.at(x1, y1), self.at(x, y)));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.push(Command::CurveTo(self.at(x1, y1), self.at(x2, y2), self.at(x, y)));
    }

    fn close(&mut self) {
        self.path.push(Command::Close);
    }
}
