//! How the scores of positive and negative cases are spread.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::metrics::calibration::Edges;

/// One bar of a histogram of scores.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct HistogramBin {
    /// The lower edge, which belongs to the bin.
    pub from: f64,
    /// The upper edge, which belongs only to the last bin.
    pub to: f64,
    /// The positive cases in the bin.
    pub positives: u32,
    /// The negative cases in the bin.
    pub negatives: u32,
}

/// Counts the scored cases in bins of equal width over `range`, by default that of the finite scores.
/// Scores beyond it go to the outer bins. Without any range there are no bins.
pub fn histogram(
    scores: &[f64],
    truth: &[Option<bool>],
    range: Option<(f64, f64)>,
    bins: usize,
) -> Vec<HistogramBin> {
    let scored = || scores.iter().zip(truth).filter_map(|(&score, &truth)| Some((score, truth?)));
    let finite = scored().filter(|(score, _)| score.is_finite()).map(|(score, _)| (score, score));
    let range = range.or_else(|| finite.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))));
    let Some((least, most)) = range.filter(|_| bins > 0) else { return Vec::new() };
    let (least, most) = if least < most { (least, most) } else { (least - 0.5, least + 0.5) };

    let edge = |index: usize| {
        let share = index as f64 / bins as f64;
        least * (1.0 - share) + most * share
    };
    let mut bars: Vec<_> = (0..bins)
        .map(|bin| HistogramBin { from: edge(bin), to: edge(bin + 1), positives: 0, negatives: 0 })
        .collect();
    let edges = Edges::equal_width(bins);
    for (score, positive) in scored() {
        let bar = &mut bars[edges.bin((score - least) / (most - least))];
        bar.positives += u32::from(positive);
        bar.negatives += u32::from(!positive);
    }
    bars
}
