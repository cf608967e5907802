//! A study: one cohort under one protocol, ready to be evaluated and asked about.

use std::sync::{Mutex, PoisonError};

use cxr_cohort::{Cohort, Inputs, LabelPolicy, assemble_every_case};
use cxr_sort::Arrange;
use cxr_stats::sampling::Design;
use cxr_stats::{
    Analysis, Estimate, IntervalChoice, Metric, Scope, StatsSettings, histogram_weighted, max_resamples,
    resamples_to_reject,
};

use super::measurement::{Measurement, Setup};
use super::models::{Model, find_model, gather};
use super::scored::{Figures, Scored};
use super::scores::ClassScores;
use super::summary::{counted_cases, weighted_prevalences};
use super::{class_groups, warnings};
use crate::analyses::sample::result::{Sampling, population_tables};
use crate::analyses::sample::weights::{Weighed, Weighting};
use crate::analyses::subgroups::levels::Levels;
use crate::analyses::{comparison, decide, failures, subgroups};
use crate::limits::MAX_BREAKDOWNS;
use crate::names::{find_name, position};
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::results::scoped::Scopes;
use crate::results::{
    ClassDetail, ClassGroup, ClassSummary, CohortSummary, DecisionRule, Evaluation, InputDigest, ModelResult,
    RunRecord,
};

const HISTOGRAM_BINS: usize = 25;

/// Joined tables whose protocol has been checked against them, so that evaluating cannot fail.
/// It holds identifiers; an [`Evaluation`] does not.
pub struct Study {
    /// Its predictions have moved into `models`.
    pub(crate) cohort: Cohort,
    pub(crate) protocol: Protocol,
    pub(crate) models: Vec<Model>,
    /// Present if the cases have unequal weights or several strata.
    pub(crate) design: Option<Design>,
    /// Present if the cases are a sample of any kind.
    weighting: Option<Weighting>,
    levels: Vec<Levels>,
    /// Whether any model is scored on each case.
    counted: Vec<bool>,
    summary: CohortSummary,
    groups: Vec<ClassGroup>,
    criterion_scopes: Vec<Scope>,
    pub(crate) reference: usize,
    inputs: Vec<InputDigest>,
    case_digests: Vec<String>,
    run: Option<RunRecord>,
    /// Each model's runs from an evaluation without resamples, for the next one to start from.
    points: Mutex<Vec<Vec<Analysis>>>,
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
    /// As [`Study::new`], but it refuses a protocol that asks for weights. A program that calls only this is linked
    /// without them.
    pub fn unweighted(inputs: &Inputs, protocol: &Protocol, run: Option<RunRecord>) -> Result<Self, Refusal> {
        protocol.validate()?;
        if protocol.sample.asks_for_weights() {
            return Err(Refusal::setting("sample", "weights cannot be used here.", "Remove them."));
        }
        Self::of_cohort(inputs, assemble_every_case(inputs, &protocol.reading)?, None, protocol, run)
    }

