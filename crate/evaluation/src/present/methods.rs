//! The methods, limits and provenance, written from what was really done.

use std::collections::{BTreeMap, BTreeSet};

use cxr_cohort::{IdMatch, ScoreKind};
use cxr_stats::{Binning, IntervalMethod, MetricUnit, Scope};

use super::lines::LabelledText;
use super::number::{count, listed, threshold};
use super::terms::{counting_name, in_sentence};
use crate::analyses::sample;
use crate::results::{DecisionRule, Evaluation, ModelResult};

pub(crate) const DISCLAIMER: &str = "cxr-eval is an evaluation tool, not a diagnostic device. These results describe a \
    classifier on these cases only, and claim no compliance with any reporting checklist.";

pub(super) fn paragraphs(evaluation: &Evaluation) -> Vec<String> {
    let all = [cases(evaluation), predictions(evaluation), intervals(evaluation), comparisons(evaluation)];
    all.into_iter().filter(|sentences| !sentences.is_empty()).map(|sentences| sentences.join(" ")).collect()
}

pub(super) fn protocol_name(evaluation: &Evaluation) -> String {
    let protocol = &evaluation.protocol;
    if protocol.name.is_empty() { "unnamed".into() } else { protocol.name.clone() }
}

fn cases(evaluation: &Evaluation) -> Vec<String> {
    let mut lines = vec![
        format!(
            "Scoring used cxr-eval {} and the {} protocol, whose settings are given in full.",
            evaluation.software,
            protocol_name(evaluation)
        ),
        format!("It covered {}", super::cohort::sentence(evaluation)),
    ];
    let filters: Vec<String> = evaluation.protocol.reading.filters.iter().map(ToString::to_string).collect();
    if !filters.is_empty() {
        lines.push(format!("Rows were chosen by {}.", listed(&filters)));
    }
    let ways: BTreeSet<IdMatch> =
        evaluation.ledger.tables.iter().flat_map(|table| &table.matched).map(|way| way.by).collect();
    if !ways.is_empty() {
        lines.push(format!(
            "Predictions were {}.",
            listed(&ways.iter().map(|way| way.text()).collect::<Vec<_>>())
        ));
    }
    if let Some(reduce) = evaluation.protocol.reading.reduce {
        let how = if reduce == cxr_cohort::Reduce::Max { "highest" } else { "mean" };
        lines.push(format!("A case with several images took their {how} score."));
    }
    if evaluation.cohort.classes.iter().any(|class| class.unclear.uncertain > 0 || class.unclear.blank > 0) {
        lines.push("The cohort table says what uncertain and blank labels counted as.".into());
    }
    lines
}

/// How each model's scores were treated, said once for the models that were treated alike.
fn predictions(evaluation: &Evaluation) -> Vec<String> {
    let mut treatments: Vec<(String, Vec<usize>)> = Vec::new();
    for (at, model) in evaluation.models.iter().enumerate() {
        let text = treatment(model);
        match treatments.iter_mut().find(|(known, _)| *known == text) {
            Some((_, models)) => models.push(at),
            None => treatments.push((text, vec![at])),
        }
    }
    let several = treatments.len() > 1;
    let mut lines: Vec<String> = evaluation
        .run
        .iter()
        .map(|run| format!("The model was run in cxr-eval. {}", run.description.join(" ")))
        .collect();
    lines.extend(treatments.into_iter().map(|(text, models)| {
        if several {
            format!("For {}, the {text}", evaluation.model_names(models))
        } else {
            format!("The {text}")
        }
    }));
    if evaluation.models.iter().any(|model| model.failures.is_some()) {
        lines.push(format!(
            "Some cases had no usable score; the leading figures are on {}.",
            counting_name(evaluation.protocol.failed_as())
        ));
    }
    if evaluation.protocol.decisions.exploratory {
        lines.push("The threshold was chosen after seeing the results.".into());
    }
    lines
}

