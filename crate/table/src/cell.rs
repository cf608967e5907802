//! What one cell says: a number, a label, nothing, or other text.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::spelling::normalised;

const MISSING: &[&str] = &[
    "na", "n/a", "nan", "-nan", "null", "none", "<na>", "#n/a", "#value!", "#div/0!", "#num!", "#ref!", ".",
];
/// With the words that spreadsheets in other languages write for true and false.
const POSITIVE: &[&str] = &[
    "true",
    "yes",
    "positive",
    "present",
    "pos",
    "y",
    "t",
    "detected",
    "checked",
    "wahr",
    "vrai",
    "verdadero",
    "vero",
];
const NEGATIVE: &[&str] = &[
    "false",
    "no",
    "negative",
    "absent",
    "neg",
    "n",
    "f",
    "not detected",
    "unchecked",
    "falsch",
    "faux",
    "falso",
];
/// How the words start by which a product says that it gave no score, and those that do so after a denial.
const FAILED: [&str; 14] = [
    "fail",
    "error",
    "reject",
    "invalid",
    "skip",
    "timeout",
    "unsupported",
    "unprocess",
    "unreadable",
    "unable",
    "unavailable",
    "ineligible",
    "unsuitable",
    "missing",
];
const DENIED: [&str; 11] = [
    "process", "analy", "assess", "evaluat", "availab", "applicab", "support", "scor", "result", "run",
    "eligib",
];

/// The broad kinds of cell by which columns are recognised.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    Blank,
    /// 1, 0 or -1.
    Flag,
    /// A word such as "yes".
    Word,
    Integer,
    Decimal,
    Text,
}

impl Shape {
    /// Most cells of a large file are flags or probabilities, which need no parsing to be told.
    #[inline(always)]
    pub(crate) fn at_a_glance(cell: &[u8]) -> Option<Self> {
        match *cell {
            [] => Some(Self::Blank),
            [b'0' | b'1'] => Some(Self::Flag),
            [b'0', b'.', ref digits @ ..] => {
                let (mut highest, mut at) = (0, 0);
                while at < digits.len() {
                    (highest, at) = (highest.max(u32::from(digits[at].wrapping_sub(b'0'))), at + 1);
                }
                if matches!(highest, 1..=9) { Some(Self::Decimal) } else { None }
            }
            _ => None,
        }
    }

    pub fn of(cell: &str) -> Self {
        if let Some(shape) = Self::at_a_glance(cell.as_bytes()) {
            return shape;
        }
        match number(cell) {
            Some(value) if value == 0.0 || value.abs() == 1.0 => Self::Flag,
            Some(value) if libm::trunc(value) == value => Self::Integer,
            Some(_) => Self::Decimal,
            None => match word(cell) {
                Some(Label::Blank) => Self::Blank,
                Some(_) => Self::Word,
                None => Self::Text,
            },
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Flag | Self::Integer | Self::Decimal)
    }
}

/// How many cells of each shape a column has.
#[derive(Debug, Clone, Copy, Default)]
pub struct Profile {
    shapes: [u32; 6],
    /// The cells of text that say that there is no score.
    failures: u32,
}

impl Profile {
    pub fn add(&mut self, cell: &str) {
        let shape = Shape::of(cell);
        self.shapes[shape as usize] += 1;
        self.failures += u32::from(shape == Shape::Text && says_failed(cell));
    }

    #[inline(always)]
    pub(crate) fn add_shape(&mut self, shape: Shape) {
        self.shapes[shape as usize] += 1;
    }

    pub fn count(&self, shape: Shape) -> u32 {
        self.shapes[shape as usize]
    }

    pub fn filled(&self) -> u32 {
        self.shapes[1..].iter().sum()
    }

    fn mostly(&self, shapes: &[Shape]) -> bool {
        let count: u32 = shapes.iter().map(|&shape| self.count(shape)).sum();
        count > 0 && 2 * count >= self.filled() - self.failures
    }

    pub fn is_numeric(&self) -> bool {
        self.mostly(&[Shape::Flag, Shape::Integer, Shape::Decimal])
    }

    pub fn has_decimals(&self) -> bool {
        self.is_numeric() && self.count(Shape::Decimal) > 0
    }

    /// Whether the column says yes or no, apart from a few stray cells.
    pub fn is_labels(&self) -> bool {
        let other_numbers = self.count(Shape::Integer) + self.count(Shape::Decimal);
        self.mostly(&[Shape::Flag, Shape::Word]) && other_numbers <= self.filled() / 20
    }

    /// Whether some cell says that there is no score.
    pub fn says_failed(&self) -> bool {
        self.failures > 0
    }

    pub fn is_text(&self) -> bool {
        self.count(Shape::Text) > 0 && !self.is_numeric() && !self.is_labels()
    }
}

