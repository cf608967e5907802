//! The ranges that a protocol's values must keep, whatever the data.

use cxr_stats::{MAX_BINS, MAX_RESAMPLES};

use crate::limits::{MAX_SUBGROUP_COLUMNS, MAX_SUBGROUP_LEVELS};
use crate::protocol::Protocol;
use crate::refusal::Refusal;

impl Protocol {
    /// Refuses values that are out of range, naming the field.
    pub fn validate(&self) -> Result<(), Refusal> {
        self.validate_statistics()?;
        self.validate_groups()?;
        self.decide.validate()?;
        self.sample.validate()?;
        self.agree.validate()?;
        self.readers.validate()?;
        self.monitor.validate()?;
        self.pool.validate()?;
        fraction("margin", self.comparison.margin)?;
        if self
            .statistics
            .partial_auroc
            .is_some_and(|ends| ends[0] == ends[1] || ends.iter().any(|end| !(0.0..=1.0).contains(end)))
        {
            return Err(Refusal::setting(
                "partial_auroc",
                "it is no range of specificity.",
                "Give two fractions, such as 0.9,1.",
            ));
        }
        for criterion in &self.criteria {
            let (least, most) = criterion.metric.bounds();
            if !(criterion.value.is_finite() && (least..=most).contains(&criterion.value)) {
                let problem = format!("{} cannot be {}.", criterion.metric.label(), criterion.value);
                return Err(Refusal::setting("criteria", problem, AS_FRACTION));
            }
        }
        let decisions = &self.decisions;
        let own = decisions
            .model_thresholds
            .values()
            .flat_map(|own| own.threshold.iter().chain(own.class_thresholds.values()));
        if decisions
            .threshold
            .iter()
            .chain(decisions.class_thresholds.values())
            .chain(own)
            .any(|value| !value.is_finite())
        {
            return Err(Refusal::setting("threshold", "it is not a number.", "Give one such as 0.5."));
        }
        let tie_breaks = self.comparison.tie_breaks.iter().map(|&metric| ("comparison.tie_breaks", metric));
        let mut ranking =
            self.comparison.metric.map(|metric| ("comparison.metric", metric)).into_iter().chain(tie_breaks);
        match ranking.find(|(_, metric)| metric.higher_is_better().is_none()) {
            Some((field, metric)) => Err(Refusal::setting(
                field,
                format!("{} cannot rank models.", metric.label()),
                "Choose a metric for which higher or lower is better, such as auroc.",
            )),
            _ => Ok(()),
        }
    }

    fn validate_statistics(&self) -> Result<(), Refusal> {
        let statistics = &self.statistics;
        if !(0.5..=0.9999).contains(&statistics.level) {
            let problem = format!("{} is not between 0.5 and 0.9999.", statistics.level);
            return Err(Refusal::setting("level", problem, AS_FRACTION));
        }
        fraction("prevalence", statistics.prevalence)?;
        statistics.class_prevalences.values().try_for_each(|&value| fraction("prevalence", Some(value)))?;
        fraction("at_specificity", statistics.at_specificity)?;
        fraction("at_sensitivity", statistics.at_sensitivity)?;
        count("resamples", statistics.resamples as usize, 0, MAX_RESAMPLES as usize)?;
        count("bins", statistics.bins as usize, 1, MAX_BINS as usize)
    }

    fn validate_groups(&self) -> Result<(), Refusal> {
        if let Some(bands) = self.class_groups.frequency {
            fraction("head_above", Some(bands.head_above))?;
            fraction("tail_below", Some(bands.tail_below))?;
            if bands.tail_below > bands.head_above {
                return Err(Refusal::setting("tail_below", "it is above head_above.", "Swap the two."));
            }
        }
        count("subgroups", self.subgroups.len(), 0, MAX_SUBGROUP_COLUMNS)?;
        count("in_each", self.in_each.len(), 0, MAX_SUBGROUP_COLUMNS)?;
        for (at, plan) in self.subgroups.iter().enumerate() {
            count("bands", plan.bands.len(), 0, MAX_SUBGROUP_LEVELS - 2)?;
            if plan.bands.iter().any(|edge| !edge.is_finite()) || !plan.bands.is_sorted_by(|a, b| a < b) {
                let problem = format!("the bands of \"{}\" do not ascend.", plan.column);
                return Err(Refusal::setting("bands", problem, "Give rising numbers, such as 40, 65."));
            }
            // Two ways of banding one column would also let a hidden subgroup be found by subtraction.
            if self.subgroups[..at].iter().any(|earlier| earlier.column.eq_ignore_ascii_case(&plan.column)) {
                let problem = format!("\"{}\" is given twice.", plan.column);
                return Err(Refusal::setting("subgroups", problem, "Name each column once."));
            }
        }
        Ok(())
    }
}

const AS_FRACTION: &str = "Give it as a fraction, such as 0.95 for 95%.";

fn fraction(field: &str, value: Option<f64>) -> Result<(), Refusal> {
    match value {
        Some(value) if !(value > 0.0 && value < 1.0) => {
            Err(Refusal::setting(field, format!("{value} is not between 0 and 1."), AS_FRACTION))
        }
        _ => Ok(()),
    }
}

fn count(field: &str, found: usize, least: usize, most: usize) -> Result<(), Refusal> {
    if (least..=most).contains(&found) {
        return Ok(());
    }
    Err(Refusal::setting(
        field,
        format!("{found} is past the limit."),
        format!("Use from {least} to {most}."),
    ))
}
