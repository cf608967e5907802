//! Files that are cut short or corrupted give an error or a sound cohort, and never a panic.

use cxr_cohort::{Reading, Source, SplitPlan, guess_role, preview, split};
use fastrand::Rng;

use crate::files::{cells, gzip, join_bytes, lines, npy, pairs, reading, sheet, workbook, zip};
use crate::random_forms::Made;

fn exercise(bytes: &[u8], other: &[u8]) {
    for set in ["", r#""allow_missing":true,"reduce":"max","blank":"negative""#, r#""join_by_order":true"#] {
        for (truth, scores) in [(bytes, other), (other, bytes), (bytes, b"same")] {
            if let Err(error) = join_bytes(truth, scores, &reading(set)) {
                assert!(!error.file.is_empty() && !error.fix.is_empty(), "{error}");
            }
        }
    }
    if let Ok(source) = Source::open("x.csv", bytes) {
        let shown = preview(&source, guess_role(&source), &Reading::default());
        assert!(shown.rows.iter().all(|row| row.len() == shown.columns.len()));
        let rows = split(&source, &Reading::default(), &SplitPlan::default());
        assert!(rows.map_or(0, |rows| rows.len()) <= shown.row_count as usize);
    }
}

#[test]
fn random_damage() {
    for seed in 0..600 {
        let random = &mut Rng::with_seed(seed);
        let mut files = Made::new(random).files(random);
        random.shuffle(&mut files);
        let [mut bytes, other] = files;
        let at = random.usize(..bytes.len());
        match random.u8(..3) {
            0 => bytes.truncate(at),
            1 => bytes[at] = random.u8(..),
            _ => bytes.insert(at, *random.choice(b",;\"\n[{ 0-").unwrap()),
        }
        exercise(&bytes, &other);
    }
}

/// These formats state their length or end with a mark, and the compressed ones have a checksum.
#[test]
fn a_container_never_yields_other_scores() {
    let (truth, text) = (lines("label / 1 / 0"), "score / 0.875 / 0.125");
    let set = reading(r#""join_by_order":true"#);
    let files = [
        (gzip(lines(text).as_bytes()), true),
        (zip(&[("a.csv", lines(text).as_bytes())]), true),
        (workbook(&[("S", sheet(&cells(text)))]), true),
        (npy("<f8", "(2,)", &[0.875f64.to_le_bytes(), 0.125f64.to_le_bytes()].concat()), false),
        (br#"[{"score": 0.875}, {"score": 0.125}]"#.to_vec(), false),
    ];
    for (kind, (bytes, has_checksum)) in files.iter().enumerate() {
        let expected = "positive: 0=0.125 1=0.875";
        assert_eq!(pairs(&join_bytes(truth.as_bytes(), bytes, &set)), expected);
        for at in 0..bytes.len() {
            assert!(join_bytes(truth.as_bytes(), &bytes[..at], &set).is_err(), "file {kind} cut at {at}");
            let mut changed = bytes.clone();
            changed[at] ^= 1 << (at % 8);
            let result = join_bytes(truth.as_bytes(), &changed, &set);
            assert!(
                !has_checksum || result.is_err() || pairs(&result) == expected,
                "file {kind} changed at {at}"
            );
        }
    }
}
