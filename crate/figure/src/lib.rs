//! Figures as data, drawn once for the page, HTML and Word.
//!
//! A [`Figure`] holds a [`Chart`], a [`Forest`] or a [`Flow`] with its words. [`Figure::draw`] lays it out at a width
//! as a [`Scene`] of plain shapes, which [`Scene::svg`] and [`Scene::png`] write.
//! The same figure always gives the same bytes.
//!
//! ```
//! use cxr_figure::{Axis, Chart, Figure, Ground, Pen, Swatch};
//!
//! let weeks = Axis::named("Week", vec!["W1".into(), "W2".into(), "W3".into()]);
//! let mut chart = Chart::new(weeks, Axis::percent("Flagged", 0.0, 0.5));
//! chart.line(vec![(0.0, 0.1), (1.0, 0.12), (2.0, 0.4)], Pen::nth(0));
//! chart.flag((2.0, 0.4));
//! chart.key("Alarm", Pen::ALARM, Swatch::Ring);
//! let figure = Figure::new("flagged", "Share flagged", "A ring marks an alarm.", "It rose in week 3.", chart);
//! assert!(figure.draw(600.0).svg(Ground::Paper).contains(">W3</text>"));
//! ```

#![forbid(unsafe_code)]

mod axis;
mod chart;
mod figure;
mod flow;
mod forest;
mod frame;
mod legend;
mod mark;
mod pen;
mod raster;
mod scene;
mod svg;
mod text;

pub use axis::{Axis, Notation, short};
pub use chart::Chart;
pub use figure::{Drawing, DrawnFigure, Figure, PAPER_WIDTH, Plot};
pub use flow::{Flow, FlowSource};
pub use forest::{Forest, ForestRow, RowKind};
pub use legend::{LegendEntry, Swatch};
pub use mark::Mark;
pub use pen::{Colour, Pen, Symbol};
pub use scene::{Anchor, Hint, Live, LiveKind, Outline, Point, Scene, Shape, Style, Text};
pub use svg::{Ground, escape};
pub use text::{text_width, wrapped};