fn treatment(model: &ModelResult) -> String {
    let scores = match (model.ensemble_of, model.kind, model.exclusive) {
        (Some(size), ..) => format!("the mean of up to {size} probabilities for each case"),
        (_, ScoreKind::Probability, true) => "probabilities of mutually exclusive outputs".into(),
        (_, ScoreKind::Probability, false) => "probabilities".into(),
        (_, ScoreKind::Logit, true) => {
            "logits, turned into probabilities by softmax and ranked by their log-odds".into()
        }
        (_, ScoreKind::Logit, false) => {
            "logits, ranked as they are and turned into probabilities by the sigmoid".into()
        }
        (_, ScoreKind::Score, _) => "uncalibrated scores".into(),
        (_, ScoreKind::Decision, _) => "yes or no".into(),
    };
    let rules = || {
        model
            .classes
            .iter()
            .enumerate()
            .filter(|&(class, _)| model.predicts(class))
            .map(|(_, class)| class.rule)
    };
    let first = rules().next().unwrap_or(DecisionRule::Unset);
    let calls = match first {
        _ if rules().any(|rule| rule != first) => {
            "; each class had its own rule, given with its counts".into()
        }
        DecisionRule::Threshold { value } => format!("; {} or more was called positive", threshold(value)),
        DecisionRule::Argmax => "; the likeliest answer was called".into(),
        DecisionRule::Unset => "; with no threshold, nothing was called positive or negative".into(),
        DecisionRule::Given if model.kind == ScoreKind::Decision => String::new(),
        DecisionRule::Given => "; the calls were the file's own".into(),
    };
    let runs = if model.runs > 1 {
        format!(" Results are means of {} runs; curves show the first.", model.runs)
    } else {
        String::new()
    };
    format!("predictions were {scores}{calls}.{runs}")
}

fn intervals(evaluation: &Evaluation) -> Vec<String> {
    let statistics = &evaluation.protocol.statistics;
    let mut uses: BTreeMap<IntervalMethod, BTreeSet<(bool, _)>> = BTreeMap::new();
    let leading: Vec<_> =
        evaluation.protocol.leading_metrics().iter().map(|headline| headline.metric).collect();
    for (scope, metric, estimate) in evaluation.models.iter().flat_map(|model| model.estimates.iter()) {
        let is_reported = leading.contains(&metric) && matches!(scope, Scope::Class(_) | Scope::Macro);
        if let Some(method) = estimate.method.filter(|_| is_reported && metric.unit() != MetricUnit::Count) {
            uses.entry(method).or_default().insert((scope == Scope::Macro, metric));
        }
    }
    let described: Vec<String> = (uses.iter())
        .map(|(method, metrics)| {
            let name = |&(is_mean, metric): &(bool, _)| {
                in_sentence(&if is_mean {
                    evaluation.full_name(metric, Scope::Macro)
                } else {
                    evaluation.metric_name(metric, Scope::Class(0))
                })
            };
            format!("{} ({})", method.label(), listed(&metrics.iter().map(name).collect::<Vec<_>>()))
        })
        .collect();

    let (unit, independence) = match evaluation.cohort.patients {
        Some(_) => ("patients", "Patients, not images, were taken as independent."),
        None => ("cases", "Patients were not known, so all cases were taken as independent."),
    };
    let mut lines = vec![independence.to_owned()];
    if !described.is_empty() {
        lines.push(format!(
            "Intervals are two-sided at {}: {}. Each table names its methods.",
            evaluation.level(),
            described.join("; ")
        ));
    }
    lines.push(match evaluation.resamples {
        0 => "No resamples were drawn, so intervals that need them are missing.".into(),
        drawn => {
            let within = if evaluation.is_weighted() { ", within strata," } else { "" };
            format!(
                "The bootstrap drew {} resamples of {unit}{within} with seed {}.",
                count(drawn),
                statistics.seed
            )
        }
    });
    if evaluation.models.iter().any(|model| matches!(model.kind, ScoreKind::Probability | ScoreKind::Logit)) {
        let shape = if statistics.binning == Binning::EqualWidth { "width" } else { "count" };
        lines.push(format!("ECE and the calibration plot use {} bins of equal {shape}.", statistics.bins));
    }
    if statistics.recipe_means {
        lines.push("Means over classes and runs count an undefined value as scikit-learn does, which is mostly as 0.".into());
    } else if !evaluation.is_binary() {
        let exception = if statistics.empty_class_ap_zero {
            ", except that a class without positives enters mAP as 0"
        } else {
            ""
        };
        lines.push(format!("Means give each class equal weight and leave out classes where the metric is undefined{exception}."));
    }
    lines
}

