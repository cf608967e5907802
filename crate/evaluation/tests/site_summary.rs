//! A count that a site summary hides cannot be worked out from it.
//!
//! Each test plays someone who has the file and this program, knows that no patient has two cases, and tries every
//! table. A table fits if some cases with those counts give the very same file.

use std::collections::{BTreeMap, BTreeSet};

use cxr_cohort::{Inputs, PredictionSource, Source};
use cxr_evaluation::pool::{PoolPlan, site_summary};
use cxr_evaluation::{Depth, Protocol, StepOutcome, Study};
use serde_json::Value;

/// tp, fn, fp and tn.
type Table = [u32; 4];

fn outcome(truth: &str, scores: &str, protocol: &Protocol, minimum: u32) -> StepOutcome {
    let [truth, scores] = [truth, scores].map(|text| Source::open("table.csv", text.as_bytes()).unwrap());
    let predictions = vec![PredictionSource { source: &scores, stated: None }];
    let inputs = Inputs { truth: &truth, predictions, training: None, image_index: None };
    let evaluation = Study::new(&inputs, protocol, None).unwrap().evaluate(Depth::Points);
    let plan = PoolPlan { minimum: Some(minimum), ..PoolPlan::default() };
    site_summary(&evaluation, &plan).unwrap()
}

fn summary(truth: &str, scores: &str, protocol: &Protocol, minimum: u32) -> String {
    outcome(truth, scores, protocol, minimum).files.remove(0).text
}

/// Cases with these counts at 0.5. Of the pairs that the threshold leaves open, `ordered` have the positive on top.
fn cases([tp, missed, fp, tn]: Table, mut ordered: u32) -> Vec<(u8, f64)> {
    let mut cases = Vec::new();
    for (positives, negatives, floor) in [(tp, fp, 0.5), (missed, tn, 0.0)] {
        let score = |place: f64| floor + 0.49 * (place + 1.0) / f64::from(negatives + 1);
        cases.extend((0..negatives).map(|place| (0, score(place.into()))));
        for _ in 0..positives {
            let beaten = ordered.min(negatives);
            ordered -= beaten;
            cases.push((1, score(f64::from(beaten) - 0.5)));
        }
    }
    cases
}

/// The summary of one finding.
fn file(table: Table, ordered: u32, minimum: u32) -> String {
    let (mut truth, mut scores) = ("id,Edema\n".to_owned(), "id,Edema\n".to_owned());
    for (at, (label, score)) in cases(table, ordered).into_iter().enumerate() {
        truth += &format!("c{at},{label}\n");
        scores += &format!("c{at},{score}\n");
    }
    summary(&truth, &scores, &Protocol::default(), minimum)
}

fn open_pairs([tp, missed, fp, tn]: Table) -> u32 {
    tp * fp + missed * tn
}

fn first_class(file: &str) -> Value {
    serde_json::from_str::<Value>(file).unwrap()["classes"][0].take()
}

fn all_tables(cases: u32) -> impl Iterator<Item = Table> {
    let splits = (0..=cases).flat_map(move |tp| (0..=cases - tp).map(move |missed| (tp, missed)));
    splits.flat_map(move |(tp, missed)| {
        (0..=cases - tp - missed).map(move |fp| [tp, missed, fp, cases - tp - missed - fp])
    })
}

/// Whether some ranking of cases with these counts gives this file. Only rankings near its AUROC are worth trying.
fn fits(table: Table, wanted: &str, minimum: u32) -> bool {
    let ([tp, missed, fp, tn], open) = (table, open_pairs(table));
    let band = &first_class(wanted)["auroc"];
    let Some((from, to)) = band["from"].as_f64().zip(band["to"].as_f64()) else {
        // Scores of two values give any table, and no AUROC.
        return [open, 0].iter().any(|&ordered| file(table, ordered, minimum) == wanted)
            || two_values(table, minimum) == wanted;
    };
    let auroc = |ordered: u32| f64::from(tp * tn + ordered) / f64::from((tp + missed) * (fp + tn));
    let near = (0..=open).filter(|&ordered| (from - 1e-9..=to + 1e-9).contains(&auroc(ordered)));
    near.take(4).any(|ordered| file(table, ordered, minimum) == wanted)
}

