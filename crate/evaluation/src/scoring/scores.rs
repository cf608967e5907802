//! One class's scores with their calls: thresholds, margins, and the cases that have no score.

use cxr_cohort::{LabelPolicy, PredictionSet, ScoreKind};
use cxr_stats::{ClassSample, logit, sigmoid};

use super::values::{Values, argmax};
use crate::protocol::EvenCall;
use crate::results::DecisionRule;

pub(crate) const DEFAULT_THRESHOLD: f64 = 0.5;
/// Log-odds beyond those of any probability but 0 and 1, which stand in for theirs where a margin is taken.
const FURTHEST_LOGIT: f64 = 800.0;

/// One class of one run, for every case of the cohort.
#[derive(Clone)]
pub(crate) struct ClassScores {
    values: Values,
    decision: Option<Vec<bool>>,
    pub rule: DecisionRule,
    /// The probability at which the rule turns, if it turns at one.
    turning_probability: Option<f64>,
    /// The cases without a usable score, ascending. They hold the lowest score, and are not called.
    pub gaps: Vec<usize>,
    /// The cases that the file does not list, which hold the same.
    pub unlisted: Vec<usize>,
    /// Where the probabilities were fitted to these cases: each one as it is without its own patient.
    held_out: Option<Vec<f64>>,
    /// The same scores with the gaps called positive, if the protocol counts them so.
    flagging_gaps: Option<Box<Self>>,
}

impl ClassScores {
    /// Every class of a set, with the threshold of each if one is set. A class that the set lacks gets `None`.
    pub fn of_set(
        mut set: PredictionSet,
        thresholds: &[Option<f64>],
        even_call: EvenCall,
    ) -> Vec<Option<Self>> {
        let (classes, winners) = (set.has_class.len(), set.exclusive.then(|| argmax(&set)));
        let of_class = |class: usize| {
            set.has_class[class]
                .then(|| Self::of_class(&mut set, class, thresholds[class], winners.as_deref(), even_call))
        };
        (0..classes).map(of_class).collect()
    }

    fn of_class(
        set: &mut PredictionSet,
        class: usize,
        threshold: Option<f64>,
        winners: Option<&[usize]>,
        even_call: EvenCall,
    ) -> Self {
        let output = set.class_output[class];
        let given = set.calls[class].take().filter(|_| threshold.is_none());
        let raw = &set.outputs[output].values;
        let is_whole = given.is_none()
            && raw.iter().all(|value| value.is_finite())
            && set.failures.iter().all(Option::is_none);
        let doubtful = 0..if is_whole { 0 } else { raw.len() };
        let unlisted: Vec<usize> = doubtful.clone().filter(|&case| raw[case] == f64::NEG_INFINITY).collect();
        let lacks_call =
            |case: usize| raw[case].is_finite() && given.as_ref().is_some_and(|given| given[case].is_none());
        let is_gap = |&case: &usize| {
            set.failures[case].is_some() || (set.present[case] && (raw[case].is_nan() || lacks_call(case)))
        };
        let gaps = doubtful.filter(is_gap).collect();

        let values = Values::of_class(set, class);
        let cut = |value: f64| Some(calls(values.shown(), value));
        let (rule, decision) = match (set.kind, threshold, given, winners) {
            (ScoreKind::Decision, ..) => (DecisionRule::Given, cut(DEFAULT_THRESHOLD)),
            (_, Some(value), ..) => (DecisionRule::Threshold { value }, cut(value)),
            (_, _, Some(given), _) => {
                (DecisionRule::Given, Some(given.iter().map(|&call| call == Some(true)).collect()))
            }
            (.., Some(winners)) => {
                (DecisionRule::Argmax, Some(winners.iter().map(|&won| won == output).collect()))
            }
            (ScoreKind::Score, ..) => (DecisionRule::Unset, None),
            _ if even_call == EvenCall::Negative => (DecisionRule::Argmax, cut(DEFAULT_THRESHOLD.next_up())),
            _ => (DecisionRule::Threshold { value: DEFAULT_THRESHOLD }, cut(DEFAULT_THRESHOLD)),
        };
        let turning_probability = values.probability().and(match rule {
            DecisionRule::Threshold { value } => Some(value),
            DecisionRule::Given => None,
            _ => (!set.exclusive || set.outputs.len() == 2).then_some(DEFAULT_THRESHOLD),
        });
        let mut scores = Self {
            values,
            decision,
            rule,
            turning_probability,
            gaps,
            unlisted,
            held_out: None,
            flagging_gaps: None,
        };
        scores.lower_absent();
        scores
    }

    /// The scores of "any of these findings": margins, unless the members are yes or no.
    pub fn combined(
        margins: Option<Vec<f64>>,
        decision: Option<Vec<bool>>,
        rule: DecisionRule,
        gaps: Vec<usize>,
    ) -> Self {
        let answers = || {
            Values::Decision(decision.iter().flatten().map(|&called| f64::from(u8::from(called))).collect())
        };
        let values = margins.map_or_else(answers, Values::Score);
        Self {
            values,
            decision,
            rule,
            turning_probability: None,
            gaps,
            unlisted: Vec::new(),
            held_out: None,
            flagging_gaps: None,
        }
    }

    fn lower_absent(&mut self) {
        self.fill(&[&self.gaps[..], &self.unlisted].concat(), false);
    }

