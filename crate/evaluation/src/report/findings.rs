//! What a committee needs to know, line by line. In each line, the sentence that matters most comes first.

use cxr_cohort::ScoreKind;
use cxr_stats::{Metric, Scope};

use crate::analyses::agree::TruthMaking;
use crate::analyses::decide::result::Origin;
use crate::analyses::{decide, failures, subgroups};
use crate::present::Presentation;
use crate::present::number::{count, counted, listed, stated_percent, threshold};
use crate::present::terms::in_sentence;
use crate::results::{DecisionRule, Evaluation, ModelResult};

/// One line of the first page.
pub(super) struct Finding {
    pub label: &'static str,
    pub sentences: Vec<String>,
    /// The section that says it in full.
    pub section: &'static str,
}

/// One model of an evaluation.
pub(super) struct Findings<'a> {
    pub evaluation: &'a Evaluation,
    pub shown: &'a Presentation,
    pub at: usize,
}

/// What the user typed, as a sentence.
fn typed(text: &str) -> Option<String> {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    (!text.is_empty()).then(|| if text.ends_with(['.', '?', '!']) { text } else { text + "." })
}

fn finding(
    label: &'static str,
    section: &'static str,
    sentences: impl IntoIterator<Item = Option<String>>,
) -> Finding {
    let mut sentences: Vec<String> = sentences.into_iter().flatten().collect();
    if sentences.is_empty() {
        sentences.push("Not stated.".into());
    }
    Finding { label, sentences, section }
}

