//! What a subgroup may be called. Labels go into everything that is shared, so this is decided here, once.

/// A value that fewer patients share could be one patient's own.
const FEWEST_PATIENTS: u32 = 3;

/// With up to this many values, a column is a list of categories however few the patients.
const FEW_VALUES: usize = 4;

/// Words of a heading which say that its values are people's own.
const PERSONAL: &str = "surname forename lastname firstname familyname givenname fullname initials nachname vorname nom prenom \
    apellido dob birthdate birthday mrn nhs ssn accession phone telephone email address postcode zip zipcode";

/// Whether a column tells patients apart rather than groups them. `patients` is by value.
pub(super) fn identifies(heading: &str, patients: &[u32]) -> bool {
    let in_rare: u32 = patients.iter().filter(|&&count| count < FEWEST_PATIENTS).sum();
    is_personal(heading) || (patients.len() > FEW_VALUES && 2 * in_rare > patients.iter().sum())
}

fn is_personal(heading: &str) -> bool {
    let words = words(heading);
    let joined = words.concat();
    joined == "name"
        || PERSONAL
            .split_whitespace()
            .any(|personal| joined == personal || words.iter().any(|word| word == personal))
}

/// Whether a column's numbers are serial numbers, ids or days, of which even a quartile is someone's own.
pub(super) fn are_serial(heading: &str, numbers: &[f64]) -> bool {
    let long = numbers.iter().filter(|number| number.fract() == 0.0 && number.abs() >= 1e4).count();
    is_personal(heading) || 2 * long > numbers.len()
}

/// Whether a value may be shown, given the patients who share it.
pub(super) fn is_common(value: &str, patients: u32) -> bool {
    patients >= FEWEST_PATIENTS || value.chars().count() <= 2
}

/// Whether a value has too few digits to spell a day or an id, in any language or order. A year, a month, a
/// range and a version have.
pub(crate) fn has_few_digits(heading: &str, value: &str) -> bool {
    let runs: Vec<&str> = value.split(|c: char| !c.is_numeric()).filter(|run| !run.is_empty()).collect();
    let is_version = value.starts_with(['v', 'V']) && value[1..].starts_with(|c: char| c.is_numeric());
    let names_version = words(heading).iter().any(|word| word.ends_with("version"));
    match runs[..] {
        _ if runs.iter().any(|run| run.chars().count() > 4) => false,
        [] | [_] => true,
        // With a word for the month, two numbers are a day and a year.
        [first, second] => {
            let leading = words(value.trim_end_matches(|c: char| !c.is_numeric()));
            let has_word = leading.iter().any(|word| {
                word.chars().count() > 2 && !["under", "age", "aged", "version"].contains(&&**word)
            });
            is_version
                || !has_word
                || ![first, second].iter().any(|run| run.parse().is_ok_and(|day: u32| day <= 31))
        }
        _ => {
            is_version
                || (names_version && runs.iter().all(|run| run.len() < 4) && !value.contains(['/', '-']))
        }
    }
}

pub(super) fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_day_or_id_has_few_digits() {
        let days = "2020-03-14|14/03/20|20200314|March 14, 2020|14-Mar-20|14. 5. 2020|14 mai 2020|43965|2020年5月14日|١٤/٠٥/٢٠٢٠|Z900037";
        let others =
            "2020-03|March 2020|2020-Q1|40 to under 65|18-39 years|age 18-39|v5.7.2|PA|DRX-3500|Ward 12";
        for (values, expected) in [(days, false), (others, true)] {
            values
                .split('|')
                .for_each(|value| assert_eq!(super::has_few_digits("x", value), expected, "{value}"));
        }
        assert!(super::has_few_digits("model version", "5.7.2"));
    }
}
