//! Taking a plan's inputs from an earlier evaluation.

use cxr_stats::{Estimate, Metric, Scope, wilson_effective_size};

use super::request::PlanRequest;
use crate::present::number::{NumberStyle, counted, listed, listed_some};
use crate::present::terms::in_sentence;
use crate::refusal::Refusal;
use crate::results::Evaluation;

/// An earlier evaluation, and which of its classes and models to plan for. An only one need not be named.
#[derive(Clone, Copy, Debug)]
pub struct Pilot<'a> {
    pub evaluation: &'a Evaluation,
    pub class: Option<&'a str>,
    pub model: Option<&'a str>,
}

/// One class of one model of a pilot.
pub(super) struct PilotResults<'a> {
    evaluation: &'a Evaluation,
    class: usize,
    model: usize,
}

fn place(field: &str, wanted: Option<&str>, names: Vec<String>) -> Result<usize, Refusal> {
    let only = (wanted.is_none() && names.len() == 1).then_some(0);
    only.or(names.iter().position(|name| Some(&**name) == wanted)).ok_or_else(|| {
        let problem =
            wanted.map_or("the pilot has several.".into(), |name| format!("the pilot has no \"{name}\"."));
        Refusal::setting(
            field,
            problem,
            format!("Name one of {}.", listed_some(&names, names.len(), "others")),
        )
    })
}

impl<'a> PilotResults<'a> {
    pub fn new(Pilot { evaluation, class, model }: Pilot<'a>) -> Result<Self, Refusal> {
        let class =
            place("class", class, evaluation.cohort.classes.iter().map(|own| own.name.clone()).collect())?;
        let model = place("model", model, evaluation.models.iter().map(|own| own.name.clone()).collect())?;
        Ok(Self { evaluation, class, model })
    }

    pub fn names(&self) -> (String, String) {
        (
            self.evaluation.models[self.model].name.clone(),
            self.evaluation.cohort.classes[self.class].name.clone(),
        )
    }

    fn estimate(&self, metric: Metric) -> Option<&'a Estimate> {
        self.evaluation.models[self.model].estimates.get(Scope::Class(self.class), metric)
    }

    /// A weighted sample does not show how many cases the population's patients have.
    fn cases_per_patient(&self) -> Option<f64> {
        let cohort = &self.evaluation.cohort;
        cohort
            .patients
            .filter(|&patients| 0 < patients && patients < cohort.cases && !self.evaluation.is_weighted())
            .map(|patients| f64::from(cohort.cases) / f64::from(patients))
    }

    /// The request with its gaps filled, and a sentence on what was taken.
    pub fn fill(&self, mut request: PlanRequest) -> Result<(PlanRequest, String), Refusal> {
        let mut taken = Vec::new();
        for (metric, field, (least, most)) in [
            (Metric::Prevalence, &mut request.prevalence, (0.0001, 0.9999)),
            (Metric::Sensitivity, &mut request.sensitivity, (0.01, 0.9999)),
            (Metric::Specificity, &mut request.specificity, (0.01, 0.9999)),
            (Metric::Auroc, &mut request.auroc, (0.51, 0.999)),
        ] {
            let Some(estimate) = self.estimate(metric).filter(|_| field.is_none()) else { continue };
            let Some(value) = estimate.value else { continue };
            let style = NumberStyle::of(metric, false);
            let interval =
                style.interval(estimate).map(|interval| format!(" ({interval})")).unwrap_or_default();
            let shown = format!("{}{interval}", style.value(estimate));
            if !(least..=most).contains(&value) {
                let problem = format!("the pilot's is {shown}, which is too extreme to plan on.");
                return Err(Refusal::setting(metric.key(), problem, "Give the value that you expect."));
            }
            *field = Some(value);
            taken.push(format!("{} {shown}", in_sentence(metric.label())));
        }
        if let (None, Some(mean)) = (request.cases_per_patient, self.cases_per_patient()) {
            request.cases_per_patient = Some(mean);
            taken.push(format!("{mean:.1} cases for each patient"));
        }
        let (model, class) = self.names();
        let source = format!(
            "From the pilot ({model}, {class}, {})",
            counted(self.evaluation.cohort.cases, "case", "cases")
        );
        let sentence = match taken[..] {
            [] => format!("{source} no expected value was taken, since each was given."),
            _ => format!(
                "{source}: {}. A pilot's figures are uncertain, so also try the less favourable ends of their intervals.",
                listed(&taken)
            ),
        };
        Ok((request, sentence))
    }

    /// How many times as many cases the pilot's repeated patients made an interval need. AUROC rests on both
    /// sides, but mostly on the smaller.
    pub fn design_effect(&self, metric: Metric) -> Option<f64> {
        self.cases_per_patient()?;
        let truth = &self.evaluation.cohort.classes[self.class];
        let side = match metric {
            Metric::Auroc if truth.positives <= truth.negatives => Metric::Sensitivity,
            Metric::Auroc => Metric::Specificity,
            other => other,
        };
        let estimate = self.estimate(side)?;
        let size = wilson_effective_size(estimate, self.evaluation.protocol.statistics.level)?;
        Some((f64::from(estimate.n) / size).max(1.0))
    }
}
