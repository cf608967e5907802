//! Ranks, paired differences and Holm's correction.

use cxr_sort::Arrange;
use cxr_stats::{
    Bound, Difference, Estimate, Metric, MetricUnit, Note, Reason, Scope, Verdict, compare, holm, judge,
};

use super::changes;
use super::ranks::{Entrant, Merit, contests, first_shares, last_decider, rank_interval, ranks};
use super::result::{Leaderboard, PairedComparison, RunRanks, Standing, Unranked};
use crate::protocol::Protocol;
use crate::results::scoped::Scopes;
use crate::scoring::measurement::Measurement;
use crate::scoring::scored::Scored;

/// Compared under every protocol, beside its own headlines.
const ALWAYS_COMPARED: [Metric; 11] = [
    Metric::Accuracy,
    Metric::BalancedAccuracy,
    Metric::Sensitivity,
    Metric::Specificity,
    Metric::Ppv,
    Metric::Npv,
    Metric::F1,
    Metric::Mcc,
    Metric::Auroc,
    Metric::AveragePrecision,
    Metric::Brier,
];

/// Models are ranked on every case, so that none gains by what it leaves out and none loses by another's gaps.
pub(crate) fn leaderboard(models: &[Scored], protocol: &Protocol, reference: usize) -> Leaderboard {
    let classes = models[0].leading.setup.scopes.classes;
    let (metric, scope) = (protocol.ranking_metric(), Scopes::leading(classes));
    let is_complete = |&model: &usize| (0..classes).all(|class| models[model].leading.model.has_class(class));
    let (complete, incomplete): (Vec<usize>, Vec<usize>) = (0..models.len()).partition(is_complete);
    let others = || (0..models.len()).filter(|&model| model != reference);

    let mut comparisons = Vec::new();
    for model in others() {
        let is_like_for_like = is_complete(&model) && is_complete(&reference);
        let rows = differences([model, reference].map(|side| &models[side].leading), protocol).into_iter();
        comparisons.extend(rows.map(|(at, compared, difference)| {
            let primary = is_like_for_like && (at, compared) == (scope, metric);
            let non_inferior =
                protocol.comparison.margin.and_then(|margin| non_inferior(&difference, compared, margin));
            PairedComparison {
                non_inferior,
                model,
                scope: at,
                metric: compared,
                difference,
                primary,
                p_holm: None,
            }
        }));
    }
    correct_for_multiplicity(&mut comparisons);

    let (ranked, values): (Vec<usize>, Vec<f64>) =
        complete.iter().filter_map(|&model| Some((model, value(&models[model], scope, metric)?))).unzip();
    let measured =
        |chosen: &[usize]| chosen.iter().map(|&model| models[model].every_case()).collect::<Vec<_>>();
    let why_unranked = match () {
        () if complete.is_empty() => Some(Unranked::DifferentClasses),
        () if too_small(&measured(&complete))(scope) => Some(Unranked::TooFewPatients),
        () => (ranked.len() < complete.len().min(2)).then_some(Unranked::TooFewValues),
    };
    let mut standings: Vec<Standing> =
        (0..models.len()).map(|model| Standing { model, ..Standing::default() }).collect();
    if why_unranked.is_none() {
        let metrics = [&[metric], &protocol.comparison.tie_breaks[..]].concat();
        let field = entrants(models, &ranked, scope, &metrics);
        let (contests, level) = (contests(&field), protocol.statistics.level);
        let shares = contests.as_ref().map(|contests| first_shares(&field, contests));
        for (at, (&model, rank)) in ranked.iter().zip(ranks(&field)).enumerate() {
            let decider = last_decider(&field, &field[at]);
            standings[model] = Standing {
                model,
                rank: Some(rank),
                first_share: shares.as_ref().map(|shares| shares[at]),
                rank_interval: contests.as_ref().map(|all| rank_interval(&field, &field[at], all, level)),
                tie_broken_by: (decider > 0).then(|| metrics[decider]),
            };
        }
        standings.arrange_by_key(|standing| standing.rank.unwrap_or(u32::MAX));
    }
    Leaderboard {
        metric,
        scope,
        reference,
        standings,
        why_unranked,
        unranked: None,
        run_ranks: run_ranks(models, &ranked, &values, scope, metric),
        comparisons,
        ranked_on_all_cases: ranked
            .iter()
            .any(|&model| models[model].every_case().failed_as != protocol.failed_as()),
        incomplete,
        changes: others()
            .flat_map(|model| changes::count(model, &models[model].leading, &models[reference].leading))
            .collect(),
    }
}

/// The first model minus the second, on the cases and classes that they share.
fn differences(whole: [&Measurement; 2], protocol: &Protocol) -> Vec<(Scope, Metric, Difference)> {
    let shared = whole[0].shared_with(whole[1]);
    let pair = shared.as_ref().map_or(whole, <[_; 2]>::each_ref);
    let (setup, jointly) = (pair[0].setup, pair.iter().any(|side| side.truths.len() > 1));
    let (samples, too_small) = (pair.map(Measurement::sample), too_small(&pair));
    let is_compared = |metric: &Metric| {
        let led_with = protocol.headlines.iter().any(|headline| headline.metric == *metric);
        let wanted = led_with || ALWAYS_COMPARED.contains(metric) || *metric == Metric::TopLabelAccuracy;
        *metric == protocol.ranking_metric() || (wanted && metric.unit() != MetricUnit::Count)
    };
    let classes = setup.scopes.classes;
    let both_have = (0..classes).filter(|&class| pair.iter().all(|side| side.model.has_class(class))).count();
    let cases =
        |counts: &dyn Fn(usize) -> bool| (0..setup.cohort.ids.len()).filter(|&case| counts(case)).count();
    let (count, either) =
        (cases(&|case| pair[0].counts(case)), cases(&|case| whole.iter().any(|side| side.counts(case))));

    let mut rows = Vec::new();
    for scope in setup.scopes.all().into_iter().filter(|&scope| scope != Scope::Micro) {
        let [(own, place), (other, _)] = pair.map(|side| side.analysis(scope, jointly));
        for metric in Metric::ALL.into_iter().filter(is_compared) {
            let Some(mut difference) =
                compare((&samples[0], own), (&samples[1], other), place, metric, &setup.settings)
            else {
                continue;
            };
            if too_small(scope) && difference.value.is_some() {
                difference = Difference::untested(difference.value, Reason::TooFewToCompare);
            }
            if scope == Scope::Macro && both_have < classes {
                difference.remark(Note::SharedClasses { count: both_have });
            }
            if count < either {
                difference.remark(Note::SharedCases { count });
            }
            rows.push((scope, metric, difference));
        }
    }
    rows
}

