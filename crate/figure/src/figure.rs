//! A plot with its words, and the form in which it reaches the page.

use serde::{Serialize, Serializer};
use ts_rs::TS;

use crate::chart::Chart;
use crate::flow::Flow;
use crate::forest::Forest;
use crate::legend::{self, LegendEntry};
use crate::scene::{Hint, Live, Scene};
use crate::svg::Ground;

/// All its words are plain text. It is serialised as a [`DrawnFigure`].
#[derive(Clone, Debug)]
pub struct Figure {
    /// The kind of figure, which starts a saved file's name.
    pub name: &'static str,
    pub title: String,
    /// How to read it, in a sentence or two.
    pub caption: String,
    /// What it shows, for those who cannot see it. A forest plot adds its rows.
    pub description: String,
    pub plot: Plot,
}

#[derive(Clone, Debug)]
pub enum Plot {
    Chart(Box<Chart>),
    Forest(Forest),
    Flow(Flow),
    /// One legend for many miniatures.
    Key(Vec<LegendEntry>),
}

/// A figure drawn for the screen.
#[derive(Clone, Debug, Serialize, TS)]
pub struct DrawnFigure {
    pub name: &'static str,
    pub title: String,
    pub caption: String,
    /// Whether it needs a whole row rather than half of one.
    pub wide: bool,
    /// The narrowest first.
    pub drawings: Vec<Drawing>,
}

/// A figure at one width.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Drawing {
    pub width: f64,
    pub svg: String,
    /// In reading order.
    pub hints: Vec<Hint>,
    pub live: Option<Live>,
}

impl From<Chart> for Plot {
    fn from(chart: Chart) -> Self {
        Self::Chart(Box::new(chart))
    }
}

impl From<Forest> for Plot {
    fn from(forest: Forest) -> Self {
        Self::Forest(forest)
    }
}

impl From<Flow> for Plot {
    fn from(flow: Flow) -> Self {
        Self::Flow(flow)
    }
}

impl Figure {
    pub fn new(
        name: &'static str,
        title: &str,
        caption: &str,
        description: &str,
        plot: impl Into<Plot>,
    ) -> Self {
        Self {
            name,
            title: title.into(),
            caption: caption.into(),
            description: description.into(),
            plot: plot.into(),
        }
    }

    /// Whether it needs a whole row rather than half of one.
    pub fn is_wide(&self) -> bool {
        !matches!(&self.plot, Plot::Chart(chart) if chart.height.is_none())
    }

    /// Lays it out at most `width` pixels wide.
    pub fn draw(&self, width: f64) -> Scene {
        let mut scene = Scene { width, description: self.description.clone(), ..Scene::default() };
        match &self.plot {
            Plot::Chart(chart) => chart.draw(&mut scene),
            Plot::Forest(forest) => forest.draw(&mut scene),
            Plot::Flow(flow) => flow.draw(&mut scene),
            Plot::Key(entries) => legend::draw(entries, &mut scene),
        }
        scene
    }

    /// Drawn for the screen at each of `widths`.
    pub fn drawn(&self, widths: &[f64]) -> DrawnFigure {
        let drawing = |&width: &f64| {
            let scene = self.draw(width);
            Drawing { width, svg: scene.svg(Ground::Screen), hints: scene.hints, live: scene.live }
        };
        DrawnFigure {
            name: self.name,
            title: self.title.clone(),
            caption: self.caption.clone(),
            wide: self.is_wide(),
            drawings: widths.iter().map(drawing).collect(),
        }
    }
}

impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let widths = if self.is_wide() { [560.0, 720.0, 880.0] } else { [280.0, 350.0, 420.0] };
        self.drawn(&widths).serialize(serializer)
    }
}
