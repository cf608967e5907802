//! The leading metrics and the criteria of one model.

use std::collections::BTreeMap;

use cxr_stats::{Estimate, Metric, MetricUnit, Scope, Verdict, more_patients};

use super::columns::yardstick;
use super::lines::{HeadlineFigure, VerdictLine};
use super::number::{NumberStyle, count, counted, listed};
use super::table::{Cell, CellSubject, Footnotes, Table, TableTopic, row};
use super::terms::{bound_words, counting_name, in_sentence, verdict_word};
use crate::analyses::failures;
use crate::protocol::Headline;
use crate::results::judged::{CriterionVerdict, OtherCount};
use crate::results::scoped::Scoped;
use crate::results::{Evaluation, ModelResult};

/// The protocol's headlines, then those that the data or the user's settings call for.
fn chosen(evaluation: &Evaluation, model: &ModelResult) -> Vec<Headline> {
    let mut headlines = evaluation.protocol.leading_metrics();
    for extra in
        [Metric::TopLabelAccuracy, Metric::PpvAtPrevalence, Metric::NpvAtPrevalence, Metric::FailureRate]
    {
        let estimate = model.estimates.get(evaluation.leading_scope(), extra);
        let applies = estimate.is_some_and(|own| extra != Metric::FailureRate || own.value > Some(0.0));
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

/// Those that open the results. Where findings come one by one, the means stand among the other metrics.
pub(super) fn opening(evaluation: &Evaluation, model: &ModelResult) -> Vec<HeadlineFigure> {
    let mut figures = figures(evaluation, model);
    figures.retain(|figure| {
        !evaluation.leads_with_findings()
            || matches!(figure.metric, Metric::TopLabelAccuracy | Metric::FailureRate)
    });
    figures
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
    if metric == evaluation.protocol.leading_metrics()[0].metric {
        lines.extend(failures::section::missing_classes(model));
    }
    for other in &model.beside {
        let estimate = other.estimates.get(scope, metric).filter(|own| own.value.is_some());
        lines.extend(
            estimate.map(|own| format!("On {}: {}", counting_name(other.failed_as), style.value(own))),
        );
    }
    if let Some(defined) = model.defined_means.as_ref().and_then(|means| means.get(scope, metric)) {
        let parts = if evaluation.is_binary() { "runs" } else { "classes" };
        lines.extend(
            (metric != Metric::AveragePrecision)
                .then(|| format!("Over only the {parts} that define it: {}", style.value(defined))),
        );
    }
    if metric == Metric::Ece {
        lines.push(format!(
            "Of the probability of the positive class, in {} bins",
            evaluation.protocol.statistics.bins
        ));
    }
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

/// The criteria on all cases, then in each group that they apply in.
pub(super) fn verdicts(evaluation: &Evaluation, at: usize) -> Vec<VerdictLine> {
    let model = &evaluation.models[at];
    let patients = evaluation.cohort.patients.unwrap_or(evaluation.cohort.cases);
    let mut lines: Vec<_> = model
        .verdicts
        .iter()
        .map(|verdict| verdict_line(evaluation, verdict, &model.estimates, &model.beside, patients, ""))
        .collect();
    for column in &evaluation.subgroups {
        for level in &column.levels {
            let (own, place) = (&level.models[at], format!(" where {} = {}", column.column, level.value));
            lines.extend(own.verdicts.iter().map(|verdict| {
                verdict_line(evaluation, verdict, &own.estimates, &own.beside, level.patients, &place)
            }));
        }
        lines.extend(column.hidden_unmet.get(at).filter(|&&unmet| unmet > 0).map(|unmet| {
            let criterion = format!("The criteria in the hidden groups of {}", column.column);
            line(criterion, format!("{unmet} not met"), Verdict::NotMet, Verdict::Inconclusive, None)
        }));
    }
    lines
}

fn verdict_line(
    evaluation: &Evaluation,
    verdict: &CriterionVerdict,
    estimates: &Scoped<Estimate>,
    beside: &[OtherCount],
    patients: u32,
    place: &str,
) -> VerdictLine {
    let (metric, target) = (verdict.criterion.metric, verdict.criterion.value);
    let estimate = estimates.get(verdict.scope, metric).cloned().unwrap_or_default();
    let style = evaluation.style(metric).apart_from(target, &estimate);
    let name = evaluation.full_name(metric, verdict.scope);
    let criterion =
        format!("{name} {} {}{place}", bound_words(verdict.criterion.bound), style.stated(target));
    let mut observed = style.estimate(&estimate);
    for (other, judged) in beside.iter().zip(&verdict.beside).filter(|_| verdict.depends_on_failures()) {
        let value =
            other.estimates.get(verdict.scope, metric).map(|own| style.value(own)).unwrap_or_default();
        observed += &format!(
            ", but {value} and so {} on {}",
            verdict_word(judged.on_estimate),
            counting_name(other.failed_as)
        );
    }
    // More patients do not settle what the way of counting failures leaves open.
    let level = evaluation.protocol.statistics.level;
    let more = more_patients(&estimate, patients, metric, verdict.criterion.bound, target, level)
        .filter(|_| !verdict.depends_on_failures());
    line(criterion, observed, verdict.on_estimate, verdict.on_interval, more)
}

/// Rounded up to two digits: it is a rough guide.
fn about(patients: u32) -> String {
    let step = 10u32.pow(patients.max(10).ilog10() - 1);
    format!("about {}", counted(patients.next_multiple_of(step), "more patient", "more patients"))
}

fn line(
    criterion: String,
    observed: String,
    on_estimate: Verdict,
    on_interval: Verdict,
    more_patients: Option<u32>,
) -> VerdictLine {
    let mut sentence = format!(
        "{criterion}: {observed}; {} on the estimate, {} on the interval.",
        verdict_word(on_estimate),
        verdict_word(on_interval)
    );
    sentence.extend(more_patients.map(|more| format!(" It would take {} to settle it.", about(more))));
    VerdictLine { criterion, observed, on_estimate, on_interval, more_patients, sentence }
}

pub(super) fn criteria_table(lines: &[VerdictLine]) -> Table {
    let advises = lines.iter().any(|line| line.more_patients.is_some());
    let header = ["Criterion", "Observed", "On the estimate", "On the interval"];
    let mut table = Table::new(
        TableTopic::Criteria,
        "Criteria",
        header.into_iter().chain(advises.then_some("To settle it")),
    );
    let cell = |verdict: Verdict| Cell::from(verdict_word(verdict)).about(CellSubject::Verdict(verdict));
    for line in lines {
        let mut row = row![&*line.criterion, &*line.observed, cell(line.on_estimate), cell(line.on_interval)];
        row.extend(advises.then(|| Cell::from(line.more_patients.map(about).unwrap_or_default())));
        table.rows.push(row);
    }
    if lines.iter().any(|line| line.on_interval == Verdict::Inconclusive) {
        table.note("Inconclusive: these cases cannot show on which side of the criterion the model lies.");
    }
    if advises {
        table.note("So many more patients like these would settle it four times in five, on the side where the estimate now lies.");
    }
    table
}

/// The main results, the criteria, and the other metrics.
pub(super) fn tables(evaluation: &Evaluation, at: usize) -> [Table; 3] {
    let (model, scope) = (&evaluation.models[at], evaluation.leading_scope());
    let interval = format!("{} interval", evaluation.level());
    let header = ["Metric", "Estimate", interval.as_str(), "n", "Method"];
    let shown = opening(evaluation, model);

    let (mut leading, mut footnotes) =
        (Table::new(TableTopic::Headlines, "Main results", header), Footnotes::default());
    for figure in &shown {
        let Some(estimate) = model.estimates.get(scope, figure.metric) else { continue };
        let value = footnotes.marked(Cell::number(&figure.value), figure.note.as_deref());
        leading.rows.push(metric_row(&figure.label, figure.metric, value, figure.interval.clone(), estimate));
        if !figure.beside.is_empty() {
            leading.note(format!("Beside {}. {}.", in_sentence(&figure.label), figure.beside.join(". ")));
        }
    }
    let leading = footnotes.close(leading, evaluation);

    let (mut others, mut footnotes) =
        (Table::new(TableTopic::OtherMetrics, "Other metrics", header), Footnotes::default());
    let mut undefined: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (at, metric, estimate) in model.estimates.iter() {
        let is_new = at == scope && shown.iter().all(|figure| figure.metric != metric);
        let is_pooled = at == Scope::Micro && POOLED.contains(&metric);
        if (is_new || is_pooled) && metric.unit() != MetricUnit::Count {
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
            let value = footnotes.marked(Cell::number(style.value(estimate)), estimate.note.as_deref());
            others.rows.push(metric_row(&name, metric, value, style.interval(estimate), estimate));
        }
    }
    let mut others = footnotes.close(others, evaluation);
    undefined
        .iter()
        .for_each(|(reason, names)| others.note(format!("Undefined ({reason}): {}.", listed(names))));
    [leading, criteria_table(&verdicts(evaluation, at)), others]
}

/// The pooled forms that papers quote. The results CSV has them all.
const POOLED: [Metric; 6] =
    [Metric::Sensitivity, Metric::Ppv, Metric::F1, Metric::Auroc, Metric::AveragePrecision, Metric::Ece];

fn metric_row(
    name: &str,
    metric: Metric,
    value: Cell,
    interval: Option<String>,
    estimate: &Estimate,
) -> Vec<Cell> {
    let (interval, method) = (
        Cell::number(interval.unwrap_or_else(|| "none".into())),
        estimate.method.map_or("", |method| method.label()),
    );
    row![Cell::from(name).about(CellSubject::Metric(metric)), value, interval, estimate.n, method]
}
