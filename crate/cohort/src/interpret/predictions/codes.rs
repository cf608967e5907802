//! Numbers such as -1 or 999 that stand for no score, and would make the others look like logits.

use cxr_sort::Arrange;
use cxr_table::is_all_one_digit;

/// With fewer other values, a -1 could as well be one of them.
const FEWEST_BESIDE_CODE: usize = 8;
const MOST_CODES: usize = 4;

/// What some odd values among the scores are.
#[derive(Debug, PartialEq)]
pub(super) enum Codes {
    /// The other values are all 1, so -1 is "no".
    No,
    /// The other values are decisions, so -1 is "uncertain".
    Uncertain,
    Failures(Vec<f64>),
    /// Failures, or the lowest grades of a scale.
    Doubtful(Vec<f64>),
}

/// Finds the few whole numbers that lie outside a scale which all other values keep to.
pub(super) fn find(values: impl Iterator<Item = f64> + Clone, fits_unit: fn(f64) -> bool) -> Option<Codes> {
    let outside = |fits: &dyn Fn(f64) -> bool, is_code: &dyn Fn(f64) -> bool| {
        let mut codes = Vec::new();
        for value in values.clone().filter(|&value| !fits(value)) {
            if !codes.contains(&value) {
                codes.push(value);
                if codes.len() > MOST_CODES || value.fract() != 0.0 || !is_code(value) {
                    return None;
                }
            }
        }
        codes.arrange_by(f64::total_cmp);
        Some(codes)
    };
    let codes = outside(&fits_unit, &|value| value < 0.0 || (value >= 9.0 && is_all_one_digit(value)))
        .or_else(|| {
            outside(&|value| (0.0..=100.0).contains(&value), &|value| value < 0.0 || is_all_one_digit(value))
        })
        .or_else(|| {
            outside(&|value| value.abs() < 99.0, &|value| value.abs() > 100.0 && is_all_one_digit(value))
        })
        .filter(|codes| !codes.is_empty())?;
    let others = values.filter(|value| !codes.contains(value));
    let highest = others.clone().reduce(f64::max)?;
    let are_grades = highest <= 10.0 && others.clone().all(|value| value.fract() == 0.0);
    let are_far = codes.iter().all(|code| code.abs() >= 99.0);
    let are_few = others.clone().count() < FEWEST_BESIDE_CODE;
    Some(match codes[..] {
        [-1.0] if others.clone().all(|value| value == 1.0) => Codes::No,
        [-1.0] if are_grades && highest <= 1.0 => Codes::Uncertain,
        // Grades from 0 to 9, or from 0 to 99 in a small file, need not hold every value between.
        [.., last] if last > 0.0 && last < 100.0 && (are_few || are_grades) => Codes::Doubtful(codes),
        _ if are_far || !(are_grades || are_few) => Codes::Failures(codes),
        [_] if highest <= 1.0 || highest > 10.0 || !are_few => Codes::Doubtful(codes),
        _ => return None,
    })
}
