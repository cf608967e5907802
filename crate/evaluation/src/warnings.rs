//! The warnings that travel with a result: each said once, naming all the classes it is about.

use cxr_cohort::{CohortWarningKind, ScoreKind};
use cxr_stats::{Analysis, Caution, Estimate, Metric, Scope};

use crate::class_groups::frequency_from_training;
use crate::evaluation::{DecisionRule, Evaluation, ModelResult, ResultWarning, Severity};
use crate::measurement::Measurement;
use crate::names::position;
use crate::present::number::{NumberStyle, count, listed};
use crate::study::Study;

/// An AUROC from here up ranks well enough that a dearth of calls is the threshold's fault.
const GOOD_RANKING: f64 = 0.8;
/// A sensitivity or specificity below this is "nearly none".
const NEARLY_NONE: f64 = 0.1;

/// The most classes that one warning names.
const MOST_NAMED: usize = 8;

pub(crate) fn collect(
    study: &Study,
    evaluation: &Evaluation,
    measurements: &[Measurement],
) -> Vec<ResultWarning> {
    let mut found = Findings { evaluation, warnings: Vec::new() };
    for warning in &study.cohort.warnings {
        found.add(severity(warning.kind), warning.text.clone());
    }
    for warning in evaluation.run.iter().flat_map(|run| &run.warnings) {
        found.add(Severity::Warning, warning.clone());
    }
    found.about_cohort(study);
    found.about_class_groups(study);
    for (at, (model, measurement)) in evaluation.models.iter().zip(measurements).enumerate() {
        let mut own = Findings { evaluation, warnings: Vec::new() };
        own.about_scores(model);
        own.about_resamples(measurement);
        for warning in own.warnings {
            match found.warnings.iter_mut().find(|known| known.text == warning.text) {
                Some(known) => known.models.push(at),
                None => found.warnings.push(ResultWarning { models: vec![at], ..warning }),
            }
        }
    }
    let mut warnings = found.warnings;
    warnings
        .iter_mut()
        .filter(|warning| warning.models.len() == measurements.len())
        .for_each(|all| all.models.clear());
    warnings.sort_by_key(|warning| warning.severity);
    warnings
}

fn severity(kind: CohortWarningKind) -> Severity {
    use CohortWarningKind::{
        BlankPatients, SharedFiles, SharedPatients, Shortcut, UnclearLabels, UnscoredClasses,
    };
    match kind {
        SharedPatients | SharedFiles | Shortcut => Severity::Serious,
        UnscoredClasses | UnclearLabels | BlankPatients => Severity::Note,
        _ => Severity::Warning,
    }
}

struct Findings<'a> {
    evaluation: &'a Evaluation,
    warnings: Vec<ResultWarning>,
}

