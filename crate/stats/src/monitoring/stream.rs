//! From a model's cases over time to all of its charts.

use serde::{Deserialize, Serialize};

use super::cause::{self, Breakdown};
use super::chart::{ControlChart, Design, Peers};
use super::tally::{Tally, dispersion};
use crate::sample::ClassSample;

/// The most scores of the baseline that later ones are ranked among.
const MOST_MARKS: usize = 1_024;
/// Most changes show first in the level of the scores, so its chart gets this many shares of the false alarms.
const LEVEL_WEIGHT: f64 = 3.0;

/// A model's cases. Every slice has one entry for each case, sorted by patient.
#[derive(Clone, Debug)]
pub struct Stream<'a> {
    pub patients: &'a [u32],
    /// `None` leaves the case out.
    pub periods: &'a [Option<u32>],
    pub period_count: usize,
    /// Whether the case has no score at all.
    pub failed: &'a [bool],
    pub classes: Vec<StreamClass<'a>>,
    /// What describes the cases: scanner, site, view and the like.
    pub columns: Vec<Column<'a>>,
}

/// One class of a [`Stream`]. Its truth may be `None` for any case, or for all.
#[derive(Clone, Copy, Debug)]
pub struct StreamClass<'a> {
    pub sample: ClassSample<'a>,
    /// Whether the case has a score for this class.
    pub scored: &'a [bool],
}

/// Each case's level in a column. One at or beyond `levels` stands for a blank, and takes no part.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    pub levels: usize,
    pub of_case: &'a [usize],
}

impl Column<'_> {
    fn level(&self, case: usize) -> Option<usize> {
        Some(self.of_case[case]).filter(|&level| level < self.levels)
    }
}

/// What a chart follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    FailureRate,
    /// Among the cases that did not fail, the share without a score for one class.
    BlankRate,
    Sensitivity,
    Specificity,
    FlaggedShare,
    /// The mean share of the baseline's scores that lie below a case's.
    ScorePercentile,
    /// The same among positive cases.
    PositivePercentile,
    /// The mean distance of that share from one half, doubled.
    ScoreSpread,
    /// The share of one level of a column.
    Mix {
        column: usize,
        level: usize,
    },
}

/// A chart, with what it is of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watched {
    pub measure: Measure,
    pub class: Option<usize>,
    pub chart: ControlChart,
}

/// A case's value on a chart, if it has one.
type Values<'a> = &'a dyn Fn(usize) -> Option<f64>;

/// Every chart of a stream. The chance of a false alarm is shared among them, a column counting as one.
pub fn watch(stream: &Stream, design: &Design) -> Vec<Watched> {
    let visits = Visits::new(stream);
    let mut series: Vec<(Measure, Option<usize>, Vec<Tally>)> = Vec::new();
    for class in [None].into_iter().chain((0..stream.classes.len()).map(Some)) {
        stream.each_measure(class, design, &mut |measure, values| {
            let periods = visits.tally(values);
            let is_wanted =
                |own: &Tally| if measure == Measure::BlankRate { own.sum > 0.0 } else { !own.is_empty() };
            if periods.iter().any(is_wanted) {
                series.push((measure, class, periods));
            }
        });
    }
    let weight = |measure: Measure| if measure == Measure::ScorePercentile { LEVEL_WEIGHT } else { 1.0 };
    let share = 1.0 / (series.iter().map(|own| weight(own.0)).sum::<f64>() + stream.columns.len() as f64);
    let dispersions: Vec<f64> = series
        .iter()
        .map(|(.., periods)| dispersion(periods[design.baseline.clone()].iter().copied()).0)
        .collect();
    let chart = |(measure, class, periods): &(Measure, Option<usize>, Vec<Tally>)| {
        let alike =
            || series.iter().zip(&dispersions).filter(|(other, _)| other.0 == *measure).map(|(_, own)| own);
        let count = alike().count() - 1;
        let dispersion = if count == 0 { 1.0 } else { alike().sum::<f64>() / (count + 1) as f64 };
        let chart = ControlChart::new(periods, design, share * weight(*measure), Peers { count, dispersion });
        Watched { measure: *measure, class: *class, chart }
    };
    let mut charts: Vec<Watched> = series.iter().map(chart).collect();

    let is_raised = |own: &Watched| !own.chart.episodes.is_empty() && !stream.columns.is_empty();
    for of_class in charts.chunk_by_mut(|a, b| a.class == b.class).filter(|own| own.iter().any(is_raised)) {
        stream.each_measure(of_class[0].class, design, &mut |measure, values| {
            let Some(own) = of_class.iter_mut().find(|own| own.measure == measure && is_raised(own)) else {
                return;
            };
            let columns: Vec<Breakdown> =
                stream.columns.iter().map(|column| visits.break_down(values, column)).collect();
            for episode in &mut own.chart.episodes {
                episode.causes = cause::find(&columns, &design.baseline, episode);
            }
        });
    }
    for (at, column) in stream.columns.iter().enumerate() {
        for level in 0..column.levels {
            let periods = visits.tally(&|case| column.level(case).map(|own| f64::from(own == level)));
            // The charts of two levels are each other's mirror image.
            let share = share / if column.levels == 2 { 1.0 } else { column.levels as f64 };
            let chart = ControlChart::new(&periods, design, share, Peers::default());
            charts.push(Watched { measure: Measure::Mix { column: at, level }, class: None, chart });
        }
    }
    charts
}

