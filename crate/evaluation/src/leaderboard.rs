//! Several models on the same cases and resamples: ranks, paired differences and Holm's correction.

use cxr_stats::{Analysis, Difference, Metric, MetricUnit, Sample, Scope, compare, first_rank_shares, holm};

use crate::evaluation::{Leaderboard, ModelResult, PairedComparison, RunRanks, Standing};
use crate::measurement::{Bench, Measurement};
use crate::models::Model;
use crate::protocol::Protocol;
use crate::scoped::Scopes;

const TOO_FEW: &str = "fewer than 5 patients are positive, or fewer than 5 negative";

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

/// The models of one evaluation, already measured one by one.
pub(crate) struct Field<'a> {
    pub bench: &'a Bench<'a>,
    pub models: &'a [Model],
    pub measurements: &'a [Measurement],
    pub results: &'a [ModelResult],
}

impl Field<'_> {
    pub fn leaderboard(&self, protocol: &Protocol, reference: usize) -> Leaderboard {
        let bench = self.bench;
        let (metric, scope) = (protocol.ranking_metric(), Scopes::leading(bench.scopes.classes));
        let truths: Vec<_> = self.models.iter().map(|model| bench.truths(model, None)).collect();
        let samples: Vec<Sample> = self
            .models
            .iter()
            .zip(&truths)
            .map(|(model, truths)| bench.sample(model, &model.runs, truths))
            .collect();
        let joint: Option<Vec<Analysis>> = (self.models.iter().any(|model| model.runs.len() > 1))
            .then(|| samples.iter().map(|sample| bench.analyse_jointly(sample)).collect());
        let analysis =
            |model: usize| joint.as_ref().map_or(&self.measurements[model].runs[0], |joint| &joint[model]);
        let place = |scope: Scope| if joint.is_some() { bench.joint_scope(scope) } else { scope };

        let too_small = self.too_small();
        let mut comparisons = Vec::new();
        for model in (0..self.models.len()).filter(|&model| model != reference) {
            for (at, compared) in self.compared(protocol) {
                let [own, other] = [model, reference].map(|side| (&samples[side], analysis(side)));
                let Some(mut difference) = compare(own, other, place(at), compared, &bench.settings) else {
                    continue;
                };
                if too_small(at) && difference.value.is_some() {
                    difference = Difference {
                        value: difference.value,
                        note: Some(TOO_FEW.into()),
                        ..Default::default()
                    };
                }
                let primary = (at, compared) == (scope, metric);
                comparisons.push(PairedComparison {
                    model,
                    scope: at,
                    metric: compared,
                    difference,
                    primary,
                    p_holm: None,
                });
            }
        }
        correct_for_multiplicity(&mut comparisons);

        let values: Vec<Option<f64>> =
            self.results.iter().map(|result| result.estimates.get(scope, metric)?.value).collect();
        let ranked: Vec<usize> = (0..values.len()).filter(|&model| values[model].is_some()).collect();
        let unranked = if too_small(scope) {
            Some(TOO_FEW.to_owned())
        } else {
            (ranked.len() < 2).then(|| format!("fewer than two models have a value of {}", metric.label()))
        };
        let mut standings: Vec<Standing> =
            (0..values.len()).map(|model| Standing { model, rank: None, first_share: None }).collect();
        if unranked.is_none() {
            let analyses: Vec<&Analysis> = ranked.iter().map(|&model| analysis(model)).collect();
            let shares = first_rank_shares(&analyses, place(scope), metric);
            let places = ranks(&values.iter().flatten().copied().collect::<Vec<_>>(), metric);
            for (at, &model) in ranked.iter().enumerate() {
                standings[model].rank = Some(places[at]);
                standings[model].first_share = shares.as_ref().map(|shares| shares[at]);
            }
            standings.sort_by_key(|standing| standing.rank.unwrap_or(u32::MAX));
        }
        let run_ranks = self.run_ranks(scope, metric, &values);
        Leaderboard { metric, scope, reference, standings, unranked, run_ranks, comparisons }
    }

    fn compared(&self, protocol: &Protocol) -> Vec<(Scope, Metric)> {
        let chosen = |metric: &Metric| {
            let led_with = protocol.headlines.iter().any(|headline| headline.metric == *metric);
            let wanted = led_with || ALWAYS_COMPARED.contains(metric) || *metric == Metric::TopLabelAccuracy;
            *metric == protocol.ranking_metric() || (wanted && metric.unit() != MetricUnit::Count)
        };
        let scopes = self.bench.scopes.all().into_iter().filter(|&scope| scope != Scope::Micro);
        scopes
            .flat_map(|scope| Metric::ALL.into_iter().filter(chosen).map(move |metric| (scope, metric)))
            .collect()
    }

    /// Whether no class of a scope has enough patients for a test.
    fn too_small(&self) -> impl Fn(Scope) -> bool {
        let classes = self.bench.scopes.classes;
        let each: Vec<Vec<bool>> =
            self.measurements.iter().map(|model| model.small_classes(classes)).collect();
        let small = move |class: usize| each.iter().any(|model| model[class]);
        move |scope| match scope {
            Scope::Class(class) => small(class),
            Scope::Group(group) => self.bench.groups[group].iter().all(|&class| small(class)),
            Scope::Macro | Scope::Micro => (0..classes).all(&small),
        }
    }

    /// The ranking within each run that all models with runs have and that defines the metric for them all.
    fn run_ranks(&self, scope: Scope, metric: Metric, means: &[Option<f64>]) -> Option<RunRanks> {
        let models: Vec<usize> = (0..self.models.len())
            .filter(|&model| self.models[model].runs.len() > 1 && means[model].is_some())
            .collect();
        let values: Vec<_> =
            models.iter().map(|&model| self.measurements[model].values(scope, metric)).collect();
        let in_run = |name: &Option<String>| -> Option<Vec<u32>> {
            let value = |(&model, values): (&usize, &Vec<Option<f64>>)| {
                values[self.models[model].runs.iter().position(|run| run.name == *name)?]
            };
            Some(ranks(&models.iter().zip(&values).map(value).collect::<Option<Vec<_>>>()?, metric))
        };
        let by_run: Vec<Vec<u32>> =
            self.models[*models.get(1)?].runs.iter().filter_map(|run| in_run(&run.name)).collect();
        let overall = ranks(&models.iter().filter_map(|&model| means[model]).collect::<Vec<_>>(), metric);
        let changed = by_run.iter().filter(|&run| *run != overall).count() as u32;
        (by_run.len() > 1).then_some(RunRanks { models, ranks: by_run, changed })
    }
}

fn correct_for_multiplicity(comparisons: &mut [PairedComparison]) {
    let mut family: Vec<_> =
        comparisons.iter_mut().filter(|row| row.primary && row.difference.p.is_some()).collect();
    let adjusted = holm(&family.iter().filter_map(|row| row.difference.p).collect::<Vec<_>>());
    family.iter_mut().zip(adjusted).for_each(|(row, p)| row.p_holm = Some(p));
}

/// From 1, the best first. Values that differ only by rounding share a rank.
fn ranks(values: &[f64], metric: Metric) -> Vec<u32> {
    let sign = if metric.higher_is_better() == Some(false) { -1.0 } else { 1.0 };
    values
        .iter()
        .map(|own| 1 + values.iter().filter(|&other| sign * (other - own) > 1e-12).count() as u32)
        .collect()
}
