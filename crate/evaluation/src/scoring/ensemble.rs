//! The mean of several sets of probabilities.

use cxr_cohort::{Output, PredictionSet, ScoreKind, class_key};

use super::values::probabilities;
use crate::refusal::Refusal;

/// The mean of each model's runs, or of all models if none has runs; each with the number that it averages.
pub(super) fn ensembles(by_model: &[Vec<PredictionSet>]) -> Result<Vec<(PredictionSet, u32)>, Refusal> {
    let with_runs: Vec<_> = by_model.iter().filter(|runs| runs.len() > 1).collect();
    if !with_runs.is_empty() {
        let of_runs = |runs: &Vec<PredictionSet>| {
            let name = format!("{} (ensemble)", runs[0].model);
            mean_of(&runs.iter().collect::<Vec<_>>(), name, runs[0].named_after_file)
        };
        return with_runs.into_iter().map(of_runs).collect();
    }
    if by_model.len() < 2 {
        let fix = "Add more prediction files, or turn the ensemble off.";
        return Err(Refusal::setting("ensemble", "there is only one set of predictions.", fix));
    }
    Ok(vec![mean_of(&by_model.iter().flatten().collect::<Vec<_>>(), "ensemble".into(), false)?])
}

/// The mean probability of each case over the sets that score it.
fn mean_of(
    sets: &[&PredictionSet],
    model: String,
    named_after_file: bool,
) -> Result<(PredictionSet, u32), Refusal> {
    let first = sets[0];
    let aligned: Option<Vec<Vec<usize>>> =
        sets.iter().map(|set| exclusive_outputs_like(set, first)).collect();
    let exclusive = aligned.is_some();
    let classes = first.has_class.len();
    let class_output = if exclusive { first.class_output.clone() } else { (0..classes).collect() };
    let own_classes = |set: &&PredictionSet| {
        (0..classes).map(|class| set.has_class[class].then(|| set.class_output[class])).collect()
    };
    let columns: Vec<Vec<Option<usize>>> = match aligned {
        Some(aligned) => aligned.into_iter().map(|own| own.into_iter().map(Some).collect()).collect(),
        None => sets.iter().map(own_classes).collect(),
    };
    let cases = first.present.len();

    let mut outputs = Vec::new();
    for at in 0..columns[0].len() {
        let mut sums = vec![(0.0, 0.0); cases];
        for (set, output) in sets.iter().zip(&columns).filter_map(|(set, own)| Some((set, own[at]?))) {
            let values = probabilities(set, output).ok_or_else(|| {
                let problem = format!("\"{}\" gives no probabilities to average.", set.model);
                Refusal::setting("ensemble", problem, "Leave that file out, or turn the ensemble off.")
            })?;
            for ((sum, votes), value) in sums.iter_mut().zip(values).filter(|(_, value)| !value.is_nan()) {
                (*sum, *votes) = (*sum + value, *votes + 1.0);
            }
        }
        outputs.push(Output {
            name: String::new(),
            values: sums.iter().map(|(sum, votes)| sum / votes).collect(),
        });
    }
    let present: Vec<bool> = (0..cases).map(|case| sets.iter().any(|set| set.present[case])).collect();
    let failure = |case: usize| sets.iter().find_map(|set| set.failures[case]).filter(|_| !present[case]);
    let set = PredictionSet {
        model,
        named_after_file,
        run: None,
        file: first.file,
        kind: ScoreKind::Probability,
        exclusive,
        outputs,
        class_output,
        has_class: (0..classes).map(|class| sets.iter().any(|set| set.has_class[class])).collect(),
        calls: vec![None; classes],
        failures: (0..cases).map(failure).collect(),
        present,
        lost_images: 0,
    };
    Ok((set, sets.len() as u32))
}

/// Where `set` keeps each output of `pattern`, if both are exclusive over the same outputs.
fn exclusive_outputs_like(set: &PredictionSet, pattern: &PredictionSet) -> Option<Vec<usize>> {
    if !(set.exclusive && pattern.exclusive && set.outputs.len() == pattern.outputs.len()) {
        return None;
    }
    let place =
        |output: &Output| set.outputs.iter().position(|own| class_key(&own.name) == class_key(&output.name));
    pattern.outputs.iter().map(place).collect()
}
