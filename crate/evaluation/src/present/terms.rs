//! What scopes, metrics and rules are called in this evaluation.

use cxr_cohort::LabelPolicy;
use cxr_sort::Arrange;
use cxr_stats::{Bound, Metric, MetricUnit, Scope, Verdict};

use super::number::{NumberStyle, listed, listed_some, stated_percent, threshold};
use super::table::{Cell, CellSubject};
use crate::analyses::decide::result::Origin;
use crate::protocol::Headline;
use crate::results::scoped::Scopes;
use crate::results::{DecisionRule, Evaluation, ModelResult};

impl Evaluation {
    pub(crate) fn leading_scope(&self) -> Scope {
        Scopes::leading(self.cohort.classes.len())
    }

    pub(crate) fn is_binary(&self) -> bool {
        self.cohort.classes.len() == 1
    }

    pub(crate) fn style(&self, metric: Metric) -> NumberStyle {
        NumberStyle::of(metric, self.protocol.report.percent)
    }

    pub(crate) fn headline_style(&self, headline: &Headline) -> NumberStyle {
        self.style(headline.metric).complemented(headline.complement)
    }

    pub(crate) fn level(&self) -> String {
        stated_percent(self.protocol.statistics.level)
    }

    pub(crate) fn scope_name(&self, scope: Scope) -> String {
        match scope {
            Scope::Class(class) => self.cohort.classes[class].name.clone(),
            Scope::Macro => "Mean over classes".into(),
            Scope::Micro => "Classes pooled".into(),
            Scope::Group(group) => self.groups[group].name.clone(),
        }
    }

    /// The same as the head of a row.
    pub(crate) fn scope_cell(&self, scope: Scope) -> Cell {
        let subject = if let Scope::Class(class) = scope { Some(CellSubject::Class(class)) } else { None };
        Cell { subject, ..self.scope_name(scope).into() }
    }

    pub(crate) fn class_names(&self, classes: &[usize]) -> String {
        let names: Vec<String> =
            classes.iter().filter_map(|&class| Some(self.cohort.classes.get(class)?.name.clone())).collect();
        if self.is_binary() {
            "this finding".into()
        } else {
            listed_some(&names, names.len(), "other classes")
        }
    }

    /// The classes that a model predicts, the combined ones first.
    pub(crate) fn classes_in_order(&self, model: &ModelResult) -> Vec<usize> {
        let mut classes: Vec<usize> =
            (0..self.cohort.classes.len()).filter(|&class| model.predicts(class)).collect();
        classes.arrange_by_key(|&class| self.cohort.classes[class].members.is_empty());
        classes
    }

    /// Whether findings come one by one. A mean sensitivity answers no clinical question, but a benchmark has its own means.
    pub(crate) fn leads_with_findings(&self) -> bool {
        let statistics = &self.protocol.statistics;
        let is_about_calls =
            self.protocol.leading_metrics()[0].metric.basis() == cxr_stats::MetricBasis::Decisions;
        !self.is_binary() && is_about_calls && !statistics.recipe_means && !statistics.empty_class_ap_zero
    }

    /// Whether a class's threshold was chosen on these very cases, for itself or for a class that it is part of.
    pub(crate) fn was_chosen(&self, model: &ModelResult, class: usize) -> bool {
        let mut here = model.decided.iter().flat_map(|own| own.deciding()).map(|choice| choice.class);
        let lock = self.protocol.decide.lock.as_ref().filter(|_| self.origin == Some(Origin::LockedHere));
        here.any(|chosen| chosen == class || self.cohort.classes[chosen].members.contains(&class))
            || lock.is_some_and(|lock| !lock.aims.is_empty())
    }

    /// The model that a figure with room for only one shows: the best of those that give scores.
    pub(crate) fn leading_model(&self) -> usize {
        let mut models =
            self.leaderboard.iter().flat_map(|board| &board.standings).map(|standing| standing.model);
        models.find(|&model| self.models[model].kind != cxr_cohort::ScoreKind::Decision).unwrap_or(0)
    }

    /// The first of the protocol's metrics that a model has a value of.
    pub(crate) fn leading_metric(&self, model: usize) -> Metric {
        let classes = &self.models[model].estimates.classes;
        let is_defined = |metric: &Metric| {
            classes.iter().any(|class| class.get(metric).is_some_and(|own| own.value.is_some()))
        };
        self.protocol
            .leading_metrics()
            .iter()
            .map(|headline| headline.metric)
            .find(is_defined)
            .unwrap_or(Metric::Auroc)
    }

