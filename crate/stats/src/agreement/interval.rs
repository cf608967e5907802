//! Intervals for agreement, from what each patient's cases pull together.

use super::coefficients::{Distance, Linearised, Ratio, Tally};
use crate::distribution::{normal_critical, student_for_normal};
use crate::estimate::{Ends, Estimate};
use crate::intervals::proportion::wilson;
use crate::intervals::sizes::Sizes;
use crate::note::Reason;
use crate::readers::bounded;

/// With fewer patients than this who are disputed, or who are agreed on the rarer answer, a variance says little.
const FEW_PATIENTS: usize = 15;

pub(super) struct Intervals<'a> {
    tally: &'a Tally,
    z: f64,
    n: u32,
}

impl<'a> Intervals<'a> {
    pub fn new(tally: &'a Tally, level: f64) -> Self {
        Self { tally, z: normal_critical(level), n: tally.paired().count() as u32 }
    }

    /// The sum of each patient's values.
    fn by_patient(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut values = values;
        let patients = self.tally.cases.chunk_by(|a, b| a.patient == b.patient);
        patients.map(|own| values.by_ref().take(own.len()).sum()).collect()
    }

    /// The variance from each case's pull, and the patients whose cases count. A large patient's pull is scaled up
    /// as leaving them out would.
    fn variance(
        &self,
        pulls: impl Iterator<Item = f64>,
        counts: impl Iterator<Item = bool>,
    ) -> (f64, Sizes, f64) {
        let (cases, mut sizes) = (self.by_patient(counts.map(f64::from)), Sizes::default());
        cases.iter().for_each(|&own| sizes.add_patient(own as u32));
        let (all, patients) =
            (cases.iter().sum::<f64>(), cases.iter().filter(|&&own| own > 0.0).count() as f64);
        let scaled = |(pull, own): (f64, &f64)| pull * (1.0 - 1.0 / patients) / (1.0 - own / all);
        let variance =
            self.by_patient(pulls).into_iter().zip(&cases).map(scaled).map(|pull| pull * pull).sum();
        (variance, sizes, patients)
    }

    /// A share, and Wilson's interval on its effective size.
    fn wilson(&self, ratio: &Ratio) -> Option<(f64, Ends)> {
        let (above, below) = ratio.iter().fold((0.0, 0.0), |sum, own| (sum.0 + own.0, sum.1 + own.1));
        let share = (below > 0.0).then(|| above / below)?;
        let pulls = ratio.iter().map(|own| (own.0 - share * own.1) / below);
        let (variance, sizes, patients) = self.variance(pulls, ratio.iter().map(|own| own.1 > 0.0));
        // No more than the pairs that could be made without using an answer twice, however often films repeat.
        let pairs: f64 = self.tally.paired().map(|case| case.answers / 2.0).sum();
        let films = self.by_patient(self.tally.cases.iter().map(|_| 1.0));
        let most = pairs.max(below) / films.into_iter().fold(f64::INFINITY, f64::min);
        let mut size = if variance > 1e-20 { (share * (1.0 - share) / variance).min(most) } else { patients };
        if !sizes.is_even() {
            // As for any proportion, a high size is drawn towards what Kish's number of patients would give.
            size *= (sizes.kish() * pairs / f64::from(self.n) / size).min(1.0).sqrt().sqrt();
        }
        let widening = sizes.widening(self.z);
        Some((share, wilson(share, (size / (widening * widening)).max(1.0), self.z)))
    }

    pub fn percent(&self) -> Option<(f64, Ends)> {
        self.wilson(&self.tally.percent())
    }

    /// Agreement on one level. It counts an agreeing pair twice, so the interval is made for the plain share.
    pub fn specific(&self, level: usize) -> Option<(f64, Ends)> {
        let (share, (lower, upper)) = self.wilson(&self.tally.both(level))?;
        let twice = |share: f64| 2.0 * share / (1.0 + share);
        Some((twice(share), (twice(lower), twice(upper))))
    }

