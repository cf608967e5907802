//! A sample's design in the results CSV.

use cxr_stats::{Metric, Scope};

use crate::export::rows::Rows;

pub(crate) fn rows(rows: &mut Rows) {
    let Some(sampling) = &rows.evaluation.sampling else { return };
    let leading = rows.evaluation.leading_scope();
    let population = (!sampling.relative).then_some(sampling.population);
    let note = if sampling.relative { "the weights are no numbers of cases" } else { "" };
    rows.plain(leading, "population", population, sampling.sampled, note);
    let counts = [sampling.sampled, sampling.unread, sampling.unreadable, sampling.read];
    for (key, count) in ["sampled", "unread", "unreadable", "read"].into_iter().zip(counts) {
        rows.plain(leading, key, Some(count.into()), sampling.sampled, "");
    }
    for (class, cells) in sampling.tables.get(rows.at).into_iter().flatten().enumerate() {
        let (scope, &Some([tn, fp, fn_, tp])) = (Scope::Class(class), cells) else { continue };
        let n = rows.model().estimates.get(scope, Metric::Tp).map_or(0, |own| own.n);
        for (key, value) in
            [("tp_population", tp), ("fp_population", fp), ("tn_population", tn), ("fn_population", fn_)]
        {
            rows.plain(scope, key, Some(value), n, "estimated from the weights");
        }
    }
}
