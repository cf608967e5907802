//! Giving a study's cases their weights: from a sample's file, from a column, or from who was verified.

use std::collections::{BTreeMap, HashMap};

use cxr_cohort::drawn::{Member, Outcome};
use cxr_cohort::{
    Cohort, CohortWarningKind, ColumnRole, InputError, Inputs, LabelPolicy, Predicted, Source,
    assemble_every_case, assemble_predicted,
};
use cxr_stats::sampling::{Design, Totals};

use super::result::{Sampling, SamplingKind, StratumCount};
use super::strata::{first_run, is_flagged};
use crate::analyses::subgroups::labels::has_few_digits;
use crate::present::number::counted;
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::results::{InputDigest, RunRecord};
use crate::scoring::study::Study;

/// Weights may miss the number of predicted cases by this share without a warning.
const TOLERANCE: f64 = 0.05;

/// A cohort's weights, and what the evaluation says of them.
pub(crate) struct Weighting {
    /// For each case of the cohort.
    pub weights: Vec<f64>,
    /// Without its prevalences and tables.
    pub sampling: Sampling,
    pub digest: Option<InputDigest>,
}

/// The design is `None` for a simple random sample.
pub(crate) type Weighed = (Weighting, Option<Design>);

impl Study {
    /// Reads and joins the tables as the protocol says. `run` describes the model run behind the predictions.
    pub fn new(inputs: &Inputs, protocol: &Protocol, run: Option<RunRecord>) -> Result<Self, Refusal> {
        let plan = &protocol.sample;
        if !plan.asks_for_weights() {
            return Self::unweighted(inputs, protocol, run);
        }
        protocol.validate()?;
        // Such a column must not be taken for labels or scores.
        let mut reading = protocol.reading.clone();
        for source in inputs.predictions.iter().map(|file| file.source).chain([inputs.truth]) {
            for name in plan.weight_column.iter().chain(&plan.stratum_column) {
                let tables = source.tables();
                if tables.iter().all(|table| table.find(name).is_some())
                    && !reading.truth_columns.contains(name)
                {
                    reading = reading.with_column_role(source.name(), name, ColumnRole::Other);
                }
            }
        }
        if plan.partial_verification {
            reading.blank.get_or_insert(LabelPolicy::LeaveOut);
        }
        let mut cohort = assemble_every_case(inputs, &reading)?;
        let strata = cohort.strata(plan.stratum_column.as_deref(), plan.weight_column.as_deref())?;
        let (kind, members, totals) = match &plan.weight_column {
            Some(column) => {
                let member = |(case, (weight, stratum))| Member {
                    id: String::new(),
                    stratum,
                    weight,
                    outcome: Outcome::Read(case),
                };
                let members =
                    cohort.weights(column)?.into_iter().zip(strata).enumerate().map(member).collect();
                let is_whole = cohort.ledger.summary.filters.iter().all(|filter| filter.cases == 0);
                (SamplingKind::Column, members, if is_whole { Totals::Known } else { Totals::Estimated })
            }
            None => {
                let files = Predicted {
                    predictions: inputs.predictions[0].source,
                    truth: Some(inputs.truth),
                    image_index: inputs.image_index,
                };
                let members =
                    verified(assemble_predicted(files, &reading)?, &cohort, protocol, inputs.truth.name())?;
                // The weights answer these two warnings, unless labels are lacking in other ways too.
                let is_all_blank = cohort.classes.len() == 1 && cohort.label_counts[0].uncertain == 0;
                cohort.warnings.retain(|own| {
                    own.kind != CohortWarningKind::MissingTruth
                        && !(is_all_blank && own.kind == CohortWarningKind::UnclearLabels)
                });
                (SamplingKind::Verification, members, Totals::Known)
            }
        };
        let weighed = weigh(&cohort, kind, &members, totals, protocol, inputs.truth.name())?;
        Self::of_cohort(inputs, cohort, Some(weighed), protocol, run)
    }

    /// As [`Study::new`], for the cases of a file that [`Step::Sample`](crate::Step::Sample) made.
    pub fn of_sample(
        inputs: &Inputs,
        sample: &Source,
        protocol: &Protocol,
        run: Option<RunRecord>,
    ) -> Result<Self, Refusal> {
        protocol.validate()?;
        if protocol.sample.asks_for_weights() {
            let fix = "Remove the sample, or else the column of weights and partial verification.";
            return Err(Refusal::setting("sample", "a sample brings its own weights.", fix));
        }
        let mut cohort = assemble_every_case(inputs, &protocol.reading)?;
        let drawn = cohort.keep_drawn(sample, &protocol.reading)?;
        let is_whole = drawn.members.iter().all(|member| member.outcome != Outcome::Filtered);
        let totals = if is_whole { Totals::Known } else { Totals::Estimated };
        let (mut weighting, design) =
            weigh(&cohort, SamplingKind::Drawn, &drawn.members, totals, protocol, sample.name())?;
        let sampling = &mut weighting.sampling;
        // Predictions for the sampled cases alone say nothing of the population.
        let differs = (sampling.population / f64::from(drawn.predicted) - 1.0).abs() > TOLERANCE;
        let is_telling =
            drawn.predicted > sampling.sampled && !sampling.relative && protocol.reading.filters.is_empty();
        sampling.predicted = (differs && is_telling).then_some(drawn.predicted);
        weighting.digest = Some(InputDigest { role: "Sample".into(), sha256: sample.sha256().to_owned() });
        Self::of_cohort(inputs, cohort, Some((weighting, design)), protocol, run)
    }
}

