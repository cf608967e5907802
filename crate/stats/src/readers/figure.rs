//! One reader's figure, with what each patient does to it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::distribution::{mean, sum_of_squares};
use crate::intervals::sizes::Sizes;
use crate::note::Reason;

/// With fewer patients than this on a side there is no interval, as for a model.
pub(super) const FEWEST_PATIENTS: usize = 5;

/// How the covariances of AUROCs are estimated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Covariance {
    /// Each patient is left out in turn. The default.
    #[default]
    Jackknife,
    /// From DeLong's placements, summed by patient.
    Delong,
}

/// A value whose covariance with another, from the same truth, is the sum of the products of their pulls.
#[derive(Clone, Debug)]
pub struct Figure {
    pub value: f64,
    /// The cases behind it.
    pub n: u32,
    pub(super) pulls: Result<Vec<f64>, Reason>,
    /// That of a variance from its patients.
    pub(super) freedom: f64,
    /// Whether some patients weigh more in it than others. In a difference, most of what a patient adds cancels.
    pub(super) is_uneven: bool,
}

/// The places of each patient's cases, for the patients with a case that counts.
pub(super) fn patients_with(patients: &[u32], counts: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    let cases: Vec<usize> = (0..patients.len()).filter(|&case| counts(case)).collect();
    cases.chunk_by(|&a, &b| patients[a] == patients[b]).map(<[usize]>::to_vec).collect()
}

/// The degrees of freedom of patients who hold these numbers of cases, if there are enough of them.
fn freedom(cases: impl Iterator<Item = f64>) -> Result<f64, Reason> {
    let (mut sizes, mut patients) = (Sizes::default(), 0);
    for own in cases.filter(|&own| own > 0.0) {
        sizes.add_patient(own as u32);
        patients += 1;
    }
    if patients < FEWEST_PATIENTS { Err(Reason::SmallClass) } else { Ok(sizes.freedom()) }
}

fn is_uneven(cases: impl Iterator<Item = f64>) -> bool {
    let mut held = cases.filter(|&own| own > 0.0);
    held.next().is_some_and(|first| held.any(|own| own != first))
}

/// Values centred and scaled, so that their squares sum to `factor` times their sum of squared deviations.
pub(super) fn centred(values: Vec<f64>, factor: f64) -> Vec<f64> {
    let centre = mean(&values);
    values.into_iter().map(|value| (value - centre) * factor.sqrt()).collect()
}

fn jackknifed(left_out: Vec<f64>) -> Vec<f64> {
    let patients = left_out.len() as f64;
    centred(left_out, (patients - 1.0) / patients)
}

/// The sum of the figures' variances, and the variance of their sum.
pub(super) fn squares<'a>(figures: impl IntoIterator<Item = &'a Figure>) -> Result<(f64, f64), Reason> {
    let (mut apart, mut sums) = (0.0, Vec::new());
    for figure in figures {
        let pulls = figure.pulls.as_ref().map_err(|&reason| reason)?;
        apart += sum_of_squares(pulls);
        sums.resize(pulls.len(), 0.0);
        sums.iter_mut().zip(pulls).for_each(|(sum, pull)| *sum += pull);
    }
    Ok((apart, sum_of_squares(&sums)))
}

impl Figure {
    /// Sensitivity if `side` is true, and else specificity. A case without a call does not count.
    pub fn share(
        patients: &[u32],
        truth: &[Option<bool>],
        calls: &[Option<bool>],
        side: bool,
    ) -> Result<Self, Reason> {
        let tally = |cases: &Vec<usize>| {
            let own = cases.iter().filter_map(|&case| calls[case]);
            own.fold((0.0, 0.0), |(right, all), call| (right + f64::from(call == side), all + 1.0))
        };
        let own: Vec<(f64, f64)> =
            patients_with(patients, |case| truth[case] == Some(side)).iter().map(tally).collect();
        let (right, all) = own.iter().fold((0.0, 0.0), |sum, own| (sum.0 + own.0, sum.1 + own.1));
        if all == 0.0 {
            return Err(if side { Reason::NoPositives } else { Reason::NoNegatives });
        }
        let freedom = freedom(own.iter().map(|own| own.1));
        let pulls =
            freedom.map(|_| jackknifed(own.iter().map(|own| (right - own.0) / (all - own.1)).collect()));
        let is_uneven = is_uneven(own.iter().map(|own| own.1));
        Ok(Self { value: right / all, n: all as u32, pulls, freedom: freedom.unwrap_or(1.0), is_uneven })
    }

