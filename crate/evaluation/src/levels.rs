//! A column's values as subgroups: words as they are, numbers in bands.

use std::collections::BTreeSet;

use cxr_cohort::Cohort;

use crate::limits::MAX_SUBGROUP_LEVELS;
use crate::protocol::SubgroupPlan;
use crate::refusal::Refusal;

const BLANK: &str = "(blank)";
const AGE_BANDS: [f64; 4] = [18.0, 40.0, 65.0, 80.0];
/// A numeric column with more values than this is a measurement, not a code.
const MOST_CODES: usize = 20;

/// The subgroups of one column.
pub(crate) struct Levels {
    pub column: String,
    pub values: Vec<String>,
    /// Each case's place in `values`.
    pub of_case: Vec<usize>,
    /// Whether the bands were chosen here rather than by the user.
    pub default_bands: bool,
}

impl Levels {
    pub fn of(cohort: &Cohort, plan: &SubgroupPlan) -> Result<Self, Refusal> {
        let cells = cohort.column(&plan.column)?;
        let numbers: Vec<Option<f64>> = cells.iter().map(|cell| number(cell)).collect();
        let default_bands = plan.bands.is_empty() && is_measurement(&cells, &numbers);
        let bands = if default_bands { bands_for(&plan.column, &numbers) } else { plan.bands.clone() };
        if !bands.is_empty() && numbers.iter().all(Option::is_none) {
            let problem = format!("\"{}\" holds no numbers.", plan.column);
            return Err(Refusal::setting("bands", problem, "Remove its bands, or choose a numeric column."));
        }

        // Sorting the keys puts bands in their order, then words, then blanks.
        let key = |(cell, number): (&String, &Option<f64>)| match number.filter(|_| !bands.is_empty()) {
            Some(number) => {
                let band = bands.partition_point(|&edge| edge <= number);
                (band, band_name(&bands, band))
            }
            None if cell.is_empty() => (usize::MAX, BLANK.to_owned()),
            None => (bands.len() + 1, cell.clone()),
        };
        let keys: Vec<(usize, String)> = cells.iter().zip(&numbers).map(key).collect();
        let sorted: Vec<&(usize, String)> = keys.iter().collect::<BTreeSet<_>>().into_iter().collect();
        if sorted.len() > MAX_SUBGROUP_LEVELS {
            return Err(Refusal::setting(
                "subgroups",
                format!(
                    "\"{}\" has {} different values; the limit is {MAX_SUBGROUP_LEVELS}.",
                    plan.column,
                    sorted.len()
                ),
                "Choose a column with fewer, such as sex, site or view.",
            ));
        }
        Ok(Self {
            column: plan.column.clone(),
            of_case: keys.iter().map(|key| sorted.partition_point(|&known| known < key)).collect(),
            values: sorted.into_iter().map(|(_, value)| value.clone()).collect(),
            default_bands,
        })
    }

    /// Which cases have one value.
    pub fn cases(&self, level: usize) -> Vec<bool> {
        self.of_case.iter().map(|&own| own == level).collect()
    }
}

/// A plain number, one with a decimal comma, or an age as DICOM writes it (058Y).
fn number(cell: &str) -> Option<f64> {
    let per_year = [('Y', 1.0), ('M', 12.0), ('W', 365.25 / 7.0), ('D', 365.25)];
    let age = per_year
        .iter()
        .find_map(|&(unit, per)| Some((cell.strip_suffix(unit).filter(|n| n.len() == 3)?, per)));
    let (digits, per) = age.unwrap_or((cell, 1.0));
    // 1,250 may be a thousand or one and a quarter.
    if digits.rsplit_once(',').is_some_and(|(_, after)| after.len() == 3) {
        return None;
    }
    digits.replace(',', ".").parse::<f64>().ok().filter(|value| value.is_finite()).map(|value| value / per)
}

fn is_measurement(cells: &[String], numbers: &[Option<f64>]) -> bool {
    let distinct: BTreeSet<u64> = numbers.iter().flatten().map(|value| value.to_bits()).collect();
    let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
    distinct.len() > MOST_CODES && numbers.iter().flatten().count() * 2 > filled
}

fn bands_for(column: &str, numbers: &[Option<f64>]) -> Vec<f64> {
    let name = column.to_lowercase();
    if name.split(|c: char| !c.is_alphabetic()).any(|word| word == "age" || word == "patientage") {
        return AGE_BANDS.to_vec();
    }
    let mut sorted: Vec<f64> = numbers.iter().flatten().copied().collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let mut quartiles: Vec<f64> = (1..4).map(|quarter| sorted[sorted.len() * quarter / 4]).collect();
    quartiles.dedup();
    quartiles
}

fn band_name(edges: &[f64], band: usize) -> String {
    match (band.checked_sub(1).map(|below| edges[below]), edges.get(band)) {
        (Some(from), Some(to)) => format!("{from} to under {to}"),
        (Some(from), None) => format!("{from} or more"),
        (None, _) => format!("under {}", edges[0]),
    }
}
