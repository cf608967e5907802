//! Readers' figures on one class, and a model's distance from them.

use cxr_cohort::readings::{Answer, AnswerScale, Finding};
use cxr_stats::readers::{Figure, Inference, matched, over_readers, over_readers_on_fixed_cases};
use cxr_stats::{
    Bound, ClassSample, Estimate, Metric, Reason, Sample, Scope, StatsSettings, Verdict, analyse, judge,
};

use super::result::{ModelGap, ReaderFigure};
use crate::protocol::Protocol;

/// What a reader is measured by, the leading one first.
pub(super) const METRICS: [Metric; 3] = [Metric::Auroc, Metric::Sensitivity, Metric::Specificity];
pub(super) const COUNTS: [Metric; 4] = [Metric::Tp, Metric::Fn, Metric::Fp, Metric::Tn];
pub(super) const MATCHED: [Metric; 2] = [Metric::SensitivityAtSpecificity, Metric::SpecificityAtSensitivity];

/// One reader's or one model's answers on a class. Either kind may be absent.
#[derive(Clone)]
pub(super) struct Answers {
    pub ratings: Option<Vec<Option<f64>>>,
    pub calls: Option<Vec<Option<bool>>>,
}

impl Answers {
    /// Those of each session.
    pub fn of(finding: &Finding, protocol: &Protocol) -> Vec<Self> {
        let cut = finding.as_yes_no(protocol.readers.positive_from, protocol.reading.uncertain);
        let of_session = |at: usize| Self {
            ratings: (finding.scale == AnswerScale::Ratings)
                .then(|| finding.answers[at].iter().map(|own| own.value()).collect()),
            calls: cut.as_ref().map(|cut| {
                cut.answers[at].iter().map(|&own| own.value().map(|_| own == Answer::YES)).collect()
            }),
        };
        (0..finding.answers.len()).map(of_session).collect()
    }

    pub fn has(&self, case: usize) -> bool {
        self.ratings.as_ref().is_some_and(|own| own[case].is_some())
            || self.calls.as_ref().is_some_and(|own| own[case].is_some())
    }

    /// Without the cases that another did not answer.
    pub fn shared_with(&self, other: &Self) -> Self {
        fn masked<T: Copy>(
            own: &Option<Vec<Option<T>>>,
            other: &Option<Vec<Option<T>>>,
        ) -> Option<Vec<Option<T>>> {
            Some(own.as_ref()?.iter().zip(other.as_ref()?).map(|(&own, other)| other.and(own)).collect())
        }
        Self { ratings: masked(&self.ratings, &other.ratings), calls: masked(&self.calls, &other.calls) }
    }
}

/// One class in one arm.
pub(super) struct Setting<'a> {
    pub class: usize,
    pub arm: usize,
    pub patients: &'a [u32],
    /// Blank for the cases that nobody read.
    pub truth: Vec<Option<bool>>,
    /// Each reader's number and answers.
    pub readers: Vec<(usize, Answers)>,
    pub protocol: &'a Protocol,
}

impl<'a> Setting<'a> {
    /// Leaves out the readers who answered no case that has a label.
    pub fn new(
        place: [usize; 2],
        patients: &'a [u32],
        truth: &[Option<bool>],
        mut readers: Vec<(usize, Answers)>,
        protocol: &'a Protocol,
    ) -> Self {
        readers.retain(|(_, own)| (0..truth.len()).any(|case| truth[case].is_some() && own.has(case)));
        let is_read = |case: usize| readers.iter().any(|(_, own)| own.has(case));
        let truth = truth.iter().enumerate().map(|(case, label)| label.filter(|_| is_read(case))).collect();
        Self { class: place[0], arm: place[1], patients, truth, readers, protocol }
    }

    /// `None` if these answers are not of the kind that the metric needs.
    pub fn figure(&self, answers: &Answers, metric: Metric) -> Option<Result<Figure, Reason>> {
        Some(match metric {
            Metric::Auroc => Figure::auroc(
                self.patients,
                &self.truth,
                answers.ratings.as_ref()?,
                self.protocol.readers.covariance,
            ),
            _ => Figure::share(
                self.patients,
                &self.truth,
                answers.calls.as_ref()?,
                metric == Metric::Sensitivity,
            ),
        })
    }

    /// Each reader's figures, measured as a model's are, and then the average reader's.
    pub fn figures(&self) -> Vec<ReaderFigure> {
        let (class, arm, level) = (self.class, self.arm, self.protocol.statistics.level);
        let mut figures = Vec::new();
        for (reader, answers) in &self.readers {
            let wanted = answers.ratings.iter().map(|_| Metric::Auroc);
            let wanted =
                wanted.chain(answers.calls.iter().flat_map(|_| METRICS[1..].iter().chain(&COUNTS).copied()));
            figures.extend(wanted.filter_map(|metric| {
                Some(ReaderFigure {
                    class,
                    arm,
                    reader: Some(*reader),
                    metric,
                    estimate: self.estimate(answers, metric)?,
                    freedom: None,
                })
            }));
        }
        for metric in METRICS.into_iter().filter(|_| self.readers.len() > 1) {
            let Some(own) = self
                .readers
                .iter()
                .map(|(_, own)| self.figure(own, metric))
                .collect::<Option<Result<Vec<_>, _>>>()
            else {
                continue;
            };
            let Inference { estimate, freedom, .. } =
                own.map_or_else(Inference::undefined, |own| over_readers(&own, level, (0.0, 1.0)));
            figures.push(ReaderFigure { class, arm, reader: None, metric, estimate, freedom });
        }
        figures
    }

