//! Calibration slope and intercept: logistic regressions of the truth on the probabilities' log-odds.

use std::f64::consts::LOG2_E;

use wide::bytemuck::cast;
use wide::{f64x2, u64x2};

use crate::estimate::Reason;
use crate::scale::{logit, sigmoid};
use crate::tally::{NO_NEGATIVES, NO_POSITIVES, Tally};
use crate::task::Task;

const NO_FIT: Reason = "the fit did not converge";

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
    pub(crate) fn new(task: Task, tally: &Tally) -> Recalibration {
        match Regression::new(task, tally) {
            Ok(regression) => Recalibration {
                slope: regression.slope(),
                intercept: regression.intercept(),
                certain: regression.certain,
            },
            Err(reason) => Recalibration { slope: Err(reason), intercept: Err(reason), certain: 0 },
        }
    }
}

struct Regression<'a> {
    task: Task<'a>,
    /// The log-odds less their mean, in the order of [`Task::visit_all`].
    x: Vec<f64>,
    mean: f64,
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
    fn new(task: Task<'a>, tally: &Tally) -> Result<Regression<'a>, Reason> {
        match (tally.positives(), tally.negatives()) {
            (0, _) => return Err(NO_POSITIVES),
            (_, 0) => return Err(NO_NEGATIVES),
            _ => {}
        }
        let mut x = Vec::with_capacity(tally.cases() as usize);
        task.visit_all(|case| x.push(logit(case.probability())));
        let (mut least, mut most, mut certain) = (f64::INFINITY, f64::NEG_INFINITY, 0);
        for &value in &x {
            if value.is_finite() {
                (least, most) = (least.min(value), most.max(value));
            } else {
                certain += 1;
            }
        }
        if least > most {
            return Err("every probability is 0 or 1");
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
        Ok(Regression { task, x, mean, positives, positives_x, overlap, certain, patients })
    }

    fn intercept(&self) -> Result<Coefficient, Reason> {
        let fit = self.maximise(self.fit([self.mean, 1.0]), false)?;
        Ok(Coefficient { value: fit.line[0] - self.mean, pulls: self.pulls(&fit, false) })
    }

    fn slope(&self) -> Result<Coefficient, Reason> {
        if !self.overlap {
            return Err("the probabilities of positive and negative cases do not overlap, so no slope fits");
        }
        let as_given = self.fit([self.mean, 1.0]);
        let flat = self.fit([logit(self.positives / self.x.len() as f64), 0.0]);
        let fit = self.maximise(if as_given.likelihood > flat.likelihood { as_given } else { flat }, true)?;
        Ok(Coefficient { value: fit.line[1], pulls: self.pulls(&fit, true) })
    }

    /// Newton's method, halving any step that makes the fit worse.
    fn maximise(&self, mut fit: Fit, free_slope: bool) -> Result<Fit, Reason> {
        for _ in 0..100 {
            let step = fit.solve(fit.gradient, free_slope);
            let moved = |share: f64| [fit.line[0] + share * step[0], fit.line[1] + share * step[1]];
            if (0..2).all(|index| step[index].abs() < 1e-9 * (1.0 + fit.line[index].abs())) {
                return Ok(Fit { line: moved(1.0), ..fit });
            }
            let floor = fit.likelihood - 1e-10 * (1.0 + fit.likelihood.abs());
            // Where every fitted probability is saturated, Newton's step is astronomical.
            let longest = (10.0 / step[0].abs()).min(1.0);
            let mut tries = (0..30).map(|halvings| self.fit(moved(longest / f64::from(1 << halvings))));
            fit = tries.find(|next| next.likelihood >= floor).ok_or(NO_FIT)?;
        }
        Err(NO_FIT)
    }

    fn fit(&self, line: Line) -> Fit {
        let mut sums = [f64x2::ZERO; 6];
        let mut logs = 0.0;
        // The factors are at most 2, so 512 of them multiply safely and need one logarithm.
        for chunk in self.x.chunks(512) {
            let mut product = f64x2::ONE;
            for pair in chunk.chunks(2) {
                let (x, present) = match *pair {
                    [first, second] => (f64x2::from_array([first, second]), f64x2::ONE),
                    _ => (f64x2::splat(pair[0]), f64x2::from_array([1.0, 0.0])),
                };
                let z = x * line[1] + line[0];
                let small = exp_of_minus(z.abs());
                let large = present / (f64x2::ONE + small);
                let p = z.simd_ge(f64x2::ZERO).select(large, small * large);
                let w = small * large * large;
                product *= f64x2::ONE + small * present;
                let terms = [z.fast_max(f64x2::ZERO) * present, p, p * x, w, w * x, w * x * x];
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
            logs += libm::log(product.as_array()[0] * product.as_array()[1]);
        }
        let [excess, p, px, w, wx, wxx] = sums.map(|sum| sum.as_array()[0] + sum.as_array()[1]);
        Fit {
            line,
            likelihood: line[0] * self.positives + line[1] * self.positives_x - excess - logs,
            gradient: [self.positives - p, self.positives_x - px],
            information: [w, wx, wxx],
        }
    }

    fn pulls(&self, fit: &Fit, free_slope: bool) -> Vec<f64> {
        let unbiased = (self.patients / (self.patients - 1.0)).sqrt();
        let [by_one, by_x] =
            fit.solve(if free_slope { [0.0, unbiased] } else { [unbiased, 0.0] }, free_slope);
        let (mut pulls, mut visited) = (vec![0.0; self.task.patient_count], 0);
        self.task.visit_all(|case| {
            let x = self.x[visited];
            let residual = f64::from(case.positive) - sigmoid(fit.line[0] + fit.line[1] * x);
            pulls[case.patient as usize] += residual * (by_one + by_x * x);
            visited += 1;
        });
        pulls
    }
}

/// e to the minus `x`, for `x` from 0 up, to about 1e-15. Unlike `wide`'s, it never fuses a multiply and an add.
#[inline(always)]
fn exp_of_minus(x: f64x2) -> f64x2 {
    /// Adding this rounds to a whole number and leaves it in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    /// The logarithm of 2 in two parts, the first short enough to multiply exactly.
    const LN_2: [f64; 2] = [0.693_145_751_953_125, 1.428_606_820_309_417_3e-6];

    let x = -x.fast_min(f64x2::splat(700.0));
    let rounded = x * LOG2_E + ROUNDER;
    let halvings = rounded - ROUNDER;
    let r = x - halvings * LN_2[0] - halvings * LN_2[1];
    // The (6, 6) Pade approximant of the exponential.
    let square = r * r;
    let even = ((square + 840.0) * square + 75_600.0) * square + 665_280.0;
    let odd = ((square * 42.0 + 10_080.0) * square + 332_640.0) * r;
    let power_of_two: f64x2 = cast((cast::<_, u64x2>(rounded) + u64x2::splat(1023)) << 52u32);
    (even + odd) / (even - odd) * power_of_two
}
