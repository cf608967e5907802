//! The few plain sentences that open a model's results.

use cxr_stats::{Estimate, Metric, Scope};

use super::number::stated_percent;
use super::terms::in_sentence;
use crate::evaluation::{Evaluation, ModelResult};

pub(super) fn about(evaluation: &Evaluation, model: &ModelResult) -> Vec<String> {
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
    } else {
        lines.extend([
            reader.primary_mean(),
            reader.extremes(),
            reader.against_baseline(Metric::TopLabelAccuracy, Metric::TopLabelBaseline),
        ]);
    }
    lines.push(reader.in_practice());
    lines.push((model.runs > 1).then(|| format!("These are means of {} runs.", model.runs)));
    lines.into_iter().flatten().collect()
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

    fn value(&self, metric: Metric) -> Option<f64> {
        self.defined(metric)?.value
    }

    /// "95.5%, plausibly 91.7 to 97.6%".
    fn plausibly(&self, metric: Metric) -> Option<String> {
        let (estimate, style) = (self.defined(metric)?, self.evaluation.style(metric));
        let interval = style.interval(estimate).map(|interval| format!(", plausibly {interval}"));
        Some(style.value(estimate) + &interval.unwrap_or_default())
    }

    fn share(&self, verb: &str, right: Metric, wrong: Metric, whole: &str, metric: Metric) -> Option<String> {
        let (some, others) = (self.value(right)?, self.value(wrong)?);
        if self.model.runs > 1 {
            return Some(format!("{} is {}.", metric.label(), self.plausibly(metric)?));
        }
        let number = |cases: f64| self.evaluation.style(right).number(cases);
        let whole = if some + others == 1.0 { whole.trim_end_matches('s') } else { whole };
        Some(format!(
            "{verb} {} of {} {whole}: {}.",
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
        let all = self.evaluation.cohort.classes.len();
        let counts_empty =
            metric == Metric::AveragePrecision && self.evaluation.protocol.statistics.empty_class_ap_zero;
        let classes = match self.class_values(metric).len() {
            defined if defined < all && !counts_empty => {
                format!("the {defined} of {all} classes where it is defined")
            }
            _ => format!("{all} classes"),
        };
        Some(format!("Over {classes}, {name} is {}.", self.plausibly(metric)?))
    }

    /// Each defined value with its class.
    fn class_values(&self, metric: Metric) -> Vec<(f64, usize)> {
        let of_class = |class| Some((self.model.estimates.get(Scope::Class(class), metric)?.value?, class));
        (0..self.evaluation.cohort.classes.len()).filter_map(of_class).collect()
    }

    fn extremes(&self) -> Option<String> {
        let metric = self.defined_leader()?;
        let mut values = self.class_values(metric);
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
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

    fn in_practice(&self) -> Option<String> {
        let prevalence = stated_percent(self.evaluation.protocol.statistics.prevalence?);
        let per_thousand = |metric| Some(self.evaluation.style(metric).estimate(self.defined(metric)?));
        let each = if self.evaluation.is_binary() { "" } else { " for the average class" };
        Some(format!(
            "At {prevalence} prevalence, 1,000 examinations would bring {} misses and {} false alarms{each}.",
            per_thousand(Metric::MissesPer1000)?,
            per_thousand(Metric::FalseAlarmsPer1000)?
        ))
    }
}
