//! One control chart: its limits, its cumulative sum and its alarms.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::cause::Cause;
use super::classic;
use super::tally::{Tally, dispersion};
use crate::distribution::{normal_critical, student_for_normal};

/// The most periods that a cumulative sum runs over.
pub const LONGEST_RUN: usize = 12;
/// The runs that end in one period overlap, and so pass a limit about as often as this many apart would.
const DISTINCT_RUNS: f64 = 4.0;
/// What it is worth, in degrees of freedom, that the dispersion is never taken to be below 1.
const FREEDOM_OF_FLOOR: f64 = 4.0;
/// What the same chart of other classes adds to that, at most.
const FREEDOM_OF_PEERS: f64 = 12.0;
const LEAST_FREEDOM: f64 = 8.0;
/// An alarm ends once the periods since are this much likelier, in logarithms, at the baseline than at its level.
const RECOVERY: f64 = 3.0;

/// How the limits are set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Limits {
    /// To keep the stated rate of false alarms over all charts, with a cumulative sum. The default.
    #[default]
    Adjusted,
    /// Shewhart's, three standard errors from the centre.
    ThreeSigma,
    /// The same, scaled by Laney's sigma z from the baseline's moving ranges.
    Laney,
}

/// What all the charts of one model share.
#[derive(Clone, Debug)]
pub struct Design {
    /// The periods that the later ones are compared with.
    pub baseline: Range<usize>,
    pub limits: Limits,
    /// The chance of any alarm, on any chart, in `horizon` periods without a change.
    pub false_alarm: f64,
    pub horizon: usize,
}

impl Design {
    /// Adjusted limits, with a chance of 5% of a false alarm in 24 periods.
    pub fn new(baseline: Range<usize>) -> Self {
        Self { baseline, limits: Limits::default(), false_alarm: 0.05, horizon: 24 }
    }
}

/// One measure over time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ControlChart {
    /// The baseline's mean. `None` if it has no value, and then nothing is judged.
    pub centre: Option<f64>,
    /// The baseline's sigma z: how many times more its periods vary than chance explains.
    pub sigma_z: f64,
    pub points: Vec<ChartPoint>,
    pub episodes: Vec<Episode>,
}

/// One period of a chart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChartPoint {
    /// The patients who give a value.
    pub patients: u32,
    pub value: Option<f64>,
    pub limits: Option<(f64, f64)>,
    /// The furthest standardised cumulative sum that ends here, as a multiple of its limit.
    pub cusum: Option<f64>,
    pub alarm: bool,
}

/// A run of periods in alarm.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Episode {
    /// The period in which the change most likely began.
    pub since: usize,
    /// The first period in alarm, and the last.
    pub raised: usize,
    pub until: usize,
    pub is_higher: bool,
    /// Whether the cumulative sum raised it, while each period lay within its limits.
    pub by_cusum: bool,
    /// The mean from `since` to `until`, and its distance from the baseline's in standard errors.
    pub level: f64,
    pub distance: f64,
    /// The groups of cases that account for it, the best first.
    pub causes: Vec<Cause>,
}

/// What the same chart says of the other classes.
#[derive(Clone, Copy, Default)]
pub(super) struct Peers {
    pub count: usize,
    /// The mean over all classes of the baseline's dispersion.
    pub dispersion: f64,
}

impl ControlChart {
    /// A chart of a share, from each period's events and cases.
    pub fn of_counts(counts: &[(u32, u32)], design: &Design) -> Self {
        let tally = |&(events, cases): &(u32, u32)| Tally {
            count: cases.into(),
            sum: events.into(),
            squares: events.into(),
        };
        Self::new(&counts.iter().map(tally).collect::<Vec<_>>(), design, 1.0, Peers::default())
    }

    /// `share` is this chart's part of the chance of a false alarm.
    pub(super) fn new(periods: &[Tally], design: &Design, share: f64, peers: Peers) -> Self {
        let own = &periods[design.baseline.clone()];
        let baseline: Tally = own.iter().copied().sum();
        let point = |period: &Tally| ChartPoint {
            patients: period.count as u32,
            value: (!period.is_empty()).then(|| period.mean()),
            ..ChartPoint::default()
        };
        let mut chart = Self {
            centre: (!baseline.is_empty()).then(|| baseline.mean()),
            sigma_z: dispersion(own.iter().copied()).0.sqrt(),
            points: periods.iter().map(point).collect(),
            episodes: Vec::new(),
        };
        match design.limits {
            _ if baseline.is_empty() => {}
            Limits::Adjusted => Judge::new(periods, baseline, design, share, peers).judge(&mut chart),
            Limits::ThreeSigma | Limits::Laney => classic::judge(&mut chart, periods, baseline, design),
        }
        for episode in &mut chart.episodes {
            let during: Tally = periods[episode.since..=episode.until].iter().copied().sum();
            (episode.level, episode.distance) =
                (during.mean(), during.distance(&baseline) / chart.sigma_z.max(1.0));
        }
        chart
    }
}

impl Episode {
    pub(super) fn new(since: usize, raised: usize, is_higher: bool, by_cusum: bool) -> Self {
        Self {
            since,
            raised,
            until: raised,
            is_higher,
            by_cusum,
            level: 0.0,
            distance: 0.0,
            causes: Vec::new(),
        }
    }

    fn sign(&self) -> f64 {
        if self.is_higher { 1.0 } else { -1.0 }
    }
}

