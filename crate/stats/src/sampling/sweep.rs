//! One pass over a task under any weights, and the curves of that pass.

use crate::limits::MAX_BINS;
use crate::metrics::calibration::Edges;
use crate::metrics::curves::Corner;
use crate::metrics::rank_sums::TARGET_SLACK;
use crate::metrics::sweep::Totals;
use crate::metrics::task::Task;
use crate::settings::{Binning, StatsSettings};

/// One scored case of one class.
pub(super) struct Entry {
    pub case: u32,
    pub bin: u16,
    pub positive: bool,
    called: bool,
    rank: f64,
    pub probability: f64,
}

/// A task's entries, the highest score first.
pub(super) struct Sweep<'a> {
    pub entries: Vec<Entry>,
    /// Present with probabilities.
    pub edges: Option<Edges>,
    has_ranks: bool,
    /// Each bin's gap per unit of weight, on the full data.
    full_gaps: Vec<f64>,
    settings: &'a StatsSettings,
}

impl<'a> Sweep<'a> {
    pub fn new(task: Task, weights: &[f64], settings: &'a StatsSettings) -> Self {
        let mut entries = Vec::new();
        task.visit_all(|own| {
            let (case, positive, called) = (own.index as u32, own.positive, own.called());
            entries.push(Entry {
                case,
                bin: 0,
                positive,
                called,
                rank: own.rank(),
                probability: own.probability(),
            });
        });
        let bins = settings.bins.clamp(1, MAX_BINS) as usize;
        let edges =
            task.classes.iter().all(|class| class.probability.is_some()).then(|| match settings.binning {
                Binning::EqualWidth => Edges::equal_width(bins),
                Binning::EqualCount => equal_weight(&mut entries, weights, bins),
            });
        if let Some(edges) = &edges {
            entries.iter_mut().for_each(|entry| entry.bin = edges.bin(entry.probability) as u16);
        }
        entries.sort_by(|a, b| b.rank.total_cmp(&a.rank));
        let has_ranks = task.classes.iter().all(|class| class.rank.is_some());
        let mut sweep = Sweep { entries, edges, has_ranks, full_gaps: vec![0.0; bins], settings };
        sweep.full_gaps = sweep.tally(weights).1;
        sweep
    }

    /// The entries that share a score, and the weight of the negatives and of the positives among them.
    #[inline]
    pub fn ties(&self, weights: &[f64]) -> impl Iterator<Item = (&[Entry], [f64; 2])> {
        self.entries.chunk_by(|a, b| a.rank == b.rank).map(|tie| {
            let mut sides = [0.0; 2];
            tie.iter().for_each(|entry| sides[usize::from(entry.positive)] += weights[entry.case as usize]);
            (tie, sides)
        })
    }

    /// The 2 x 2 table, and per unit of weight each bin's gap and the squared error.
    fn tally(&self, weights: &[f64]) -> ([f64; 4], Vec<f64>, f64) {
        let (mut cells, mut gaps, mut squares) = ([0.0; 4], vec![0.0; self.full_gaps.len()], 0.0);
        for entry in &self.entries {
            let (weight, gap) = (weights[entry.case as usize], f64::from(entry.positive) - entry.probability);
            cells[2 * usize::from(entry.positive) + usize::from(entry.called)] += weight;
            gaps[usize::from(entry.bin)] += weight * gap;
            squares += weight * gap * gap;
        }
        let all: f64 = cells.iter().sum();
        gaps.iter_mut().for_each(|gap| *gap /= all);
        (cells, gaps, squares / all)
    }

    pub fn run(&self, weights: &[f64]) -> Totals {
        let ([tn, fp, fn_, tp], gaps, brier) = self.tally(weights);
        let (positives, negatives) = (tp + fn_, tn + fp);
        let ranks = self.rank_sums(weights, positives, negatives);
        let ranked = |share: f64| if self.has_ranks { share.clamp(0.0, 1.0) } else { f64::NAN };
        let calibrated = |value: f64| if self.edges.is_some() { value } else { f64::NAN };
        let pairs = positives * negatives;
        let if_both_sides = |share: f64| if pairs > 0.0 { ranked(share) } else { f64::NAN };
        Totals {
            tp,
            fp,
            tn,
            fn_,
            auroc: ranked(ranks.ordered / (ranks.ordered + ranks.misordered)),
            partial_auroc: if_both_sides(ranks.partial_area / pairs),
            average_precision: ranked(1.0 - ranks.imprecision_at / positives),
            pr_auc_trapezoid: ranked(
                1.0 - (ranks.imprecision_at + ranks.imprecision_before) / (2.0 * positives),
            ),
            youden_index: if_both_sides(ranks.youden / pairs),
            sensitivity_at_specificity: if_both_sides(ranks.tp_at_target / positives),
            specificity_at_sensitivity: if_both_sides(ranks.tn_at_target / negatives),
            ece: calibrated(gaps.iter().map(|gap| gap.abs()).sum()),
            gap_change: calibrated(
                gaps.iter().zip(&self.full_gaps).map(|(gap, full)| (gap - full).abs()).sum(),
            ),
            brier: calibrated(brier),
        }
    }

