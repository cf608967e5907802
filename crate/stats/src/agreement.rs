//! Agreement among readers, with intervals by patient. `docs/readers.md` describes the methods.
//!
//! ```
//! use cxr_stats::agreement::{Answers, Coefficient, Levels, agreement};
//!
//! let readers = [[0, 0, 1, 1], [0, 1, 1, 1]].map(|own| own.map(Some).to_vec());
//! let answers = Answers { patients: &[0, 1, 2, 3], readers: &readers, levels: Levels::YesNo };
//! let all = agreement(&answers, 0.95).coefficients;
//! let kappa = all.iter().find(|(coefficient, _)| *coefficient == Coefficient::CohenKappa).unwrap();
//! assert_eq!(kappa.1.value, Some(0.5));
//! ```

mod coefficients;
mod interval;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use self::coefficients::{Distance, Tally};
use self::interval::Intervals;
use crate::estimate::Estimate;

/// What readers could answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Levels<'a> {
    /// Level 0 is no, and level 1 is yes.
    YesNo,
    /// This many, in no order.
    Categories(usize),
    /// The number that each level stands for, ascending.
    Ratings(&'a [f64]),
}

/// The answers to one question.
#[derive(Clone, Copy, Debug)]
pub struct Answers<'a> {
    /// Each case's patient, ascending.
    pub patients: &'a [u32],
    /// `readers[reader][case]`: the level that was chosen, if one was.
    pub readers: &'a [Vec<Option<u16>>],
    pub levels: Levels<'a>,
}

/// A measure of agreement. It is saved as its key in the results CSV.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Coefficient {
    PercentAgreement,
    PositiveAgreement,
    NegativeAgreement,
    CohenKappa,
    CohenKappaLinear,
    CohenKappaQuadratic,
    FleissKappa,
    GwetAc1,
    KrippendorffAlpha,
    KrippendorffAlphaOrdinal,
    KrippendorffAlphaInterval,
    KrippendorffAlphaRatio,
}

impl Coefficient {
    /// Whether it is a plain share, which does not allow for chance.
    pub fn is_share(self) -> bool {
        matches!(self, Self::PercentAgreement | Self::PositiveAgreement | Self::NegativeAgreement)
    }
}

/// All that applies to these readers and levels. Each `n` counts the cases with two answers or more.
#[derive(Clone, Debug, Default)]
pub struct Agreement {
    pub coefficients: Vec<(Coefficient, Estimate)>,
    /// For categories: Fleiss's kappa for each against all the others.
    pub by_category: Vec<Estimate>,
    /// Fleiss's kappa over its standard error under no agreement. It needs as many answers for every case,
    /// and one case for each patient.
    pub fleiss_z: Option<f64>,
}

/// Measures agreement. Cohen's kappas are given for exactly two readers.
pub fn agreement(answers: &Answers, level: f64) -> Agreement {
    use Coefficient::*;
    let tally = Tally::new(answers);
    let intervals = Intervals::new(&tally, level);
    let mut all = vec![(PercentAgreement, intervals.share(intervals.percent()))];
    if answers.levels == Levels::YesNo {
        all.extend(
            [(PositiveAgreement, 1), (NegativeAgreement, 0)]
                .map(|(coefficient, level)| (coefficient, intervals.share(intervals.specific(level)))),
        );
    }
    let values = if let Levels::Ratings(values) = answers.levels { values } else { &[] };
    let graded =
        |kinds: &[(Coefficient, Distance)]| if values.is_empty() { Vec::new() } else { kinds.to_vec() };
    if let [first, second] = answers.readers {
        let weighted =
            graded(&[(CohenKappaLinear, Distance::Linear), (CohenKappaQuadratic, Distance::Squared)]);
        for (coefficient, distance) in [(CohenKappa, Distance::Nominal)].into_iter().chain(weighted) {
            let kappa = tally.cohen([first, second], &distance.between(values, &tally));
            all.push((coefficient, intervals.kappa(kappa, distance)));
        }
    }
    all.push((FleissKappa, intervals.kappa(tally.fleiss(), Distance::Nominal)));
    all.push((GwetAc1, intervals.ac1()));
    let metrics = graded(&[
        (KrippendorffAlphaOrdinal, Distance::Ordinal),
        (KrippendorffAlphaInterval, Distance::Squared),
        (KrippendorffAlphaRatio, Distance::Ratio),
    ]);
    let has_zero = |(_, distance): &(_, Distance)| *distance != Distance::Ratio || values[0] >= 0.0;
    for (coefficient, distance) in
        [(KrippendorffAlpha, Distance::Nominal)].into_iter().chain(metrics.into_iter().filter(has_zero))
    {
        all.push((
            coefficient,
            intervals.kappa(tally.krippendorff(&distance.between(values, &tally)), distance),
        ));
    }

    let against_rest = |category: usize| {
        let two_way = |own: &Vec<Option<u16>>| {
            own.iter().map(|answer| answer.map(|level| u16::from(usize::from(level) == category))).collect()
        };
        let readers: Vec<_> = answers.readers.iter().map(two_way).collect();
        let tally = Tally::new(&Answers { readers: &readers, levels: Levels::YesNo, ..*answers });
        Intervals::new(&tally, level).kappa(tally.fleiss(), Distance::Nominal)
    };
    let categories = if let Levels::Categories(count) = answers.levels { count } else { 0 };
    Agreement {
        coefficients: all,
        by_category: (0..categories).map(against_rest).collect(),
        fleiss_z: tally.fleiss_z(),
    }
}
