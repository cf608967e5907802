//! Agreement among readers, and the truth that they make together.

mod consensus;
mod files;
mod flow;
mod measure;
mod result;
mod rows;
mod section;
mod warnings;

use cxr_cohort::Caution;
use cxr_saved::Format;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::result::{CaseStages, FindingAgreement, ReaderCounts, TruthMaking};
pub(crate) use self::rows::rows;
pub(crate) use self::section::section;
use super::readers::{choose_arm, name_readers};
use crate::limits::MAX_EVALUATION_BYTES;
use crate::protocol::Protocol;
use crate::refusal::Refusal;
use crate::results::warning::Concern;
use crate::step::{Slot, StepFiles, StepOutcome};
use crate::{Evaluation, saved};

const AGREEMENT: Format = Format {
    name: "cxr-eval-agreement",
    noun: "agreement",
    version: 1,
    max_bytes: MAX_EVALUATION_BYTES,
    sealed: true,
};

/// How readings become the truth. How they are laid out is in the protocol's `readers`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct AgreePlan {
    /// `--rule`.
    pub rule: ConsensusRule,
    /// `--min-readers N`: a case with fewer answers gets no label. 1 if unset.
    pub min_readers: Option<u32>,
}

/// What settles a finding. Readers who are unsure count among those who read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ConsensusRule {
    /// The answer of more than half. A tie is disputed. The default.
    #[default]
    Majority,
    /// The answer of all. Any disagreement is disputed.
    Unanimous,
    /// Yes if any says yes.
    Any,
    /// Yes only if all say yes.
    All,
}

impl AgreePlan {
    pub(crate) fn validate(&self) -> Result<(), Refusal> {
        match self.min_readers {
            Some(0) => Err(Refusal::setting("min_readers", "a label needs a reader.", "Give 1 or more.")),
            _ => Ok(()),
        }
    }
}

pub(crate) fn run(mut files: StepFiles, protocol: &Protocol) -> Result<StepOutcome, Refusal> {
    let [readings, adjudications] = [files.tables(Slot::Readings)?, files.tables(Slot::Adjudication)?];
    let [readings, adjudications] = [&readings, &adjudications].map(Vec::from_iter);
    let form = protocol.readers.form(None);
    let mut panel = cxr_cohort::readings::Panel::read(&readings, &adjudications, &protocol.reading, &form)?;
    choose_arm(&mut panel, &protocol.readers)?;
    name_readers(&mut panel);

    let (making, files) = measure::make_truth(&mut panel, protocol)?;
    let outcome = StepOutcome::new(section::document(&making), rows::csv(&making), AGREEMENT.write(&making));
    Ok(StepOutcome {
        files,
        guesses: panel.guesses,
        remarks: panel.remarks,
        columns: panel.columns,
        ..outcome
    })
}

#[doc(hidden)]
pub fn declarations() -> String {
    use cxr_stats::agreement::Coefficient;
    crate::declare![
        AgreePlan,
        ConsensusRule,
        TruthMaking,
        CaseStages,
        FindingAgreement,
        ReaderCounts,
        Coefficient
    ]
}

impl Evaluation {
    /// States how the truth was made, from what `agree` saved as JSON. `file` is for messages.
    pub fn add_agreement(&mut self, file: &str, text: &str) -> Result<(), Refusal> {
        let making: TruthMaking = saved::open(&AGREEMENT, file, text)?;
        if !self.inputs.first().is_some_and(|truth| making.truth_sha256.contains(&truth.sha256)) {
            let problem =
                "it describes another truth table than this one, or the table has been changed since.";
            let fix = "Score the truth exactly as it was made with this file, or make both again.";
            return Err(Refusal::saved(file, problem, fix));
        }
        // The account says the same with its counts.
        let is_flattery = |own: &Caution| matches!(own, Caution::FlatteringTruth { .. });
        self.warnings.retain(|own| !matches!(&own.concern, Some(Concern::Cohort { cautions }) if cautions.iter().all(is_flattery) && !cautions.is_empty()));
        for line in warnings::of_truth(&making).into_iter().chain(warnings::of_readers(&making, self)) {
            self.warn_of_readers(line);
        }
        self.truth_making = Some(making);
        Ok(())
    }
}
