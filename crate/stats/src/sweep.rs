//! One pass over a task for a block of weights: everything that the metrics are made of.

use std::array;

use wide::f64x2;

use crate::calibration::Calibration;
use crate::lanes::{Lanes, PAIRS, Weights, ZEROS, add_weights, lane};
use crate::ranking::Ranking;
use crate::settings::StatsSettings;
use crate::tally::cells_by_patient;
use crate::task::Task;

/// A count this near to a target share of its total has reached it: 0.9 of 10 is 9, whatever the rounding.
pub(crate) const TARGET_SLACK: f64 = 1e-9;

/// A task under one set of weights. What is undefined or not computed is NaN.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Totals {
    pub(crate) tp: f64,
    pub(crate) fp: f64,
    pub(crate) tn: f64,
    pub(crate) fn_: f64,
    pub(crate) auroc: f64,
    pub(crate) average_precision: f64,
    pub(crate) pr_auc_trapezoid: f64,
    pub(crate) youden_index: f64,
    pub(crate) sensitivity_at_specificity: f64,
    pub(crate) specificity_at_sensitivity: f64,
    pub(crate) ece: f64,
    /// The summed absolute change in the bins' gaps from the full data.
    pub(crate) gap_change: f64,
    pub(crate) brier: f64,
}

/// A task laid out for sweeping.
pub(crate) struct Sweep<'a> {
    /// The patients of the cases in each cell of the 2 x 2 table.
    cells: [Vec<u32>; 4],
    ranking: Option<&'a Ranking>,
    calibration: Option<&'a Calibration>,
    settings: &'a StatsSettings,
}

impl<'a> Sweep<'a> {
    pub(crate) fn new(
        task: Task,
        ranking: Option<&'a Ranking>,
        calibration: Option<&'a Calibration>,
        settings: &'a StatsSettings,
    ) -> Sweep<'a> {
        let mut cells: [Vec<u32>; 4] = Default::default();
        // True negatives are nearly all of a pooled task, and growing their list would double its memory.
        cells[0].reserve_exact(task.patients.len() * task.classes.len());
        for (patient, counts) in cells_by_patient(task) {
            for (cell, count) in cells.iter_mut().zip(counts) {
                cell.resize(cell.len() + count as usize, patient);
            }
        }
        Sweep { cells, ranking, calibration, settings }
    }

    /// The totals of the first `used` lanes.
    pub(crate) fn run(&self, block: &[Weights], used: usize) -> Vec<Totals> {
        let mut cells = [ZEROS; 4];
        for (sums, patients) in cells.iter_mut().zip(&self.cells) {
            add_weights(sums, block, patients);
        }
        let [tn, fp, fn_, tp] = &cells;
        let sides = Sides {
            positives: array::from_fn(|pair| tp[pair] + fn_[pair]),
            negatives: array::from_fn(|pair| tn[pair] + fp[pair]),
        };
        let ranks = self.ranking.map(|ranking| RankSums::new(ranking, block, &sides, self.settings));
        let gaps = self.calibration.map(|calibration| calibration.sweep(block));

        let totals = |index: usize| {
            let (positives, negatives) = (lane(&sides.positives, index), lane(&sides.negatives, index));
            let rank = |sums: fn(&RankSums) -> &Lanes| {
                ranks.as_ref().map_or(f64::NAN, |ranks| lane(sums(ranks), index))
            };
            let pairs = positives * negatives;
            let if_both_sides = |value: f64| if pairs > 0.0 { value } else { f64::NAN };
            let [ece, gap_change, brier] =
                gaps.as_ref().map_or([f64::NAN; 3], |gaps| gaps.errors(index, positives + negatives));
            Totals {
                tp: lane(tp, index),
                fp: lane(fp, index),
                tn: lane(tn, index),
                fn_: lane(fn_, index),
                auroc: (pairs - rank(|sums| &sums.twice_misordered) / 2.0) / pairs,
                average_precision: rank(|sums| &sums.precision_at) / positives,
                pr_auc_trapezoid: (rank(|sums| &sums.precision_at) + rank(|sums| &sums.precision_before))
                    / (2.0 * positives),
                youden_index: rank(|sums| &sums.youden) / pairs,
                sensitivity_at_specificity: if_both_sides(rank(|sums| &sums.tp_at_target) / positives),
                specificity_at_sensitivity: if_both_sides(rank(|sums| &sums.tn_at_target) / negatives),
                ece,
                gap_change,
                brier,
            }
        };
        (0..used).map(totals).collect()
    }
}

