//! The few plain sentences that open a model's results.

use cxr_sort::Arrange;
use cxr_stats::{Estimate, Metric, Scope};

use super::number::{stated_percent, threshold};
use super::terms::in_sentence;
use crate::analyses::{decide, failures, subgroups};
use crate::protocol::Decisions;
use crate::results::{DecisionRule, Evaluation, ModelResult};

pub(super) fn about(evaluation: &Evaluation, at: usize) -> Vec<String> {
    let model = &evaluation.models[at];
    let reader = Reader { evaluation, model };
    let mut lines = Vec::new();
    if evaluation.is_binary() {
        lines.extend([
            reader.share("Found", Metric::Tp, Metric::Fn, "positive cases", Metric::Sensitivity),
            reader.share("Cleared", Metric::Tn, Metric::Fp, "negative cases", Metric::Specificity),
            reader.share("Right in", Metric::Tp, Metric::Fp, "positive calls", Metric::Ppv),
            reader.against_baseline(Metric::Accuracy, Metric::MajorityBaseline),
            reader.ranking(),
        ]);
    } else if evaluation.leads_with_findings() {
        lines.extend(reader.findings().into_iter().map(Some));
        lines.extend([
            reader.extremes(),
            reader.against_baseline(Metric::TopLabelAccuracy, Metric::TopLabelBaseline),
        ]);
        lines.push(failures::section::missing_classes(model).map(|words| words + "."));
    } else {
        lines.extend([
            reader.primary_mean(),
            reader.extremes(),
            reader.against_baseline(Metric::TopLabelAccuracy, Metric::TopLabelBaseline),
        ]);
    }
    lines.extend([reader.unsuited().or_else(|| reader.rule())]);
    lines.extend(decide::section::sentences(evaluation, model).into_iter().map(Some));
    lines.extend([
        reader.in_practice().filter(|_| !evaluation.leads_with_findings()),
        failures::section::sentence(evaluation, model),
    ]);
    lines.extend(subgroups::section::sentences(evaluation, at).into_iter().map(Some));
    lines.push((model.runs > 1).then(|| format!("These are means of {} runs.", model.runs)));
    lines.into_iter().flatten().collect()
}

pub(super) fn awaits_choice(evaluation: &Evaluation, at: usize) -> bool {
    Reader { evaluation, model: &evaluation.models[at] }.unsuited().is_some()
}

struct Reader<'a> {
    evaluation: &'a Evaluation,
    model: &'a ModelResult,
}

