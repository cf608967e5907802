//! Each case's weight and stratum, and the variance and resamples that follow from them.

use std::f64::consts::TAU;

use crate::decision::Promise;
use crate::distribution::student_for_normal;
use crate::metrics::logistic::Recalibration;
use crate::metrics::summary::Summary;
use crate::metrics::task::Task;
use crate::resampling::generator::Generator;
use crate::sampling::posterior::{self, Posterior, Question};
use crate::sampling::summary::{self, Replication};
use crate::settings::StatsSettings;

const MAX_JACKKNIFE_GROUPS: usize = 200;

/// Whether the weights of each stratum add up to its real size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Totals {
    /// They do, so the strata's shares are as certain as the whole population makes them.
    Known,
    /// They estimate it, as when a filter has removed some of the sample.
    Estimated,
}

/// How the cases of a [`crate::Sample`] stand for a population.
pub struct Design {
    /// At least 1 each.
    pub(super) weights: Vec<f64>,
    pub(super) stratum_of: Vec<u32>,
    pub(super) patient_of: Vec<u32>,
    pub(super) patient_count: usize,
    pub(super) strata: Vec<Stratum>,
    pub(crate) engine: Engine,
}

#[derive(Clone, Default)]
pub(super) struct Stratum {
    pub weight: f64,
    cases: f64,
    /// The patients whose heaviest case is here.
    members: Vec<u32>,
    /// The patients read who have a case here, and those that they stand for.
    patients: f64,
    pub population: f64,
    /// Whether its total is known and it has the two patients that a spread needs.
    pub is_fixed: bool,
}

/// All weighted work is reached through these, so that a program which makes no design is linked without it.
pub(crate) struct Engine {
    pub share: fn(&Design, Question) -> Option<Posterior>,
    pub weigh: Weigh,
    pub threshold: Threshold,
}

type Weigh = fn(&Design, &mut Summary, Task, Replication, &StatsSettings) -> Option<Recalibration>;
type Threshold = fn(&Design, Promise, &[Option<(bool, f64)>]) -> Option<f64>;

impl Stratum {
    /// How many cases an unseen error counts as. A patient's cases go wrong together more often than not, so it
    /// lies halfway, in ratio, between one and all that a patient has.
    pub fn error_size(&self) -> f64 {
        (self.cases / self.patients).sqrt()
    }

    /// Makes up for measuring deviations from the stratum's own mean.
    pub fn unbiased(&self) -> f64 {
        if self.is_fixed { (self.patients / (self.patients - 1.0)).sqrt() } else { 1.0 }
    }
}

impl Design {
    /// `patients` is as in a [`crate::Sample`]. Weights are finite and above 0, and strata count from 0. If some
    /// weights are below 1, all are scaled until none is.
    pub fn new(patients: &[u32], weights: &[f64], strata: &[u32], totals: Totals) -> Design {
        let least = weights.iter().copied().fold(1.0, f64::min);
        let weights: Vec<f64> = weights.iter().map(|weight| weight / least).collect();
        let mut all = vec![Stratum::default(); strata.iter().max().map_or(0, |&last| last as usize + 1)];
        let (mut start, mut cases_in) = (0, vec![0.0; all.len()]);
        for run in patients.chunk_by(|a, b| a == b) {
            let cases = start..start + run.len();
            let heaviest =
                cases.clone().fold(start, |best, at| if weights[at] > weights[best] { at } else { best });
            all[strata[heaviest] as usize].members.push(run[0]);
            cases.clone().for_each(|case| cases_in[strata[case] as usize] += 1.0);
            for case in cases.clone() {
                let (stratum, share) =
                    (&mut all[strata[case] as usize], 1.0 / cases_in[strata[case] as usize]);
                stratum.weight += weights[case];
                stratum.cases += 1.0;
                stratum.patients += share;
                stratum.population += share * weights[case];
            }
            cases.for_each(|case| cases_in[strata[case] as usize] = 0.0);
            start += run.len();
        }
        let are_known = totals == Totals::Known && all.len() > 1;
        all.iter_mut().for_each(|stratum| stratum.is_fixed = are_known && stratum.patients > 1.5);
        Design {
            weights,
            stratum_of: strata.to_vec(),
            patient_of: patients.to_vec(),
            patient_count: patients.last().map_or(0, |&last| last as usize + 1),
            strata: all,
            engine: Engine {
                share: posterior::share,
                weigh: summary::weigh,
                threshold: posterior::threshold,
            },
        }
    }

    /// Each case's weight.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The highest threshold that keeps a promise, if any does. Each case that counts has a score, and says
    /// whether it is on the side that the promise is about.
    pub fn threshold(&self, promise: Promise, cases: &[Option<(bool, f64)>]) -> Option<f64> {
        (self.engine.threshold)(self, promise, cases)
    }

    /// Each case's weight in one resample. Each stratum draws one patient fewer than it has (Rao and Wu), and its
    /// total varies as it would between populations of this size.
    pub fn resample(&self, seed: u32, index: u32) -> Vec<f64> {
        let (mut generator, mut counts) = (Generator::new(seed, index), vec![0.0; self.patient_count]);
        for members in
            self.strata.iter().map(|stratum| &stratum.members).filter(|members| !members.is_empty())
        {
            let draws = (members.len() - 1).max(1);
            for _ in 0..draws {
                let drawn = members[generator.below(members.len() as u32) as usize];
                counts[drawn as usize] += members.len() as f64 / draws as f64;
            }
        }
        let total = |stratum: &Stratum| {
            let size = if stratum.is_fixed { stratum.population } else { stratum.patients };
            libm::exp(normal(&mut generator) / size.sqrt() - 0.5 / size)
        };
        self.reweighted(&counts, self.strata.iter().map(total).collect())
    }

