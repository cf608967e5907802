//! A threshold that keeps its promise on new patients.

use crate::distribution::log_choose;
use crate::resampling::generator::Generator;

/// The stream that deals patients into folds. Resamples count up from 0.
const FOLD_STREAM: u32 = u32::MAX - 1;

/// "At least `target` of such cases score from the threshold up", to hold with this `confidence`.
#[derive(Clone, Copy, Debug)]
pub struct Promise {
    /// A share between 0 and 1.
    pub target: f64,
    /// A chance between 0 and 1.
    pub confidence: f64,
}

impl Promise {
    /// The largest k for which the k-th lowest of `n` independent scores keeps the promise; 0 if none does.
    pub fn order(self, n: u32) -> u32 {
        let (n, miss) = (f64::from(n), 1.0 - self.target);
        let chance =
            |k: f64| libm::exp(log_choose(n, k) + k * libm::log(miss) + (n - k) * libm::log(self.target));
        let at_most = (0..n as u32).scan(0.0, |sum, k| {
            *sum += chance(k.into());
            Some(*sum)
        });
        at_most.take_while(|&sum| sum <= (1.0 - self.confidence) * (1.0 + 1e-9)).count() as u32
    }

    /// The fewest patients with whom any threshold keeps it.
    pub fn fewest_patients(self) -> u32 {
        libm::ceil(libm::log(1.0 - self.confidence) / libm::log(self.target) - 1e-9).max(1.0) as u32
    }

    /// The threshold for these pairs of patient and score, sorted by patient, and how many patients they are.
    /// With fewer than [`Promise::fewest_patients`] it is the lowest score, which promises nothing.
    ///
    /// A patient's films may all be missed together, so the cases count as Kish's effective number of patients,
    /// and the share of misses that those allow is carried back to the cases.
    pub fn threshold(self, cases: &[(u32, f64)]) -> Option<(f64, u32)> {
        let sizes: Vec<u64> = cases.chunk_by(|a, b| a.0 == b.0).map(|run| run.len() as u64).collect();
        let all = cases.len() as u64;
        let effective = (all * all).checked_div(sizes.iter().map(|size| size * size).sum())?;
        let misses = u64::from(self.order(effective as u32).saturating_sub(1)) * all / effective;
        let mut scores: Vec<f64> = cases.iter().map(|case| case.1).collect();
        Some((*scores.select_nth_unstable_by(misses as usize, f64::total_cmp).1, sizes.len() as u32))
    }
}

/// Each patient's fold, dealt at random and evenly.
pub fn folds(patients: usize, count: usize, seed: u32) -> Vec<usize> {
    let mut folds = Vec::from_iter((0..patients).map(|patient| patient % count));
    Generator::new(seed, FOLD_STREAM).shuffle(&mut folds);
    folds
}

#[cfg(test)]
mod tests {
    use super::Promise;

    /// From SciPy's `binom.cdf`.
    #[test]
    fn the_order_is_the_binomial_one() {
        let promise = Promise { target: 0.9, confidence: 0.95 };
        assert_eq!([28, 29, 50, 100, 200, 500].map(|n| promise.order(n)), [0, 1, 2, 5, 13, 39]);
        assert_eq!(promise.fewest_patients(), 29);
    }

    #[test]
    fn repeating_each_patients_row_moves_no_threshold() {
        for films in [1, 3] {
            let cases: Vec<(u32, f64)> =
                (0..100 * films).map(|case| (case / films, f64::from(case / films))).collect();
            assert_eq!(Promise { target: 0.9, confidence: 0.95 }.threshold(&cases), Some((4.0, 100)));
        }
    }
}
