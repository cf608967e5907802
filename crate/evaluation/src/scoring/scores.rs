//! From a file's numbers to what each class is ranked by, its probability and its decision.

use cxr_cohort::{LabelPolicy, PredictionSet, ScoreKind};
use cxr_stats::{ClassSample, log_sum_exp, logit, sigmoid};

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

#[derive(Clone)]
enum Values {
    /// Probabilities that rank as they are.
    Probability(Vec<f64>),
    /// Probabilities, and a rank that is above 1 where rounding made them tie near 1.
    Saturated {
        rank: Vec<f64>,
        probability: Vec<f64>,
    },
    /// Log-odds, which stay apart where their probabilities tie.
    LogOdds {
        rank: Vec<f64>,
        probability: Vec<f64>,
    },
    Score(Vec<f64>),
    Decision(Vec<f64>),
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
        let calls = set.calls[class].take().filter(|_| threshold.is_none());
        let raw = &set.outputs[output].values;
        let unlisted: Vec<usize> = (0..raw.len()).filter(|&case| raw[case] == f64::NEG_INFINITY).collect();
        let lacks_call =
            |case: usize| raw[case].is_finite() && calls.as_ref().is_some_and(|calls| calls[case].is_none());
        let is_gap = |&case: &usize| {
            set.failures[case].is_some() || (set.present[case] && (raw[case].is_nan() || lacks_call(case)))
        };
        let gaps = (0..raw.len()).filter(is_gap).collect();

