//! The one document, which page, HTML, text, Markdown and LaTeX each render.

use cxr_figure::{DrawnFigure, Figure};
use cxr_stats::Metric;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::lines::{HeadlineFigure, LabelledText, WarningLine};
use super::table::Table;

/// Plain text only: whoever renders it escapes it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Document {
    pub title: String,
    pub byline: String,
    /// The summary first.
    pub sections: Vec<Section>,
}

/// A part of a document under one heading.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Section {
    /// A word that stays when the title is reworded, such as `subgroups`.
    #[serde(skip_deserializing)]
    #[ts(type = "string")]
    pub id: &'static str,
    pub title: String,
    pub blocks: Vec<Block>,
}

/// One thing in a section.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Block {
    Heading {
        text: String,
    },
    Paragraph {
        text: String,
    },
    /// A paragraph in small print.
    Aside {
        text: String,
    },
    List {
        items: Vec<String>,
    },
    Table {
        table: Table,
    },
    Figures {
        figures: Vec<FigurePlan>,
    },
    /// A figure that carries its own data. Square ones that follow each other share a row.
    Drawing {
        #[ts(as = "DrawnFigure")]
        figure: Figure,
    },
    Headlines {
        figures: Vec<HeadlineFigure>,
    },
    Warnings {
        lines: Vec<WarningLine>,
    },
    Labelled {
        name: String,
        lines: Vec<LabelledText>,
    },
    /// Saved JSON.
    Listing {
        title: String,
        json: String,
    },
    /// What a later section says in full, repeated on the first sheet of paper.
    Extract {
        blocks: Vec<Block>,
    },
}

/// Which figures to draw from the evaluation. Those that its data cannot support are passed over.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum FigurePlan {
    Flow,
    /// Each model's value of the ranking metric.
    Models,
    Differences,
    Ranks,
    ClassForest {
        model: usize,
        metric: Metric,
    },
    LongTail {
        model: usize,
    },
    /// The two curves that say most about an only class.
    KeyCurves {
        model: usize,
    },
    /// Every figure of every class.
    Classes {
        model: usize,
    },
    Subgroups {
        model: usize,
        column: usize,
        class: usize,
        metric: Metric,
    },
}

impl Section {
    pub(crate) fn new(id: &'static str, title: impl Into<String>) -> Self {
        Self { id, title: title.into(), blocks: Vec::new() }
    }

    pub(crate) fn paragraphs(&mut self, texts: impl IntoIterator<Item = impl Into<String>>) {
        self.blocks.extend(texts.into_iter().map(|text| Block::Paragraph { text: text.into() }));
    }

    /// Adds those that have rows.
    pub(crate) fn tables(&mut self, tables: impl IntoIterator<Item = Table>) {
        self.blocks.extend(
            tables.into_iter().filter(|table| !table.rows.is_empty()).map(|table| Block::Table { table }),
        );
    }

    pub fn drawings(&mut self, figures: impl IntoIterator<Item = Figure>) {
        self.blocks.extend(figures.into_iter().map(|figure| Block::Drawing { figure }));
    }

    pub(crate) fn figures(&mut self, figures: impl IntoIterator<Item = FigurePlan>) {
        self.blocks.push(Block::Figures { figures: figures.into_iter().collect() });
    }
}
