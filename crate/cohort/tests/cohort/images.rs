//! Joins through the image index, and folders as truth.

use cxr_cohort::{Cohort, IdMatch, InputError, Inputs, Source, assemble};

use crate::files::{assert_sound, inputs, lines, pairs, reading, source};

const INDEX: &str = "id,problem,pixel_hash,sop_uid,series_uid,study_uid,accession,patient,view,sex,age,manufacturer,institution,month \
    / x/1,,h1,1.1.1,1.2.1,1.3.1,A1,P1,PA,F,60,,,2024-01 / x/2,,h2,1.1.2,1.2.2,1.3.1,A1,P1,LL,F,60,,,2024-01 \
    / x/3,,h1,1.1.3,1.2.3,1.3.2,A2,P1,PA,F,61,,,2024-02 / x/4,The file is cut short.,,1.1.4,1.2.4,1.3.3,A3,P2,PA,M,70,,,2024-02";
const SCORES: &str = "id,score / x/1,0.25 / x/2,0.75 / x/3,0.1";

fn with_index(truth: &str, scores: &str, set: &str) -> Result<Cohort, InputError> {
    let (truth, scores, index) =
        (source("truth.csv", truth), source("run.csv", scores), source("images.csv", INDEX));
    assemble(&Inputs { image_index: Some(&index), ..inputs(&truth, &[&scores]) }, &reading(set))
        .inspect(assert_sound)
}

#[test]
fn headers_supply_join_keys() {
    let cases = [
        ("SOPInstanceUID,label / 1.1.1,1 / 1.1.3,0", "positive: 1=0.25 0=0.1"),
        ("series_uid,label / 1.2.2,1 / 1.2.3,0", "positive: 1=0.75 0=0.1"),
        ("StudyInstanceUID,label / 1.3.1,1 / 1.3.2,0", "positive: 1=0.5 0=0.1"),
        ("Accession Number,label / A1,1 / A2,0", "positive: 1=0.5 0=0.1"),
        ("id,label / A1,1 / A2,0", "positive: 1=0.5 0=0.1"),
    ];
    for (truth, expected) in cases {
        let result = with_index(truth, SCORES, r#""reduce":"mean""#);
        assert_eq!(pairs(&result), expected, "{truth}");
        let cohort = result.unwrap();
        assert_eq!(cohort.ledger.summary.tables[1].matched[0].by, IdMatch::Header);
        assert_eq!((cohort.patients_known, &cohort.patients[..]), (true, &[0, 0][..]));
    }
    assert_eq!(pairs(&with_index("MRN,label / P1,1", SCORES, r#""reduce":"max""#)), "positive: 1=0.75");
}

#[test]
fn laterals_are_filtered_and_bad_images_listed() {
    let set = r#""allow_missing":true,"filters":[{"column":"view","test":"is_not","value":"LL"}]"#;
    let cohort = with_index("accession,label / A1,1 / A2,0 / A3,1", SCORES, set).unwrap();
    assert_eq!(cohort.prediction_ids, [["x/1"], ["x/3"]]);
    assert_eq!(cohort.column_names(), ["view", "sex", "age", "month"]);
    assert_eq!(cohort.column("age").unwrap(), ["60", "61"]);
    assert_eq!(cohort.leaked_ids.duplicate_images, [["A1", "A2"]]);
    let expected = "file,line,id,reason / truth.csv,4,A3,image could not be scored / run.csv,3,x/2,excluded by a filter \
        / images.csv,3,x/2,excluded by a filter / images.csv,5,x/4,The file is cut short.";
    assert_eq!(cohort.ledger.left_out_csv(), lines(expected));
}

#[test]
fn images_are_found_for_scores_per_study() {
    let (truth, scores) = ("accession,label / A1,1 / A2,0", "accession,score / A1,0.9 / A2,0.2");
    let cohort = with_index(truth, scores, "").unwrap();
    assert_eq!(cohort.image_ids, [vec!["x/1", "x/2"], vec!["x/3"]]);
    assert_eq!(cohort.column("view").unwrap(), ["mixed", "PA"]);
    assert_eq!(
        pairs(&with_index(truth, scores, r#""filters":[{"column":"month","value":"2024-02"}]"#)),
        "positive: 0=0.2"
    );
}

#[test]
fn one_folder_for_each_class() {
    let paths = [
        "set/val/covid/p1/1.png",
        "set/val/normal/1.png",
        "set/train/normal/2.png",
        "set/.DS_Store",
        "set/notes.txt",
    ];
    let truth = Source::from_image_paths("set", &paths).unwrap();
    let scores = source("run.csv", "id,covid / val/covid/p1/1.png,0.9 / val/normal/1.png,0.2");
    assert_eq!(
        pairs(&assemble(&inputs(&truth, &[&scores]), &reading(r#""split":"val""#))),
        "covid: 1=0.9 0=0.2"
    );
    assert!(Source::from_image_paths("set", &["set/a.png", "set/b.png"]).is_err());
}
