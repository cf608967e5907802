//! One pass over a task for a block of weights: everything that the metrics are made of.

use std::array;

use wide::f64x2;

use crate::metrics::calibration::{Calibration, Gaps, Term};
use crate::metrics::rank_sums::{RankSums, Sides};
use crate::metrics::ranking::Runs;
use crate::metrics::tally::Tally;
use crate::metrics::task::Task;
use crate::resampling::lanes::{Lanes, PAIRS, lane, sum_of};
use crate::resampling::weights::Block;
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

impl Totals {
    pub(crate) fn cases(&self) -> f64 {
        self.tp + self.fp + self.tn + self.fn_
    }
}

/// The weights of the true negatives, false positives, false negatives and true positives.
pub(crate) type CellWeights = [Lanes; 4];

/// The cases that are in no cell.
const UNSCORED: usize = 4;

/// One class's cases by cell. The largest cell is not listed, since its weight is what the others leave.
pub(crate) struct CellLists {
    patients: [Vec<u32>; 5],
    largest: usize,
}

impl CellLists {
    pub(crate) fn new(class: Task, tally: &Tally) -> CellLists {
        let [tn, fp, fn_, tp] = tally.cells();
        let sizes = [tn, fp, fn_, tp, class.patients.len() as u32 - tally.cases()];
        let largest = (0..sizes.len()).max_by_key(|&cell| sizes[cell]).unwrap_or(UNSCORED);
        let mut patients: [Vec<u32>; 5] = Default::default();
        class.visit_all(|case| {
            if case.cell() != largest {
                patients[case.cell()].push(case.patient);
            }
        });
        if largest != UNSCORED && sizes[UNSCORED] > 0 {
            let cases = class.classes[0].truth.iter().zip(class.patients);
            patients[UNSCORED] =
                cases.filter(|(truth, _)| truth.is_none()).map(|(_, &patient)| patient).collect();
        }
        CellLists { patients, largest }
    }

    /// `of_all` gives the weight of all cases, scored or not.
    pub(crate) fn weigh<'a>(&self, block: &Block, of_all: impl FnOnce() -> &'a Lanes) -> CellWeights {
        let weights = self.patients.each_ref().map(|patients| sum_of(patients, &block.rows));
        let mut cells: CellWeights = array::from_fn(|cell| weights[cell]);
        if let Some(largest) = cells.get_mut(self.largest) {
            let all = of_all();
            *largest = array::from_fn(|pair| weights.iter().fold(all[pair], |rest, own| rest - own[pair]));
        }
        cells
    }
}

/// A task laid out for sweeping.
pub(crate) struct Sweep<'a> {
    pub(crate) task: Task<'a>,
    pub(crate) runs: Option<Runs>,
    pub(crate) calibration: Option<Calibration>,
    pub(crate) settings: &'a StatsSettings,
}

impl Sweep<'_> {
    /// The totals with every weight 1.
    pub(crate) fn full(&self, tally: &Tally) -> Totals {
        let cells = tally.cells().map(|count| [f64x2::splat(count.into()); PAIRS]);
        self.totals(&cells, None, &|calibration, _, _| calibration.errors())[0]
    }

    pub(crate) fn gaps(&self, terms: Option<&[Term]>, block: &Block) -> Gaps {
        self.calibration.as_ref().map(|own| own.sweep(self.task, terms, block)).unwrap_or_default()
    }

    /// The totals of each lane in use.
    pub(crate) fn resampled(&self, block: &Block, cells: &CellWeights, gaps: &Gaps) -> Vec<Totals> {
        self.totals(cells, Some(block), &|calibration, lane, cases| calibration.errors_in(gaps, lane, cases))
    }

    fn totals(
        &self,
        [tn, fp, fn_, tp]: &CellWeights,
        block: Option<&Block>,
        errors: &dyn Fn(&Calibration, usize, f64) -> [f64; 3],
    ) -> Vec<Totals> {
        let sides = Sides {
            positives: array::from_fn(|pair| tp[pair] + fn_[pair]),
            negatives: array::from_fn(|pair| tn[pair] + fp[pair]),
        };
        let ranks = self.runs.as_ref().map(|runs| RankSums::new(runs, block, &sides, self.settings));

        let totals = |index: usize| {
            let (positives, negatives) = (lane(&sides.positives, index), lane(&sides.negatives, index));
            let rank = |sums: fn(&RankSums) -> &Lanes| {
                ranks.as_ref().map_or(f64::NAN, |ranks| lane(sums(ranks), index))
            };
            let (pairs, imprecision) = (positives * negatives, rank(|sums| &sums.imprecision_at));
            let if_both_sides = |value: f64| if pairs > 0.0 { value } else { f64::NAN };
            let [ece, gap_change, brier] = self
                .calibration
                .as_ref()
                .map_or([f64::NAN; 3], |own| errors(own, index, positives + negatives));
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
        (0..block.map_or(1, |block| block.used)).map(totals).collect()
    }
}