/// A margin is a fraction, so it applies to shares and indices alone.
fn non_inferior(difference: &Difference, metric: Metric, margin: f64) -> Option<Verdict> {
    let is_higher_better = metric
        .higher_is_better()
        .filter(|_| matches!(metric.unit(), MetricUnit::Fraction | MetricUnit::Index))?;
    let estimate = Estimate {
        value: Some(difference.value?),
        lower: difference.lower,
        upper: difference.upper,
        ..Estimate::default()
    };
    Some(
        if is_higher_better {
            judge(&estimate, Bound::AtLeast, -margin)
        } else {
            judge(&estimate, Bound::AtMost, margin)
        }
        .on_interval,
    )
}

/// Whether no class of a scope has enough patients for a test in all of these models.
fn too_small<'a>(models: &[&Measurement<'a>]) -> impl Fn(Scope) -> bool + use<'a> {
    let (setup, each) =
        (models[0].setup, models.iter().map(|model| model.small_classes()).collect::<Vec<_>>());
    move |scope| {
        let small = |class: usize| each.iter().any(|model| model[class]);
        match scope {
            Scope::Class(class) => small(class),
            Scope::Group(group) => setup.groups[group].iter().all(|&class| small(class)),
            Scope::Macro | Scope::Micro => (0..setup.scopes.classes).all(small),
        }
    }
}

/// What a model is ranked by.
fn value(model: &Scored, scope: Scope, metric: Metric) -> Option<f64> {
    match metric {
        Metric::FailureRate => model.failures(scope)?.estimate(model.leading.setup.settings.level).value,
        _ => model.every_case().estimate(scope, metric)?.value,
    }
}

/// The merits of the ranked models, with their resamples if they share those.
fn entrants(models: &[Scored], ranked: &[usize], scope: Scope, metrics: &[Metric]) -> Vec<Entrant> {
    let field = || ranked.iter().map(|&model| &models[model]);
    let jointly = field().any(|model| model.every_case().truths.len() > 1);
    let patients = |model: usize| &models[model].every_case().patients.of_case;
    let are_paired = ranked.len() > 1 && ranked.iter().all(|&model| patients(model) == patients(ranked[0]));
    let merit = |model: &Scored, metric: Metric| {
        let resampled = (are_paired && metric != Metric::FailureRate).then(|| {
            let (analysis, place) = model.every_case().analysis(scope, jointly);
            analysis.replicates(place, metric)
        });
        Merit::new(metric, value(model, scope, metric), resampled.flatten().unwrap_or_default())
    };
    field().map(|model| metrics.iter().map(|&metric| merit(model, metric)).collect()).collect()
}

/// The ranking within each run that all ranked models with runs have and that defines the metric for them all.
fn run_ranks(
    scored: &[Scored],
    ranked: &[usize],
    means: &[f64],
    scope: Scope,
    metric: Metric,
) -> Option<RunRanks> {
    let runs = |model: usize| &scored[model].leading.model.runs;
    let (models, means): (Vec<usize>, Vec<f64>) =
        ranked.iter().zip(means).filter(|&(&model, _)| runs(model).len() > 1).unzip();
    let values: Vec<_> =
        models.iter().map(|&model| scored[model].every_case().values(scope, metric)).collect();
    let in_run = |name: &Option<String>| -> Option<Vec<u32>> {
        let value = |(&model, values): (&usize, &Vec<Option<f64>>)| {
            values[runs(model).iter().position(|run| run.name == *name)?]
        };
        Some(ranks_by(&models.iter().zip(&values).map(value).collect::<Option<Vec<_>>>()?, metric))
    };
    let by_run: Vec<Vec<u32>> = runs(*models.get(1)?).iter().filter_map(|run| in_run(&run.name)).collect();
    let overall = ranks_by(&means, metric);
    let changed = by_run.iter().filter(|&run| *run != overall).count() as u32;
    (by_run.len() > 1).then_some(RunRanks { models, ranks: by_run, changed })
}

fn correct_for_multiplicity(comparisons: &mut [PairedComparison]) {
    let mut family: Vec<_> =
        comparisons.iter_mut().filter(|row| row.primary && row.difference.p.is_some()).collect();
    let adjusted = holm(&family.iter().filter_map(|row| row.difference.p).collect::<Vec<_>>());
    family.iter_mut().zip(adjusted).for_each(|(row, p)| row.p_holm = Some(p));
}

/// The ranks by one metric alone.
fn ranks_by(values: &[f64], metric: Metric) -> Vec<u32> {
    ranks(&Vec::from_iter(values.iter().map(|&value| vec![Merit::new(metric, Some(value), Vec::new())])))
}
