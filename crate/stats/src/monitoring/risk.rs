//! The risk-adjusted CUSUM of Steiner et al., Biostatistics 2000;1:441.

use std::collections::BTreeMap;

/// The states of the Markov chain from 0 to the limit.
const STATES: usize = 1_000;
const MOST_STEPS: usize = 500;

/// Tests case by case whether the odds of a finding have become a multiple of those that a model states.
///
/// ```
/// let cusum = cxr_stats::monitoring::RiskAdjusted { odds_ratio: 2.0 };
/// assert!((cusum.weight(0.5, true) - f64::ln(2.0 / 1.5)).abs() < 1e-15);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct RiskAdjusted {
    pub odds_ratio: f64,
}

impl RiskAdjusted {
    /// The log-likelihood ratio of one case.
    pub fn weight(self, risk: f64, is_positive: bool) -> f64 {
        let gain = if is_positive { libm::log(self.odds_ratio) } else { 0.0 };
        gain - libm::log1p(risk * (self.odds_ratio - 1.0))
    }

    /// The sum after each case, which never falls below 0 and is not reset.
    pub fn path(self, cases: impl Iterator<Item = (f64, bool)>) -> impl Iterator<Item = f64> {
        cases.scan(0.0, move |sum: &mut f64, (risk, is_positive)| {
            *sum = (*sum + self.weight(risk, is_positive)).max(0.0);
            Some(*sum)
        })
    }

    /// The mean number of independent cases before the sum passes `limit`, if these risks are typical and true.
    ///
    /// It is Brook and Evans's Markov chain, with each step shared between the two states beside it. `None` if the
    /// sum moves too slowly for the chain to settle.
    pub fn run_length(self, risks: &[f64], limit: f64) -> Option<f64> {
        let mut moves: BTreeMap<isize, f64> = BTreeMap::new();
        for (&risk, is_positive) in risks.iter().flat_map(|risk| [(risk, false), (risk, true)]) {
            let chance = if is_positive { risk } else { 1.0 - risk } / risks.len() as f64;
            let step = self.weight(risk, is_positive) / limit * (STATES as f64 - 0.5);
            *moves.entry(step.floor() as isize).or_default() += chance * (1.0 - (step - step.floor()));
            *moves.entry(step.floor() as isize + 1).or_default() += chance * (step - step.floor());
        }
        let stays = moves.remove(&0).unwrap_or(0.0);
        let moves = Vec::from_iter(moves);
        // From each state: the mean cases until the sum is back at 0 or past the limit, and the chance of the latter.
        let mut states = vec![(0.0, 0.0); STATES];
        let from = |states: &[(f64, f64)], state: usize| {
            let (cases, passes) = moves.iter().fold((1.0, 0.0), |(cases, passes), &(step, chance)| {
                let next = state as isize + step;
                let own = if next <= 0 {
                    (0.0, 0.0)
                } else {
                    states.get(next as usize).copied().unwrap_or((0.0, 1.0))
                };
                (cases + chance * own.0, passes + chance * own.1)
            });
            (cases / (1.0 - stays), passes / (1.0 - stays))
        };
        let mut last = f64::INFINITY;
        for _ in 0..MOST_STEPS {
            for state in (1..STATES).chain((1..STATES).rev()) {
                states[state] = from(&states, state);
            }
            let (cases, passes) = from(&states, 0);
            if (cases / passes - last).abs() < 1e-7 * last {
                return Some(cases / passes);
            }
            last = cases / passes;
        }
        None
    }
}
