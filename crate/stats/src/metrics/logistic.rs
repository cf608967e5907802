//! Calibration slope and intercept: logistic regressions of the truth on the probabilities' log-odds.

use std::f64::consts::LOG2_E;

use wide::bytemuck::cast;
use wide::{f64x2, u64x2};

use crate::metrics::tally::Tally;
use crate::metrics::task::Task;
use crate::note::Reason;
use crate::scale::logit;

const SKETCH_BINS: usize = 128;

/// The cases whose fitted probabilities are worked out together.
const BATCH: usize = 256;

/// A fitted coefficient.
pub(crate) struct Coefficient {
    pub(crate) value: f64,
    /// Each patient's pull on the value, scaled so that the squares add up to the cluster-robust variance.
    pub(crate) pulls: Vec<f64>,
}

/// Both regressions of one task.
pub(crate) struct Recalibration {
    /// The slope, fitted together with an intercept of its own.
    pub(crate) slope: Result<Coefficient, Reason>,
    /// The intercept with the slope held at 1: calibration in the large.
    pub(crate) intercept: Result<Coefficient, Reason>,
    /// The probabilities of exactly 0 or 1, which were given the nearest finite log-odds among the others.
    pub(crate) certain: usize,
}

impl Recalibration {
    pub(crate) fn new(task: Task, tally: &Tally, weights: Option<&[f64]>) -> Recalibration {
        match Regression::new(task, tally, weights) {
            Ok(regression) => {
                let starts =
                    regression.sketch().map_or([None; 2], |sketch| sketch.lines([None; 2]).map(Result::ok));
                let [level, slope] = regression.lines(starts.map(|fit| fit.map(|fit| fit.line)));
                Recalibration {
                    slope: slope.map(|fit| regression.coefficient(&fit, true)),
                    intercept: level.map(|fit| regression.coefficient(&fit, false)),
                    certain: regression.certain,
                }
            }
            Err(reason) => Recalibration { slope: Err(reason), intercept: Err(reason), certain: 0 },
        }
    }
}

struct Regression<'a> {
    task: Task<'a>,
    /// The log-odds less their mean, in the order of [`Task::visit_all`].
    x: Vec<f64>,
    /// In the same order; empty without weights.
    weights: Vec<f64>,
    mean: f64,
    /// The least and the greatest of `x`.
    range: [f64; 2],
    cases: f64,
    positives: f64,
    positives_x: f64,
    /// Whether some positive lies below some negative, and the reverse.
    overlap: bool,
    certain: usize,
    patients: f64,
}

/// An intercept and a slope.
type Line = [f64; 2];

/// The log-likelihood of a line, with its gradient and the information for intercept, both and slope.
#[derive(Clone, Copy)]
struct Fit {
    line: Line,
    likelihood: f64,
    gradient: [f64; 2],
    information: [f64; 3],
}

impl Fit {
    /// The inverse of the information times a vector; with the slope held, the intercept's part alone.
    fn solve(&self, [u, v]: [f64; 2], free_slope: bool) -> [f64; 2] {
        let [aa, ab, bb] = self.information;
        let determinant = aa * bb - ab * ab;
        if free_slope {
            [(bb * u - ab * v) / determinant, (aa * v - ab * u) / determinant]
        } else {
            [u / aa, 0.0]
        }
    }
}