/// The verified cases, each standing for as many of the `population` as share its call and stratum.
fn verified(
    mut population: Cohort,
    cohort: &Cohort,
    protocol: &Protocol,
    file: &str,
) -> Result<Vec<Member>, Refusal> {
    let others = population.strata(protocol.sample.stratum_column.as_deref(), None)?;
    let run = first_run(&mut population, protocol)?;
    let classes: Vec<usize> = (0..population.classes.len())
        .filter(|&at| cohort.classes.contains(&population.classes[at]))
        .collect();
    let place: HashMap<&String, usize> = population.ids.iter().zip(0..).collect();
    let mut strata = Vec::new();
    for (case, other) in others.iter().enumerate() {
        let call = match is_flagged(&run, &classes, case) {
            _ if run.failures[case].is_some() => "failed",
            Some(true) => "flagged",
            Some(false) => "not flagged",
            None => {
                let fix = "Set the threshold that was used when cases were sent for verification.";
                return Err(Refusal::setting("partial_verification", "these scores make no calls.", fix));
            }
        };
        strata.push(if other.is_empty() { call.to_owned() } else { format!("{call}, {other}") });
    }
    // Each stratum's cases, and the verified ones among them.
    let mut sizes: BTreeMap<&str, [u32; 2]> = BTreeMap::new();
    strata.iter().for_each(|stratum| sizes.entry(stratum).or_default()[0] += 1);
    let mut members = Vec::new();
    for (case, id) in cohort.ids.iter().enumerate() {
        let stratum = match &cohort.prediction_ids[case][..] {
            [_, _, ..] => {
                let fix = "Give one score for each case of the truth.";
                return Err(Refusal::setting("partial_verification", "some cases have several images.", fix));
            }
            own => place.get(own.first().unwrap_or(id)).map_or("no prediction", |&at| &strata[at]),
        };
        let size = sizes.entry(stratum).or_default();
        *size = [size[0].max(size[1] + 1), size[1] + 1];
        members.push(Member {
            id: String::new(),
            stratum: stratum.to_owned(),
            weight: 0.0,
            outcome: Outcome::Read(case),
        });
    }
    if let Some((stratum, [cases, _])) = sizes.iter().find(|(_, [_, verified])| *verified == 0) {
        let problem = format!(
            "No case has a truth in the stratum \"{stratum}\", of {}.",
            counted(*cases, "case", "cases")
        );
        return Err(InputError::new(
            file,
            problem,
            "Nothing can stand for them: verify some, or filter them out.",
        )
        .into());
    }
    for member in &mut members {
        let [cases, verified] = sizes[&*member.stratum];
        member.weight = f64::from(cases) / f64::from(verified);
    }
    Ok(members)
}

/// Hands the weight of the unread members to the others of their strata. `file` is for messages.
fn weigh(
    cohort: &Cohort,
    kind: SamplingKind,
    members: &[Member],
    totals: Totals,
    protocol: &Protocol,
    file: &str,
) -> Result<Weighed, Refusal> {
    let mut by_stratum: BTreeMap<&str, Vec<&Member>> = BTreeMap::new();
    members.iter().for_each(|member| by_stratum.entry(&member.stratum).or_default().push(member));
    let (mut weights, mut numbers, mut strata) =
        (vec![0.0; cohort.ids.len()], vec![0; cohort.ids.len()], Vec::new());
    let mut number = 0;
    for (name, own) in by_stratum {
        let population: f64 = own.iter().map(|member| member.weight).sum();
        let seen: f64 =
            own.iter().filter(|member| member.outcome != Outcome::Unread).map(|member| member.weight).sum();
        if seen == 0.0 {
            let problem =
                format!("Nobody read any case of the stratum \"{name}\", such as \"{}\".", own[0].id);
            return Err(InputError::new(
                file,
                problem,
                "Nothing can stand for that part of the population: read them.",
            )
            .into());
        }
        let (mut patients, mut weight) = (Vec::new(), 0.0);
        for member in &own {
            let Outcome::Read(case) = member.outcome else { continue };
            (weights[case], numbers[case]) = (member.weight * (population / seen), number);
            weight += weights[case];
            patients.push(cohort.patients[case]);
        }
        let read = patients.len() as u32;
        number += u32::from(read > 0);
        patients.sort_unstable();
        patients.dedup();
        let is_ours = kind != SamplingKind::Column && protocol.sample.stratum_column.is_none();
        let is_common = own.len() as u32 >= protocol.report.smallest_subgroup;
        let may_be_named =
            has_few_digits("", name) && (is_common || (is_ours && name == cxr_cohort::drawn::FAILED_STRATUM));
        strata.push(StratumCount {
            name: if may_be_named { name.to_owned() } else { String::new() },
            population,
            sampled: own.len() as u32,
            read,
            patients: patients.len() as u32,
            weight: weight / f64::from(read.max(1)),
        });
    }
    let count = |outcome: Outcome| members.iter().filter(|member| member.outcome == outcome).count() as u32;
    let simple = number == 1 && weights.iter().all(|&weight| weight == weights[0]);
    let sampling = Sampling {
        kind,
        population: strata.iter().map(|own| own.population).sum(),
        relative: members.iter().any(|member| member.weight < 1.0),
        simple,
        sampled: members.len() as u32,
        unread: count(Outcome::Unread),
        unreadable: count(Outcome::Unreadable),
        filtered: count(Outcome::Filtered),
        read: strata.iter().map(|own| own.read).sum(),
        predicted: None,
        strata,
        prevalences: Vec::new(),
        tables: Vec::new(),
    };
    let design = (!simple).then(|| Design::new(&cohort.patients, &weights, &numbers, totals));
    Ok((Weighting { weights, sampling, digest: None }, design))
}