fn two_values(table: Table, minimum: u32) -> String {
    let rows = Vec::from_iter(cases(table, 0).into_iter().enumerate());
    let truth: String = rows.iter().map(|(at, case)| format!("c{at},{}\n", case.0)).collect();
    let scores: String =
        rows.iter().map(|(at, case)| format!("c{at},0.{}\n", if case.1 < 0.5 { 2 } else { 8 })).collect();
    summary(&format!("id,Edema\n{truth}"), &format!("id,Edema\n{scores}"), &Protocol::default(), minimum)
}

/// For each of the four counts, the values that it has in these tables.
fn values(tables: &[Table]) -> [BTreeSet<u32>; 4] {
    [0, 1, 2, 3].map(|at| tables.iter().map(|table| table[at]).collect())
}

#[test]
fn every_value_of_a_hidden_count_fits_the_counts_that_are_shown() {
    let (minimum, mut by_file) = (3, BTreeMap::<String, Vec<Table>>::new());
    all_tables(14).for_each(|table| by_file.entry(two_values(table, minimum)).or_default().push(table));
    let mut with_ranges = 0;
    for (file, tables) in &by_file {
        let (counts, fitting) = (&first_class(file)["counts"], values(tables));
        for (key, fitting) in ["tp", "fn", "fp", "tn"].into_iter().zip(fitting) {
            if counts[key]["from"] == 0 {
                with_ranges += 1;
                assert_eq!(Vec::from_iter(fitting), [0, 1, 2], "{key} in {file}");
            } else {
                assert!(
                    fitting.len() >= 3 || fitting.iter().all(|&value| value >= minimum),
                    "{key} in {file}"
                );
            }
        }
    }
    assert!(with_ranges > 50, "{with_ranges}");
}

#[test]
fn three_values_or_more_fit_the_auroc_too() {
    let mut with_auroc = 0;
    for table in
        [[20, 0, 20, 20], [10, 9, 0, 60], [30, 1, 12, 40], [12, 4, 3, 45], [2, 15, 14, 50], [25, 8, 30, 5]]
    {
        let cases: u32 = table.iter().sum();
        // The extreme rankings are those at which an AUROC says most about the table.
        for part in [0, 1, 10, 19, 20] {
            let wanted = file(table, open_pairs(table) * part / 20, 10);
            let class = first_class(&wanted);
            with_auroc += u32::from(class["auroc"].is_object());
            assert!(
                ["sensitivity", "specificity", "auroc_se"].iter().all(|key| class[key].is_null()),
                "{wanted}"
            );
            let is_shown = |other: &Table| {
                let cells = ["tp", "fn", "fp", "tn"].map(|key| &class["counts"][key]);
                cells.iter().zip(other).all(|(cell, &count)| match cell.as_u64() {
                    Some(shown) => shown == u64::from(count),
                    None => (cell["from"].as_u64()..=cell["to"].as_u64()).contains(&Some(u64::from(count))),
                })
            };
            let fitting: Vec<Table> =
                all_tables(cases).filter(is_shown).filter(|&other| fits(other, &wanted, 10)).collect();
            for (at, values) in values(&fitting).iter().enumerate().filter(|(at, _)| table[*at] < 10) {
                assert!(
                    values.contains(&table[at]) && values.len() >= 3,
                    "{values:?} for count {at} of {wanted}"
                );
            }
        }
    }
    assert!(with_auroc >= 15, "{with_auroc}");
}