impl<'a> Regression<'a> {
    fn new(task: Task<'a>, tally: &Tally, of_cases: Option<&[f64]>) -> Result<Regression<'a>, Reason> {
        match (tally.positives(), tally.negatives()) {
            (0, _) => return Err(Reason::NoPositives),
            (_, 0) => return Err(Reason::NoNegatives),
            _ => {}
        }
        let mut x = Vec::with_capacity(tally.cases() as usize);
        task.visit_all(|case| x.push(logit(case.probability())));
        let (mut least, mut most, mut certain) = (f64::INFINITY, f64::NEG_INFINITY, 0);
        for &value in &x {
            if value.is_finite() {
                (least, most) =
                    (if value < least { value } else { least }, if value > most { value } else { most });
            } else {
                certain += 1;
            }
        }
        if least > most {
            return Err(Reason::AllCertain);
        }
        let mean = x.iter().map(|value| value.clamp(least, most)).sum::<f64>() / x.len() as f64;
        x.iter_mut().for_each(|value| *value = value.clamp(least, most) - mean);

        let (mut positives_x, mut visited) = (0.0, 0);
        let mut ranges = [(f64::INFINITY, f64::NEG_INFINITY); 2];
        task.visit_all(|case| {
            let (value, range) = (x[visited], &mut ranges[usize::from(case.positive)]);
            if value < range.0 || value > range.1 {
                *range = (range.0.min(value), range.1.max(value));
            }
            positives_x += f64::from(case.positive) * value;
            visited += 1;
        });
        let overlap = ranges[1].0 < ranges[0].1 && ranges[0].0 < ranges[1].1;
        let (positives, patients) = (f64::from(tally.positives()), f64::from(tally.prevalence.patients));
        let (mut weights, mut sums) = (Vec::new(), [x.len() as f64, positives, positives_x]);
        if let Some(of_cases) = of_cases {
            sums = [0.0; 3];
            task.visit_all(|case| {
                let (weight, y) = (of_cases[case.index], f64::from(case.positive));
                sums = [sums[0] + weight, sums[1] + weight * y, sums[2] + weight * y * x[weights.len()]];
                weights.push(weight);
            });
        }
        let [cases, positives, positives_x] = sums;
        let range = [least - mean, most - mean];
        Ok(Regression {
            task,
            x,
            weights,
            mean,
            range,
            cases,
            positives,
            positives_x,
            overlap,
            certain,
            patients,
        })
    }

    /// For many cases, a few weighted ones whose fits are nearly theirs: two in each of some bins, with its mean and
    /// variance. Starting from those saves most of Newton's passes over all.
    fn sketch(&self) -> Option<Regression<'a>> {
        if self.x.len() < 32 * SKETCH_BINS || !self.weights.is_empty() || !self.overlap {
            return None;
        }
        let (mut bins, scale) =
            ([[0.0; 3]; SKETCH_BINS], SKETCH_BINS as f64 / (self.range[1] - self.range[0]));
        for &x in &self.x {
            let bin = (((x - self.range[0]) * scale) as i32 as usize).min(SKETCH_BINS - 1);
            let [count, sum, squares] = bins[bin];
            bins[bin] = [count + 1.0, sum + x, squares + x * x];
        }
        let (mut x, mut weights) = (Vec::new(), Vec::new());
        for [count, sum, squares] in bins.into_iter().filter(|bin| bin[0] > 0.0) {
            let mean = sum / count;
            let deviation = (squares / count - mean * mean).max(0.0).sqrt();
            x.extend([mean - deviation, mean + deviation]);
            weights.extend([count / 2.0; 2]);
        }
        Some(Regression { x, weights, ..*self })
    }

    /// The fit with the slope held at 1, and the free one. Each may be given a line to try first.
    fn lines(&self, starts: [Option<Line>; 2]) -> [Result<Fit, Reason>; 2] {
        let from = |start: Option<Line>, free_slope| {
            self.maximise(self.fit(start.ok_or(Reason::NoFit)?), free_slope)
        };
        let level = from(starts[0], false).or_else(|_| from(Some([self.mean, 1.0]), false));
        [level, from(starts[1], true).or_else(|_| self.slope(level.ok()))]
    }

    /// Starts from the fit with the slope held at 1, unless a flat line is better.
    fn slope(&self, level: Option<Fit>) -> Result<Fit, Reason> {
        if !self.overlap {
            return Err(Reason::NoOverlap);
        }
        let cases = self.cases;
        let flat = [logit(self.positives / cases), 0.0];
        let flat_likelihood = self.positives * flat[0] + cases * libm::log(1.0 - self.positives / cases);
        let start = level.filter(|fit| fit.likelihood > flat_likelihood).unwrap_or_else(|| self.fit(flat));
        self.maximise(start, true)
    }

    /// Newton's method, halving any step that makes the fit worse, up to a last and negligible step.
    fn maximise(&self, mut fit: Fit, free_slope: bool) -> Result<Fit, Reason> {
        for _ in 0..100 {
            let step = fit.solve(fit.gradient, free_slope);
            let moved = |share: f64| [fit.line[0] + share * step[0], fit.line[1] + share * step[1]];
            if (0..2).all(|index| step[index].abs() < 1e-9 * (1.0 + fit.line[index].abs())) {
                return Ok(fit);
            }
            let floor = fit.likelihood - 1e-10 * (1.0 + fit.likelihood.abs());
            // Where every fitted probability is saturated, Newton's step is astronomical.
            let longest = (10.0 / step[0].abs()).min(1.0);
            let mut tries = (0..30).map(|halvings| self.fit(moved(longest / f64::from(1 << halvings))));
            fit = tries.find(|next| next.likelihood >= floor).ok_or(Reason::NoFit)?;
        }
        Err(Reason::NoFit)
    }

