//! The finished sets of a prediction file, with one value for each of the cohort's cases.

use cxr_sort::Arrange;
use cxr_table::Groups;

use crate::cohort::{Output, PredictionSet};
use crate::interpret::{Head, Predictions, Scores};
use crate::join::{Coverage, SetRecords};
use crate::reading::{Reduce, ScoreKind};

impl Predictions<'_> {
    /// It takes the file's values, and frees each output's as soon as the sets have them.
    pub fn finish(mut self, sets: &[&SetRecords], order: &[usize]) -> Vec<PredictionSet> {
        let reduce = self.columns.reading.reduce;
        let mut finished: Vec<PredictionSet> =
            sets.iter().map(|set| start_set(set, &self.heads[set.head], order, reduce)).collect();
        if reduce == Some(Reduce::Max) {
            self.heads.iter().for_each(|head| to_log_probabilities(head, sets, &mut self.scores));
        }
        let chosen: Vec<Option<Groups>> = sets.iter().map(|set| self.most_positive(set, reduce)).collect();
        // The one record of each of the cohort's cases, where it is scored and has just one.
        let only = |((made, set), chosen): ((&PredictionSet, &&SetRecords), &Option<Groups>)| {
            let only = chosen.as_ref().unwrap_or(&set.records).only_members();
            Vec::from_iter(
                order.iter().zip(&made.present).map(|(&case, &is)| if is { only[case] } else { u32::MAX }),
            )
        };
        let only: Vec<Vec<u32>> = finished.iter().zip(sets).zip(&chosen).map(only).collect();
        for (at, output) in self.scores.outputs.iter_mut().enumerate() {
            let source = std::mem::take(&mut output.values);
            for (((made, set), chosen), only) in finished.iter_mut().zip(sets).zip(&chosen).zip(&only) {
                let (head, records) = (&self.heads[set.head], chosen.as_ref().unwrap_or(&set.records));
                if !head.outputs.contains(&at) {
                    continue;
                }
                let scored = |case: usize| made.present[case].then(|| records.of(order[case]));
                let value = |case| scored(case).map_or(f64::NAN, |records| reduced(records, &source, reduce));
                let mut values = vec![0.0; order.len()];
                for (case, (own, &only)) in values.iter_mut().zip(only).enumerate() {
                    *own = if (only as usize) < source.len() {
                        source.as_slice()[only as usize]
                    } else {
                        value(case)
                    };
                }
                let has_gaps =
                    || values.iter().zip(&made.present).any(|(value, &present)| present && value.is_nan());
                if !head.class_output.contains(&Some(at)) && has_gaps() {
                    continue;
                }
                let calls = output.calls.as_ref().map(|calls| {
                    let call = |case: usize| {
                        let own = scored(case)?.iter().filter_map(|&record| calls[record as usize]).max();
                        own.or((values[case] == f64::NEG_INFINITY).then_some(false))
                    };
                    (0..values.len()).map(call).collect()
                });
                for class in (0..made.calls.len()).filter(|&class| head.class_output[class] == Some(at)) {
                    made.class_output[class] = made.outputs.len();
                    made.calls[class].clone_from(&calls);
                }
                made.outputs.push(Output { name: output.name.clone(), values });
            }
        }
        finished
    }

    /// For one class among exclusive outputs, the maximum is the whole record that most favours it.
    fn most_positive(&self, set: &SetRecords, reduce: Option<Reduce>) -> Option<Groups> {
        let head = &self.heads[set.head];
        let (&[own], Some(Reduce::Max), true) = (&head.scored_outputs()[..], reduce, head.exclusive) else {
            return None;
        };
        let value = |output: usize, record: u32| self.scores.outputs[output].values[record as usize];

        let order = |a: &u32, b: &u32| {
            let others = head.outputs.iter().map(|&output| value(output, *b).total_cmp(&value(output, *a)));
            others.fold(value(own, *a).total_cmp(&value(own, *b)), std::cmp::Ordering::then)
        };
        let best = |case: usize| Some((case as u32, set.records.of(case).iter().copied().max_by(order)?));
        Some(Groups::new(set.records.count(), (0..set.records.count()).filter_map(best).collect()))
    }
}

fn start_set(set: &SetRecords, head: &Head, order: &[usize], reduce: Option<Reduce>) -> PredictionSet {
    let is_averaged =
        reduce == Some(Reduce::Mean) && order.iter().any(|&case| set.records.of(case).len() > 1);
    let coverage = || order.iter().map(|&case| set.coverage[case]);
    PredictionSet {
        model: set.model.clone(),
        named_after_file: set.named_after_file,
        run: set.run.clone(),
        file: set.file,
        kind: if is_averaged && head.kind == ScoreKind::Decision { ScoreKind::Score } else { head.kind },
        exclusive: head.exclusive,
        outputs: Vec::new(),
        class_output: vec![0; head.class_output.len()],
        has_class: head.class_output.iter().map(Option::is_some).collect(),
        present: coverage().map(Coverage::is_scored).collect(),
        failures: coverage().map(Coverage::failure).collect(),
        calls: vec![None; head.class_output.len()],
        lost_images: coverage().filter(|&own| own == Coverage::Partial).count() as u32,
    }
}

/// The logits of a softmax can be compared across images only after each image's are normalised.
fn to_log_probabilities(head: &Head, sets: &[&SetRecords], scores: &mut Scores) {
    if !head.exclusive || head.kind != ScoreKind::Logit {
        return;
    }
    let cases = sets.iter().flat_map(|set| (0..set.records.count()).map(|case| set.records.of(case)));
    for record in cases.filter(|records| records.len() > 1).flatten().map(|&record| record as usize) {
        let logits = head.outputs.iter().map(|&output| scores.outputs[output].values[record]);
        let highest = logits.clone().fold(f64::NEG_INFINITY, f64::max);
        let total = highest + libm::log(logits.map(|logit| libm::exp(logit - highest)).sum());
        head.outputs.iter().for_each(|&output| scores.outputs[output].values[record] -= total);
    }
}

/// The one value of a scored case. Without a record it is unlisted, and blanks give way to scores.
fn reduced(records: &[u32], source: &[f64], reduce: Option<Reduce>) -> f64 {
    let all = records.iter().map(|&record| source[record as usize]);
    match records {
        [] => f64::NEG_INFINITY,
        &[record] => source[record as usize],
        _ if !all.clone().any(f64::is_finite) => all.fold(f64::NAN, f64::max),
        _ => {
            // Sorted, so that the sum does not depend on the order of the rows.
            let mut values: Vec<f64> = all.filter(|value| value.is_finite()).collect();
            values.arrange_by(f64::total_cmp);
            let mean = || (values.iter().sum::<f64>() / values.len() as f64).clamp(f64::MIN, f64::MAX);
            if reduce == Some(Reduce::Mean) { mean() } else { values[values.len() - 1] }
        }
    }
}
