//! The step that draws a sample, and its account of the design.

use std::collections::BTreeSet;

use cxr_cohort::drawn::sample_csv;
use cxr_cohort::{Cohort, Predicted};
use cxr_saved::Format;
use serde::Serialize;

use super::plan::DrawUnit;
use super::sampler::{DrawnCase, Sampler};
use super::section::weight;
use super::strata::{Detail, Stratum};
use crate::export::RESULTS_HEADER;
use crate::export::rows::Sheet;
use crate::present::document::{Block, Document, Section};
use crate::present::lines::WarningLine;
use crate::present::number::{count, counted, listed};
use crate::present::table::{Table, TableTopic, row};
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::results::InputDigest;
use crate::results::warning::Severity;
use crate::step::{MadeFile, Slot, StepFiles, StepOutcome};

/// It is written for other programs, and never read.
const DESIGN: Format =
    Format { name: "cxr-eval-sample", noun: "sample design", version: 1, max_bytes: 0, sealed: false };

const DEFAULT_SEED: u32 = 42;

/// A drawn sample, as counts.
#[derive(Serialize)]
struct DrawnDesign {
    software: &'static str,
    inputs: Vec<InputDigest>,
    size: u32,
    seed: u32,
    draw: DrawUnit,
    patients_known: bool,
    findings: Vec<String>,
    #[serde(skip)]
    detail: Detail,
    has_labels: bool,
    strata: Vec<DrawnStratum>,
}

#[derive(Serialize)]
struct DrawnStratum {
    name: String,
    population: u32,
    /// Patients, or cases where those are drawn.
    units: u32,
    sampled: u32,
    sampled_units: u32,
    weight: f64,
}

pub(crate) fn run(mut files: StepFiles, protocol: &Protocol) -> Result<StepOutcome, Refusal> {
    let (plan, seed) = (&protocol.sample, protocol.sample.seed.unwrap_or(DEFAULT_SEED));
    let missing =
        || Refusal::setting("predictions", "a sample is drawn from predictions.", "Add a prediction file.");
    let predictions = files.table(Slot::Predictions)?.ok_or_else(missing)?;
    let (truth, index) = (files.table(Slot::Truth)?, files.table(Slot::ImageIndex)?);
    let read = Predicted { predictions: &predictions, truth: truth.as_ref(), image_index: index.as_ref() };
    let sampler = Sampler::new(read, protocol)?;
    let rows = sampler.draw(seed);
    let text = sample_csv(
        rows.iter().map(|row| [row.id, row.patient, row.stratum, &row.weight.to_string()].map(str::to_owned)),
    );
    let tally = |stratum: &Stratum| {
        let own: Vec<&DrawnCase> = rows.iter().filter(|row| row.stratum == stratum.name).collect();
        let units: BTreeSet<&str> =
            own.iter().map(|row| if plan.draw == DrawUnit::Cases { row.id } else { row.patient }).collect();
        DrawnStratum {
            name: stratum.name.clone(),
            population: stratum.cases(),
            units: stratum.units.len() as u32,
            sampled: own.len() as u32,
            sampled_units: units.len() as u32,
            weight: own.first().map_or(0.0, |row| row.weight),
        }
    };
    let strata = sampler.strata.iter().map(tally).collect();
    let Sampler { cohort, size, models, findings, has_labels, detail, .. } = sampler;

    let sources = [
        ("Predictions", Some(&predictions)),
        ("Cheap labels", truth.as_ref()),
        ("Image index", index.as_ref()),
    ];
    let digest = |(role, source): (&str, Option<&cxr_cohort::Source>)| {
        Some(InputDigest { role: role.into(), sha256: source?.sha256().into() })
    };
    let design = DrawnDesign {
        software: env!("CARGO_PKG_VERSION"),
        inputs: sources.into_iter().filter_map(digest).collect(),
        size,
        seed,
        draw: plan.draw,
        patients_known: cohort.patients_known,
        findings: findings.iter().map(|&class| cohort.classes[class].clone()).collect(),
        detail,
        has_labels,
        strata,
    };
    let mut outcome = StepOutcome::new(design.document(&cohort), design.csv(), DESIGN.write(&design));
    outcome.files.push(MadeFile {
        kind: "sample",
        label: "Sample (CSV)".into(),
        name: "sample.csv".into(),
        text,
        holds_ids: true,
    });
    for (file, table) in cohort.ledger.files.iter().zip(&cohort.ledger.summary.tables) {
        let remark = |own: &cxr_cohort::LeftOutCount| {
            format!("{file}: {} of {} rows left out: {}", own.count, table.total, own.text)
        };
        outcome.remarks.extend(table.left_out.iter().map(remark));
    }
    outcome.remarks.extend(
        (models > 1)
            .then(|| format!("{}: the calls are those of its first model and run", predictions.name())),
    );
    (outcome.guesses, outcome.columns) = (cohort.guesses, cohort.classes);
    Ok(outcome)
}

impl DrawnDesign {
    fn total(&self, of: fn(&DrawnStratum) -> u32) -> u32 {
        self.strata.iter().map(of).sum()
    }

