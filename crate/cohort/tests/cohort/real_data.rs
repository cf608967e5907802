//! The published tables, unedited. Counts are from the data's own descriptions, or from pandas.

use std::path::PathBuf;

use cxr_cohort::{
    Cohort, Inputs, LeftOutReason, Reading, ScoreKind, Source, SplitPart, SplitPlan, TableRole, assemble,
    guess_role, read_table, split,
};

use crate::files::{assert_sound, inputs, reading, source};

const COHEN_RULES: &str = r#""dataset": {"when_columns": ["patientid", "finding", "modality"], "id_column": "filename",
    "patient_column": "patientid", "truth_column": "finding", "positive_contains": "COVID-19", "split": {},
    "filters": [{"column": "modality", "value": "X-ray"}, {"column": "finding", "test": "is_not", "value": "todo"}]}"#;

/// The files, or a notice that the test is skipped.
fn open<const N: usize>(paths: [&str; N]) -> Option<[Source; N]> {
    let repository = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folder = repository.join(std::env::var_os("CXR_EVAL_DATA").unwrap_or("../shared/data".into()));
    if !folder.is_dir() {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "no real data: set CXR_EVAL_DATA");
        eprintln!("SKIPPED: no real data; set CXR_EVAL_DATA");
        return None;
    }
    Some(paths.map(|path| Source::open(path, &std::fs::read(folder.join(path)).unwrap()).unwrap()))
}

fn cohort(inputs: &Inputs<'_>, reading: &Reading) -> Cohort {
    assemble(inputs, reading).inspect(assert_sound).unwrap()
}

fn positives(cohort: &Cohort, class: &str) -> usize {
    let class = cohort.classes.iter().position(|name| name == class).unwrap();
    cohort.truth[class].iter().filter(|&&outcome| outcome == Some(true)).count()
}

