//! What a reader is asked to read. Its type has no place for a score, a stratum or an earlier label.

use std::collections::HashSet;

use cxr_saved::{Format, SavedFault, sha256};
use cxr_table::{InputError, flat, quoted};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::answers::COLUMNS;
use crate::limits::{WORKLIST_BYTES, WORKLIST_CASES, WORKLIST_FINDINGS};

const FORMAT: Format = Format {
    name: "cxr-eval-worklist",
    noun: "worklist",
    version: 1,
    max_bytes: WORKLIST_BYTES,
    sealed: true,
};

/// Cases, and what is asked of each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Worklist {
    pub title: String,
    pub arm: Arm,
    pub findings: Vec<String>,
    pub scale: Scale,
    pub instructions: String,
    /// Sorted by id, so that their order tells nothing.
    pub cases: Vec<WorklistCase>,
}

/// Why the cases are read, which every answer records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Arm {
    Unaided,
    /// With the model's calls on show.
    Assisted,
    /// To settle what readers disputed.
    Adjudication,
    /// Only where the model and the truth disagree.
    SecondLook,
}

/// The answers that a reader can give, besides `unreadable`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    /// `yes`, `no` or `unsure`.
    YesNo,
    /// From 1, surely absent, to this number, surely present.
    Rating(u8),
}

/// One case of a worklist.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct WorklistCase {
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub patient: Option<String>,
    /// The files that the coordinator had for it. Without them, it is found by its id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub images: Option<Vec<CaseImage>>,
    /// The findings that are asked of it, if not all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub asked: Option<Vec<String>>,
    /// In the assisted arm alone: for each finding whether the model called it, if it gave a result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub calls: Option<Vec<Option<bool>>>,
}

/// An image file, with enough to notice another of the same name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct CaseImage {
    pub name: String,
    #[ts(type = "number")]
    pub bytes: u64,
}

impl Arm {
    /// As the column `arm` has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unaided => "unaided",
            Self::Assisted => "assisted",
            Self::Adjudication => "adjudication",
            Self::SecondLook => "second-look",
        }
    }
}

impl Scale {
    /// Every answer, as it is saved.
    pub fn answers(self) -> Vec<String> {
        let own: Vec<String> = match self {
            Self::YesNo => ["yes", "no", "unsure"].map(String::from).into(),
            Self::Rating(highest) => (1..=highest).map(|rating| rating.to_string()).collect(),
        };
        [own, vec!["unreadable".into()]].concat()
    }
}

impl WorklistCase {
    /// Whether the reader is to answer for this finding.
    pub fn asks(&self, finding: &str) -> bool {
        self.asked.as_ref().is_none_or(|asked| asked.iter().any(|one| one == finding))
    }
}

impl Worklist {
    /// The saved form, which is the same in whatever order the cases were given.
    pub fn save(mut self) -> Result<String, InputError> {
        self.cases.sort_by(|one, other| one.id.cmp(&other.id));
        for case in &mut self.cases {
            case.images.iter_mut().for_each(|images| images.sort());
            case.asked.iter_mut().for_each(|asked| asked.sort());
        }
        self.check("")?;
        Ok(FORMAT.write(&self))
    }

    /// Opens a saved worklist. `name` is for messages.
    pub fn open(name: &str, text: &str) -> Result<Self, InputError> {
        let worklist: Self = FORMAT.read(text).map_err(|error| {
            let (problem, fix) = error.problem_and_fix();
            let is_newer = matches!(error.fault, SavedFault::Newer(_));
            InputError::new(
                name,
                problem,
                if is_newer { &fix } else { "Ask the coordinator for the original." },
            )
        })?;
        worklist.check(name)?;
        Ok(worklist)
    }

    /// The start of the saved checksum. The letter before it keeps a spreadsheet from taking it for a number.
    pub fn digest(&self) -> String {
        format!("w{:.10}", FORMAT.stamped(self)["checksum"].as_str().unwrap_or_default())
    }

    /// The places of the cases, in the order in which this reader meets them. It is the same on every day, however
    /// the name is spaced or capitalised.
    pub fn order(&self, reader: &str) -> Vec<u32> {
        let reader: String = reader.to_lowercase().split_whitespace().collect();
        let salt = format!("{}\n{reader}\n", self.digest());
        let mut order: Vec<u32> = (0..self.cases.len() as u32).collect();
        order.sort_by_cached_key(|&at| sha256(format!("{salt}{}", self.cases[at as usize].id).as_bytes()));
        order
    }

    fn check(&self, file: &str) -> Result<(), InputError> {
        let refuse = |problem: String, fix: &str| Err(InputError::new(file, problem, fix));
        for (count, most, noun) in [
            (self.cases.len(), WORKLIST_CASES, "cases"),
            (self.findings.len(), WORKLIST_FINDINGS, "findings"),
        ] {
            if count == 0 {
                return refuse(format!("The worklist has no {noun}."), "Give at least one.");
            } else if count > most {
                let problem = format!("A worklist holds at most {most} {noun}, and this has {count}.");
                return refuse(problem, "Draw a sample, or make several smaller worklists.");
            }
        }
        if matches!(self.scale, Scale::Rating(..3 | 10..)) {
            return refuse("A rating has 3 to 9 steps.".into(), "Choose another scale.");
        }
        let mut columns: HashSet<String> = COLUMNS.map(flat).into();
        for finding in &self.findings {
            if flat(finding).is_empty() || finding.trim() != finding || !columns.insert(flat(finding)) {
                let problem = format!("{} cannot head a column of its own in the answers.", quoted(finding));
                let fix = format!("Name each finding once, in words other than {}.", COLUMNS.join(", "));
                return refuse(problem, &fix);
            }
        }
        let calls = (self.arm == Arm::Assisted).then_some(self.findings.len());
        let is_known = |asked: &Vec<String>| asked.iter().all(|finding| self.findings.contains(finding));
        for (at, case) in self.cases.iter().enumerate() {
            let fault = if case.id.is_empty() || case.id.trim() != case.id {
                "has an id that is blank, or starts or ends with a space"
            } else if at > 0 && self.cases[at - 1].id >= case.id {
                "is listed twice, or out of order"
            } else if case.calls.as_ref().map(Vec::len) != calls {
                "must have the model's calls if the arm is assisted, and only then"
            } else if case.asked.as_ref().is_some_and(|asked| asked.is_empty() || !is_known(asked)) {
                "must be asked for some of the worklist's findings, and for no others"
            } else {
                continue;
            };
            return refuse(format!("The case {} {fault}.", quoted(&case.id)), "Make the worklist again.");
        }
        Ok(())
    }
}
