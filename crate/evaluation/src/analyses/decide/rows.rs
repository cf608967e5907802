//! Chosen thresholds, zones and recalibrations in the results CSV.

use cxr_stats::Scope;

use crate::export::rows::Rows;

pub(crate) fn rows(rows: &mut Rows) {
    let Some(decided) = &rows.model().decided else { return };
    let cases = rows.evaluation.cohort.cases;
    for choice in decided.deciding() {
        let (scope, Some(chosen)) = (Scope::Class(choice.class), &choice.chosen) else { continue };
        let table = &chosen.cross_validated;
        let rates = [
            ("sensitivity", &table.sensitivity),
            ("specificity", &table.specificity),
            ("ppv", &table.ppv),
            ("npv", &table.npv),
            ("accuracy", &table.accuracy),
        ];
        rates
            .into_iter()
            .for_each(|(key, rate)| rows.estimate(scope, &format!("{key}_cross_validated"), rate));
    }
    for own in &decided.zones {
        let scope = Scope::Class(own.class);
        rows.plain(scope, "rule_out_threshold", Some(own.rule_out), cases, "scores below this are ruled out");
        rows.plain(scope, "rule_in_threshold", Some(own.rule_in), cases, "scores from here up are ruled in");
        for (key, zone) in ["ruled_out", "undecided", "ruled_in"].into_iter().zip(&own.zones) {
            rows.plain(scope, key, Some(zone.cases.into()), zone.share.n, "");
            rows.estimate(scope, &format!("{key}_share"), &zone.share);
            rows.estimate(scope, &format!("{key}_error_rate"), &zone.error_rate);
        }
    }
    for line in &decided.lines {
        for (key, value) in [("recalibration_intercept", line.intercept), ("recalibration_slope", line.slope)]
        {
            rows.plain(Scope::Class(line.class), key, Some(value), cases, "applied to the logit");
        }
    }
}
