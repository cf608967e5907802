//! Which group of cases accounts for an alarm.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::chart::Episode;
use super::tally::Tally;
use crate::distribution::normal_critical;

/// A group accounts for a change if no more than this share of it is left without the group.
const LEFT: f64 = 0.4;
/// The chance of naming any group when all changed alike.
const CHANCE: f64 = 0.01;
/// With less than this share of the cases, the others are too few to compare.
const FEW: f64 = 0.02;

/// How a group accounts for a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CauseKind {
    /// Its cases changed or are new, and the others did not.
    Group,
    /// Its cases are as they were, but there are more of them.
    Mix,
    /// It took the place of the others, so that nothing is left to compare it with.
    Replacement,
}

/// A value of a column that accounts for an alarm.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub column: usize,
    pub level: usize,
    pub kind: CauseKind,
    /// Its share of the patients in the baseline, and during the alarm.
    pub shares: [f64; 2],
    /// During the alarm, the mean of its cases and that of the others.
    pub within: f64,
    pub without: Option<f64>,
    /// The share of the change that is left without it.
    pub left: f64,
}

/// One chart's values, by period and then by the levels of a column.
pub(super) struct Breakdown {
    pub levels: usize,
    pub cells: Vec<Tally>,
}

impl Breakdown {
    /// A level's cases in some periods, and the others.
    fn split(&self, periods: Range<usize>, level: usize) -> [Tally; 2] {
        let mut sides = [Tally::default(); 2];
        for (at, &cell) in
            self.cells[periods.start * self.levels..periods.end * self.levels].iter().enumerate()
        {
            let side = &mut sides[usize::from(at % self.levels != level)];
            *side = *side + cell;
        }
        sides
    }
}

/// The best level of each column that has one.
pub(super) fn find(columns: &[Breakdown], baseline: &Range<usize>, episode: &Episode) -> Vec<Cause> {
    let candidates: usize = columns.iter().map(|column| column.levels).sum();
    let critical = normal_critical(1.0 - 2.0 * CHANCE / candidates.max(1) as f64);
    let order = |a: &Cause, b: &Cause| a.kind.cmp(&b.kind).then(a.left.total_cmp(&b.left));
    let best = |(column, own): (usize, &Breakdown)| {
        let judged = (0..own.levels).filter_map(|level| {
            let sides =
                [baseline.clone(), episode.since..episode.until + 1].map(|periods| own.split(periods, level));
            judge(sides, critical, column, level)
        });
        judged.min_by(order)
    };
    let mut causes: Vec<Cause> = columns.iter().enumerate().filter_map(best).collect();
    causes.sort_by(order);
    causes
}

fn judge(
    [[was, others_were], [own, others]]: [[Tally; 2]; 2],
    critical: f64,
    column: usize,
    level: usize,
) -> Option<Cause> {
    let (before, during) = (was + others_were, own + others);
    let (change, shares) =
        (during.mean() - before.mean(), [was.count / before.count, own.count / during.count]);
    if own.is_empty() || others_were.is_empty() || change == 0.0 {
        return None;
    }
    let without = (!others.is_empty()).then(|| others.mean());
    let cause = |kind, left| Cause { column, level, kind, shares, within: own.mean(), without, left };
    let left = (others.mean() - others_were.mean()) / change;
    // The variance of the change that goes with the group, were all cases alike.
    let extra = |part: Tally, whole: Tally| 1.0 / part.count - 1.0 / whole.count;
    let variance = during.variance() * extra(others, during) + before.variance() * extra(others_were, before);
    if shares[1] > 1.0 - FEW || left > LEFT || (1.0 - left) * change.abs() < critical * variance.sqrt() {
        return (shares[0] < 0.2 && shares[1] > 0.8 && (shares[1] > 1.0 - FEW || left <= LEFT))
            .then(|| cause(CauseKind::Replacement, 0.0));
    }
    if shares[0] > FEW && (own.mean() - was.mean()) / change * shares[1] <= LEFT {
        return (shares[1] > shares[0]).then(|| cause(CauseKind::Mix, left.abs()));
    }
    Some(cause(CauseKind::Group, left.abs()))
}