impl Findings<'_> {
    fn model(&self) -> &ModelResult {
        &self.evaluation.models[self.at]
    }

    /// What stands above the results.
    pub fn study(&self) -> Vec<Finding> {
        let (evaluation, plan) = (self.evaluation, &self.evaluation.protocol.report);
        let blinding = typed(&plan.blinding).map(|text| format!("Blinding: {text}"));
        let made = evaluation.truth_making.as_ref().map(TruthMaking::sentence);
        let mut truth = finding("Truth", "the appendix", [made, typed(&plan.reference_standard)]);
        truth.sentences.extend(blinding);
        let own = &self.shown.models[self.at];
        let result = match evaluation.leaderboard {
            Some(_) => {
                finding("Result", "Comparison of models", self.shown.comparison.iter().cloned().map(Some))
            }
            None => finding("Result", "Results", own.sentences.iter().take(2).cloned().map(Some)),
        };
        let mut lines = vec![
            finding("Purpose", "Study and cases", [typed(&plan.purpose)]),
            finding("Cases", "Study and cases", [Some(self.shown.cohort.clone()), typed(&plan.sampling)]),
            truth,
            self.threshold(),
        ];
        let says_more = evaluation.leaderboard.is_some() || (!own.by_finding && !own.sentences.is_empty());
        lines.extend(says_more.then_some(result));
        lines
    }

    /// What stands below them.
    pub fn consequences(&self) -> Vec<Finding> {
        vec![self.at_prevalence(), self.failures(), self.worst_subgroup()]
    }

    fn threshold(&self) -> Finding {
        let (evaluation, model) = (self.evaluation, self.model());
        let classes = evaluation.classes_in_order(model).into_iter();
        let rules: Vec<DecisionRule> = classes
            .filter(|&class| evaluation.cohort.classes[class].members.is_empty())
            .map(|class| model.classes[class].rule)
            .collect();
        let rule = match rules.first().copied().unwrap_or(DecisionRule::Unset) {
            first if rules.iter().any(|&rule| rule != first) => {
                "Each class has its own, given with its counts.".into()
            }
            DecisionRule::Threshold { value } => {
                format!("A score of {} or more is positive.", threshold(value))
            }
            DecisionRule::Argmax => "None: the likeliest answer is called.".into(),
            DecisionRule::Given if model.kind == ScoreKind::Decision => {
                "None: the answers are yes or no.".into()
            }
            DecisionRule::Given => "The calls are the file's own.".into(),
            DecisionRule::Unset => "None was set, so no case is called positive or negative.".to_owned(),
        };
        let stated = typed(&evaluation.protocol.report.threshold_origin);
        let standing = match evaluation.origin {
            _ if evaluation.protocol.decisions.exploratory => "It was chosen after seeing the results.",
            Some(Origin::ChosenHere) if !evaluation.protocol.decide.choose.is_empty() => {
                "It was chosen on these cases, so the figures at it are optimistic."
            }
            Some(Origin::LockedHere) => "It was locked on these very cases, so this is no test of it.",
            Some(Origin::Confirmation) => "It was locked beforehand, on other tables.",
            Some(Origin::Changed) => "It was changed after the protocol was locked.",
            _ if self.shown.models[self.at].awaits_choice => {
                "That is only the default, and does not suit this model."
            }
            _ if stated.is_none() && matches!(rules.first(), Some(DecisionRule::Threshold { .. })) => {
                "Its origin is not stated."
            }
            _ => "",
        };
        // All but the sentence on its standing, which the decision's own section opens with.
        let opening =
            decide::section::section(evaluation).and_then(|section| section.blocks.into_iter().next());
        let mut outcome = decide::section::sentences(evaluation, model);
        outcome.retain(|own| !matches!(&opening, Some(crate::Block::Paragraph { text }) if text == own));
        let first = format!("{rule} {standing}").trim_end().to_owned();
        finding(
            "Threshold",
            "the appendix",
            [Some(first), stated].into_iter().chain(outcome.into_iter().map(Some)),
        )
    }

    fn at_prevalence(&self) -> Finding {
        let (evaluation, model) = (self.evaluation, self.model());
        let expected = |class: usize| {
            evaluation.protocol.statistics.prevalence_of(&evaluation.cohort.classes[class].name)
        };
        let of_class = |class: usize| {
            let estimate =
                |metric| model.estimates.get(Scope::Class(class), metric).filter(|own| own.value.is_some());
            let written = |metric| Some(evaluation.style(metric).estimate(estimate(metric)?));
            let value = |metric| Some(evaluation.style(metric).value(estimate(metric)?));
            if !evaluation.is_binary() {
                return Some(format!(
                    "{} at {} prevalence: PPV {}; in 1,000, {} misses and {} false alarms.",
                    evaluation.cohort.classes[class].name,
                    stated_percent(expected(class)?),
                    value(Metric::PpvAtPrevalence).unwrap_or("undefined".into()),
                    value(Metric::MissesPer1000)?,
                    value(Metric::FalseAlarmsPer1000)?
                ));
            }
            Some(format!(
                "At {} prevalence, PPV would be {} and NPV {}, with {} misses and {} false alarms in 1,000 examinations.",
                stated_percent(expected(class)?),
                written(Metric::PpvAtPrevalence).unwrap_or("undefined".into()),
                written(Metric::NpvAtPrevalence).unwrap_or("undefined".into()),
                value(Metric::MissesPer1000)?,
                value(Metric::FalseAlarmsPer1000)?
            ))
        };
        let classes = evaluation.classes_in_order(model);
        let mut sentences: Vec<String> = classes.iter().filter_map(|&class| of_class(class)).collect();
        if sentences.is_empty() {
            sentences.push(if classes.iter().any(|&class| expected(class).is_some()) {
                "Without a sensitivity and a specificity, nothing can be said at the expected prevalence.".into()
            } else {
                "No expected prevalence was stated. PPV and NPV hold only where findings are as common as here.".into()
            });
        }
        Finding { label: "In practice", sentences, section: "Results" }
    }

    fn failures(&self) -> Finding {
        let (evaluation, model) = (self.evaluation, self.model());
        let own = failures::section::sentence(evaluation, model).unwrap_or_else(|| match model.failures {
            Some(_) => "No case failed outright, but some have no score for a class.".into(),
            None if evaluation.is_unchecked() => {
                "Not counted: the evaluation was saved by an earlier version.".into()
            }
            None => "None: every case that was scored had a usable answer.".into(),
        });
        let others = evaluation
            .models
            .iter()
            .enumerate()
            .filter(|(at, other)| *at != self.at && other.failures.is_some());
        let others = Some(others.count() as u32).filter(|&others| others > 0);
        let others = others.map(|others| {
            format!("{} failed cases.", counted(others, "other model has", "other models have"))
        });
        finding("Failures", "Failed studies", [Some(own), others])
    }

    fn worst_subgroup(&self) -> Finding {
        let evaluation = self.evaluation;
        let levels = evaluation.subgroups.iter().flat_map(|column| &column.levels);
        let gaps: usize = levels.map(|level| level.models[self.at].gaps.len()).sum();
        let mut sentences = subgroups::section::sentences(evaluation, self.at);
        if gaps > 0 {
            sentences.splice(
                ..sentences.len().min(1),
                [subgroups::section::gap_warning(evaluation, self.at, gaps as u32)],
            );
        } else if let Some(lowest) = self.lowest() {
            // The lowest of several groups is low by chance, so it never stands without the test.
            let test = if sentences.is_empty() { String::new() } else { sentences.remove(0) };
            sentences.insert(0, format!("{lowest} {test}").trim_end().into());
        }
        let hidden: Vec<&str> =
            evaluation.subgroups.iter().filter(|own| own.hidden > 0).map(|own| &*own.column).collect();
        sentences
            .extend((!hidden.is_empty()).then(|| format!("Small groups by {} are hidden.", listed(&hidden))));
        sentences.extend(sentences.is_empty().then(|| "No subgroups were analysed.".into()));
        Finding { label: "Worst subgroup", sentences, section: "Subgroups" }
    }

    /// The group that does worst on the commonest finding, among those large enough to tell.
    fn lowest(&self) -> Option<String> {
        let (evaluation, classes) = (self.evaluation, self.evaluation.classes_in_order(self.model()));
        let class =
            classes.into_iter().rev().max_by_key(|&class| evaluation.cohort.classes[class].positives)?;
        let scope = Scope::Class(class);
        let overall = |metric| self.model().estimates.get(scope, metric).filter(|own| own.value.is_some());
        let metric =
            [Metric::Sensitivity, Metric::Auroc].into_iter().find(|&metric| overall(metric).is_some())?;
        let groups = evaluation
            .subgroups
            .iter()
            .flat_map(|column| column.levels.iter().map(move |level| (column, level)));
        let valued = groups.filter_map(|(column, level)| {
            let own = Some(&level.models[self.at]).filter(|own| !own.too_small.contains(&class))?;
            let estimate = own.estimates.get(scope, metric)?;
            Some((estimate.value?, estimate, column, level))
        });
        let (_, estimate, column, level) = valued.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let style = evaluation.style(metric);
        Some(format!(
            "The lowest {} is {}, n = {}, where {} = {}, against {} in all.",
            in_sentence(&evaluation.full_name(metric, scope)),
            style.estimate(estimate),
            count(estimate.n),
            column.column,
            level.value,
            style.value(overall(metric)?)
        ))
    }
}
