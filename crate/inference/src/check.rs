//! The check that optimising a model has not changed its numbers.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The form in which a model's graph is run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum GraphForm {
    /// After our rewrites and tract's. The default.
    #[default]
    Optimised,
    /// Step by step as the file has it, which is several times slower.
    Plain,
}

/// How the optimised graph compared with the plain one on one image.
///
/// A difference is the largest in any output, as a share of that output's largest value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum SelfCheck {
    /// They differ by no more than rounding explains.
    Agreed {
        /// The difference found.
        difference: f32,
        /// The most that was allowed.
        tolerance: f32,
    },
    /// They differ by more, so the plain graph is used.
    Differed {
        /// The difference found.
        difference: f32,
        /// The most that was allowed.
        tolerance: f32,
    },
    /// Only the plain graph gave numbers, so it is used.
    NotOptimised,
    /// The optimised graph is used without a check.
    Unchecked {
        /// Why there was nothing to compare it with.
        cause: CheckObstacle,
    },
}

/// Why the plain graph gave nothing to compare with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CheckObstacle {
    /// It needs too much memory.
    TooLarge,
    /// One of its steps failed.
    PlainFailed,
    /// None of its outputs for this image is a finite number.
    NotFinite,
}

impl SelfCheck {
    /// The form to run the model in.
    pub fn form(self) -> GraphForm {
        match self {
            Self::Agreed { .. } | Self::Unchecked { .. } => GraphForm::Optimised,
            Self::Differed { .. } | Self::NotOptimised => GraphForm::Plain,
        }
    }

    /// Compares the values of each output. Where the plain graph has no finite one, none is demanded.
    pub(crate) fn of<'a>(outputs: impl Iterator<Item = [&'a [f32]; 2]>, tolerance: f32) -> Self {
        let mut difference = None;
        for [plain, optimised] in outputs {
            let pairs = || plain.iter().zip(optimised).filter(|(plain, _)| plain.is_finite());
            if plain.len() != optimised.len() || pairs().any(|(_, optimised)| !optimised.is_finite()) {
                return Self::NotOptimised;
            }
            let largest = pairs().map(|(a, b)| a.abs().max(b.abs())).fold(f32::MIN_POSITIVE, f32::max);
            difference =
                pairs().map(|(a, b)| (a / largest - b / largest).abs()).chain(difference).reduce(f32::max);
        }
        match difference {
            None => Self::Unchecked { cause: CheckObstacle::NotFinite },
            Some(difference) if difference <= tolerance => Self::Agreed { difference, tolerance },
            Some(difference) => Self::Differed { difference, tolerance },
        }
    }
}

impl fmt::Display for SelfCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const PLAIN: &str = "The model was therefore run step by step as its file has it, which is slower.";
        match self {
            Self::Agreed { difference, tolerance } => write!(
                f,
                "On one image, the optimised model agreed with the model as its file has it: they differed by \
                 {difference:.1e} of the largest output, and {tolerance:.0e} is allowed."
            ),
            Self::Differed { difference, tolerance } => write!(
                f,
                "On one image, optimising the model changed its outputs by {difference:.1e} of the largest, and \
                 {tolerance:.0e} is allowed. {PLAIN}"
            ),
            Self::NotOptimised => write!(f, "The model could not be optimised. {PLAIN}"),
            Self::Unchecked { cause } => {
                let cause = match cause {
                    CheckObstacle::TooLarge => "needs too much memory",
                    CheckObstacle::PlainFailed => "failed on the first image",
                    CheckObstacle::NotFinite => "gave no finite number for the first image",
                };
                write!(f, "The optimised model could not be checked, as the model in its plain form {cause}.")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{CheckObstacle::NotFinite, SelfCheck, SelfCheck::*};

    #[test]
    fn each_outcome() {
        let (nan, tolerance) = (f32::NAN, 0.25);
        for (plain, optimised, expected) in [
            ([8.0, 1.0], [8.0, 2.0], Agreed { difference: 0.125, tolerance }),
            ([0.0, 0.0], [0.0, 0.0], Agreed { difference: 0.0, tolerance }),
            ([nan, 1.0], [nan, 1.0], Agreed { difference: 0.0, tolerance }),
            ([8.0, 1.0], [8.0, 5.0], Differed { difference: 0.5, tolerance }),
            ([0.0, 0.0], [0.0, 1e30], Differed { difference: 1.0, tolerance }),
            ([8.0, 1.0], [8.0, nan], NotOptimised),
            ([nan, nan], [8.0, 1.0], Unchecked { cause: NotFinite }),
        ] {
            assert_eq!(SelfCheck::of([[&plain[..], &optimised]].into_iter(), tolerance), expected);
        }
    }
}
