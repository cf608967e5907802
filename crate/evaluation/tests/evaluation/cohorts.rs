//! Synthetic tables, and the short way from them to results.

use cxr_cohort::{Inputs, PredictionSource, Source};
use cxr_evaluation::{Depth, Evaluation, Protocol, Study, SubgroupPlan};
use cxr_stats::{Estimate, Metric, Scope};

pub fn clinical() -> Protocol {
    Protocol::built_in("clinical").unwrap()
}

pub fn by(column: &str) -> SubgroupPlan {
    SubgroupPlan { column: column.into(), bands: Vec::new() }
}

/// Predictions are pairs of file name and text.
pub fn study(truth: &str, predictions: &[(&str, &str)], protocol: &Protocol) -> Study {
    let truth = Source::open("truth-MARKER.csv", truth.as_bytes()).unwrap();
    let files: Vec<Source> =
        predictions.iter().map(|(name, text)| Source::open(name, text.as_bytes()).unwrap()).collect();
    let predictions = files.iter().map(|source| PredictionSource { source, stated: None }).collect();
    Study::new(&Inputs { truth: &truth, predictions, training: None, image_index: None }, protocol, None)
        .unwrap()
}

pub fn evaluate(truth: &str, predictions: &str, protocol: &Protocol) -> Evaluation {
    study(truth, &[("model.csv", predictions)], protocol).evaluate(Depth::Full)
}

/// An estimate for the first model's first class.
pub fn first(evaluation: &Evaluation, metric: Metric) -> &Estimate {
    evaluation.models[0].estimates.get(Scope::Class(0), metric).unwrap()
}

/// Rows of truth and of two models, each below its header. The sites hold 60, 40, 16 and 4 patients.
pub struct Tables(pub [Vec<String>; 3]);

impl Tables {
    pub fn draw(seed: u64, images_each: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut tables = ["id,patient,site,Edema,Mass", "id,Edema,Mass", "id,Edema,Mass"]
            .map(|header| vec![header.to_owned()]);
        for patient in 0..120 {
            let site = [(60, "north"), (100, "south"), (116, "east"), (120, "west")]
                .iter()
                .find(|site| patient < site.0)
                .unwrap()
                .1;
            let labels = [random.f64() < 0.4, random.f64() < 0.2].map(u8::from);
            let scores =
                [0.3, 0.15].map(|lift| labels.map(|label| lift * f64::from(label) + 0.7 * random.f64()));
            for image in 0..images_each {
                let id = format!("MARKER-{patient}-{image}");
                tables[0].push(format!("{id},MARKER{patient},{site},{},{}", labels[0], labels[1]));
                for (rows, [edema, mass]) in tables[1..].iter_mut().zip(scores) {
                    rows.push(format!("{id},{edema:.2},{mass:.2}"));
                }
            }
        }
        Self(tables)
    }

    pub fn evaluate(&self, protocol: &Protocol) -> Evaluation {
        let [truth, a, b] = self.0.each_ref().map(|rows| rows.join("\n"));
        study(&truth, &[("a-MARKER.csv", &a), ("b-MARKER.csv", &b)], protocol).evaluate(Depth::Full)
    }
}
