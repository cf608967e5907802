//! The two tables that a run ends in: predictions and the image index.

use std::collections::{BTreeMap, BTreeSet};

use cxr_cohort::spreadsheet_safe;
use cxr_imaging::Activation;
use serde::Serialize;
use ts_rs::TS;

use crate::activation::{activate, is_fraction};
use crate::{ImageRecord, Records, RunPlan, RunWarning};

/// Fewer different images than this may well look alike to a sound model.
const FEWEST_TO_JUDGE: usize = 5;
/// Probabilities that all lie within this span are near-constant.
const CONSTANT_SPAN: f64 = 0.02;

/// What the outputs are before the activation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum OutputKind {
    /// An activation turns them into probabilities.
    Logit,
    /// They need no activation and lie between 0 and 1.
    Probability,
    /// They get no activation and are not probabilities.
    Score,
}

/// The scored images of a run, sorted by id.
pub struct Predictions<'a> {
    plan: &'a RunPlan,
    scored: Vec<&'a ImageRecord>,
}

impl<'a> Predictions<'a> {
    /// Takes the records that have outputs.
    pub fn new(plan: &'a RunPlan, records: &'a Records) -> Self {
        Self { plan, scored: records.values().filter(|record| !record.outputs.is_empty()).collect() }
    }

    /// How many images were scored.
    pub fn count(&self) -> usize {
        self.scored.len()
    }

    /// `id` and one probability per class, at full precision.
    pub fn csv(&self) -> String {
        match self.plan.activation {
            Activation::None => self.raw_csv(),
            activation => self.table(|outputs| {
                activate(activation, outputs).iter().map(|score| format!("{score:?}")).collect()
            }),
        }
    }

    /// `id` and the outputs before the activation.
    pub fn raw_csv(&self) -> String {
        self.table(|outputs| outputs.iter().map(|output| format!("{output:?}")).collect())
    }

    /// What the numbers of [`raw_csv`](Self::raw_csv) are.
    pub fn raw_kind(&self) -> OutputKind {
        match self.plan.activation {
            Activation::None if !self.plan.remapped && self.all_fractions() => OutputKind::Probability,
            Activation::None => OutputKind::Score,
            Activation::Softmax | Activation::Sigmoid => OutputKind::Logit,
        }
    }

    /// Whether the classes are mutually exclusive: by the plan, or because every row of probabilities sums to 1.
    pub fn exclusive(&self) -> bool {
        self.plan.exclusive || (self.raw_kind() == OutputKind::Probability && self.rows_sum_to_one())
    }

    /// Whether several images with different outputs have a probability of exactly 1 for the same class.
    pub fn saturates(&self) -> bool {
        let mut first: BTreeMap<usize, &[f32]> = BTreeMap::new();
        self.raw_kind() == OutputKind::Logit
            && self.scored.iter().any(|record| {
                let scores = activate(self.plan.activation, &record.outputs);
                (0..scores.len()).any(|class| {
                    scores[class] == 1.0 && *first.entry(class).or_insert(&record.outputs) != record.outputs
                })
            })
    }

    /// What the outputs and the images suggest is wrong. No sentence holds a file's name.
    pub fn warnings(&self) -> Vec<String> {
        self.doubts().iter().map(RunWarning::to_string).collect()
    }

    /// The [`warnings`](Self::warnings), before they are put into words.
    pub fn doubts(&self) -> Vec<RunWarning> {
        let scored = self.count();
        let hashes: BTreeSet<_> = self.scored.iter().map(|record| &record.pixel_hash).collect();
        let can_judge = hashes.len() >= FEWEST_TO_JUDGE;
        let gets_activation =
            self.raw_kind() == OutputKind::Logit && self.plan.recipe.output.temperature.is_none();
        let unverified = self.scored.iter().filter(|record| record.file_hash.is_none()).count();
        let of_outputs = [
            (can_judge && self.near_constant(), RunWarning::NearConstant { images: scored }),
            (can_judge && gets_activation && self.all_fractions(), RunWarning::AlreadyFractions),
            (unverified > 0, RunWarning::Unverified { images: unverified }),
        ];
        let holding = of_outputs.into_iter().filter_map(|(holds, warning)| holds.then_some(warning));
        holding.chain(self.of_images()).collect()
    }

