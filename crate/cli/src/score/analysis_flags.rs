//! The flags that say what is computed. Each is a field of the protocol.

use std::collections::BTreeMap;

use cxr_evaluation::{Criterion, CriterionCheck, FrequencyBands, Protocol, SubgroupPlan};
use cxr_stats::{AurocInterval, Binning, IntervalChoice, Metric};

use crate::flag_values::{criterion, frequency_bands, named_numbers, pair, set, set_list, threshold, word};

/// A number for one class, or for all.
type ForClass = (Option<String>, f64);

fn model_threshold(text: &str) -> Result<(Option<String>, ForClass), String> {
    let (model, rest) =
        text.split_once("::").map_or((None, text), |(model, rest)| (Some(model.to_owned()), rest));
    Ok((model, threshold(rest)?))
}

fn set_for_class(all: &mut Option<f64>, by_class: &mut BTreeMap<String, f64>, (class, value): ForClass) {
    match class {
        Some(class) => drop(by_class.insert(class, value)),
        None => *all = Some(value),
    }
}

#[derive(clap::Args)]
pub struct AnalysisFlags {
    /// Scores from here up are positive: for all models and classes, or for one; repeat for more
    #[arg(long, value_name = "[MODEL::][CLASS=]X", value_parser = model_threshold, allow_negative_numbers = true, help_heading = "Analysis")]
    threshold: Vec<(Option<String>, ForClass)>,
    /// Also give PPV, NPV, misses and false alarms at this prevalence: of all classes, or of one
    #[arg(long, value_name = "[CLASS=]P", value_parser = threshold, help_heading = "Analysis")]
    prevalence: Vec<ForClass>,
    /// Also give the sensitivity at this specificity (exploratory)
    #[arg(long, value_name = "P", help_heading = "Analysis")]
    at_specificity: Option<f64>,
    /// Also give the specificity at this sensitivity (exploratory)
    #[arg(long, value_name = "P", help_heading = "Analysis")]
    at_sensitivity: Option<f64>,
    /// Calibration bins [15]
    #[arg(long, value_name = "N", help_heading = "Analysis")]
    bins: Option<u32>,
    /// How those bins are cut
    #[arg(long, value_name = "equal-width|equal-count", value_parser = word::<Binning>, help_heading = "Analysis")]
    binning: Option<Binning>,
    /// A requirement such as 'sensitivity>=0.95' or 'Edema:ece<=0.05'; repeat for more
    #[arg(long, value_name = "[CLASS:]METRIC>=X", value_parser = criterion, help_heading = "Analysis")]
    criterion: Vec<Criterion>,
    /// Apply every criterion in each group of this column too; repeat for more
    #[arg(long, value_name = "COLUMN", help_heading = "Analysis")]
    in_each: Vec<String>,
    /// End with status 3 unless every estimate meets its criterion; with =interval, every whole interval
    #[arg(
        long,
        value_name = "estimate|interval",
        num_args = 0..=1,
        require_equals = true,
        default_missing_value = "estimate",
        value_parser = word::<CriterionCheck>,
        help_heading = "Analysis"
    )]
    check: Option<CriterionCheck>,

    /// Break the results down by a column, or by A+B crossed; repeat for more
    #[arg(long, value_name = "COLUMN", help_heading = "Groups")]
    by: Vec<String>,
    /// Break them down by a numeric column, with a new band from each number
    #[arg(long, value_name = "COLUMN=X,Y,...", value_parser = named_numbers, help_heading = "Groups")]
    bands: Vec<(String, Vec<f64>)>,
    /// Also average over these classes
    #[arg(long, value_name = "NAME=A,B,...", value_parser = pair, help_heading = "Groups")]
    group: Vec<(String, String)>,
    /// Also average over head, medium and tail classes, parted at these prevalences
    #[arg(long, value_name = "TAIL,HEAD", value_parser = frequency_bands, help_heading = "Groups")]
    long_tail: Option<FrequencyBands>,
    /// The classes seen in training
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', help_heading = "Groups")]
    seen: Vec<String>,
    /// The zero-shot classes
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', help_heading = "Groups")]
    unseen: Vec<String>,

    /// The level of the intervals [0.95]
    #[arg(long, value_name = "L", help_heading = "Intervals")]
    level: Option<f64>,
    /// Patient resamples; 0 skips resampling [1000]
    #[arg(long, value_name = "N", help_heading = "Intervals")]
    resamples: Option<u32>,
    /// Seeds the resamples [42]
    #[arg(long, value_name = "N", help_heading = "Intervals")]
    seed: Option<u32>,
    /// The family of intervals
    #[arg(long, value_name = "recommended|percentile", value_parser = word::<IntervalChoice>, help_heading = "Intervals")]
    intervals: Option<IntervalChoice>,
    /// The scale of DeLong's interval
    #[arg(long, value_name = "logit|wald", value_parser = word::<AurocInterval>, help_heading = "Intervals")]
    auroc_interval: Option<AurocInterval>,

    /// Also score the mean of each model's runs, or of all models
    #[arg(long, help_heading = "Several models")]
    ensemble: bool,
    /// The model that the others are compared with [the first]
    #[arg(long, value_name = "MODEL", help_heading = "Several models")]
    reference: Option<String>,
    /// The metric that ranks the models and makes Holm's family
    #[arg(long, value_name = "METRIC", value_parser = word::<Metric>, help_heading = "Several models")]
    rank_by: Option<Metric>,
    /// The metrics that order models with equal values, each in turn
    #[arg(long, value_name = "METRIC,...", value_delimiter = ',', value_parser = word::<Metric>, help_heading = "Several models")]
    tie_breaks: Vec<Metric>,
    /// List a prediction file that is refused, and score the others; a folder implies it
    #[arg(long, help_heading = "Several models")]
    submissions: bool,
    /// Let the report call models after their files and folders
    #[arg(long, help_heading = "Several models")]
    public_names: bool,
    /// A model's display name
    #[arg(long, value_name = "MODEL=NAME", value_parser = pair, help_heading = "Several models")]
    name: Vec<(String, String)>,
}

