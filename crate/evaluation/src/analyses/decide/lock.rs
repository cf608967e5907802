//! Locking what was fitted into a protocol, and telling a confirmation from the same cases again.

use cxr_cohort::{Cohort, PredictionSet};
use cxr_saved::sha256;
use serde_json::json;

use super::plan::{Aim, Line, Lock, ZoneLimits};
use super::result::Origin;
use crate::names::position;
use crate::protocol::Protocol;
use crate::results::InputDigest;
use crate::scoring::models::Model;

/// Of the ids with their labels, and with the first set of scores. Empty unless the protocol can use them.
pub(crate) fn case_digests(cohort: &Cohort, scores: &PredictionSet, protocol: &Protocol) -> Vec<String> {
    if !is_fitted(protocol) && protocol.decide.lock.is_none() {
        return Vec::new();
    }
    let scored = (0..cohort.classes.len())
        .find(|&class| scores.has_class[class])
        .map(|class| &scores.outputs[scores.class_output[class]].values);
    [json!([cohort.ids, cohort.truth]), json!([cohort.ids, scored])]
        .map(|cases| sha256(cases.to_string().as_bytes()))
        .into()
}

fn is_fitted(protocol: &Protocol) -> bool {
    !protocol.decide.choose.is_empty() || protocol.decide.recalibrate.is_some()
}

/// Of the numbers themselves, so that a field which a later release adds does not change it.
fn settings_digest(Protocol { decisions, decide, .. }: &Protocol) -> String {
    let own: Vec<_> = decisions
        .model_thresholds
        .iter()
        .map(|(name, own)| (name, own.threshold, &own.class_thresholds))
        .collect();
    let lines: Vec<_> =
        decide.lines.iter().map(|line| (&line.model, &line.class, line.intercept, line.slope)).collect();
    let zones: Vec<_> =
        decide.zones.iter().map(|zone| (&zone.model, &zone.class, zone.rule_out, zone.rule_in)).collect();
    sha256(
        json!([decisions.threshold, decisions.class_thresholds, own, decide.any, lines, zones])
            .to_string()
            .as_bytes(),
    )
}

/// `tables` starts with the truth.
pub(crate) fn origin(protocol: &Protocol, tables: &[InputDigest], cases: &[String]) -> Option<Origin> {
    let earlier = protocol.decide.lock.as_ref().map(|lock| match () {
        () if lock.settings != settings_digest(protocol) => Origin::Changed,
        () if lock.tables.first() == Some(&tables[0].sha256)
            || lock.cases.iter().any(|own| cases.contains(own)) =>
        {
            Origin::LockedHere
        }
        () => Origin::Confirmation,
    });
    if is_fitted(protocol) { Some(Origin::ChosenHere) } else { earlier }
}

/// The protocol with numbers in place of what it asks to be chosen or fitted.
pub(crate) fn locked(
    protocol: &Protocol,
    classes: &[String],
    models: &[Model],
    tables: &[InputDigest],
    cases: &[String],
) -> Protocol {
    let (mut locked, mut aims) = (protocol.clone(), Vec::new());
    if !is_fitted(protocol) {
        return locked;
    }
    let Protocol { decisions, decide, .. } = &mut locked;
    decide.lines.retain(|_| decide.recalibrate.is_none());
    for (model, decided) in models.iter().filter_map(|model| Some((model, model.decided.as_ref()?))) {
        // One model's numbers name no model, since its next file will have another name.
        let name = (models.len() > 1).then(|| model.name.clone());
        if let Some((_, own)) = name.is_none().then(|| decisions.model_thresholds.pop_first()).flatten() {
            decisions.class_thresholds.retain(|_, _| own.threshold.is_none());
            decisions.threshold = own.threshold.or(decisions.threshold);
            decisions.class_thresholds.extend(own.class_thresholds);
        }
        for choice in decided.choices.iter().rev() {
            let (class, Some(chosen)) = (&classes[choice.class], &choice.chosen) else { continue };
            let thresholds = match &name {
                Some(name) => {
                    &mut decisions.model_thresholds.entry(name.clone()).or_default().class_thresholds
                }
                None => &mut decisions.class_thresholds,
            };
            thresholds.retain(|known, _| position(known, classes) != Some(choice.class));
            thresholds.insert(class.clone(), chosen.threshold);
            let aim = Aim { metric: choice.metric, class: Some(class.clone()), at_least: choice.at_least };
            aims.retain(|known| *known != aim);
            aims.insert(0, aim);
        }
        let is_chosen = |class: usize| decided.choices.iter().any(|choice| choice.class == class);
        decide.zones.extend(decided.zones.iter().filter(|own| is_chosen(own.class)).map(|own| ZoneLimits {
            model: name.clone(),
            class: Some(classes[own.class].clone()),
            rule_out: own.rule_out,
            rule_in: own.rule_in,
        }));
        decide.lines.extend(decided.lines.iter().filter(|_| decide.recalibrate.is_some()).map(|own| Line {
            model: name.clone(),
            class: classes[own.class].clone(),
            intercept: own.intercept,
            slope: own.slope,
        }));
    }
    (decide.choose, decide.recalibrate, decisions.exploratory) = (Vec::new(), None, false);
    let (tables, settings) =
        (tables.iter().map(|table| table.sha256.clone()).collect(), settings_digest(&locked));
    locked.decide.lock =
        Some(Lock { aims, confidence: protocol.decide.confidence, tables, cases: cases.to_vec(), settings });
    locked
}
