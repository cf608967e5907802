//! The calls that differ between a model and the reference: equal totals can hide many new misses.

use super::result::ChangedCalls;
use crate::scoring::measurement::Measurement;

/// For each class in which both make calls. A model with several runs has no one call for a case.
pub(super) fn count(model: usize, own: &Measurement, reference: &Measurement) -> Vec<ChangedCalls> {
    let of_class = |class: usize| {
        let ([own_truth], [reference_truth]) = (&own.truths[..], &reference.truths[..]) else { return None };
        let (now, before) = (own.scores(0, class).decision()?, reference.scores(0, class).decision()?);
        let mut changes = ChangedCalls { model, class, ..ChangedCalls::default() };
        for (case, label) in own_truth[class].iter().enumerate() {
            let Some(positive) = label.and(reference_truth[class][case]) else { continue };
            let (all, gained, lost) = match positive {
                true => (&mut changes.positives, &mut changes.newly_found, &mut changes.newly_missed),
                false => (&mut changes.negatives, &mut changes.newly_flagged, &mut changes.newly_cleared),
            };
            *all += 1;
            *gained += u32::from(now[case] && !before[case]);
            *lost += u32::from(!now[case] && before[case]);
        }
        (changes.positives + changes.negatives > 0).then_some(changes)
    };
    (0..own.setup.scopes.classes).filter_map(of_class).collect()
}
