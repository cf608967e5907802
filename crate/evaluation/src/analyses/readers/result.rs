//! Readers' accuracy, as it is saved. Readers, arms, classes and models are given by their places.

use cxr_stats::readers::{ArmsTest, Covariance, Inference};
use cxr_stats::{Estimate, Metric, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Readers' figures, and a model's distance from them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct AgainstReaders {
    pub readers: u32,
    /// The rating from which an answer counted as yes, if ratings were cut.
    pub positive_from: Option<f64>,
    pub figures: Vec<ReaderFigure>,
    pub gaps: Vec<ModelGap>,
}

/// One metric of one reader, or of the average reader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ReaderFigure {
    pub class: usize,
    pub arm: usize,
    /// `None` for the average reader.
    pub reader: Option<usize>,
    pub metric: Metric,
    pub estimate: Estimate,
    /// For the average reader, Hillis's degrees of freedom.
    pub freedom: Option<f64>,
}

/// A model minus one reader, or minus the average reader, on the cases that both answered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ModelGap {
    pub class: usize,
    pub arm: usize,
    pub model: usize,
    /// `None` for the average reader.
    pub reader: Option<usize>,
    /// The target of a metric such as sensitivity at a specificity is the reader's own.
    pub metric: Metric,
    pub of_model: Estimate,
    pub difference: Inference,
    /// For the average reader: the same if these cases were all that there are.
    pub on_fixed_cases: Option<Inference>,
    /// For the average reader, if there is a margin.
    pub non_inferior: Option<Verdict>,
}

/// One metric in all arms.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ArmsComparison {
    pub class: usize,
    pub metric: Metric,
    pub test: ArmsTest,
}

/// A multi-reader multi-case study. It holds no id and no reader's name.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReaderStudy {
    /// The version of cxr-eval that computed it.
    pub software: String,
    pub level: f64,
    pub covariance: Covariance,
    pub margin: Option<f64>,
    /// The cases that have both truth and a reading.
    pub cases: u32,
    /// Absent when no patient column was found.
    pub patients: Option<u32>,
    pub classes: Vec<String>,
    pub arms: Vec<String>,
    pub readers: AgainstReaders,
    pub comparisons: Vec<ArmsComparison>,
}

impl AgainstReaders {
    pub fn figure(
        &self,
        class: usize,
        arm: usize,
        reader: Option<usize>,
        metric: Metric,
    ) -> Option<&Estimate> {
        let is_it = |own: &&ReaderFigure| {
            (own.class, own.arm, own.reader, own.metric) == (class, arm, reader, metric)
        };
        self.figures.iter().find(is_it).map(|own| &own.estimate)
    }

    /// Each reader that has a figure in a class and arm, and then the average one if there are several.
    pub(super) fn readers_of(&self, class: usize, arm: usize) -> Vec<Option<usize>> {
        let own = self.figures.iter().filter(|own| (own.class, own.arm) == (class, arm));
        let mut readers: Vec<Option<usize>> = own.map(|own| own.reader).collect();
        readers.dedup();
        readers
    }
}
