//! From a sample to its analysis: each task on the full data, and then all of them in each resample.

use super::Analysis;
use crate::intervals::rules::Rules;
use crate::limits::max_resamples;
use crate::metrics::mean::{ClassSet, SummedPulls};
use crate::metrics::replication::{Single, bootstrap, leave_groups_out};
use crate::metrics::summary::{Source, Summary};
use crate::metrics::sweep::Totals;
use crate::metrics::task::{Task, TopLabel};
use crate::resampling::weights::{Resamples, jackknife};
use crate::sample::Sample;
use crate::sampling::Design;
use crate::sampling::summary::Replication;
use crate::settings::StatsSettings;
use crate::threads::{both, in_order};

/// Computes every metric of a sample, on the full data and in each resample. Each group lists classes by
/// their place in the sample.
///
/// # Panics
/// If the sample's slices differ in length, or a patient or a group's class is out of range.
pub fn analyse(sample: &Sample, groups: &[Vec<usize>], settings: &StatsSettings) -> Analysis {
    analyse_weighted(sample, groups, settings, None)
}

/// As [`analyse`], for the population behind a design if there is one. Counts and each `n` stay those of the cases.
pub fn analyse_weighted(
    sample: &Sample,
    groups: &[Vec<usize>],
    settings: &StatsSettings,
    design: Option<&Design>,
) -> Analysis {
    let resamples = &Resamples::new(sample.patient_count, 0, settings.seed);
    analyse_sharing(sample, groups, settings, design, Shared { resamples, points: None, rest_of: None })
}

/// Work that an analysis need not do again.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    /// The resamples of these patients, with this seed.
    pub resamples: &'a Resamples,
    /// The analysis of the very same arguments, but without resamples.
    pub points: Option<&'a Analysis>,
    /// If the sample is the rest beside a subgroup: the analyses of all the cases and of that subgroup. The result is
    /// then good only for [`crate::contrast`] and [`crate::shortfall_p`], which need no curves and no resampled ECE.
    pub rest_of: Option<[&'a Analysis; 2]>,
}

