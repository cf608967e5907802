//! The ranking metrics' sums, for a block of weights.
//!
//! Steps are taken a tile at a time: first the running counts of all lanes, as integers, and then the
//! arithmetic, one pair of lanes after another, so that its sums stay in registers.

use wide::f64x2;

use crate::metrics::ranking::Runs;
use crate::resampling::lanes::{Counts, Lanes, NO_COUNTS, PAIRS, RunningSum, ZEROS, lane, pair_of, prefetch};
use crate::resampling::weights::Block;
use crate::settings::StatsSettings;

/// A count this near to a target share of its total has reached it: 0.9 of 10 is 9, whatever the rounding.
pub(crate) const TARGET_SLACK: f64 = 1e-9;

/// The steps in a tile. It sets the order of the sums, and so their last bits.
const TILE: usize = 16;

/// The patients whose weights are fetched ahead.
const FETCHED: usize = 512;

/// The weights of all positives and all negatives.
pub(crate) struct Sides {
    pub(crate) positives: Lanes,
    pub(crate) negatives: Lanes,
}

/// The weights of the cases called at a step's threshold, and of the negatives just above it.
#[derive(Clone, Copy)]
struct Called<'a> {
    tp: &'a Counts,
    fp: &'a Counts,
    fp_before: &'a Counts,
}

/// Sums over the steps of a ranking.
pub(crate) struct RankSums {
    /// The pairs of lanes in use.
    pairs: usize,
    pub(crate) tp: Lanes,
    /// Pairs with the negative above the positive count 2, and tied ones 1.
    pub(crate) twice_misordered: Lanes,
    /// The area under the ROC curve in the stated range of specificity, times the number of pairs.
    pub(crate) partial_area: Lanes,
    /// How far precision is below 1 at each positive's score, and just above it.
    pub(crate) imprecision_at: Lanes,
    pub(crate) imprecision_before: Lanes,
    /// The best Youden's index, times the number of pairs.
    pub(crate) youden: Lanes,
    /// The most true positives at the target specificity, and true negatives at the target sensitivity.
    pub(crate) tp_at_target: Lanes,
    pub(crate) tn_at_target: Lanes,
}

impl RankSums {
    /// Without a block, every weight is 1.
    pub(crate) fn new(
        runs: &Runs,
        block: Option<&Block>,
        sides: &Sides,
        settings: &StatsSettings,
    ) -> RankSums {
        let mut sums = RankSums {
            pairs: block.map_or(1, |block| block.used.div_ceil(2)),
            tp: ZEROS,
            twice_misordered: ZEROS,
            partial_area: ZEROS,
            imprecision_at: ZEROS,
            imprecision_before: ZEROS,
            youden: ZEROS,
            tp_at_target: ZEROS,
            tn_at_target: ZEROS,
        };
        let nothing = Called { tp: &NO_COUNTS, fp: &NO_COUNTS, fp_before: &NO_COUNTS };
        // Calling nothing may be all that meets a target.
        sums.try_targets(&[nothing], sides, settings);
        let (mut tp, mut fp) = (RunningSum::new(TILE), RunningSum::new(2 * TILE + 1));
        let (range, patients) = (settings.partial_auroc_range(), runs.patients());
        let (mut added, mut fetched) = (0, 0);
        let mut add = |sum: &mut RunningSum, run: &[u32]| {
            let Some(block) = block else { return sum.count(run) };
            added += run.len();
            if added > fetched {
                let from = fetched.max(added - run.len());
                fetched = patients.len().min(from + FETCHED);
                prefetch(&patients[from..fetched], &block.rows);
            }
            sum.add(run, &block.rows)
        };
        for first in (0..runs.steps()).step_by(TILE) {
            let (mut slots, mut ties, filled) = ([[0; 3]; TILE], false, TILE.min(runs.steps() - first));
            for (slots, step) in slots.iter_mut().zip(first..first + filled) {
                let [above, tied, positives] = runs.of_step(step);
                *slots = [add(&mut fp, above), add(&mut fp, tied), add(&mut tp, positives)];
                ties |= !tied.is_empty();
            }
            let tile = slots.map(|[before, at, found]| Called {
                tp: &tp.slots[found],
                fp: &fp.slots[at],
                fp_before: &fp.slots[before],
            });
            match ties {
                true => sums.add_tile::<true>(&tile[..filled], sides, range),
                false => sums.add_tile::<false>(&tile[..filled], sides, range),
            }
            sums.try_targets(&tile[..filled], sides, settings);
        }
        sums
    }

    /// Each lane's average precision alone.
    pub(crate) fn average_precisions(runs: &Runs, block: &Block) -> Vec<f64> {
        let sides = Sides { positives: ZEROS, negatives: ZEROS };
        let sums = RankSums::new(runs, Some(block), &sides, &StatsSettings::default());
        (0..block.used).map(|index| 1.0 - lane(&sums.imprecision_at, index) / lane(&sums.tp, index)).collect()
    }