    pub(crate) fn of_cohort(
        inputs: &Inputs,
        mut cohort: Cohort,
        weighed: Option<Weighed>,
        protocol: &Protocol,
        run: Option<RunRecord>,
    ) -> Result<Self, Refusal> {
        let (mut weighting, design) =
            weighed.map_or((None, None), |(weighting, design)| (Some(weighting), design));
        let mut sets = std::mem::take(&mut cohort.predictions);
        // Columns that are models come in the order in which they were named, so that the first is the reference.
        sets.arrange_by_key(|set| (set.file, position(&set.model, &protocol.reading.score_columns)));
        comparison::names::name_models(&mut sets, inputs, protocol);
        let (findings, case_digests) =
            (cohort.classes.len(), decide::lock::case_digests(&cohort, &sets[0], protocol));
        let members = decide::combined::add_classes(&mut cohort, &protocol.decide)?;
        let mut models = gather(sets, &cohort.classes, protocol)?;
        decide::measure::decide_weighted(&cohort, design.as_ref(), &members, &mut models, protocol)?;
        if protocol.failed_as() == LabelPolicy::Positive {
            let runs = models.iter_mut().flat_map(|model| &mut model.runs);
            runs.flat_map(|run| run.classes.iter_mut().flatten()).for_each(ClassScores::flag_gaps);
        }
        failures::measure::check_tasks(inputs, &cohort, &models, protocol)?;
        let counted = counted_cases(&cohort, &models, protocol.failed_as());
        let summary = CohortSummary::of(&cohort, &counted, &members);
        let prevalences = match &design {
            Some(design) => weighted_prevalences(&cohort, &counted, design),
            None => summary.classes.iter().map(ClassSummary::prevalence).collect(),
        };
        weighting.iter_mut().for_each(|own| own.sampling.prevalences.clone_from(&prevalences));
        let mut protocol = protocol.clone();
        for (name, value) in std::mem::take(&mut protocol.statistics.class_prevalences) {
            let class = find_name("prevalence", "class", &name, &cohort.classes)?;
            protocol.statistics.class_prevalences.insert(cohort.classes[class].clone(), value);
        }
        let names: Vec<String> = models.iter().map(|model| model.name.clone()).collect();
        let reference = protocol
            .comparison
            .reference
            .as_ref()
            .map(|name| find_model("reference", name, &names, &protocol));
        let is_complete = |model: &Model| (0..cohort.classes.len()).all(|class| model.has_class(class));
        let criterion_scope = |class: &Option<String>| match class {
            Some(name) => find_name("criteria", "class", name, &cohort.classes).map(Scope::Class),
            None => Ok(Scopes::leading(cohort.classes.len())),
        };
        let study = Self {
            groups: class_groups::resolve(
                &protocol.class_groups,
                &summary.classes[..findings],
                &prevalences,
            )?,
            levels: Levels::all(&cohort, &protocol)?,
            criterion_scopes: protocol
                .criteria
                .iter()
                .map(|c| criterion_scope(&c.class))
                .collect::<Result<_, _>>()?,
            reference: reference.transpose()?.or(models.iter().position(is_complete)).unwrap_or(0),
            inputs: digests(inputs)
                .into_iter()
                .chain(weighting.as_mut().and_then(|own| own.digest.take()))
                .collect(),
            weighting,
            design,
            protocol,
            counted,
            case_digests,
            cohort,
            models,
            summary,
            run,
            points: Mutex::default(),
        };
        study.check_size()?;
        Ok(study)
    }

    /// The cases, the ledger and what was guessed in reading.
    pub fn cohort(&self) -> &Cohort {
        &self.cohort
    }

    /// The protocol with what it chose and fitted on these cases written in as numbers, to be confirmed on others.
    pub fn locked_protocol(&self) -> Protocol {
        decide::lock::locked(
            &self.protocol,
            &self.cohort.classes,
            &self.models,
            &self.inputs,
            &self.case_digests,
        )
    }

    /// What each threshold would find, clear and flag, as CSV.
    pub fn threshold_table(&self) -> String {
        decide::table::thresholds(&self.cohort, self.design.as_ref(), &self.models, &self.protocol)
    }

