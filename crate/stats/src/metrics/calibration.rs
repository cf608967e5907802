//! Probabilities in bins: ECE, the Brier score and the reliability curve.

use wide::f64x2;

use crate::intervals::proportion::Proportion;
use crate::limits::MAX_BINS;
use crate::metrics::curves::ReliabilityBin;
use crate::metrics::task::{Case, Task};
use crate::resampling::products::{Products, Tables};
use crate::resampling::weights::Block;
use crate::settings::{Binning, StatsSettings};

/// The edges of bins over 0 to 1. A bin holds its lower edge, and the last one also 1.
#[derive(Clone)]
pub(crate) struct Edges {
    edges: Vec<f64>,
    binning: Binning,
}

impl Edges {
    pub(crate) fn equal_width(bins: usize) -> Edges {
        Edges {
            edges: (0..=bins).map(|edge| edge as f64 / bins as f64).collect(),
            binning: Binning::EqualWidth,
        }
    }

    /// Edge k of B is the probability with k n / B, rounded down, of the n cases sorted before it.
    fn equal_count(task: Task, bins: usize) -> Edges {
        let mut sorted = Vec::with_capacity(task.patients.len() * task.classes.len());
        task.visit_all(|case| sorted.push(case.probability()));
        sorted.sort_unstable_by(f64::total_cmp);
        let place = |edge: usize| (edge as u64 * sorted.len() as u64 / bins as u64) as usize;
        Edges::between((1..bins).map(|edge| sorted.get(place(edge)).copied().unwrap_or(0.0)))
    }

    /// Bins that are cut at these ascending quantiles.
    pub(crate) fn between(inner: impl Iterator<Item = f64>) -> Edges {
        Edges { edges: [0.0].into_iter().chain(inner).chain([1.0]).collect(), binning: Binning::EqualCount }
    }

    /// Each bin's two edges.
    pub(crate) fn bins(&self) -> impl Iterator<Item = &[f64]> {
        self.edges.windows(2)
    }

    #[inline(always)]
    pub(crate) fn bin(&self, probability: f64) -> usize {
        let bins = self.edges.len() - 1;
        match self.binning {
            Binning::EqualCount => self.edges[1..bins].partition_point(|&edge| edge <= probability),
            Binning::EqualWidth => {
                // The product can round across an edge, either way.
                let near = ((probability * bins as f64) as i32).clamp(0, bins as i32 - 1) as usize;
                let below = (near > 0) & (probability < self.edges[near]);
                let above = (near + 1 < bins) & (probability >= self.edges[near + 1]);
                near + usize::from(above) - usize::from(below)
            }
        }
    }
}

/// Sums over one patient's cases of one class in one bin.
#[derive(Clone, Copy)]
pub(crate) struct Term {
    patient: u32,
    bin: usize,
    cases: u32,
    positives: u32,
    probability: f64,
    /// Of truth minus probability.
    square: f64,
}

impl Term {
    fn gap(&self) -> f64 {
        f64::from(self.positives) - self.probability
    }
}

/// Visits a task's terms, class by class.
#[inline(always)]
fn visit_terms(task: Task, edges: &Edges, mut visit: impl FnMut(Term)) {
    let (mut own, mut places) = (Vec::<Term>::new(), vec![0; edges.edges.len()]);
    for task in task.each_class() {
        let term = |case: Case| {
            let (probability, positives) = (case.probability(), u32::from(case.positive));
            let (gap, bin) = (f64::from(positives) - probability, edges.bin(probability));
            Term { patient: case.patient, bin, cases: 1, positives, probability, square: gap * gap }
        };
        if task.has_single_cases() {
            task.visit_all(|case| visit(term(case)));
            continue;
        }
        task.visit_all(|case| {
            if own.first().is_some_and(|first| first.patient != case.patient) {
                own.drain(..).for_each(&mut visit);
            }
            let term = term(case);
            if let Some(sum) = own.get_mut(places[term.bin]).filter(|sum| sum.bin == term.bin) {
                (sum.cases, sum.positives) = (sum.cases + 1, sum.positives + term.positives);
                (sum.probability, sum.square) =
                    (sum.probability + term.probability, sum.square + term.square);
            } else {
                places[term.bin] = own.len();
                own.push(term);
            }
        });
        own.drain(..).for_each(&mut visit);
    }
}