/// A finite number, also with a decimal comma, a percent sign, thousands marks or a typeset minus.
pub fn number(cell: &str) -> Option<f64> {
    // An id or a word is told by its last letter.
    if cell.as_bytes().last().is_some_and(u8::is_ascii_alphabetic) {
        return None;
    }
    let value = cell.parse().ok().or_else(|| plain_number(cell)?.parse().ok())?;
    f64::is_finite(value).then_some(value)
}

/// A number from 0 to 1 with few digits, such as `0.25` or `1`, and NaN for any other cell. The digits and the power of ten
/// are exact, so their quotient is the nearest number.
#[inline(always)]
pub(crate) fn short_fraction(cell: &[u8]) -> f64 {
    const POWERS: [f64; 20] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17,
        1e18, 1e19,
    ];
    match *cell {
        [flag @ (b'0' | b'1')] => f64::from(flag - b'0'),
        [b'0', b'.', ref digits @ ..] if digits.len() < POWERS.len() => {
            let (mut whole, mut at) = (0u64, 0);
            while at < digits.len() && digits[at].is_ascii_digit() {
                (whole, at) = (whole * 10 + u64::from(digits[at] - b'0'), at + 1);
            }
            if at == digits.len() && whole < 1 << 53 { whole as i64 as f64 / POWERS[at] } else { f64::NAN }
        }
        _ => f64::NAN,
    }
}

/// Whether `marks` part `whole` as thousands are parted: up to three places with no leading zero, and then threes.
pub fn is_grouped(whole: &str, marks: &[char]) -> bool {
    let mut groups = whole.split(marks);
    !whole.starts_with('0')
        && groups.next().is_some_and(|first| first.len() <= 3)
        && groups.all(|group| group.len() == 3)
}

/// The cell without the no-break or thin spaces by which many locales part thousands, if each stands before three digits.
/// A plain space could as well part two numbers.
fn ungrouped(cell: &str) -> Option<String> {
    const SPACES: [char; 3] = ['\u{a0}', '\u{202f}', '\u{2009}'];
    let unsigned = cell.trim_start_matches(['-', '+', '\u{2212}']);
    let whole = unsigned.split(['.', ',']).next()?;
    (whole.split(SPACES).all(is_digits) && is_grouped(whole, &SPACES))
        .then(|| cell.replacen(SPACES, "", whole.matches(SPACES).count()))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn plain_number(cell: &str) -> Option<String> {
    let joined = if cell.is_ascii() { None } else { ungrouped(cell) };
    let cell = normalised(joined.as_deref().unwrap_or(cell));
    let percent = cell.strip_suffix('%').map(str::trim_end);
    let digits = percent.unwrap_or(&cell);
    if !digits.chars().all(|c| c.is_ascii_digit() || ".,+-eE\u{2212}".contains(c)) {
        return None;
    }
    let mut plain = digits.replace('\u{2212}', "-");
    if let (Some(comma), Some(point)) = (plain.find(','), plain.find('.')) {
        let (thousands, decimals) = if comma < point { (',', point) } else { ('.', comma) };
        if comma.abs_diff(point) % 4 != 0
            || plain[decimals + 1..].contains(['.', ','])
            || plain.starts_with('0')
        {
            return None;
        }
        plain.retain(|c| c != thousands);
    }
    plain = plain.replace(',', ".");
    if percent.is_some() {
        // Moving the exponent gives exactly the number that the fraction would; dividing does not.
        let (mantissa, exponent) = plain.split_once(['e', 'E']).unwrap_or((&plain, "0"));
        plain = format!("{mantissa}e{}", exponent.parse::<i32>().ok()?.checked_sub(2)?);
    }
    Some(plain)
}

fn word(cell: &str) -> Option<Label> {
    if cell.len() > 13 && cell.is_ascii() {
        return None;
    }
    let cell = normalised(cell);
    let cell = cell.strip_suffix('.').filter(|rest| !rest.is_empty()).unwrap_or(&cell);
    let among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    match cell {
        _ if cell.len() > 12 => None,
        _ if cell.is_empty() || among(MISSING) => Some(Label::Blank),
        _ if among(POSITIVE) => Some(Label::Positive),
        _ if among(NEGATIVE) => Some(Label::Negative),
        _ => among(&["uncertain"]).then_some(Label::Uncertain),
    }
}

/// Whether a cell is a product's way of saying that it gave no score, such as "Not processed".
pub fn says_failed(cell: &str) -> bool {
    let starts = |word: &str, stems: &[&str]| {
        stems.iter().any(|stem| word.get(..stem.len()).is_some_and(|start| start.eq_ignore_ascii_case(stem)))
    };
    let mut is_denied = false;
    let is_id = cell.bytes().filter(u8::is_ascii_digit).nth(4).is_some() || cell.contains(['/', '\\']);
    !is_id
        && cell.split(|c: char| !c.is_ascii_alphabetic()).take(6).any(|word| {
            is_denied |=
                ["no", "not", "non", "cannot"].iter().any(|denial| denial.eq_ignore_ascii_case(word));
            word.len() > 2 && (starts(word, &FAILED) || (is_denied && starts(word, &DENIED)))
        })
}

/// The meaning of a cell that needs no mapping.
pub fn label(cell: &str) -> Option<Label> {
    match cell {
        "0" => Some(Label::Negative),
        "1" => Some(Label::Positive),
        _ => match number(cell) {
            Some(0.0) => Some(Label::Negative),
            Some(1.0) => Some(Label::Positive),
            Some(-1.0) => Some(Label::Uncertain),
            Some(_) => None,
            None => word(cell),
        },
    }
}

/// A number, or an age in years however it is written: `058Y`, `6 months`, `90+` or `>89`.
///
/// ```
/// # use cxr_table::quantity;
/// assert_eq!(["58,5", "058Y", "6 months", "90+", "PA"].map(quantity), [Some(58.5), Some(58.0), Some(0.5), Some(90.0), None]);
/// ```
pub fn quantity(cell: &str) -> Option<f64> {
    number(cell).or_else(|| {
        let text = normalised(cell).to_lowercase();
        let bare = text.trim_start_matches(['<', '>', '=', '≥', '≤', ' ']);
        let (digits, unit) = bare.split_at(bare.find(|c: char| c.is_alphabetic()).unwrap_or(bare.len()));
        let unit = unit.trim_end_matches('.').trim_end_matches(" old").trim_end_matches('s');
        let per_year = match unit {
            "" | "y" | "yr" | "yo" | "y/o" | "year" => 1.0,
            "m" | "mo" | "month" => 12.0,
            "w" | "wk" | "week" => 365.25 / 7.0,
            "d" | "day" => 365.25,
            _ => return None,
        };
        let value = number(digits.trim_end_matches(['+', ' ']))? / per_year;
        Some(match text[..text.len() - bare.len()].trim_end() {
            ">" => value.next_up(),
            "<" => value.next_down(),
            _ => value,
        })
    })
}

/// What a cell of the truth says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    /// The finding is present.
    Positive,
    /// The finding is absent.
    Negative,
    /// The reader could not say.
    Uncertain,
    /// Nothing was entered.
    Blank,
}