    /// Computes the results. The same tables and protocol give the same bytes on every platform.
    pub fn evaluate(&self, depth: Depth) -> Evaluation {
        let resamples = if depth == Depth::Full { self.resamples() } else { 0 };
        let setup = Setup {
            cohort: &self.cohort,
            design: self.design.as_ref(),
            groups: self.groups.iter().map(|group| group.classes.clone()).collect(),
            scopes: Scopes {
                classes: self.cohort.classes.len(),
                groups: self.groups.len(),
                always_mean: self.protocol.statistics.empty_class_ap_zero,
            },
            settings: StatsSettings {
                resamples,
                apart: self.protocol.decide.any.keys().cloned().collect(),
                ..self.protocol.statistics.clone()
            },
            criteria: self.protocol.criteria.iter().zip(self.criterion_scopes.iter().copied()).collect(),
            patients: Default::default(),
        };
        let mut scored: Vec<Scored> =
            self.models.iter().map(|model| Scored::new(&setup, model, self.protocol.failed_as())).collect();
        let points = || self.points.lock().unwrap_or_else(PoisonError::into_inner);
        scored.iter_mut().zip(points().drain(..)).for_each(|(model, runs)| model.leading.points = runs);
        let mut evaluation = Evaluation {
            software: env!("CARGO_PKG_VERSION").to_owned(),
            protocol: Protocol {
                reading: self.protocol.reading.without_identifiers(),
                readers: self.protocol.readers.without_names(),
                ..self.protocol.clone()
            },
            resamples,
            inputs: self.inputs.clone(),
            run: self.run.clone(),
            cohort: self.summary.clone(),
            ledger: self.cohort.ledger.summary.clone(),
            leakage: self.cohort.leakage.clone(),
            groups: self.groups.clone(),
            models: scored.iter().map(|model| self.result(model)).collect(),
            leaderboard: (scored.len() > 1)
                .then(|| comparison::measure::leaderboard(&scored, &self.protocol, self.reference)),
            subgroups: subgroups::measure::break_down(&scored, &self.levels, &self.counted),
            origin: decide::lock::origin(&self.protocol, &self.inputs, &self.case_digests),
            sampling: self.weighting.as_ref().map(|Weighting { weights, sampling, .. }| {
                let models = scored.iter().filter(|_| !sampling.relative);
                Sampling {
                    tables: models.map(|own| population_tables(&own.leading, weights)).collect(),
                    ..sampling.clone()
                }
            }),
            truth_making: None,
            refused: Vec::new(),
            readers: None,
            warnings: Vec::new(),
        };
        evaluation.warnings = warnings::collect(&evaluation, &scored, &self.levels);
        evaluation.annotate(self.protocol.report.clone());
        if resamples == 0 {
            *points() = scored.into_iter().map(|model| model.leading.into_runs()).collect();
        }
        evaluation
    }

    fn result(&self, scored: &Scored) -> ModelResult {
        let (measurement, model, statistics) =
            (&scored.leading, scored.leading.model, &self.protocol.statistics);
        let Figures { estimates, beside, verdicts } = scored.figures();
        let other_mean_ap = |applies: bool, of_run: fn(&Analysis) -> Estimate| {
            let wanted = applies && self.cohort.classes.len() > 1;
            measurement.over_runs(Metric::AveragePrecision, |run| wanted.then(|| (of_run(run), None)))
        };
        ModelResult {
            name: model.name.clone(),
            source_name: model.name.clone(),
            named_after_file: model.named_after_file,
            kind: model.kind,
            exclusive: model.exclusive,
            ensemble_of: model.ensemble_of,
            runs: model.runs.len() as u32,
            classes: (0..self.cohort.classes.len()).map(|class| class_detail(measurement, class)).collect(),
            scorable_mean_ap: other_mean_ap(statistics.empty_class_ap_zero, Analysis::scorable_mean_ap),
            recommended_mean_ap: other_mean_ap(
                statistics.intervals == IntervalChoice::Percentile,
                Analysis::recommended_mean_ap,
            ),
            defined_means: measurement.defined_means(&estimates),
            decided: model.decided.clone(),
            spread: measurement.spread(),
            failures: failures::measure::failures(scored),
            missing_classes: failures::measure::missing_classes(&self.cohort, model, &self.protocol),
            estimates,
            beside,
            verdicts,
        }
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

fn class_detail(measurement: &Measurement, class: usize) -> ClassDetail {
    if measurement.model.runs[0].classes[class].is_none() {
        return ClassDetail { rule: DecisionRule::Unset, curves: Default::default(), histogram: Vec::new() };
    }
    let (scores, labels) = (measurement.scores(0, class), &measurement.truths[0][class]);
    let mut curves = measurement.runs()[0].curves(class);
    curves.map_thresholds(|rank| scores.rank_as_shown(rank));
    let range = scores.is_probability().then_some((0.0, 1.0));
    let bins = scores
        .rank()
        .map(|_| histogram_weighted(scores.shown(), labels, range, HISTOGRAM_BINS, measurement.setup.design));
    ClassDetail { rule: scores.rule, curves, histogram: bins.unwrap_or_default() }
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
