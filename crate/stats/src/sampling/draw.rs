//! Spending a number of readings on strata, and drawing the patients.

use crate::distribution::solve;
use crate::resampling::generator::Generator;

/// A stratum gets at least this many patients, if half of the readings can pay for that.
const FEWEST_PATIENTS: f64 = 30.0;

/// It also gets this part of what a random sample would give it, since misses hide where none are expected.
const LEAST_SHARE: f64 = 0.5;

/// Strata count up from this stream, far from those of resamples.
const FIRST_STREAM: u32 = 1 << 31;

/// One stratum of a population.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The number of cases of each patient, in an order that does not depend on that of any file. Never empty.
    pub sizes: Vec<u32>,
    /// The standard deviation that is expected of a patient's part in the estimate. Above 0.
    pub spread: f64,
}

impl Frame {
    fn cases(&self) -> f64 {
        self.sizes.iter().map(|&size| f64::from(size)).sum()
    }

    fn cost(&self) -> f64 {
        self.cases() / self.sizes.len() as f64
    }
}

/// For each stratum, the places of the drawn patients: two at least, and together about `size` cases.
///
/// Readings are allotted by Neyman's rule, with a patient's cost as their number of cases. Strata of large
/// patients draw first, and what they over- or underspend is allotted again among the others.
pub fn draw(frames: &[Frame], size: u32, seed: u32) -> Vec<Vec<usize>> {
    let affordable = f64::from(size) / (2 * frames.len()) as f64;
    let least_share = LEAST_SHARE * f64::from(size) / frames.iter().map(Frame::cases).sum::<f64>();
    // Each stratum's place, cost of a patient, claim on the readings, and cases.
    let demand = |(at, frame): (usize, &Frame)| {
        (at, frame.cost(), frame.sizes.len() as f64 * frame.spread * frame.cost().sqrt(), frame.cases())
    };
    let mut demands: Vec<_> = frames.iter().enumerate().map(demand).collect();
    demands.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.3.total_cmp(&b.3)));
    let (mut drawn, mut left) = (vec![Vec::new(); frames.len()], f64::from(size));
    for (turn, &(at, cost, ..)) in demands.iter().enumerate() {
        let readings = |&(_, cost, claim, cases): &(usize, f64, f64, f64), rate: f64| {
            let fewest = (FEWEST_PATIENTS * cost).min(affordable).max(2.0 * cost);
            (rate * claim).max(fewest).max(least_share * cases).min(cases)
        };
        let most = demands.iter().map(|own| own.3 / own.2).fold(0.0, f64::max);
        let rate = solve(|rate| demands[turn..].iter().map(|own| readings(own, rate)).sum(), left, 0.0, most);
        let (sizes, count) = (&frames[at].sizes, libm::round(readings(&demands[turn], rate) / cost) as usize);
        drawn[at] = systematic(sizes, count, Generator::new(seed, FIRST_STREAM + 1 + at as u32));
        left -= drawn[at].iter().map(|&patient| f64::from(sizes[patient])).sum::<f64>();
    }
    drawn
}

/// Gives every patient the same chance. Taking them at even steps in order of size, with equal ones shuffled,
/// keeps the number of cases near what was allotted.
fn systematic(sizes: &[u32], count: usize, mut generator: Generator) -> Vec<usize> {
    let mut order = generator.shuffled(sizes.len());
    order.sort_by_key(|&patient| sizes[patient]);
    let (all, start) = (sizes.len() as u64, u64::from(generator.below(sizes.len() as u32)));
    (0..count as u64).map(|step| order[((start + step * all) / count as u64) as usize]).collect()
}

/// The numbers below `count` in a random order, which has nothing to do with the draw of the same seed.
pub fn shuffled(count: usize, seed: u32) -> Vec<usize> {
    Generator::new(seed, FIRST_STREAM).shuffled(count)
}