/// Whether a spreadsheet has rounded the id to a form such as `1.67683E+15`.
pub fn is_ruined(id: &str) -> bool {
    match id.as_bytes() {
        [b'1'..=b'9', b'.' | b',', ..] => {
            id[2..].split_once(['E', 'e']).is_some_and(|(fraction, exponent)| {
                is_digits(fraction) && is_digits(exponent.strip_prefix('+').unwrap_or(exponent))
            })
        }
        [b'1'..=b'9', b'E' | b'e', b'+', ..] => is_digits(&id[3..]),
        _ => false,
    }
}

/// An id without the `.0` that pandas gives whole numbers in a column with a gap.
pub fn without_point_zero(id: &str) -> &str {
    id.strip_suffix(".0").filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or(id)
}

/// Whether a number is 99, 999, 888, 9998 or the like, as codes for a missing value are.
pub fn is_all_one_digit(value: f64) -> bool {
    let digits = value.abs().to_string();
    let nines = digits.strip_suffix(['7', '8']).filter(|nines| nines.len() > 1 && nines.starts_with('9'));
    let digits = nines.unwrap_or(&digits).as_bytes();
    digits.len() < 8 && digits[0] > b'5' && digits.iter().all(|&digit| digit == digits[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_no_break_space_before_three_digits_parts_thousands() {
        let read = |cell: &str| number(&cell.replace('_', "\u{a0}").replace('~', "\u{202f}"));
        let cells = ["1_250", "-12~345~678,5", "1_250.25", "25_%"];
        assert_eq!(cells.map(read), [1250.0, -12_345_678.5, 1250.25, 0.25].map(Some));
        assert_eq!(["1 250", "1_25", "1_2500", "1234_567", "0_250", "0,5_250", "_250_"].map(read), [None; 7]);
    }

    #[test]
    fn a_short_fraction_is_the_number_that_the_standard_parser_reads() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..20_000 {
            let zeros = "0".repeat(random.usize(..5));
            let cell =
                format!("0.{zeros}{}", String::from_iter((0..random.usize(..20)).map(|_| random.digit(10))));
            let value = short_fraction(cell.as_bytes());
            assert!(value == cell.parse::<f64>().unwrap() || (value.is_nan() && cell.len() > 17), "{cell}");
        }
        assert!(
            ["", "2", "0.5e1", "0.5%", "-0.5", "0,5"]
                .iter()
                .all(|cell| short_fraction(cell.as_bytes()).is_nan())
        );
    }
}