    /// Takes new log-odds, in the same order, and makes the calls again. A vendor's own calls stay.
    pub fn recalibrate(&mut self, rank: Vec<f64>, held_out: Option<Vec<f64>>) {
        self.values = Values::of_log_odds(rank);
        self.held_out = held_out;
        if self.rule != DecisionRule::Given {
            self.decide(self.threshold(), calls(self.judged(), self.threshold()));
        }
    }

    /// Where the calls turn, or would.
    fn threshold(&self) -> f64 {
        match self.rule {
            DecisionRule::Threshold { value } => value,
            _ if self.is_probability() => DEFAULT_THRESHOLD,
            _ => 0.0,
        }
    }

    /// Sets a threshold that was chosen on the scores as they are shown.
    pub fn cut_at(&mut self, value: f64) {
        self.decide(value, calls(self.shown(), value));
    }

    /// The scores that calls are judged on: the held-out ones, if there are any.
    fn judged(&self) -> &[f64] {
        self.held_out.as_deref().unwrap_or(self.shown())
    }

    fn decide(&mut self, value: f64, decision: Vec<bool>) {
        (self.rule, self.turning_probability) =
            (DecisionRule::Threshold { value }, self.is_probability().then_some(value));
        self.decision = Some(decision);
        self.lower_absent();
    }

    /// The scores, with those of absent cases beyond any threshold.
    pub fn for_cutting(&self, failed_as: LabelPolicy) -> Vec<f64> {
        let mut values = self.shown().to_vec();
        let far = if failed_as == LabelPolicy::Positive { f64::INFINITY } else { f64::NEG_INFINITY };
        self.gaps.iter().for_each(|&case| values[case] = far);
        self.unlisted.iter().for_each(|&case| values[case] = f64::NEG_INFINITY);
        values
    }

    fn to_margin_scale(&self, value: f64) -> f64 {
        if self.is_probability() && value.is_finite() {
            logit(value).clamp(-FURTHEST_LOGIT, FURTHEST_LOGIT)
        } else {
            value
        }
    }

    /// How far each score lies above the threshold: in logits, for probabilities.
    pub fn margins(&self) -> Vec<f64> {
        let threshold = self.to_margin_scale(self.threshold());
        self.for_cutting(LabelPolicy::Negative)
            .into_iter()
            .map(|score| self.to_margin_scale(score) - threshold)
            .collect()
    }

    /// The threshold moved by a margin. Rounding moves no case across it.
    pub fn threshold_at_margin(&self, margin: f64) -> f64 {
        let moved = self.to_margin_scale(self.threshold()) + margin;
        let cases = self
            .margins()
            .into_iter()
            .zip(self.for_cutting(LabelPolicy::Negative))
            .filter(|(_, score)| score.is_finite());
        cases.fold(if self.is_probability() { sigmoid(moved) } else { moved }, |threshold, (own, score)| {
            if own >= margin { threshold.min(score) } else { threshold.max(score.next_up()) }
        })
    }

    fn fill(&mut self, cases: &[usize], called: bool) {
        self.values.fill(cases, called);
        self.held_out
            .iter_mut()
            .for_each(|own| cases.iter().for_each(|&case| own[case] = f64::from(u8::from(called))));
        if let Some(decision) = &mut self.decision {
            cases.iter().for_each(|&case| decision[case] = called);
        }
    }

    /// Prepares for failed cases to count as positive.
    pub fn flag_gaps(&mut self) {
        let mut flagging = self.clone();
        flagging.fill(&self.gaps, true);
        self.flagging_gaps = Some(Box::new(flagging));
    }

    /// The scores with failed cases counted in one way.
    pub fn counting(&self, failed_as: LabelPolicy) -> &Self {
        self.flagging_gaps.as_deref().filter(|_| failed_as == LabelPolicy::Positive).unwrap_or(self)
    }

    /// The calls at any threshold.
    pub fn calls_at(&self, threshold: f64, failed_as: LabelPolicy) -> Vec<bool> {
        let mut calls = calls(self.judged(), threshold);
        self.gaps.iter().for_each(|&case| calls[case] = failed_as == LabelPolicy::Positive);
        self.unlisted.iter().for_each(|&case| calls[case] = false);
        calls
    }

    pub fn sample<'a>(&'a self, name: &'a str, truth: &'a [Option<bool>]) -> ClassSample<'a> {
        ClassSample {
            name,
            truth,
            rank: self.rank(),
            probability: self.held_out.as_deref().or(self.values.probability()),
            decision: self.decision.as_deref(),
            threshold: self.turning_probability,
        }
    }

    /// What users see and thresholds apply to: the probability if there is one, else the file's number.
    pub fn shown(&self) -> &[f64] {
        self.values.shown()
    }

    pub fn is_probability(&self) -> bool {
        self.values.probability().is_some()
    }

    pub fn decision(&self) -> Option<&[bool]> {
        self.decision.as_deref()
    }

    /// `None` for yes or no.
    pub fn rank(&self) -> Option<&[f64]> {
        self.values.rank()
    }

    /// `None` unless the scores are probabilities.
    pub fn log_odds(&self) -> Option<Vec<f64>> {
        self.values.log_odds()
    }

    /// Moves a value from the scale of `rank` to that of `shown`.
    pub fn rank_as_shown(&self, rank: f64) -> f64 {
        self.values.rank_as_shown(rank)
    }
}

/// A score at or above the threshold is positive.
pub(crate) fn calls(scores: &[f64], threshold: f64) -> Vec<bool> {
    scores.iter().map(|&score| score >= threshold).collect()
}
