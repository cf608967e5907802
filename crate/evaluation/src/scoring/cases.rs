//! Questions about single cases and thresholds, which only the cohort can answer.

use std::borrow::Cow;

use cxr_sort::Arrange;
use cxr_stats::{TwoByTwo, two_by_two_weighted};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::measurement::{Labels, labels};
use super::scores::ClassScores;
use super::study::Study;
use crate::refusal::Refusal;
use crate::results::judged::OutcomeCell;

/// One class of one model (of its first run), at the protocol's threshold or at another.
#[derive(Clone, Copy, Debug, Deserialize, TS)]
pub struct CaseQuery {
    pub model: usize,
    pub class: usize,
    pub threshold: Option<f64>,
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
    truth: Labels<'a>,
    decision: Cow<'a, [bool]>,
}

impl Study {
    /// The 2 x 2 table, quick enough to follow a slider.
    pub fn tally(&self, query: CaseQuery) -> Result<TwoByTwo, Refusal> {
        let calls = self.calls(query)?;
        let level = self.protocol.statistics.level;
        Ok(two_by_two_weighted(
            &calls.truth,
            &calls.decision,
            &self.cohort.patients,
            level,
            self.design.as_ref(),
        ))
    }

    /// The cases in one cell, the model's most confident call first.
    pub fn cases(&self, query: CaseQuery, cell: OutcomeCell) -> Result<Vec<CaseRow>, Refusal> {
        let Calls { scores, truth, decision } = self.calls(query)?;
        let (is_positive, is_called, is_new) = match cell {
            OutcomeCell::Tp => (true, true, false),
            OutcomeCell::Fp => (false, true, false),
            OutcomeCell::Tn => (false, false, false),
            OutcomeCell::Fn => (true, false, false),
            OutcomeCell::NewlyFound => (true, true, true),
            OutcomeCell::NewlyFlagged => (false, true, true),
            OutcomeCell::NewlyCleared => (false, false, true),
            OutcomeCell::NewlyMissed => (true, false, true),
        };
        let before = is_new
            .then(|| self.calls(CaseQuery { model: self.reference, threshold: None, ..query }))
            .transpose()?;
        let differs = |case: usize| {
            before.iter().all(|before| before.truth[case].is_some() && before.decision[case] != is_called)
        };
        let mut cases: Vec<usize> = (0..truth.len())
            .filter(|&case| truth[case] == Some(is_positive) && decision[case] == is_called && differs(case))
            .collect();
        if let Some(rank) = scores.rank() {
            let doubt = |case: usize| if is_called { -rank[case] } else { rank[case] };
            cases.arrange_by(|&a, &b| doubt(a).total_cmp(&doubt(b)));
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
        let failed_as = self.protocol.failed_as();
        let scores = run
            .classes
            .get(query.class)
            .and_then(Option::as_ref)
            .ok_or_else(|| unknown("class"))?
            .counting(failed_as);
        let truth = labels(&self.cohort, run, query.class, failed_as);
        let decision = match (query.threshold.filter(|_| scores.rank().is_some()), scores.decision()) {
            (Some(threshold), _) => scores.calls_at(threshold, failed_as).into(),
            (None, Some(decision)) => Cow::Borrowed(decision),
            (None, None) => {
                return Err(Refusal::setting("threshold", "these scores have none.", "Set one first."));
            }
        };
        Ok(Calls { scores, truth, decision })
    }
}