/// The sums of a bin's gaps and of its probabilities, and each patient's positives and cases in it.
type Bin = (f64, f64, Vec<(u32, u32)>);

/// A task's probabilities in their bins.
#[derive(Clone)]
pub(crate) struct Calibration {
    edges: Edges,
    /// Each bin's gap per case of the whole task.
    full_gaps: Vec<f64>,
    brier: f64,
}

impl Calibration {
    /// With `z`, it also gives the reliability curve of the task's one class: the bins that hold a case.
    pub(crate) fn new(
        task: Task,
        settings: &StatsSettings,
        z: Option<f64>,
    ) -> (Calibration, Vec<ReliabilityBin>) {
        let count = settings.bins.clamp(1, MAX_BINS) as usize;
        let edges = match settings.binning {
            Binning::EqualWidth => Edges::equal_width(count),
            Binning::EqualCount => Edges::equal_count(task, count),
        };
        let (mut bins, mut cases, mut squares) = (vec![(0.0, 0.0, Vec::new()); count], 0, 0.0);
        visit_terms(task, &edges, |term| {
            let (gap, expected, patients) = &mut bins[term.bin];
            (*gap, *expected) = (*gap + term.gap(), *expected + term.probability);
            (cases, squares) = (cases + term.cases, squares + term.square);
            if z.is_some() {
                patients.push((term.positives, term.cases));
            }
        });
        let describe = |((_, expected, patients), edges): (&Bin, &[f64])| {
            let observed = Proportion::of(patients.iter().copied());
            let (lower, upper) = observed.ends(z.filter(|_| observed.cases > 0)?);
            Some(ReliabilityBin {
                from: edges[0],
                to: edges[1],
                cases: observed.cases,
                positives: observed.successes,
                predicted: expected / f64::from(observed.cases),
                observed: observed.value(),
                lower,
                upper,
            })
        };
        let reliability = bins.iter().zip(edges.bins()).filter_map(describe).collect();
        let full_gaps = bins.iter().map(|(gap, ..)| gap / f64::from(cases)).collect();
        (Calibration { edges, full_gaps, brier: squares / f64::from(cases) }, reliability)
    }

    /// A task's terms, if they are worth keeping: those of patients with several cases take long to gather.
    pub(crate) fn terms(&self, task: Task) -> Option<Vec<Term>> {
        (!task.has_single_cases()).then(|| {
            let mut terms = Vec::new();
            visit_terms(task, &self.edges, |term| terms.push(term));
            terms
        })
    }

    pub(crate) fn sweep(&self, task: Task, kept: Option<&[Term]>, block: &Block) -> Gaps {
        let (mut bins, mut tables) = (vec![Products::default(); self.full_gaps.len()], Tables::EMPTY);
        let mut add = |term: Term| {
            bins[term.bin].add(
                term.patient,
                f64x2::from_array([term.gap(), term.square]),
                block,
                &mut tables,
            );
        };
        match kept {
            Some(terms) => terms.iter().copied().for_each(add),
            None => visit_terms(task, &self.edges, &mut add),
        }
        bins.iter_mut().for_each(|bin| bin.settle(block, &mut tables));
        Gaps(bins)
    }

    /// The ECE, the change in gaps from the full data, and the Brier score.
    pub(crate) fn errors(&self) -> [f64; 3] {
        [self.full_gaps.iter().map(|gap| gap.abs()).sum(), 0.0, self.brier]
    }

    /// The same in one lane, given its weight of cases.
    pub(crate) fn errors_in(&self, gaps: &Gaps, lane: usize, cases: f64) -> [f64; 3] {
        let (mut ece, mut change, mut squares) = (0.0, 0.0, 0.0);
        for (bin, full) in gaps.0.iter().zip(&self.full_gaps) {
            let [gap, square] = bin.lane(lane);
            ece += (gap / cases).abs();
            change += (gap / cases - full).abs();
            squares += square;
        }
        [ece, change, squares / cases]
    }
}

/// For each bin, the weighted sums of truth minus probability, and of its square.
#[derive(Default)]
pub(crate) struct Gaps(Vec<Products>);

impl Gaps {
    /// Adds those of another class with the same bins.
    pub(crate) fn include(&mut self, other: &Gaps) {
        self.0.resize_with(other.0.len(), Products::default);
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| own.include(other));
    }
}
