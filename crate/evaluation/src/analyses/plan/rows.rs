//! A plan as a file.

use cxr_cohort::spreadsheet_safe;
use cxr_saved::Format;
use serde::Deserialize;
use ts_rs::TS;

use super::result::{PlanTarget, StudyPlan};
use crate::export::RESULTS_HEADER;
use crate::export::document::write_ending_in;
use crate::export::markup::Markup;
use crate::export::rows::key_of;

/// It is written for other programs, and never read.
const PLAN: Format =
    Format { name: "cxr-eval-plan", noun: "study plan", version: 1, max_bytes: 0, sealed: false };

const DISCLAIMER: &str =
    "cxr-eval is an evaluation tool, not a diagnostic device. A plan is only as good as its inputs.";

/// The forms that a plan can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PlanForm {
    Text,
    Markdown,
    /// With the columns of the results CSV.
    Csv,
    Json,
}

impl StudyPlan {
    /// Writes the plan in one form.
    pub fn export(&self, form: PlanForm) -> String {
        match form {
            PlanForm::Text => write_ending_in(&self.document(), Markup::Text, DISCLAIMER),
            PlanForm::Markdown => write_ending_in(&self.document(), Markup::Markdown, DISCLAIMER),
            PlanForm::Csv => self.csv(),
            PlanForm::Json => PLAN.write(self),
        }
    }

    /// The whole study's rows have no subgroup, and a goal's have one such as `goal=sensitivity_above`.
    fn csv(&self) -> String {
        let mut sheet = csv::Writer::from_writer(format!("{RESULTS_HEADER}\n").into_bytes());
        let (model, class) = self.pilot.as_ref().map_or(("", ""), |pilot| (&pilot.model, &pilot.class));
        let mut add = |goal: &str, sizes: &[(&str, f64)], method: &str, note: &str| {
            for (key, size) in sizes {
                let cells =
                    [model, goal, "class", class, key, &size.to_string(), "", "", "", "", method, note];
                let cells = cells.map(|cell| spreadsheet_safe(cell).into_owned());
                sheet.write_record(cells).expect("rows have one length, and memory takes any write");
            }
        };
        let whole = [
            ("cases", self.cases.into()),
            ("positives", self.positives.into()),
            ("patients", self.patients.into()),
        ];
        add("", &whole, "", "the most that any goal needs");
        for goal in &self.goals {
            let kind = if matches!(goal.target, PlanTarget::Above(_)) { "above" } else { "width" };
            let sizes = [
                ("cases", goal.cases.into()),
                ("positives", goal.positives.into()),
                ("design_effect", goal.design_effect),
            ];
            let notes =
                [Some(goal.words()), goal.note.clone(), (!goal.counts).then(|| "for comparison".into())];
            let note = notes.into_iter().flatten().collect::<Vec<_>>().join("; ");
            add(&format!("goal={}_{kind}", goal.metric.key()), &sizes, &key_of(&goal.method), &note);
        }
        String::from_utf8(sheet.into_inner().expect("memory takes any write")).expect("every cell was text")
    }
}
