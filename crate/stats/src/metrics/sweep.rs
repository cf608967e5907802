//! One pass over a task for a block of weights: everything that the metrics are made of.

use std::array;

use crate::metrics::calibration::Calibration;
use crate::metrics::rank_sums::{RankSums, Sides};
use crate::metrics::ranking::Ranking;
use crate::metrics::tally::cells_by_patient;
use crate::metrics::task::Task;
use crate::resampling::lanes::{Counts, Gathered, Lanes, Weights, lane};
use crate::settings::StatsSettings;

/// A task under one set of weights. What is undefined or not computed is NaN.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Totals {
    pub(crate) tp: f64,
    pub(crate) fp: f64,
    pub(crate) tn: f64,
    pub(crate) fn_: f64,
    pub(crate) auroc: f64,
    pub(crate) partial_auroc: f64,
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
        let cells: [Lanes; 4] = self.cells.each_ref().map(|patients| {
            let mut counts = Counts::ZERO;
            Gathered::new(patients, block).add_next(&mut counts, patients.len());
            array::from_fn(|pair| counts.pair(pair))
        });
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
            let (pairs, imprecision) = (positives * negatives, rank(|sums| &sums.imprecision_at));
            let if_both_sides = |value: f64| if pairs > 0.0 { value } else { f64::NAN };
            let [ece, gap_change, brier] =
                gaps.as_ref().map_or([f64::NAN; 3], |gaps| gaps.errors(index, positives + negatives));
            Totals {
                tp: lane(tp, index),
                fp: lane(fp, index),
                tn: lane(tn, index),
                fn_: lane(fn_, index),
                auroc: (pairs - rank(|sums| &sums.twice_misordered) / 2.0) / pairs,
                partial_auroc: rank(|sums| &sums.partial_area) / pairs,
                average_precision: 1.0 - imprecision / positives,
                pr_auc_trapezoid: 1.0
                    - (imprecision + rank(|sums| &sums.imprecision_before)) / (2.0 * positives),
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