    #[inline(never)]
    fn add_tile<const TIES: bool>(&mut self, tile: &[Called], sides: &Sides, [least, most]: [f64; 2]) {
        // A WebAssembly engine would build a vector constant anew at each use.
        let one = std::hint::black_box(f64x2::ONE);
        for pair in 0..self.pairs.min(PAIRS) {
            let (positives, negatives) = (sides.positives[pair], sides.negatives[pair]);
            let fp_range = [negatives * (1.0 - most), negatives * (1.0 - least)];
            let (first, last) = (pair_of(tile[0].fp_before, pair), pair_of(tile[tile.len() - 1].fp, pair));
            let is_inside = (first.simd_ge(fp_range[0]) & last.simd_le(fp_range[1])).all();
            if !is_inside && first.simd_lt(fp_range[1]).any() {
                self.partial_area[pair] += partial_area::<TIES>(tile, pair, self.tp[pair], fp_range);
            }
            let (mut tp_before, mut youden) = (self.tp[pair], self.youden[pair]);
            let (mut misordered, mut at, mut before) = (f64x2::ZERO, f64x2::ZERO, f64x2::ZERO);
            for called in tile {
                let (tp, fp) = (pair_of(called.tp, pair), pair_of(called.fp, pair));
                let (found, calls) = (tp - tp_before, tp + fp);
                // Imprecision is fp / calls, and 0 before the first call. Both fractions share one division.
                if TIES {
                    let fp_before = pair_of(called.fp_before, pair);
                    let calls_before = (tp_before + fp_before).fast_max(one);
                    let share = found / (calls * calls_before).fast_max(one);
                    misordered += found * (fp_before + fp);
                    at += share * fp * calls_before;
                    before += share * fp_before * calls;
                } else {
                    let (calls_before, pairs) = (tp_before + fp, found * fp);
                    let share = pairs / (calls * calls_before).fast_max(one);
                    misordered += pairs;
                    at += share * calls_before;
                    before += share * calls;
                }
                youden = youden.fast_max(tp * negatives - fp * positives);
                tp_before = tp;
            }
            let twice_misordered = if TIES { misordered } else { misordered + misordered };
            if is_inside {
                // Each positive adds the range's whole width, less the negatives above it.
                self.partial_area[pair] += (tp_before - self.tp[pair]) * fp_range[1] - twice_misordered * 0.5;
            }
            (self.tp[pair], self.youden[pair]) = (tp_before, youden);
            self.twice_misordered[pair] += twice_misordered;
            self.imprecision_at[pair] += at;
            self.imprecision_before[pair] += before;
        }
    }

    fn try_targets(&mut self, tile: &[Called], sides: &Sides, settings: &StatsSettings) {
        // In each lane, the most of one count among the steps where the other reaches its target.
        let keep_best = |best: &mut Lanes,
                         target: f64,
                         totals: &Lanes,
                         order: fn([f64x2; 2]) -> [f64x2; 2]| {
            for (pair, best) in best.iter_mut().enumerate().take(self.pairs) {
                let needed = totals[pair] * target - TARGET_SLACK;
                for called in tile {
                    let [gained, held] =
                        order([pair_of(called.tp, pair), sides.negatives[pair] - pair_of(called.fp, pair)]);
                    *best = best.fast_max(gained & held.simd_ge(needed));
                }
            }
        };
        if let Some(target) = settings.at_specificity {
            keep_best(&mut self.tp_at_target, target, &sides.negatives, |[tp, tn]| [tp, tn]);
        }
        if let Some(target) = settings.at_sensitivity {
            keep_best(&mut self.tn_at_target, target, &sides.positives, |[tp, tn]| [tn, tp]);
        }
    }
}

/// What a tile's positives add to the area between two counts of false positives. Each raises the curve from
/// its own score to the end of the range, and along a slope where negatives tie with it.
#[inline(always)]
fn partial_area<const TIES: bool>(
    tile: &[Called],
    pair: usize,
    mut tp_before: f64x2,
    [from, to]: [f64x2; 2],
) -> f64x2 {
    let (mut area, in_range) = (f64x2::ZERO, |fp: f64x2| fp.fast_max(from).fast_min(to));
    for called in tile {
        let (tp, fp) = (pair_of(called.tp, pair), pair_of(called.fp, pair));
        let mut width = to - in_range(fp);
        if TIES {
            let fp_before = pair_of(called.fp_before, pair);
            let (start, end) = (in_range(fp_before), in_range(fp));
            width +=
                (end - start) * ((start + end) * 0.5 - fp_before) / (fp - fp_before).fast_max(f64x2::ONE);
        }
        area += (tp - tp_before) * width;
        tp_before = tp;
    }
    area
}
