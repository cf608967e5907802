//! From stored values to brightness: the greyscale pipeline of DICOM PS3.3 C.11, of which other formats use none.

use std::ops::RangeInclusive;

use crate::Intensity;

/// What the codes in an image's planes mean. A code is the stored value minus [`Tone::lowest`].
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Tone {
    pub bits: u32,
    pub signed: bool,
    pub modality: Modality,
    pub voi: Voi,
    pub inverted: bool,
    /// Pillow and OpenCV both read 16-bit colour by its high byte, and do not round.
    pub by_high_byte: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Modality {
    Rescale { slope: f64, intercept: f64 },
    Table(Lut),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Voi {
    None,
    /// LINEAR_EXACT. LINEAR is the same with the centre less a half and the width less one.
    Linear {
        centre: f64,
        width: f64,
    },
    Sigmoid {
        centre: f64,
        width: f64,
    },
    Table(Lut),
}

/// A lookup table with at least one entry.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Lut {
    pub first_input: i32,
    pub bits: u32,
    pub entries: Vec<u16>,
}

impl Lut {
    pub fn apply(&self, input: f64) -> f64 {
        let index = (input - f64::from(self.first_input)) as usize;
        f64::from(self.entries[index.min(self.entries.len() - 1)])
    }

    fn white(&self) -> f64 {
        f64::from((1_u32 << self.bits) - 1)
    }
}

impl Tone {
    /// Unsigned values that are brightness already.
    pub fn plain(bits: u32) -> Self {
        let modality = Modality::Rescale { slope: 1.0, intercept: 0.0 };
        Self { bits, signed: false, modality, voi: Voi::None, inverted: false, by_high_byte: false }
    }

    /// The lowest value that the stored bits can hold.
    pub fn lowest(&self) -> i32 {
        if self.signed { -(1 << (self.bits - 1)) } else { 0 }
    }

    fn highest_code(&self) -> usize {
        (1 << self.bits) - 1
    }

    fn modality_value(&self, code: usize) -> f64 {
        let stored = f64::from(code as i32 + self.lowest());
        match &self.modality {
            Modality::Rescale { slope, intercept } => stored * slope + intercept,
            Modality::Table(table) => table.apply(stored),
        }
    }

    /// The least and greatest values that the modality transform can give.
    pub fn modality_range(&self) -> (f64, f64) {
        match &self.modality {
            Modality::Rescale { .. } => {
                extent([0, self.highest_code()].map(|code| self.modality_value(code)))
            }
            Modality::Table(table) => (0.0, table.white()),
        }
    }

    /// The brightness of each code up to the last in `used`: 0 is black and 1 is white.
    ///
    /// Values beyond a linear window are not clamped, so that a viewer can widen it.
    pub fn brightness(&self, intensity: Intensity, used: &RangeInclusive<usize>) -> Vec<f64> {
        let (least, greatest) = match intensity {
            Intensity::MinMax => extent(used.clone().map(|code| self.modality_value(code))),
            _ => self.modality_range(),
        };
        let upright = |code: usize| {
            let value = self.modality_value(code);
            match (intensity, &self.voi) {
                (Intensity::Viewer | Intensity::FullRange | Intensity::FromZero, _) if self.by_high_byte => {
                    (code >> 8) as f64 / 255.0
                }
                (Intensity::FromZero, _) => {
                    f64::from(code as i32 + self.lowest()) / self.highest_code() as f64
                }
                (Intensity::FullRange, _) => code as f64 / self.highest_code() as f64,
                (Intensity::MinMax, _) | (_, Voi::None) if greatest == least => 0.0,
                (Intensity::MinMax, _) | (_, Voi::None) => (value - least) / (greatest - least),
                (_, &Voi::Linear { centre, width: 0.0 }) => f64::from(u8::from(value > centre)),
                (_, &Voi::Linear { centre, width }) => (value - centre) / width + 0.5,
                (_, &Voi::Sigmoid { centre, width }) => {
                    1.0 / (1.0 + libm::exp(-4.0 * (value - centre) / width))
                }
                (_, Voi::Table(table)) => table.apply(value) / table.white(),
            }
        };
        (0..=*used.end())
            .map(|code| if self.inverted { 1.0 - upright(code) } else { upright(code) })
            .collect()
    }
}

/// The least and the greatest.
pub(crate) fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let widen = |(least, greatest): (f64, f64), value: f64| (least.min(value), greatest.max(value));
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}
