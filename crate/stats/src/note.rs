//! What is said beside a number, as values, and their wording.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

macro_rules! reasons {
    ($($name:ident $words:literal;)*) => {
        /// Why a number or its interval cannot be given.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
        #[serde(rename_all = "snake_case")]
        pub enum Reason {
            $(#[doc = $words] $name,)*
        }

        impl Reason {
            /// The reason as it reads in a note.
            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$name => $words,)*
                }
            }
        }
    };
}

reasons! {
    NoCases "no cases";
    NoClasses "no classes";
    NoPositives "no positive cases";
    NoNegatives "no negative cases";
    NoPositiveCalls "no case was called positive";
    NoNegativeCalls "no case was called negative";
    NoFalsePositives "infinite, as there are no false positives";
    NoTrueNegatives "infinite, as there are no true negatives";
    NoThreshold "no threshold was set";
    NoProbabilityThreshold "no threshold was set on the probabilities";
    ThresholdsDiffer "the classes have different thresholds";
    ThresholdTooHigh "the threshold is not below 1";
    NoPrevalence "no prevalence was stated for it";
    OnlyScored "a sample holds only the cases that have a score";
    NoRanks "yes/no answers cannot be ranked";
    NotProbabilities "the scores are not probabilities";
    AllCertain "every probability is 0 or 1";
    NoOverlap "the probabilities of positive and negative cases do not overlap, so no slope fits";
    NoFit "the fit did not converge";
    FitNotResampled "the fit is not repeated in the resamples";
    UnseenOutput "an output without a truth column may be the likeliest";
    EveryClass "undefined for every class";
    EveryRun "undefined in every run";
    OneRun "only one run";
    SmallClass "fewer than 5 positive or 5 negative patients";
    SmallClasses "no class has 5 positive and 5 negative patients";
    TooFewToCompare "fewer than 5 patients are positive, or fewer than 5 negative";
    NotResampled "it needs resamples";
    FewUsableResamples "fewer than 20 usable resamples";
    NoFiniteEnd "it has no finite end";
    NoVariation "these cases show no variation, which is not certainty";
    Separated "these cases separate perfectly, which is not certainty";
    OneHasNone "one of the two values has none";
    CountsRead "a count of the cases read says nothing of their population";
    EceGrows "ECE is higher in smaller groups, so groups are not compared on it";
}

/// Why a value or an interval is missing, or what to beware of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Note {
    Because(Reason),
    NoInterval(Reason),
    Exploratory,
    /// Only in evaluations saved with intervals that did not allow for uneven patients.
    UnevenPatients,
    AlwaysOne,
    PercentileEce,
    PercentileMissedEce,
    PerfectAuroc,
    MovedProbabilities {
        count: usize,
    },
    UndefinedResamples {
        undefined: usize,
        drawn: usize,
    },
    FewResamples {
        drawn: usize,
    },
    SumOverClasses,
    SomeClasses {
        counted: usize,
        all: usize,
    },
    /// Classes without positives that enter mAP as 0.
    EmptyClasses {
        count: usize,
    },
    /// Classes where the metric is undefined, which enter a mean as the benchmark's recipe has them.
    RecipeClasses {
        count: usize,
    },
    RecipeRuns {
        count: usize,
    },
    SmallClasses {
        names: Vec<String>,
        more: usize,
    },
    DifferentClasses,
    SharedClasses {
        count: usize,
    },
    SharedCases {
        count: usize,
    },
    Runs {
        counted: usize,
        all: usize,
    },
    CountOverRuns {
        all: usize,
    },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const RECIPE: &str = "which the benchmark's recipe fills in";
        match self {
            Self::Because(reason) => f.write_str(reason.text()),
            Self::NoInterval(reason) => write!(f, "no interval: {}", reason.text()),
            Self::Exploratory => write!(f, "exploratory: the threshold was chosen on these cases"),
            Self::UnevenPatients => {
                write!(f, "a few patients hold many of these cases, so the interval may be too narrow")
            }
            Self::AlwaysOne => write!(f, "1 for any model, as there are no negative cases"),
            Self::PercentileEce => write!(f, "the percentile interval of ECE tends to sit too high"),
            Self::PercentileMissedEce => write!(f, "the percentile interval missed this estimate"),
            Self::PerfectAuroc => {
                write!(f, "an AUROC of 0 or 1 adds no variance, so the test may be too eager")
            }
            Self::MovedProbabilities { count } => {
                write!(f, "probabilities of exactly 0 or 1 ({count}) were moved to the nearest other")
            }
            Self::UndefinedResamples { undefined, drawn } => {
                write!(f, "undefined in {undefined} of {drawn} resamples, which were left out")
            }
            Self::FewResamples { drawn } => write!(f, "rough, from only {drawn} resamples"),
            Self::SumOverClasses => write!(f, "the sum over classes"),
            Self::SomeClasses { counted, all } => {
                write!(f, "{counted} of {all} classes; undefined for the rest")
            }
            Self::EmptyClasses { count: 1 } => write!(f, "1 class without positives counts as 0"),
            Self::EmptyClasses { count } => write!(f, "{count} classes without positives count as 0"),
            Self::RecipeClasses { count } => write!(f, "undefined for {count} of the classes, {RECIPE}"),
            Self::RecipeRuns { count } => write!(f, "undefined in {count} of the runs, {RECIPE}"),
            Self::SmallClasses { names, more } => {
                write!(f, "includes classes with fewer than 5 patients on a side: {}", names.join(", "))?;
                if *more > 0 { write!(f, " and {more} more") } else { Ok(()) }
            }
            Self::DifferentClasses => write!(f, "the two means are over different classes"),
            Self::SharedClasses { count } => write!(f, "over the classes that both have ({count})"),
            Self::SharedCases { count } => write!(f, "on the cases that both scored ({count})"),
            Self::Runs { counted, all } if counted < all => {
                write!(f, "mean of the {counted} of {all} runs that define it")
            }
            Self::Runs { all, .. } => write!(f, "mean of {all} runs"),
            Self::CountOverRuns { all } => write!(f, "mean count in {all} runs"),
        }
    }
}

/// Notes as one line, if there are any.
pub(crate) fn worded(notes: &[Note]) -> Option<String> {
    (!notes.is_empty()).then(|| notes.iter().map(Note::to_string).collect::<Vec<_>>().join("; "))
}
