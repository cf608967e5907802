//! Finding what deserves a warning. Each is given once, with all the classes and models that it is about.

use cxr_cohort::{CohortWarningKind, ScoreKind};
use cxr_sort::Arrange;
use cxr_stats::{Caution, Estimate, Metric, Scope};

use super::class_groups::frequency_from_training;
use super::measurement::Measurement;
use super::scored::Scored;
use crate::analyses::decide::result::Origin;
use crate::analyses::subgroups::levels::Levels;
use crate::analyses::{failures, subgroups};
use crate::names::position;
use crate::results::warning::{Concern, ResultWarning, Severity};
use crate::results::{DecisionRule, Evaluation, ModelResult};

/// An AUROC from here up ranks well enough that a dearth of calls is the threshold's fault.
const GOOD_RANKING: f64 = 0.8;
/// A sensitivity or specificity below this is "nearly none".
const NEARLY_NONE: f64 = 0.1;

/// Those that have a concern are not yet worded.
pub(super) fn collect(evaluation: &Evaluation, models: &[Scored], columns: &[Levels]) -> Vec<ResultWarning> {
    let cohort = models[0].leading.setup.cohort;
    let worded = |severity, text: &String| ResultWarning {
        severity,
        models: Vec::new(),
        concern: None,
        text: text.clone(),
    };
    let unworded = |(severity, concern), models| ResultWarning {
        severity,
        models,
        concern: Some(concern),
        text: String::new(),
    };
    let mut warnings: Vec<_> = cohort
        .warnings
        .iter()
        .map(|own| {
            unworded((severity(own.kind), Concern::Cohort { cautions: own.cautions.clone() }), Vec::new())
        })
        .collect();
    warnings.extend(
        evaluation.run.iter().flat_map(|run| &run.warnings).map(|text| worded(Severity::Warning, text)),
    );

    let mut shared = Concerns { evaluation, found: Vec::new() };
    shared.found.extend(evaluation.sampling.iter().flat_map(|sampling| sampling.concerns()));
    shared.about_cohort(models);
    shared.found.extend(columns.iter().enumerate().flat_map(|(column, levels)| levels.concerns(column)));
    shared.about_class_groups(&cohort.classes);
    warnings.extend(shared.found.into_iter().map(|found| unworded(found, Vec::new())));

    for (at, (result, scored)) in evaluation.models.iter().zip(models).enumerate() {
        let mut own =
            Concerns { evaluation, found: failures::measure::concerns(at, scored.leading.model, result) };
        own.found.extend(subgroups::measure::concerns(at, &evaluation.subgroups));
        let unattained =
            result.decided.iter().flat_map(|own| &own.choices).any(|choice| choice.chosen.is_none());
        own.add_if(unattained, Severity::Warning, Concern::Unattained { model: at });
        own.about_scores(result, &scored.leading);
        own.about_resamples(&scored.leading);
        for found in own.found {
            match warnings.iter_mut().find(|known| known.concern.as_ref() == Some(&found.1)) {
                Some(known) => known.models.push(at),
                None => warnings.push(unworded(found, vec![at])),
            }
        }
    }
    warnings
        .iter_mut()
        .filter(|warning| warning.models.len() == models.len())
        .for_each(|all| all.models.clear());
    warnings.arrange_by_key(|warning| warning.severity);
    warnings
}

fn severity(kind: CohortWarningKind) -> Severity {
    use CohortWarningKind::{
        BlankPatients, FlatteringTruth, SharedFiles, SharedPatients, Shortcut, UnclearLabels, UnscoredClasses,
    };
    match kind {
        SharedPatients | SharedFiles | Shortcut | FlatteringTruth => Severity::Serious,
        UnscoredClasses | UnclearLabels | BlankPatients => Severity::Note,
        _ => Severity::Warning,
    }
}

struct Concerns<'a> {
    evaluation: &'a Evaluation,
    found: Vec<(Severity, Concern)>,
}

