//! A study: one cohort under one protocol, ready to be evaluated and asked about.

use cxr_cohort::{Cohort, Inputs, assemble};
use cxr_stats::{
    Analysis, IntervalChoice, Metric, Scope, StatsSettings, histogram, judge, max_resamples,
    resamples_to_reject,
};

use crate::evaluation::{
    ClassDetail, ClassGroup, CohortSummary, CriterionVerdict, Evaluation, InputDigest, ModelResult, RunRecord,
};
use crate::leaderboard::Field;
use crate::levels::Levels;
use crate::limits::MAX_BREAKDOWNS;
use crate::measurement::{Bench, Measurement, Truth};
use crate::models::{Model, gather};
use crate::names::{find_name, position};
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::scoped::Scopes;
use crate::{class_groups, subgroups, warnings};

const HISTOGRAM_BINS: usize = 25;

/// Joined tables whose protocol has been checked against them, so that evaluating cannot fail.
/// It holds identifiers; an [`Evaluation`] does not.
pub struct Study {
    /// Its predictions have moved into `models`.
    pub(crate) cohort: Cohort,
    pub(crate) protocol: Protocol,
    pub(crate) models: Vec<Model>,
    pub(crate) levels: Vec<Levels>,
    summary: CohortSummary,
    groups: Vec<ClassGroup>,
    criterion_scopes: Vec<Scope>,
    reference: usize,
    inputs: Vec<InputDigest>,
    run: Option<RunRecord>,
}

/// Whether to draw the protocol's resamples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Point estimates, and the intervals that need no resample.
    Points,
    /// Everything.
    Full,
}

impl Study {
    /// Reads and joins the tables as the protocol says. `run` describes the model run behind the predictions.
    pub fn new(inputs: &Inputs, protocol: &Protocol, run: Option<RunRecord>) -> Result<Self, Refusal> {
        protocol.validate()?;
        let mut cohort = assemble(inputs, &protocol.reading)?;
        let mut sets = std::mem::take(&mut cohort.predictions);
        // Columns that are models come in the order in which they were named, so that the first is the reference.
        sets.sort_by_key(|set| (set.file, position(&set.model, &protocol.reading.score_columns)));
        let models = gather(sets, &cohort.classes, &protocol.decisions, protocol.comparison.ensemble)?;
        let summary = CohortSummary::of(&cohort);
        let criterion_scope = |class: &Option<String>| match class {
            Some(name) => find_name("criteria", "class", name, &cohort.classes).map(Scope::Class),
            None => Ok(Scopes::leading(cohort.classes.len())),
        };
        let study = Self {
            groups: class_groups::resolve(&protocol.class_groups, &summary.classes)?,
            levels: protocol
                .subgroups
                .iter()
                .map(|plan| Levels::of(&cohort, plan))
                .collect::<Result<_, _>>()?,
            criterion_scopes: protocol
                .criteria
                .iter()
                .map(|c| criterion_scope(&c.class))
                .collect::<Result<_, _>>()?,
            reference: reference(protocol, &models)?,
            inputs: digests(inputs),
            protocol: protocol.clone(),
            cohort,
            models,
            summary,
            run,
        };
        study.check_size()?;
        Ok(study)
    }

    /// The cases, the ledger and what was guessed in reading.
    pub fn cohort(&self) -> &Cohort {
        &self.cohort
    }

    /// Computes the results. The same tables and protocol give the same bytes on every platform.
    pub fn evaluate(&self, depth: Depth) -> Evaluation {
        let resamples = if depth == Depth::Full { self.resamples() } else { 0 };
        let bench = Bench {
            cohort: &self.cohort,
            groups: self.groups.iter().map(|group| group.classes.clone()).collect(),
            scopes: Scopes {
                classes: self.cohort.classes.len(),
                groups: self.groups.len(),
                always_mean: self.protocol.statistics.empty_class_ap_zero,
            },
            settings: StatsSettings { resamples, ..self.protocol.statistics.clone() },
        };
        let (measurements, models): (Vec<_>, Vec<_>) =
            self.models.iter().map(|m| self.measure(&bench, m)).unzip();
        let field =
            Field { bench: &bench, models: &self.models, measurements: &measurements, results: &models };
        let mut evaluation = Evaluation {
            software: env!("CARGO_PKG_VERSION").to_owned(),
            protocol: Protocol {
                reading: self.protocol.reading.without_identifiers(),
                ..self.protocol.clone()
            },
            resamples,
            inputs: self.inputs.clone(),
            run: self.run.clone(),
            cohort: self.summary.clone(),
            ledger: self.cohort.ledger.summary.clone(),
            leakage: self.cohort.leakage.clone(),
            groups: self.groups.clone(),
            leaderboard: (models.len() > 1).then(|| field.leaderboard(&self.protocol, self.reference)),
            subgroups: self
                .levels
                .iter()
                .map(|levels| subgroups::break_down(&bench, &self.models, levels))
                .collect(),
            models,
            warnings: Vec::new(),
        };
        evaluation.warnings = warnings::collect(self, &evaluation, &measurements);
        evaluation.annotate(self.protocol.report.clone());
        evaluation
    }