    fn estimate(&self, answers: &Answers, metric: Metric) -> Option<Estimate> {
        let ratings = answers.ratings.as_ref().filter(|_| metric == Metric::Auroc);
        let calls = answers.calls.as_ref().filter(|_| metric != Metric::Auroc);
        let is_answered = |case: usize| {
            ratings.is_some_and(|own| own[case].is_some()) || calls.is_some_and(|own| own[case].is_some())
        };
        let truth: Vec<_> =
            self.truth.iter().enumerate().map(|(case, label)| label.filter(|_| is_answered(case))).collect();
        let rank: Option<Vec<f64>> =
            ratings.map(|own| own.iter().map(|rating| rating.unwrap_or(0.0)).collect());
        let decision: Option<Vec<bool>> =
            calls.map(|own| own.iter().map(|&call| call == Some(true)).collect());
        let class = ClassSample {
            name: "",
            truth: &truth,
            rank: rank.as_deref(),
            probability: None,
            decision: decision.as_deref(),
            threshold: None,
        };
        let patient_count = self.patients.last().map_or(0, |&last| last as usize + 1);
        let sample =
            Sample { patients: self.patients, patient_count, classes: vec![class], exclusive: false };
        let StatsSettings { level, auroc_interval, .. } = self.protocol.statistics;
        analyse(&sample, &[], &StatsSettings { level, auroc_interval, resamples: 0, ..Default::default() })
            .estimate(Scope::Class(0), metric)
    }

    /// `answers` are the model's, and cover every case that has truth here.
    pub fn gaps(&self, model: usize, answers: &Answers, settings: &StatsSettings) -> Vec<ModelGap> {
        let mut gaps = Vec::new();
        for metric in METRICS {
            let of_reader = |(_, own): &(usize, Answers)| {
                let (model, reader) =
                    (self.figure(&answers.shared_with(own), metric)?, self.figure(own, metric)?);
                Some(model.and_then(|model| {
                    let (figure, of_model) = (
                        model.minus(&reader?),
                        Estimate { value: Some(model.value), n: model.n, ..Default::default() },
                    );
                    Ok((
                        of_model,
                        over_readers(std::slice::from_ref(&figure), settings.level, (-1.0, 1.0)),
                        figure,
                    ))
                }))
            };
            if let Some(each) = self.readers.iter().map(of_reader).collect() {
                gaps.extend(self.over_readers(model, metric, each));
            }
        }
        let calls: Option<Vec<_>> = self.readers.iter().map(|(_, own)| own.calls.clone()).collect();
        if let (Some(ratings), Some(calls)) = (&answers.ratings, calls) {
            let rank: Vec<f64> = ratings.iter().map(|rating| rating.unwrap_or(0.0)).collect();
            let each = matched(self.patients, &self.truth, &rank, &calls, settings);
            for (at, metric) in MATCHED.into_iter().enumerate() {
                let each = each.iter().cloned().map(|own| {
                    own.map(|both| both[at].clone())
                        .map(|own| (own.model.estimate, own.difference, own.figure))
                });
                gaps.extend(self.over_readers(model, metric, each.collect()));
            }
        }
        gaps
    }

    /// From the model's estimate, the difference and its figure for each reader: their gaps, and the average one.
    fn over_readers(
        &self,
        model: usize,
        metric: Metric,
        each: Vec<Result<(Estimate, Inference, Figure), Reason>>,
    ) -> Vec<ModelGap> {
        let (class, arm, level) = (self.class, self.arm, self.protocol.statistics.level);
        let gap = |reader, of_model, difference| ModelGap {
            class,
            arm,
            model,
            reader,
            metric,
            of_model,
            difference,
            on_fixed_cases: None,
            non_inferior: None,
        };
        let undefined =
            |reader, reason| gap(reader, Inference::undefined(reason).estimate, Inference::undefined(reason));
        let of_reader =
            |((reader, _), own): (&(usize, _), &Result<(Estimate, Inference, _), Reason>)| match own {
                Ok((of_model, difference, _)) => gap(Some(*reader), of_model.clone(), difference.clone()),
                Err(reason) => undefined(Some(*reader), *reason),
            };
        let mut gaps: Vec<ModelGap> = self.readers.iter().zip(&each).map(of_reader).collect();
        let average = match each.into_iter().collect::<Result<Vec<_>, _>>() {
            Err(reason) => undefined(None, reason),
            Ok(each) if each.is_empty() => return gaps,
            Ok(each) => {
                let value = each
                    .iter()
                    .map(|own| own.0.value)
                    .sum::<Option<f64>>()
                    .map(|sum| sum / each.len() as f64);
                let figures: Vec<Figure> = each.iter().map(|own| own.2.clone()).collect();
                let difference = if let [only] = &each[..] {
                    only.1.clone()
                } else {
                    over_readers(&figures, level, (-1.0, 1.0))
                };
                ModelGap {
                    on_fixed_cases: (each.len() > 1).then(|| over_readers_on_fixed_cases(&figures, level)),
                    ..gap(
                        None,
                        Estimate { value, n: difference.estimate.n, ..Default::default() },
                        difference,
                    )
                }
            }
        };
        gaps.push(ModelGap {
            non_inferior: non_inferior(&average.difference, self.protocol.comparison.margin),
            ..average
        });
        gaps
    }
}

/// Whether the whole interval of a difference lies above minus the margin.
pub(super) fn non_inferior(difference: &Inference, margin: Option<f64>) -> Option<Verdict> {
    margin.map(|margin| judge(&difference.estimate, Bound::AtLeast, -margin).on_interval)
}
