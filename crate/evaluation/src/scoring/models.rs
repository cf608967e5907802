//! Prediction sets gathered into models, each with its runs and its own thresholds.

use std::collections::BTreeMap;

use cxr_cohort::{FailureReason, PredictionSet, ScoreKind};

use super::ensemble::ensembles;
use super::scores::ClassScores;
use crate::analyses::decide::result::Decided;
use crate::names::find_name;
use crate::protocol::{ModelThresholds, Protocol};
use crate::refusal::Refusal;

/// One model, reader or ensemble.
pub(crate) struct Model {
    pub name: String,
    pub named_after_file: bool,
    pub kind: ScoreKind,
    pub exclusive: bool,
    pub ensemble_of: Option<u32>,
    pub runs: Vec<Run>,
    /// Whether a threshold that was set for all models applies to it.
    pub shares_threshold: bool,
    /// The classes where a threshold took the place of the file's own calls.
    pub replaced_calls: Vec<usize>,
    /// The classes that are no combined ones, which come first.
    pub findings: usize,
    /// For a combined class, the margin that was set for it.
    pub margins: Vec<Option<f64>>,
    pub decided: Option<Decided>,
}

/// One set of scores of a model.
pub(crate) struct Run {
    pub name: Option<String>,
    /// The index of its prediction file.
    pub file: usize,
    /// The cases that belong to other runs alone, as with folds.
    pub unasked: Vec<usize>,
    /// Why each case has no score at all, if it has none.
    pub failures: Vec<Option<FailureReason>>,
    /// `None` for a class that it does not predict.
    pub classes: Vec<Option<ClassScores>>,
    /// The cases that were scored without one of their images.
    pub lost_images: u32,
}

/// The models in the order given, then their ensembles if asked for.
pub(crate) fn gather(
    sets: Vec<PredictionSet>,
    classes: &[String],
    protocol: &Protocol,
) -> Result<Vec<Model>, Refusal> {
    let mut by_model: Vec<Vec<PredictionSet>> = Vec::new();
    for set in sets {
        match by_model.iter_mut().find(|runs| set.run.is_some() && runs[0].model == set.model) {
            Some(runs) => runs.push(set),
            None => by_model.push(vec![set]),
        }
    }
    let ensembles = if protocol.comparison.ensemble { ensembles(&by_model)? } else { Vec::new() };
    let members = by_model.into_iter().map(|runs| (runs, None));
    let all: Vec<_> =
        members.chain(ensembles.into_iter().map(|(set, size)| (vec![set], Some(size)))).collect();

    let names: Vec<String> = all.iter().map(|(runs, _)| runs[0].model.clone()).collect();
    let mut own = vec![None; names.len()];
    for (name, thresholds) in &protocol.decisions.model_thresholds {
        own[find_model("threshold", name, &names, protocol)?] = Some(thresholds);
    }
    all.into_iter()
        .zip(own)
        .map(|((runs, size), own)| Model::new(runs, size, own, classes, protocol))
        .collect()
}

/// A model may go by the name it came with or by its display name.
pub(crate) fn find_model(
    field: &str,
    wanted: &str,
    names: &[String],
    protocol: &Protocol,
) -> Result<usize, Refusal> {
    let is_shown_so =
        |name: &String| protocol.report.model_names.get(name).is_some_and(|shown| shown == wanted);
    find_name(field, "model", wanted, names)
        .or_else(|refusal| names.iter().position(is_shown_so).ok_or(refusal))
}

impl Model {
    fn new(
        sets: Vec<PredictionSet>,
        ensemble_of: Option<u32>,
        own: Option<&ModelThresholds>,
        classes: &[String],
        protocol: &Protocol,
    ) -> Result<Self, Refusal> {
        let (first, decisions) = (&sets[0], &protocol.decisions);
        let (name, named_after_file, kind, exclusive) =
            (first.model.clone(), first.named_after_file, first.kind, first.exclusive);
        let findings = first.has_class.len();
        let mut margins = by_class(None, &decisions.class_thresholds, classes)?;
        for (margin, own) in margins
            .iter_mut()
            .zip(own.map_or(Ok(Vec::new()), |own| by_class(None, &own.class_thresholds, classes))?)
        {
            *margin = own.or(*margin);
        }
        margins[..findings].fill(None);
        let shared = by_class(decisions.threshold, &decisions.class_thresholds, classes)?;
        let own = own.map_or(Ok(vec![None; classes.len()]), |own| {
            by_class(own.threshold, &own.class_thresholds, classes)
        })?;
        let thresholds: Vec<Option<f64>> =
            own.iter().zip(&shared).map(|(own, shared)| own.or(*shared)).collect();
        let predicted = || (0..findings).filter(|&class| first.has_class[class]);

        let outside =
            predicted().filter_map(|class| thresholds[class]).find(|value| !(0.0..=1.0).contains(value));
        if let Some(value) = outside.filter(|_| matches!(kind, ScoreKind::Probability | ScoreKind::Logit)) {
            return Err(Refusal::setting(
                "threshold",
                format!(
                    "{value} is not a probability, and the scores of \"{name}\" are compared as probabilities."
                ),
                "Give a threshold from 0 to 1, give each model its own, or read the scores as uncalibrated scores.",
            ));
        }
        Ok(Self {
            shares_threshold: predicted().any(|class| own[class].is_none() && shared[class].is_some()),
            replaced_calls: predicted()
                .filter(|&class| first.calls[class].is_some() && thresholds[class].is_some())
                .collect(),
            runs: sets.into_iter().map(|set| Run::new(set, &thresholds, protocol)).collect(),
            name,
            named_after_file,
            kind,
            exclusive,
            ensemble_of,
            findings,
            margins,
            decided: None,
        })
    }

    /// Whether every run predicts a class.
    pub fn has_class(&self, class: usize) -> bool {
        self.runs.iter().all(|run| run.classes[class].is_some())
    }

    /// The scores of every class of every run.
    pub fn scores(&self) -> impl Iterator<Item = &ClassScores> {
        self.runs.iter().flat_map(|run| run.classes.iter().flatten())
    }
}

impl Run {
    fn new(set: PredictionSet, thresholds: &[Option<f64>], protocol: &Protocol) -> Self {
        let unasked = (0..set.present.len())
            .filter(|&case| !set.present[case] && set.failures[case].is_none())
            .collect();
        let (name, file, failures, lost_images) =
            (set.run.clone(), set.file, set.failures.clone(), set.lost_images);
        let classes = ClassScores::of_set(set, thresholds, protocol.decisions.even_call);
        Self { name, file, unasked, failures, classes, lost_images }
    }
}

fn by_class(
    all: Option<f64>,
    own: &BTreeMap<String, f64>,
    classes: &[String],
) -> Result<Vec<Option<f64>>, Refusal> {
    let mut thresholds = vec![all; classes.len()];
    for (name, &value) in own {
        thresholds[find_name("class_thresholds", "class", name, classes)?] = Some(value);
    }
    Ok(thresholds)
}