/// Average precision alone, in the first `used` lanes.
pub(crate) fn average_precisions(ranking: &Ranking, block: &[Weights], used: usize) -> Vec<f64> {
    let sides = Sides { positives: ZEROS, negatives: ZEROS };
    let sums = RankSums::new(ranking, block, &sides, &StatsSettings::default());
    (0..used).map(|index| lane(&sums.precision_at, index) / lane(&sums.tp, index)).collect()
}

struct Sides {
    positives: Lanes,
    negatives: Lanes,
}

/// Sums over the steps of a ranking.
struct RankSums {
    tp: Lanes,
    /// Pairs with the negative above the positive count 2, and tied ones 1.
    twice_misordered: Lanes,
    /// Each positive's precision at its own score, and just above it.
    precision_at: Lanes,
    precision_before: Lanes,
    /// The best Youden's index, times the number of pairs.
    youden: Lanes,
    /// The most true positives at the target specificity, and true negatives at the target sensitivity.
    tp_at_target: Lanes,
    tn_at_target: Lanes,
}

impl RankSums {
    fn new(ranking: &Ranking, block: &[Weights], sides: &Sides, settings: &StatsSettings) -> RankSums {
        let mut sums = RankSums {
            tp: ZEROS,
            twice_misordered: ZEROS,
            precision_at: ZEROS,
            precision_before: ZEROS,
            youden: ZEROS,
            tp_at_target: ZEROS,
            tn_at_target: ZEROS,
        };
        let (mut tp, mut fp) = (ZEROS, ZEROS);
        sums.try_targets(&fp, sides, settings);
        for step in ranking.steps() {
            add_weights(&mut fp, block, step.above);
            add_weights(&mut tp, block, step.positives);
            if step.tied.is_empty() {
                sums.add_step(&tp, &fp, &fp, sides);
            } else {
                let fp_before = fp;
                add_weights(&mut fp, block, step.tied);
                sums.add_step(&tp, &fp_before, &fp, sides);
            }
            sums.try_targets(&fp, sides, settings);
        }
        sums
    }

    #[inline(always)]
    fn add_step(&mut self, tp: &Lanes, fp_before: &Lanes, fp: &Lanes, sides: &Sides) {
        for pair in 0..PAIRS {
            let (tp_before, tp, fp_before, fp) = (self.tp[pair], tp[pair], fp_before[pair], fp[pair]);
            let found = tp - tp_before;
            self.tp[pair] = tp;
            self.twice_misordered[pair] += found * (fp_before + fp);
            self.precision_at[pair] += found * (tp / (tp + fp).fast_max(f64x2::ONE));
            // Written this way, precision is 1 before the first case, as the curve's first point has it.
            self.precision_before[pair] +=
                found * (f64x2::ONE - fp_before / (tp_before + fp_before).fast_max(f64x2::ONE));
            self.youden[pair] =
                self.youden[pair].fast_max(tp * sides.negatives[pair] - fp * sides.positives[pair]);
        }
    }

    #[inline(always)]
    fn try_targets(&mut self, fp: &Lanes, sides: &Sides, settings: &StatsSettings) {
        let reaches = |count: f64x2, total: f64x2, target: f64| count.simd_ge(total * target - TARGET_SLACK);
        if let Some(target) = settings.at_specificity {
            for (pair, best) in self.tp_at_target.iter_mut().enumerate() {
                let negatives = sides.negatives[pair];
                *best = best.fast_max(self.tp[pair] & reaches(negatives - fp[pair], negatives, target));
            }
        }
        if let Some(target) = settings.at_sensitivity {
            for (pair, best) in self.tn_at_target.iter_mut().enumerate() {
                let tn = sides.negatives[pair] - fp[pair];
                *best = best.fast_max(tn & reaches(self.tp[pair], sides.positives[pair], target));
            }
        }
    }
}
