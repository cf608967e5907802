//! A population in strata, from which samples are drawn.

use cxr_cohort::{Cohort, InputError, Predicted, assemble_predicted};
use cxr_stats::sampling::{Frame, draw, shuffled};

use super::plan::{DrawUnit, SamplePlan};
use super::strata::{Detail, Population, Stratum, first_run, is_flagged};
use crate::names::find_name;
use crate::present::number::counted;
use crate::protocol::Protocol;
use crate::refusal::Refusal;

/// Predictions and any cheap labels, sorted into strata as a protocol says. It holds identifiers.
pub struct Sampler {
    pub(super) cohort: Cohort,
    pub(super) size: u32,
    /// The models and runs of the prediction file, of which the first gave the calls.
    pub(super) models: usize,
    pub(super) findings: Vec<usize>,
    pub(super) has_labels: bool,
    pub(super) detail: Detail,
    pub(super) strata: Vec<Stratum>,
    frames: Vec<Frame>,
}

/// One row of a sample.
#[derive(Clone, Copy, Debug)]
pub struct DrawnCase<'a> {
    pub id: &'a str,
    /// The case's own id where its patient is not known.
    pub patient: &'a str,
    pub stratum: &'a str,
    /// The stratum's cases over those drawn from it.
    pub weight: f64,
}

impl Sampler {
    /// `files.truth` holds the cheap labels.
    pub fn new(files: Predicted, protocol: &Protocol) -> Result<Self, Refusal> {
        protocol.validate()?;
        let (plan, mut cohort) = (&protocol.sample, assemble_predicted(files, &protocol.reading)?);
        let size = check_size(&cohort, plan, files.predictions.name())?;
        let (models, model) = (cohort.predictions.len(), first_run(&mut cohort, protocol)?);

        let findings = findings(&cohort, plan)?;
        let has_labels = findings.iter().any(|&class| cohort.truth[class].iter().any(Option::is_some));
        let details: &[Detail] = match (has_labels, plan.by_call) {
            (true, false) if findings.len() > 1 => {
                &[Detail::Findings, Detail::LabelAndCall, Detail::Label, Detail::None]
            }
            (true, false) => &[Detail::LabelAndCall, Detail::Label, Detail::None],
            (false, false) => &[Detail::None],
            (false, true) if is_flagged(&model, &findings, 0).is_some() => &[Detail::Call],
            (false, true) => {
                return Err(Refusal::setting("by_call", "these scores make no calls.", "Set a threshold."));
            }
            (true, true) => {
                return Err(Refusal::setting(
                    "by_call",
                    "with cheap labels, the call is used already.",
                    "Turn it off.",
                ));
            }
        };
        let mut end = 0;
        let runs = cohort.patients.chunk_by(|a, b| a == b && plan.draw == DrawUnit::Patients);
        let units = runs.map(|run| {
            end += run.len();
            end - run.len()..end
        });
        let population = Population { cohort: &cohort, run: &model, findings, units: units.collect() };
        let (detail, strata) = population.stratify(details, size);
        let (findings, frames) = (population.findings, strata.iter().map(|own| own.frame.clone()).collect());
        Ok(Self { cohort, size, models, findings, has_labels, detail, strata, frames })
    }

    /// The sample of a seed, in an order that reveals no stratum.
    pub fn draw(&self, seed: u32) -> Vec<DrawnCase<'_>> {
        let (cohort, mut rows) = (&self.cohort, Vec::new());
        for (stratum, chosen) in self.strata.iter().zip(draw(&self.frames, self.size, seed)) {
            let cases: Vec<usize> = chosen.iter().flat_map(|&unit| stratum.units[unit].clone()).collect();
            let weight = f64::from(stratum.cases()) / cases.len() as f64;
            rows.extend(cases.into_iter().map(|case| DrawnCase {
                id: &cohort.ids[case],
                patient: &cohort.patient_ids[cohort.patients[case] as usize],
                stratum: &stratum.name,
                weight,
            }));
        }
        shuffled(rows.len(), seed).into_iter().map(|at| rows[at]).collect()
    }
}

fn check_size(cohort: &Cohort, plan: &SamplePlan, file: &str) -> Result<u32, Refusal> {
    if cohort.ids.iter().all(|id| id.starts_with("line ")) {
        return Err(InputError::new(
            file,
            "It has no ids by which to find the drawn cases.",
            "Add a column of ids.",
        )
        .into());
    }
    let cases = cohort.ids.len() as u32;
    match plan.size {
        None => Err(Refusal::setting("size", "it is not set.", "Say how many cases can be read.")),
        Some(size) if size > cases => {
            let problem = format!("the predictions hold only {}.", counted(cases, "case", "cases"));
            Err(Refusal::setting(
                "size",
                problem,
                "Ask for fewer, or read them all and score them without a sample.",
            ))
        }
        Some(size) => Ok(size),
    }
}

/// Those that the plan names, or else those that have a label, or else all. The rarest comes first.
fn findings(cohort: &Cohort, plan: &SamplePlan) -> Result<Vec<usize>, Refusal> {
    let named = plan.findings.iter().map(|name| find_name("findings", "finding", name, &cohort.classes));
    let mut findings: Vec<usize> = named.collect::<Result<_, _>>()?;
    let is_labelled = |class: usize| cohort.truth[class].iter().any(Option::is_some);
    if findings.is_empty() {
        let any_is = (0..cohort.classes.len()).any(is_labelled);
        findings.extend((0..cohort.classes.len()).filter(|&class| is_labelled(class) || !any_is));
    }
    findings.sort_by_cached_key(|&class| {
        (cohort.truth[class].iter().filter(|&&label| label == Some(true)).count(), class)
    });
    findings.dedup();
    Ok(findings)
}
