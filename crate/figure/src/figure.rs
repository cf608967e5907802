//! A plot with its words, and the form in which it reaches the page.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use ts_rs::TS;

use crate::chart::Chart;
use crate::flow::Flow;
use crate::forest::Forest;
use crate::legend::{self, LegendEntry};
use crate::scene::{Live, Point, Scene};
use crate::svg::Ground;

/// In pixels: what A4, the narrower paper, leaves between its margins.
pub const PAPER_WIDTH: f64 = 664.0;
const HALF_PAPER_WIDTH: f64 = 318.0;

/// All its words are plain text. It is serialised as a [`DrawnFigure`], and read back as it was laid out for paper.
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
    /// Already laid out, and so of one width only.
    Laid(Box<Scene>),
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
    /// The values that the pointer or the arrow keys can call up, in reading order, each with its heading first.
    pub hints: Vec<Vec<String>>,
    /// What a report needs of it.
    #[ts(type = "unknown")]
    pub paper: Option<Scene>,
}

/// A figure at one width.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Drawing {
    pub width: f64,
    pub svg: String,
    /// Where each of the figure's hints lies.
    pub places: Vec<Point>,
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
        match &self.plot {
            Plot::Chart(chart) => chart.height.is_some(),
            Plot::Laid(scene) => scene.width > HALF_PAPER_WIDTH,
            _ => true,
        }
    }

    /// Lays it out at most `width` pixels wide.
    pub fn draw(&self, width: f64) -> Scene {
        let mut scene = Scene { width, description: self.description.clone(), ..Scene::default() };
        match &self.plot {
            Plot::Chart(chart) => chart.draw(&mut scene),
            Plot::Forest(forest) => forest.draw(&mut scene),
            Plot::Flow(flow) => flow.draw(&mut scene),
            Plot::Key(entries) => legend::draw(entries, &mut scene),
            Plot::Laid(laid) => scene.clone_from(laid),
        }
        scene
    }

    /// Laid out across the paper, or across half of it.
    pub fn on_paper(&self) -> Scene {
        self.draw(if self.is_wide() { PAPER_WIDTH } else { HALF_PAPER_WIDTH })
    }

    /// Drawn at several widths, of which the page shows the nearest.
    pub fn on_screen(&self) -> DrawnFigure {
        let (name, title, caption, wide) =
            (self.name, self.title.clone(), self.caption.clone(), self.is_wide());
        let mut drawn =
            DrawnFigure { name, title, caption, wide, drawings: Vec::new(), hints: Vec::new(), paper: None };
        for width in if wide { [560.0, 660.0, 770.0, 880.0] } else { [280.0, 325.0, 370.0, 420.0] } {
            let scene = self.draw(width);
            let (svg, places) =
                (scene.svg(Ground::Screen), scene.hints.iter().map(|hint| (hint.x, hint.y)).collect());
            drawn.drawings.push(Drawing { width, svg, places, live: scene.live });
            drawn.hints = scene.hints.into_iter().map(|hint| hint.lines).collect();
        }
        drawn
    }
}

impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        DrawnFigure { paper: Some(self.on_paper()), ..self.on_screen() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Figure {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct OnPaper {
            title: String,
            caption: String,
            paper: Box<Scene>,
        }
        let OnPaper { title, caption, paper } = OnPaper::deserialize(deserializer)?;
        if !(1.0..=PAPER_WIDTH).contains(&paper.width) || !(0.0..=1e6).contains(&paper.height) {
            return Err(serde::de::Error::custom("a figure does not fit the paper"));
        }
        Ok(Self {
            name: "figure",
            title,
            caption,
            description: paper.description.clone(),
            plot: Plot::Laid(paper),
        })
    }
}
