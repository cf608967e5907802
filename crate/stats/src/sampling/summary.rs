//! Carrying the summary of a task from the cases read to their population.

use crate::distribution::{normal_critical, sum_of_squares};
use crate::metrics::curves::{Curves, ReliabilityBin, decision_curve};
use crate::metrics::logistic::Recalibration;
use crate::metrics::summary::{Source, Summary};
use crate::metrics::sweep::Totals;
use crate::metrics::task::Task;
use crate::resampling::generator::Generator;
use crate::sample::ClassSample;
use crate::sampling::design::{Design, normal};
use crate::sampling::posterior::{Question, share};
use crate::sampling::sweep::Sweep;
use crate::settings::StatsSettings;

/// The stream of the half cases. Resamples count up from 0.
const HALVES_STREAM: u32 = u32::MAX - 2;

/// Which other weights a task is swept under.
#[derive(Clone, Copy)]
pub(crate) struct Replication {
    pub resamples: u32,
    pub jackknife: bool,
}

/// Replaces all but the counts of a summary that was made without weights or resamples, and gives its regressions.
pub(super) fn weigh(
    design: &Design,
    summary: &mut Summary,
    task: Task,
    replication: Replication,
    settings: &StatsSettings,
) -> Option<Recalibration> {
    let (weights, z) = (design.weights(), normal_critical(settings.level));
    let sweep = Sweep::new(task, weights, settings);
    summary.full = sweep.run(weights);
    summary.resampled =
        (0..replication.resamples).map(|index| sweep.run(&design.resample(settings.seed, index))).collect();
    if replication.jackknife {
        summary.jackknifed =
            design.jackknife().map(|weights| sweep.run(&weights).average_precision).collect();
    }
    let pulls;
    (summary.auroc_error, pulls) = auroc_error(design, &sweep, &summary.full);
    let sides = [false, true].map(|side| {
        let mut own = vec![0.0; weights.len()];
        let cases =
            sweep.entries.iter().filter(|entry| entry.positive == side).map(|entry| entry.case as usize);
        cases.for_each(|case| own[case] = weights[case]);
        design.unevenness_of(&own, &pulls)
    });
    summary.widening = sides[0].factor(z).max(sides[1].factor(z));
    summary.weighted_freedom = Some(sides[0].freedom().min(sides[1].freedom()));

    if let [class] = task.classes {
        summary.tally.weigh(class, design);
        summary.with_halves = with_halves(class, design, &summary.resampled, settings.seed);
    }
    if let Source::Class(_) = summary.source {
        summary.curves = Curves::from_corners(&sweep.corners(weights), settings);
        if sweep.edges.is_some() {
            summary.curves.reliability = reliability(design, &sweep, z);
            summary.curves.decision = decision_curve(task, Some(weights));
        }
    }

    // With each case as a patient of its own, the pulls are by case.
    let cases: Vec<u32> = (0..weights.len() as u32).collect();
    let by_case = Task { patients: &cases, patient_count: cases.len(), ..task };
    let is_fitted = sweep.edges.is_some() && summary.source != Source::TopLabel;
    let mut fits = is_fitted.then(|| Recalibration::new(by_case, &summary.tally, Some(weights)))?;
    for coefficient in [&mut fits.slope, &mut fits.intercept].into_iter().flatten() {
        coefficient.pulls = design.pulls(&coefficient.pulls);
    }
    summary.set_fits(&fits);
    Some(fits)
}

/// The linearised error, with the variance of half a positive and half a negative in the heaviest stratum,
/// and the pulls behind it.
fn auroc_error(design: &Design, sweep: &Sweep, full: &Totals) -> (f64, Vec<f64>) {
    let (weights, totals) = (design.weights(), [full.tn + full.fp, full.tp + full.fn_]);
    let cases = sweep.entries.iter().map(|entry| entry.case as usize);
    let heaviest = cases.reduce(|a, b| if weights[b] > weights[a] { b } else { a }).unwrap_or(0);
    let (mut pulls, mut above, mut unseen, mut alike) = (vec![0.0; weights.len()], [0.0; 2], 0.0, 0.0);
    for (tie, sides) in sweep.ties(weights) {
        let [outranking, outranked] = [1, 0].map(|side| (above[side] + sides[side] / 2.0) / totals[side]);
        let pull = [(outranking - full.auroc) / totals[0], (1.0 - outranked - full.auroc) / totals[1]];
        for entry in tie {
            let case = entry.case as usize;
            pulls[case] += weights[case] * pull[usize::from(entry.positive)];
            if design.stratum_of[case] == design.stratum_of[heaviest] {
                unseen += weights[case] * weights[case] * sum_of_squares(&pull) / 2.0;
                alike += 1.0;
            }
        }
        above = [above[0] + sides[0], above[1] + sides[1]];
    }
    let pulls = design.pulls(&pulls);
    ((sum_of_squares(&pulls) + unseen / alike).sqrt(), pulls)
}

/// Each resample's 2 x 2 table with a draw of half a case added to each cell, at the most that one could weigh.
fn with_halves(class: &ClassSample, design: &Design, resampled: &[Totals], seed: u32) -> Vec<Totals> {
    let Some(calls) = class.decision else { return Vec::new() };
    let [cleared, flagged] = [false, true].map(|call| {
        let cases = (0..calls.len()).filter(|&case| class.truth[case].is_some() && calls[case] == call);
        cases.map(|case| design.error_weight(case)).fold(0.0, f64::max)
    });
    let mut generator = Generator::new(seed, HALVES_STREAM);
    let mut half = |weight: f64| weight * libm::pow(normal(&mut generator), 2.0) / 2.0;
    let add = |own: &Totals| Totals {
        tp: own.tp + half(flagged),
        fp: own.fp + half(flagged),
        tn: own.tn + half(cleared),
        fn_: own.fn_ + half(cleared),
        ..*own
    };
    resampled.iter().map(add).collect()
}

/// The bins that hold a case. Their counts stay those of the cases read.
fn reliability(design: &Design, sweep: &Sweep, z: f64) -> Vec<ReliabilityBin> {
    let weights = design.weights();
    let describe = |(bin, edges): (usize, &[f64])| {
        let (mut marks, mut weight, mut expected) = (vec![None; weights.len()], 0.0, 0.0);
        for entry in sweep.entries.iter().filter(|entry| usize::from(entry.bin) == bin) {
            marks[entry.case as usize] = Some(entry.positive);
            weight += weights[entry.case as usize];
            expected += weights[entry.case as usize] * entry.probability;
        }
        let observed = share(design, Question { mark: &|case| marks[case], could_be: &|_, _| false })?;
        let (lower, upper) = observed.ends(z);
        Some(ReliabilityBin {
            from: edges[0],
            to: edges[1],
            cases: marks.iter().flatten().count() as u32,
            positives: marks.iter().filter(|&&mark| mark == Some(true)).count() as u32,
            predicted: expected / weight,
            observed: observed.value,
            lower,
            upper,
        })
    };
    sweep.edges.iter().flat_map(|edges| edges.bins()).enumerate().filter_map(describe).collect()
}
