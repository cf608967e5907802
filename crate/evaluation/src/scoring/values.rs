//! From a file's numbers to what each class is ranked by, and its probability.

use cxr_cohort::{PredictionSet, ScoreKind};
use cxr_stats::{log_sum_exp, logit, sigmoid};

/// One class's numbers, for every case.
#[derive(Clone)]
pub(super) enum Values {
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

impl Values {
    pub fn of_log_odds(rank: Vec<f64>) -> Self {
        Self::LogOdds { probability: rank.iter().copied().map(sigmoid).collect(), rank }
    }

    pub fn log_odds(&self) -> Option<Vec<f64>> {
        match self {
            Self::LogOdds { rank, .. } => Some(rank.clone()),
            Self::Probability(rank) | Self::Saturated { rank, .. } => {
                Some(rank.iter().map(|&own| if own > 1.0 { own - 1.0 } else { logit(own) }).collect())
            }
            Self::Score(_) | Self::Decision(_) => None,
        }
    }

    pub fn rank(&self) -> Option<&[f64]> {
        match self {
            Self::Probability(rank)
            | Self::Score(rank)
            | Self::Saturated { rank, .. }
            | Self::LogOdds { rank, .. } => Some(rank),
            Self::Decision(_) => None,
        }
    }

    pub fn rank_as_shown(&self, rank: f64) -> f64 {
        match self {
            Self::LogOdds { .. } => sigmoid(rank),
            Self::Saturated { .. } if rank > 1.0 => 1.0 - libm::exp(1.0 - rank),
            _ => rank,
        }
    }

    /// Gives some cases the highest or the lowest value there is.
    pub fn fill(&mut self, cases: &[usize], high: bool) {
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

    pub fn of_class(set: &mut PredictionSet, class: usize) -> Self {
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
                Self::of_log_odds(if set.exclusive { against_others(set, output, log_odds) } else { raw })
            }
        }
    }

    pub fn probability(&self) -> Option<&[f64]> {
        (!matches!(self, Self::Score(_) | Self::Decision(_))).then(|| self.shown())
    }

    pub fn shown(&self) -> &[f64] {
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
pub(super) fn argmax(set: &PredictionSet) -> Vec<usize> {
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
