//! A report laid out: all that HTML and Word share, so that each has only its markup to add.

use cxr_figure::Scene;

use crate::present::lines::{HeadlineFigure, LabelledText, WarningLine};
use crate::present::table::Table;
use crate::results::warning::Severity;

pub(super) const FOOTER: &str = "An evaluation tool, not a diagnostic device";

/// A taller figure is shrunk, to leave room for its caption on a Letter page.
const MOST_HEIGHT: f64 = 820.0;

pub(super) struct Paper {
    pub title: String,
    pub byline: String,
    /// An evaluation has one, and `parts` are then its appendix.
    pub first_page: Option<Vec<Part>>,
    pub parts: Vec<Part>,
}

#[derive(Clone)]
pub(super) enum Part {
    /// With its level, from 1.
    Heading(usize, String),
    Paragraph(String),
    /// In small print.
    Note(String),
    List(Vec<String>),
    Warnings(Vec<WarningLine>),
    Headlines(Vec<HeadlineFigure>),
    Labelled(String, Vec<LabelledText>),
    /// A table that fits the paper.
    Table(Number, Table),
    Listing(Vec<String>),
    /// One picture, or two abreast.
    Pictures(Vec<Picture>),
    /// The caption of all the miniatures that follow, and their legend if they need one.
    Key(Caption, Option<Scene>),
    /// A class, its counts, and its figures with their titles.
    Miniatures(String, String, Vec<(String, Scene)>),
    /// The decision, and the places to sign it.
    Signatures,
}

#[derive(Clone, Copy)]
pub(super) enum Number {
    None,
    New(usize),
    Continued(usize),
}

#[derive(Clone)]
pub(super) struct Caption {
    pub number: Number,
    pub title: String,
    pub text: String,
}

#[derive(Clone)]
pub(super) struct Picture {
    pub scene: Scene,
    pub caption: Caption,
}

pub(super) const DECISIONS: [&str; 2] = [
    "☐ Accept\u{2003}☐ Accept with conditions\u{2003}☐ Do not accept",
    "☐ The criteria were set before the results were seen",
];
pub(super) const SIGNED: [&str; 4] = ["Name", "Role", "Signature", "Date"];

impl Number {
    /// Such as "Table 3, continued. ".
    pub fn label(self, noun: &str) -> String {
        match self {
            Self::None => String::new(),
            Self::New(number) => format!("{noun} {number}. "),
            Self::Continued(number) => format!("{noun} {number}, continued. "),
        }
    }
}

/// The width and height at which a scene is printed.
pub(super) fn printed_size(scene: &Scene) -> (f64, f64) {
    let scale = (MOST_HEIGHT / scene.height).min(cxr_figure::PAPER_WIDTH / scene.width).min(1.0);
    ((scene.width * scale).max(1.0), (scene.height * scale).max(1.0))
}

pub(super) fn severity_word(severity: Severity) -> &'static str {
    match severity {
        Severity::Serious => "Serious",
        Severity::Warning => "Warning",
        Severity::Note => "Note",
    }
}

/// A table's notes as one paragraph.
pub(super) fn notes_of(table: &Table) -> String {
    Vec::from_iter(table.notes.iter().map(|note| note.to_string().replacen("] ", "]\u{a0}", 1))).join(" ")
}