fn comparisons(evaluation: &Evaluation) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(board) = &evaluation.leaderboard {
        let reference = &evaluation.models[board.reference].name;
        lines.push(format!(
            "Each model was compared with {reference} on the cases that both were scored on, with the same resamples."
        ));
        let tested = board.comparisons.iter().filter(|row| row.p_holm.is_some());
        let tests: BTreeSet<&str> = tested.filter_map(|row| Some(row.difference.method?.label())).collect();
        if !tests.is_empty() {
            lines.push(format!(
                "The tests of {} ({}) were corrected by Holm's method; all other comparisons are exploratory.",
                in_sentence(&evaluation.full_name(board.metric, board.scope)),
                listed(&tests.into_iter().collect::<Vec<_>>())
            ));
        }
    }
    let columns: Vec<&str> = evaluation.subgroups.iter().map(|column| column.column.as_str()).collect();
    if !columns.is_empty() {
        lines.push(format!(
            "Subgroups by {} were each set against all other cases. A gap is named where a one-sided test of sensitivity, \
             specificity or failures (Fisher's) or of AUROC stays significant after Holm's correction; other differences are exploratory.",
            listed(&columns)
        ));
    }
    lines
}

pub(super) fn limits(evaluation: &Evaluation) -> Vec<String> {
    let mut lines = vec![
        "PPV, NPV, accuracy, average precision and calibration depend on prevalence. They do not transfer from an \
         enriched sample, or to a setting where the finding is rarer or more common."
            .to_owned(),
        "The truth is taken as correct. The intervals show chance alone, not errors in the reference standard, \
         biased sampling, or a change of equipment or patients."
            .to_owned(),
    ];
    if evaluation.leakage.training_cases.is_none() {
        lines.push("No training list was given, so overlap between these cases and the training data was not checked.".into());
    }
    lines.extend(evaluation.protocol.caveats.iter().cloned());
    lines
}

fn labelled(label: impl Into<String>, text: impl Into<String>) -> LabelledText {
    LabelledText { label: label.into(), text: text.into() }
}

pub(super) fn statements(evaluation: &Evaluation) -> Vec<LabelledText> {
    let plan = &evaluation.protocol.report;
    let design = evaluation.sampling.as_ref().map(sample::section::design).unwrap_or_default();
    [
        ("Reference standard", &plan.reference_standard),
        ("Blinding", &plan.blinding),
        ("Sampling", &format!("{} {design}", plan.sampling.trim())),
        ("Origin of the threshold", &plan.threshold_origin),
    ]
    .map(|(label, text)| labelled(label, if text.trim().is_empty() { "not stated" } else { text.trim() }))
    .to_vec()
}

pub(super) fn provenance(evaluation: &Evaluation) -> Vec<LabelledText> {
    let mut lines = vec![
        labelled("Version", format!("cxr-eval {}", evaluation.software)),
        labelled("Protocol", protocol_name(evaluation)),
        labelled("Seed", evaluation.protocol.statistics.seed.to_string()),
        labelled("Resamples", count(evaluation.resamples)),
    ];
    lines.extend(
        evaluation.inputs.iter().map(|input| labelled(format!("{}, SHA-256", input.role), &input.sha256)),
    );
    lines.extend(evaluation.run.iter().map(|run| labelled("Model, SHA-256", &run.model_sha256)));
    lines
}