#[test]
fn the_whole_nih_table_gives_the_chexnet_cohort() {
    let Some([cut, whole, scores]) =
        open(["chexnet/truth.csv", "nih/Data_Entry_2017_v2020.csv.gz", "chexnet/preds.csv"])
    else {
        return;
    };
    let from_cut = cohort(&inputs(&cut, &[&scores]), &reading(""));
    let from_whole = cohort(&inputs(&whole, &[&scores]), &reading(r#""allow_missing":true"#));
    assert_eq!((from_cut.ids.len(), from_cut.patient_ids.len(), from_cut.classes.len()), (22_433, 6_187, 14));
    assert!(from_cut.truth == from_whole.truth && from_cut.predictions == from_whole.predictions);
    assert_eq!(from_whole.ledger.summary.tables[0].count(LeftOutReason::NoPrediction), 89_687);
    assert_eq!(
        [&cut, &whole, &scores].map(guess_role),
        [TableRole::Truth, TableRole::Truth, TableRole::Predictions]
    );
}

#[test]
fn covidx_has_no_overlap_but_a_shortcut() {
    let paths = [
        "covidx/test_COVIDx8B.txt",
        "covidx/train_COVIDx8B.txt",
        "covidx/predictions/covid-tl-pred-DenseNet169-avg-1.csv",
    ];
    let Some([test, train, scores]) = open(paths) else { return };
    assert_eq!(
        assemble(&inputs(&test, &[&scores]), &reading("")).unwrap_err().choices[0].flag,
        "--join-by-order"
    );
    let trained_on = |training| {
        cohort(
            &Inputs { training: Some(training), ..inputs(&test, &[&scores]) },
            &reading(r#""join_by_order":true"#),
        )
    };
    let found = trained_on(&train);
    assert_eq!((found.ids.len(), found.patient_ids.len(), positives(&found, "positive")), (400, 378, 200));
    assert_eq!(
        (found.leakage.training_cases, found.leakage.shared_patients, found.leakage.shared_files),
        (Some(15_952), Some(0), Some(0))
    );
    assert_eq!(
        (found.leakage.shortcuts[0].column.as_str(), found.leakage.shortcuts[0].balanced_accuracy),
        ("source", 1.0)
    );
    assert_eq!(found.training.as_ref().unwrap()[0].positives, 2_158);

    let planted =
        source("train.txt", &format!("other 1 a.png negative x / {} b.png positive x", found.patient_ids[7]));
    assert_eq!(trained_on(&planted).leaked_ids.patients, [found.patient_ids[7].clone()]);
}

#[test]
fn the_cohen_split_is_the_authors() {
    let Some([metadata, manifest]) = open(["cohen/metadata.csv", "pilot/covid_xray_all_manifest.csv"]) else {
        return;
    };
    let rows = split(&metadata, &reading(COHEN_RULES), &SplitPlan::default()).unwrap();
    let theirs = read_table(&manifest).unwrap();
    assert_eq!((rows.len(), theirs.row_count()), (783, 783));
    for (at, row) in rows.iter().enumerate() {
        assert!(theirs.cell(at, 0).ends_with(&format!("\\{}", row.id)));
        let part = if row.split == SplitPart::Val { "val" } else { "train" };
        assert_eq!([&row.label, &row.patient, part], [1, 3, 7].map(|column| theirs.cell(at, column)));
    }
    let validation = rows.iter().filter(|row| row.split == SplitPart::Val);
    let scores = source(
        "model.csv",
        &validation.fold("id,score".to_owned(), |text, row| format!("{text} / \"{}\",0.5", row.id)),
    );
    let found =
        cohort(&Inputs { training: Some(&metadata), ..inputs(&metadata, &[&scores]) }, &reading(COHEN_RULES));
    assert_eq!((found.ids.len(), positives(&found, "COVID-19")), (155, 94));
    assert_eq!(found.ledger.summary.tables[0].count(LeftOutReason::OtherSplit), 628);
    assert_eq!((found.leakage.shared_patients, found.leakage.shared_files), (Some(0), Some(0)));
    assert_eq!(guess_role(&metadata), TableRole::Truth);
}

#[test]
fn one_file_holds_truth_and_several_models() {
    let Some([asah, pilot]) = open(["asah/aSAH.csv", "pilot/covid_control_val_probabilities.csv"]) else {
        return;
    };
    let set = r#""truth_columns":["outcome"],"positive":"Poor","score_columns":["wfns","s100b","ndka"]"#;
    let found = cohort(&inputs(&asah, &[&asah]), &reading(set));
    let models: Vec<&str> = found.predictions.iter().map(|set| set.model.as_str()).collect();
    assert_eq!(
        (models, found.ids.len(), positives(&found, "Poor")),
        (vec!["wfns", "s100b", "ndka"], 113, 41)
    );

    let found =
        cohort(&inputs(&pilot, &[&pilot]), &reading(r#""model_column":"display_name","run_column":"seed""#));
    assert_eq!((found.predictions.len(), found.ids.len(), positives(&found, "positive")), (24, 4, 3));
    assert_eq!(guess_role(&pilot), TableRole::Both);
}

#[test]
fn chexpert_blanks_are_negative() {
    let paths = [
        "chexpert/chexpert_labels.csv",
        "chexpert/predictions/desmond_predictions.csv",
        "chexpert/predictions/drnet_predictions.csv",
        "chexpert/readers/bc4.csv",
    ];
    let Some([labels, desmond, drnet, reader]) = open(paths) else { return };
    let found = cohort(&inputs(&labels, &[&desmond, &drnet, &reader]), &reading(""));
    let kinds: Vec<ScoreKind> = found.predictions.iter().map(|set| set.kind).collect();
    assert_eq!(kinds, [ScoreKind::Score, ScoreKind::Probability, ScoreKind::Decision]);
    let counts: Vec<usize> =
        found.predictions.iter().map(|set| set.has_class.iter().filter(|&&has| has).count()).collect();
    assert_eq!((&counts[..], found.patients_known), (&[5, 5, 14][..], true));
    assert_eq!(
        (found.classes[0].as_str(), found.label_counts[0].uncertain, found.label_counts[0].blank),
        ("Atelectasis", 81, 349)
    );
    assert_eq!(found.truth[0].iter().flatten().count(), 500 - 81);
}

#[test]
fn tables_of_boxes_collapse() {
    let Some([rsna, vindr]) = open([
        "label-formats/rsna_stage2_train_labels_head200.csv",
        "label-formats/vinbigdata_train_head200.csv",
    ]) else {
        return;
    };
    for (truth, output, class, expected) in
        [(&rsna, "score", "positive", (159, 55)), (&vindr, "Nodule/Mass", "Nodule/Mass", (200, 10))]
    {
        let table = read_table(truth).unwrap();
        let scores = (0..table.row_count())
            .fold(format!("id,{output}"), |text, row| format!("{text} / {}.dcm,0.5", table.cell(row, 0)));
        let found = cohort(&inputs(truth, &[&source("model.csv", &scores)]), &reading(""));
        assert_eq!((found.ids.len(), positives(&found, class)), expected);
        assert_eq!((found.ledger.summary.tables[0].scored, guess_role(truth)), (200, TableRole::Truth));
    }
}