    fn rank_sums(&self, weights: &[f64], positives: f64, negatives: f64) -> RankSums {
        let [least, most] = self.settings.partial_auroc_range();
        let (from, to) = (negatives * (1.0 - most), negatives * (1.0 - least));
        let needed =
            |target: Option<f64>, all: f64| target.map_or(f64::INFINITY, |share| all * share - TARGET_SLACK);
        let (needed_tn, needed_tp) = (
            needed(self.settings.at_specificity, negatives),
            needed(self.settings.at_sensitivity, positives),
        );
        let (mut sums, mut tp, mut fp) = (RankSums::default(), 0.0, 0.0);
        for (_, [tied, found]) in self.ties(weights) {
            let (tp_before, fp_before) = (tp, fp);
            (tp, fp) = (tp + found, fp + tied);
            sums.ordered += tied * (tp_before + found / 2.0);
            if found == 0.0 {
                continue;
            }
            sums.misordered += found * (fp_before + tied / 2.0);
            sums.imprecision_at += found * fp / (tp + fp);
            sums.imprecision_before += found * fp_before / (tp_before + fp_before).max(f64::MIN_POSITIVE);
            let (start, end) = (fp_before.max(from).min(to), fp.max(from).min(to));
            let slope =
                if end > start { (end - start) * ((start + end) / 2.0 - fp_before) / tied } else { 0.0 };
            sums.partial_area += found * (to - end + slope);
            sums.youden = sums.youden.max(tp * negatives - fp * positives);
            if negatives - fp >= needed_tn {
                sums.tp_at_target = tp;
            }
            if tp >= needed_tp {
                sums.tn_at_target = sums.tn_at_target.max(negatives - fp);
            }
        }
        sums
    }

    /// The corners of the curves; a run of negatives makes one. Empty without ranks.
    pub fn corners(&self, weights: &[f64]) -> Vec<Corner> {
        let mut at = Corner { threshold: f64::INFINITY, tp: 0.0, fp: 0.0 };
        let (mut corners, mut is_in_run) = (Vec::from_iter(self.has_ranks.then_some(at)), false);
        for (tie, [tied, found]) in self.ties(weights).filter(|_| self.has_ranks) {
            at = Corner { threshold: tie[0].rank, tp: at.tp + found, fp: at.fp + tied };
            if is_in_run && found == 0.0 {
                corners.pop();
            }
            corners.push(at);
            is_in_run = found == 0.0;
        }
        corners
    }
}

/// As [`crate::metrics::rank_sums::RankSums`], for one set of weights.
#[derive(Default)]
struct RankSums {
    ordered: f64,
    misordered: f64,
    partial_area: f64,
    imprecision_at: f64,
    imprecision_before: f64,
    youden: f64,
    tp_at_target: f64,
    tn_at_target: f64,
}

/// Edge k of B is the first probability by which more than k / B of the weight is reached.
fn equal_weight(entries: &mut [Entry], weights: &[f64], bins: usize) -> Edges {
    entries.sort_by(|a, b| a.probability.total_cmp(&b.probability));
    let add = |sum: &mut f64, entry: &Entry| {
        *sum += weights[entry.case as usize];
        Some(*sum)
    };
    let reached: Vec<f64> = entries.iter().scan(0.0, add).collect();
    let all = reached.last().copied().unwrap_or(0.0);
    Edges::between((1..bins).map(|edge| {
        let place = reached.partition_point(|&sum| sum <= all * edge as f64 / bins as f64 + TARGET_SLACK);
        entries.get(place).map_or(0.0, |entry| entry.probability)
    }))
}