    /// The protocol's own name for a metric, or else the usual one with any stated value filled in.
    pub(crate) fn metric_name(&self, metric: Metric, scope: Scope) -> String {
        let plain = |headline: &&Headline| headline.metric == metric && !headline.complement;
        let own = self.protocol.headlines.iter().find(plain).and_then(|headline| headline.label.clone());
        let statistics = &self.protocol.statistics;
        // Where classes have their own, a name that heads a column cannot give one value.
        let prevalence = match &self.cohort.classes[..] {
            [only] => statistics.prevalence_of(&only.name),
            _ => statistics.prevalence.filter(|_| statistics.class_prevalences.is_empty()),
        };
        let stated = |text: &str, value: Option<f64>, noun: &str| match value {
            Some(value) => format!("{text} at {} {noun}", stated_percent(value)),
            None => metric.label().to_owned(),
        };
        match (metric, own) {
            (Metric::AveragePrecision, _) if matches!(scope, Scope::Macro | Scope::Group(_)) => "mAP".into(),
            (Metric::AveragePrecision, _) => metric.label().into(),
            (_, Some(own)) => own,
            (Metric::PpvAtPrevalence, _) => stated("PPV", prevalence, "prevalence"),
            (Metric::NpvAtPrevalence, _) => stated("NPV", prevalence, "prevalence"),
            (Metric::FlaggedShareAtPrevalence, _) => stated("Share flagged", prevalence, "prevalence"),
            (Metric::MissesPer1000 | Metric::FalseAlarmsPer1000, _) => {
                stated(metric.label(), prevalence, "prevalence")
            }
            (Metric::PartialAuroc, _) => {
                let [from, to] = statistics.partial_auroc_range().map(stated_percent);
                format!("Partial AUROC, specificity {from} to {to}")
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

    pub(crate) fn headline_name(&self, headline: &Headline, scope: Scope) -> String {
        match (&headline.label, headline.complement) {
            (Some(label), true) => label.clone(),
            (None, true) => format!("1 - {}", headline.metric.label()),
            (_, false) => self.metric_name(headline.metric, scope),
        }
    }

    /// A name that says by itself what it is about: "Mean AUROC", "Sensitivity for Edema".
    pub(crate) fn qualified(&self, name: String, metric: Metric, scope: Scope) -> String {
        let is_top_label = metric.basis() == cxr_stats::MetricBasis::TopLabel;
        match scope {
            _ if self.is_binary() || is_top_label => name,
            Scope::Macro if matches!(metric, Metric::AveragePrecision | Metric::FailureRate) => name,
            Scope::Macro if metric.unit() == MetricUnit::Count => format!("{name}, all classes"),
            Scope::Macro if name.starts_with("1 - ") => format!("{name}, mean"),
            Scope::Macro => format!("Mean {}", in_sentence(&name)),
            Scope::Micro => format!("Pooled {}", in_sentence(&name)),
            Scope::Class(_) | Scope::Group(_) => format!("{name} for {}", self.scope_name(scope)),
        }
    }

    pub(crate) fn full_name(&self, metric: Metric, scope: Scope) -> String {
        self.qualified(self.metric_name(metric, scope), metric, scope)
    }

    pub(crate) fn model_names(&self, models: impl IntoIterator<Item = usize>) -> String {
        listed(&models.into_iter().map(|model| &self.models[model].name).collect::<Vec<_>>())
    }
}

/// Lowers an ordinary first word, and leaves AUROC, F1 and people's names alone.
pub(crate) fn in_sentence(name: &str) -> String {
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

pub(crate) fn rule_name(rule: DecisionRule) -> String {
    match rule {
        DecisionRule::Threshold { value } => format!("{} or more", threshold(value)),
        DecisionRule::Argmax => "likeliest answer".into(),
        DecisionRule::Given => "as given".into(),
        DecisionRule::Unset => "no threshold".into(),
    }
}

pub(crate) fn bound_words(bound: Bound) -> &'static str {
    match bound {
        Bound::AtLeast => "at least",
        Bound::AtMost => "at most",
    }
}

/// The cases that are counted when failed ones count in this way.
pub(crate) fn counting_name(failed_as: LabelPolicy) -> &'static str {
    match failed_as {
        LabelPolicy::LeaveOut => "the processed cases",
        LabelPolicy::Negative => "all cases (failed as negative)",
        LabelPolicy::Positive => "all cases (failed as positive)",
    }
}
