//! A column's values as subgroups: words as they are, numbers in bands, and several columns crossed.

use std::collections::{BTreeMap, BTreeSet};

use cxr_cohort::{Cohort, quantity};
use cxr_sort::Arrange;

use super::labels::{are_serial, has_few_digits, identifies, is_common, words};
use crate::limits::MAX_SUBGROUP_LEVELS;
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::results::warning::{Concern, Severity};

const BLANK: &str = "(blank)";
const NO_BAND: &str = "(no band)";
const AGE_BANDS: [f64; 4] = [18.0, 40.0, 65.0, 80.0];
/// A numeric column with more values than this is a measurement, not a code.
const MOST_CODES: usize = 20;

/// The subgroups of one column.
#[derive(Default)]
pub(crate) struct Levels {
    pub column: String,
    /// The labels, which identify nobody.
    pub values: Vec<String>,
    /// Each case's place in `values`.
    pub of_case: Vec<usize>,
    /// Whether the criteria apply in each group.
    pub is_judged: bool,
    /// Whether the bands were chosen here rather than by the user.
    default_bands: bool,
    /// The cases whose cell fits no band.
    outside_bands: u32,
    /// The groups that go by a number, as their value could identify someone.
    unnamed: u32,
}

impl Levels {
    /// The protocol's subgroup columns, then those that only its criteria name.
    pub fn all(cohort: &Cohort, protocol: &Protocol) -> Result<Vec<Self>, Refusal> {
        let mut all: Vec<Self> = Vec::new();
        for column in protocol.subgroups.iter().map(|plan| &plan.column).chain(&protocol.in_each) {
            if all.iter().all(|known| !known.column.eq_ignore_ascii_case(column)) {
                let is_judged = protocol.in_each.iter().any(|judged| judged.eq_ignore_ascii_case(column));
                all.push(Self { is_judged, ..Self::of(cohort, column, protocol)? });
            }
        }
        Ok(all)
    }

    fn of(cohort: &Cohort, column: &str, protocol: &Protocol) -> Result<Self, Refusal> {
        let cells = match (cohort.column(column), column.split_once('+')) {
            (Err(_), Some((first, rest))) => {
                return Self::of(cohort, first.trim(), protocol)?
                    .crossed(Self::of(cohort, rest.trim(), protocol)?, column);
            }
            (cells, _) => cells?,
        };
        let numbers: Vec<Option<f64>> = cells.iter().map(|cell| quantity(cell)).collect();
        let plan = protocol.subgroups.iter().find(|plan| plan.column.eq_ignore_ascii_case(column));
        match plan.map(|plan| &plan.bands).filter(|bands| !bands.is_empty()) {
            Some(_) if numbers.iter().all(Option::is_none) => {
                let problem = format!("\"{column}\" holds no numbers.");
                Err(Refusal::setting("bands", problem, "Remove its bands, or choose a numeric column."))
            }
            Some(bands) => Self::banded(column, &cells, &numbers, bands),
            None if is_measurement(&cells, &numbers) => {
                let bands = bands_for(column, numbers.iter().flatten().copied().collect())?;
                Ok(Self { default_bands: true, ..Self::banded(column, &cells, &numbers, &bands)? })
            }
            None => Self::named(cohort, column, &cells),
        }
    }

    /// Groups the cases by a key, in the order of the keys.
    fn keyed<K: Ord + Copy>(
        column: &str,
        keys: Vec<K>,
        label: impl Fn(K) -> String,
    ) -> Result<Self, Refusal> {
        let sorted: Vec<K> = keys.iter().copied().collect::<BTreeSet<_>>().into_iter().collect();
        if sorted.len() > MAX_SUBGROUP_LEVELS {
            let problem = format!(
                "\"{column}\" has {} different values; the limit is {MAX_SUBGROUP_LEVELS}.",
                sorted.len()
            );
            return Err(Refusal::setting(
                "subgroups",
                problem,
                "Choose a column with fewer, such as sex, site or view.",
            ));
        }
        Ok(Self {
            column: column.to_owned(),
            of_case: keys.iter().map(|key| sorted.partition_point(|known| known < key)).collect(),
            values: sorted.into_iter().map(label).collect(),
            ..Self::default()
        })
    }

    fn banded(
        column: &str,
        cells: &[String],
        numbers: &[Option<f64>],
        edges: &[f64],
    ) -> Result<Self, Refusal> {
        let (outside, blank) = (edges.len() + 1, edges.len() + 2);
        let band = |(cell, number): (&String, &Option<f64>)| match *number {
            Some(number) => edges.partition_point(|&edge| edge <= number),
            None if cell.is_empty() => blank,
            None => outside,
        };
        let bands: Vec<usize> = cells.iter().zip(numbers).map(band).collect();
        let outside_bands = bands.iter().filter(|&&band| band == outside).count() as u32;
        let label = |band: usize| match band {
            _ if band == blank => BLANK.to_owned(),
            _ if band == outside => NO_BAND.to_owned(),
            _ => band_name(edges, band),
        };
        Ok(Self { outside_bands, ..Self::keyed(column, bands, label)? })
    }