    /// The weights without each of at most 200 groups of patients, which are dealt stratum by stratum (Kott).
    pub(super) fn jackknife(&self) -> impl Iterator<Item = Vec<f64>> {
        let groups = self.patient_count.min(MAX_JACKKNIFE_GROUPS);
        (0..groups).map(move |group| {
            let mut counts = vec![1.0; self.patient_count];
            let dealt = self.strata.iter().flat_map(|stratum| &stratum.members);
            dealt.skip(group).step_by(groups).for_each(|&patient| counts[patient as usize] = 0.0);
            self.reweighted(&counts, vec![1.0; self.strata.len()])
        })
    }

    /// The weights with each patient counted so often, and each stratum's total times its factor.
    fn reweighted(&self, counts: &[f64], mut factors: Vec<f64>) -> Vec<f64> {
        let counted = self.weights.iter().zip(&self.patient_of);
        let mut weights: Vec<f64> =
            counted.map(|(weight, &patient)| weight * counts[patient as usize]).collect();
        for ((factor, sum), stratum) in factors.iter_mut().zip(self.by_stratum(&weights)).zip(&self.strata) {
            if stratum.is_fixed && sum > 0.0 {
                *factor *= stratum.weight / sum;
            }
        }
        weights.iter_mut().zip(&self.stratum_of).for_each(|(weight, &at)| *weight *= factors[at as usize]);
        weights
    }

    /// The weight of an unseen error that looks like this case.
    pub(super) fn error_weight(&self, case: usize) -> f64 {
        self.weights[case] * self.strata[self.stratum_of[case] as usize].error_size()
    }

    pub(super) fn by_stratum(&self, values: &[f64]) -> Vec<f64> {
        sums(values, &self.stratum_of, self.strata.len())
    }

    /// For each patient, how far their cases' values lie from those of their strata, of which each has this
    /// `mean` for a unit of weight and is scaled by this `scale`.
    pub(super) fn deviations(&self, values: &[f64], means: &[f64], scales: &[f64]) -> Vec<f64> {
        let factors: Vec<f64> =
            self.strata.iter().zip(scales).map(|(own, scale)| own.unbiased() * scale).collect();
        let mut deviations = vec![0.0; self.patient_count];
        for (case, value) in values.iter().enumerate() {
            let at = self.stratum_of[case] as usize;
            let expected = if self.strata[at].is_fixed { means[at] * self.weights[case] } else { 0.0 };
            deviations[self.patient_of[case] as usize] += factors[at] * (value - expected);
        }
        deviations
    }

    /// From each case's weighted pull on an estimate, terms whose squares add up to its variance: one for each
    /// patient within the strata, and one for each stratum's share of the population.
    pub(super) fn pulls(&self, of_cases: &[f64]) -> Vec<f64> {
        let sums = self.by_stratum(of_cases);
        let strata = || self.strata.iter().zip(&sums);
        let means: Vec<f64> = strata().map(|(stratum, sum)| sum / stratum.weight).collect();
        let mut pulls = self.deviations(of_cases, &means, &vec![1.0; sums.len()]);
        pulls.extend(strata().filter(|(own, _)| own.is_fixed).map(|(own, sum)| sum / own.population.sqrt()));
        pulls
    }

    /// How much an interval widens when the weight of some cases rests on few patients: Student's t on Kish's
    /// number of patients, over that on their real number.
    pub(super) fn unevenness(&self, weights: &[f64]) -> Unevenness {
        let sizes = sums(weights, &self.patient_of, self.patient_count);
        let (sum, squares) =
            sizes.iter().fold((0.0, 0.0), |(sum, squares), size| (sum + size, squares + size * size));
        let patients = sizes.iter().filter(|&&size| size > 0.0).count() as f64;
        let [kish, real] = [sum * sum / squares, patients].map(|count| (count - 1.0).max(1.0));
        Unevenness { kish, real, strata: f64::MAX }
    }

    /// The same, and Satterthwaite's degrees of freedom for a variance made of these [`Design::pulls`].
    pub(super) fn unevenness_of(&self, weights: &[f64], pulls: &[f64]) -> Unevenness {
        let (mut variance, mut doubt) = (0.0, 0.0);
        for stratum in &self.strata {
            let own: f64 =
                stratum.members.iter().map(|&patient| pulls[patient as usize]).map(|pull| pull * pull).sum();
            variance += own;
            doubt += if stratum.is_fixed { own * own / (stratum.patients - 1.0) } else { 0.0 };
        }
        let strata = if doubt > 0.0 { (variance * variance / doubt).max(1.0) } else { f64::MAX };
        Unevenness { strata, ..self.unevenness(weights) }
    }
}

/// Degrees of freedom: of Kish's number of patients, of their real number, and of the strata that the variance
/// comes from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unevenness {
    kish: f64,
    real: f64,
    strata: f64,
}

impl Unevenness {
    pub fn factor(self, z: f64) -> f64 {
        let t = |freedom: f64| student_for_normal(z, freedom);
        (t(self.kish) / t(self.real)).max(t(self.strata) / z).max(1.0)
    }

    pub fn freedom(self) -> f64 {
        self.kish.min(self.strata)
    }
}

fn sums(values: &[f64], groups: &[u32], count: usize) -> Vec<f64> {
    let mut sums = vec![0.0; count];
    values.iter().zip(groups).for_each(|(value, &group)| sums[group as usize] += value);
    sums
}

/// A standard normal number, by Box and Muller's method.
pub(super) fn normal(generator: &mut Generator) -> f64 {
    let [radius, angle] = [(); 2].map(|()| generator.fraction());
    (-2.0 * libm::log(radius)).sqrt() * libm::cos(TAU * angle)
}
