//! The figures of each period, over all of its cases.

use cxr_cohort::{Cohort, LabelPolicy};
use cxr_stats::monitoring::{Stream, StreamClass};
use cxr_stats::{ClassSample, Estimate, Metric, Sample, Scope, Share, StatsSettings, analyse};

use super::result::{PeriodFigure, PeriodResult};
use crate::protocol::Protocol;
use crate::scoring::models::Model;
use crate::scoring::scores::ClassScores;

pub(super) const FLAGGED_ANY: &str = "flagged_any_share";
pub(super) const QUARTILES: [&str; 3] = ["score_lower_quartile", "score_median", "score_upper_quartile"];

/// The cases of one period, sorted by patient.
#[derive(Clone, Default)]
pub(super) struct PeriodCases {
    pub cases: Vec<usize>,
    /// Whether it has enough patients, and enough with a label.
    pub is_shown: bool,
    pub shows_truth: bool,
    labelled: Vec<usize>,
}

impl PeriodCases {
    pub fn all(cohort: &Cohort, places: &[Option<u32>], count: usize, smallest: u32) -> Vec<Self> {
        let (mut periods, mut has_label) = (vec![Self::default(); count], vec![false; places.len()]);
        for truth in &cohort.truth {
            has_label.iter_mut().zip(truth).for_each(|(has, label)| *has |= label.is_some());
        }
        for (case, place) in
            places.iter().enumerate().filter_map(|(case, place)| Some((case, (*place)? as usize)))
        {
            periods[place].cases.push(case);
            periods[place].labelled.extend(has_label[case].then_some(case));
        }
        let are_enough = |cases: &[usize]| numbered(&cohort.patients, cases).1 >= smallest.max(1) as usize;
        for period in &mut periods {
            (period.is_shown, period.shows_truth) = (are_enough(&period.cases), are_enough(&period.labelled));
        }
        periods
    }
}

/// The patients of some cases, numbered from 0, and how many they are.
fn numbered(patients: &[u32], cases: &[usize]) -> (Vec<u32>, usize) {
    let runs = cases.chunk_by(|&a, &b| patients[a] == patients[b]).zip(0..);
    let numbers: Vec<u32> = runs.flat_map(|(run, number)| std::iter::repeat_n(number, run.len())).collect();
    let count = numbers.last().map_or(0, |&last| last as usize + 1);
    (numbers, count)
}

pub(super) struct Measured<'a> {
    pub stream: &'a Stream<'a>,
    pub scores: &'a [&'a ClassScores],
    pub model: &'a Model,
    pub protocol: &'a Protocol,
}

