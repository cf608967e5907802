//! Each coefficient, and how far each case pulls it from its value.

use super::{Answers, Levels};
use crate::note::Reason;

/// A value with the first-order effect of each case of a [`Tally`] on it. The effects sum to 0.
pub(super) struct Linearised {
    pub value: f64,
    pub pulls: Vec<f64>,
    /// Whether its published variance has n - 1 below the line.
    pub is_unbiased: bool,
}

/// A share, as what each case of a [`Tally`] adds above and below the line.
pub(super) type Ratio = Vec<(f64, f64)>;

/// How far apart two levels are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Distance {
    Nominal,
    Linear,
    Squared,
    Ordinal,
    Ratio,
}

impl Distance {
    /// `values` are those of the levels. A nominal distance needs none.
    pub fn between<'a>(self, values: &'a [f64], tally: &Tally) -> impl Fn(usize, usize) -> f64 + use<'a> {
        let midranks = tally.pairable().into_iter().scan(0.0, |below, count| {
            *below += count;
            Some(*below - count / 2.0)
        });
        let midranks: Vec<f64> = midranks.collect();
        let squared = |gap: f64| gap * gap;
        move |a, b| match self {
            _ if a == b => 0.0,
            Self::Nominal => 1.0,
            Self::Linear => (values[a] - values[b]).abs(),
            Self::Squared => squared(values[a] - values[b]),
            Self::Ordinal => squared(midranks[a] - midranks[b]),
            Self::Ratio => squared((values[a] - values[b]) / (values[a] + values[b])),
        }
    }
}

/// A case with at least one answer.
pub(super) struct Case {
    place: usize,
    pub patient: u32,
    pub answers: f64,
    /// The levels that were chosen, and how often.
    counts: Vec<(usize, f64)>,
}

impl Case {
    pub fn is_pairable(&self) -> bool {
        self.answers > 1.0
    }

    pub fn is_split(&self) -> bool {
        self.counts.len() > 1
    }

    pub fn count(&self, level: usize) -> f64 {
        self.counts.iter().find(|own| own.0 == level).map_or(0.0, |own| own.1)
    }

    /// The share of its pairs of answers that agree.
    fn agreement(&self) -> Option<f64> {
        let agreeing: f64 = self.counts.iter().map(|&(_, count)| count * (count - 1.0)).sum();
        self.is_pairable().then(|| agreeing / (self.answers * (self.answers - 1.0)))
    }

    fn sum(&self, of_level: impl Fn(usize) -> f64) -> f64 {
        self.counts.iter().map(|&(level, count)| count * of_level(level)).sum()
    }
}

pub(super) struct Tally {
    pub cases: Vec<Case>,
    /// The mean over cases of the share of their answers at each level.
    pub shares: Vec<f64>,
}

impl Tally {
    pub fn new(answers: &Answers) -> Self {
        let levels = match answers.levels {
            Levels::YesNo => 2,
            Levels::Categories(count) => count,
            Levels::Ratings(values) => values.len(),
        };
        let case = |(place, &patient): (usize, &u32)| {
            let mut chosen: Vec<u16> = answers.readers.iter().filter_map(|own| own[place]).collect();
            chosen.sort_unstable();
            let counts =
                chosen.chunk_by(|a, b| a == b).map(|run| (run[0].into(), run.len() as f64)).collect();
            (!chosen.is_empty()).then_some(Case { place, patient, answers: chosen.len() as f64, counts })
        };
        let cases: Vec<Case> = answers.patients.iter().enumerate().filter_map(case).collect();
        let mut shares = vec![0.0; levels];
        for case in &cases {
            case.counts.iter().for_each(|&(level, count)| shares[level] += count / case.answers);
        }
        shares.iter_mut().for_each(|share| *share /= cases.len().max(1) as f64);
        Self { cases, shares }
    }

