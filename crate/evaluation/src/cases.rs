//! Questions about single cases and thresholds, which only the cohort can answer.

use std::borrow::Cow;

use cxr_stats::{TwoByTwo, two_by_two};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::refusal::Refusal;
use crate::scores::ClassScores;
use crate::study::Study;

/// One class of one model (of its first run), at the protocol's threshold or at another.
#[derive(Clone, Copy, Debug, Deserialize, TS)]
pub struct CaseQuery {
    pub model: usize,
    pub class: usize,
    pub threshold: Option<f64>,
}

/// A cell of the 2 x 2 table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum OutcomeCell {
    Tp,
    Fp,
    Tn,
    Fn,
}

/// One case. Unlike an Evaluation, it holds identifiers.
#[derive(Clone, Debug, Serialize, TS)]
pub struct CaseRow {
    pub id: String,
    pub patient: Option<String>,
    /// Its images in the image index, or else the ids that the predictions gave it.
    pub images: Vec<String>,
    /// The probability, or else the uncalibrated score or decision.
    pub score: f64,
}

/// What a query selects, for every case of the cohort.
struct Calls<'a> {
    scores: &'a ClassScores,
    truth: Cow<'a, [Option<bool>]>,
    decision: Cow<'a, [bool]>,
}

impl Study {
    /// The 2 x 2 table, quick enough to follow a slider.
    pub fn tally(&self, query: CaseQuery) -> Result<TwoByTwo, Refusal> {
        let calls = self.calls(query)?;
        Ok(two_by_two(&calls.truth, &calls.decision, &self.cohort.patients, self.protocol.statistics.level))
    }

    /// The cases in one cell, the model's most confident call first.
    pub fn cases(&self, query: CaseQuery, cell: OutcomeCell) -> Result<Vec<CaseRow>, Refusal> {
        let Calls { scores, truth, decision } = self.calls(query)?;
        let is_positive = matches!(cell, OutcomeCell::Tp | OutcomeCell::Fn);
        let is_called = matches!(cell, OutcomeCell::Tp | OutcomeCell::Fp);
        let mut cases: Vec<usize> = (0..truth.len())
            .filter(|&case| truth[case] == Some(is_positive) && decision[case] == is_called)
            .collect();
        if let Some(rank) = scores.rank() {
            let doubt = |case: usize| if is_called { -rank[case] } else { rank[case] };
            cases.sort_by(|&a, &b| doubt(a).total_cmp(&doubt(b)));
        }
        let cohort = &self.cohort;
        let row = |case: usize| {
            let indexed = &cohort.image_ids[case];
            CaseRow {
                id: cohort.ids[case].clone(),
                patient: cohort
                    .patients_known
                    .then(|| cohort.patient_ids[cohort.patients[case] as usize].clone()),
                images: if indexed.is_empty() { &cohort.prediction_ids[case] } else { indexed }.clone(),
                score: scores.shown()[case],
            }
        };
        Ok(cases.into_iter().map(row).collect())
    }

    fn calls(&self, query: CaseQuery) -> Result<Calls<'_>, Refusal> {
        let unknown = |field| Refusal::setting(field, "there is none with that number.", "Count from 0.");
        let run = &self.models.get(query.model).ok_or_else(|| unknown("model"))?.runs[0];
        let scores = run.classes.get(query.class).ok_or_else(|| unknown("class"))?;
        let labels = &self.cohort.truth[query.class];
        let truth = match &run.present {
            Some(present) => {
                labels.iter().zip(present).map(|(label, &here)| label.filter(|_| here)).collect()
            }
            None => Cow::Borrowed(&labels[..]),
        };
        let decision = match (query.threshold.filter(|_| scores.rank().is_some()), scores.decision()) {
            (Some(threshold), _) => scores.shown().iter().map(|&score| score >= threshold).collect(),
            (None, Some(decision)) => Cow::Borrowed(decision),
            (None, None) => {
                return Err(Refusal::setting("threshold", "these scores have none.", "Set one first."));
            }
        };
        Ok(Calls { scores, truth, decision })
    }
}
