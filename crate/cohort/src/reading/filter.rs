//! Conditions on a column that say which rows to keep.

use std::fmt;
use std::str::FromStr;

use cxr_table::{InputError, Name, alike, flat, has_image_extension, quantity, quoted};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A condition that a row must meet. Several `is` conditions on one column are alternatives.
///
/// ```
/// # use cxr_cohort::{Filter, FilterTest};
/// let filter: Filter = "view!=LL".parse()?;
/// assert_eq!((filter.column.as_str(), filter.test), ("view", FilterTest::IsNot));
/// # Ok::<(), cxr_cohort::InputError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    /// A column of the truth, the predictions or the image index.
    pub column: String,
    /// How the cell is compared.
    #[serde(default)]
    pub test: FilterTest,
    /// What the cell is compared with, in any letter case.
    pub value: String,
}

/// How a [`Filter`] compares.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FilterTest {
    /// `COLUMN=VALUE`
    #[default]
    Is,
    /// `COLUMN!=VALUE`
    IsNot,
    /// `COLUMN>=NUMBER`
    AtLeast,
    /// `COLUMN<=NUMBER`
    AtMost,
}

/// Stands for a value that could identify someone.
pub(crate) const HIDDEN: &str = "(hidden)";

const SIGNS: [(FilterTest, &str); 4] = [
    (FilterTest::IsNot, "!="),
    (FilterTest::AtLeast, ">="),
    (FilterTest::AtMost, "<="),
    (FilterTest::Is, "="),
];

impl FromStr for Filter {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let parts = text.find('=').and_then(|at| {
            let (before, value) = text.split_at(at + 1);
            SIGNS
                .iter()
                .find_map(|&(test, sign)| Some((before.strip_suffix(sign)?.trim(), test, value.trim())))
        });
        match parts {
            Some((column, test, value)) if !column.is_empty() => {
                Ok(Self { column: column.to_owned(), test, value: value.to_owned() })
            }
            _ => {
                let fix = "Write COLUMN=VALUE, COLUMN!=VALUE, COLUMN>=NUMBER or COLUMN<=NUMBER.";
                Err(InputError::new("", format!("{} is not a filter.", quoted(text)), fix))
            }
        }
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = SIGNS.iter().find(|(test, _)| *test == self.test).map_or("", |(_, sign)| sign);
        write!(f, "{}{sign}{}", self.column, self.value)
    }
}

impl Filter {
    pub(crate) fn accepts(&self, cell: &str) -> bool {
        let numbers = || quantity(cell).zip(quantity(&self.value));
        match self.test {
            FilterTest::Is => alike(cell, &self.value),
            FilterTest::IsNot => !alike(cell, &self.value),
            FilterTest::AtLeast => numbers().is_some_and(|(cell, bound)| cell >= bound),
            FilterTest::AtMost => numbers().is_some_and(|(cell, bound)| cell <= bound),
        }
    }

    /// `keys` are the columns that the user chose as ids or patients.
    pub(crate) fn hide_identifier(&mut self, keys: &[&str]) {
        let name = Name::new(&self.column);
        let is_key = name.id_kind().is_some() || keys.iter().any(|key| flat(key) == name.flat);
        let is_personal = name.flat.ends_with("id")
            || ["name", "date", "birth"].iter().any(|word| name.flat.contains(word));
        if is_key || is_personal || could_identify(&self.value) {
            HIDDEN.clone_into(&mut self.value);
        }
    }
}

/// Whether a value has the look of an id, a date or a file name.
pub(crate) fn could_identify(value: &str) -> bool {
    value.len() > 24 || value.bytes().filter(u8::is_ascii_digit).count() > 3 || has_image_extension(value)
}
