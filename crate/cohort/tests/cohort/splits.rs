//! Splits by patient.

use std::collections::BTreeSet;

use cxr_cohort::{MonteCarlo, SplitPart, SplitPlan, SplitRow, split, split_csv};

use crate::files::{lines, reading, source};

/// Twenty patients with two images each. The odd ones have one positive image.
fn split_twenty(plan: SplitPlan) -> Result<Vec<SplitRow>, cxr_cohort::InputError> {
    let row = |at: usize| format!(" / i{at},p{:02},{}", at / 2, u8::from(at % 4 == 3));
    split(
        &source(
            "truth.csv",
            &(0..40).rev().map(row).fold("id,patient,label".to_owned(), |text, row| text + &row),
        ),
        &reading(""),
        &plan,
    )
}

fn patients(rows: &[SplitRow], keep: impl Fn(&SplitRow) -> bool) -> BTreeSet<&str> {
    rows.iter().filter(|row| keep(row)).map(|row| row.patient.as_str()).collect()
}

/// Expected from CPython: `random.Random(7)` shuffles the even ids and then the odd, and `round(2.5)` is 2.
#[test]
fn the_shuffle_is_pythons() {
    let rows = split_twenty(SplitPlan { seed: 7, train_fraction: 0.25, monte_carlo: None }).unwrap();
    let training = patients(&rows, |row| row.split == SplitPart::Train);
    assert_eq!(training, "p03 p05 p06 p16".split(' ').collect());
    assert!(training.is_disjoint(&patients(&rows, |row| row.split == SplitPart::Val)));
}

#[test]
fn resamples_have_a_set_number_of_patients() {
    let plan = |positive_patients| SplitPlan {
        monte_carlo: Some(MonteCarlo { resamples: 8, positive_patients, negative_patients: 1 }),
        ..SplitPlan::default()
    };
    let rows = split_twenty(plan(4)).unwrap();
    let drawn = |number| patients(&rows, |row| row.resample == Some(number) && row.split == SplitPart::Val);
    let positive = patients(&rows, |row| row.label == "1");
    assert!(
        (1..=8).all(|number| drawn(number).len() == 5 && drawn(number).intersection(&positive).count() == 4)
    );
    assert_ne!(drawn(1), drawn(2));
    assert!(split_csv(&rows).starts_with("id,patient,label,split,resample\n"));
    assert!(split_twenty(plan(11)).unwrap_err().problem.contains("11 positive patients"));
}

#[test]
fn several_findings_are_written_as_a_list() {
    let rows =
        split(&source("truth.csv", "id,Mass,Edema / =a,1,1 / b,0,0"), &reading(""), &SplitPlan::default())
            .unwrap();
    assert_eq!(
        split_csv(&rows),
        lines("id,patient,label,split / '=a,'=a,Edema|Mass,train / b,b,No Finding,train")
    );
}