    /// The empirical AUROC. A case without a rating does not count.
    pub fn auroc(
        patients: &[u32],
        truth: &[Option<bool>],
        ratings: &[Option<f64>],
        covariance: Covariance,
    ) -> Result<Self, Reason> {
        let rated = |cases: &[usize]| -> [Vec<f64>; 2] {
            [true, false].map(|side| {
                let on_side = cases.iter().filter(|&&case| truth[case] == Some(side));
                let mut own: Vec<f64> = on_side.filter_map(|&case| ratings[case]).collect();
                own.sort_by(f64::total_cmp);
                own
            })
        };
        let groups = patients_with(patients, |case| truth[case].is_some());
        let [positives, negatives] = rated(&groups.concat());
        let sizes = [positives.len() as f64, negatives.len() as f64];
        let pairs = match sizes {
            [0.0, _] => return Err(Reason::NoPositives),
            [_, 0.0] => return Err(Reason::NoNegatives),
            _ => sizes[0] * sizes[1],
        };
        let ordered = ordered_pairs(&positives, &negatives);
        let value = ordered / pairs;

        // Each patient's cases on each side, and their ordered pairs with all cases and among themselves.
        let summary = |cases: &Vec<usize>| {
            let [ill, well] = rated(cases);
            let own = [ill.len() as f64, well.len() as f64];
            let above = own[1] * sizes[0] - ordered_pairs(&well, &positives);
            (own, [ordered_pairs(&ill, &negatives), above], ordered_pairs(&ill, &well))
        };
        let own: Vec<([f64; 2], [f64; 2], f64)> = groups.iter().map(summary).collect();
        let on_side = |side: usize| own.iter().map(move |own| own.0[side]);
        let freedom = freedom(on_side(0)).and_then(|first| Ok(first.min(freedom(on_side(1))?)));
        let pulls = freedom.map(|_| match covariance {
            Covariance::Jackknife => {
                let without = |&(cases, with_all, within): &([f64; 2], [f64; 2], f64)| {
                    (ordered - with_all[0] - with_all[1] + within)
                        / ((sizes[0] - cases[0]) * (sizes[1] - cases[1]))
                };
                jackknifed(own.iter().map(without).collect())
            }
            Covariance::Delong => {
                let scale = [0, 1].map(|side| {
                    let patients = on_side(side).filter(|&cases| cases > 0.0).count() as f64;
                    (patients / (patients - 1.0)).sqrt()
                });
                let pull = |(cases, with_all, _): &([f64; 2], [f64; 2], f64)| {
                    (0..2)
                        .map(|side| {
                            scale[side] * (with_all[side] / pairs - value * cases[side] / sizes[side])
                        })
                        .sum()
                };
                own.iter().map(pull).collect()
            }
        });
        let is_uneven = is_uneven(on_side(0)) || is_uneven(on_side(1));
        Ok(Self { value, n: (sizes[0] + sizes[1]) as u32, pulls, freedom: freedom.unwrap_or(1.0), is_uneven })
    }

    /// The difference between two figures of one kind, from the same truth.
    pub fn minus(&self, other: &Self) -> Self {
        let pulls = match (&self.pulls, &other.pulls) {
            (Ok(own), Ok(other)) => Ok(own.iter().zip(other).map(|(own, other)| own - other).collect()),
            (&Err(reason), _) | (_, &Err(reason)) => Err(reason),
        };
        Self { value: self.value - other.value, pulls, is_uneven: false, ..*self }
    }
}

/// The pairs in which a rating of the first list is above one of the second, which is sorted. A tie counts half.
fn ordered_pairs(higher: &[f64], lower: &[f64]) -> f64 {
    let twice = |&own: &f64| {
        lower.partition_point(|&other| other < own) + lower.partition_point(|&other| other <= own)
    };
    higher.iter().map(|own| twice(own) as f64).sum::<f64>() / 2.0
}
