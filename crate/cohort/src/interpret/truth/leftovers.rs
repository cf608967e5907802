//! Negative is never just what is left over: values of the truth that might mean something else are asked about.

use std::collections::BTreeSet;

use cxr_table::{
    Choice, InputError, Label, alike, are_synonyms, cell, class_key, flat, is_all_one_digit,
    is_negative_output, listed, quoted,
};

use crate::interpret::truth::cases::Truth;
use crate::interpret::truth::classes::Class;
use crate::interpret::truth::labels::Labels;
use crate::read::{LabelWords, keyed};
use crate::reading::{Answer, Each};

/// Keys of words that say neither yes nor no.
const UNCLEAR: &str = "unknown unclear unsure equivocal indeterminate inconclusive borderline doubtful maybe \
    possible probable suspected suspicious pending tbd unread";
/// Keys of words that say yes without naming a finding.
const AFFIRMATIVE: [&str; 2] = ["abnormal", "pathological"];
const DENIALS: [&str; 7] = ["no", "non", "not", "without", "negative", "neg", "absent"];
const MOST_AT_ONCE: usize = 50;

/// Asks about the values that no scored class takes in, where the table does not say that they are negative.
/// `is_output` tells the keys of the outputs, which are findings in their own right.
pub(crate) fn check_leftovers(
    truth: &Truth<'_>,
    classes: &[Class],
    is_output: &dyn Fn(&str) -> bool,
) -> Result<(), InputError> {
    let (labels, reading) = (&truth.labels, truth.columns.reading);
    let members = || classes.iter().flat_map(|class| &class.members).map(|&member| &labels.classes[member]);
    let columns: BTreeSet<usize> = members().map(|own| own.column).collect();
    let told = reading.positive.iter().chain(&reading.negative).chain(&reading.target);
    let told: Vec<String> = told
        .chain(reading.unmatched.keys())
        .chain(reading.class_map.keys())
        .map(|name| keyed(name).0)
        .collect();
    let is_left = |(key, name): &&(String, String)| {
        let is_settled =
            told.contains(key) || is_output(key) || LabelWords::new(reading).mapped(name).is_some();
        !is_settled
            && members().all(|own| own.key != *key)
            && cell::label(name).is_none_or(|own| own == Label::Positive)
    };
    let left: Vec<&(String, String)> = labels.values.iter().filter(is_left).collect();
    let those = |test: &dyn Fn(&str, &str) -> bool| -> Vec<&str> {
        left.iter()
            .filter(|(key, name)| test(key, name))
            .map(|(_, name)| name.as_str())
            .take(MOST_AT_ONCE)
            .collect()
    };
    let ask = |names: &[&str], doubt: &str, mut choices: Vec<Choice>| {
        let table = truth.table();
        let holds = |cell: &str| {
            let is_within =
                |name: &str| name.contains(char::is_alphabetic) && flat(cell).contains(&flat(name));
            names.iter().any(|name| {
                is_within(name) || cell.split(['|', ';', ',', '[', ']']).any(|item| alike(item.trim(), name))
            })
        };
        let rows = (0..table.row_count()).filter(|&row| !names.is_empty() && truth.excluded[row].is_none());
        let mut cells = rows.flat_map(|row| columns.iter().map(move |&column| (row, column)));
        let Some((row, column)) = cells.find(|&(row, column)| holds(table.cell(row, column))) else {
            return Ok(());
        };
        choices.push(Answer::Labels(Each(names, Label::Negative)).choice("Negative"));
        choices
            .push(Answer::Labels(Each(names, Label::Uncertain)).choice("Not known: leave these cases out"));
        choices.extend(all_but_normal(labels).filter(|_| classes.len() == 1 && reading.negative.is_none()));
        Err(table
            .cell_error(row, column, format!("{} {doubt}.", listed(names)), "Say what is meant.")
            .asking(choices))
    };

    let numbers: Vec<f64> = labels.values.iter().filter_map(|(_, name)| cell::number(name)).collect();
    // A 9 among classes numbered up to 13 is one of them.
    let is_code = |value: f64| {
        value < 0.0 || (value >= 7.0 && is_all_one_digit(value) && !numbers.contains(&(value - 3.0)))
    };
    let codes = those(&|key, name| {
        cell::number(name).is_some_and(is_code)
            || UNCLEAR.split(' ').any(|word| word == key)
            || flat(name).is_empty()
            || cell::says_failed(name)
    });
    let positive = (!labels.open).then(|| Answer::Labels(Each(&codes, Label::Positive)).choice("Positive"));
    ask(&codes, "may stand for a missing label", positive.into_iter().collect())?;
    if reading.negative.is_some() || columns.len() > 1 {
        return Ok(());
    }
    let is_said_absent =
        |class: &Class| reading.unmatched.keys().any(|name| class_key(name) == class.keys[0]);
    for class in classes.iter().filter(|class| !is_said_absent(class)) {
        let is_affirmative = |key: &str, name: &str| {
            AFFIRMATIVE.contains(&key)
                || (cell::label(name).is_some() && class.named && numbers.len() < labels.values.len())
        };
        let names = class.members.iter().map(|&at| labels.classes[at].key.as_str());
        let keys: Vec<&str> = class
            .keys
            .iter()
            .map(String::as_str)
            .chain(names)
            .filter(|key| key.parse::<f64>().is_err() && !is_negative_output(key))
            .collect();
        let like = those(&|key, name| {
            (is_affirmative(key, name) && !is_negative_output(&class.keys[0]))
                || keys.iter().any(|own| are_synonyms(own, key) || mentions(name, own))
        });
        let own = labels.classes[class.members[0]].name.as_str();
        let same = Answer::ClassMap(Each(&like, reading.class_map.get(own).map_or(own, String::as_str)));
        let same = same.choice(&format!("Positive for {}", quoted(&class.name)));
        ask(
            &like,
            &format!("may mean {}, and would count as negative for it", quoted(&class.name)),
            vec![same],
        )?;
    }
    Ok(())
}

/// The answer that makes one class of all findings, where the truth has a word for none.
pub(crate) fn all_but_normal(labels: &Labels) -> Option<Choice> {
    let (_, normal) = labels.values.iter().find(|(key, _)| is_negative_output(key))?;
    Some(Answer::Negative(normal).choice(&format!("Everything but {} is positive", quoted(normal))))
}

/// Whether some words of a text spell a class's key, with no denial just before them or as the last word.
fn mentions(text: &str, key: &str) -> bool {
    let words: Vec<String> = text
        .split(|c: char| !c.is_alphanumeric())
        .map(flat)
        .filter(|word| !word.is_empty())
        .take(100)
        .collect();
    let spells = |start: usize| {
        (start..words.len().min(start + 6)).any(|end| {
            let own = words[start..=end].concat();
            own == key || own.strip_suffix('s') == Some(key)
        })
    };
    let is_denial = |word: &String| DENIALS.contains(&word.as_str());
    let is_said =
        |start: usize| spells(start) && !words[start.saturating_sub(1)..start].iter().any(is_denial);
    (0..words.len()).any(is_said) && !words.last().is_some_and(is_denial)
}
