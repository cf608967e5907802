//! Recalibrating, choosing thresholds and counting zones, each cross-validated by patient where it is fitted.

use cxr_cohort::{Cohort, LabelPolicy, ScoreKind};
use cxr_sort::Arrange;
use cxr_stats::sampling::Design;
use cxr_stats::{
    ClassSample, Metric, Promise, Sample, Scope, Share, StatsSettings, analyse_weighted, folds, sigmoid,
    two_by_two_weighted,
};

use super::combined;
use super::plan::{Aim, Recalibrate};
use super::result::{Chosen, Decided, FittedLine, ThresholdChoice, Zone, Zones};
use super::section::unattainable;
use crate::names::find_name;
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::scoring::measurement::labels;
use crate::scoring::models::{Model, Run, find_model};
use crate::scoring::scores::ClassScores;

const FOLDS: usize = 10;

/// Applies the protocol's plan to every model, which changes their scores and calls.
pub(crate) fn decide(
    cohort: &Cohort,
    members: &[Vec<usize>],
    models: &mut [Model],
    protocol: &Protocol,
) -> Result<(), Refusal> {
    decide_weighted(cohort, None, members, models, protocol)
}

/// The same for the population behind a design, if there is one.
pub(crate) fn decide_weighted(
    cohort: &Cohort,
    design: Option<&Design>,
    members: &[Vec<usize>],
    models: &mut [Model],
    protocol: &Protocol,
) -> Result<(), Refusal> {
    let plan = &protocol.decide;
    let can_be_fitted = |model: &Model| model.runs.len() == 1 && model.kind != ScoreKind::Decision;
    if (!plan.choose.is_empty() || plan.recalibrate.is_some()) && !models.iter().any(can_be_fitted) {
        let problem = "a threshold is chosen, and a recalibration fitted, on one set of scores.";
        return Err(Refusal::setting(
            "decide",
            problem,
            "Give a file of scores rather than yes or no; of several runs, score their ensemble too.",
        ));
    }
    let names: Vec<String> = models.iter().map(|model| model.name.clone()).collect();
    for (at, model) in models.iter_mut().enumerate() {
        let is_meant = |name: &Option<String>| {
            name.as_ref().map_or(Ok(true), |name| Ok(find_model("decide", name, &names, protocol)? == at))
        };
        let mut deciding = Deciding {
            cohort,
            design,
            members,
            protocol,
            fits: can_be_fitted(model),
            decided: Decided::default(),
        };
        for run in &mut model.runs {
            deciding.decided = Decided::default();
            deciding.recalibrate(run, &is_meant)?;
            deciding.set_thresholds(run, &model.margins)?;
            deciding.count_zones(run, &is_meant)?;
        }
        let Deciding { mut decided, .. } = deciding;
        decided.zones.retain(|_| model.runs.len() == 1);
        if let Some(first) =
            decided.choices.first().filter(|_| decided.choices.iter().all(|choice| choice.chosen.is_none()))
        {
            let problem =
                unattainable(first, &cohort.classes[first.class], plan.confidence, design.is_some());
            return Err(Refusal::setting(
                "choose",
                problem,
                "Add cases, or lower the aim or the confidence.",
            ));
        }
        model.decided = (decided != Decided::default()).then_some(decided);
    }
    Ok(())
}

type IsMeant<'a> = &'a dyn Fn(&Option<String>) -> Result<bool, Refusal>;

struct Deciding<'a> {
    cohort: &'a Cohort,
    design: Option<&'a Design>,
    members: &'a [Vec<usize>],
    protocol: &'a Protocol,
    /// Whether anything can be fitted to this model.
    fits: bool,
    decided: Decided,
}

