//! The flags for choosing a threshold. Each is a field of the protocol.

use std::collections::BTreeMap;

use cxr_evaluation::{Aim, Protocol, Recalibrate, ZoneLimits};
use cxr_stats::Bound;

use crate::flag_values::{criterion, pair, set, threshold, word};

#[derive(clap::Args)]
#[command(next_help_heading = "Deciding")]
pub struct DecideFlags {
    /// Add a class that is positive when any of these is; repeat for more
    #[arg(long, value_name = "NAME=A,B,...", value_parser = pair)]
    any: Vec<(String, String)>,
    /// Choose the threshold that keeps a sensitivity or specificity on new patients; give both for three zones
    #[arg(long, value_name = "[CLASS:]METRIC>=X", value_parser = aim)]
    choose_threshold: Vec<Aim>,
    /// The chance that it does keep it [0.95]
    #[arg(long, value_name = "P")]
    confidence: Option<f64>,
    /// Scores below this are ruled out; with --rule-in it gives three zones
    #[arg(long, value_name = "[CLASS=]X", value_parser = threshold, allow_negative_numbers = true, requires = "rule_in")]
    rule_out: Vec<(Option<String>, f64)>,
    /// Scores from here up are ruled in
    #[arg(long, value_name = "[CLASS=]X", value_parser = threshold, allow_negative_numbers = true, requires = "rule_out")]
    rule_in: Vec<(Option<String>, f64)>,
    /// Fit the probabilities to these cases, on the logit
    #[arg(long, value_name = "intercept|logistic", value_parser = word::<Recalibrate>)]
    recalibrate: Option<Recalibrate>,
    /// The range of specificity for the partial AUROC [0.9,1]
    #[arg(long, value_name = "FROM,TO", value_parser = range)]
    partial_auroc: Option<[f64; 2]>,
    /// Test whether each model is at most this much worse than the reference
    #[arg(long, value_name = "M")]
    margin: Option<f64>,
}

fn aim(text: &str) -> Result<Aim, String> {
    let wanted = criterion(text)?;
    let aim = Aim { metric: wanted.metric, class: wanted.class, at_least: wanted.value };
    (wanted.bound == Bound::AtLeast)
        .then_some(aim)
        .ok_or_else(|| "expected sensitivity>=X or specificity>=X".into())
}

fn range(text: &str) -> Result<[f64; 2], String> {
    let ends = text
        .split_once(',')
        .and_then(|(from, to)| Some([from.trim().parse().ok()?, to.trim().parse().ok()?]));
    ends.ok_or_else(|| "expected two specificities, such as 0.9,1".into())
}

impl DecideFlags {
    pub fn apply(self, protocol: &mut Protocol) {
        let plan = &mut protocol.decide;
        let members = |classes: String| classes.split(',').map(|class| class.trim().to_owned()).collect();
        plan.any.extend(self.any.into_iter().map(|(name, classes)| (name, members(classes))));
        plan.choose.extend(self.choose_threshold);
        set(&mut plan.confidence, self.confidence);
        set(&mut plan.recalibrate, self.recalibrate);
        // An end that is not given stays NaN, which the protocol refuses.
        let mut zones: BTreeMap<Option<String>, [f64; 2]> = BTreeMap::new();
        for (end, limits) in [self.rule_out, self.rule_in].into_iter().enumerate() {
            limits
                .into_iter()
                .for_each(|(class, value)| zones.entry(class).or_insert([f64::NAN; 2])[end] = value);
        }
        plan.zones.extend(zones.into_iter().map(|(class, [rule_out, rule_in])| ZoneLimits {
            model: None,
            class,
            rule_out,
            rule_in,
        }));
        set(&mut protocol.statistics.partial_auroc, self.partial_auroc);
        set(&mut protocol.comparison.margin, self.margin);
    }
}
