//! The leading metrics and the criteria of one model.

use std::collections::BTreeMap;

use cxr_stats::{Bound, Estimate, Metric, Scope};

use super::number::{NumberStyle, count, listed};
use super::table::{Footnotes, TableTopic, TextTable};
use super::terms::{in_sentence, verdict_word};
use super::{HeadlineFigure, ModelPresentation, VerdictLine};
use crate::evaluation::{Evaluation, ModelResult};
use crate::protocol::Headline;

/// The protocol's headlines, then those that the data or the user's settings call for.
fn chosen(evaluation: &Evaluation, model: &ModelResult) -> Vec<Headline> {
    let mut headlines = evaluation.protocol.leading_metrics();
    for extra in [Metric::TopLabelAccuracy, Metric::PpvAtPrevalence, Metric::NpvAtPrevalence] {
        let applies = model.estimates.get(evaluation.leading_scope(), extra).is_some();
        if applies && headlines.iter().all(|headline| headline.metric != extra) {
            headlines.push(Headline::plain(extra));
        }
    }
    headlines
}

pub(super) fn figures(evaluation: &Evaluation, model: &ModelResult) -> Vec<HeadlineFigure> {
    let scope = evaluation.leading_scope();
    let awaits_resamples = evaluation.resamples < evaluation.protocol.statistics.resamples;
    let figure = |headline: Headline| {
        let (metric, style) = (headline.metric, evaluation.headline_style(&headline));
        let estimate = model.estimates.get(scope, metric)?;
        let explanation = metric.explanation();
        Some(HeadlineFigure {
            metric,
            label: evaluation.qualified(evaluation.headline_name(&headline, scope), metric, scope),
            explanation: if headline.complement {
                format!("Higher is better: this is one minus {}. {0}: {explanation}", metric.label())
            } else {
                explanation.into()
            },
            value: style.value(estimate),
            interval: style.interval(estimate),
            basis: basis(evaluation, estimate),
            beside: beside(evaluation, model, metric, style),
            note: estimate.note.clone().filter(|_| estimate.value.is_none() || !awaits_resamples),
        })
    };
    chosen(evaluation, model).into_iter().filter_map(figure).collect()
}

fn basis(evaluation: &Evaluation, estimate: &Estimate) -> String {
    let method =
        estimate.method.map(|method| format!("; {} interval: {}", evaluation.level(), method.label()));
    format!("n = {}{}", count(estimate.n), method.unwrap_or_default())
}

/// What a number must not be read without.
fn beside(evaluation: &Evaluation, model: &ModelResult, metric: Metric, style: NumberStyle) -> Vec<String> {
    let scope = evaluation.leading_scope();
    let mut lines = Vec::new();
    if let Some(spread) = model.spread.as_ref().and_then(|spread| spread.get(scope, metric)) {
        let sd = spread.sd.map(|sd| format!("SD {}, ", style.distance(sd))).unwrap_or_default();
        lines.push(format!("Between runs: {sd}range {}", style.range(spread.lowest, spread.highest)));
    }
    if let Some((other, estimate)) =
        yardstick(metric).and_then(|other| Some((other, model.estimates.get(scope, other)?)))
    {
        lines.push(format!(
            "{}: {}",
            evaluation.full_name(other, scope),
            evaluation.style(other).value(estimate)
        ));
    }
    if metric == Metric::AveragePrecision {
        if let Some(recommended) =
            model.recommended_mean_ap.as_ref().and_then(|estimate| style.interval(estimate))
        {
            lines.push(format!(
                "Recommended interval: {recommended}; the percentile one tends to sit too high"
            ));
        }
        let classes = &evaluation.cohort.classes;
        let (with_positives, all) =
            (classes.iter().filter(|class| class.positives > 0).count(), classes.len());
        if let Some(scorable) = model.scorable_mean_ap.as_ref().filter(|_| with_positives < all) {
            lines.push(format!(
                "Over the {with_positives} of {all} classes with positives: {}",
                style.value(scorable)
            ));
        }
    }
    lines
}

/// What a model that ignores the image scores.
pub(super) fn yardstick(metric: Metric) -> Option<Metric> {
    match metric {
        Metric::Accuracy => Some(Metric::MajorityBaseline),
        Metric::TopLabelAccuracy => Some(Metric::TopLabelBaseline),
        Metric::AveragePrecision | Metric::PrAucTrapezoid => Some(Metric::Prevalence),
        _ => None,
    }
}