impl Measured<'_> {
    pub fn period(&self, own: &PeriodCases, name: String) -> PeriodResult {
        let (cases, (patients, count)) = (&own.cases, numbered(self.stream.patients, &own.cases));
        let mut result = PeriodResult { name, cases: cases.len() as u32, ..PeriodResult::default() };
        result.patients = (own.is_shown || cases.is_empty()).then_some(count as u32);
        if !own.is_shown {
            return result;
        }
        result.labelled = own.labelled.len() as u32;
        let mut add = |class, key: &str, estimate| {
            result.figures.push(PeriodFigure { class, key: key.to_owned(), estimate })
        };
        let share = |mark: &dyn Fn(usize) -> Option<bool>| {
            Share::new(&patients, |at| mark(cases[at])).estimate(self.protocol.statistics.level)
        };
        let counts_failed = self.protocol.failed_as() != LabelPolicy::LeaveOut;
        let failure_rate = share(&|case| Some(self.stream.failed[case]));
        add(None, Metric::FailureRate.key(), failure_rate.clone());
        let (findings, mut flagged) = (&self.stream.classes[..self.model.findings], Vec::new());
        for (class, StreamClass { sample, scored }) in self.stream.classes.iter().enumerate() {
            let has_blanks = cases.iter().any(|&case| scored[case] == self.stream.failed[case]);
            let own_rate = if has_blanks { share(&|case| Some(!scored[case])) } else { failure_rate.clone() };
            add(Some(class), Metric::FailureRate.key(), own_rate);
            if let Some(calls) = sample.decision {
                let estimate = share(&|case| (scored[case] || counts_failed).then(|| calls[case]));
                flagged.extend(estimate.value.filter(|_| class < findings.len()));
                add(Some(class), Metric::FlaggedShare.key(), estimate);
            }
            let shown = self.scores[class].shown();
            let values =
                cases.iter().filter(|&&case| scored[case] && sample.rank.is_some()).map(|&case| shown[case]);
            for (key, estimate) in distribution(values.filter(|value| value.is_finite()).collect()) {
                add(Some(class), key, estimate);
            }
        }
        if !flagged.is_empty() {
            let is_flagged =
                |case: usize| findings.iter().any(|own| own.sample.decision.is_some_and(|calls| calls[case]));
            let any = share(&|case| (!self.stream.failed[case] || counts_failed).then(|| is_flagged(case)));
            let mean = plain(flagged.iter().sum::<f64>() / flagged.len() as f64, any.n as usize);
            add(None, Metric::FlaggedShare.key(), if findings.len() == 1 { any.clone() } else { mean });
            add(None, FLAGGED_ANY, any);
        }
        if own.shows_truth {
            self.against_truth(&own.labelled, &mut add);
        }
        result
    }

    /// The usual metrics, with the intervals that need no resample.
    fn against_truth(&self, cases: &[usize], add: &mut dyn FnMut(Option<usize>, &str, Estimate)) {
        fn those<T: Copy>(values: &[T], cases: &[usize]) -> Vec<T> {
            cases.iter().map(|&case| values[case]).collect()
        }
        let is_labelled = |class: &usize| {
            cases.iter().any(|&case| self.stream.classes[*class].sample.truth[case].is_some())
        };
        let labelled: Vec<usize> = (0..self.stream.classes.len()).filter(is_labelled).collect();
        let wholes = || labelled.iter().map(|&class| self.stream.classes[class].sample);
        let cut = |whole: ClassSample| {
            let [rank, probability] =
                [whole.rank, whole.probability].map(|values| Some(those(values?, cases)));
            (those(whole.truth, cases), rank, probability, whole.decision.map(|calls| those(calls, cases)))
        };
        let columns: Vec<_> = wholes().map(cut).collect();
        let classes =
            wholes().zip(&columns).map(|(whole, (truth, rank, probability, decision))| ClassSample {
                truth,
                rank: rank.as_deref(),
                probability: probability.as_deref(),
                decision: decision.as_deref(),
                ..whole
            });
        let (patients, patient_count) = numbered(self.stream.patients, cases);
        let sample =
            Sample { patients: &patients, patient_count, classes: classes.collect(), exclusive: false };
        let apart = self.protocol.decide.any.keys().cloned().collect();
        let analysis =
            analyse(&sample, &[], &StatsSettings { resamples: 0, apart, ..self.protocol.statistics.clone() });
        let scopes = labelled.iter().enumerate().map(|(at, &class)| (Some(class), Scope::Class(at)));
        // These are given over all cases, and not only the labelled ones.
        let is_own = |metric: &Metric| {
            ![Metric::FailureRate, Metric::FlaggedShare, Metric::ClearedShare].contains(metric)
        };
        for (class, scope) in scopes.chain((self.stream.classes.len() > 1).then_some((None, Scope::Macro))) {
            for metric in Metric::ALL.into_iter().filter(is_own) {
                analysis
                    .estimate(scope, metric)
                    .into_iter()
                    .for_each(|estimate| add(class, metric.key(), estimate));
            }
        }
    }
}

pub(super) fn plain(value: f64, count: usize) -> Estimate {
    Estimate { value: Some(value), n: count as u32, ..Estimate::default() }
}

/// The mean and the quartiles, which are interpolated as NumPy's are.
fn distribution(mut values: Vec<f64>) -> Vec<(&'static str, Estimate)> {
    let count = values.len();
    if count == 0 {
        return Vec::new();
    }
    let mut figures =
        vec![("score_mean", plain(values.iter().map(|value| value / count as f64).sum(), count))];
    for (key, quarter) in QUARTILES.into_iter().zip(1..) {
        let (at, rest) = ((count - 1) * quarter / 4, ((count - 1) * quarter % 4) as f64 / 4.0);
        let (_, &mut below, higher) = values.select_nth_unstable_by(at, f64::total_cmp);
        let above = higher.iter().copied().reduce(f64::min).unwrap_or(below);
        figures.push((
            key,
            plain(if below == above { below } else { below * (1.0 - rest) + above * rest }, count),
        ));
    }
    figures
}
