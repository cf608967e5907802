//! How the scores of positive and negative cases are spread.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::metrics::calibration::Edges;
use crate::sampling::Design;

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
    histogram_weighted(scores, truth, range, bins, None)
}

/// As [`histogram`]. With a design, the counts are the population's, rounded.
pub fn histogram_weighted(
    scores: &[f64],
    truth: &[Option<bool>],
    range: Option<(f64, f64)>,
    bins: usize,
    design: Option<&Design>,
) -> Vec<HistogramBin> {
    let scored = || {
        scores
            .iter()
            .zip(truth)
            .zip(0u32..)
            .filter_map(|((&score, &truth), case)| Some((score, truth?, case)))
    };
    let finite = scored().filter(|(score, ..)| score.is_finite()).map(|(score, ..)| (score, score));
    let range = range.or_else(|| finite.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))));
    let Some((least, most)) = range.filter(|_| bins > 0) else { return Vec::new() };
    let (least, most) = if least < most { (least, most) } else { (least - 0.5, least + 0.5) };

    let edge = |index: usize| {
        let share = index as f64 / bins as f64;
        least * (1.0 - share) + most * share
    };
    let (edges, mut sums) = (Edges::equal_width(bins), vec![[0.0; 2]; bins]);
    for (score, positive, case) in scored() {
        let weight = design.map_or(1.0, |design| design.weights()[case as usize]);
        sums[edges.bin((score - least) / (most - least))][usize::from(positive)] += weight;
    }
    let bar = |(bin, sums): (usize, [f64; 2])| {
        let [negatives, positives] = sums.map(|sum| libm::round(sum) as u32);
        HistogramBin { from: edge(bin), to: edge(bin + 1), positives, negatives }
    };
    sums.into_iter().enumerate().map(bar).collect()
}
