//! The values of flags, parsed into the protocol's own types.

use cxr_evaluation::{Criterion, FrequencyBands, from_json_value};
use cxr_stats::{Bound, Metric};
use serde::de::DeserializeOwned;

/// A word of one of the protocol's enums, with hyphens or underscores.
pub fn word<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    from_json_value(text.trim().to_lowercase().replace('-', "_").into())
}

/// `NAME=VALUE`. The name may itself hold `=`.
pub fn pair(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.rsplit_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

/// `NAME=WORD`.
pub fn named_word<T: DeserializeOwned>(text: &str) -> Result<(String, T), String> {
    let (name, value) = pair(text)?;
    Ok((name, word(&value)?))
}

/// `NAME=1,2,3`.
pub fn named_numbers(text: &str) -> Result<(String, Vec<f64>), String> {
    let (name, values) = pair(text)?;
    Ok((name, values.split(',').map(number).collect::<Result<_, _>>()?))
}

/// `TAIL,HEAD`.
pub fn frequency_bands(text: &str) -> Result<FrequencyBands, String> {
    let (tail, head) = text.split_once(',').ok_or("expected two prevalences, such as 0.01,0.1")?;
    Ok(FrequencyBands { tail_below: number(tail)?, head_above: number(head)? })
}

/// `X` or `CLASS=X`.
pub fn threshold(text: &str) -> Result<(Option<String>, f64), String> {
    match pair(text) {
        Ok((class, value)) => Ok((Some(class), number(&value)?)),
        Err(_) => Ok((None, number(text)?)),
    }
}

/// `[CLASS:]METRIC>=X` or `[CLASS:]METRIC<=X`.
pub fn criterion(text: &str) -> Result<Criterion, String> {
    let sides = [(">=", Bound::AtLeast), ("<=", Bound::AtMost)];
    let found = sides.into_iter().find_map(|(sign, bound)| Some((text.rsplit_once(sign)?, bound)));
    let ((subject, value), bound) = found.ok_or("expected METRIC>=X or METRIC<=X, in quotes")?;
    let (class, metric) =
        subject.rsplit_once(':').map_or((None, subject), |(class, metric)| (Some(class), metric));
    Ok(Criterion {
        metric: word::<Metric>(metric)?,
        class: class.map(str::to_owned),
        bound,
        value: number(value)?,
    })
}

fn number(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
        .ok_or_else(|| format!("\"{text}\" is not a number"))
}

/// Replaces a protocol's value with a flag's, if the flag was given.
pub fn set<T>(field: &mut T, flag: Option<impl Into<T>>) {
    if let Some(value) = flag {
        *field = value.into();
    }
}

/// Replaces a protocol's list with a repeated flag's, if the flag was given.
pub fn set_list<T>(field: &mut Vec<T>, flag: Vec<T>) {
    if !flag.is_empty() {
        *field = flag;
    }
}