        let values = Values::of_class(set, class);
        let cut = |value: f64| Some(values.shown().iter().map(|&score| score >= value).collect::<Vec<_>>());
        let (rule, decision) = match (set.kind, threshold, calls, winners) {
            (ScoreKind::Decision, ..) => (DecisionRule::Given, cut(DEFAULT_THRESHOLD)),
            (_, Some(value), ..) => (DecisionRule::Threshold { value }, cut(value)),
            (_, _, Some(calls), _) => {
                (DecisionRule::Given, Some(calls.iter().map(|&call| call == Some(true)).collect()))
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

    /// `None` unless the scores are probabilities.
    pub fn log_odds(&self) -> Option<Vec<f64>> {
        match &self.values {
            Values::LogOdds { rank, .. } => Some(rank.clone()),
            Values::Probability(rank) | Values::Saturated { rank, .. } => {
                Some(rank.iter().map(|&own| if own > 1.0 { own - 1.0 } else { logit(own) }).collect())
            }
            Values::Score(_) | Values::Decision(_) => None,
        }
    }

    /// Takes new log-odds, in the same order, and makes the calls again. A vendor's own calls stay.
    pub fn recalibrate(&mut self, rank: Vec<f64>, held_out: Option<Vec<f64>>) {
        self.values = Values::LogOdds { probability: rank.iter().copied().map(sigmoid).collect(), rank };
        self.held_out = held_out;
        if self.rule != DecisionRule::Given {
            self.cut_at(self.threshold());
            self.decision = Some(self.calls_at(self.threshold(), LabelPolicy::Negative));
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

    pub fn cut_at(&mut self, value: f64) {
        (self.rule, self.turning_probability) =
            (DecisionRule::Threshold { value }, self.is_probability().then_some(value));
        self.decision = Some(self.shown().iter().map(|&score| score >= value).collect());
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
        let mut calls: Vec<bool> = self
            .held_out
            .as_deref()
            .unwrap_or(self.shown())
            .iter()
            .map(|&score| score >= threshold)
            .collect();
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

    pub fn rank(&self) -> Option<&[f64]> {
        match &self.values {
            Values::Probability(rank)
            | Values::Score(rank)
            | Values::Saturated { rank, .. }
            | Values::LogOdds { rank, .. } => Some(rank),
            Values::Decision(_) => None,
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

    /// Moves a value from the scale of `rank` to that of `shown`.
    pub fn rank_as_shown(&self, rank: f64) -> f64 {
        match self.values {
            Values::LogOdds { .. } => sigmoid(rank),
            Values::Saturated { .. } if rank > 1.0 => 1.0 - libm::exp(1.0 - rank),
            _ => rank,
        }
    }
}

impl Values {
    /// Gives some cases the highest or the lowest value there is.
    fn fill(&mut self, cases: &[usize], high: bool) {
        let (share, far) = (f64::from(u8::from(high)), if high { f64::INFINITY } else { f64::NEG_INFINITY });
        for &case in cases {
            match self {
                Self::Probability(values) | Self::Decision(values) => values[case] = share,
                Self::Score(values) => values[case] = far,
                Self::Saturated { rank, probability } => {
                    (rank[case], probability[case]) = (far.max(0.0), share)
                }
                Self::LogOdds { rank, probability } => (rank[case], probability[case]) = (far, share),
            }
        }
    }

    fn of_class(set: &mut PredictionSet, class: usize) -> Self {
        let output = set.class_output[class];
        let is_reader = |later: usize| set.has_class[later] && set.class_output[later] == output;
        let needed_again = set.exclusive || (class + 1..set.has_class.len()).any(is_reader);
        let held = &mut set.outputs[output].values;
        let raw = if needed_again { held.clone() } else { std::mem::take(held) };
        match set.kind {
            ScoreKind::Decision => Self::Decision(raw),
            ScoreKind::Score => Self::Score(raw),
            ScoreKind::Probability if set.exclusive => {
                Self::Saturated { rank: against_others(set, output, unsaturated), probability: raw }
            }
            ScoreKind::Probability => Self::Probability(raw),
            ScoreKind::Logit => {
                let rank = if set.exclusive { against_others(set, output, log_odds) } else { raw };
                Self::LogOdds { probability: rank.iter().copied().map(sigmoid).collect(), rank }
            }
        }
    }

    fn probability(&self) -> Option<&[f64]> {
        (!matches!(self, Self::Score(_) | Self::Decision(_))).then(|| self.shown())
    }

    fn shown(&self) -> &[f64] {
        match self {
            Self::Probability(shown) | Self::Score(shown) | Self::Decision(shown) => shown,
            Self::Saturated { probability, .. } | Self::LogOdds { probability, .. } => probability,
        }
    }
}

/// One output's probabilities, if the set has any.
pub(crate) fn probabilities(set: &PredictionSet, output: usize) -> Option<Vec<f64>> {
    let raw = &set.outputs[output].values;
    match set.kind {
        ScoreKind::Probability => Some(raw.iter().map(|&value| value.clamp(0.0, 1.0)).collect()),
        ScoreKind::Logit if set.exclusive => {
            Some(against_others(set, output, |own, others| sigmoid(log_odds(own, others))))
        }
        ScoreKind::Logit => Some(raw.iter().copied().map(sigmoid).collect()),
        ScoreKind::Score | ScoreKind::Decision => None,
    }
}

/// For each case, a function of one output and the others. Those are sorted, so that their order in the
/// file cannot change a sum's last digit and so break a tie.
fn against_others(set: &PredictionSet, output: usize, value: impl Fn(f64, &[f64]) -> f64) -> Vec<f64> {
    let mut others = Vec::with_capacity(set.outputs.len());
    (0..set.present.len())
        .map(|case| {
            others.clear();
            others.extend(set.outputs.iter().map(|other| other.values[case]));
            let own = others.swap_remove(output);
            others.sort_unstable_by(f64::total_cmp);
            value(own, &others)
        })
        .collect()
}

fn log_odds(own: f64, others: &[f64]) -> f64 {
    own - log_sum_exp(others)
}

/// Ranks as the log-odds do. Just below 1 a double cannot tell probabilities apart, but where the other
/// outputs account for the remainder exactly, they can. Elsewhere their rounding would only break true ties.
fn unsaturated(own: f64, others: &[f64]) -> f64 {
    let remainder: f64 = others.iter().sum();
    if own > 1.0 - 1e-9 && (remainder - (1.0 - own)).abs() <= 1e-15 {
        1.0 - libm::log(remainder)
    } else {
        own
    }
}

/// Each case's highest output. A tie goes to the first, except that in a binary task with two outputs it is
/// negative whichever comes first.
fn argmax(set: &PredictionSet) -> Vec<usize> {
    let scored = (0..set.has_class.len()).filter(|&class| set.has_class[class]);
    let favoured = match scored.map(|class| set.class_output[class]).collect::<Vec<_>>()[..] {
        [positive] if set.outputs.len() == 2 => 1 - positive,
        _ => 0,
    };
    let beats = |case: usize, a: usize, b: usize| set.outputs[a].values[case] > set.outputs[b].values[case];
    (0..set.present.len())
        .map(|case| {
            (0..set.outputs.len())
                .fold(favoured, |best, next| if beats(case, next, best) { next } else { best })
        })
        .collect()
}
