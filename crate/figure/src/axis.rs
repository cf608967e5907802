//! An axis: its range, its ticks and how they are written.

/// How the ticks of an axis are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Number,
    /// 0.25 as "25%".
    Percent,
    /// The same without a sign, for an axis that is mirrored about zero.
    Mirrored,
    /// 0.25 as "25", for differences in percentage points.
    Points,
    PerThousand,
}

#[derive(Clone, Debug)]
pub struct Axis {
    pub title: String,
    /// The title in a miniature, if it is another.
    pub brief: &'static str,
    /// The values at the left and right, or at the bottom and top.
    pub from: f64,
    pub to: f64,
    pub notation: Notation,
    pub logarithmic: bool,
    /// If there are any, they stand at 0, 1, 2 and so on, in place of numbers.
    pub names: Vec<String>,
}

/// At most `digits` significant digits, with a true minus sign.
pub fn short(number: f64, digits: usize) -> String {
    let rounded: f64 = format!("{:.*e}", digits.saturating_sub(1), number.abs()).parse().unwrap_or(0.0);
    format!("{}{rounded}", if number < 0.0 { "−" } else { "" })
}

impl Notation {
    pub fn write(self, value: f64) -> String {
        let (value, unit) = match self {
            Self::Number => (value, ""),
            Self::Percent => (100.0 * value, "%"),
            Self::Mirrored => (100.0 * value.abs(), "%"),
            Self::Points => (100.0 * value, ""),
            Self::PerThousand => (1000.0 * value, ""),
        };
        short(value, 6) + unit
    }
}

impl Axis {
    pub fn new(title: &str, from: f64, to: f64, notation: Notation) -> Self {
        let (from, to) = if from == to { (from - 0.5, to + 0.5) } else { (from, to) };
        Self { title: title.into(), brief: "", from, to, notation, logarithmic: false, names: Vec::new() }
    }

    pub fn number(title: &str, from: f64, to: f64) -> Self {
        Self::new(title, from, to, Notation::Number)
    }

    /// For fractions, which it writes as percentages.
    pub fn percent(title: &str, from: f64, to: f64) -> Self {
        Self::new(title, from, to, Notation::Percent)
    }

    /// Holds `values` with a margin, but never suggests one that a proportion cannot take.
    pub fn around(title: &str, values: &[f64], notation: Notation) -> Self {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for &value in values.iter().filter(|value| value.is_finite()) {
            (low, high) = (low.min(value), high.max(value));
        }
        if low > high {
            (low, high) = (0.0, 1.0);
        }
        let margin = ((high - low) / 20.0).max(0.005);
        let from = if low >= 0.0 { (low - margin).max(0.0) } else { low - margin };
        Self::new(title, from, if high <= 1.0 { (high + margin).min(1.0) } else { high + margin }, notation)
    }

    /// Periods or other things by name, the first at 0. Names that would collide are left out.
    pub fn named(title: &str, names: Vec<String>) -> Self {
        let axis = Self::number(title, -0.5, names.len() as f64 - 0.5);
        Self { names, ..axis }
    }

    /// A vertical axis of named rows, the first at the top.
    pub fn rows(names: Vec<String>) -> Self {
        let axis = Self::named("", names);
        Self { from: axis.to, to: axis.from, ..axis }
    }

    /// 0 at `from` and 1 at `to`.
    pub(crate) fn share(&self, value: f64) -> f64 {
        if self.logarithmic {
            libm::log(value / self.from) / libm::log(self.to / self.from)
        } else {
            (value - self.from) / (self.to - self.from)
        }
    }

    /// About `count` round values, or all the names.
    pub(crate) fn ticks(&self, count: f64) -> Vec<(f64, String)> {
        let mut ticks = Vec::new();
        for (at, name) in self.names.iter().enumerate() {
            ticks.push((at as f64, name.clone()));
        }
        if ticks.is_empty() {
            for value in if self.logarithmic { self.powers() } else { self.multiples(count) } {
                ticks.push((value, self.notation.write(value)));
            }
        }
        ticks
    }

    fn multiples(&self, count: f64) -> Vec<f64> {
        let (low, high) = (self.from.min(self.to), self.from.max(self.to));
        let rough = (high - low) / count;
        let power = libm::pow(10.0, libm::log10(rough).floor());
        let step = power
            * match rough / power {
                7.07.. => 10.0,
                3.16.. => 5.0,
                1.41.. => 2.0,
                _ => 1.0,
            };
        let first = (low / step - 1e-9).ceil();
        (0..20).map(|at| (first + f64::from(at)) * step).filter(|&tick| tick <= high + step * 1e-9).collect()
    }

    fn powers(&self) -> Vec<f64> {
        let multiples: &[f64] = if self.to / self.from > 300.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let mut ticks = Vec::new();
        for exponent in -9..9 {
            for multiple in multiples {
                let tick = multiple * libm::pow(10.0, exponent.into());
                if (self.from..=self.to).contains(&tick) {
                    ticks.push(tick);
                }
            }
        }
        if ticks.len() > 1 { ticks } else { self.multiples(3.0) }
    }
}
