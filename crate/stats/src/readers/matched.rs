//! A model's curve at a reader's operating point, matched again in each resample of the patients.

use super::figure::{FEWEST_PATIENTS, Figure, centred, patients_with};
use super::{Inference, bounded};
use crate::intervals::bootstrap::Replicates;
use crate::note::Reason;
use crate::resampling::generator::Generator;
use crate::settings::StatsSettings;

/// The model's sensitivity at one reader's specificity, or its specificity at their sensitivity.
#[derive(Clone, Debug)]
pub struct Matched {
    /// The model's value, without a test.
    pub model: Inference,
    /// The model's value minus the reader's, with the percentile interval.
    pub difference: Inference,
    /// The same, to be averaged over readers.
    pub figure: Figure,
}

/// A case that a reader called.
struct Case {
    patient: usize,
    rank: f64,
    is_positive: bool,
    is_called: bool,
}

/// The model's values and then the reader's: sensitivity, and specificity. `cases` descend by rank, and `weights`
/// follow the patients. All are NaN if a side is empty.
fn at_point(cases: &[Case], weights: &[u32]) -> [[f64; 2]; 2] {
    let (mut all, mut called) = ([0u64; 2], [0u64; 2]);
    for case in cases {
        let (side, weight) = (usize::from(!case.is_positive), u64::from(weights[case.patient]));
        all[side] += weight;
        called[side] += weight * u64::from(case.is_called);
    }
    if all.contains(&0) {
        return [[f64::NAN; 2]; 2];
    }
    let (mut above, mut found, mut false_alarms) = ([0u64; 2], 0, (called[0] == 0).then_some(0));
    for tied in cases.chunk_by(|a, b| a.rank == b.rank) {
        tied.iter()
            .for_each(|case| above[usize::from(!case.is_positive)] += u64::from(weights[case.patient]));
        if above[0] >= called[0] {
            false_alarms.get_or_insert(above[1]);
        }
        match above[1] <= called[1] {
            true => found = above[0],
            false if false_alarms.is_some() => break,
            false => {}
        }
    }
    let point = |[tp, fp]: [u64; 2]| [tp as f64 / all[0] as f64, (all[1] - fp) as f64 / all[1] as f64];
    [point([found, false_alarms.unwrap_or(all[1])]), point(called)]
}

/// For each reader, the best sensitivity among the model's thresholds that reach their specificity, and then the
/// reverse. Each comparison is on the cases that the reader called.
pub fn matched(
    patients: &[u32],
    truth: &[Option<bool>],
    rank: &[f64],
    readers: &[Vec<Option<bool>>],
    settings: &StatsSettings,
) -> Vec<Result<[Matched; 2], Reason>> {
    let groups = patients_with(patients, |case| truth[case].is_some());
    let cases_of = |calls: &Vec<Option<bool>>| {
        let own = groups.iter().enumerate().flat_map(|(patient, cases)| {
            cases.iter().filter_map(move |&case| {
                Some(Case { patient, rank: rank[case], is_positive: truth[case]?, is_called: calls[case]? })
            })
        });
        let mut own: Vec<Case> = own.collect();
        own.sort_by(|a, b| b.rank.total_cmp(&a.rank));
        own
    };
    let cases: Vec<Vec<Case>> = readers.iter().map(cases_of).collect();
    let (mut weights, mut resampled) = (vec![0; groups.len()], vec![Vec::new(); readers.len()]);
    for resample in 0..settings.resamples {
        let mut generator = Generator::new(settings.seed, resample);
        weights.fill(0);
        (0..groups.len()).for_each(|_| weights[generator.below(groups.len() as u32) as usize] += 1);
        resampled.iter_mut().zip(&cases).for_each(|(own, cases)| own.push(at_point(cases, &weights)));
    }

    weights.fill(1);
    let of_reader = |(cases, resampled): (&Vec<Case>, &Vec<[[f64; 2]; 2]>)| {
        let on_side = |side: bool| cases.iter().filter(move |case| case.is_positive == side);
        let sizes = [true, false].map(|side| on_side(side).count() as u32);
        match sizes {
            [0, _] => return Err(Reason::NoPositives),
            [_, 0] => return Err(Reason::NoNegatives),
            _ => {}
        }
        let is_small = [true, false].into_iter().any(|side| {
            let mut seen = vec![false; groups.len()];
            on_side(side).filter(|case| !std::mem::replace(&mut seen[case.patient], true)).count()
                < FEWEST_PATIENTS
        });
        let point = at_point(cases, &weights);
        Ok([0, 1].map(|at| {
            let values = |of: &dyn Fn(&[[f64; 2]; 2]) -> f64| -> Result<Vec<f64>, Reason> {
                if is_small { Err(Reason::SmallClass) } else { Ok(resampled.iter().map(of).collect()) }
            };
            let infer = |of: &dyn Fn(&[[f64; 2]; 2]) -> f64, least: f64| {
                let mut replicates = values(of).and_then(Replicates::new);
                let ends = replicates
                    .as_mut()
                    .map(|own| own.percentile(settings.level))
                    .map_err(|&mut reason| reason);
                let estimate = bounded(of(&point), sizes[at], ends, (least, 1.0));
                let p = replicates
                    .ok()
                    .filter(|_| least < 0.0 && estimate.lower.is_some())
                    .map(|own| own.p_value());
                Inference { estimate, freedom: None, p }
            };
            let gap = |own: &[[f64; 2]; 2]| own[0][at] - own[1][at];
            let pulls = values(&gap).and_then(|mut values| {
                Replicates::new(values.clone())?;
                // A resample that lacks a side says nothing.
                values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = gap(&point));
                let factor = 1.0 / (values.len() as f64 - 1.0);
                Ok(centred(values, factor))
            });
            let figure = Figure {
                value: gap(&point),
                n: sizes[at],
                pulls,
                freedom: f64::from(sizes[at].max(2) - 1),
                is_uneven: false,
            };
            Matched { model: infer(&|own| own[0][at], 0.0), difference: infer(&gap, -1.0), figure }
        }))
    };
    cases.iter().zip(&resampled).map(of_reader).collect()
}
