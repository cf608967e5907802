//! Prediction sets gathered into models, with their runs and ensembles.

use cxr_cohort::{Output, PredictionSet, ScoreKind, class_key};

use crate::names::find_name;
use crate::protocol::Decisions;
use crate::refusal::Refusal;
use crate::scores::{ClassScores, probabilities};

/// One model, reader or ensemble.
pub(crate) struct Model {
    pub name: String,
    pub named_after_file: bool,
    pub kind: ScoreKind,
    pub exclusive: bool,
    pub ensemble_of: Option<u32>,
    pub runs: Vec<Run>,
}

/// One set of scores of a model.
pub(crate) struct Run {
    pub name: Option<String>,
    /// Which cases it scores; `None` for all.
    pub present: Option<Vec<bool>>,
    pub classes: Vec<ClassScores>,
}

/// The models in the order given, then their ensembles if asked for.
pub(crate) fn gather(
    sets: Vec<PredictionSet>,
    classes: &[String],
    decisions: &Decisions,
    with_ensembles: bool,
) -> Result<Vec<Model>, Refusal> {
    let mut by_model: Vec<Vec<PredictionSet>> = Vec::new();
    for set in sets {
        match by_model.iter_mut().find(|runs| set.run.is_some() && runs[0].model == set.model) {
            Some(runs) => runs.push(set),
            None => by_model.push(vec![set]),
        }
    }
    let ensembles = if with_ensembles { ensembles(&by_model)? } else { Vec::new() };
    let thresholds = thresholds(classes, decisions)?;
    let members = by_model.into_iter().map(|runs| (runs, None));
    let averaged = ensembles.into_iter().map(|(set, size)| (vec![set], Some(size)));
    members.chain(averaged).map(|(runs, size)| Model::new(runs, size, &thresholds, decisions)).collect()
}

impl Model {
    fn new(
        sets: Vec<PredictionSet>,
        ensemble_of: Option<u32>,
        thresholds: &[Option<f64>],
        decisions: &Decisions,
    ) -> Result<Self, Refusal> {
        let first = &sets[0];
        let (name, named_after_file, kind, exclusive) =
            (first.model.clone(), first.named_after_file, first.kind, first.exclusive);
        let outside = thresholds.iter().flatten().find(|value| !(0.0..=1.0).contains(*value));
        if let Some(value) = outside.filter(|_| matches!(kind, ScoreKind::Probability | ScoreKind::Logit)) {
            return Err(Refusal::setting(
                "threshold",
                format!(
                    "{value} is not a probability, and the scores of \"{name}\" are compared as probabilities."
                ),
                "Give a threshold from 0 to 1, or read the scores as uncalibrated scores.",
            ));
        }
        let runs = sets
            .into_iter()
            .map(|set| Run {
                name: set.run.clone(),
                present: set.present.contains(&false).then(|| set.present.clone()),
                classes: ClassScores::of_set(set, thresholds, decisions.even_call),
            })
            .collect();
        Ok(Self { name, named_after_file, kind, exclusive, ensemble_of, runs })
    }
}

fn thresholds(classes: &[String], decisions: &Decisions) -> Result<Vec<Option<f64>>, Refusal> {
    let mut thresholds = vec![decisions.threshold; classes.len()];
    for (name, &value) in &decisions.class_thresholds {
        thresholds[find_name("class_thresholds", "class", name, classes)?] = Some(value);
    }
    Ok(thresholds)
}

/// The mean of each model's runs, or of all models if none has runs; each with the number that it averages.
fn ensembles(by_model: &[Vec<PredictionSet>]) -> Result<Vec<(PredictionSet, u32)>, Refusal> {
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
    let class_output =
        if exclusive { first.class_output.clone() } else { (0..first.class_output.len()).collect() };
    let columns = aligned.unwrap_or_else(|| sets.iter().map(|set| set.class_output.clone()).collect());
    let votes: Vec<f64> = (0..first.present.len())
        .map(|case| sets.iter().filter(|set| set.present[case]).count() as f64)
        .collect();

    let mut outputs = Vec::new();
    for (at, &output) in columns[0].iter().enumerate() {
        let mut sums = vec![0.0; votes.len()];
        for (set, own_columns) in sets.iter().zip(&columns) {
            let values = probabilities(set, own_columns[at]).ok_or_else(|| {
                let problem = format!("\"{}\" gives no probabilities to average.", set.model);
                Refusal::setting("ensemble", problem, "Leave that file out, or turn the ensemble off.")
            })?;
            (0..sums.len()).filter(|&case| set.present[case]).for_each(|case| sums[case] += values[case]);
        }
        let values = sums.iter().zip(&votes).map(|(sum, count)| sum / count).collect();
        outputs.push(Output { name: first.outputs[output].name.clone(), values });
    }
    let set = PredictionSet {
        model,
        named_after_file,
        run: None,
        file: first.file,
        kind: ScoreKind::Probability,
        exclusive,
        outputs,
        class_output,
        present: votes.iter().map(|&count| count > 0.0).collect(),
        has_class: first.has_class.clone(),
        failures: vec![None; votes.len()],
        calls: vec![None; first.calls.len()],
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
