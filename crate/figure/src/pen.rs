//! Colours, and how one series is told from the others.

use serde::{Deserialize, Serialize};

/// A colour by its role. The page gives each a value for dark screens too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Colour {
    Paper,
    Ink,
    Muted,
    Guide,
    Grid,
    Wash,
    Blue,
    Vermilion,
    Green,
    Purple,
    Ochre,
}

/// The hues are after Okabe and Ito, darkened where needed for a contrast of 3:1 on white.
const ON_PAPER: [(&str, u32); 11] = [
    ("paper", 0xffffff),
    ("ink", 0x1b2530),
    ("muted", 0x56626e),
    ("guide", 0x87929d),
    ("grid", 0xe4e8ec),
    ("wash", 0xf3f5f7),
    ("blue", 0x0072b2),
    ("vermilion", 0xd55e00),
    ("green", 0x009e73),
    ("purple", 0xb8589a),
    ("ochre", 0xa97a00),
];

impl Colour {
    pub(crate) fn name(self) -> &'static str {
        ON_PAPER[self as usize].0
    }

    /// As `0xRRGGBB`.
    pub fn on_paper(self) -> u32 {
        ON_PAPER[self as usize].1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Symbol {
    Circle,
    Square,
    Triangle,
    Diamond,
}

impl Symbol {
    pub(crate) const RADIUS: f64 = 4.5;

    /// About its middle. A circle has none.
    pub(crate) fn corners(self, scale: f64) -> Vec<(f64, f64)> {
        let corners: &[(f64, f64)] = match self {
            Self::Circle => &[],
            Self::Square => &[(-4.0, -4.0), (4.0, -4.0), (4.0, 4.0), (-4.0, 4.0)],
            Self::Triangle => &[(0.0, -5.5), (5.2, 4.0), (-5.2, 4.0)],
            Self::Diamond => &[(0.0, -5.5), (5.5, 0.0), (0.0, 5.5), (-5.5, 0.0)],
        };
        corners.iter().map(|(x, y)| (x * scale, y * scale)).collect()
    }
}

/// A series' colour, dashes and symbol.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub colour: Colour,
    /// Lengths of dashes and gaps in turn. All 0 for a solid line.
    pub dash: [f32; 4],
    pub symbol: Symbol,
}

impl Pen {
    /// For lines that are there for comparison: chance, a baseline, a limit.
    pub const GUIDE: Self = Self { dash: [4.0, 3.0, 0.0, 0.0], ..Self::solid(Colour::Guide) };
    pub const THRESHOLD: Self = Self { dash: [2.0, 2.0, 0.0, 0.0], ..Self::solid(Colour::Ink) };
    pub const ALARM: Self = Self::solid(Colour::Vermilion);

    pub const fn solid(colour: Colour) -> Self {
        Self { colour, dash: [0.0; 4], symbol: Symbol::Circle }
    }

    /// No two of the first twenty share both hue and dash, or both hue and symbol.
    pub fn nth(index: usize) -> Self {
        use {Colour::*, Symbol::*};
        const DASHES: [[f32; 4]; 4] =
            [[0.0; 4], [6.0, 3.0, 0.0, 0.0], [1.5, 3.0, 0.0, 0.0], [8.0, 3.0, 1.5, 3.0]];
        let round = index / 5;
        Self {
            colour: [Blue, Vermilion, Green, Purple, Ochre][index % 5],
            dash: DASHES[round % 4],
            symbol: [Circle, Square, Triangle, Diamond][(index % 5 + round) % 4],
        }
    }
}