impl Reader<'_> {
    fn defined(&self, metric: Metric) -> Option<&Estimate> {
        self.model
            .estimates
            .get(self.evaluation.leading_scope(), metric)
            .filter(|estimate| estimate.value.is_some())
    }

    /// Whether the model predicts a class, and it is no combined one.
    fn is_finding(&self, class: usize) -> bool {
        self.model.predicts(class) && self.evaluation.cohort.classes[class].members.is_empty()
    }

    fn value(&self, metric: Metric) -> Option<f64> {
        self.defined(metric)?.value
    }

    fn plausibly(&self, metric: Metric) -> Option<String> {
        Some(self.evaluation.style(metric).plausibly(self.defined(metric)?))
    }

    fn share(&self, verb: &str, right: Metric, wrong: Metric, whole: &str, metric: Metric) -> Option<String> {
        let (some, others) = (self.value(right)?, self.value(wrong)?);
        if self.model.runs > 1 {
            return Some(format!("{} is {}.", metric.label(), self.plausibly(metric)?));
        }
        let number = |cases: f64| self.evaluation.style(right).number(cases);
        let whole = if some + others == 1.0 { whole.trim_end_matches('s') } else { whole };
        let link = if self.evaluation.is_weighted() { " read; in the population," } else { ":" };
        Some(format!(
            "{verb} {} of {} {whole}{link} {}.",
            number(some),
            number(some + others),
            self.plausibly(metric)?
        ))
    }

    /// Said where the protocol leads with the accuracy, or where it is no better than a constant answer.
    fn against_baseline(&self, metric: Metric, baseline: Metric) -> Option<String> {
        let (own, constant) = (self.value(metric)?, self.value(baseline)?);
        let leads = metric == Metric::TopLabelAccuracy
            || self.evaluation.protocol.leading_metrics()[0].metric == metric;
        let (own_text, constant_text) =
            (self.plausibly(metric)?, self.evaluation.style(baseline).number(constant));
        if own <= constant + 1e-12 {
            return Some(format!(
                "{} is {own_text}: no better than always giving the commonest answer ({constant_text}).",
                metric.label()
            ));
        }
        leads.then(|| {
            format!(
                "{} is {own_text}; always giving the commonest answer scores {constant_text}.",
                metric.label()
            )
        })
    }

    fn ranking(&self) -> Option<String> {
        let guessing = self.evaluation.style(Metric::Auroc).stated(0.5);
        Some(format!("AUROC is {}; guessing scores {guessing}.", self.plausibly(Metric::Auroc)?))
    }

    /// The first of the protocol's metrics that these predictions define.
    fn defined_leader(&self) -> Option<Metric> {
        let leading = self.evaluation.protocol.leading_metrics().into_iter().map(|headline| headline.metric);
        [self.evaluation.protocol.ranking_metric()]
            .into_iter()
            .chain(leading)
            .find(|&metric| self.value(metric).is_some())
    }

    fn primary_mean(&self) -> Option<String> {
        let metric = self.defined_leader()?;
        let name = in_sentence(&self.evaluation.full_name(metric, Scope::Macro));
        let all = (0..self.evaluation.cohort.classes.len()).filter(|&class| self.is_finding(class)).count();
        let counts_empty =
            self.model.defined_means.as_ref().is_some_and(|means| means.get(Scope::Macro, metric).is_some())
                || (metric == Metric::AveragePrecision
                    && self.evaluation.protocol.statistics.empty_class_ap_zero);
        let classes = match self.class_values(metric).len() {
            defined if defined < all && !counts_empty => {
                format!("the {defined} of {all} classes where it is defined")
            }
            _ => match &self.model.missing_classes {
                Some(missing) => {
                    format!("only {all} of the truth's {} classes", all + missing.count as usize)
                }
                None => format!("{all} classes"),
            },
        };
        Some(format!("Over {classes}, {name} is {}.", self.plausibly(metric)?))
    }

    /// Each defined value with its class.
    fn class_values(&self, metric: Metric) -> Vec<(f64, usize)> {
        let of_class = |class| Some((self.model.estimates.get(Scope::Class(class), metric)?.value?, class));
        (0..self.evaluation.cohort.classes.len())
            .filter(|&class| self.is_finding(class))
            .filter_map(of_class)
            .collect()
    }

    fn extremes(&self) -> Option<String> {
        let metric = self.defined_leader()?;
        let mut values = self.class_values(metric);
        values.arrange_by(|a, b| a.0.total_cmp(&b.0));
        let [lowest, .., highest] = values[..] else { return None };
        let end = |(value, class): (f64, usize)| {
            format!(
                "{} for {}",
                self.evaluation.style(metric).number(value),
                self.evaluation.scope_name(Scope::Class(class))
            )
        };
        let name = self.evaluation.metric_name(metric, Scope::Class(0));
        (lowest.0 < highest.0).then(|| format!("{name} runs from {} to {}.", end(lowest), end(highest)))
    }

    /// A line for each finding if there are few, and else for the combined classes alone.
    fn findings(&self) -> Vec<String> {
        const MOST: usize = 5;
        let classes = &self.evaluation.cohort.classes;
        let line = |class: usize| {
            let estimate = |metric| {
                self.model.estimates.get(Scope::Class(class), metric).filter(|own| own.value.is_some())
            };
            let written = |metric| Some(self.evaluation.style(metric).value(estimate(metric)?));
            Some(format!(
                "{}: found {} of positive cases and cleared {} of negative ones.",
                classes[class].name,
                written(Metric::Sensitivity)?,
                written(Metric::Specificity)?
            ))
        };
        let all = self.evaluation.classes_in_order(self.model).into_iter();
        all.filter(|&class| classes.len() <= MOST || !classes[class].members.is_empty())
            .filter_map(line)
            .collect()
    }

    /// Where nobody set a threshold, and the default gets most of one side wrong though the scores rank.
    fn unsuited(&self) -> Option<String> {
        let Evaluation { protocol, cohort, origin, .. } = self.evaluation;
        let is_default = protocol.decisions == Decisions::default()
            && origin.is_none()
            && !protocol.statistics.recipe_means
            && self.model.runs == 1;
        let findings =
            (0..cohort.classes.len()).filter(|&class| is_default && cohort.classes[class].members.is_empty());
        let worse_side = |class: usize| {
            let value = |metric| self.model.estimates.get(Scope::Class(class), metric)?.value;
            let is_cut = matches!(self.model.classes[class].rule, DecisionRule::Threshold { .. })
                && value(Metric::Auroc)? > 0.5;
            Some(value(Metric::Sensitivity)?.min(value(Metric::Specificity)?)).filter(|_| is_cut)
        };
        let sides: Vec<f64> = findings.filter_map(worse_side).collect();
        let which = match (sides.iter().filter(|&&side| side < 0.5).count(), sides.len()) {
            (0, _) => return None,
            (1, 1) => "does not suit this finding".to_owned(),
            (some, all) if some == all => "suits none of the findings".to_owned(),
            (some, all) => format!("does not suit {some} of the {all} findings"),
        };
        Some(format!(
            "The default threshold of 0.5 {which}: it gets most positive or most negative cases wrong. The next step is to choose a threshold."
        ))
    }

    fn rule(&self) -> Option<String> {
        let classes = self.model.classes.iter().enumerate().filter(|&(class, _)| self.is_finding(class));
        let rules: Vec<DecisionRule> = classes.map(|(_, detail)| detail.rule).collect();
        match *rules.first()? {
            first if rules.iter().any(|&rule| rule != first) => {
                Some("Each class has its own threshold, given with its counts.".into())
            }
            DecisionRule::Threshold { value } => {
                Some(format!("The threshold is {}: scores from there up are positive.", threshold(value)))
            }
            DecisionRule::Given if self.model.kind != cxr_cohort::ScoreKind::Decision => {
                Some("The calls are the file's own, and the curves are from its scores.".into())
            }
            _ => None,
        }
    }

    fn in_practice(&self) -> Option<String> {
        let Evaluation { protocol, cohort, .. } = self.evaluation;
        let (stated, each) = match &cohort.classes[..] {
            [only] => (protocol.statistics.prevalence_of(&only.name), ""),
            _ => (
                protocol.statistics.prevalence.filter(|_| protocol.statistics.class_prevalences.is_empty()),
                " for the average class",
            ),
        };
        let written = |metric| Some(self.evaluation.style(metric).estimate(self.defined(metric)?));
        let ppv = written(Metric::PpvAtPrevalence)
            .filter(|_| self.evaluation.is_binary())
            .map(|ppv| format!(" PPV would be {ppv}."));
        Some(format!(
            "At {} prevalence, 1,000 examinations would bring {} misses and {} false alarms{each}.{}",
            stated_percent(stated?),
            written(Metric::MissesPer1000)?,
            written(Metric::FalseAlarmsPer1000)?,
            ppv.unwrap_or_default()
        ))
    }
}
