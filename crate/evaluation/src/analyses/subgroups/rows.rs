//! Subgroups in the results CSV.

use cxr_stats::Scope;

use crate::export::rows::Rows;

pub(crate) fn rows(whole: &mut Rows) {
    let (evaluation, model) = (whole.evaluation, whole.at);
    for column in &evaluation.subgroups {
        for level in &column.levels {
            let (own, mut rows) =
                (&level.models[model], whole.of_subgroup(format!("{}={}", column.column, level.value)));
            rows.figures(&own.estimates, own.spread.as_ref(), &own.beside, &own.verdicts);
            for (scope, metric, difference) in own.from_rest.iter() {
                let n = own.estimates.get(scope, metric).map(|estimate| f64::from(estimate.n));
                let numbers = [difference.value, difference.lower, difference.upper, n, None];
                let notes: Vec<String> =
                    difference.note.iter().cloned().chain(["exploratory".into()]).collect();
                rows.add(
                    scope,
                    &format!("{}_minus_rest", metric.key()),
                    numbers,
                    difference.method.map(|method| method.key()),
                    &notes,
                );
            }
            for gap in &own.gaps {
                let note =
                    "worse than the rest by more than chance explains; one-sided, after Holm's correction";
                rows.plain(
                    Scope::Class(gap.class),
                    &format!("{}_gap_p", gap.metric.key()),
                    Some(gap.p_holm),
                    level.cases,
                    note,
                );
            }
        }
    }
}
