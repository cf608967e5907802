//! The results for each subgroup, its difference from the rest, and the gaps that chance does not explain.

use cxr_sort::Arrange;
use cxr_stats::threads::in_order;
use cxr_stats::{Metric, MetricUnit, Scope, contrast, holm, shortfall_p};

use super::levels::Levels;
use super::result::{Gap, SubgroupColumn, SubgroupLevel, SubgroupResult};
use crate::results::warning::{Concern, Severity};
use crate::scoring::scored::{Figures, Scored};
use crate::scoring::summary::distinct_patients;

/// With fewer positive patients, a group could miss half of them and not stand out.
const FEWEST_POSITIVES: u32 = 10;

const SCORES_AT_ONCE: usize = 2_000_000;

const TESTED: [Metric; 4] = [Metric::Sensitivity, Metric::Specificity, Metric::Auroc, Metric::FailureRate];

/// `counted` says of each case whether any model was scored on it.
pub(crate) fn break_down(models: &[Scored], columns: &[Levels], counted: &[bool]) -> Vec<SubgroupColumn> {
    let setup = models[0].leading.setup;
    let column = |levels: &Levels| {
        let level = |(level, value): (usize, &String)| {
            let is_member = |case: usize| counted[case] && levels.of_case[case] == level;
            SubgroupLevel {
                value: value.clone(),
                cases: (0..counted.len()).filter(|&case| is_member(case)).count() as u32,
                patients: distinct_patients(setup.cohort, is_member),
                models: Vec::new(),
            }
        };
        let mut rows: Vec<SubgroupLevel> = levels.values.iter().enumerate().map(level).collect();
        for model in models {
            let part =
                |level: usize, inside: bool| model.only(|case| (levels.of_case[case] == level) == inside);
            if let [first, second] = &mut rows[..] {
                // Each of two levels is the other's rest.
                let (one, other) = (part(0, true), part(1, true));
                first.models.push(against(&one, &other, levels));
                second.models.push(against(&other, &one, levels));
                continue;
            }
            // A large cohort's levels go one at a time, which saves memory; their resamples keep the threads busy.
            let at_once = (SCORES_AT_ONCE / (counted.len() * setup.scopes.classes).max(1)).max(1);
            let measure = |&level: &usize| {
                let own = part(level, true);
                let mut rest = part(level, false);
                rest.leading.set_rest_of(&model.leading, &own.leading);
                against(&own, &rest, levels)
            };
            in_order(&Vec::from_iter(0..rows.len()), at_once, measure, |&level, own| {
                rows[level].models.push(own)
            });
        }
        SubgroupColumn { column: levels.column.clone(), levels: rows, hidden: 0, hidden_unmet: Vec::new() }
    };
    let mut columns: Vec<SubgroupColumn> = columns.iter().map(column).collect();
    (0..models.len()).for_each(|model| keep_unexplained_gaps(&mut columns, model, setup.settings.level));
    columns
}

/// Its gaps are every test that was made, not yet corrected.
fn against(own: &Scored, rest: &Scored, levels: &Levels) -> SubgroupResult {
    let (setup, jointly) = (own.leading.setup, own.leading.truths.len() > 1);
    let Figures { estimates, beside, verdicts } = own.figures();
    let from_rest = setup.scopes.collect(|scope, metric| {
        estimates
            .get(scope, metric)
            .filter(|_| levels.values.len() > 1 && is_comparable_across_sizes(metric))?
            .value?;
        if metric == Metric::FailureRate {
            return Some(own.failures(scope)?.minus(&rest.failures(scope)?, setup.settings.level));
        }
        let (analysis, place) = own.leading.analysis(scope, jointly);
        contrast(analysis, rest.leading.analysis(scope, jointly).0, place, metric)
    });
    let test = |class: usize, metric: Metric| {
        let p = if metric == Metric::FailureRate {
            own.failures(Scope::Class(class))?.excess_p(&rest.failures(Scope::Class(class))?)?
        } else {
            // Twice the median of the runs' p-values is a p-value however the runs depend on each other.
            let runs = own.leading.runs().iter().zip(rest.leading.runs());
            let mut each: Vec<f64> =
                runs.filter_map(|(own, rest)| shortfall_p(own, rest, class, metric)).collect();
            each.arrange_by(f64::total_cmp);
            each.get(each.len() / 2)? * if each.len() > 1 { 2.0 } else { 1.0 }
        };
        Some(Gap { class, metric, p_holm: p })
    };
    let classes = || (0..setup.scopes.classes).filter(|&class| own.leading.model.has_class(class));
    let positive_patients = |class: usize| {
        distinct_patients(setup.cohort, |case| {
            own.leading.truths.iter().any(|run| run[class][case] == Some(true))
        })
    };
    SubgroupResult {
        gaps: classes()
            .flat_map(|class| TESTED.into_iter().filter_map(move |metric| test(class, metric)))
            .collect(),
        too_small: classes().filter(|&class| positive_patients(class) < FEWEST_POSITIVES).collect(),
        verdicts: if levels.is_judged { verdicts } else { Vec::new() },
        spread: own.leading.spread(),
        estimates,
        from_rest,
        beside,
    }
}

fn keep_unexplained_gaps(columns: &mut [SubgroupColumn], model: usize, level: f64) {
    let levels = columns.iter_mut().flat_map(|column| &mut column.levels);
    let mut lists: Vec<&mut Vec<Gap>> = levels.map(|level| &mut level.models[model].gaps).collect();
    let adjusted = holm(&lists.iter().flat_map(|gaps| gaps.iter()).map(|gap| gap.p_holm).collect::<Vec<_>>());
    lists.iter_mut().flat_map(|gaps| gaps.iter_mut()).zip(adjusted).for_each(|(gap, p)| gap.p_holm = p);
    lists.into_iter().for_each(|gaps| gaps.retain(|gap| gap.p_holm < 1.0 - level));
}

/// Counts grow with a group's size, and ECE shrinks with it whatever the calibration.
fn is_comparable_across_sizes(metric: Metric) -> bool {
    metric.unit() != MetricUnit::Count && !matches!(metric, Metric::Ece | Metric::TopLabelEce)
}

/// What there is to say of one model's subgroups.
pub(crate) fn concerns(model: usize, columns: &[SubgroupColumn]) -> Option<(Severity, Concern)> {
    let levels = columns.iter().flat_map(|column| &column.levels);
    let gaps = levels.map(|level| level.models[model].gaps.len() as u32).sum();
    (gaps > 0).then_some((Severity::Serious, Concern::SubgroupGaps { model, gaps }))
}