/// As [`analyse_weighted`], with the same results.
///
/// # Panics
/// Also if the resamples are for another number of patients or another seed.
pub fn analyse_sharing(
    sample: &Sample,
    groups: &[Vec<usize>],
    settings: &StatsSettings,
    design: Option<&Design>,
    Shared { resamples, points, rest_of }: Shared,
) -> Analysis {
    assert!((resamples.patient_count, resamples.seed) == (sample.patient_count, settings.seed));
    let points = points.filter(|_| design.is_none());
    let together = settings.together(sample);
    let several = together.classes.len() > 1;
    let count = settings.resamples.min(max_resamples(sample.classes.len()));
    let is_swept = count > 0 && design.is_none();
    let rest_of = rest_of.filter(|&[whole, subgroup]| design.is_none() && is_minor(subgroup, whole));
    let summarise = |source, classes| {
        let task = Task::new(sample, classes);
        if let Some(summary) = points.and_then(|points| points.summary(source)) {
            return (summary.clone(), is_swept.then(|| summary.sweep(task, settings)), None);
        }
        let is_drawn = rest_of.is_none() && matches!(source, Source::Class(_));
        let (mut summary, mut sweep, mut fits) = Summary::new(source, task, is_drawn, settings);
        sweep.calibration.take_if(|_| rest_of.is_some());
        if let Some(design) = design {
            let jackknife = several && count > 0 && matches!(source, Source::Class(_));
            let replication = Replication { resamples: count, jackknife };
            fits = (design.engine.weigh)(design, &mut summary, task, replication, settings);
        }
        (summary, is_swept.then_some(sweep), fits)
    };

    let joins = |&class: &usize| !settings.is_apart(&sample.classes[class]);
    let all: Vec<usize> = (0..sample.classes.len()).filter(joins).collect();
    let lists: Vec<Vec<usize>> =
        [&all].into_iter().chain(groups).map(|list| list.iter().copied().filter(joins).collect()).collect();
    let mut pulls = vec![SummedPulls::default(); lists.len()];
    let (mut classes, mut singles) = (Vec::new(), Vec::new());
    let of_pool = || {
        let made = (together.classes.len() != 1).then(|| summarise(Source::Pooled, &together.classes));
        made.map(|(summary, sweep, _)| (summary, sweep)).unzip()
    };
    let of_class = |class: &usize| {
        let (summary, sweep, fits) = summarise(Source::Class(*class), &sample.classes[*class..=*class]);
        (sweep.map(|sweep| Single::new(sweep, &summary, joins(class), sample)), summary, fits)
    };
    let of_classes = || {
        let places = Vec::from_iter(0..sample.classes.len());
        in_order(&places, usize::MAX, of_class, |class, (single, summary, fits)| {
            for (sums, _) in pulls.iter_mut().zip(&lists).filter(|(_, list)| list.contains(class)) {
                fits.iter().for_each(|fits| sums.add(fits));
            }
            classes.push(summary);
            singles.extend(single);
        });
    };
    // On one thread, classes that keep arrays for resampling go last, and reuse the memory of the pool's. Otherwise they
    // go first, so that a browser has optimised the code before the pool's long loops.
    let (mut pooled, pooled_sweep) =
        if is_swept { both(of_pool, of_classes).0 } else { both(of_classes, of_pool).1 };
    let class_set = |(list, pulls): (&Vec<usize>, SummedPulls)| ClassSet {
        classes: list.to_vec(),
        cases: scored_patients(sample, list).len() as u32,
        errors: pulls.errors(),
    };
    let sets =
        points.map_or_else(|| lists.iter().zip(pulls).map(class_set).collect(), |points| points.sets.clone());

    let small = all.iter().all(|&class| classes[class].small);
    let top = (sample.exclusive && several).then(|| TopLabel::new(&together, design.map(Design::weights)));
    let top_classes = top.as_ref().map(|top| top.as_ref().map(|top| [[top.model()], [top.baseline()]]));
    let mut top_label = top_classes.as_ref().map(|tasks| {
        Ok(tasks.as_ref().map_err(|reason| **reason)?.each_ref().map(|class| {
            let (mut summary, sweep, _) = summarise(Source::TopLabel, class);
            singles.extend(sweep.map(|sweep| Single::new(sweep, &summary, false, sample)));
            // Its sides are right and wrong answers; what counts is the size of the classes.
            summary.small = small;
            summary
        }))
    });

    if is_swept {
        let totals = bootstrap(&singles, pooled_sweep.flatten().as_ref(), resamples, count as usize);
        let summaries = classes.iter_mut().chain(top_label.iter_mut().flatten().flatten()).chain(&mut pooled);
        summaries.zip(totals).for_each(|(summary, totals)| summary.resampled = totals);
        if let Some([whole, subgroup]) = rest_of {
            for rest in classes.iter_mut().chain(&mut pooled) {
                let parts = whole.summary(rest.source).zip(subgroup.summary(rest.source));
                parts.into_iter().for_each(|(whole, subgroup)| subtract_brier(rest, whole, subgroup));
            }
        } else if several {
            let mut patients = scored_patients(sample, &all);
            patients.dedup();
            leave_groups_out(
                &singles,
                &jackknife(sample.patient_count, patients, settings.seed),
                &mut classes,
            );
        }
    }
    let (settings, rules) = (settings.clone(), Rules::new(settings));
    Analysis { settings, rules, classes, pooled, top_label, sets }
}

/// Whether a subgroup has at most half of each class's cases, so that taking it from the whole loses no digits.
fn is_minor(subgroup: &Analysis, whole: &Analysis) -> bool {
    subgroup.classes.iter().zip(&whole.classes).all(|(own, all)| own.tally.cases() <= all.tally.cases() / 2)
}

/// In each resample, the rest's squared errors are those of all the cases less the subgroup's.
fn subtract_brier(rest: &mut Summary, whole: &Summary, subgroup: &Summary) {
    let squares = |own: &Totals| if own.cases() > 0.0 { own.brier * own.cases() } else { 0.0 };
    for ((rest, whole), subgroup) in rest.resampled.iter_mut().zip(&whole.resampled).zip(&subgroup.resampled)
    {
        if rest.cases() > 0.0 {
            rest.brier = (squares(whole) - squares(subgroup)).clamp(0.0, f64::INFINITY) / rest.cases();
        }
    }
}

/// The patient of each case that is scored for any of these classes.
fn scored_patients(sample: &Sample, classes: &[usize]) -> Vec<u32> {
    let is_scored = |&case: &usize| classes.iter().any(|&class| sample.classes[class].truth[case].is_some());
    (0..sample.patients.len()).filter(is_scored).map(|case| sample.patients[case]).collect()
}