    fn has_whole_patients(&self) -> bool {
        self.draw == DrawUnit::Patients && self.total(|own| own.units) < self.total(|own| own.population)
    }

    fn document(&self, cohort: &Cohort) -> Document {
        let mut section = Section::new("sample", "The sample");
        let (sampled, population) = (self.total(|own| own.sampled), self.total(|own| own.population));
        let whom = match self.has_whole_patients() {
            true => format!(
                " They are all the cases of {}.",
                counted(self.total(|own| own.sampled_units), "patient", "patients")
            ),
            false => String::new(),
        };
        section.paragraphs([
            format!(
                "Drawn to be read: {} of {} cases, with seed {}.{whom}",
                count(sampled),
                count(population),
                self.seed
            ),
            self.reasoning(),
        ]);
        let header = ["Stratum", "Cases", "Patients", "Cases drawn", "Patients drawn", "Weight"];
        let mut table = Table::new(TableTopic::Analysis, "Strata", header);
        for own in &self.strata {
            table.rows.push(row![
                &*own.name,
                own.population,
                own.units,
                own.sampled,
                own.sampled_units,
                weight(own.weight)
            ]);
        }
        table.keep_columns(|column| self.has_whole_patients() || ![2, 4].contains(&column));
        table.note("A weight is the number of cases that each drawn case stands for.");
        if self.has_whole_patients() && self.strata.len() > 1 {
            table.note("A patient is in the first stratum that any of their cases fits. One with several positive labels counts as flagged if the model flagged more of them than usual.");
        }
        section.tables([table]);
        section.paragraphs(["The sample's rows are in random order, but its strata give the labels and calls away: hand readers the ids \
            alone. Read every case, and then score with the sample, so that its weights carry the result back to the population."]);
        let lines = self.warnings(cohort, sampled);
        section.blocks.extend((!lines.is_empty()).then_some(Block::Warnings { lines }));
        Document {
            title: "Sample of cases to read".into(),
            byline: format!("cxr-eval {}", self.software),
            sections: vec![section],
        }
    }

    fn reasoning(&self) -> String {
        let findings = listed(&self.findings);
        let by = match self.detail {
            Detail::None if self.has_labels => return "The draw is random: so few readings cannot be spread over strata.".into(),
            Detail::None => return "Without cheap labels the draw is random, since strata by the model's score alone can make sensitivity less precise. Any failed studies are a stratum.".into(),
            Detail::Findings => format!("the cheap labels for {findings}, the rarest first, and the model's calls"),
            Detail::LabelAndCall if self.findings.len() > 1 => format!("whether any of {findings} has a positive cheap label, and whether the model flagged them"),
            Detail::LabelAndCall => format!("the cheap label for {findings} and the model's call"),
            Detail::Label => format!("the cheap labels for {findings}"),
            Detail::Call => format!("the model's call for {findings}, which serves PPV more than sensitivity"),
        };
        format!(
            "Strata go by {by}. Readings were allotted by Neyman's rule, expecting 50% positives where these say so and 3% elsewhere, \
             with at least 30 in a stratum where the size allows. A wrong label costs precision, but biases nothing."
        )
    }

    fn warnings(&self, cohort: &Cohort, sampled: u32) -> Vec<WarningLine> {
        let is_coarse = self.has_labels && self.findings.len() > 1 && self.detail != Detail::Findings;
        let patients = self.total(|own| own.sampled_units);
        let own = [
            (!self.patients_known).then(|| "No patient column was found, so each case was drawn alone. If some patients have \
                several, choose the patient column.".to_owned()),
            (sampled.abs_diff(self.size) * 10 > self.size).then(|| format!(
                "The sample holds {} cases instead of {}, because patients are drawn whole. Drawing single cases gives the exact number.",
                count(sampled), count(self.size)
            )),
            (self.has_whole_patients() && sampled > 3 * patients).then(|| format!(
                "These {} cases come from only {}. Drawing single cases would probably tell much more for the same readings.",
                count(sampled), counted(patients, "patient", "patients")
            )),
            is_coarse.then(|| "There are too few readings to give each finding strata of its own, so rare ones gain little. Name \
                the findings that matter most.".to_owned()),
        ];
        let texts =
            cohort.warnings.iter().map(|warning| warning.text.clone()).chain(own.into_iter().flatten());
        texts.map(|text| WarningLine { severity: Severity::Warning, text }).collect()
    }

    /// The whole sample's rows have no subgroup, and a stratum's have `stratum=NAME`.
    fn csv(&self) -> String {
        let mut sheet = Sheet::new(RESULTS_HEADER);
        let mut add = |subgroup: &str, population: u32, sampled: u32| {
            let weight = ("weight", f64::from(population) / f64::from(sampled));
            for (key, value) in [("population", population.into()), ("sampled", sampled.into()), weight] {
                sheet.line(
                    ["", subgroup, "macro", "", key],
                    [Some(value), None, None, Some(population.into()), None],
                    None,
                    &[],
                );
            }
        };
        add("", self.total(|own| own.population), self.total(|own| own.sampled));
        self.strata.iter().for_each(|own| add(&format!("stratum={}", own.name), own.population, own.sampled));
        sheet.finish()
    }
}
