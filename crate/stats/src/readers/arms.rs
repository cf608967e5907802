//! Whether arms differ, when every reader read in each.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::figure::{Figure, squares};
use super::{Inference, hillis, over_readers};
use crate::distribution::{beta_fraction, mean, normal_tails, sum_of_squares};
use crate::note::Reason;

/// An F test. Its numerator has one degree of freedom fewer than there are arms.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct FTest {
    pub f: f64,
    /// `None` where it is infinite, so that the test is one of chi-square.
    pub denominator_df: Option<f64>,
    pub p: f64,
}

/// The comparison of two arms or more.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ArmsTest {
    /// Readers and cases both random.
    pub test: Option<FTest>,
    /// For these very readers.
    pub readers_fixed: Option<FTest>,
    /// For these very cases.
    pub cases_fixed: Option<FTest>,
    /// The error variance, and the covariances for one reader in two arms, two readers in one, and two in two.
    pub errors: Option<[f64; 4]>,
    /// Each arm minus each later one.
    pub differences: Vec<(usize, usize, Inference)>,
}

/// `figures[arm][reader]`, of two arms or more. With one reader, the differences hold for that reader alone.
pub fn compare_arms(figures: &[Vec<Figure>], level: f64) -> ArmsTest {
    let (arms, readers) = (figures.len() as f64, figures[0].len() as f64);
    let values: Vec<Vec<f64>> = figures.iter().map(|arm| arm.iter().map(|own| own.value).collect()).collect();
    let of_arms: Vec<f64> = values.iter().map(|arm| mean(arm)).collect();
    let grand = mean(&of_arms);
    let between =
        readers * sum_of_squares(&Vec::from_iter(of_arms.iter().map(|own| own - grand))) / (arms - 1.0);
    let residuals = (0..figures[0].len()).flat_map(|reader| {
        let own = values.iter().map(|arm| arm[reader]).sum::<f64>() / arms;
        values.iter().zip(&of_arms).map(move |(arm, of_arm)| arm[reader] - of_arm - own + grand)
    });
    let freedom = (arms - 1.0) * (readers - 1.0);
    let interaction = sum_of_squares(&Vec::from_iter(residuals)) / freedom;

    let errors = errors(figures);
    let random = errors.map(|[_, _, two, three]| hillis(interaction, readers * (two - three), freedom));
    let test = |error: f64, denominator_df: Option<f64>| {
        let f = between / error;
        let p = || {
            denominator_df.map_or_else(
                || chi_square_tail(f * (arms - 1.0), figures.len() - 1),
                |df| f_tail(f, arms - 1.0, df),
            )
        };
        (error > 1e-24).then(|| FTest { f, denominator_df, p: p() })
    };
    let pairs = (0..figures.len()).flat_map(|a| (a + 1..figures.len()).map(move |b| (a, b)));
    let difference = |(a, b): (usize, usize)| {
        if let ([first], [second]) = (&figures[a][..], &figures[b][..]) {
            return (a, b, over_readers(&[first.minus(second)], level, (-1.0, 1.0)));
        }
        let n = figures[a].iter().map(|own| own.n).max().unwrap_or(0);
        let spread = random.map(|(error, freedom)| (2.0 * error / readers, freedom));
        (a, b, Inference::student(of_arms[a] - of_arms[b], n, spread, level, (-1.0, 1.0)))
    };
    ArmsTest {
        test: random.ok().filter(|_| readers > 1.0).and_then(|(error, freedom)| test(error, Some(freedom))),
        readers_fixed: errors.ok().and_then(|[variance, one, two, three]| {
            test(variance - one + (readers - 1.0) * (two - three).max(0.0), None)
        }),
        cases_fixed: test(interaction, Some(freedom)),
        errors: errors.ok(),
        differences: pairs.map(difference).collect(),
    }
}

/// The mean variance and covariances, from the variances of sums.
fn errors(figures: &[Vec<Figure>]) -> Result<[f64; 4], Reason> {
    let (arms, readers) = (figures.len() as f64, figures[0].len() as f64);
    let (apart, all) = squares(figures.iter().flatten())?;
    let of_reader = |reader: usize| Ok(squares(figures.iter().map(|arm| &arm[reader]))?.1);
    let by_reader = (0..figures[0].len()).map(of_reader).sum::<Result<f64, Reason>>()?;
    let by_arm = figures.iter().map(|arm| Ok(squares(arm)?.1)).sum::<Result<f64, Reason>>()?;
    let others = [1.0, arms - 1.0, readers - 1.0, (arms - 1.0) * (readers - 1.0)];
    let sums = [apart, by_reader - apart, by_arm - apart, all - by_reader - by_arm + apart];
    Ok([0, 1, 2, 3].map(|at| if others[at] > 0.0 { sums[at] / (arms * readers * others[at]) } else { 0.0 }))
}

/// The chance of F or more, as an incomplete beta function.
fn f_tail(f: f64, above: f64, below: f64) -> f64 {
    let (a, b, ratio) = (below / 2.0, above / 2.0, above * f / below);
    let (x, rest) = (1.0 / (1.0 + ratio), ratio / (1.0 + ratio));
    let beta = libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b);
    let front = libm::exp(b * libm::log(rest) - a * libm::log1p(ratio) - beta);
    if x < (a + 1.0) / (a + b + 2.0) {
        front * beta_fraction(a, b, x) / a
    } else {
        1.0 - front * beta_fraction(b, a, rest) / b
    }
}

/// Two more degrees of freedom add one term of a Poisson sum (Abramowitz and Stegun 26.4.8).
pub(crate) fn chi_square_tail(x: f64, freedom: usize) -> f64 {
    let start = if freedom % 2 == 1 { normal_tails(x.sqrt()) } else { libm::exp(-x / 2.0) };
    let term = |half: f64| libm::exp(half * libm::log(x / 2.0) - x / 2.0 - libm::lgamma(half + 1.0));
    (2 - freedom % 2..freedom).step_by(2).fold(start, |sum, less| sum + term(less as f64 / 2.0))
}
