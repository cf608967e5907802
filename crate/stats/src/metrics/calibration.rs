//! Probabilities in bins: ECE, the Brier score and the reliability curve.

use wide::f64x2;

use crate::intervals::proportion::Proportion;
use crate::limits::MAX_BINS;
use crate::metrics::curves::ReliabilityBin;
use crate::metrics::task::Task;
use crate::resampling::lanes::{Lanes, Weights, ZEROS, lane};
use crate::settings::{Binning, StatsSettings};

/// The edges of bins over 0 to 1. A bin holds its lower edge, and the last one also 1.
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

    #[inline]
    pub(crate) fn bin(&self, probability: f64) -> usize {
        let bins = self.edges.len() - 1;
        match self.binning {
            Binning::EqualCount => self.edges[1..bins].partition_point(|&edge| edge <= probability),
            Binning::EqualWidth => {
                // The product can round across an edge, either way.
                let near = ((probability * bins as f64) as usize).min(bins - 1);
                let below = near > 0 && probability < self.edges[near];
                let above = near + 1 < bins && probability >= self.edges[near + 1];
                near + usize::from(above) - usize::from(below)
            }
        }
    }
}

/// One patient's cases in one bin.
struct Term {
    patient: u32,
    bin: u32,
    /// The sum of truth minus probability.
    gap: f64,
    /// The sum of its square.
    square: f64,
}

/// Sums over the cases in one bin.
#[derive(Clone, Copy, Default)]
struct Cases {
    count: u32,
    positives: u32,
    probability: f64,
    square: f64,
}

/// A task's probabilities, summed by patient and bin.
pub(crate) struct Calibration {
    edges: Edges,
    terms: Vec<Term>,
    /// For each bin, the share of positives and the sum of the probabilities.
    bins: Vec<(Proportion, f64)>,
    /// Each bin's gap per case of the whole task.
    full_gaps: Vec<f64>,
}

impl Calibration {
    pub(crate) fn new(task: Task, settings: &StatsSettings) -> Calibration {
        let count = settings.bins.clamp(1, MAX_BINS) as usize;
        let edges = match settings.binning {
            Binning::EqualWidth => Edges::equal_width(count),
            Binning::EqualCount => Edges::equal_count(task, count),
        };
        // Growing these lists would take up to three times their memory, which for pooled classes is the most of all.
        let sizes = patients_by_bin(task, &edges, count);
        let mut terms = Vec::with_capacity(sizes.iter().sum());
        let mut bins: Vec<_> = sizes.into_iter().map(|size| (Vec::with_capacity(size), 0.0)).collect();
        let (mut own, mut touched) = (vec![Cases::default(); count], Vec::new());
        for (patient, places) in task.by_patient() {
            task.visit(places, |case| {
                let probability = case.probability();
                let gap = f64::from(case.positive) - probability;
                let bin = edges.bin(probability);
                let cases = &mut own[bin];
                if cases.count == 0 {
                    touched.push(bin);
                }
                cases.count += 1;
                cases.positives += u32::from(case.positive);
                cases.probability += probability;
                cases.square += gap * gap;
            });
            for bin in touched.drain(..) {
                let cases = std::mem::take(&mut own[bin]);
                let gap = f64::from(cases.positives) - cases.probability;
                terms.push(Term { patient, bin: bin as u32, gap, square: cases.square });
                bins[bin].0.push((cases.positives, cases.count));
                bins[bin].1 += cases.probability;
            }
        }
        let bins: Vec<_> =
            bins.into_iter().map(|(patients, sum)| (Proportion::of(patients.iter().copied()), sum)).collect();
        let cases: u32 = bins.iter().map(|(observed, _)| observed.cases).sum();
        let full_gaps = bins
            .iter()
            .map(|(observed, expected)| (f64::from(observed.successes) - expected) / f64::from(cases))
            .collect();
        Calibration { edges, terms, bins, full_gaps }
    }

    pub(crate) fn sweep(&self, block: &[Weights]) -> Gaps<'_> {
        let (mut gaps, mut squares) = (vec![ZEROS; self.bins.len()], ZEROS);
        for term in &self.terms {
            let (sums, gap, square) =
                (&mut gaps[term.bin as usize], f64x2::splat(term.gap), f64x2::splat(term.square));
            block[term.patient as usize].for_each_pair(|pair, weight| {
                sums[pair] += weight * gap;
                squares[pair] += weight * square;
            });
        }
        Gaps { gaps, squares, full_gaps: &self.full_gaps }
    }

    /// The bins that hold a case.
    pub(crate) fn reliability(&self, z: f64) -> Vec<ReliabilityBin> {
        let filled = self.bins.iter().zip(self.edges.bins()).filter(|((observed, _), _)| observed.cases > 0);
        let describe = |((observed, expected), edges): (&(Proportion, f64), &[f64])| {
            let (lower, upper) = observed.ends(z);
            ReliabilityBin {
                from: edges[0],
                to: edges[1],
                cases: observed.cases,
                positives: observed.successes,
                predicted: expected / f64::from(observed.cases),
                observed: observed.value(),
                lower,
                upper,
            }
        };
        filled.map(describe).collect()
    }
}

fn patients_by_bin(task: Task, edges: &Edges, bins: usize) -> Vec<usize> {
    let (mut sizes, mut latest) = (vec![0; bins], vec![None; bins]);
    for (patient, places) in task.by_patient() {
        task.visit(places, |case| {
            let bin = edges.bin(case.probability());
            sizes[bin] += usize::from(latest[bin].replace(patient) != Some(patient));
        });
    }
    sizes
}

/// Weighted sums of truth minus probability by bin, and of its square.
pub(crate) struct Gaps<'a> {
    gaps: Vec<Lanes>,
    squares: Lanes,
    full_gaps: &'a [f64],
}

impl Gaps<'_> {
    /// A lane's ECE, change in gaps from the full data, and Brier score, given its weight of cases.
    pub(crate) fn errors(&self, index: usize, cases: f64) -> [f64; 3] {
        let (mut ece, mut change) = (0.0, 0.0);
        for (sums, full) in self.gaps.iter().zip(self.full_gaps) {
            let gap = lane(sums, index) / cases;
            ece += gap.abs();
            change += (gap - full).abs();
        }
        [ece, change, lane(&self.squares, index) / cases]
    }
}
