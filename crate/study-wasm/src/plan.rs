//! Planning a study.

use cxr_evaluation::{Document, Evaluation, Pilot, PlanForm, PlanRequest, StudyPlan};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wasm_bindgen::prelude::*;

use cxr_bindings::boundary::{Answer, receive, send};

/// A saved evaluation, and which of its classes and models to plan for. `name` is for messages.
#[derive(Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct PilotFile {
    name: String,
    text: String,
    class: Option<String>,
    model: Option<String>,
}

/// A plan with its wording, and as the command line writes it.
#[derive(Serialize, TS)]
pub struct Planned {
    plan: StudyPlan,
    document: Document,
    files: PlanFiles,
}

#[derive(Serialize, TS)]
pub struct PlanFiles {
    text: String,
    markdown: String,
    csv: String,
    json: String,
}

/// What a pilot offers to plan for.
#[derive(Serialize, TS)]
pub struct PilotNames {
    classes: Vec<String>,
    models: Vec<String>,
}

/// How many cases a study needs.
#[wasm_bindgen(js_name = planStudy, unchecked_return_type = "Planned")]
pub fn plan_study(
    #[wasm_bindgen(unchecked_param_type = "PlanRequest")] request: JsValue,
    #[wasm_bindgen(unchecked_param_type = "PilotFile | null")] pilot: JsValue,
) -> Answer {
    let (request, file): (PlanRequest, Option<PilotFile>) =
        (receive("request", request)?, receive("pilot", pilot)?);
    let evaluation = file.as_ref().map(|file| Evaluation::from_json(&file.name, &file.text)).transpose()?;
    let pilot = evaluation.as_ref().zip(file.as_ref());
    let pilot = pilot.map(|(evaluation, file)| Pilot {
        evaluation,
        class: file.class.as_deref(),
        model: file.model.as_deref(),
    });
    let plan = StudyPlan::new(&request, pilot)?;
    let [text, markdown, csv, json] =
        [PlanForm::Text, PlanForm::Markdown, PlanForm::Csv, PlanForm::Json].map(|form| plan.export(form));
    send(&Planned { document: plan.document(), files: PlanFiles { text, markdown, csv, json }, plan })
}

/// The classes and models of a saved evaluation.
#[wasm_bindgen(js_name = pilotNames, unchecked_return_type = "PilotNames")]
pub fn pilot_names(name: &str, text: &str) -> Answer {
    let Evaluation { cohort, models, .. } = Evaluation::from_json(name, text)?;
    send(&PilotNames {
        classes: cohort.classes.into_iter().map(|class| class.name).collect(),
        models: models.into_iter().map(|model| model.name).collect(),
    })
}