/// The files of cohorts that differ only in how many of 30 spare cases are misses of B rather than true negatives.
/// A row is the truth of A and B, and then their scores.
fn files_by_misses(protocol: &Protocol, others: &[(usize, [u8; 2], [f64; 2])]) -> BTreeSet<String> {
    let of_misses = |misses: usize| {
        let spare = [(misses, [0, 1], [0.2, 0.2]), (30 - misses, [0, 0], [0.2, 0.2])];
        let rows =
            others.iter().chain(&spare).flat_map(|(count, labels, scores)| vec![(labels, scores); *count]);
        let (mut truth, mut scores) = ("id,A,B\n".to_owned(), "id,A,B\n".to_owned());
        for (at, ([a, b], [first, second])) in rows.enumerate() {
            truth += &format!("c{at},{a},{b}\n");
            scores += &format!("c{at},{first},{second}\n");
        }
        summary(&truth, &scores, protocol, 10)
    };
    (0..10).map(of_misses).collect()
}

/// No case has both findings, so their positives add up to those of "either".
const APART: [(usize, [u8; 2], [f64; 2]); 5] = [
    (20, [1, 0], [0.7, 0.2]),
    (12, [1, 0], [0.2, 0.2]),
    (15, [0, 0], [0.7, 0.2]),
    (25, [0, 1], [0.2, 0.7]),
    (11, [0, 0], [0.2, 0.7]),
];

#[test]
fn a_finding_that_is_given_in_full_says_nothing_of_another() {
    let files = files_by_misses(&Protocol::default(), &APART);
    assert_eq!(files.len(), 1, "{files:#?}");
    assert_eq!(first_class(files.first().unwrap())["counts"]["tn"], 66);
}

#[test]
fn a_combined_finding_is_not_given_beside_members_that_could_be_subtracted_from_it() {
    let mut protocol = Protocol::default();
    protocol.decide.any.insert("either".into(), vec!["A".into(), "B".into()]);
    for file in files_by_misses(&protocol, &APART) {
        let file: Value = serde_json::from_str(&file).unwrap();
        let given = file["classes"].as_array().unwrap().iter().filter(|class| class["counts"].is_object());
        assert_eq!(Vec::from_iter(given.map(|class| class["name"].as_str())), [Some("either")]);
    }
}

#[test]
fn of_classes_that_exclude_each_other_one_keeps_its_counts() {
    // Only the last class has a small count, which the other two would give: its positives are all the rest.
    let confusion = [[30, 12, 11], [13, 30, 10], [2, 3, 30]];
    let (mut truth, mut scores) = ("id,label\n".to_owned(), "id,a,b,c\n".to_owned());
    for (label, called) in (0..9).map(|cell| (cell / 3, cell % 3)) {
        for at in 0..confusion[label][called] {
            let row = [0, 1, 2].map(|class| if class == called { "0.8" } else { "0.1" }).join(",");
            truth += &format!("c{label}{called}-{at},{}\n", ["a", "b", "c"][label]);
            scores += &format!("c{label}{called}-{at},{row}\n");
        }
    }
    let with_counts =
        |minimum| summary(&truth, &scores, &Protocol::default(), minimum).matches("\"counts\"").count();
    assert_eq!([10, 5].map(with_counts), [1, 3]);
}

/// The numbers and digests in a value.
fn figures(value: &Value) -> Vec<String> {
    match value {
        Value::Number(number) => vec![number.as_f64().unwrap().to_string()],
        Value::String(text) if text.len() == 64 => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(figures).collect(),
        Value::Object(fields) => {
            fields.iter().filter(|(name, _)| *name != "checksum").flat_map(|(_, own)| figures(own)).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn the_document_shows_every_number_of_the_file() {
    let (mut truth, mut scores) = ("id,patient,A,B\n".to_owned(), "id,A,B\n".to_owned());
    for (at, (a, b)) in
        cases([40, 21, 33, 106], 2000).into_iter().zip(cases([57, 4, 19, 120], 900)).enumerate()
    {
        truth += &format!("c{at},p{},{},{}\n", at % 150, a.0, b.0);
        scores += &format!("c{at},{},{}\n", a.1, b.1);
    }
    let StepOutcome { document, json, .. } = outcome(&truth, &scores, &Protocol::default(), 10);
    let (shown, figures) = (document.to_text(), figures(&serde_json::from_str(&json).unwrap()));
    assert!(figures.len() > 25, "{json}");
    for figure in figures {
        assert!(shown.contains(&figure), "{figure} is not in {shown}");
    }
}