impl Findings<'_> {
    fn add(&mut self, severity: Severity, text: impl Into<String>) {
        self.warnings.push(ResultWarning { severity, models: Vec::new(), text: text.into() });
    }

    /// Adds one warning for all the classes that meet a test, if any does.
    fn add_for(&mut self, severity: Severity, test: impl Fn(usize) -> bool, text: impl Fn(String) -> String) {
        let classes = self.evaluation.cohort.classes.iter().enumerate();
        let mut names: Vec<String> =
            classes.filter(|&(at, _)| test(at)).map(|(_, class)| class.name.clone()).collect();
        if names.len() > MOST_NAMED + 1 {
            let others = names.split_off(MOST_NAMED).len();
            names.push(format!("{others} other classes"));
        }
        if !names.is_empty() {
            let is_only = self.evaluation.cohort.classes.len() == 1;
            self.add(severity, text(if is_only { "this finding".to_owned() } else { listed(&names) }));
        }
    }

    fn about_cohort(&mut self, study: &Study) {
        let Evaluation { cohort, protocol, resamples, .. } = self.evaluation;
        if protocol.decisions.exploratory {
            self.add(
                Severity::Warning,
                "Exploratory: the threshold was chosen after seeing these cases, which flatters the result. \
                 Fix it beforehand and test it on new cases.",
            );
        }
        if cohort.patients.is_none() {
            self.add(
                Severity::Warning,
                "No patient column was found, so independence of all cases was assumed. If some patients have \
                 several images, the intervals are too narrow: choose the patient column.",
            );
        }
        if protocol.statistics.empty_class_ap_zero {
            self.add_for(Severity::Warning, |class| cohort.classes[class].positives == 0, |names| {
                format!("No case is positive for {names}. This protocol counts such a class as AP 0, which lowers mAP.")
            });
        }
        if *resamples > protocol.statistics.resamples {
            let raised = count(*resamples);
            self.add(
                Severity::Note,
                format!("Resamples were raised to {raised}, so that Holm's correction can reject."),
            );
        }
        for levels in study.levels.iter().filter(|levels| levels.default_bands) {
            let column = &levels.column;
            self.add(
                Severity::Note,
                format!("\"{column}\" was cut into default bands. Set your own in the protocol."),
            );
        }
    }

    fn about_class_groups(&mut self, study: &Study) {
        let Evaluation { cohort, protocol, .. } = self.evaluation;
        let (plan, names) = (&protocol.class_groups, &study.cohort.classes);
        let unseen: Vec<usize> = plan.unseen.iter().filter_map(|class| position(class, names)).collect();
        let trained_on =
            |class: usize| cohort.classes[class].training_prevalence.is_some_and(|share| share > 0.0);
        self.add_for(Severity::Serious, |class| unseen.contains(&class) && trained_on(class), |names| {
            format!("Listed as unseen, but with positives in the training table: {names}. That is not a zero-shot result.")
        });
        if plan.frequency.is_some() && names.len() > 1 {
            if frequency_from_training(&cohort.classes) {
                self.add_for(
                    Severity::Note,
                    |class| cohort.classes[class].training_prevalence.is_none(),
                    |names| format!("Not in the training table, so neither head, medium nor tail: {names}."),
                );
            } else {
                self.add(
                    Severity::Note,
                    "Head, medium and tail go by prevalence in the test set, as no training table with labels was given.",
                );
            }
        }
        for (kind, official) in [("seen", &plan.seen), ("unseen", &plan.unseen)] {
            let absent: Vec<&String> =
                official.iter().filter(|class| position(class, names).is_none()).collect();
            if !absent.is_empty() {
                let (some, all) = (absent.len(), official.len());
                self.add(
                    Severity::Note,
                    format!(
                        "Absent here are {some} of the protocol's {all} {kind} classes: {}.",
                        listed(&absent)
                    ),
                );
            }
        }
    }

    fn about_scores(&mut self, model: &ModelResult) {
        let estimate = |class: usize, metric| model.estimates.get(Scope::Class(class), metric);
        let value = |class: usize, metric| estimate(class, metric).and_then(|found| found.value);
        self.add_for(Severity::Serious, |class| estimate(class, Metric::Auroc).is_some_and(clearly_below_chance), |names| {
            format!(
                "AUROC is clearly below 0.5 for {names}: the scores may be reversed, or the wrong label may be \
                 taken as positive. Nothing was flipped; check the columns and the order of the outputs."
            )
        });
        for (side, answer, direction) in
            [(Metric::Sensitivity, "positive", "high"), (Metric::Specificity, "negative", "low")]
        {
            let starved = |class: usize| {
                value(class, Metric::Auroc).is_some_and(|auroc| auroc >= GOOD_RANKING)
                    && value(class, side).is_some_and(|share| share < NEARLY_NONE)
            };
            self.add_for(Severity::Warning, starved, |names| {
                format!(
                    "The scores rank well for {names}, yet nearly no case is called {answer}: the threshold is \
                     probably too {direction}. Ask the model's author for the intended one."
                )
            });
        }
        if model.classes.iter().any(|class| class.rule == DecisionRule::Unset) {
            self.add(
                Severity::Warning,
                "The scores are not probabilities and have no threshold, so no case is called positive or negative. \
                 Set the threshold to see sensitivity, specificity and the 2 x 2 table.",
            );
        }
        match model.kind {
            ScoreKind::Score => self.add(Severity::Note, "Calibration and net benefit are withheld: the scores are not probabilities."),
            ScoreKind::Decision => self.add(
                Severity::Note,
                "The predictions are yes or no, so AUROC, average precision, calibration and net benefit are undefined.",
            ),
            ScoreKind::Probability | ScoreKind::Logit => {}
        }
    }

    fn about_resamples(&mut self, measurement: &Measurement) {
        let small = measurement.small_classes(self.evaluation.cohort.classes.len());
        let severity = if small.contains(&false) { Severity::Warning } else { Severity::Serious };
        self.add_for(severity, |class| small[class], |names| {
            format!(
                "Too few patients for {names}: with fewer than 5 positive or 5 negative, only proportions get an \
                 interval (Wilson) and nothing gets a test. Add cases before drawing a conclusion."
            )
        });
        let percent = NumberStyle::of(Metric::Prevalence, true);
        let cautions: Vec<Caution> = measurement.runs.iter().take(1).flat_map(Analysis::cautions).collect();
        let mut lost = Vec::new();
        for caution in cautions {
            match caution {
                Caution::UnevenPatients { share } => self.add(
                    Severity::Warning,
                    format!(
                        "A tenth of the patients hold {} of the cases. With so uneven a spread, intervals can be \
                         too narrow: consider one image for each patient.",
                        percent.number(share)
                    ),
                ),
                Caution::LostPositives { class, share } => {
                    lost.push(format!("{} ({})", self.evaluation.cohort.classes[class].name, percent.number(share)));
                }
                Caution::SmallClass { .. } => {}
            }
        }
        if !lost.is_empty() && small.contains(&false) {
            let names = listed(&lost);
            self.add(
                Severity::Note,
                format!("Some resamples held no positive, and kept the full-data value, for {names}."),
            );
        }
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
