use std::io::{self, BufReader};

use cxr_run::{PartialRun, Records, RunError};

use crate::{damaged, fixture, load};

#[test]
fn damage_gives_an_error_or_fewer_records_but_never_another_score() {
    let (files, runner) = load("three");
    let fingerprint = files.fingerprint();
    let resume = |bytes: &[u8]| -> Result<Records, RunError> {
        PartialRun::read("saved", bytes)?.resume(&fingerprint, runner.plan())
    };
    let saved = fixture("saved/v1/partial-run.jsonl");
    let whole = resume(&saved).unwrap();
    assert_eq!(whole.len(), 5);
    for records in damaged(&saved, 2000).filter_map(|copy| resume(&copy).ok()) {
        assert!(records.iter().all(|(id, record)| whole.get(id) == Some(record)));
    }

    let heading = saved.iter().position(|&byte| byte == b'\n').unwrap();
    for end in heading..saved.len() {
        let lines = saved[..=end].iter().filter(|&&byte| byte == b'\n').count();
        assert_eq!(resume(&saved[..end]).unwrap().len(), lines - 1, "cut at {end}");
    }
}

#[test]
fn outputs_come_back_bit_for_bit() {
    let (_, runner) = load("three");
    let mut record = runner.record("a \"b\"\n.dcm", &fixture("runs/dicom/IM1"));
    let mut random = fastrand::Rng::with_seed(3);
    record.outputs =
        (0..20_000).map(|_| f32::from_bits(random.u32(..))).filter(|value| value.is_finite()).collect();
    let read = PartialRun::read_records("saved", PartialRun::line(&record).as_bytes(), None).unwrap();
    assert_eq!(read[&record.id], record);
}

#[test]
fn a_line_without_end_is_refused() {
    let error = PartialRun::read("saved", BufReader::new(io::repeat(b' '))).err().unwrap();
    assert!(error.to_string().contains("8 MB in one line"), "{error}");
}