    pub fn share(&self, share: Option<(f64, Ends)>) -> Estimate {
        match share {
            Some((share, ends)) => bounded(share, self.n, Ok(ends), (0.0, 1.0)),
            None => {
                Estimate::undefined(if self.n == 0 { Reason::NoCases } else { Reason::NoVariation }, self.n)
            }
        }
    }

    fn are_few(&self, marks: impl Iterator<Item = bool>) -> bool {
        self.by_patient(marks.map(f64::from)).iter().filter(|&&cases| cases > 0.0).count() < FEW_PATIENTS
    }

    /// Whether the variance rests on few patients: those who are disputed, or who hold most of the films.
    fn is_frail(&self) -> bool {
        let mut sizes = Sizes::default();
        let films = self.by_patient(self.tally.cases.iter().map(|case| case.is_pairable().into()));
        films.into_iter().for_each(|own| sizes.add_patient(own as u32));
        !sizes.is_even() || self.are_few(self.tally.cases.iter().map(|case| case.is_split()))
    }

    pub fn ac1(&self) -> Estimate {
        let of_level = |level| self.tally.gwet_chance(level);
        let reach = reach(self.percent().filter(|_| self.is_frail()), self.tally.chance(of_level));
        self.coefficient(self.tally.beyond_chance(&of_level), reach)
    }

    /// With two levels, kappa is (agreement on the rarer - its share) / (1 - its share).
    pub fn kappa(&self, kappa: Result<Linearised, Reason>, distance: Distance) -> Estimate {
        let Tally { cases, shares } = self.tally;
        let reach = match shares[..] {
            [first, second] => {
                let rarer = usize::from(second <= first);
                let is_sparse =
                    self.is_frail() || self.are_few(cases.iter().map(|case| case.count(rarer) > 1.0));
                reach(self.specific(rarer).filter(|_| is_sparse), shares[rarer])
            }
            _ => {
                let applies = distance == Distance::Nominal || cases.iter().all(|case| !case.is_split());
                let chance = self.tally.chance(|level| shares[level]);
                reach(self.percent().filter(|_| applies && self.is_frail()), chance)
            }
        };
        self.coefficient(kappa, reach)
    }

    /// Student's interval on Fisher's z scale, made to reach at least as far as `reach`.
    fn coefficient(&self, own: Result<Linearised, Reason>, reach: Option<Ends>) -> Estimate {
        let Linearised { value, pulls, is_unbiased } = match own {
            Ok(own) => own,
            Err(reason) => return Estimate::undefined(reason, self.n),
        };
        let counts =
            self.tally.cases.iter().zip(&pulls).map(|(case, &pull)| case.is_pairable() || pull != 0.0);
        let (variance, sizes, patients) = self.variance(pulls.iter().copied(), counts);
        if patients < 2.0 {
            return bounded(value, self.n, Err(Reason::NoVariation), (-1.0, 1.0));
        }
        let se = (variance * if is_unbiased { patients / (patients - 1.0) } else { 1.0 }).sqrt();
        let half = student_for_normal(self.z, sizes.freedom()) * se / (1.0 - value * value);
        let end = |half: f64| if value.abs() < 1.0 { libm::tanh(libm::atanh(value) + half) } else { value };
        let (below, above) = reach.unwrap_or_default();
        let ends = (end(-half).min(value - below), end(half).max(value + above));
        Estimate { se: Some(se), ..bounded(value, self.n, Ok(ends), (value.min(-1.0), 1.0)) }
    }
}

/// How far below and above its value a share's interval puts a coefficient with this chance agreement.
fn reach(share: Option<(f64, Ends)>, chance: f64) -> Option<Ends> {
    let (share, (lower, upper)) = share?;
    Some(((share - lower) / (1.0 - chance), (upper - share) / (1.0 - chance)))
}
