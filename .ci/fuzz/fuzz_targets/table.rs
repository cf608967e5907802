//! Any bytes are refused, or give a cohort whose ledger adds up and whose scores are finite.
//! A line of `====` divides truth from predictions; without one, the file is both.

#![no_main]

use cxr_cohort::{
    Inputs, LabelPolicy, PredictionSource, Reading, Reduce, Source, SplitPlan, assemble, guess_role, preview,
    split,
};

const DIVIDER: &[u8] = b"\n====\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let divider = bytes.windows(DIVIDER.len()).position(|window| window == DIVIDER);
    let Ok(truth) = Source::open("truth.csv", &bytes[..divider.unwrap_or(bytes.len())]) else { return };
    let other = divider.and_then(|at| Source::open("model.csv", &bytes[at + DIVIDER.len()..]).ok());
    let option = |bit: usize| bytes.len() >> bit & 1 == 1;
    let reading = Reading {
        allow_missing: true,
        join_by_order: option(0) && option(3),
        reduce: option(1).then_some(if option(3) { Reduce::Max } else { Reduce::Mean }),
        blank: option(2).then_some(LabelPolicy::Negative),
        ..Reading::default()
    };
    preview(&truth, guess_role(&truth), &reading);
    split(&truth, &reading, &SplitPlan::default()).ok();
    let predictions = vec![PredictionSource { source: other.as_ref().unwrap_or(&truth), stated: None }];
    let inputs = Inputs { truth: &truth, predictions, training: Some(&truth), image_index: None };
    let Ok(cohort) = assemble(&inputs, &reading) else { return };
    for table in &cohort.ledger.summary.tables {
        assert_eq!(table.total, table.scored + table.left_out.iter().map(|count| count.count).sum::<u32>());
    }
    for set in &cohort.predictions {
        for &output in &set.class_output {
            assert!(
                set.outputs[output]
                    .values
                    .iter()
                    .map(|value| value.is_finite())
                    .eq(set.present.iter().copied())
            );
        }
    }
    for name in cohort.column_names() {
        cohort.column(&name).ok();
    }
});