    fn named(cohort: &Cohort, column: &str, cells: &[String]) -> Result<Self, Refusal> {
        let pairs: BTreeSet<(&str, u32)> =
            cells.iter().map(String::as_str).zip(cohort.patients.iter().copied()).collect();
        let mut patients: BTreeMap<&str, u32> = BTreeMap::new();
        pairs
            .iter()
            .filter(|(cell, _)| !cell.is_empty())
            .for_each(|(cell, _)| *patients.entry(cell).or_default() += 1);
        if identifies(column, &patients.values().copied().collect::<Vec<_>>()) {
            return Err(identifying(column));
        }
        let keys = cells.iter().map(|cell| (cell.is_empty(), cell.as_str())).collect();
        let mut levels =
            Self::keyed(column, keys, |(is_blank, cell)| if is_blank { BLANK } else { cell }.to_owned())?;
        // If one value is a day, the others are too, however they are spelt.
        let are_plain = patients.keys().all(|value| has_few_digits(column, value));
        for (label, (value, &count)) in levels.values.iter_mut().zip(&patients) {
            if !(are_plain && is_common(value, count)) {
                levels.unnamed += 1;
                *label = format!("(group {})", levels.unnamed);
            }
        }
        Ok(levels)
    }

    fn crossed(self, other: Self, column: &str) -> Result<Self, Refusal> {
        let keys = self.of_case.iter().copied().zip(other.of_case.iter().copied()).collect();
        Ok(Self {
            default_bands: self.default_bands || other.default_bands,
            outside_bands: self.outside_bands + other.outside_bands,
            unnamed: self.unnamed + other.unnamed,
            ..Self::keyed(column, keys, |(own, second)| {
                format!("{}+{}", self.values[own], other.values[second])
            })?
        })
    }

    /// What there is to say of how the groups were made. `column` is their place in the evaluation.
    pub fn concerns(&self, column: usize) -> impl Iterator<Item = (Severity, Concern)> {
        let (cases, groups) = (self.outside_bands, self.unnamed);
        [
            self.default_bands.then_some((Severity::Note, Concern::DefaultBands { column })),
            (cases > 0).then_some((Severity::Warning, Concern::OutsideBands { column, cases })),
            (groups > 0).then_some((Severity::Warning, Concern::UnnamedGroups { column, groups })),
        ]
        .into_iter()
        .flatten()
    }
}

fn identifying(column: &str) -> Refusal {
    let problem = format!(
        "\"{column}\" identifies patients, as a name, a number or a date does, so it cannot form subgroups."
    );
    Refusal::setting(
        "subgroups",
        problem,
        "Choose a column of categories, such as sex, site or month, or give it bands of your own.",
    )
}

fn is_measurement(cells: &[String], numbers: &[Option<f64>]) -> bool {
    let distinct: BTreeSet<u64> = numbers.iter().flatten().map(|value| value.to_bits()).collect();
    let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
    distinct.len() > MOST_CODES && numbers.iter().flatten().count() * 2 > filled
}

/// Age bands, or the round numbers nearest to the quartiles: a quartile itself is a patient's own value.
fn bands_for(column: &str, mut numbers: Vec<f64>) -> Result<Vec<f64>, Refusal> {
    if are_serial(column, &numbers) {
        return Err(identifying(column));
    }
    if words(column).iter().any(|word| word == "age" || word == "patientage") {
        return Ok(AGE_BANDS.to_vec());
    }
    numbers.arrange_by(f64::total_cmp);
    let quartile = |quarter: usize| numbers[(numbers.len() * quarter / 4).min(numbers.len() - 1)];
    let spread =
        if quartile(3) > quartile(1) { quartile(3) - quartile(1) } else { quartile(4) - quartile(0) };
    let power = libm::floor(libm::log10(spread / 2.0));
    let round = |value: f64| {
        format!("{}e{power}", libm::round(value / libm::pow(10.0, power))).parse().unwrap_or(value)
    };
    let mut edges: Vec<f64> = (1..4).map(|quarter| round(quartile(quarter))).collect();
    edges.dedup();
    Ok(edges)
}

fn band_name(edges: &[f64], band: usize) -> String {
    match (band.checked_sub(1).map(|below| edges[below]), edges.get(band)) {
        (Some(from), Some(to)) => format!("{from} to under {to}"),
        (Some(from), None) => format!("{from} or more"),
        (None, _) => format!("under {}", edges[0]),
    }
}