    fn fit(&self, line: Line) -> Fit {
        let mut sums = [f64x2::ZERO; 6];
        let mut logs = 0.0;
        for (&x, &weight) in self.x.iter().zip(&self.weights) {
            let z = x * line[1] + line[0];
            let [p, likelier, rarer] = chances(f64x2::splat(z)).map(|pair| pair.as_array()[0]);
            let w = likelier * rarer;
            let terms = [z.max(0.0), p, p * x, w, w * x, w * x * x];
            sums.iter_mut()
                .zip(terms)
                .for_each(|(sum, term)| *sum += f64x2::from_array([weight * term, 0.0]));
            logs -= weight * libm::log(likelier);
        }
        // The factors are at least a half, so 512 of them multiply safely and need one logarithm.
        for chunk in self.x[self.weights.len()..].chunks(512) {
            let mut product = f64x2::ONE;
            let mut add = |x: f64x2, present: f64x2| {
                let z = x * line[1] + line[0];
                let [p, likelier, rarer] = chances(z);
                let (p, w) = (p & present, (likelier * rarer) & present);
                product *= present.select(likelier, f64x2::ONE);
                let terms = [z.fast_max(f64x2::ZERO) & present, p, p * x, w, w * x, w * x * x];
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            };
            let (pairs, odd) = chunk.as_chunks();
            pairs.iter().for_each(|&pair| add(f64x2::from_array(pair), cast([u64::MAX; 2])));
            odd.iter().for_each(|&last| add(f64x2::splat(last), cast([u64::MAX, 0])));
            logs -= libm::log(product.as_array()[0] * product.as_array()[1]);
        }
        let [excess, p, px, w, wx, wxx] = sums.map(|sum| sum.as_array()[0] + sum.as_array()[1]);
        Fit {
            line,
            likelihood: line[0] * self.positives + line[1] * self.positives_x - excess - logs,
            gradient: [self.positives - p, self.positives_x - px],
            information: [w, wx, wxx],
        }
    }

    /// The slope of a converged fit, or with that held, the intercept.
    fn coefficient(&self, fit: &Fit, free_slope: bool) -> Coefficient {
        let step = fit.solve(fit.gradient, free_slope);
        let line = [fit.line[0] + step[0], fit.line[1] + step[1]];
        let unbiased = (self.patients / (self.patients - 1.0)).sqrt();
        let [by_one, by_x] =
            fit.solve(if free_slope { [0.0, unbiased] } else { [unbiased, 0.0] }, free_slope);
        let (mut pulls, mut visited, mut fitted) = (vec![0.0; self.task.patient_count], 0, [0.0; BATCH]);
        self.task.visit_all(|case| {
            if visited % BATCH == 0 {
                fit_batch(&self.x[visited..], line, &mut fitted);
            }
            let pull =
                (f64::from(case.positive) - fitted[visited % BATCH]) * (by_one + by_x * self.x[visited]);
            pulls[case.patient as usize] += self.weights.get(visited).map_or(pull, |weight| weight * pull);
            visited += 1;
        });
        Coefficient { value: if free_slope { line[1] } else { line[0] - self.mean }, pulls }
    }
}

/// The probabilities that a line gives the first of these log-odds.
#[inline(never)]
fn fit_batch(x: &[f64], line: Line, fitted: &mut [f64; BATCH]) {
    for (fitted, x) in fitted.as_chunks_mut().0.iter_mut().zip(x.chunks(2)) {
        *fitted = chances(f64x2::from_array([x[0], x[x.len() - 1]]) * line[1] + line[0])[0].to_array();
    }
}

/// For log-odds `z`, to about 1e-15: the probability, and those of the likelier and of the rarer outcome.
/// `wide` has an exponential, but fuses multiplies and adds where the processor can.
#[inline(always)]
fn chances(z: f64x2) -> [f64x2; 3] {
    /// Adding this rounds to a whole number and leaves it in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    /// The logarithm of 2 in two parts, the first short enough to multiply exactly.
    const LN_2: [f64; 2] = [0.693_145_751_953_125, 1.428_606_820_309_417_3e-6];

    let x = -z.abs().fast_min(f64x2::splat(700.0));
    let rounded = x * LOG2_E + ROUNDER;
    let halvings = rounded - ROUNDER;
    let r = x - halvings * LN_2[0] - halvings * LN_2[1];
    // The (6, 6) Pade approximant of the exponential.
    let square = r * r;
    let even = ((square + 840.0) * square + 75_600.0) * square + 665_280.0;
    let odd = ((square * 42.0 + 10_080.0) * square + 332_640.0) * r;
    let power_of_two: f64x2 = cast((cast::<_, u64x2>(rounded) + u64x2::splat(1023)) << 52u32);
    let (above, below) = ((even + odd) * power_of_two, even - odd);
    let scale = f64x2::ONE / (above + below);
    let (likelier, rarer) = (below * scale, above * scale);
    [z.simd_ge(f64x2::ZERO).select(likelier, rarer), likelier, rarer]
}
