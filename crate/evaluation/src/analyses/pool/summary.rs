//! From an evaluation to a site's summary.

use cxr_cohort::{InputError, LabelPolicy};
use cxr_saved::sha256;
use cxr_stats::pooling::effective_size;
use cxr_stats::{Metric, Scope};
use serde_json::json;

use super::disclosure::{Finding, disclose, hidden_if_small};
use super::plan::{PoolPlan, choice, is_name};
use super::site::{Counting, Measured, Rule, Site};
use crate::analyses::decide::result::Origin;
use crate::names::find_name;
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::results::{DecisionRule, Evaluation, ModelResult};

/// Counts below `minimum` are hidden.
pub(super) fn summarise(evaluation: &Evaluation, plan: &PoolPlan, minimum: u32) -> Result<Site, Refusal> {
    let Evaluation { protocol, cohort, run, .. } = evaluation;
    let model = chosen_model(evaluation, plan)?;
    let names: Vec<String> = cohort.classes.iter().map(|class| class.name.clone()).collect();
    let asked: Vec<usize> = plan
        .classes
        .iter()
        .map(|name| find_name("pool.classes", "class", name, &names))
        .collect::<Result<_, _>>()?;
    let sent = (0..names.len())
        .filter(|class| model.predicts(*class) && (asked.is_empty() || asked.contains(class)));
    let findings: Vec<Finding> = sent.map(|class| finding(evaluation, model, class)).collect();
    if findings.is_empty() || !names.iter().all(|name| is_name(name)) {
        let problem = "the model was scored on none of these findings, or one's name is too long.";
        return Err(Refusal::setting("pool.classes", problem, "Choose other findings, or shorten the name."));
    }

    let typed = |text: &Option<String>| {
        text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
    };
    // With several models, the record of a run may be another's.
    let run = run.as_ref().filter(|_| evaluation.models.len() == 1);
    let failed = model.failures.as_ref().map_or(0, |failures| failures.cases.count);
    let weighted = evaluation.is_weighted();
    Ok(Site {
        name: typed(&plan.site).unwrap_or_default(),
        software: Some(evaluation.software.clone()),
        model: typed(&plan.product).or(protocol.report.display_name(&model.source_name).map(str::to_owned)),
        model_sha256: run.map(|run| run.model_sha256.clone()),
        recipe_sha256: run.map(|run| sha256(run.recipe.as_bytes())),
        protocol: Some(counting(protocol)),
        minimum,
        cases: Some(hidden_if_small(cohort.cases, minimum)),
        patients: cohort.patients.map(|patients| hidden_if_small(patients, minimum)),
        failed_and_left_out: (protocol.failed_as() == LabelPolicy::LeaveOut)
            .then(|| hidden_if_small(failed, minimum)),
        weighted,
        filtered: !protocol.reading.filters.is_empty(),
        classes: disclose(&findings, minimum, weighted, model.exclusive),
    })
}

fn chosen_model<'e>(evaluation: &'e Evaluation, plan: &PoolPlan) -> Result<&'e ModelResult, Refusal> {
    let models = &evaluation.models;
    let number = if models.len() == 1 { Some(1) } else { plan.model };
    let Some(model) = number.and_then(|number| models.get((number as usize).checked_sub(1)?)) else {
        let answer = |(number, model): (u32, &ModelResult)| {
            choice(&model.name, ("model", json!(number)), "site-model", &[number.to_string()])
        };
        let problem = format!("Sites are pooled for one model, and {} were scored.", models.len());
        return Err(InputError::new("", problem, "Choose one.")
            .asking((1..).zip(models).map(answer).collect())
            .into());
    };
    if model.runs > 1 {
        let problem = format!("the model has {} runs, and their mean has no 2 x 2 table.", model.runs);
        return Err(Refusal::setting(
            "pool.model",
            problem,
            "Score the run that is in use, or their ensemble.",
        ));
    }
    Ok(model)
}

/// The digest is of values, so that a field which a later release adds does not change it.
fn counting(protocol: &Protocol) -> Counting {
    let Protocol { name, reading, decide, .. } = protocol;
    let (failed, uncertain) = (protocol.failed_as(), reading.uncertain);
    let lines: Vec<_> = decide.lines.iter().map(|line| (&line.class, line.intercept, line.slope)).collect();
    let cases = json!([reading.blank, reading.unlisted, reading.reduce, reading.collapse, reading.split]);
    let digest = sha256(json!([name, failed, uncertain, cases, lines]).to_string().as_bytes());
    Counting { name: name.clone(), failed, uncertain, sha256: digest }
}

fn rule(evaluation: &Evaluation, model: &ModelResult, class: usize) -> Rule {
    let decide = &evaluation.protocol.decide;
    let is_recalibrated = decide.recalibrate.is_some()
        || (evaluation.origin == Some(Origin::LockedHere) && !decide.lines.is_empty());
    match model.classes[class].rule {
        DecisionRule::Unset => Rule::Unset,
        _ if is_recalibrated || evaluation.was_chosen(model, class) => Rule::FittedHere,
        DecisionRule::Threshold { value } => Rule::Threshold(value),
        DecisionRule::Argmax => Rule::Argmax,
        DecisionRule::Given => Rule::Given,
    }
}

fn finding(evaluation: &Evaluation, model: &ModelResult, class: usize) -> Finding {
    let (classes, level) = (&evaluation.cohort.classes, evaluation.protocol.statistics.level);
    let (own, estimate) = (&classes[class], |metric| model.estimates.get(Scope::Class(class), metric));
    let value = |metric| estimate(metric)?.value;
    let cells = match [Metric::Tp, Metric::Fn, Metric::Fp, Metric::Tn].map(value) {
        [Some(tp), Some(missed), Some(fp), Some(tn)] => Some([tp, missed, fp, tn].map(|count| count as u32)),
        _ => None,
    };
    let sides = cells.map_or([own.positives, own.negatives], |[tp, missed, fp, tn]| {
        [tp.saturating_add(missed), fp.saturating_add(tn)]
    });
    let size = |metric| effective_size(estimate(metric)?, level);
    let share = |(metric, cases): (Metric, u32)| {
        let (estimate, size) = (value(metric)?, size(metric)?);
        Some((
            Measured { estimate, se: (estimate * (1.0 - estimate) / size).sqrt() },
            f64::from(cases) / size,
        ))
    };
    let patients = [own.positive_patients, own.negative_patients];
    let of_truth =
        size(Metric::Prevalence).map_or(1.0, |size| (f64::from(sides[0]) + f64::from(sides[1])) / size);
    let each =
        |side: usize| f64::from([own.positives, own.negatives][side]) / f64::from(patients[side].max(1));
    let member = |&at: &usize| Some((classes.get(at)?.name.clone(), rule(evaluation, model, at)));
    Finding {
        name: own.name.clone(),
        rule: rule(evaluation, model, class),
        members: own.members.iter().filter_map(member).collect(),
        cells,
        sides,
        patients,
        shares: [(Metric::Sensitivity, sides[0]), (Metric::Specificity, sides[1])].map(share),
        truth_effects: [0, 1].map(|side| each(side).max(of_truth).max(1.0)),
        auroc: value(Metric::Auroc),
        auroc_se: estimate(Metric::Auroc).and_then(|auroc| auroc.se),
    }
}