    pub(crate) fn of_images(&self) -> impl Iterator<Item = RunWarning> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for warning in self.scored.iter().flat_map(|record| &record.warnings) {
            *counts.entry(warning).or_default() += 1;
        }
        counts.into_iter().map(|(text, images)| RunWarning::Images {
            text: text.into(),
            images,
            scored: self.count(),
        })
    }

    fn near_constant(&self) -> bool {
        let mut spans = vec![(f64::MAX, f64::MIN); self.plan.classes().len()];
        for record in &self.scored {
            for ((low, high), score) in spans.iter_mut().zip(activate(self.plan.activation, &record.outputs))
            {
                (*low, *high) = (low.min(score), high.max(score));
            }
        }
        self.plan
            .named()
            .map(|(at, _)| spans[at])
            .all(|(low, high)| high - low < CONSTANT_SPAN * high.abs().max(1.0))
    }

    fn all_fractions(&self) -> bool {
        self.scored.iter().flat_map(|record| &record.outputs).all(|&output| is_fraction(output.into()))
    }

    fn rows_sum_to_one(&self) -> bool {
        self.plan.classes().len() > 1
            && self.scored.iter().all(|record| (record.outputs.iter().sum::<f32>() - 1.0).abs() < 1e-4)
    }

    fn table(&self, cells: impl Fn(&[f32]) -> Vec<String>) -> String {
        // An unnamed output that competes with the others stays, since it can be the one that wins.
        let mut columns: BTreeMap<_, _> = self.plan.named().map(|(at, name)| (at, text(name))).collect();
        for at in 0..if self.exclusive() { self.plan.classes().len() } else { 0 } {
            columns.entry(at).or_insert_with(|| format!("unnamed_{}", at + 1));
        }
        let row = |record: &&ImageRecord| {
            let kept = cells(&record.outputs).into_iter().zip(0..).filter(|(_, at)| columns.contains_key(at));
            [text(&record.id)].into_iter().chain(kept.map(|(cell, _)| cell)).collect()
        };
        write_csv(
            ["id".into()].into_iter().chain(columns.values().cloned()).collect(),
            self.scored.iter().map(row),
        )
    }
}

/// One row per file: why it was not scored, its pixel hash, and its DICOM keys and subgroup columns.
pub fn image_index(records: &Records) -> String {
    let header = "id,problem,pixel_hash,sop_uid,series_uid,study_uid,accession,patient,view,sex,age,manufacturer,institution,month";
    let mut issuers: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for record in records.values().filter(|record| record.issuer.is_some()) {
        issuers.entry(&record.header.patient).or_default().insert(&record.issuer);
    }
    let rows = records.values().map(|ImageRecord { id, problem, pixel_hash, header, issuer, .. }| {
        // Only an id that several issuers use is told apart, so that the others still join a truth table.
        let patient = header.patient.as_ref().map(|patient| match issuer {
            Some(issuer) if issuers[&header.patient].len() > 1 => format!("{patient} ({issuer})"),
            _ => patient.clone(),
        });
        let age = header.age.map(|years| years.to_string());
        let cells = [
            problem,
            pixel_hash,
            &header.sop_uid,
            &header.series_uid,
            &header.study_uid,
            &header.accession,
            &patient,
            &header.view,
            &header.sex,
            &age,
            &header.manufacturer,
            &header.institution,
            &header.month,
        ];
        [id.as_str()]
            .into_iter()
            .chain(cells.map(|cell| cell.as_deref().unwrap_or_default()))
            .map(text)
            .collect()
    });
    write_csv(header.split(',').map(text).collect(), rows)
}

pub(crate) fn text(cell: &str) -> String {
    spreadsheet_safe(cell).into_owned()
}

pub(crate) fn write_csv(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in [header].into_iter().chain(rows) {
        writer.write_record(row).expect("rows are as long as the header");
    }
    let mut table = writer.into_inner().expect("memory takes every write");
    table.shrink_to_fit();
    String::from_utf8(table).expect("cells are text")
}
