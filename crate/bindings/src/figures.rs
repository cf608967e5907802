//! The figures of the evaluation on show, drawn for the screen.

use cxr_evaluation::FigurePlan;
use cxr_stats::Metric;
use wasm_bindgen::prelude::*;

use crate::boundary::{Answer, ScoringError, send};
use crate::scorer::Scorer;

#[wasm_bindgen]
impl Scorer {
    /// The figures of a `FigurePlan`, given field by field. The kind `class` gives all those of one class.
    #[wasm_bindgen(unchecked_return_type = "DrawnFigure[]")]
    pub fn figures(&self, kind: &str, model: usize, class: usize, column: usize, metric: &str) -> Answer {
        let (evaluation, metric) = (self.evaluation()?, Metric::from_key(metric).unwrap_or(Metric::Auroc));
        let plan = match kind {
            "class" => None,
            "flow" => Some(FigurePlan::Flow),
            "models" => Some(FigurePlan::Models),
            "differences" => Some(FigurePlan::Differences),
            "ranks" => Some(FigurePlan::Ranks),
            "class_forest" => Some(FigurePlan::ClassForest { model, metric }),
            "long_tail" => Some(FigurePlan::LongTail { model }),
            "key_curves" => Some(FigurePlan::KeyCurves { model }),
            "classes" => Some(FigurePlan::Classes { model }),
            "subgroups" => Some(FigurePlan::Subgroups { model, column, class, metric }),
            _ => return Err(ScoringError::new(format!("There is no figure of the kind {kind}."))),
        };
        let figures =
            plan.map_or_else(|| evaluation.class_figures(model, class), |plan| evaluation.figures(plan));
        send(&Vec::from_iter(figures.iter().map(|figure| figure.on_screen())))
    }
}