impl Stream<'_> {
    /// Hands over each measure of a class, or those of no class.
    fn each_measure(&self, class: Option<usize>, design: &Design, take: &mut dyn FnMut(Measure, Values)) {
        let Some(StreamClass { sample, scored }) = class.map(|class| self.classes[class]) else {
            return take(Measure::FailureRate, &|case| Some(self.failed[case].into()));
        };
        let has_truth = sample.truth.iter().any(Option::is_some);
        if scored.iter().zip(self.failed).any(|(scored, failed)| !scored && !failed) {
            take(Measure::BlankRate, &|case| (!self.failed[case]).then(|| f64::from(!scored[case])));
        }
        if let Some(calls) = sample.decision {
            take(Measure::FlaggedShare, &|case| scored[case].then(|| calls[case].into()));
            if has_truth {
                take(Measure::Sensitivity, &|case| sample.truth[case]?.then(|| calls[case].into()));
                take(Measure::Specificity, &|case| (!sample.truth[case]?).then(|| f64::from(!calls[case])));
            }
        }
        let Some(below) = sample.rank.and_then(|scores| self.percentiles(scores, scored, design)) else {
            return;
        };
        take(Measure::ScorePercentile, &|case| scored[case].then(|| below[case]));
        take(Measure::ScoreSpread, &|case| scored[case].then(|| (2.0 * below[case] - 1.0).abs()));
        if has_truth {
            take(Measure::PositivePercentile, &|case| {
                (sample.truth[case]? && scored[case]).then(|| below[case])
            });
        }
    }

    /// The share of the baseline's scores below each case's, from 0 for the lowest to 1 for the highest. Scores
    /// that nearly all tie then make a rare event, which the limits allow for.
    fn percentiles(&self, scores: &[f64], scored: &[bool], design: &Design) -> Option<Vec<f64>> {
        let is_early =
            |case: usize| self.periods[case].is_some_and(|own| design.baseline.contains(&(own as usize)));
        let mut early: Vec<(u32, u32, usize)> = Vec::new();
        for case in (0..scores.len()).filter(|&case| scored[case] && is_early(case)) {
            early.push((self.patients[case], self.periods[case]?, case));
        }
        // One case of each patient and period, so that the baseline's mean is near one half.
        early.dedup_by_key(|own| (own.0, own.1));
        let mut marks: Vec<f64> = early.iter().map(|own| scores[own.2]).collect();
        marks.sort_unstable_by(f64::total_cmp);
        let highest = *marks.last()?;
        marks = marks.iter().copied().step_by(marks.len().div_ceil(MOST_MARKS)).collect();
        let below = |score: f64| marks.partition_point(|&mark| mark < score) as f64;
        let top = below(highest).max(1.0);
        Some(scores.iter().map(|&score| (below(score) / top).min(1.0)).collect())
    }
}

/// The cases of one patient in one period, for all patients and periods.
struct Visits {
    cases: Vec<u32>,
    /// Each one's period, and where its cases end.
    ends: Vec<(u32, u32)>,
    period_count: usize,
}

impl Visits {
    fn new(stream: &Stream) -> Self {
        let key = |case: &u32| (stream.patients[*case as usize], stream.periods[*case as usize]);
        let mut cases: Vec<u32> =
            (0..stream.patients.len() as u32).filter(|case| key(case).1.is_some()).collect();
        cases.sort_by_key(key);
        let (mut ends, mut end) = (Vec::new(), 0);
        for visit in cases.chunk_by(|a, b| key(a) == key(b)) {
            end += visit.len() as u32;
            ends.extend(key(&visit[0]).1.map(|period| (period, end)));
        }
        Self { cases, ends, period_count: stream.period_count }
    }

    fn iter(&self) -> impl Iterator<Item = (usize, &[u32])> {
        let mut start = 0;
        self.ends.iter().map(move |&(period, end)| {
            (period as usize, &self.cases[std::mem::replace(&mut start, end) as usize..end as usize])
        })
    }

    /// A patient's value in a period is the mean over their cases.
    fn tally(&self, values: Values) -> Vec<Tally> {
        let mut periods = vec![Tally::default(); self.period_count];
        for (period, cases) in self.iter() {
            let (mut count, mut sum) = (0.0, 0.0);
            for &case in cases {
                if let Some(value) = values(case as usize) {
                    (count, sum) = (count + 1.0, sum + value);
                }
            }
            if count > 0.0 {
                periods[period] = periods[period] + Tally::of(sum / count, 1.0);
            }
        }
        periods
    }

    /// A patient's cases in a period share one weight among their levels.
    fn break_down(&self, values: Values, column: &Column) -> Breakdown {
        let mut cells = vec![Tally::default(); self.period_count * column.levels];
        for (period, cases) in self.iter() {
            let own =
                || cases.iter().filter_map(|&case| column.level(case as usize).zip(values(case as usize)));
            let weight = if cases.len() == 1 { 1.0 } else { 1.0 / own().count() as f64 };
            for (level, value) in own() {
                let cell = &mut cells[period * column.levels + level];
                *cell = *cell + Tally::of(value, weight);
            }
        }
        Breakdown { levels: column.levels, cells }
    }
}
