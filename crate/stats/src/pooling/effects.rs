//! One site's figure as a logit with its variance.

use crate::distribution::normal_critical;
use crate::estimate::{Ends, Estimate};
use crate::intervals::proportion::wilson;
use crate::scale::{logit, sigmoid};

#[derive(Clone, Copy, Debug)]
pub(super) struct Effect {
    pub logit: f64,
    pub variance: f64,
}

/// What is taken for a number that is known only as a range.
#[derive(Clone, Copy, Debug)]
pub(super) enum Guess {
    Worst,
    Middle,
    Best,
}

impl Guess {
    fn between(self, worst: f64, best: f64) -> f64 {
        match self {
            Self::Worst => worst,
            Self::Middle => (worst + best) / 2.0,
            Self::Best => best,
        }
    }
}

/// A site's sensitivity or specificity. Each count is given as its least and its most.
#[derive(Clone, Copy, Debug)]
pub struct SiteShare {
    pub right: (f64, f64),
    pub wrong: (f64, f64),
    /// How many of these cases are worth one independent case.
    pub design_effect: f64,
}

impl SiteShare {
    pub fn is_exact(&self) -> bool {
        self.right.0 == self.right.1 && self.wrong.0 == self.wrong.1
    }

    /// The independent cases that it is worth, with each range at its middle.
    pub fn size(&self) -> f64 {
        self.counts(Guess::Middle).iter().sum()
    }

    /// The least and the most that the share can be.
    pub fn extremes(&self) -> Ends {
        (self.share(Guess::Worst), self.share(Guess::Best))
    }

    /// Wilson's interval on the effective size, from that of the least share to that of the most.
    pub fn interval(&self, level: f64) -> Ends {
        let ends = |guess| wilson(self.share(guess), self.counts(guess).iter().sum(), normal_critical(level));
        (ends(Guess::Worst).0, ends(Guess::Best).1)
    }

    fn counted(&self, guess: Guess) -> [f64; 2] {
        [guess.between(self.right.0, self.right.1), guess.between(self.wrong.1, self.wrong.0)]
    }

    fn share(&self, guess: Guess) -> f64 {
        let [right, wrong] = self.counted(guess);
        right / (right + wrong)
    }

    fn counts(&self, guess: Guess) -> [f64; 2] {
        self.counted(guess).map(|count| count / self.design_effect)
    }

    pub(super) fn has_zero(&self, guess: Guess) -> bool {
        self.counts(guess).contains(&0.0)
    }

    pub(super) fn effect(&self, guess: Guess, added: f64) -> Effect {
        let [right, wrong] = self.counts(guess).map(|count| count + added);
        Effect { logit: libm::log(right / wrong), variance: 1.0 / right + 1.0 / wrong }
    }
}

/// The number of independent cases whose Wilson interval reaches as far towards one half as this share's does.
/// Unlike a standard error, that is known at 0 and 1 too, and holds whatever widened the interval.
pub fn effective_size(share: &Estimate, level: f64) -> Option<f64> {
    let (value, z) = (share.value?, normal_critical(level));
    let end = if value >= 0.5 { share.lower? } else { share.upper? };
    Some(z * z * end * (1.0 - end) / ((value - end) * (value - end))).filter(|size| size.is_normal())
}

/// A site's AUROC.
#[derive(Clone, Copy, Debug)]
pub struct SiteAuroc {
    /// The least and the most that it can be, never 0 or 1.
    ends: Ends,
    /// Of its logit.
    variance: f64,
}

impl SiteAuroc {
    /// From a standard error on the AUROC's own scale. `None` where the logit has none.
    pub fn with_error(ends: Ends, error: f64) -> Option<Self> {
        let middle = Guess::Middle.between(ends.0, ends.1);
        let error = error / (middle * (1.0 - middle));
        (error * error).is_normal().then(|| Self { ends: inside(ends), variance: error * error })
    }

    /// From the effective numbers of positive and negative cases, by Newcombe's approximation (Stat Med 2006).
    /// At 0 or 1, half a case of the smaller side counts as ranked the other way.
    pub fn from_sizes(ends: Ends, positives: f64, negatives: f64) -> Self {
        let half_case = 0.5 / (positives.min(negatives) + 1.0);
        let ends = match Guess::Middle.between(ends.0, ends.1) {
            0.0 => (half_case, half_case),
            1.0 => (1.0 - half_case, 1.0 - half_case),
            _ => ends,
        };
        let (c, others) = (Guess::Middle.between(ends.0, ends.1), (positives + negatives) / 2.0 - 1.0);
        let spread = 1.0 + others.max(0.0) * ((1.0 - c) / (2.0 - c) + c / (1.0 + c));
        Self { ends: inside(ends), variance: spread / (positives * negatives * c * (1.0 - c)) }
    }

    /// The standard error, on the AUROC's own scale, that a published 95% interval implies for the logit.
    pub fn error_from_interval(auroc: f64, (lower, upper): Ends) -> f64 {
        let half_width = match (lower > 0.0, upper < 1.0) {
            (true, true) => (logit(upper) - logit(lower)) / 2.0,
            (true, false) => logit(auroc) - logit(lower),
            (false, _) => logit(upper) - logit(auroc),
        };
        half_width / normal_critical(0.95) * auroc * (1.0 - auroc)
    }

    /// The normal interval on the logit scale.
    pub fn interval(&self, level: f64) -> Ends {
        let half_width = normal_critical(level) * self.variance.sqrt();
        (sigmoid(logit(self.ends.0) - half_width), sigmoid(logit(self.ends.1) + half_width))
    }

    pub(super) fn effect(&self, guess: Guess) -> Effect {
        Effect { logit: logit(guess.between(self.ends.0, self.ends.1)), variance: self.variance }
    }
}

/// Moves an end that is 0 or 1 a tenth of the range inwards, where it has a logit.
fn inside((least, most): Ends) -> Ends {
    let step = (most - least) / 10.0;
    (if least == 0.0 { step } else { least }, if most == 1.0 { 1.0 - step } else { most })
}