pub(super) fn verdicts(evaluation: &Evaluation, model: &ModelResult) -> Vec<VerdictLine> {
    let lines = model.verdicts.iter().map(|verdict| {
        let (metric, target) = (verdict.criterion.metric, verdict.criterion.value);
        let estimate = model.estimates.get(verdict.scope, metric).cloned().unwrap_or_default();
        let style = evaluation.style(metric).apart_from(target, &estimate);
        let name = evaluation.full_name(metric, verdict.scope);
        let criterion = format!("{name} {} {}", bound_words(verdict.criterion.bound), style.stated(target));
        let observed = style.estimate(&estimate);
        let (on_estimate, on_interval) = (verdict.on_estimate, verdict.on_interval);
        let sentence = format!(
            "{criterion}: {observed}; {} on the estimate, {} on the interval.",
            verdict_word(on_estimate),
            verdict_word(on_interval)
        );
        VerdictLine { criterion, observed, on_estimate, on_interval, sentence }
    });
    lines.collect()
}

pub(crate) fn bound_words(bound: Bound) -> &'static str {
    match bound {
        Bound::AtLeast => "at least",
        Bound::AtMost => "at most",
    }
}

pub(super) fn tables(
    evaluation: &Evaluation,
    model: &ModelResult,
    shown: &ModelPresentation,
) -> [TextTable; 3] {
    let interval = format!("{} interval", evaluation.level());
    let header = ["Metric", "Estimate", interval.as_str(), "n", "Method"];
    let scope = evaluation.leading_scope();

    let mut leading = TextTable::new(TableTopic::Headlines, "Main results", header);
    let mut footnotes = Footnotes::default();
    for figure in &shown.headlines {
        let Some(estimate) = model.estimates.get(scope, figure.metric) else { continue };
        let value = footnotes.marked(figure.value.clone(), figure.note.as_deref());
        leading.rows.push(row(figure.label.clone(), value, figure.interval.clone(), estimate));
        if !figure.beside.is_empty() {
            leading.notes.push(format!(
                "Beside {}. {}.",
                in_sentence(&figure.label),
                figure.beside.join(". ")
            ));
        }
    }
    leading.notes.extend(footnotes.lines(evaluation));

    let mut criteria = TextTable::new(
        TableTopic::Criteria,
        "Criteria",
        ["Criterion", "Observed", "On the estimate", "On the interval"],
    );
    criteria.rows = (shown.verdicts.iter())
        .map(|line| {
            let words = [line.on_estimate, line.on_interval].map(|verdict| verdict_word(verdict).to_owned());
            [line.criterion.clone(), line.observed.clone()].into_iter().chain(words).collect()
        })
        .collect();

    let mut others = TextTable::new(TableTopic::OtherMetrics, "Other metrics", header);
    let mut footnotes = Footnotes::default();
    let mut undefined: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (at, metric, estimate) in model.estimates.iter() {
        let is_new = at == scope && shown.headlines.iter().all(|figure| figure.metric != metric);
        let is_pooled = at == Scope::Micro && POOLED.contains(&metric);
        if (is_new || is_pooled) && metric.unit() != cxr_stats::MetricUnit::Count {
            let style = evaluation.style(metric);
            let name = evaluation.full_name(metric, at)
                + if metric.is_exploratory() { " (exploratory)" } else { "" };
            if estimate.value.is_none() {
                undefined
                    .entry(estimate.note.as_deref().unwrap_or_default())
                    .or_default()
                    .push(in_sentence(&name));
                continue;
            }
            let value = footnotes.marked(style.value(estimate), estimate.note.as_deref());
            others.rows.push(row(name, value, style.interval(estimate), estimate));
        }
    }
    others.notes = footnotes.lines(evaluation);
    others
        .notes
        .extend(undefined.iter().map(|(reason, names)| format!("Undefined ({reason}): {}.", listed(names))));
    [leading, criteria, others]
}

/// The pooled forms that papers quote. The results CSV has them all.
const POOLED: [Metric; 6] =
    [Metric::Sensitivity, Metric::Ppv, Metric::F1, Metric::Auroc, Metric::AveragePrecision, Metric::Ece];

fn row(name: String, value: String, interval: Option<String>, estimate: &Estimate) -> Vec<String> {
    let method = estimate.method.map_or("", |method| method.label());
    vec![name, value, interval.unwrap_or_else(|| "none".into()), count(estimate.n), method.to_owned()]
}