    fn measure(&self, bench: &Bench, model: &Model) -> (Measurement, ModelResult) {
        let truths = bench.truths(model, None);
        let measurement = bench.measure(model, &truths);
        let (estimates, spread) = measurement.results(bench.scopes);
        let statistics = &self.protocol.statistics;
        let other_mean_ap = |applies: bool, of_run: fn(&Analysis) -> cxr_stats::Estimate| {
            let wanted = applies && bench.scopes.classes > 1;
            measurement.estimate(Metric::AveragePrecision, |run| wanted.then(|| of_run(run)))
        };
        let verdicts =
            self.protocol.criteria.iter().zip(&self.criterion_scopes).map(|(criterion, &scope)| {
                let estimate = estimates.get(scope, criterion.metric).cloned().unwrap_or_default();
                let judged = judge(&estimate, criterion.bound, criterion.value);
                let (on_estimate, on_interval) = (judged.on_estimate, judged.on_interval);
                CriterionVerdict { criterion: criterion.clone(), scope, on_estimate, on_interval }
            });
        let result = ModelResult {
            name: model.name.clone(),
            source_name: model.name.clone(),
            named_after_file: model.named_after_file,
            kind: model.kind,
            exclusive: model.exclusive,
            ensemble_of: model.ensemble_of,
            runs: model.runs.len() as u32,
            classes: class_details(model, &truths[0], &measurement.runs[0]),
            scorable_mean_ap: other_mean_ap(statistics.empty_class_ap_zero, Analysis::scorable_mean_ap),
            recommended_mean_ap: other_mean_ap(
                statistics.intervals == IntervalChoice::Percentile,
                Analysis::recommended_mean_ap,
            ),
            verdicts: verdicts.collect(),
            estimates,
            spread,
        };
        (measurement, result)
    }

    /// The protocol's resamples, or more if with those Holm's correction could reject nothing.
    fn resamples(&self) -> u32 {
        let StatsSettings { resamples, level, .. } = self.protocol.statistics;
        if resamples == 0 || self.models.len() < 2 {
            return resamples;
        }
        resamples.max(resamples_to_reject(self.models.len() - 1, level).min(self.most_resamples()))
    }

    fn most_resamples(&self) -> u32 {
        max_resamples(self.columns())
    }

    /// The classes of all runs of all models.
    fn columns(&self) -> usize {
        self.models.iter().map(|model| model.runs.len()).sum::<usize>() * self.cohort.classes.len()
    }

    fn check_size(&self) -> Result<(), Refusal> {
        let (columns, asked, most) =
            (self.columns(), self.protocol.statistics.resamples, self.most_resamples());
        let breakdowns =
            columns.saturating_mul(1 + self.levels.iter().map(|levels| levels.values.len()).sum::<usize>());
        if breakdowns > MAX_BREAKDOWNS {
            let problem = format!(
                "classes, runs and subgroups make {breakdowns} results; the limit is {MAX_BREAKDOWNS}."
            );
            return Err(Refusal::setting("subgroups", problem, "Score fewer models or subgroups at a time."));
        }
        if asked > most {
            let problem = format!("{asked} is too many for {columns} columns of scores.");
            return Err(Refusal::setting(
                "resamples",
                problem,
                format!("Use at most {most}, or score fewer models at a time."),
            ));
        }
        Ok(())
    }
}

fn class_details(model: &Model, truth: &Truth, analysis: &Analysis) -> Vec<ClassDetail> {
    let details = model.runs[0].classes.iter().enumerate().map(|(class, scores)| {
        let mut curves = analysis.curves(class);
        curves.map_thresholds(|rank| scores.rank_as_shown(rank));
        let range = scores.is_probability().then_some((0.0, 1.0));
        let bins = scores.rank().map(|_| histogram(scores.shown(), &truth[class], range, HISTOGRAM_BINS));
        ClassDetail { rule: scores.rule, curves, histogram: bins.unwrap_or_default() }
    });
    details.collect()
}

/// The reference may go by the name it came with or by its display name.
fn reference(protocol: &Protocol, models: &[Model]) -> Result<usize, Refusal> {
    let Some(wanted) = &protocol.comparison.reference else { return Ok(0) };
    let names: Vec<String> = models.iter().map(|model| model.name.clone()).collect();
    let displayed = names.iter().position(|name| protocol.report.model_names.get(name) == Some(wanted));
    find_name("reference", "model", wanted, &names).or_else(|refusal| displayed.ok_or(refusal))
}

fn digests(inputs: &Inputs) -> Vec<InputDigest> {
    let several = inputs.predictions.len() > 1;
    let predictions = inputs.predictions.iter().enumerate().map(|(at, file)| {
        (if several { format!("Predictions {}", at + 1) } else { "Predictions".to_owned() }, file.source)
    });
    let others = [("Training list", inputs.training), ("Image index", inputs.image_index)];
    std::iter::once(("Truth".to_owned(), inputs.truth))
        .chain(predictions)
        .chain(others.into_iter().filter_map(|(role, source)| Some((role.to_owned(), source?))))
        .map(|(role, source)| InputDigest { role, sha256: source.sha256().to_owned() })
        .collect()
}