    pub fn paired(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| case.is_pairable())
    }

    /// The answers at each level, among the cases with two or more.
    fn pairable(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.shares.len()];
        self.paired().flat_map(|case| &case.counts).for_each(|&(level, count)| totals[level] += count);
        totals
    }

    pub fn percent(&self) -> Ratio {
        self.cases.iter().map(|case| case.agreement().map_or((0.0, 0.0), |share| (share, 1.0))).collect()
    }

    /// Among the pairs of answers in which either is at a level, those in which both are.
    pub fn both(&self, level: usize) -> Ratio {
        let pairs = |case: &Case| {
            let count = case.count(level);
            let both = count * (count - 1.0) / 2.0;
            (both, both + count * (case.answers - count))
        };
        self.cases.iter().map(pairs).collect()
    }

    /// Chance agreement, if an answer at each level agrees by chance with this probability.
    pub fn chance(&self, of_level: impl Fn(usize) -> f64) -> f64 {
        self.shares.iter().enumerate().map(|(level, share)| share * of_level(level)).sum()
    }

    pub fn fleiss(&self) -> Result<Linearised, Reason> {
        self.beyond_chance(&|level| self.shares[level])
    }

    pub fn gwet_chance(&self, level: usize) -> f64 {
        (1.0 - self.shares[level]) / (self.shares.len() as f64 - 1.0)
    }

    /// Gwet's form, in which a case with one answer adds to the shares alone.
    pub fn beyond_chance(&self, of_level: &dyn Fn(usize) -> f64) -> Result<Linearised, Reason> {
        let (all, paired) = (self.cases.len() as f64, self.paired().count() as f64);
        let chance = self.chance(of_level);
        let observed = self.cases.iter().filter_map(Case::agreement).sum::<f64>() / paired;
        defined(paired, if self.shares.len() > 1 { 1.0 - chance } else { 0.0 })?;
        let value = (observed - chance) / (1.0 - chance);
        let pull = |case: &Case| {
            let own = case.agreement().map_or(0.0, |share| all / paired * (share - chance));
            let own_chance = case.sum(of_level) / case.answers;
            ((own - 2.0 * (1.0 - value) * (own_chance - chance)) / (1.0 - chance) - value) / all
        };
        Ok(Linearised { value, pulls: self.cases.iter().map(pull).collect(), is_unbiased: true })
    }

    pub fn cohen(
        &self,
        readers: [&[Option<u16>]; 2],
        distance: &dyn Fn(usize, usize) -> f64,
    ) -> Result<Linearised, Reason> {
        let pair = |case: &Case| Some([usize::from(readers[0][case.place]?), readers[1][case.place]?.into()]);
        let pairs = || self.cases.iter().filter_map(pair);
        let count = pairs().count() as f64;
        let margins = [0, 1].map(|reader| {
            let mut totals = vec![0.0; self.shares.len()];
            pairs().for_each(|pair| totals[pair[reader]] += 1.0);
            totals
        });
        let from = margins.each_ref().map(|totals| mean_distances(totals, distance));
        let observed = pairs().map(|[a, b]| distance(a, b)).sum::<f64>() / count;
        let expected = pairs().map(|[a, _]| from[1][a]).sum::<f64>() / count;
        defined(count, expected)?;
        let ratio = observed / expected;
        let pull = |[a, b]: [usize; 2]| {
            (ratio * (from[1][a] + from[0][b] - 2.0 * expected) - (distance(a, b) - observed))
                / (count * expected)
        };
        let pulls = self.cases.iter().map(|case| pair(case).map_or(0.0, pull)).collect();
        Ok(Linearised { value: 1.0 - ratio, pulls, is_unbiased: false })
    }

    pub fn krippendorff(&self, distance: &dyn Fn(usize, usize) -> f64) -> Result<Linearised, Reason> {
        let totals = self.pairable();
        let (count, from) = (totals.iter().sum::<f64>(), mean_distances(&totals, distance));
        let within = |case: &Case| case.sum(|a| case.sum(|b| distance(a, b))) / (case.answers - 1.0);
        let observed = self.paired().map(within).sum::<f64>() / count;
        let expected = totals.iter().zip(&from).map(|(total, from)| total * from).sum::<f64>() / count;
        defined(count, expected)?;
        let (ratio, without_replacement) = (observed / expected, (count - 1.0) / count);
        let pull = |case: &Case| {
            let by_chance = 2.0 * ratio * (case.sum(|level| from[level]) - expected * case.answers);
            without_replacement * (by_chance - (within(case) - observed * case.answers)) / (count * expected)
        };
        let pulls = self.cases.iter().map(|case| if case.is_pairable() { pull(case) } else { 0.0 }).collect();
        Ok(Linearised { value: 1.0 - without_replacement * ratio, pulls, is_unbiased: true })
    }

    /// By Fleiss, Nee and Landis's variance.
    pub fn fleiss_z(&self) -> Option<f64> {
        let (kappa, answers) = (self.fleiss().ok()?.value, self.cases[0].answers);
        let is_plain =
            self.cases.windows(2).all(|two| two[1].answers == answers && two[0].patient != two[1].patient);
        let spread = 1.0 - self.chance(|level| self.shares[level]);
        let skew = self.chance(|level| (1.0 - self.shares[level]) * (1.0 - 2.0 * self.shares[level]));
        let pairs = self.cases.len() as f64 * answers * (answers - 1.0);
        Some(kappa * spread / (2.0 * (spread * spread - skew) / pairs).sqrt())
            .filter(|z| is_plain && z.is_finite())
    }
}

/// From each level to an answer drawn from these totals.
fn mean_distances(totals: &[f64], distance: &dyn Fn(usize, usize) -> f64) -> Vec<f64> {
    let all: f64 = totals.iter().sum();
    let from =
        |a: usize| totals.iter().enumerate().map(|(b, total)| total * distance(a, b)).sum::<f64>() / all;
    (0..totals.len()).map(from).collect()
}

fn defined(pairs: f64, chance_disagreement: f64) -> Result<(), Reason> {
    match chance_disagreement > 0.0 {
        _ if pairs == 0.0 => Err(Reason::NoCases),
        true => Ok(()),
        false => Err(Reason::NoVariation),
    }
}
