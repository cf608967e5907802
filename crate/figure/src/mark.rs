//! What is drawn inside a chart's axes, in the axes' own values.

use crate::frame::Frame;
use crate::pen::Pen;
use crate::scene::{Anchor, Outline, Point, Scene, Shape, Style, Text};
use crate::text::{FONT_SIZE, shortened, text_width};

const NAME_SIZE: f64 = 11.0;

/// A point that is not a number is passed over, and breaks a line.
#[derive(Clone, Debug)]
pub enum Mark {
    /// It is cut where it leaves the vertical range.
    Line(Vec<Point>, Style),
    Area(Vec<Point>, Style),
    /// From one corner to the opposite one.
    Bar(Point, Point, Style),
    /// With its size, which is 1 for a usual one.
    Dot(Point, Pen, f64),
    Ring(Point, Pen),
    Label(Point, String, Anchor),
    /// Each at the first free place beside its point. One in a crowd is left out.
    Names(Vec<(Point, String)>),
}

pub(crate) fn is_number((x, y): Point) -> bool {
    !x.is_nan() && !y.is_nan()
}

impl Mark {
    pub(crate) fn draw(&self, frame: &Frame, scene: &mut Scene) {
        match self {
            Self::Line(points, style) => line(points, *style, frame, scene),
            Self::Area(points, style) => {
                let corners = points.iter().filter(|&&at| is_number(at)).map(|&at| frame.place(at));
                scene.draw(Outline::Polygon(corners.collect()), *style);
            }
            &Self::Bar(from, to, style) if is_number(from) && is_number(to) => {
                let ((x1, y1), (x2, y2)) = (frame.place(from), frame.place(to));
                let size = (((x2 - x1).abs() - 0.5).max(0.0), (y2 - y1).abs());
                scene.draw(
                    Outline::Rectangle { corner: (x1.min(x2) + 0.25, y1.min(y2)), size, radius: 0.0 },
                    style,
                );
            }
            &Self::Dot(at, pen, size) if is_number(at) => {
                scene.shapes.push(Shape::symbol(
                    pen,
                    frame.place(at),
                    if frame.miniature { 0.65 * size } else { size },
                ));
            }
            &Self::Ring(at, pen) if is_number(at) => scene.shapes.push(Shape::ring(pen, frame.place(at))),
            Self::Label(at, text, anchor) if is_number(*at) => {
                let (x, y) = frame.place(*at);
                scene.write(Text::new((x + [6.0, 0.0, -6.0][*anchor as usize], y), text, *anchor));
            }
            Self::Names(named) => names(named, frame, scene),
            _ => {}
        }
    }
}

fn line(points: &[Point], style: Style, frame: &Frame, scene: &mut Scene) {
    let (low, high) = (frame.y.from.min(frame.y.to), frame.y.from.max(frame.y.to));
    let mut run: Vec<Point> = Vec::new();
    for pair in points.windows(2) {
        let (from, to) = (pair[0], pair[1]);
        if !is_number(from) || !is_number(to) || from.1.max(to.1) < low || from.1.min(to.1) > high {
            continue;
        }
        let cut = |(x, y): Point| {
            let inside = y.clamp(low, high);
            let upright = inside == y || from.0 == to.0;
            frame.place((
                if upright { x } else { x + (to.0 - from.0) * (inside - y) / (to.1 - from.1) },
                inside,
            ))
        };
        if run.last() != Some(&cut(from)) {
            if !run.is_empty() {
                scene.draw(Outline::Line(std::mem::take(&mut run)), style);
            }
            run.push(cut(from));
        }
        run.push(cut(to));
    }
    if !run.is_empty() {
        scene.draw(Outline::Line(run), style);
    }
}

fn names(named: &[(Point, String)], frame: &Frame, scene: &mut Scene) {
    // Left, right and middle height of all that is in the way.
    let mut taken: Vec<[f64; 3]> =
        named.iter().map(|(at, _)| frame.place(*at)).map(|(x, y)| [x - 4.0, x + 4.0, y]).collect();
    for (at, name) in named {
        let ((x, y), name) = (frame.place(*at), shortened(name, 150.0));
        let width = text_width(&name) * NAME_SIZE / FONT_SIZE;
        for place in 0..6 {
            let (after, y) = (place % 2 == 0, y + [0.0, -8.0, 8.0][place / 2]);
            let left = if after { x + 7.0 } else { x - 7.0 - width };
            let right = left + width;
            let clear =
                |other: &[f64; 3]| other[1] < left || other[0] > right || (other[2] - y).abs() >= NAME_SIZE;
            if left > frame.left && right < scene.width && taken.iter().all(clear) {
                taken.push([left, right, y]);
                let (x, anchor) = if after { (left, Anchor::Start) } else { (right, Anchor::End) };
                scene.write(Text { size: NAME_SIZE, ..Text::new((x, y), &name, anchor) });
                break;
            }
        }
    }
}
