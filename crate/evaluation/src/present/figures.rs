//! The figures that a document plans, made from the evaluation. The page and the report show these same ones.

mod curves;
mod flow;
mod forests;
mod long_tail;
mod probabilities;
mod ranks;

use cxr_figure::{Figure, Pen};
use cxr_stats::{Estimate, Metric, Scope};

use super::document::FigurePlan;
use super::number::NumberStyle;
use crate::results::{ClassDetail, DecisionRule, Evaluation};

impl Evaluation {
    /// The figures of a plan that the data can support: no calibration, say, without probabilities.
    pub fn figures(&self, plan: FigurePlan) -> Vec<Figure> {
        let mut figures = Vec::new();
        match plan {
            FigurePlan::Flow => figures.push(flow::figure(self)),
            FigurePlan::Models => figures.extend(forests::models(self)),
            FigurePlan::Differences => figures.extend(forests::differences(self)),
            FigurePlan::Ranks => {
                figures.extend(ranks::first_place(self));
                figures.extend(ranks::by_run(self));
            }
            FigurePlan::ClassForest { model, metric } => {
                figures.extend(forests::classes(self, model, metric))
            }
            FigurePlan::LongTail { model } => figures.extend(long_tail::figure(self, model)),
            FigurePlan::Subgroups { model, column, class, metric } => {
                figures.extend(forests::subgroups(self, model, column, class, metric));
            }
            FigurePlan::Classes { model } => {
                for class in 0..self.cohort.classes.len() {
                    figures.append(&mut self.class_figures(model, class));
                }
            }
            FigurePlan::KeyCurves { model } => {
                let second = if self.models.len() == 1 { "calibration" } else { "precision-recall" };
                figures = self.class_figures(model, 0);
                figures.retain(|figure| figure.name == "roc" || figure.name == second);
            }
        }
        figures
    }

    /// ROC, precision-recall, calibration, scores and decision curve for one class, with `model` to the fore.
    pub fn class_figures(&self, model: usize, class: usize) -> Vec<Figure> {
        let mut figures = Vec::new();
        if model < self.models.len() && class < self.cohort.classes.len() {
            let makers = [
                curves::roc,
                curves::precision_recall,
                probabilities::calibration,
                probabilities::scores,
                probabilities::decision,
            ];
            for make in makers {
                figures.extend(make(Series { evaluation: self, model, class }));
            }
        }
        figures
    }
}

/// One model's results for one class.
#[derive(Clone, Copy)]
struct Series<'a> {
    evaluation: &'a Evaluation,
    model: usize,
    class: usize,
}

impl<'a> Series<'a> {
    fn name(self) -> &'a str {
        &self.evaluation.models[self.model].name
    }

    fn class_name(self) -> &'a str {
        &self.evaluation.cohort.classes[self.class].name
    }

    fn detail(self) -> &'a ClassDetail {
        &self.evaluation.models[self.model].classes[self.class]
    }

    fn pen(self) -> Pen {
        Pen::nth(self.model)
    }

    fn estimate(self, metric: Metric) -> Option<&'a Estimate> {
        self.evaluation.models[self.model].estimates.get(Scope::Class(self.class), metric)
    }

    fn value(self, metric: Metric) -> Option<f64> {
        self.estimate(metric)?.value
    }

    /// The threshold in force, unless decisions were made in some other way.
    fn threshold(self) -> Option<f64> {
        if let DecisionRule::Threshold { value } = self.detail().rule { Some(value) } else { None }
    }

    /// The same class under every model.
    fn all(self) -> Vec<Self> {
        (0..self.evaluation.models.len()).map(|model| Self { model, ..self }).collect()
    }
}

/// What a caption must add when a curve stands for several runs.
fn runs_caveat(shown: &[Series]) -> &'static str {
    if shown.iter().any(|series| series.evaluation.models[series.model].runs > 1) {
        " Of a model with several runs, the first run is drawn; stated values are means over its runs."
    } else {
        ""
    }
}

/// The value with its interval, or the word "undefined".
fn written(evaluation: &Evaluation, metric: Metric, estimate: Option<&Estimate>) -> String {
    evaluation.style(metric).estimate(estimate.unwrap_or(&Estimate::default()))
}

fn percent(share: f64) -> String {
    NumberStyle::of(Metric::Prevalence, false).number(share)
}

/// A hint's line for a rate.
fn rate(name: &str, share: f64) -> String {
    format!("{name} {}", percent(share))
}