impl Concerns<'_> {
    fn add_if(&mut self, applies: bool, severity: Severity, concern: Concern) {
        self.found.extend(applies.then_some((severity, concern)));
    }

    /// Adds one warning for all the classes that meet a test, if any does.
    fn add_for(
        &mut self,
        severity: Severity,
        test: impl Fn(usize) -> bool,
        concern: impl Fn(Vec<usize>) -> Concern,
    ) {
        let classes: Vec<usize> =
            (0..self.evaluation.cohort.classes.len()).filter(|&class| test(class)).collect();
        self.add_if(!classes.is_empty(), severity, concern(classes));
    }

    fn about_cohort(&mut self, models: &[Scored]) {
        let Evaluation { cohort, protocol, resamples, .. } = self.evaluation;
        self.add_if(protocol.decisions.exploratory, Severity::Warning, Concern::Exploratory);
        let is_optimistic = matches!(self.evaluation.origin, Some(Origin::LockedHere | Origin::Changed))
            || !protocol.decide.choose.is_empty();
        self.add_if(is_optimistic, Severity::Warning, Concern::ThresholdOrigin);
        self.add_if(cohort.patients.is_none(), Severity::Warning, Concern::NoPatients);
        let counts_as_zero =
            |class: usize| protocol.statistics.empty_class_ap_zero && cohort.classes[class].positives == 0;
        self.add_for(Severity::Warning, counts_as_zero, |classes| Concern::EmptyClasses { classes });
        self.add_if(*resamples > protocol.statistics.resamples, Severity::Note, Concern::ResamplesRaised);
        let sharing = || {
            models
                .iter()
                .map(|own| own.leading.model)
                .filter(|own| own.shares_threshold && own.kind != ScoreKind::Decision)
        };
        let scales_differ = sharing().count() > 1 && sharing().any(|model| model.kind == ScoreKind::Score);
        self.add_if(scales_differ, Severity::Warning, Concern::SharedThreshold);
    }

    fn about_class_groups(&mut self, names: &[String]) {
        let Evaluation { cohort, protocol, .. } = self.evaluation;
        let (plan, trained) =
            (&protocol.class_groups, |class: usize| cohort.classes[class].training_prevalence);
        let unseen: Vec<usize> = plan.unseen.iter().filter_map(|class| position(class, names)).collect();
        let was_seen =
            |class: usize| unseen.contains(&class) && trained(class).is_some_and(|share| share > 0.0);
        self.add_for(Severity::Serious, was_seen, |classes| Concern::TrainedUnseen { classes });
        if plan.frequency.is_some() && names.len() > 1 {
            let from_training = frequency_from_training(&cohort.classes);
            self.add_for(
                Severity::Note,
                |class| from_training && trained(class).is_none() && cohort.classes[class].members.is_empty(),
                |classes| Concern::NotInTraining { classes },
            );
            self.add_if(!from_training, Severity::Note, Concern::FrequencyFromTestSet);
        }
        for (unseen, official) in [(false, &plan.seen), (true, &plan.unseen)] {
            let names: Vec<String> =
                official.iter().filter(|class| position(class, names).is_none()).cloned().collect();
            self.add_if(!names.is_empty(), Severity::Note, Concern::AbsentClasses { unseen, names });
        }
    }

    fn about_scores(&mut self, result: &ModelResult, measurement: &Measurement) {
        let estimate = |class: usize, metric| result.estimates.get(Scope::Class(class), metric);
        let value = |class: usize, metric| estimate(class, metric).and_then(|found| found.value);
        let is_reversed = |class| estimate(class, Metric::Auroc).is_some_and(clearly_below_chance);
        self.add_for(Severity::Serious, is_reversed, |classes| Concern::Reversed { classes });
        for (side, positive) in [(Metric::Sensitivity, true), (Metric::Specificity, false)] {
            let starved = |class: usize| {
                value(class, Metric::Auroc).is_some_and(|auroc| auroc >= GOOD_RANKING)
                    && value(class, side).is_some_and(|share| share < NEARLY_NONE)
            };
            self.add_for(Severity::Warning, starved, |classes| Concern::FewCalls { classes, positive });
        }
        let model = measurement.model;
        self.add_if(
            model.scores().any(|class| class.rule == DecisionRule::Unset),
            Severity::Warning,
            Concern::NoThreshold,
        );
        self.add_for(
            Severity::Warning,
            |class| model.replaced_calls.contains(&class),
            |classes| Concern::CallsReplaced { classes },
        );
        self.add_if(model.kind == ScoreKind::Score, Severity::Note, Concern::NotProbabilities);
        self.add_if(model.kind == ScoreKind::Decision, Severity::Note, Concern::OnlyDecisions);
    }

    fn about_resamples(&mut self, measurement: &Measurement) {
        let small = measurement.small_classes();
        let severity = if small.contains(&false) { Severity::Warning } else { Severity::Serious };
        self.add_for(
            severity,
            |class| small[class] && measurement.model.has_class(class),
            |classes| Concern::SmallClasses { classes },
        );
        let mut shares = Vec::new();
        for caution in measurement.runs()[0].cautions() {
            match caution {
                Caution::UnevenPatients { share } => {
                    self.add_if(true, Severity::Warning, Concern::UnevenPatients { share })
                }
                Caution::LostPositives { class, share } => shares.push((class, share)),
                Caution::SmallClass { .. } => {}
            }
        }
        self.add_if(
            !shares.is_empty() && small.contains(&false),
            Severity::Note,
            Concern::LostPositives { shares },
        );
    }
}

/// By its interval; at exactly 0 there is none, and ten cases in perfectly wrong order are enough.
fn clearly_below_chance(auroc: &Estimate) -> bool {
    match (auroc.value, auroc.upper) {
        (_, Some(upper)) => upper < 0.5,
        (Some(value), None) => value <= 0.1 && auroc.n >= 10,
        (None, None) => false,
    }
}
