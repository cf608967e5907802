//! Marks between two axes, with a legend.

use crate::axis::Axis;
use crate::frame::{Frame, MINIATURE_BELOW};
use crate::legend::{self, BAND_OPACITY, LegendEntry, Swatch};
use crate::mark::{Mark, is_number};
use crate::pen::Pen;
use crate::scene::{Live, LiveKind, Point, Scene, Shape, Style};
use crate::text::text_width;

/// Marks are drawn in the order in which they are added. Give NaN for a value that is undefined.
#[derive(Clone, Debug)]
pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    /// Of the area inside the axes. With one, the chart takes a whole row; without, it is a square in half of one.
    pub height: Option<f64>,
    pub marks: Vec<Mark>,
    pub legend: Vec<LegendEntry>,
    hints: Vec<(Point, Vec<String>)>,
    operating: Option<(LiveKind, Pen, Point)>,
}

impl Chart {
    /// A square chart.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, height: None, marks: Vec::new(), legend: Vec::new(), hints: Vec::new(), operating: None }
    }

    /// A chart across the page, `height` pixels high inside its axes.
    pub fn wide(x: Axis, y: Axis, height: f64) -> Self {
        Self { height: Some(height), ..Self::new(x, y) }
    }

    pub fn line(&mut self, points: Vec<Point>, pen: Pen) {
        let weight = if pen.colour == Pen::GUIDE.colour { 1.25 } else { 2.0 };
        self.marks.push(Mark::Line(points, Style::stroke(pen, weight)));
    }

    /// A level for each named period, as wide as the period: limits that vary with the number of cases.
    pub fn steps(&mut self, levels: &[f64], pen: Pen) {
        let ends = |(at, &level): (usize, &f64)| [(at as f64 - 0.5, level), (at as f64 + 0.5, level)];
        self.line(levels.iter().enumerate().flat_map(ends).collect(), pen);
    }

    pub fn dot(&mut self, at: Point, pen: Pen) {
        self.marks.push(Mark::Dot(at, pen, 1.0));
    }

    /// A ring around a point that calls for attention. Its key is [`Pen::ALARM`] with [`Swatch::Ring`].
    pub fn flag(&mut self, at: Point) {
        self.marks.push(Mark::Ring(at, Pen::ALARM));
    }

    /// An interval, upright or level.
    pub fn error_bar(&mut self, from: Point, to: Point, pen: Pen) {
        self.marks.push(Mark::Line(vec![from, to], Style { opacity: 0.55, ..Style::rule(pen.colour, 1.25) }));
    }

    /// A pale area, from an x, a lower and an upper value at each of its points.
    pub fn band(&mut self, points: &[(f64, f64, f64)], pen: Pen) {
        for run in
            points.split(|(_, lower, upper)| lower.is_nan() || upper.is_nan()).filter(|run| run.len() > 1)
        {
            let lower = run.iter().map(|&(x, lower, _)| (x, lower));
            let upper = run.iter().rev().map(|&(x, _, upper)| (x, upper));
            self.marks.push(Mark::Area(lower.chain(upper).collect(), Style::fill(pen.colour, BAND_OPACITY)));
        }
    }

    /// A level line across the chart.
    pub fn rule_y(&mut self, y: f64, pen: Pen) {
        self.marks.push(Mark::Line(vec![(self.x.from, y), (self.x.to, y)], Style::stroke(pen, 1.25)));
    }

    /// An upright line across the chart.
    pub fn rule_x(&mut self, x: f64, pen: Pen) {
        self.marks.push(Mark::Line(vec![(x, self.y.from), (x, self.y.to)], Style::stroke(pen, 1.25)));
    }

    pub fn key(&mut self, name: &str, pen: Pen, swatch: Swatch) {
        self.legend.push(LegendEntry::new(name, pen, swatch));
    }

    /// What the page shows at a point, the heading first.
    pub fn hint(&mut self, at: Point, lines: Vec<String>) {
        if is_number(at) {
            self.hints.push((at, lines));
        }
    }

    /// The point, or for a threshold the upright line, that follows the page's slider.
    pub fn operating_point(&mut self, kind: LiveKind, pen: Pen, at: Point) {
        self.operating = Some((kind, pen, at));
    }

    fn frame(&self, width: f64) -> Frame<'_> {
        let miniature = width < MINIATURE_BELOW;
        let (left, right, top) = if miniature {
            (31.0, 13.0, 20.0)
        } else if self.y.names.is_empty() {
            let widest = self.y.ticks(6.0).iter().map(|(_, tick)| text_width(tick)).fold(32.0, f64::max);
            (widest + 22.0, 18.0, 10.0)
        } else {
            let widest = self.y.names.iter().map(|name| text_width(name)).fold(0.0, f64::max);
            (widest.min((0.35 * width).round()) + 14.0, 52.0, 4.0)
        };
        let bottom = top + self.height.unwrap_or(width - left - right);
        Frame { x: &self.x, y: &self.y, left, right: width - right, top, bottom, miniature }
    }

    pub(crate) fn draw(&self, scene: &mut Scene) {
        let frame = self.frame(scene.width);
        frame.draw_y(scene);
        frame.draw_x(scene);
        for mark in &self.marks {
            mark.draw(&frame, scene);
        }
        for (at, lines) in &self.hints {
            scene.hint(frame.place(*at), lines.clone());
        }
        let Frame { left, right, top, bottom, miniature, .. } = frame;
        if let Some((kind, pen, at)) = self.operating {
            let marker = |(x, y): Point| match kind {
                LiveKind::Threshold => Shape::segment((x, bottom), (x, top), Style::stroke(pen, 1.25)),
                _ => Shape::symbol(pen, (x, y), if miniature { 0.8 } else { 1.25 }),
            };
            let (from, to) = (self.x.from, self.x.to);
            scene.marker = (is_number(at) && (from..=to).contains(&at.0)).then(|| marker(frame.place(at)));
            scene.live =
                Some(Live { kind, from, to, left, right, top, bottom, marker: marker((0.0, 0.0)).svg() });
        }
        if !miniature {
            legend::draw(&self.legend, scene);
        }
    }
}