impl Deciding<'_> {
    fn class(&self, name: &str) -> Result<usize, Refusal> {
        find_name("decide", "class", name, &self.cohort.classes)
    }

    /// Each case's fold.
    fn folds(&self) -> Vec<usize> {
        let of_patient = folds(self.cohort.patient_ids.len(), FOLDS, self.protocol.statistics.seed);
        self.cohort.patients.iter().map(|&patient| of_patient[patient as usize]).collect()
    }

    fn recalibrate(&mut self, run: &mut Run, is_meant: IsMeant) -> Result<(), Refusal> {
        let plan = &self.protocol.decide;
        let mut stated = vec![None; run.classes.len()];
        for line in &plan.lines {
            if is_meant(&line.model)? {
                *stated.get_mut(self.class(&line.class)?).unwrap_or(&mut None) =
                    Some([line.intercept, line.slope]);
            }
        }
        for (class, stated) in stated.into_iter().enumerate() {
            let (labels, kind) = (
                labels(self.cohort, run, class, LabelPolicy::LeaveOut),
                plan.recalibrate.filter(|_| self.fits),
            );
            let Some(scores) = run.classes[class]
                .as_mut()
                .filter(|own| own.rank().is_some() && (kind.is_some() || stated.is_some()))
            else {
                continue;
            };
            let refusal = |why: &str| {
                let problem = format!("\"{}\" cannot be recalibrated: {why}.", self.cohort.classes[class]);
                Refusal::setting(
                    "recalibrate",
                    problem,
                    "Turn the recalibration off, or leave that class out.",
                )
            };
            let logits = scores.log_odds().ok_or_else(|| refusal("its scores are not probabilities"))?;
            let (line, held_out) = match kind {
                None => (stated.unwrap_or([0.0, 1.0]), None),
                Some(kind) => {
                    let (line, folds) =
                        (self.fit(&labels, &logits, kind).map_err(|why| refusal(&why))?, self.folds());
                    let without = |fold: usize| {
                        let rest: Vec<_> = labels
                            .iter()
                            .zip(&folds)
                            .map(|(label, &own)| label.filter(|_| own != fold))
                            .collect();
                        // A fold that holds all of one side leaves nothing to fit, and keeps the scores as they came.
                        self.fit(&rest, &logits, kind).unwrap_or([0.0, 1.0])
                    };
                    let lines: Vec<[f64; 2]> = (0..FOLDS).map(without).collect();
                    (
                        line,
                        Some(
                            logits
                                .iter()
                                .zip(&folds)
                                .map(|(logit, &fold)| sigmoid(lines[fold][0] + lines[fold][1] * logit))
                                .collect(),
                        ),
                    )
                }
            };
            scores.recalibrate(logits.iter().map(|logit| line[0] + line[1] * logit).collect(), held_out);
            self.decided.lines.push(FittedLine { class, intercept: line[0], slope: line[1] });
        }
        Ok(())
    }

    /// Intercept and slope. Given the slope, the intercept is the calibration intercept of the stretched logits.
    fn fit(&self, truth: &[Option<bool>], logits: &[f64], kind: Recalibrate) -> Result<[f64; 2], String> {
        let coefficient = |stretch: f64, metric: Metric| {
            let probability: Vec<f64> = logits.iter().map(|logit| sigmoid(stretch * logit)).collect();
            let class = ClassSample {
                name: "",
                truth,
                rank: None,
                probability: Some(&probability),
                decision: None,
                threshold: None,
            };
            let (patients, patient_count) = (&self.cohort.patients[..], self.cohort.patient_ids.len());
            let sample = Sample { patients, patient_count, classes: vec![class], exclusive: false };
            let analysis = analyse_weighted(
                &sample,
                &[],
                &StatsSettings { resamples: 0, ..StatsSettings::default() },
                self.design,
            );
            let estimate = analysis.estimate(Scope::Class(0), metric).unwrap_or_default();
            estimate.value.ok_or(estimate.note.unwrap_or_default())
        };
        match if kind == Recalibrate::Logistic { coefficient(1.0, Metric::CalibrationSlope)? } else { 1.0 } {
            slope if slope > 0.0 => Ok([coefficient(slope, Metric::CalibrationIntercept)?, slope]),
            _ => Err("the fit would turn its scores round".into()),
        }
    }

    /// The findings' thresholds first, then each combined class's margin, which moves its members'.
    fn set_thresholds(&mut self, run: &mut Run, margins: &[Option<f64>]) -> Result<(), Refusal> {
        let (findings, all) = (run.classes.len(), self.members.len());
        let mut aims: Vec<Vec<&Aim>> = vec![Vec::new(); all];
        for aim in self.protocol.decide.choose.iter().filter(|_| self.fits) {
            let is_in_none = |class: &usize| self.members.iter().all(|members| !members.contains(class));
            let classes = aim.class.as_ref().map_or(Ok((0..all).filter(is_in_none).collect()), |name| {
                self.class(name).map(|class| vec![class])
            })?;
            classes.into_iter().for_each(|class| aims[class].push(aim));
        }
        run.classes.resize_with(all, || None);
        let mut order: Vec<usize> = (0..all).collect();
        order
            .arrange_by_key(|&class| (class >= findings, aims[class].is_empty() && margins[class].is_none()));
        let mut settled = vec![false; all];
        for class in order {
            if class >= findings {
                run.classes[class] = combined::scores(run, &self.members[class]);
            }
            let chosen: Vec<f64> =
                aims[class].iter().filter_map(|aim| self.choose(run, class, aim)).collect();
            let Some(threshold) = chosen.first().copied().or(margins[class]) else { continue };
            for &moved in [class].iter().chain(&self.members[class]) {
                if std::mem::replace(&mut settled[moved], true) {
                    let problem =
                        format!("the threshold of \"{}\" would be set twice.", self.cohort.classes[moved]);
                    return Err(Refusal::setting(
                        "choose",
                        problem,
                        "Choose it on the finding or on one combined class, not both.",
                    ));
                }
                let Some(scores) = run.classes[moved].as_mut().filter(|own| own.rank().is_some()) else {
                    continue;
                };
                scores.cut_at(if moved == class { threshold } else { scores.threshold_at_margin(threshold) });
            }
        }
        Ok(())
    }

    /// Records the choice, and gives the threshold if there is one.
    fn choose(&mut self, run: &Run, class: usize, aim: &Aim) -> Option<f64> {
        let (scores, failed_as) = (run.classes[class].as_ref()?, self.protocol.failed_as());
        let (truth, values) = (labels(self.cohort, run, class, failed_as), scores.for_cutting(failed_as));
        let promise = Promise { target: aim.at_least, confidence: self.protocol.decide.confidence };
        let (is_sensitivity, folds, patients) =
            (aim.metric == Metric::Sensitivity, self.folds(), &self.cohort.patients);
        // Specificity is the mirror image, but a score at the threshold is called, so its threshold lies just above.
        let sign = if is_sensitivity { 1.0 } else { -1.0 };
        let without = |fold: usize| {
            let side =
                (0..truth.len()).filter(|&case| truth[case] == Some(is_sensitivity) && folds[case] != fold);
            let (mut found, patients) = promise
                .threshold(&side.map(|case| (patients[case], sign * values[case])).collect::<Vec<_>>())?;
            if let Some(design) = self.design {
                let case = |case: usize| {
                    Some((
                        truth[case].filter(|_| folds[case] != fold)? == is_sensitivity,
                        sign * values[case],
                    ))
                };
                let cases: Vec<_> = (0..truth.len()).map(case).collect();
                // Where nothing keeps the promise, a fold takes its most cautious score, as it does without weights.
                let lowest = cases
                    .iter()
                    .flatten()
                    .filter(|own| own.0 && fold < FOLDS)
                    .map(|own| own.1)
                    .reduce(f64::min);
                found = design.threshold(promise, &cases).or(lowest).unwrap_or(f64::NEG_INFINITY);
            }
            Some((if is_sensitivity { found } else { (-found).next_up() }, patients))
        };
        let (found, needed) = (without(FOLDS), promise.fewest_patients());
        let can_be_set =
            |threshold: f64| threshold.abs() < f64::MAX && (!scores.is_probability() || threshold <= 1.0);
        let chosen = found.filter(|&(threshold, patients)| patients >= needed && can_be_set(threshold)).map(
            |(threshold, _)| {
                let of_fold: Vec<f64> =
                    (0..FOLDS).map(|fold| without(fold).map_or(threshold, |own| own.0)).collect();
                let table = |at: &dyn Fn(usize) -> f64| {
                    let calls: Vec<bool> = (0..values.len()).map(|case| values[case] >= at(case)).collect();
                    two_by_two_weighted(&truth, &calls, patients, self.protocol.statistics.level, self.design)
                };
                Chosen {
                    threshold,
                    apparent: table(&|_| threshold),
                    cross_validated: table(&|case| of_fold[folds[case]]),
                }
            },
        );
        let threshold = chosen.as_ref().map(|chosen| chosen.threshold);
        let patients = found.map_or(0, |found| found.1);
        self.decided.choices.push(ThresholdChoice {
            class,
            metric: aim.metric,
            at_least: aim.at_least,
            patients,
            needed,
            chosen,
        });
        threshold
    }

    fn count_zones(&mut self, run: &Run, is_meant: IsMeant) -> Result<(), Refusal> {
        let mut limits = vec![None; self.members.len()];
        for stated in &self.protocol.decide.zones {
            let named = stated.class.as_ref().map(|name| self.class(name)).transpose()?;
            let is_its =
                |class: &usize| named.map_or(self.members[*class].is_empty(), |named| named == *class);
            if is_meant(&stated.model)? {
                (0..self.members.len())
                    .filter(is_its)
                    .for_each(|class| limits[class] = Some((stated.rule_out, stated.rule_in)));
            }
        }
        for (class, stated) in limits.into_iter().enumerate() {
            let chosen = |metric: Metric| {
                let choice = self
                    .decided
                    .choices
                    .iter()
                    .find(|choice| (choice.class, choice.metric) == (class, metric))?;
                Some(choice.chosen.as_ref()?.threshold)
            };
            // Where the two cross, the lower one keeps both promises and nothing is undecided.
            let chosen = chosen(Metric::Sensitivity)
                .zip(chosen(Metric::Specificity))
                .map(|(out, into)| (out.min(into), into));
            if let Some((limits, scores)) =
                chosen.or(stated).zip(run.classes[class].as_ref().filter(|own| own.rank().is_some()))
            {
                self.decided.zones.push(self.zones(run, class, scores, limits));
            }
        }
        Ok(())
    }

    fn zones(&self, run: &Run, class: usize, scores: &ClassScores, (rule_out, rule_in): (f64, f64)) -> Zones {
        let (failed_as, level) = (self.protocol.failed_as(), self.protocol.statistics.level);
        let (truth, values) = (labels(self.cohort, run, class, failed_as), scores.for_cutting(failed_as));
        let zone = |wanted: usize| {
            let is_in = |case: usize| {
                usize::from(values[case] >= rule_out) + usize::from(values[case] >= rule_in) == wanted
            };
            let (patients, place) = (&self.cohort.patients, |case: usize| truth[case].map(|_| is_in(case)));
            let cases = Share::weighted(patients, self.design, &place, &|case, is| place(case) == Some(is));
            let error =
                |case: usize| truth[case].filter(|_| is_in(case)).map(|positive| positive != (wanted == 2));
            let errors = Share::weighted(patients, self.design, &error, &|case, _| error(case).is_some());
            Zone {
                cases: cases.count(),
                share: cases.estimate(level),
                errors: errors.count(),
                error_rate: errors.estimate(level),
            }
        };
        Zones { class, rule_out, rule_in, zones: [0, 1, 2].map(zone) }
    }
}