/// What the quiet periods before one period say of how far chance can take it.
#[derive(Clone, Copy, Default)]
struct Allowance {
    sigma: f64,
    /// The limit for that period alone, and for a run that starts there, in standard errors.
    alone: f64,
    run: f64,
}

/// Goes through the periods in order. No verdict depends on a later period.
struct Judge<'a> {
    periods: &'a [Tally],
    baseline: Tally,
    design: &'a Design,
    peers: Peers,
    /// The normal limits for one period and for a run.
    normal: [f64; 2],
    allowances: Vec<Allowance>,
    is_quiet: Vec<bool>,
}

impl<'a> Judge<'a> {
    fn new(periods: &'a [Tally], baseline: Tally, design: &'a Design, share: f64, peers: Peers) -> Self {
        // Half of a period's chance goes to itself, and half to the runs that end in it.
        let chance = design.false_alarm * share / design.horizon as f64 / 2.0;
        let normal = [chance, chance / DISTINCT_RUNS].map(|chance| normal_critical(1.0 - chance));
        let is_quiet = (0..periods.len()).map(|at| at >= design.baseline.start).collect();
        Self {
            periods,
            baseline,
            design,
            peers,
            normal,
            allowances: vec![Allowance::default(); periods.len()],
            is_quiet,
        }
    }

    fn allowance(&self, before: usize) -> Allowance {
        let (own, freedom) =
            dispersion((0..before).filter(|&at| self.is_quiet[at]).map(|at| self.periods[at]));
        let sigma = own.max(self.peers.dispersion).max(1.0).sqrt();
        let freedom = freedom + FREEDOM_OF_FLOOR + (self.peers.count as f64).min(FREEDOM_OF_PEERS);
        let [alone, run] = self.normal.map(|z| sigma * student_for_normal(z, freedom.max(LEAST_FREEDOM)));
        Allowance { sigma, alone, run }
    }

    fn span(&self, from: usize, to: usize) -> Tally {
        self.periods[from..=to].iter().copied().sum()
    }

    /// Where the runs that end at `to` can start.
    fn starts(&self, floor: usize, to: usize) -> impl Iterator<Item = usize> {
        (floor.max((to + 1).saturating_sub(LONGEST_RUN))..=to).filter(|&from| !self.periods[from].is_empty())
    }

    /// The run of several periods that comes nearest to its limit, as a multiple of that.
    fn cusum(&self, floor: usize, to: usize) -> Option<f64> {
        let starts = self.starts(floor, to).filter(|&from| from < to);
        let runs =
            starts.map(|from| self.span(from, to).distance(&self.baseline) / self.allowances[from].run);
        runs.max_by(|a, b| a.abs().total_cmp(&b.abs()))
    }

    /// The likeliest start of a change to one side.
    fn onset(&self, floor: usize, to: usize, sign: f64) -> usize {
        let evidence = |from: usize| {
            let span = self.span(from, to);
            sign * (span.mean() - self.baseline.mean()) * span.count.sqrt()
        };
        self.starts(floor, to).max_by(|&a, &b| evidence(a).total_cmp(&evidence(b))).unwrap_or(to)
    }

    /// The log-likelihood ratio for a period being back at the baseline, against its being at the alarm's level.
    fn recovery(&self, episode: &Episode, at: usize) -> f64 {
        let (during, own) = (self.span(episode.since, episode.until), self.periods[at]);
        let deviation = self.allowances[episode.since].sigma * (self.baseline + during).variance().sqrt();
        let standard = |tally: Tally| episode.sign() * (tally.mean() - self.baseline.mean()) / deviation;
        // A level that was noticed tends to be overstated, so one standard error is taken off it.
        let level = (standard(during) - 1.0 / during.count.sqrt()).max(0.0);
        own.count * level * (level / 2.0 - standard(own))
    }

    fn judge(mut self, chart: &mut ControlChart) {
        let Range { start, end } = self.design.baseline;
        let first = self.allowance(end);
        for at in (start..end).filter(|&at| !self.periods[at].is_empty()) {
            chart.points[at].limits = Some(self.periods[at].limits(&self.baseline, first.alone));
        }
        // No run reaches back past `floor`, into an alarm that has ended.
        let (mut floor, mut recovery) = (end, 0.0);
        let mut open: Option<Episode> = None;
        for at in end..self.periods.len() {
            let (period, point) = (self.periods[at], &mut chart.points[at]);
            if period.is_empty() {
                continue;
            }
            self.allowances[at] = self.allowance(at);
            let alone = period.distance(&self.baseline) / self.allowances[at].alone;
            if let Some(episode) = &open {
                recovery = if episode.sign() * alone > 1.0 {
                    0.0
                } else {
                    (recovery + self.recovery(episode, at)).max(0.0)
                };
                if recovery > RECOVERY || episode.sign() * alone < -1.0 {
                    chart.episodes.extend(open.take());
                    (floor, recovery) = (at, 0.0);
                }
            }
            point.limits = Some(period.limits(&self.baseline, self.allowances[at].alone));
            point.cusum = self.cusum(floor, at);
            let by_cusum = alone.abs() <= 1.0;
            let signal = if by_cusum { point.cusum.unwrap_or(0.0) } else { alone };
            if open.is_none() && signal.abs() > 1.0 {
                open = Some(Episode::new(self.onset(floor, at, signal.signum()), at, signal > 0.0, by_cusum));
            }
            if let Some(episode) = &mut open {
                (episode.until, point.alarm) = (at, true);
                self.is_quiet[episode.since..=at].fill(false);
            }
        }
        chart.episodes.extend(open);
    }
}
