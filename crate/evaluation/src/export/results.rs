//! The results CSV.

use cxr_stats::Scope;

use super::rows::{Rows, Sheet};
use crate::analyses::{agree, comparison, decide, failures, readers, sample, subgroups};
use crate::results::{DecisionRule, Evaluation};

/// What writes each model's rows, in their order.
const ROWS: &[fn(&mut Rows)] = &[
    estimates,
    thresholds,
    decide::rows::rows,
    comparison::rows::rows,
    failures::rows::rows,
    subgroups::rows::rows,
    sample::rows,
    agree::rows,
    readers::rows,
];

pub(super) fn write(evaluation: &Evaluation) -> String {
    let mut sheet = Sheet::new(super::RESULTS_HEADER);
    for at in 0..evaluation.models.len() {
        ROWS.iter().for_each(|write| {
            write(&mut Rows { sheet: &mut sheet, evaluation, at, subgroup: String::new() })
        });
    }
    comparison::refused::rows(&mut sheet, evaluation);
    sheet.finish()
}

fn estimates(rows: &mut Rows) {
    let model = rows.model();
    rows.figures(&model.estimates, model.spread.as_ref(), &model.beside, &model.verdicts);
    for (key, estimate) in [
        ("average_precision_scorable", &model.scorable_mean_ap),
        ("average_precision_recommended", &model.recommended_mean_ap),
    ] {
        estimate.iter().for_each(|estimate| rows.estimate(Scope::Macro, key, estimate));
    }
    for (scope, metric, estimate) in model.defined_means.iter().flat_map(|means| means.iter()) {
        rows.estimate(scope, &format!("{}_defined", metric.key()), estimate);
    }
}

fn thresholds(rows: &mut Rows) {
    let (model, evaluation) = (rows.model(), rows.evaluation);
    let chosen = if model.runs > 1 { "exploratory; from the first run" } else { "exploratory" };
    for (class, (detail, summary)) in model.classes.iter().zip(&evaluation.cohort.classes).enumerate() {
        let scope = Scope::Class(class);
        let own = model.estimates.get(scope, cxr_stats::Metric::Prevalence);
        let n = own.map_or(summary.positives.saturating_add(summary.negatives), |own| own.n);
        if let DecisionRule::Threshold { value } = detail.rule {
            let origin =
                if evaluation.was_chosen(model, class) { "chosen on these cases" } else { "a setting" };
            let scale = if summary.members.is_empty() { "scores" } else { "margins" };
            rows.plain(
                scope,
                "threshold",
                Some(value),
                n,
                &format!("{origin}: {scale} from here up are positive"),
            );
        }
        let curves = &detail.curves;
        for (key, point) in [
            ("youden_threshold", curves.youden),
            ("threshold_at_specificity", curves.at_specificity),
            ("threshold_at_sensitivity", curves.at_sensitivity),
        ] {
            if let Some(value) = point.and_then(|point| point.threshold) {
                rows.plain(scope, key, Some(value), n, chosen);
            }
        }
    }
}
