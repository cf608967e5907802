//! Failed cases in the results CSV.

use cxr_stats::Scope;

use super::section::missing_classes;
use crate::export::rows::{Rows, key_of};

pub(crate) fn rows(rows: &mut Rows) {
    let (model, leading) = (rows.model(), rows.evaluation.leading_scope());
    if let Some((missing, words)) = model.missing_classes.as_ref().zip(missing_classes(model)) {
        rows.plain(
            leading,
            "missing_classes",
            Some(missing.count.into()),
            missing.count.saturating_add(missing.scored),
            &words,
        );
    }
    let Some(failures) = &model.failures else { return };
    rows.plain(leading, "failed", Some(failures.cases.count.into()), failures.cases.rate.n, "");
    for (reason, failed) in &failures.reasons {
        rows.estimate(leading, &format!("failure_rate_{}", key_of(reason)), &failed.rate);
    }
    for (class, own) in failures.classes.iter().enumerate() {
        rows.estimate(Scope::Class(class), "failure_rate_positives", &own.positives.rate);
        rows.estimate(Scope::Class(class), "failure_rate_negatives", &own.negatives.rate);
    }
}
