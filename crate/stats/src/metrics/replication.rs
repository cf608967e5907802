//! All the tasks of a sample under each resample. A block of resamples is drawn once, and dropped when all have swept it.

use std::sync::OnceLock;

use crate::metrics::calibration::{Gaps, Term};
use crate::metrics::rank_sums::RankSums;
use crate::metrics::summary::Summary;
use crate::metrics::sweep::{CellLists, CellWeights, Sweep, Totals};
use crate::resampling::lanes::{LANES, ZEROS, sum_of};
use crate::resampling::weights::{Block, Resamples};
use crate::sample::Sample;
use crate::settings::Binning;
use crate::threads::in_order;

/// The blocks that threads work on at once. Each takes 150 bytes for a patient.
const BLOCKS_AT_ONCE: usize = 4;

/// With more pairs of case and class than this, the terms of calibration are gathered anew for each block.
const MOST_KEPT_TERMS: usize = 1 << 20;

/// A task of one class, ready to be resampled.
pub(crate) struct Single<'a> {
    sweep: Sweep<'a>,
    cells: CellLists,
    terms: Option<Vec<Term>>,
    is_pooled: bool,
}

impl<'a> Single<'a> {
    /// `is_pooled` says whether it is one of the classes of the pooled task.
    pub(crate) fn new(sweep: Sweep<'a>, summary: &Summary, is_pooled: bool, sample: &Sample) -> Single<'a> {
        let is_small = sample.patients.len() * sample.classes.len() <= MOST_KEPT_TERMS;
        let terms = sweep.calibration.as_ref().filter(|_| is_small).and_then(|own| own.terms(sweep.task));
        Single { cells: CellLists::new(sweep.task, &summary.tally), terms, sweep, is_pooled }
    }
}

/// The totals in each of `count` resamples: of each single task, and then of the pooled one if there is one.
pub(crate) fn bootstrap(
    singles: &[Single],
    pooled: Option<&Sweep>,
    resamples: &Resamples,
    count: usize,
) -> Vec<Vec<Totals>> {
    let tasks = singles.len() + usize::from(pooled.is_some());
    let mut totals: Vec<Vec<Totals>> = (0..tasks).map(|_| Vec::with_capacity(count)).collect();
    in_order(
        &Vec::from_iter((0..count).step_by(LANES)),
        BLOCKS_AT_ONCE,
        |&first| sweep_all(singles, pooled, &resamples.block(first, LANES.min(count - first))),
        |_, of_block| totals.iter_mut().zip(of_block).for_each(|(all, own)| all.extend(own)),
    );
    totals
}

/// The pooled task's cells are the sums of its classes', and so are its gaps if their bins are the same.
fn sweep_all(singles: &[Single], pooled: Option<&Sweep>, block: &Block) -> Vec<Vec<Totals>> {
    let shares_bins =
        pooled.is_some_and(|own| own.calibration.is_some() && own.settings.binning == Binning::EqualWidth);
    let (mut totals, of_all) = (Vec::new(), OnceLock::new());
    let (mut pooled_cells, mut pooled_gaps): (CellWeights, _) = ([ZEROS; 4], Gaps::default());
    in_order(
        singles,
        usize::MAX,
        |Single { sweep, cells, terms, .. }| {
            let cells =
                cells.weigh(block, || of_all.get_or_init(|| sum_of(sweep.task.patients, &block.rows)));
            let gaps = sweep.gaps(terms.as_deref(), block);
            (sweep.resampled(block, &cells, &gaps), Box::new(cells), gaps)
        },
        |single, (own, cells, gaps)| {
            totals.push(own);
            if single.is_pooled {
                let pairs = pooled_cells.as_flattened_mut().iter_mut().zip(cells.as_flattened());
                pairs.for_each(|(sum, own)| *sum += *own);
                if shares_bins {
                    pooled_gaps.include(&gaps);
                }
            }
        },
    );
    totals.extend(pooled.map(|sweep| {
        let gaps = if shares_bins { pooled_gaps } else { sweep.gaps(None, block) };
        sweep.resampled(block, &pooled_cells, &gaps)
    }));
    totals
}

/// Gives each class its average precision without each group of the jackknife.
pub(crate) fn leave_groups_out(singles: &[Single], block: &Block, classes: &mut [Summary]) {
    in_order(
        &Vec::from_iter(0..classes.len()),
        usize::MAX,
        |&class| singles[class].sweep.runs.as_ref().map(|runs| RankSums::average_precisions(runs, block)),
        |&class, values| classes[class].jackknifed = values.unwrap_or_default(),
    );
}
