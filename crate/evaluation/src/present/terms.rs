//! What scopes, metrics and rules are called in this evaluation.

use cxr_stats::{Metric, MetricUnit, Scope, Verdict};

use super::number::{NumberStyle, listed, stated_percent, threshold};
use crate::evaluation::{DecisionRule, Evaluation};
use crate::protocol::Headline;
use crate::scoped::Scopes;

impl Evaluation {
    pub(crate) fn leading_scope(&self) -> Scope {
        Scopes::leading(self.cohort.classes.len())
    }

    pub(super) fn is_binary(&self) -> bool {
        self.cohort.classes.len() == 1
    }

    pub(super) fn style(&self, metric: Metric) -> NumberStyle {
        NumberStyle::of(metric, self.protocol.report.percent)
    }

    pub(super) fn headline_style(&self, headline: &Headline) -> NumberStyle {
        self.style(headline.metric).complemented(headline.complement)
    }

    pub(super) fn level(&self) -> String {
        stated_percent(self.protocol.statistics.level)
    }

    pub(super) fn scope_name(&self, scope: Scope) -> String {
        match scope {
            Scope::Class(class) => self.cohort.classes[class].name.clone(),
            Scope::Macro => "Mean over classes".into(),
            Scope::Micro => "Classes pooled".into(),
            Scope::Group(group) => self.groups[group].name.clone(),
        }
    }

    /// The protocol's own name for a metric, or else the usual one with any stated value filled in.
    pub(super) fn metric_name(&self, metric: Metric, scope: Scope) -> String {
        let plain = |headline: &&Headline| headline.metric == metric && !headline.complement;
        let own = self.protocol.headlines.iter().find(plain).and_then(|headline| headline.label.clone());
        let statistics = &self.protocol.statistics;
        let stated = |text: &str, value: Option<f64>, noun: &str| match value {
            Some(value) => format!("{text} at {} {noun}", stated_percent(value)),
            None => metric.label().to_owned(),
        };
        match (metric, own) {
            (Metric::AveragePrecision, _) if matches!(scope, Scope::Macro | Scope::Group(_)) => "mAP".into(),
            (Metric::AveragePrecision, _) => metric.label().into(),
            (_, Some(own)) => own,
            (Metric::PpvAtPrevalence, _) => stated("PPV", statistics.prevalence, "prevalence"),
            (Metric::NpvAtPrevalence, _) => stated("NPV", statistics.prevalence, "prevalence"),
            (Metric::MissesPer1000 | Metric::FalseAlarmsPer1000, _) => {
                stated(metric.label(), statistics.prevalence, "prevalence")
            }
            (Metric::SensitivityAtSpecificity, _) => {
                stated("Sensitivity", statistics.at_specificity, "specificity")
            }
            (Metric::SpecificityAtSensitivity, _) => {
                stated("Specificity", statistics.at_sensitivity, "sensitivity")
            }
            _ => metric.label().into(),
        }
    }

    pub(super) fn headline_name(&self, headline: &Headline, scope: Scope) -> String {
        match (&headline.label, headline.complement) {
            (Some(label), true) => label.clone(),
            (None, true) => format!("1 - {}", headline.metric.label()),
            (_, false) => self.metric_name(headline.metric, scope),
        }
    }

    /// A name that says by itself what it is about: "Mean AUROC", "Sensitivity for Edema".
    pub(super) fn qualified(&self, name: String, metric: Metric, scope: Scope) -> String {
        let is_top_label = metric.basis() == cxr_stats::MetricBasis::TopLabel;
        match scope {
            _ if self.is_binary() || is_top_label => name,
            Scope::Macro if name == "mAP" => name,
            Scope::Macro if metric.unit() == MetricUnit::Count => format!("{name}, all classes"),
            Scope::Macro if name.starts_with("1 - ") => format!("{name}, mean"),
            Scope::Macro => format!("Mean {}", in_sentence(&name)),
            Scope::Micro => format!("Pooled {}", in_sentence(&name)),
            Scope::Class(_) | Scope::Group(_) => format!("{name} for {}", self.scope_name(scope)),
        }
    }

    pub(super) fn full_name(&self, metric: Metric, scope: Scope) -> String {
        self.qualified(self.metric_name(metric, scope), metric, scope)
    }

    pub(super) fn model_names(&self, models: impl IntoIterator<Item = usize>) -> String {
        listed(&models.into_iter().map(|model| &self.models[model].name).collect::<Vec<_>>())
    }
}

/// Lowers an ordinary first word, and leaves AUROC, F1 and people's names alone.
pub(super) fn in_sentence(name: &str) -> String {
    let first = name.split([' ', '-']).next().unwrap_or(name);
    let ordinary =
        first.chars().skip(1).all(|c| c.is_ascii_lowercase()) && !["Brier", "Youden's"].contains(&first);
    if ordinary { first.to_lowercase() + &name[first.len()..] } else { name.to_owned() }
}

pub(crate) fn verdict_word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Met => "met",
        Verdict::NotMet => "not met",
        Verdict::Inconclusive => "inconclusive",
    }
}

pub(super) fn rule_name(rule: DecisionRule) -> String {
    match rule {
        DecisionRule::Threshold { value } => format!("{} or more", threshold(value)),
        DecisionRule::Argmax => "likeliest answer".into(),
        DecisionRule::Given => "as given".into(),
        DecisionRule::Unset => "no threshold".into(),
    }
}
