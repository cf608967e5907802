//! The training list and shortcuts.

use cxr_cohort::{Cohort, Inputs, TrainingClass, assemble};

use crate::files::{inputs, join, reading, source};

fn trained_on(training: &str) -> Cohort {
    let truth = source("truth.csv", "image,patient,Edema,Mass / test/a.png,007,1,0 / test/b.png,8,0,1");
    let (scores, training) =
        (source("model.csv", "image,Edema,Mass / a,0.9,0.2 / b,0.3,0.8"), source("train.csv", training));
    assemble(&Inputs { training: Some(&training), ..inputs(&truth, &[&scores]) }, &reading("")).unwrap()
}

#[test]
fn overlap_is_counted_where_it_can_be_checked() {
    let cases = [
        ("image,patient / train/A.PNG,1 / c.png,7 / b.jpg,2", Some(1), Some(1)),
        ("image,patient,split / a.png,7,val / c.png,9,train", Some(0), Some(0)),
        ("b.png / c.png", None, Some(1)),
        ("patient_id / 8 / 9", Some(1), None),
    ];
    for (training, patients, files) in cases {
        let cohort = trained_on(training);
        assert_eq!(
            (cohort.leakage.shared_patients, cohort.leakage.shared_files),
            (patients, files),
            "{training}"
        );
        assert_eq!(cohort.warnings.len() as u32, patients.unwrap_or(0) + files.unwrap_or(0));
    }
}

#[test]
fn training_prevalence_comes_from_any_layout() {
    let counts = |positives, labelled| TrainingClass { positives, labelled };
    assert_eq!(trained_on("image,edema / c,1 / d,0 / e,-1").training.unwrap(), [counts(1, 2), counts(0, 0)]);
    assert_eq!(
        trained_on("image,findings / c,Mass|Hernia / d,No Finding").training.unwrap(),
        [counts(0, 2), counts(1, 2)]
    );
}

#[test]
fn a_column_that_predicts_the_label_is_named() {
    // "portable" is wrong for 2 of the 10 positives, which is exactly 0.9; "ward" is wrong for 3.
    let row = |at: usize| {
        format!(
            " / c{at},{},{},{},{},0.5",
            u8::from(at < 10),
            u8::from(at < 8),
            if at < 7 { "A" } else { "B" },
            at < 10
        )
    };
    let text =
        (0..20).map(row).fold("id,label,portable,ward,Pneumonia,score".to_owned(), |text, row| text + &row);
    let shortcuts = join(&text, "same", &reading("")).unwrap().leakage.shortcuts;
    let found: Vec<_> =
        shortcuts.iter().map(|shortcut| (shortcut.column.as_str(), shortcut.balanced_accuracy)).collect();
    assert_eq!(found, [("portable", 0.9)]);
}
