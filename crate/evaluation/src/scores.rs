//! From a file's numbers to what each class is ranked by, its probability and its decision.

use cxr_cohort::{PredictionSet, ScoreKind};
use cxr_stats::{ClassSample, log_sum_exp, sigmoid};

use crate::evaluation::DecisionRule;
use crate::protocol::EvenCall;

const DEFAULT_THRESHOLD: f64 = 0.5;

/// One class of one run, for every case of the cohort.
pub(crate) struct ClassScores {
    values: Values,
    decision: Option<Vec<bool>>,
    pub rule: DecisionRule,
    /// The probability at which the rule turns, if it turns at one.
    turning_probability: Option<f64>,
}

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
    /// Every class of a set, with the threshold of each if one is set.
    pub fn of_set(mut set: PredictionSet, thresholds: &[Option<f64>], even_call: EvenCall) -> Vec<Self> {
        let winners = set.exclusive.then(|| argmax(&set));
        let two_outputs = set.exclusive && set.outputs.len() == 2;
        (0..thresholds.len())
            .map(|class| {
                let output = set.class_output[class];
                let values = Values::of_class(&mut set, class);
                let shown = values.shown();
                let cut = |value: f64| shown.iter().map(|&score| score >= value).collect::<Vec<_>>();
                let (rule, decision) = match (set.kind, thresholds[class], &winners) {
                    (ScoreKind::Decision, ..) => (DecisionRule::Given, Some(cut(DEFAULT_THRESHOLD))),
                    (_, Some(value), _) => (DecisionRule::Threshold { value }, Some(cut(value))),
                    (_, None, Some(winners)) => {
                        (DecisionRule::Argmax, Some(winners.iter().map(|&won| won == output).collect()))
                    }
                    (ScoreKind::Score, None, None) => (DecisionRule::Unset, None),
                    (_, None, None) if even_call == EvenCall::Negative => {
                        (DecisionRule::Argmax, Some(cut(DEFAULT_THRESHOLD.next_up())))
                    }
                    (_, None, None) => {
                        (DecisionRule::Threshold { value: DEFAULT_THRESHOLD }, Some(cut(DEFAULT_THRESHOLD)))
                    }
                };
                let turning_probability = values.probability().and(match rule {
                    DecisionRule::Threshold { value } => Some(value),
                    _ => (two_outputs || !set.exclusive).then_some(DEFAULT_THRESHOLD),
                });
                Self { values, decision, rule, turning_probability }
            })
            .collect()
    }

    pub fn sample<'a>(&'a self, name: &'a str, truth: &'a [Option<bool>]) -> ClassSample<'a> {
        ClassSample {
            name,
            truth,
            rank: self.rank(),
            probability: self.values.probability(),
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
    fn of_class(set: &mut PredictionSet, class: usize) -> Self {
        let output = set.class_output[class];
        let needed_again = set.exclusive || set.class_output[class + 1..].contains(&output);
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
        ScoreKind::Probability => Some(raw.clone()),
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
    let favoured = match set.class_output[..] {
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
