//! A binary task: one class, all classes pooled, or "is the likeliest class the true one?".

use std::ops::Range;

use crate::note::Reason;
use crate::sample::{ClassSample, Sample};

/// The scored cases of one or more classes, taken as one binary problem.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub(crate) patients: &'a [u32],
    pub(crate) patient_count: usize,
    pub(crate) classes: &'a [ClassSample<'a>],
}

/// One scored case of one class.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    class: &'a ClassSample<'a>,
    pub(crate) index: usize,
    pub(crate) patient: u32,
    pub(crate) positive: bool,
}

impl Case<'_> {
    pub(crate) fn rank(self) -> f64 {
        self.class.rank.map_or(0.0, |ranks| ranks[self.index])
    }

    pub(crate) fn probability(self) -> f64 {
        self.class.probability.map_or(0.0, |probabilities| probabilities[self.index])
    }

    /// Its place among true negatives, false positives, false negatives and true positives.
    pub(crate) fn cell(self) -> usize {
        2 * usize::from(self.positive) + usize::from(self.called())
    }

    pub(crate) fn called(self) -> bool {
        self.class.decision.is_some_and(|decisions| decisions[self.index])
    }
}

impl<'a> Task<'a> {
    pub(crate) fn new(sample: &Sample<'a>, classes: &'a [ClassSample<'a>]) -> Task<'a> {
        Task { patients: sample.patients, patient_count: sample.patient_count, classes }
    }

    pub(crate) fn each_class(self) -> impl Iterator<Item = Task<'a>> {
        self.classes.chunks(1).map(move |classes| Task { classes, ..self })
    }

    /// Whether no patient has two cases.
    pub(crate) fn has_single_cases(self) -> bool {
        let next = self.patients.iter().skip(1);
        !self.patients.iter().zip(next).fold(false, |found, (one, next)| found | (one == next))
    }

    /// Each patient with the places of their cases, scored or not.
    pub(crate) fn by_patient(self) -> impl Iterator<Item = (u32, Range<usize>)> {
        let mut end = 0;
        self.patients.chunk_by(|a, b| a == b).map(move |run| {
            end += run.len();
            (run[0], end - run.len()..end)
        })
    }

    /// Visits every scored case, class by class.
    #[inline(always)]
    pub(crate) fn visit_all(self, mut visit: impl FnMut(Case<'a>)) {
        for class in self.classes {
            let cases = class.truth[..self.patients.len()].iter().zip(self.patients);
            for (index, (&truth, &patient)) in cases.enumerate() {
                if let Some(positive) = truth {
                    visit(Case { class, index, patient, positive });
                }
            }
        }
    }
}

/// What the top-label metrics are computed from, for the cases that are scored in every class.
pub(crate) struct TopLabel {
    right: Vec<Option<bool>>,
    in_commonest: Vec<Option<bool>>,
    confidence: Option<Vec<f64>>,
    always: Vec<bool>,
}

impl TopLabel {
    /// Of equally likely classes the first is taken.
    pub(crate) fn new(sample: &Sample, weights: Option<&[f64]>) -> Result<TopLabel, Reason> {
        let classes = &sample.classes;
        let cases = sample.patients.len();
        let calibrated = classes.iter().all(|class| class.probability.is_some());
        let score =
            |class: &ClassSample, case: usize| match (class.probability.or(class.rank), class.decision) {
                (Some(scores), _) => scores[case],
                (None, decisions) => f64::from(decisions.is_some_and(|decisions| decisions[case])),
            };
        let scored: Vec<usize> =
            (0..cases).filter(|&case| classes.iter().all(|class| class.truth[case].is_some())).collect();
        let commonest = first_best(classes, |class| {
            let own = scored.iter().filter(|&&case| class.truth[case] == Some(true));
            own.fold(0.0, |sum, &case| sum + weights.map_or(1.0, |weights| weights[case]))
        });

        let (mut right, mut in_commonest, mut confidence) =
            (vec![None; cases], vec![None; cases], vec![0.0; cases]);
        for case in scored {
            let top = first_best(classes, |class| score(class, case));
            confidence[case] = score(top, case);
            let unseen = 1.0 - classes.iter().map(|class| score(class, case)).sum::<f64>();
            if (calibrated || top.rank.is_none()) && unseen > confidence[case] {
                return Err(Reason::UnseenOutput);
            }
            (right[case], in_commonest[case]) = (top.truth[case], commonest.truth[case]);
        }
        Ok(TopLabel {
            right,
            in_commonest,
            confidence: calibrated.then_some(confidence),
            always: vec![true; cases],
        })
    }

    /// A class whose accuracy and ECE are the top-label ones.
    pub(crate) fn model(&self) -> ClassSample<'_> {
        ClassSample {
            name: "top label",
            truth: &self.right,
            rank: None,
            probability: self.confidence.as_deref(),
            decision: Some(&self.always),
            threshold: None,
        }
    }

    /// A class whose accuracy is that of always naming the commonest class.
    pub(crate) fn baseline(&self) -> ClassSample<'_> {
        ClassSample { truth: &self.in_commonest, probability: None, ..self.model() }
    }
}

fn first_best<'a>(
    classes: &'a [ClassSample<'a>],
    score: impl Fn(&ClassSample) -> f64,
) -> &'a ClassSample<'a> {
    classes[1..].iter().fold(&classes[0], |best, class| if score(class) > score(best) { class } else { best })
}