impl AnalysisFlags {
    pub fn apply(self, protocol: &mut Protocol) {
        let decisions = &mut protocol.decisions;
        for (model, value) in self.threshold {
            match model.map(|model| decisions.model_thresholds.entry(model).or_default()) {
                Some(own) => set_for_class(&mut own.threshold, &mut own.class_thresholds, value),
                None => set_for_class(&mut decisions.threshold, &mut decisions.class_thresholds, value),
            }
        }
        protocol.in_each.extend(self.in_each);
        protocol.criteria.extend(self.criterion);
        set(&mut protocol.check, self.check);

        let statistics = &mut protocol.statistics;
        for value in self.prevalence {
            set_for_class(&mut statistics.prevalence, &mut statistics.class_prevalences, value);
        }
        set(&mut statistics.at_specificity, self.at_specificity);
        set(&mut statistics.at_sensitivity, self.at_sensitivity);
        set(&mut statistics.bins, self.bins);
        set(&mut statistics.binning, self.binning);
        set(&mut statistics.level, self.level);
        set(&mut statistics.resamples, self.resamples);
        set(&mut statistics.seed, self.seed);
        set(&mut statistics.intervals, self.intervals);
        set(&mut statistics.auroc_interval, self.auroc_interval);

        for (column, bands) in self.by.into_iter().map(|column| (column, Vec::new())).chain(self.bands) {
            match protocol.subgroups.iter_mut().find(|plan| plan.column.eq_ignore_ascii_case(&column)) {
                Some(plan) => set_list(&mut plan.bands, bands),
                None => protocol.subgroups.push(SubgroupPlan { column, bands }),
            }
        }
        let groups = &mut protocol.class_groups;
        let members = |classes: String| classes.split(',').map(|class| class.trim().to_owned()).collect();
        groups.custom.extend(self.group.into_iter().map(|(name, classes)| (name, members(classes))));
        set(&mut groups.frequency, self.long_tail);
        set_list(&mut groups.seen, self.seen);
        set_list(&mut groups.unseen, self.unseen);

        protocol.comparison.ensemble |= self.ensemble;
        set(&mut protocol.comparison.reference, self.reference);
        set(&mut protocol.comparison.metric, self.rank_by);
        set_list(&mut protocol.comparison.tie_breaks, self.tie_breaks);
        protocol.comparison.submissions |= self.submissions;
        protocol.comparison.public_names |= self.public_names;
        protocol.report.model_names.extend(self.name);
    }
}
